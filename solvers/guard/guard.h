// The pose guard checks the poses and targets that a client sent against what a body can do. It
// corrects each violation, or only reports it, before any IK runs.
//
// A guard compiles to two stages. The first checks each bone: its translation and scale against
// boxes, its rotation against swing-twist ranges, and its angular speed. The second checks each
// target's distance and speed, measured from a bone such as its limb's root. guard_settings.h
// resolves the limits once, from the message, the rig's joints and the anatomical defaults, and
// guard_kernel.h has the rules. A value that passes keeps its bits. A corrected value lies on the
// limit itself, so it passes when it is sent again.
#pragma once

#include <memory>

#include "sinew/v1/guard.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

// Neither writes a session's inputs, and both add to BatchView::findings.
struct GuardStages {
  // Runs first, and leaves the legal pose in the draft.
  std::unique_ptr<Stage> pose;
  // Runs after the animator, so that it measures from where a shoulder really is, and before
  // anything reads a slot.
  std::unique_ptr<Stage> targets;
};

// After the rig's sets, whose slots were declared with Compiler::corrects_slots.
GuardStages CompileGuard(const v1::Guard& message, const Path& path, Compiler& compiler);

}  // namespace sinew
