// The pose guard checks the poses and targets that a client sent against what a body can do. It
// corrects each violation, or only reports it, before any IK runs.
//
// Its limits are resolved once, in limits/, from the message, the rig's joints, and the defaults
// that learning/ takes from the rig's clips and anatomy. A streamed pose then goes through the bone
// guard, which checks each bone alone, and the body guard, which checks where they put the hips and
// the head. The target guard checks slots, and the root guard the root. A value that passes keeps
// its bits. A corrected value lies on the limit itself, so it passes when it is sent again.
#pragma once

#include <memory>
#include <vector>

#include "sinew/v1/guard.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"
#include "solvers/guard/root_guard.h"

namespace sinew {

// None writes a session's inputs, and all add to BatchView::findings.
struct GuardStages {
  // Runs when the roots are placed. It may be null.
  std::unique_ptr<const RootGuard> root;
  // These run first, and leave the legal pose in the draft.
  std::vector<std::unique_ptr<Stage>> pose;
  // Runs after the animator, so that it measures from where a shoulder really is, and before
  // anything reads a slot.
  std::unique_ptr<Stage> targets;
};

// After the rig's sets, whose slots were declared with Compiler::corrects_slots.
GuardStages CompileGuard(const v1::Guard& message, const Path& path, Compiler& compiler);

}  // namespace sinew
