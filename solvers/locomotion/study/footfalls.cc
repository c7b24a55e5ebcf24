#include "solvers/locomotion/study/footfalls.h"

#include <algorithm>
#include <utility>

namespace sinew {
namespace {

// Lengths are in legs' lengths.

// A foot surely bears the body within the first of its own lowest, and may within the second: a
// real foot does not roll quite as its model does.
constexpr float kLowestLift = 0.04F;
constexpr float kLowLift = 0.11F;
// Velocities agree within this part of their size, and a planted foot has this part of the
// ground's.
constexpr float kAgreement = 0.3F;
constexpr float kKeepingPace = 0.7F;
// In cycles. A contact that breaks off for less than this goes on.
constexpr float kLongestStumble = 0.08F;
constexpr float kShortestContact = 0.06F;
constexpr float kLongestContact = 0.92F;
// The ends of a swing are taken this far toward an ease.
constexpr float kEasedShare = 0.5F;
// A foot that stands stays within these of its place and of its height.
constexpr float kStandingDrift = 0.15F;
constexpr float kStandingLift = 0.08F;

}  // namespace

Footfalls::Footfalls(BodyTrace cycle, const WalkingBody& body)
    : cycle_(std::move(cycle)), body_(body) {
  for (size_t leg = 0; leg < body.legs.size(); ++leg) {
    std::vector<float> lifts;
    for (const TracedFrame& frame : cycle_) lifts.push_back(frame.feet[leg].lift);
    // Not the very lowest, which may be a toe that dips.
    std::ranges::sort(lifts);
    floors_.push_back(lifts[lifts.size() / 12]);
  }
  FindStride();
  for (size_t leg = 0; leg < body.legs.size(); ++leg) {
    if (const std::optional<FootContact> contact = FindContact(leg)) {
      floors_[leg] = FootAt(leg, Between(contact->down, contact->up, 0.4F)).lift;
    }
  }
}

float Footfalls::floor() const {
  float sum = 0;
  for (const float floor : floors_) sum += floor;
  return sum / static_cast<float>(floors_.size());
}

TracedFrame::Foot Footfalls::FootAt(size_t leg, float cycles) const {
  const float place = (cycles - std::floor(cycles)) * static_cast<float>(count());
  const size_t frame = std::min(static_cast<size_t>(place), count() - 1);
  const float part = place - static_cast<float>(frame);
  const TracedFrame::Foot& a = cycle_[frame].feet[leg];
  const TracedFrame::Foot& b = cycle_[frame + 1].feet[leg];
  return {Between(a.place, b.place, part), Between(a.lift, b.lift, part), a.yaw,
          Between(a.pitch, b.pitch, part)};
}

Planar Footfalls::VelocityAt(size_t leg, size_t frame) const {
  return (cycle_[frame + 1].feet[leg].place - cycle_[frame].feet[leg].place) *
         static_cast<float>(count());
}

bool Footfalls::IsLow(size_t leg, size_t frame) const {
  return cycle_[frame].feet[leg].lift + cycle_[frame + 1].feet[leg].lift <
         2 * (floors_[leg] + kLowLift);
}

void Footfalls::FindStride() {
  // A foot that is dragged forward is low too, but seldom as low as when it bears the body.
  std::vector<std::pair<Planar, float>> votes;
  for (size_t leg = 0; leg < floors_.size(); ++leg) {
    for (size_t frame = 0; frame < count(); ++frame) {
      const float weight = Ramp(cycle_[frame].feet[leg].lift - floors_[leg], kLowestLift, 0);
      if (weight > 0) votes.emplace_back(VelocityAt(leg, frame), weight);
    }
  }
  float most = 0;
  for (const auto& [velocity, unused] : votes) {
    Planar sum;
    float support = 0;
    for (const auto& [other, weight] : votes) {
      if (Length(other - velocity) > kAgreement * Length(velocity)) continue;
      sum = sum + other * weight;
      support += weight;
    }
    if (support <= most) continue;
    most = support;
    stride_ = sum * (-1 / support);
  }
}

std::optional<FootContact> Footfalls::FindContact(size_t leg) const {
  const auto is_planted = [&](size_t frame) {
    return IsLow(leg, frame % count()) &&
           -Dot(VelocityAt(leg, frame % count()), stride_) > kKeepingPace * Dot(stride_, stride_);
  };
  const auto frames = static_cast<float>(count());
  std::optional<FootContact> longest;
  for (size_t first = 0; first < count(); ++first) {
    if (!is_planted(first) || is_planted(first + count() - 1)) continue;
    size_t end = first + 1;
    for (size_t next = end; next < first + count(); ++next) {
      if (static_cast<float>(next - end) > kLongestStumble * frames) break;
      if (is_planted(next)) end = next + 1;
    }
    const FootContact contact = {static_cast<float>(first) / frames,
                                 static_cast<float>(end) / frames};
    if (!longest || contact.up - contact.down > longest->up - longest->down) longest = contact;
  }
  const float duty = longest ? longest->up - longest->down : 0;
  return duty > kShortestContact && duty < kLongestContact ? longest : std::nullopt;
}

LegStyle Footfalls::StyleOf(size_t leg, const FootContact& contact,
                            const FootContact& first) const {
  const float duty = contact.up - contact.down;
  const auto in_stance = [&](float progress) {
    return FootAt(leg, contact.down + duty * progress);
  };
  const auto in_swing = [&](float progress) {
    return FootAt(leg, contact.up + (1 - duty) * progress);
  };
  LegStyle style = {.mid_stance = Centred((contact.down + contact.up - first.down - first.up) / 2),
                    .duty = duty};
  constexpr int kSamples = 16;
  Planar facing;
  float mean_pitch = 0;
  for (int i = 0; i < kSamples; ++i) {
    const TracedFrame::Foot foot = in_stance((static_cast<float>(i) + 0.5F) / kSamples);
    style.home = style.home + foot.place * (1.0F / kSamples);
    facing = facing + Toward(foot.yaw);
    mean_pitch += foot.pitch / kSamples;
  }
  style.yaw = HeadingOf(facing);

  const auto gone = [&](float progress) {
    const Planar way =
        in_swing(progress).place - in_swing(0).place + stride_ * ((1 - duty) * progress);
    return Dot(way, stride_);
  };
  const float whole = gone(1);
  const LegStyle shuffle = StandingLeg({}, 0, 0);
  // A clip that jerks its foot off the ground would jerk it harder at any greater speed.
  style.advance = StepCurve::Of([&](float t) {
                    const float eased = shuffle.advance.At(t);
                    const float own = whole > 0 ? std::clamp(gone(t) / whole, -0.1F, 1.1F) : eased;
                    return Between(own, eased, kEasedShare * Ramp(std::abs(t - 0.5F), 0, 0.45F));
                  }).AtRestAtItsEnds();
  // However low its clip drags it, a foot that moves is off the ground.
  style.lift = StepCurve::Of([&](float t) {
    const float at_ends = (in_swing(0).lift - floors_[leg]) * Ramp(t, 0.3F, 0) +
                          (in_swing(1).lift - floors_[leg]) * Ramp(t, 0.7F, 1);
    const float lift = in_swing(t).lift - floors_[leg] - at_ends;
    return t > 0 && t < 1 ? std::max(lift, 0.6F * shuffle.lift.At(t)) : 0;
  });

  // A stump that pitched on the ground would scrape it.
  const bool holds = body_.legs[leg].foot.is_stump;
  style.stance_pitch =
      StepCurve::Of([&](float t) { return holds ? mean_pitch : in_stance(t).pitch; });
  style.swing_pitch = StepCurve::Of([&](float t) {
    return Between(mean_pitch, in_swing(t).pitch,
                   holds ? Ramp(std::abs(t - 0.5F), 0.5F, 0.25F) : 1);
  });
  return style;
}

std::optional<std::pair<size_t, size_t>> StandingStretch(const BodyTrace& trace, size_t legs) {
  // Any stretch that is most of the trace has its middle.
  const size_t middle = trace.size() / 2;
  const auto stands = [&](size_t frame, float slack) {
    for (size_t leg = 0; leg < legs; ++leg) {
      const TracedFrame::Foot& foot = trace[frame].feet[leg];
      const TracedFrame::Foot& usual = trace[middle].feet[leg];
      if (Length(foot.place - usual.place) > slack * kStandingDrift ||
          std::abs(foot.lift - usual.lift) > slack * kStandingLift) {
        return false;
      }
    }
    return true;
  };
  const auto stretch = [&](float slack) {
    std::pair<size_t, size_t> found = {middle, middle};
    while (found.first > 0 && stands(found.first - 1, slack)) --found.first;
    while (found.second + 1 < trace.size() && stands(found.second + 1, slack)) ++found.second;
    return found;
  };
  if (const auto whole = stretch(1); whole.second - whole.first + 1 == trace.size()) return whole;
  // A capture that ends in a step is cut well before it.
  const auto still = stretch(0.2F);
  return 10 * (still.second - still.first) > 7 * trace.size() ? std::optional(still) : std::nullopt;
}

GaitStyle StandingStyle(const BodyTrace& trace, const WalkingBody& body) {
  const float share = 1 / static_cast<float>(trace.size());
  GaitStyle style;
  for (size_t leg = 0; leg < body.legs.size(); ++leg) {
    TracedFrame::Foot mean = {};
    Planar facing;
    for (const TracedFrame& frame : trace) {
      mean.place = mean.place + frame.feet[leg].place * share;
      mean.pitch += frame.feet[leg].pitch * share;
      facing = facing + Toward(frame.feet[leg].yaw);
    }
    style.legs.push_back(StandingLeg(mean.place, HeadingOf(facing), mean.pitch));
  }
  return style;
}

}  // namespace sinew
