// How a foot is held, in its stance or on its way.
#include "solvers/locomotion/stride_update.h"

namespace sinew {
namespace {

// Lengths are in legs' lengths, times in seconds and angles in radians.

// From the first of these grades to the second, a slope comes to be taken as stairs are.
constexpr float kGentleGrade = 0.18F;
constexpr float kStairGrade = 0.4F;
constexpr float kStairLift = 0.06F;
constexpr float kStairPitch = 0.6F;
// For each cycle. A step that is cut short must not snap its foot's pitch.
constexpr float kFastestPitch = 11;
constexpr float kLeastRunningLift = 0.06F;
constexpr float kLiftPerSpeed = 0.025F;
// From the first of these mean speeds to the second, a swing's start is slowed by up to the share.
constexpr float kEasySwing = 2;
constexpr float kHastySwing = 3.5F;
constexpr float kMostEasing = 0.45F;

}  // namespace

// A runner's feet leave the ground briskly, even if its only clip is a walk.
float StrideUpdate::RunningLift(float progress) const {
  if (stride_.running == 0 || leg_count() != 2) return 0;
  const float parabola = Parabola(progress);
  const float height = kLeastRunningLift + kLiftPerSpeed * std::min(Length(motion_.velocity), 6.0F);
  return stride_.running * height * parabola * (1.6F - 0.6F * parabola) * (1.2F - 0.4F * progress);
}

// How far along its way a swinging foot is. A walker's foot that has far to go eases into its
// swing.
float StrideUpdate::Advance(size_t leg) const {
  const StepState& step = steps_[leg];
  const float way = Length(step.print - step.from) + 2 * Length(step.bow);
  const float speed = way * rate_ / (1 - blend_.leg(leg).duty);
  const float easing = kMostEasing * Ramp(speed, kEasySwing, kHastySwing) * (1 - stride_.running);
  const float to_go = 1 - step.progress;
  return blend_.Mixed(leg, &LegStyle::advance, step.progress) * (1 - easing * to_go * to_go);
}

PlannedFoot StrideUpdate::Describe(size_t leg) {
  StepState& step = steps_[leg];
  const GaitBlend::Leg& own = blend_.leg(leg);
  const bool swings = step.mode == StepState::kSwinging;
  const float grade = motion_.Grade();
  const float steep = Ramp(std::abs(grade), kGentleGrade, kStairGrade);
  float pitch =
      blend_.Mixed(leg, swings ? &LegStyle::swing_pitch : &LegStyle::stance_pitch, step.progress);
  if (steep > 0 && leg_count() == 2) {
    // On stairs a foot lands flat going up and on its toes going down, and leaves from its toes.
    const float t = step.progress;
    const float landing = swings ? SmoothStep(t, 0.2F, 0.9F) : SmoothStep(t, 0.45F, 0);
    const float leaving = swings ? SmoothStep(t, 0.8F, 0.1F) : SmoothStep(t, 0.5F, 1.1F);
    const float least = kStairPitch * (leaving + (grade < 0 ? 0.6F * landing : 0));
    pitch = Between(pitch, std::max(pitch, least), steep);
  }
  const float most = kFastestPitch * std::max(rate_, 1.0F) * request_.dt;
  step.pitch = std::clamp(pitch, step.pitch - most, step.pitch + most);

  Footprint foot = {step.print, step.yaw};
  float lift = 0;
  if (swings) {
    const float advance = Advance(leg);
    foot = {Between(step.from, step.print, advance) + step.bow * Parabola(advance),
            Between(step.from_yaw, step.yaw, advance)};
    lift = std::max(blend_.Mixed(leg, &LegStyle::lift, step.progress), RunningLift(step.progress));
    // The steps themselves lift it.
    lift = Between(lift, std::min(lift, kStairLift * Parabola(step.progress)), steep);
  }
  return {foot.place,
          foot.yaw,
          lift,
          step.pitch,
          swings,
          step.progress,
          Between(own.yaw, own.standing_yaw, blend_.standing()) + stride_.twist,
          step.print};
}

}  // namespace sinew
