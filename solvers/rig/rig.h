// The rig compiler. It checks a Rig message once, and turns it into an immutable Rig: a schema of
// the columns that each session has, and the stages that run on them.
//
// CompileRig first holds the message's counts to the limits, so that the rest has a bounded cost.
// It then reads the skeleton, the inputs and the slots, and lets each stage compile its own message
// and declare its own columns. It goes on after an error, so that one call reports every problem.
// Stages run in this order: the pose guard, the animator, the target guard, and the IK sets.
// types.cc lists the built-in solvers and processors, and shared_rig.h lets scenes share equal
// rigs.
#pragma once

#include <memory>
#include <vector>

#include "sinew/engine/scene_host.h"
#include "sinew/v1/rig.pb.h"
#include "solvers/animation/skin_kernel.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"
#include "solvers/ground/standing.h"
#include "solvers/guard/root_guard.h"
#include "solvers/hitboxes/hitbox_set.h"

namespace sinew {

struct Rig {
  v1::Rig message;
  Schema schema;
  StandingState standing;
  std::unique_ptr<const RootGuard> root_guard;  // Null unless the root has a speed limit.
  std::vector<std::unique_ptr<Stage>> stages;
  std::vector<SkinJoint> skin;
  std::vector<v1::LocomotionStudy> locomotion;
  std::unique_ptr<const HitboxSet> hitboxes;  // Null if it has none.
  uint64_t work = 0;    // The most that one session's update takes, for the limit `tick_work`.
  uint64_t probes = 0;  // The rays that it casts at the ground, where that is even.
  Footprint footprint;
};

// What the compiled rig's copies of `message` will take. The rest is small under the count limits,
// and is measured as it is made.
uint64_t BytesToCompile(const v1::Rig& message, const Limits& limits);

// Null if it has errors, all of which are then in `problems`.
std::shared_ptr<const Rig> CompileRig(const v1::Rig& given, const Path& path,
                                      const RigOptions& options, Problems& problems);

// Two of its steps, for tools that need only a part of a rig. The first must pass before anything
// else is read, so that the rest has a bounded cost. The second gives `compiler` the rig's facing,
// roles and joints.
bool CountsAreWithinLimits(const v1::Rig& rig, const Path& path, const Limits& limits,
                           Problems& problems);
void ReadBody(const v1::Rig& message, const Path& path, Compiler& compiler);

}  // namespace sinew
