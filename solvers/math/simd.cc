#include "solvers/math/simd.h"

#include <hwy/targets.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(_M_FP_FAST)
#error "fast math would change the bits, and drop the checks for NaN; build Sinew without it"
#endif

namespace sinew {
namespace {

struct NamedTarget {
  std::string_view name;
  int64_t highway_bits;
};

constexpr auto kSimdTargets = std::to_array<NamedTarget>({
    {"avx512", HWY_AVX3},
    {"avx2", HWY_AVX2},
    {"sse4", HWY_SSE4},
    {"neon", HWY_NEON},
    {"wasm", HWY_WASM},
    {"scalar", HWY_SCALAR | HWY_EMU128},
});

std::atomic<const NamedTarget*> forced_target = nullptr;

// Asked once: the question also resets Highway's choice of target.
bool IsUsable(const NamedTarget& target) {
  static const int64_t kUsable = (hwy::SupportedTargets() | HWY_STATIC_TARGET) & HWY_TARGETS;
  return (kUsable & target.highway_bits) != 0;
}

}  // namespace

std::vector<std::string_view> SimdTargets() {
  std::vector<std::string_view> names;
  for (const NamedTarget& target : kSimdTargets) {
    if (IsUsable(target)) names.push_back(target.name);
  }
  return names;
}

std::string_view SimdTarget() {
  const NamedTarget* forced = forced_target.load();
  return forced != nullptr ? forced->name : SimdTargets().front();
}

absl::Status UseSimdTarget(std::string_view name) {
  std::string choices;
  for (const NamedTarget& target : kSimdTargets) {
    if (!IsUsable(target)) continue;
    if (target.name == name) {
      hwy::GetChosenTarget().Update(target.highway_bits);
      forced_target.store(&target);
      return absl::OkStatus();
    }
    absl::StrAppend(&choices, choices.empty() ? "" : ", ", std::string(target.name));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("unknown-simd-target: SINEW_SIMD: this machine has no target ", Quoted(name),
                   "; use one of ", choices));
}

absl::Status UseSimdTargetFromEnvironment() {
  static const absl::Status kStatus = [] {
    const char* name = std::getenv("SINEW_SIMD");
    return name == nullptr || *name == '\0' ? absl::OkStatus() : UseSimdTarget(name);
  }();
  return kStatus;
}

}  // namespace sinew
