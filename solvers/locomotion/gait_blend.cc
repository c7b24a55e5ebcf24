#include "solvers/locomotion/gait_blend.h"

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

// Lengths are in legs' lengths, and rates in cycles a second.

// A weight this near its goal is there, so that a gait that was left is not sampled for ever.
constexpr float kSettledWeight = 0.004F;
// Even a step straight sideways shows this much of a forward gait.
constexpr float kSidewaysShare = 0.15F;

constexpr float kLongestWalkingStride = 1.75F;
constexpr float kJoggingStride = 2.8F;
// Whatever its clips do, a body that walks keeps a foot on the ground, and a biped that runs leaves
// it.
constexpr float kLeastWalkingDuty = 0.56F;
constexpr float kMostRunningDuty = 0.35F;

// A slow walk keeps this cadence, and shortens its steps. One that is stopping or turning is
// brisker.
constexpr float kSlowestRate = 0.55F;
constexpr float kBriskRate = 0.95F;
constexpr float kStoppedSpeed = 0.08F;
constexpr float kStoppingSeconds = 0.5F;
// Past this cadence, a body that must go faster leaves the ground instead.
constexpr float kFastestWalkRate = 1.4F;
constexpr float kShortestDuty = 0.2F;
constexpr float kLongestDuty = 0.88F;
constexpr float kFranticRate = 2.5F;  // A factor of that.
// The farthest that a planted foot travels and turns, unless its gait takes it farther.
constexpr float kLongestStance = 0.95F;
constexpr float kMostStanceTurn = 0.9F;
// A step climbs about one riser of this height, until that would take more than the first of these
// cadences. From the second it climbs two.
constexpr float kUsualRiser = 0.2F;
constexpr float kQuickestStairRate = 1.6F;
constexpr float kTwoAtATimeRate = 1.75F;
constexpr float kSteepestGrade = 0.7F;

constexpr float kUsualGap = 0.14F;
constexpr float kWidestStance = 0.45F;
constexpr float kWidthPerTurnRate = 0.03F;
constexpr float kMostTurningWidth = 0.07F;

// People keep the ratio of step length to cadence, so both go with the root of the speed. Runners
// change their stride more than their cadence. A gait that was drawn with longer strides than
// people take keeps them at its own speed, but a walk does not lengthen them, and a slower run
// gives them up.
float RateAt(const GaitStyle& gait, float speed) {
  const float ratio = speed / gait.speed;
  const float root = std::sqrt(ratio);
  const float own_stride = gait.speed / gait.rate;
  const float near = Ramp(ratio, 0.5F, 1);
  const float longest =
      gait.runs ? Between(kJoggingStride, std::max(1.3F * own_stride, kJoggingStride), near * near)
                : std::max(own_stride, kLongestWalkingStride);
  return std::max({gait.rate * (gait.runs ? std::sqrt(root) : root), speed / longest,
                   std::min(kSlowestRate, 0.8F * gait.rate)});
}

float Followed(float from, float to, float closed) {
  return std::abs(to - from) < kSettledWeight ? to : Between(from, to, closed);
}

}  // namespace

WeighedGaits WeighedGaits::Declare(GaitSet set, const std::string& key, Layout& layout) {
  const Column<float> first = layout.Add(key + "standing", ColumnKind::kValue, 1.0F, kUnitRange);
  layout.MarkHot(first);
  std::set<std::string> names;
  for (const GaitStyle& gait : std::span(set.styles()).subspan(1)) {
    // A clip can have the name that was made up for another's variant.
    std::string name = absl::StrCat(key, "gait.", gait.name);
    while (!names.insert(name).second) name += "'";
    layout.MarkHot(layout.Add(name, ColumnKind::kValue, 0.0F, kUnitRange));
  }
  return {std::move(set), first};
}

void GaitBlend::Add(const WeighedGaits& gaits, float share, const Going& going, Lane session) {
  const std::vector<GaitStyle>& styles = gaits.set.styles();
  const float speed = Length(going.motion.steady_velocity);
  const GaitSet::Choice choice = gaits.set.Choose(
      going.motion.steady_velocity, {.astray = going.astray, .runs = going.running > 0.5F});
  if (share > heaviest_) {
    heaviest_ = share;
    astray_ = choice.astray;
    running_ = Followed(going.running, choice.runs ? 1 : 0, going.closed);
  }

  // A gait shows as much as its steps are long, and standing makes up the rest.
  float length = 0;
  for (const auto& [style, weight] : choice.shares) {
    if (weight == 0 || !going.stepping) continue;
    const GaitStyle& gait = styles[style];
    length += weight * (gait.runs && weight < 1
                            ? 1
                            : std::min(speed / RateAt(gait, speed) * gait.rate / gait.speed, 1.0F));
  }
  const float aligned = std::max(Toward(choice.astray - going.twist).forward, kSidewaysShare);
  const float standing =
      Followed(session.Get(gaits.weights), 1 - Ramp(length * aligned, 0.01F, 0.95F), going.closed);
  session.Set(gaits.weights, standing);

  const size_t first = count_;
  float total = 0;
  for (size_t style = 1; style < styles.size(); ++style) {
    float goal = 0;
    for (const auto& [chosen, weight] : choice.shares) goal += chosen == style ? weight : 0;
    const float weight =
        Followed(session.Get(gaits.weights[style]), std::min(goal, 1.0F), going.closed);
    session.Set(gaits.weights[style], weight);
    if (weight > 0) parts_[count_++] = {&styles[style], weight, 0};
    total += weight;
  }
  if (total == 0) parts_[count_++] = {&styles[choice.shares[0].style], total = 1, 0};
  for (size_t i = first; i < count_; ++i) {
    parts_[i].timed *= share / total;
    parts_[i].shown = parts_[i].timed * (1 - standing);
  }
  parts_[count_++] = {styles.data(), share, share * standing};
  standing_ += share * standing;
}

void GaitBlend::MixLegs(size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const float reference = parts_[0].style->legs[i].mid_stance;
    Leg leg = {.mid_stance = reference};
    for (const Part& part : parts()) {
      const LegStyle& style = part.style->legs[i];
      if (part.style->speed == 0) {
        leg.standing_home = leg.standing_home + style.home * part.timed;
        leg.standing_yaw += style.yaw * part.timed;
        continue;
      }
      leg.home = leg.home + style.home * part.timed;
      leg.yaw += style.yaw * part.timed;
      leg.mid_stance += Centred(style.mid_stance - reference) * part.timed;
      leg.duty += style.duty * part.timed;
    }
    legs_[i] = leg;
  }
}

// Feet that go sideways either pass each other, if they are this far apart, or else close up.
float GaitBlend::PassingWidth(std::span<const SteppingLeg> legs) const {
  return (gap_ + (legs[0].sole + 0.05F) * std::abs(off_course_.left)) /
         std::max(off_course_.forward, 0.01F);
}

void GaitBlend::SetTempo(std::span<const SteppingLeg> legs, const Going& going,
                         const TempoAsked& asked) {
  const TrackedMotion& motion = going.motion;
  const float speed = Length(motion.velocity);
  float rate = 0;
  float own_rate = 0;
  float own_stride = 0;
  for (const Part& part : parts()) {
    if (part.style->speed == 0) continue;
    rate += part.timed * RateAt(*part.style, speed);
    own_rate += part.timed * part.style->rate;
    own_stride += part.timed * part.style->speed / part.style->rate;
  }
  float own_duty = 0;
  for (size_t i = 0; i < legs.size(); ++i)
    own_duty += legs_[i].duty / static_cast<float>(legs.size());
  const float riser_rate =
      std::min(std::abs(motion.Grade()), kSteepestGrade) * speed / (2 * kUsualRiser);
  const float climbing =
      riser_rate * (1 - Ramp(riser_rate, kQuickestStairRate, kTwoAtATimeRate) / 2);
  span_ = std::max(kLongestStance, 1.05F * own_stride * own_duty) * asked.reach;
  top_rate_ = std::max({kFastestWalkRate, 1.2F * own_rate, std::min(climbing, kTwoAtATimeRate)});

  const float stopping = Ramp(motion.SpeedAfter(kStoppingSeconds), kStoppedSpeed, 0);
  const float closing = Ramp(PassingWidth(legs), kWidestStance - 0.05F, kWidestStance + 0.05F);
  rate = std::max({rate * asked.rate, climbing, stopping * std::max(kBriskRate, 0.9F * own_rate),
                   std::abs(motion.turn_rate) * own_duty / kMostStanceTurn,
                   closing * speed * std::abs(off_course_.left) / (2 * (kWidestStance - gap_))});
  rate = std::min(rate, top_rate_);

  // A swing takes about as long at any slower cadence, so the feet spend the rest on the ground.
  const float slowed = std::min(rate / own_rate, 1.0F);
  float duty = 1 - (1 - own_duty) * (slowed + std::sqrt(slowed)) / 2;
  const float running_duty = legs.size() == 2 ? std::min(duty, kMostRunningDuty) : duty;
  duty = Between(std::max(duty, kLeastWalkingDuty), running_duty, running_);
  rate = std::min(std::max(rate, speed * duty / span_), top_rate_);
  if (speed * duty > span_ * rate) {
    duty = std::max(span_ * rate / speed, std::min(kShortestDuty, own_duty));
    rate = std::min(std::max(rate, speed * duty / span_), kFranticRate * top_rate_);
  }
  rate_ = rate;
  const float least = std::min(duty, Between(kLeastWalkingDuty, kShortestDuty / 2, running_));
  for (size_t i = 0; i < legs.size(); ++i) {
    legs_[i].duty =
        std::clamp(1 - (1 - legs_[i].duty) * (1 - duty) / (1 - own_duty), least, kLongestDuty);
  }
}

void GaitBlend::SetWidth(std::span<const SteppingLeg> legs, const Going& going) {
  const float aside = Length(going.motion.velocity) * std::abs(off_course_.left) / rate_;
  const float needed = std::min({gap_ + aside / 2, PassingWidth(legs), kWidestStance + 0.05F});
  const float turning =
      std::min(std::abs(going.motion.steady_turn_rate) * kWidthPerTurnRate, kMostTurningWidth);
  std::array<float, kMostWalkingLegs> wider = {};
  for (size_t i = 0; i < legs.size(); ++i) {
    const float width = std::abs(legs_[i].home.left - legs_[legs[i].partner].home.left);
    if (legs[i].partner != i) wider[i] = std::max(needed - width, 0.0F) + turning * standing_;
  }
  for (size_t i = 0; i < legs.size(); ++i) legs_[i].home.left += legs[i].side * wider[i] / 2;
}

void GaitBlend::Finish(std::span<const SteppingLeg> legs, const Going& going,
                       const TempoAsked& asked) {
  MixLegs(legs.size());
  const Leg& partner = legs_[legs[0].partner];
  gap_ = std::min(kUsualGap, 0.9F * Length(legs_[0].standing_home - partner.standing_home));
  off_course_ = Toward(astray_ - going.twist);
  SetTempo(legs, going, asked);
  SetWidth(legs, going);
}

}  // namespace sinew
