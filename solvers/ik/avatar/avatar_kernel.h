// The avatar's steps that run on lanes, in the order of a tick. See avatar_shape.h for their space.
#pragma once

#include <span>

#include "solvers/ik/avatar/avatar_shape.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

// What is kept of a tracker, so that it can drop out and return. Its bone is shown at an offset
// from where the avatar would have put it anyway.
template <template <typename> class Holder>
struct TrackerState {
  Holder<float> seen;      // kNeverSeen, or how it last was.
  Holder<float> presence;  // It rises to 1 while the tracker is there, and falls while it is not.
  Holder<Vec3f> offset;
  Holder<Vec3f> velocity;
  Holder<Quatf> turn;
};

inline constexpr float kNeverSeen = 0;
inline constexpr float kSeenAsPoint = 1;
inline constexpr float kSeenTurned = 2;

template <typename Value>
using RowsPointer = Rows<Value>*;

struct PlacementRows {
  Rows<Vec3f> place;
  Rows<Quatf> turn;
};

// A foot, as the footstep planner has it.
struct FootfallRows {
  Rows<Vec3f> place;  // Of its sole under the ankle, were it flat.
  Rows<Vec3f> normal;
  Rows<float> yaw;
  Rows<float> lift;
  Rows<float> pitch;
  LaneMask swings;
};

// What stance.h has decided.
struct StanceRows {
  Rows<float> facing;
  Rows<Vec3f> support;  // The place on the floor that the body's weight is over.
  Rows<Vec3f> slope;    // How much the floor climbs for each metre of x and of z.
  Rows<Vec3f> lean;     // Of the trunk, as an axis times an angle, before it is turned to `facing`.
  Rows<float> leeway;   // How far a lean may lift the hips past what the legs reach.
  Rows<float> hips_twist;
  Rows<float> chest_twist;
  Rows<float> tuck;  // How far the feet are drawn up in a jump.
  // On the floor. `down` goes from 0 to 1, and `prone` is -1 for a body that sits or lies back.
  Rows<float> down;
  Rows<float> prone;
  Rows<float> thigh_angle;  // From straight down toward forward.
  Rows<float> crawl;        // How far the left knee is ahead of its place, and the right behind.
  Rows<float> crawl_lift;   // Of the left knee or, below 0, of the right.
};

struct AvatarRows {
  LaneMask lanes;    // Those that have had a head.
  LaneMask fresh;    // Those of them that carry nothing over.
  Rows<float> unit;  // A metre of avatar space, in character space.
  // The trackers that the stance is decided by. The head is as it is shown, and the others as
  // given.
  std::array<PlacementRows, kPullingTrackers> sighted;
  StanceRows stance;
  std::array<FootfallRows, 2> feet;
  PlacementRows hips;  // As posed.
  // In character space: the effectors' targets, and the poles of the elbows and knees.
  std::array<TargetRows, kTrackerCount> goals;
};

struct AvatarTick {
  const PoseView& pose;
  const Rows<float>& dt;
  std::array<const TargetRows*, kTrackerCount> trackers;
  std::array<TrackerState<RowsPointer>, kTrackerCount> memory;
  AvatarRows& rows;
  std::span<Rows<Quatf>> spine;  // A turn for each vertebra.
};

// Fills in `sighted`.
void SightTrackers(const AvatarShape& shape, const AvatarTick& tick);

// Bends the trunk, and hangs it from the head. `translation` is that of the hips, in `pose`.
void PoseTrunk(const AvatarShape& shape, const AvatarTick& tick, Rows<Vec3f>& translation);

// Puts the legs at rest, and fills in the goals of the hands and the feet.
void PlaceHandsAndFeet(const AvatarShape& shape, const AvatarTick& tick);

// Each fills in one pole, for a limb whose tip goes to `goal`. The elbow's is for an arm that has
// been solved, and is filled only where a tracker or the floor moves it.
void PlaceKnee(const AvatarShape& shape, const AvatarTick& tick, size_t side,
               const TargetRows& goal);
void PlaceElbow(const AvatarShape& shape, const AvatarTick& tick, size_t side);

}  // namespace sinew
