// How a bone may move: it turns as a ball or as a hinge, or it slides.
#pragma once

#include <optional>

#include "solvers/skeleton/pose.h"

namespace sinew {

// Where the stops of a hinge, and of a slide, are taken to be if it has none.
inline constexpr float kEndlessTurn = 1e6F;
inline constexpr float kEndlessSlide = 1e12F;

// One joint's coordinate, given another's.
struct Gearing {
  float ratio = 1;
  float offset = 0;

  double Of(double leader) const { return ratio * leader + offset; }
};

// Angles are radians from the rest rotation. Axes have length 1, in the bone's own space. A joint's
// **coordinate** is a hinge's angle, whole turns included, or a slide's distance from rest.
struct Joint {
  BoneIndex bone{};
  Quatf rest;

  // A slide is a hinge that is limited to 0, so a solver that only turns bones leaves it be.
  bool hinged = false;
  Vec3f axis;  // What a hinge turns about, or a ball twists about.

  // The angle about that axis stays within `half_range` of `centre`, which makes a range that
  // crosses half a turn like any other. A range of a turn or more forbids no rotation, and so is
  // not `limited`.
  bool limited = false;
  float centre = 0;
  float half_range = 0;

  // A ball's axis stays within `cone` of where it rests.
  bool coned = false;
  float cone = 0;

  // A slide's translation is `origin` plus its coordinate times `rail`, in its parent's space.
  bool slides = false;
  Vec3f origin;
  Vec3f rail;

  // The coordinate's stops, and the most that it, or a ball's rotation, changes in a second. A
  // leader's keep its followers within theirs too.
  float low = -kEndlessTurn;
  float high = kEndlessTurn;
  std::optional<float> max_speed;

  // A mimic joint follows `leader`, which itself follows none.
  std::optional<BoneIndex> leader;
  Gearing gearing;
  bool leads = false;

  bool free() const { return !hinged && !limited && !coned; }
  // A hinge whose rotation does not tell its coordinate.
  bool winds() const { return hinged && !limited; }
  // One of those that has stops all the same.
  bool wide() const { return winds() && (low > -kEndlessTurn || high < kEndlessTurn); }
};

}  // namespace sinew
