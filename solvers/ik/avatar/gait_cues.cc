// The part of a stance that says which foot is down.
//
// Each arm swings against its leg, and the head sways toward the foot that lands. Together they
// make a sine, whose value and rate give the gait's phase at once, as a phasor. Hands that are busy
// with something else make one that does not go round at a walker's rate, and it is ignored.
#include "solvers/ik/avatar/stance_update.h"

namespace sinew {
namespace {

// The sine has this much for each arm's length that the right hand is ahead of the left, and for
// each metre a second of the head's sway.
constexpr float kPerHandsTwist = 0.55F;
constexpr float kPerSway = 1.2F;
constexpr float kSwingMeanLag = 1.2F;
constexpr float kSwingRateLag = 0.02F;
constexpr float kRhythmLag = 0.15F;

// The planner's phase when the sine is highest, going forward and backward.
constexpr float kLeadingPhase = -0.37F;
constexpr float kBackingPhase = 0.2F;
constexpr float kPhasePull = 4;

// In radians a second.
float StrideFrequency(float speed) { return 4.2F + 1.1F * std::min(speed, 4.0F); }

// High hips leave the legs little room for a stride, and so do low ones.
float ReachAt(float drop) {
  return 0.68F + 0.52F * Ramp(drop, 0.004F, 0.035F) * Ramp(drop, 0.7F, 0.3F);
}

}  // namespace

StrideCues StanceUpdate::ReadGait() {
  const float twist =
      hands_ ? InBody(hands_->left.level() - hands_->right.level()).forward / ArmLength() : 0;
  state_.hands_twist =
      Between(state_.hands_twist, std::clamp(twist, -1.5F, 1.5F), Closing(kCueLag));
  state_.drop = Between(state_.drop, drop_, Closing(0.25F));

  const float forward = InBody(state_.velocity).forward;
  const float sway = InBody(state_.quick_velocity).left * shape_.legs[0].side;
  const float swing =
      kPerSway * sway * std::clamp(4 * forward, -1.0F, 1.0F) - kPerHandsTwist * state_.hands_twist;
  const bool timed = dt_ > 0 && !input_.fresh;
  if (timed) {
    state_.swing_rate =
        Between(state_.swing_rate, (swing - state_.swing) / dt_, Closing(kSwingRateLag));
  }
  state_.swing = swing;
  state_.swing_mean = Between(state_.swing_mean, swing, Closed(dt_, kSwingMeanLag));

  const float frequency = StrideFrequency(speed_);
  const Planar phasor = {-state_.swing_rate / frequency, swing - state_.swing_mean};
  const float cycle = HeadingOf(phasor) / (2 * kHalfTurn);
  if (timed) {
    const float rate = Centred(cycle - state_.cycle) * 2 * kHalfTurn / (dt_ * frequency);
    state_.rhythm = Between(state_.rhythm, std::clamp(rate, -3.0F, 5.0F), Closed(dt_, kRhythmLag));
  }
  state_.cycle = cycle;

  const float lengthwise = Ramp(std::abs(forward), 0.4F * speed_ + 0.05F, 0.7F * speed_ + 0.1F);
  const float rhythmic = Ramp(state_.rhythm, 0.2F, 0.5F) * Ramp(state_.rhythm, 2.2F, 1.7F);
  return {.reach = ReachAt(state_.drop),
          .phase = cycle + (forward < 0 ? kBackingPhase : kLeadingPhase),
          .phase_pull = kPhasePull * Ramp(Length(phasor), 0.02F, 0.15F) * lengthwise * rhythmic};
}

}  // namespace sinew
