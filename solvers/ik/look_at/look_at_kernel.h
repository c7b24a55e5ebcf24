// The look-at, on lanes.
#pragma once

#include "solvers/ik/links.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

struct AngleLimit {
  float radians = 0;
  float cosine = 1;
};

struct LookAtSettings {
  Vec3f axis;  // The gaze, in the head's own space,
  Vec3f side;  // and up x gaze there, at rest.
  Vec3f up;    // In character space.
  float body_weight = 0;
  AngleLimit yaw;
  AngleLimit pitch;
  float half_life_seconds = 0;
  float max_speed = 0;  // In radians a second. 0 is no limit.
};

// Radians to the left of the incoming pose's gaze and above it, or their rates in a second.
struct YawPitchf {
  using Scalar = float;

  float yaw = 0;
  float pitch = 0;
};

// What a gaze did in the tick before. Saved sessions hold these numbers.
inline constexpr float kGazeFresh = 0;      // There was no such tick, so it starts on its target.
inline constexpr float kGazeIdle = 1;       // It was the incoming pose's.
inline constexpr float kGazeTracking = 2;   // It had a target.
inline constexpr float kGazeStarted = 3;    // It started on a target, whose speed is not yet known.
inline constexpr float kGazeReturning = 4;  // It was on its way back to the incoming pose's.

// What a half-life needs.
struct GazeLagRows {
  Rows<float>& phase;      // Fresh, idle or tracking.
  Rows<Vec3f>& direction;  // In the links' space.
};

// What a top speed needs. While the phase is fresh or idle, the other rows mean nothing.
struct GazeMotionRows {
  Rows<float>& phase;
  Rows<YawPitchf>& turn;
  Rows<YawPitchf>& velocity;
  Rows<Vec3f>& target;    // In character space.
  Rows<YawPitchf>& goal;  // The turn that the target asked for.
  Rows<YawPitchf>& goal_velocity;
  Rows<YawPitchf>& parallax;  // What the head added to the turn, because the body had moved it.
};

struct LookAtGoal {
  const TargetRows& target;
  const Rows<float>& weight;
  const Rows<float>& dt;
  const GazeLagRows* lag;        // Null without a half-life.
  const GazeMotionRows* motion;  // Null without a top speed.
};

struct LookAtEnding {
  LaneMask acted;    // The other lanes keep their bits.
  LaneMask clamped;  // A clamp or a joint's limit stopped the gaze short.
  LaneMask turning;  // Its top speed did.
};

// The head is the last link.
LookAtEnding SolveLookAt(const LinksShape& shape, const LookAtSettings& settings,
                         const LookAtGoal& goal, const PoseView& pose);

}  // namespace sinew
