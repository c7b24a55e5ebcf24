// Solvers that are named by roles. Each function gives the same solver with its bones named, or
// nothing after an error.
#pragma once

#include <optional>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

std::optional<v1::Limb> WithBonesNamed(v1::Limb limb, const Path& path, const Compiler& compiler);
std::optional<v1::LookAt> WithBonesNamed(v1::LookAt look, const Path& path,
                                         const Compiler& compiler);
std::optional<v1::Aim> WithBonesNamed(v1::Aim aim, const Path& path, const Compiler& compiler);

// See LimbShape::straight_sine.
float StraightSine(const LimbRoles& limb);

}  // namespace sinew
