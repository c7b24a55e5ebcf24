// The pose guard: it corrects, or only reports, what a client sent and a body cannot do.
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
