// Decides what a player's body is doing from how its trackers move: which way it faces, where its
// weight rests, how it leans, which foot is down, and whether it is in the air or on the floor.
//
// A glance is told from a turn by witnesses. The body turns only as far as the head and a second
// witness agree, which is the hands, and in a walk the way that it goes.
//
// A bow is told from a walk by balance. A standing body's head can only be so far from its feet:
// farther the lower it is, and the way that it tilts. The support stays put while the head, and the
// place that the head is headed for, are within that. The second is Hof's extrapolated centre of
// mass.
//
// This is branches and a few floats, so like the footstep planner it runs one session at a time.
#pragma once

#include <optional>

#include "solvers/ik/avatar/avatar_kernel.h"
#include "solvers/locomotion/tracked_motion.h"

namespace sinew {

// What a session carries over, in avatar space.
struct StanceState {
  using Scalar = float;

  float age = 0;  // Seconds since it started afresh, up to 1.
  Planar head;
  float head_height = 0;
  Planar quick_velocity;  // The head's, smoothed once and twice.
  Planar velocity;
  Planar steady_velocity;  // And again, in the body's own frame.
  float drift = 0;         // The part of that to the side, smoothed yet again.
  float sinking = 0;
  float drop = 0;  // How far the head has lately been under its standing height.

  float facing = 0;
  Planar support;
  float going = 0;  // 1 while the support follows the head.
  Planar slope;

  Planar lean;  // The trunk's angles to the side and forward.

  float hands_twist = 0;  // How far the left hand is ahead of the right.
  float plumb = 0;        // How far hanging hands put the hips to the side.
  float hang = 0;
  // A signal that rises as the left foot goes ahead: its mean, its last value, and its rate.
  float swing_mean = 0;
  float swing = 0;
  float swing_rate = 0;
  float cycle = 0;   // Its phase.
  float rhythm = 1;  // How fast that goes round, as a part of a walker's rate.

  float air = 0;    // From 0 to 1.
  float lies = 0;   // 1 while it is on the floor, or on its way there.
  float prone = 1;  // See StanceRows for the rest.
  float down = 0;
  float quick_thigh_angle = 0;
  float thigh_angle = 0;
  float crawled = 0;  // In cycles.
};

struct Sighting {
  Planar level() const { return {place.x, place.z}; }

  Vec3f place;
  std::optional<Quatd> turn;
};

// One update of one session.
struct StanceInput {
  float dt = 0;
  bool fresh = false;
  bool airborne = false;  // The session says so.
  BodyMove root;          // How avatar space has moved over the ground.
  float floor = 0;        // Its height under the support.
  Planar slope;
  std::array<std::optional<Sighting>, kPullingTrackers> trackers;  // There is a head.
};

// What the footstep planner is to be told.
struct StrideCues {
  BodyMove move;  // Of the support and the facing, in metres.
  Course course;
  float reach = 1;
  float phase = 0;
  float phase_pull = 0;
  bool was_going = false;  // On the update after the first: it has been going all along.
  bool stands = true;      // It is neither in the air nor on the floor.
};

// Whether the head has gone farther than a player could, so that nothing should be carried over.
bool HasLeapt(const StanceState& state, const StanceInput& input);

// Moves `state` on, and fills in one lane of `rows`.
StrideCues DecideStance(const AvatarShape& shape, const StanceInput& input, StanceState& state,
                        size_t lane, StanceRows& rows);

}  // namespace sinew
