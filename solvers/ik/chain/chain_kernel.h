// The chain solve, on lanes.
#pragma once

#include <optional>

#include "solvers/ik/links.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

struct LeastSquaresSettings {
  uint32_t restarts = 0;
  uint32_t seed = 0;
  float tolerance_degrees = 0;
};

struct ChainSettings {
  // The rotation is then a part of what all the joints solve for, and of arriving.
  bool SolvesForPose() const { return least_squares && match_rotation; }

  bool fabrik = false;
  std::optional<LeastSquaresSettings> least_squares;  // With neither, the method is CCD.
  uint32_t iterations = 10;
  float tolerance = 0;  // In world units.
  float spread = 0;
  bool match_rotation = false;
  std::optional<Vec3f> match_axis;  // With `match_rotation`: only this direction of the tip's.
  bool remembers = false;           // It starts from its last solution.
  bool limit_speed = false;
  float bend_strength = 0;
  float bend_halvings_per_second = 0;  // The same strength as a rate, for LAST_SOLUTION.
};

// Where a chain was last left.
struct ChainMemory {
  Rows<Quatf>* rotations;  // One for each joint.
  Rows<float>* motors;     // One for each motor.
  Rows<Vec3f>& target;     // In the links' space.
  Rows<float>& valid;      // 0 until the first solve.
  // The frame that the last link was to take. Null unless least squares matches a rotation.
  Rows<Quatf>* frame;
};

// The value of ContinuityRows::seconds_short for a chain that did not act in the tick before.
inline constexpr float kNoLastPose = -1;

// What keeps a chain from leaping. Vectors are in the links' space, in units of the reach.
struct ContinuityRows {
  Rows<Quatf>* corrections;        // For each link, what the last tick added to its `start`.
  Rows<float>* motor_corrections;  // The same for each motor.
  Rows<Vec3f>& gap;                // From the end to the target.
  Rows<Vec3f>* pole;               // The direction of `bend_toward`. Null without one.
  Rows<float>& seconds_short;      // For how long it has lagged, up to 1.
};

// Where a chain's joints stand, while their speeds hold them back from its solution.
struct SpeedRows {
  Rows<Quatf>* rotations;  // One for each joint.
  Rows<float>* motors;     // One for each motor.
  Rows<float>& started;    // 0 unless the chain acted in the tick before.
};

struct ChainGoal {
  const TargetRows& target;
  const TargetRows* bend_toward;  // May be null.
  const Rows<float>& weight;
  const Rows<Vec3f>& root_scale;
  const Rows<float>& dt;
  Rows<float>* motors;  // Each motor's coordinate: it comes in from the pose, and goes out solved.
  const ChainMemory* memory;         // Null starts from the incoming pose.
  const ContinuityRows* continuity;  // Null only where there is a `memory`.
  const SpeedRows* speed;            // Null if the joints may move at any.
};

// Solves the lanes that have a target and a weight above 0, and leaves the others' bits alone. With
// a `speed`, a lane that lacks only the target stands still.
void SolveChain(const LinksShape& shape, const ChainSettings& settings, const ChainGoal& goal,
                const PoseView& pose, SweepReport& report);

}  // namespace sinew
