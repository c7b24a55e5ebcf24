// Which instructions the kernels use. Every target gives the same bits.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace sinew {

// The targets that this build and this CPU share, best first: "avx512", "avx2", "sse4", "neon",
// "wasm", "scalar".
std::vector<std::string_view> SimdTargets();

// The one in use.
std::string_view SimdTarget();

// Forces a target for the whole process.
absl::Status UseSimdTarget(std::string_view name);

// Forces the target that SINEW_SIMD names, if it is set. Only the first call acts; later ones
// repeat its answer. Scene::Create calls it, and a program can call it sooner to fail sooner.
absl::Status UseSimdTargetFromEnvironment();

}  // namespace sinew
