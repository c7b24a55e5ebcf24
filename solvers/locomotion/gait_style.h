// How a gait moves its feet, in the terms of Rune Skovbo Johansen's semi-procedural locomotion:
// each foot has a home, a stance and a swing, and its swing is measured from one footprint to the
// next. So the style holds for prints that lie anywhere.
//
// Lengths are in legs' lengths. A foot's place is that of its sole under the ankle, were it flat. A
// pitch above 0 raises the heel.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "solvers/locomotion/planar.h"

namespace sinew {

inline constexpr size_t kMostWalkingLegs = 8;

// A value over a stance or a swing, on a Catmull-Rom spline.
struct StepCurve {
  static constexpr size_t kSpans = 12;

  // `value_at(progress)` gives the knots, and is asked a little past each end for the slope there.
  template <typename ValueAt>
  static StepCurve Of(const ValueAt& value_at) {
    StepCurve curve;
    for (size_t i = 0; i < curve.knots.size(); ++i) {
      curve.knots[i] = value_at((static_cast<float>(i) - 1) / kSpans);
    }
    return curve;
  }

  StepCurve AtRestAtItsEnds() const {
    StepCurve curve = *this;
    curve.knots.front() = knots[2];
    curve.knots.back() = knots[kSpans];
    return curve;
  }

  // For a progress from 0 to 1.
  float At(float progress) const {
    const float place = progress > 0 ? std::min(progress, 1.0F) * kSpans : 0;
    const size_t span = std::min(static_cast<size_t>(place), kSpans - 1);
    const float t = place - static_cast<float>(span);
    const float* k = &knots[span];
    const float cubic = 3 * (k[1] - k[2]) + k[3] - k[0];
    const float square = 2 * k[0] - 5 * k[1] + 4 * k[2] - k[3];
    return k[1] + 0.5F * t * (k[2] - k[0] + t * (square + t * cubic));
  }

  std::array<float, kSpans + 3> knots = {};
};

struct LegStyle {
  Planar home;  // Its place in the middle of its stance.
  float yaw = 0;
  float mid_stance = 0;  // The gait's phase at that moment. The first leg's is 0.
  float duty = 0;        // The part of a cycle for which it is planted.
  StepCurve stance_pitch;
  StepCurve advance;  // From 0 at the last print to 1 at the next.
  StepCurve lift;
  StepCurve swing_pitch;
};

struct GaitStyle {
  std::string name;  // It names a column, so it is unique in its set.
  float speed = 0;   // 0 for standing.
  Planar direction = kStraightAhead;
  float rate = 1;     // Cycles in a second.
  bool runs = false;  // Its feet are off the ground for more than half of the time.
  std::vector<LegStyle> legs;
};

// A foot that stands at `home`, and only steps to get back there.
LegStyle StandingLeg(Planar home, float yaw, float pitch);

// The gait played backward, which passes for one that goes the opposite way.
GaitStyle Reversed(const GaitStyle& gait);

// A person's walk and run, for a biped that has no clips and stands as `standing` does.
std::vector<GaitStyle> UsualGaits(const GaitStyle& standing);

}  // namespace sinew
