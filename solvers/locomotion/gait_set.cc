#include "solvers/locomotion/gait_set.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace sinew {
namespace {

// Speeds are in legs' lengths a second, and angles in radians.

// Two ways that are farther apart than this do not mix.
constexpr float kWidestMix = 1.8F;
// A way whose fastest gait would have to go this many times its speed is left to the others.
constexpr float kMostSpeedUp = 2.2F;
constexpr float kStickyAngle = 0.15F;
// A body that is slower than this has no direction to speak of.
constexpr float kAimlessSpeed = 0.02F;

// People break into a run at about 2 m/s, and nothing halfway between a walk and a run is natural.
// So the run's weight goes from the first share to the second at once, and a body keeps to its gait
// until it is a little past the break.
constexpr float kBreakSpeed = 2.35F;
constexpr float kStickySpeed = 0.04F;
constexpr float kShareBeforeBreak = 0.05F;
constexpr float kShareAfterBreak = 0.65F;

}  // namespace

GaitSet::GaitSet(GaitStyle standing, std::vector<GaitStyle> gaits) : styles_(std::move(gaits)) {
  styles_.insert(styles_.begin(), std::move(standing));
  const size_t given = styles_.size();
  for (size_t i = 0; i < given; ++i) sources_.push_back(i);
  for (size_t i = 1; i < given; ++i) {
    const auto is_opposite = [&](const GaitStyle& other) {
      return Dot(other.direction, styles_[i].direction) < -kSameWay &&
             other.runs == styles_[i].runs;
    };
    if (std::any_of(styles_.begin() + 1, styles_.begin() + given, is_opposite)) continue;
    styles_.push_back(Reversed(styles_[i]));
    sources_.push_back(i);
  }
  for (size_t i = 1; i < styles_.size(); ++i) AddToItsWay(i);
  for (Way& way : ways_) way.break_speed = BreakSpeedOf(way);
}

// Between its fastest walk and its slowest run.
float GaitSet::BreakSpeedOf(const Way& way) const {
  float walk = 0;
  float run = std::numeric_limits<float>::infinity();
  for (const size_t style : way.styles) {
    const GaitStyle& gait = styles_[style];
    if (gait.runs) run = std::min(run, gait.speed);
    if (!gait.runs && gait.speed < run) walk = gait.speed;
  }
  const float margin = std::min(0.25F * walk, 0.4F * (run - walk));
  return std::max(walk + margin, std::min(kBreakSpeed, walk > 0 ? run - margin : 0.8F * run));
}

void GaitSet::AddToItsWay(size_t style) {
  const GaitStyle& gait = styles_[style];
  top_speed_ = std::max(top_speed_, gait.speed);
  if (!gait.runs) top_walk_ = std::max(top_walk_, gait.speed);
  auto way = std::ranges::find_if(
      ways_, [&](const Way& each) { return Dot(Toward(each.heading), gait.direction) > kSameWay; });
  if (way == ways_.end()) way = ways_.insert(way, {HeadingOf(gait.direction), {}});
  const auto speed_of = [&](size_t each) { return styles_[each].speed; };
  way->styles.insert(std::ranges::upper_bound(way->styles, gait.speed, {}, speed_of), style);
}

// Some way always does: the one with the fastest gait, or one with a walk.
bool GaitSet::Suits(const Way& way, float speed) const {
  if (styles_[way.styles.back()].speed * kMostSpeedUp < std::min(speed, top_speed_)) return false;
  const GaitStyle& slowest = styles_[way.styles.front()];
  return !slowest.runs ||
         speed >= std::min({kBreakSpeed, slowest.speed / kMostSpeedUp, top_walk_ * kMostSpeedUp});
}

void GaitSet::ChooseBySpeed(const Way& way, float speed, bool runs, float weight,
                            Choice::Share* shares) const {
  size_t next = 0;
  while (next < way.styles.size() && styles_[way.styles[next]].speed <= speed) ++next;
  shares[0] = {way.styles[std::max<size_t>(next, 1) - 1], weight};
  if (next == 0 || next == way.styles.size()) return;
  const GaitStyle& slower = styles_[way.styles[next - 1]];
  const GaitStyle& faster = styles_[way.styles[next]];
  const bool breaks =
      slower.speed < way.break_speed && way.break_speed < faster.speed && faster.runs;
  const float part =
      !breaks ? Ramp(speed, slower.speed, faster.speed)
      : runs  ? Between(kShareAfterBreak, 1.0F, Ramp(speed, way.break_speed, faster.speed))
              : kShareBeforeBreak * Ramp(speed, slower.speed, way.break_speed);
  shares[0].weight = weight * (1 - part);
  shares[1] = {way.styles[next], weight * part};
}

GaitSet::Choice GaitSet::Choose(Planar velocity, const Choice& last) const {
  const float speed = Length(velocity);
  const float heading = speed > kAimlessSpeed ? HeadingOf(velocity) : 0;
  // The nearest way on each side of the velocity, and how far off each is.
  std::array<const Way*, 2> nearest = {ways_.data(), ways_.data()};
  std::array<float, 2> off = {2 * kHalfTurn, 2 * kHalfTurn};
  for (const Way& way : ways_) {
    if (!Suits(way, speed)) continue;
    const float angle = CentredAngle(heading - way.heading);
    const std::array<float, 2> sides = {angle >= 0 ? angle : angle + 2 * kHalfTurn,
                                        angle <= 0 ? -angle : 2 * kHalfTurn - angle};
    for (size_t side = 0; side < 2; ++side) {
      if (sides[side] >= off[side]) continue;
      off[side] = sides[side];
      nearest[side] = &way;
    }
  }

  Choice choice;
  const float break_speed = nearest[off[0] < off[1] ? 0 : 1]->break_speed;
  choice.runs = speed > break_speed * (last.runs ? 1 - kStickySpeed : 1 + kStickySpeed);
  const float apart = off[0] + off[1];
  if (apart > kWidestMix || nearest[0] == nearest[1]) {
    // With no last choice, going forward is the likelier.
    const float tie = std::abs(last.astray) > 1 ? last.astray : heading;
    const size_t side = off[0] - off[1] < std::copysign(2 * kStickyAngle, tie) ? 0 : 1;
    ChooseBySpeed(*nearest[side], speed, choice.runs, 1, choice.shares.data());
    choice.astray = side == 0 ? off[0] : -off[1];
    return choice;
  }
  // A way plays alone until the velocity is a little off it.
  const float part = Ramp(off[0], 0.1F * apart, 0.9F * apart);
  ChooseBySpeed(*nearest[0], speed, choice.runs, 1 - part, choice.shares.data());
  ChooseBySpeed(*nearest[1], speed, choice.runs, part, choice.shares.data() + 2);
  return choice;
}

}  // namespace sinew
