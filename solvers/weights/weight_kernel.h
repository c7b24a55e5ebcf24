// The arithmetic of weights, on lanes: comparisons that give lane masks, the angle of an aim about
// an axis, a processor's effect on the chain, and fades, which limit a weight's rate of change.
#pragma once

#include <span>

#include "solvers/base/name_bits.h"
#include "solvers/skeleton/pose.h"

namespace sinew {

LaneMask AboveZero(const Rows<float>& values);
LaneMask IsSet(const Rows<uint32_t>& flags);
LaneMask IsAmong(const Rows<NameBits>& choices, const NameBits& listed);
LaneMask IsAmong(const Rows<int32_t>& numbers, std::span<const int32_t> listed);

// A comparison, as the sides of a value that pass.
struct Threshold {
  float value = 0;
  bool below = false;
  bool at = false;
  bool above = false;
};

LaneMask Passes(const Rows<float>& values, Threshold threshold);

Rows<float> Distances(const Rows<Vec3f>& from, const Rows<Vec3f>& to);

struct AimRange {
  float min_degrees = 0;
  float max_degrees = 0;
  float offset_degrees = 0;
  float normalize_by = 1;
  Vec3f forward;  // In character space.
  Vec3f up;       // In world space, unless `up_in_character`.
  bool up_in_character = false;
};

// See LookAtRange in weights.proto. `aim` is in world axes.
void WithinRange(const AimRange& range, const RootView& root, const Rows<Vec3f>& aim,
                 Rows<float>& out);

// Sets `out` to `value` in `lanes`.
void Assign(LaneMask lanes, float value, Rows<float>& out);

void Divide(const Rows<float>& values, float divisor, Rows<float>& out);

// a * b * c in `lanes`, and 0 elsewhere. Returns where that is above 0.
LaneMask Product(LaneMask lanes, const Rows<float>& a, const Rows<float>& b, const Rows<float>& c,
                 Rows<float>& out);

struct CombineRule {
  bool invert = false;
  bool caps = false;
};

// Clamps, inverts and weights a processor's `result`, then combines it with `chain`, in `lanes`.
// Returns where the chain is still above 0.
LaneMask CombineResult(CombineRule rule, LaneMask lanes, const Rows<float>& weight,
                       Rows<float>& result, Rows<float>& chain);

// An applied weight that has never been set. It takes its first value without a fade.
inline constexpr float kNoWeightYet = -1;

struct Fade {
  float in_seconds = 0;
  float out_seconds = 0;
};

struct FadedLanes {
  LaneMask was_above_zero;
  LaneMask above_zero;
  LaneMask above_final;
};

// Moves `applied` toward `final`, as far as `fade` allows in `dt`.
FadedLanes FadeToward(Fade fade, const Rows<float>& dt, const Rows<float>& final,
                      Rows<float>& applied);

}  // namespace sinew
