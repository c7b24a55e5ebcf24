// Where a body may be, and how to bring it back there. The body is taken to be rigid, as its pose
// has it, and is placed by its hips. All is in character space.
//
// The hips and the head each have a region: a union of equal balls about places where they are
// known to go. A convex region would be simpler, but between a fall forward and a fall backward it
// would hold places that no clip comes near.
#pragma once

#include <array>
#include <limits>
#include <span>

#include "sinew/engine/geometry.h"

namespace sinew {

inline constexpr double kNoLimit = std::numeric_limits<double>::infinity();
inline constexpr size_t kMostRegionPoints = 4096;

struct Placement {
  Vec3d trunk() const { return head - hips; }
  // Turned about the hips.
  Placement Turned(const Quatd& turn) const {
    return {hips, turn * rotation, hips + Rotate(turn, trunk())};
  }
  Placement Shifted(const Vec3d& by) const { return {hips + by, rotation, head + by}; }

  Vec3d hips;
  Quatd rotation;  // Of the hips.
  Vec3d head;
};

// The places within `margin` of a point, and not below `min_height`.
struct Region {
  // The shortest move that brings `point` within the margin.
  Vec3d WayIn(const Vec3d& point) const;

  std::span<const Vec3d> points;
  // Of a second region. The line between the nearest point of each counts as points too.
  std::span<const Vec3d> joined;
  double margin = kNoLimit;
  double min_height = -kNoLimit;
};

// By how much a placement is outside an envelope: lengths, and degrees.
struct Excess {
  bool IsWithin(double length, double degrees) const {
    return hips <= length && head <= length && lean <= degrees;
  }

  double hips = 0;
  double head = 0;
  double lean = 0;
};

// It points into lists that must outlive it. The first points of the two regions are its home: a
// placement that is well inside it.
struct Envelope {
  Excess Measure(const Placement& body) const;
  // A placement near `body` that exceeds it by under `tolerance`, and `outer` too. That must hold
  // this one's home.
  Placement Confine(const Placement& body, const Envelope& outer, double tolerance) const;

  // With the places of `other` too, and all between. Neither may be such a union already.
  Envelope JoinedWith(const Envelope& other) const;
  // Widened just enough to hold a body that is nearer to it than `body` is, by these amounts.
  Envelope WidenedToward(const Placement& body, double length, double degrees) const;

  Vec3d up;
  Region hips;
  Region head;
  double max_lean_degrees = kNoLimit;
};

// The nearest of `points`, or the first that is within `near_enough`.
const Vec3d& NearestOf(std::span<const Vec3d> points, const Vec3d& point, double near_enough);
// At most `degrees` of the least rotation that takes one direction to another.
Quatd TurnBetween(const Vec3d& from, const Vec3d& to, double degrees = kNoLimit);
// How far a rotation turns, from 0 to 180.
double DegreesOf(const Quatd& rotation);

}  // namespace sinew
