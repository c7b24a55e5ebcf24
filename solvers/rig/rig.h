// A Rig message, checked and compiled into a list of stages.
#pragma once

#include <memory>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/animation/skin_kernel.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

struct Rig {
  v1::Rig message;
  Schema schema;
  std::vector<std::unique_ptr<Stage>> stages;
  std::vector<SkinJoint> skin;
};

// Null if it has errors, all of which are then in `problems`.
std::shared_ptr<const Rig> CompileRig(const v1::Rig& message, const Path& path,
                                      const RigOptions& options, Problems& problems);

}  // namespace sinew
