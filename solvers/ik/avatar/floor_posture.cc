// The part of a stance that is off its feet: in the air, or on the floor.
//
// A head alone does not tell a kneel from a crouch. So a body crouches for as long as it can, then
// goes onto its knees, and stays there until the head is too high for that. How far its thighs have
// swung back takes it from kneeling, by all fours, to lying.
#include "solvers/ik/avatar/stance_update.h"

namespace sinew {
namespace {

// A head that is this far over its standing height has a body in the air.
constexpr float kTiptoe = 0.06F;
constexpr float kMostTuck = 0.25F;

// For a trunk as long as a person's.
constexpr float kSecondsToGetDown = 0.7F;
// One who rises faster than this is getting up, and does so before being too high to kneel.
constexpr float kSlowRise = 0.25F;
constexpr float kRisingForesight = 0.9F;
// A trunk that is curled in a crouch has this part of its length.
constexpr float kCurledTrunk = 0.92F;
// Hips that are farther behind the feet would topple the body.
constexpr float kFarthestHips = 0.4F;

// Of the thighs: sitting back toward the heels, and lying.
constexpr float kSittingThighs = 0.7F;
constexpr float kLyingThighs = -1.45F;
constexpr float kThighLag = 0.18F;
constexpr float kCrawlStride = 0.5F;
constexpr float kCrawlLift = 0.04F;

// Feet that are large for their legs leave no room to sit back over them.
float SittingThighs(const AvatarShape& shape) {
  return kSittingThighs * Ramp(shape.passing_seat, 0.65F, 0.5F);
}

}  // namespace

// From 0 to 1. It begins with the push, so that the trunk need not snap upright to leave the floor.
float StanceUpdate::Jumping() const {
  return std::max(state_.air, Ramp(std::abs(state_.sinking), 0.7F, 1.6F));
}

bool StanceUpdate::IsOnHands() const {
  return hands_ && height_ < shape_.kneeling_head - 0.25F &&
         hands_->higher() < input_.floor + 0.13F;
}

// A crouch goes lower under a head that is bowed, and that is ahead of the feet.
bool StanceUpdate::IsTooLowToCrouch() const {
  const float trunk = kCurledTrunk * shape_.trunk;
  const float above = height_ - shape_.squatting_seat;
  const float behind = std::sqrt(std::max(trunk * trunk - above * above, 0.0F));
  const float ahead = state_.going != 0 || input_.fresh
                          ? kHeadShare * behind
                          : InBody(state_.head - state_.support).forward;
  return above < trunk * Between(0.55F, 0.25F, Ramp(pitch_, 0.5F, 1.2F)) ||
         behind - std::max(ahead, 0.0F) > kFarthestHips;
}

// From a squat it first drops onto its knees, and only then do the thighs swing back.
void StanceUpdate::BeginToGetDown(bool sits) {
  state_.prone = sits ? -1 : 1;
  const float seat = height_ - kCurledTrunk * shape_.trunk * Toward(UsualLean()).forward;
  state_.thigh_angle = state_.quick_thigh_angle =
      SittingThighs(shape_) / 2 * Ramp(seat - shape_.squatting_seat, 0.4F, 0.15F);
}

float StanceUpdate::ThighAngle() const {
  const float knelt = Ramp(height_, shape_.crawling_head, shape_.kneeling_head);
  const float hump = 4 * knelt * (1 - knelt);
  return SittingThighs(shape_) * hump * hump +
         kLyingThighs * Ramp(height_, shape_.crawling_head, shape_.lying_head);
}

void StanceUpdate::GoUpOrDown() {
  const float air = input_.airborne ? 1 : Ramp(height_ - shape_.head.y, kTiptoe, 2 * kTiptoe);
  state_.air = Between(state_.air, air, Closing(0.03F));
  if (state_.air < 1e-3F) state_.air = 0;

  // One who sits or lies back looks up, or at least goes backward.
  const float forward = InBody(state_.velocity).forward;
  const float sitting_head = shape_.sitting_seat + shape_.trunk;
  if (state_.lies == 0) {
    const bool sits = height_ - 0.3F * std::max(state_.sinking, 0.0F) < sitting_head + 0.1F &&
                      pitch_ < (forward < -0.15F ? -0.1F : -0.55F);
    state_.lies = sits || IsOnHands() || IsTooLowToCrouch() ? 1 : 0;
    if (state_.lies != 0 && state_.down == 0) BeginToGetDown(sits || pitch_ < -0.35F);
  } else if (const float headed =
                 height_ + kRisingForesight * std::max(-state_.sinking - kSlowRise, 0.0F);
             headed > (state_.prone > 0 ? shape_.kneeling_head : sitting_head + 0.2F) &&
             height_ > sitting_head && state_.sinking <= 0 && !IsOnHands() && !IsTooLowToCrouch()) {
    state_.lies = 0;
  }
  const float seconds = kSecondsToGetDown * std::sqrt(shape_.trunk / kPersonsTrunk);
  const float step = input_.fresh ? 1 : dt_ / seconds;
  state_.down = std::clamp(state_.down + (state_.lies != 0 ? step : -step), 0.0F, 1.0F);
  if (state_.down == 0) state_.prone = 1;

  const float closed = Closing(kThighLag);
  const float knelt = Ramp(state_.down, 0.3F, 1);
  state_.quick_thigh_angle = Between(state_.quick_thigh_angle, ThighAngle(), closed * knelt);
  state_.thigh_angle = Between(state_.thigh_angle, state_.quick_thigh_angle, closed);
  state_.crawled = state_.down > 0 ? Centred(state_.crawled + forward * dt_ / kCrawlStride) : 0;
}

void StanceUpdate::WriteLegs(size_t lane, StanceRows& rows) const {
  const float rise = std::max(height_ - shape_.head.y - kTiptoe / 2, 0.0F);
  rows.tuck.Set(lane, rise + kMostTuck * SmoothStep(rise, 0, 2 * kMostTuck));
  rows.down.Set(lane, SmoothStep(state_.down, 0, 1));
  rows.prone.Set(lane, state_.prone);
  rows.thigh_angle.Set(lane, state_.thigh_angle);
  // A knee that is down goes back as fast as the body goes on.
  rows.crawl.Set(lane, kCrawlStride * (0.25F - std::abs(Centred(state_.crawled - 0.25F))));
  const float pace = Ramp(std::abs(InBody(state_.velocity).forward), 0, 0.2F);
  rows.crawl_lift.Set(lane, kCrawlLift * pace * Toward(2 * kHalfTurn * state_.crawled).forward);
}

}  // namespace sinew
