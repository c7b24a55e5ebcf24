// The arithmetic of weights, on lanes.
#pragma once

#include "solvers/math/rows.h"

namespace sinew {

LaneMask AboveZero(const Rows<float>& values);

// 1 in `lanes`, and 0 elsewhere.
void Indicate(LaneMask lanes, Rows<float>& out);

void Divide(const Rows<float>& values, float divisor, Rows<float>& out);

// a * b * c in `lanes`, and 0 elsewhere. Returns where that is above 0.
LaneMask Product(LaneMask lanes, const Rows<float>& a, const Rows<float>& b, const Rows<float>& c,
                 Rows<float>& out);

struct JoinRule {
  bool invert = false;
  bool caps = false;
};

// Clamps, inverts and weights a processor's `result`, then joins it to `chain`, in `lanes`. Returns
// where the chain is still above 0.
LaneMask Join(JoinRule rule, LaneMask lanes, const Rows<float>& weight, Rows<float>& result,
              Rows<float>& chain);

// An applied weight that has never been set. It takes its first value without a fade.
inline constexpr float kNoWeightYet = -1;

struct Fade {
  float in_seconds = 0;
  float out_seconds = 0;
};

struct FadedLanes {
  LaneMask above_zero;
  LaneMask above_final;
};

// Moves `applied` toward `final`, as far as `fade` allows in `dt`.
FadedLanes Follow(Fade fade, const Rows<float>& dt, const Rows<float>& final, Rows<float>& applied);

}  // namespace sinew
