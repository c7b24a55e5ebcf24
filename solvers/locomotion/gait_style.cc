#include "solvers/locomotion/gait_style.h"

namespace sinew {
namespace {

// From 0 up to 1 and back. It is highest early, as a foot is.
float Arch(float progress) {
  if (progress >= 1) return 0;
  const float skewed = progress * (1.3F - 0.3F * progress);
  const float parabola = 4 * skewed * (1 - skewed);
  return parabola > 0 ? parabola * std::sqrt(std::sqrt(parabola)) : 0;
}

struct UsualGait {
  const char* name;
  float speed;
  float rate;
  float duty;
  float behind;  // How far the middle of the stance is behind the hips.
  float lift;
  float heel_strike;  // Pitches, as the foot lands and leaves.
  float toe_off;
};

// Round figures from the gait literature, for legs of 0.85 m.
constexpr std::array<UsualGait, 2> kUsualGaits = {{
    {"walk", 1.5F, 0.95F, 0.62F, 0.05F, 0.06F, -0.25F, 0.7F},
    {"run", 4.0F, 1.4F, 0.32F, 0.1F, 0.26F, -0.12F, 0.8F},
}};

LegStyle UsualLeg(const UsualGait& gait, const LegStyle& standing, float mid_stance) {
  return {
      .home = {standing.home.left * 0.85F, standing.home.forward - gait.behind},
      .yaw = standing.yaw,
      .mid_stance = mid_stance,
      .duty = gait.duty,
      .stance_pitch = StepCurve::Of([&](float t) {
        const float rolled = std::max(2 * t - 1, 0.0F);
        return gait.heel_strike * SmoothStep(t, 0.25F, 0) + gait.toe_off * rolled * rolled;
      }),
      .advance = StepCurve::Of([](float t) {
                   return Between(t, SmoothStep(t, 0, 1), 0.7F);
                 }).AtRestAtItsEnds(),
      .lift = StepCurve::Of([&](float t) { return gait.lift * Arch(t); }),
      .swing_pitch = StepCurve::Of([&](float t) {
        return gait.toe_off * SmoothStep(t, 0.8F, 0.1F) +
               gait.heel_strike * SmoothStep(t, 0.55F, 1);
      }),
  };
}

}  // namespace

LegStyle StandingLeg(Planar home, float yaw, float pitch) {
  constexpr float kLift = 0.072F;
  constexpr float kHeelRise = 0.2F;
  return {
      .home = home,
      .yaw = yaw,
      .stance_pitch = StepCurve::Of([&](float) { return pitch; }),
      .advance = StepCurve::Of([](float t) { return SmoothStep(t, 0, 1); }),
      .lift = StepCurve::Of([](float t) { return kLift * Arch(t); }),
      .swing_pitch =
          StepCurve::Of([&](float t) { return pitch + kHeelRise * Arch(t * (1.4F - 0.4F * t)); }),
  };
}

GaitStyle Reversed(const GaitStyle& gait) {
  // People take shorter steps backward, and land on their toes less steeply than they push off.
  constexpr float kSpeedShare = 0.8F;
  constexpr float kPitchShare = 0.6F;
  GaitStyle reversed = gait;
  reversed.name = gait.name + " reversed";
  reversed.speed = gait.speed * kSpeedShare;
  reversed.direction = gait.direction * -1;
  for (LegStyle& leg : reversed.legs) {
    const float flat = leg.stance_pitch.At(0.4F);
    // Each value becomes `offset` plus so many times itself.
    const auto reverse = [](StepCurve& curve, float offset, float factor) {
      std::ranges::reverse(curve.knots);
      for (float& knot : curve.knots) knot = offset + knot * factor;
    };
    leg.mid_stance = -leg.mid_stance;
    reverse(leg.stance_pitch, flat * (1 - kPitchShare), kPitchShare);
    reverse(leg.swing_pitch, flat * (1 - kPitchShare), kPitchShare);
    reverse(leg.advance, 1, -1);
    reverse(leg.lift, 0, 1);
  }
  return reversed;
}

std::vector<GaitStyle> UsualGaits(const GaitStyle& standing) {
  std::vector<GaitStyle> gaits;
  for (const UsualGait& gait : kUsualGaits) {
    gaits.push_back(
        {.name = gait.name,
         .speed = gait.speed,
         .rate = gait.rate,
         .runs = gait.duty < 0.5F,
         .legs = {UsualLeg(gait, standing.legs[0], 0), UsualLeg(gait, standing.legs[1], 0.5F)}});
  }
  return gaits;
}

}  // namespace sinew
