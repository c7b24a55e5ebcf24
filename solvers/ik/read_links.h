// What the solvers that turn a line of joints check and compile alike.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "solvers/core/compiler.h"
#include "solvers/ik/links.h"

namespace sinew {

// Reports scales at rest that keep `path[first]` and the bones after it from being solved exactly.
// `path` runs from the top of the skeleton to a tip.
void CheckScales(BoneSpan path, size_t first, const Path& at, const Compiler& compiler);

// Counts `joints` against the rig's limit `joint_sweeps`. False, after an error, once it is past
// it.
bool SpendSweeps(uint64_t joints, const Path& path, Compiler& compiler);

// For a solver that turns each of `joints` by itself.
void WarnOfMimics(const std::vector<Joint>& joints, const Path& path, const Compiler& compiler);

// The joints from `root` down to `tip`, both included; `tip` alone if `root` is empty. None after
// an error.
std::vector<Joint> ReadJointsDownTo(const std::string& root, const std::string& tip,
                                    const Path& path, Compiler& compiler);

// `joints` are `end` or its ancestors, base first, and each sweeps up to `iterations` times.
// Nothing if that is past a limit.
std::optional<LinksShape> ReadLinks(const std::vector<Joint>& joints, BoneIndex end,
                                    uint32_t iterations, const Path& path, Compiler& compiler);

template <typename Message>
uint32_t ReadIterations(const Message& message, const Path& path, const Compiler& compiler,
                        uint32_t otherwise = 10) {
  const uint32_t asked = message.has_iterations() ? message.iterations() : otherwise;
  const uint64_t most = compiler.limits().iterations;
  const Path at = path.Field("iterations");
  if (!compiler.problems().WithinLimit(asked, most, "iterations", at)) return 1;
  return static_cast<uint32_t>(ReadNumber(
      asked, {1, std::max(static_cast<double>(most), 1.0), true}, at, compiler.problems()));
}

// One of a bone's six axes.
struct NamedAxis {
  Vec3d direction;
  std::string name;  // Such as "-Y".
};

NamedAxis NearestAxis(const Vec3d& direction);

// The axis of `bone` that faces forward at rest. Checking a rig reports it under the solver's
// `path`.
NamedAxis NoteFacing(BoneIndex bone, const Path& path, const Compiler& compiler);

}  // namespace sinew
