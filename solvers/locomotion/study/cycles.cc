#include "solvers/locomotion/study/cycles.h"

#include <algorithm>
#include <utility>

namespace sinew {
namespace {

// Lengths are in legs' lengths, and angles in radians.

constexpr float kSmallestSwing = 0.04F;
// A foot has passed the middle once it is this part of its swing beyond it.
constexpr float kPassedShare = 0.3F;
// Ends that are more unlike than this, with their turn counted in, would limp.
constexpr float kRoughestSeam = 0.45F;
constexpr float kSeamPerTurn = 0.6F;
// A loop whose ends differ by less than these plays as it is.
constexpr float kCleanSeam = 0.02F;
constexpr float kCleanDrift = 0.02F;
// And so does one that is nearer than these to its root's place and facing.
constexpr float kNearItsRoot = 0.5F;
constexpr float kNearlyFacing = 1.4F;

Planar UnderPelvis(const TracedFrame& frame, size_t leg) {
  return SeenFrom(frame.feet[leg].place - OnFloor(frame.pelvis), Toward(frame.heading));
}

// The first foot's place along the line that it moves on most, from its mean.
std::vector<float> SwingOf(const BodyTrace& trace) {
  const float share = 1 / static_cast<float>(trace.size());
  Planar mean;
  for (const TracedFrame& frame : trace) mean = mean + UnderPelvis(frame, 0) * share;
  // Squaring each place as a complex number makes opposite directions agree.
  Planar doubled;
  for (const TracedFrame& frame : trace) {
    const Planar off = UnderPelvis(frame, 0) - mean;
    doubled = doubled + TurnedTo(off, off);
  }
  const Planar axis = Toward(HeadingOf(doubled) / 2);
  std::vector<float> swing;
  for (const TracedFrame& frame : trace) swing.push_back(Dot(UnderPelvis(frame, 0) - mean, axis));
  return swing;
}

// The moments at which `swing` passes 0, which are in turn upward and downward.
std::vector<double> Passings(const std::vector<float>& swing) {
  const float amplitude = (std::ranges::max(swing) - std::ranges::min(swing)) / 2;
  std::vector<double> passings;
  if (amplitude < kSmallestSwing) return passings;
  double last_zero = 0;
  bool above = swing[0] > 0;
  for (size_t i = 1; i < swing.size(); ++i) {
    if ((swing[i] > 0) != (swing[i - 1] > 0)) {
      last_zero = static_cast<double>(i) - swing[i] / (swing[i] - swing[i - 1]);
    }
    const bool is_clear = std::abs(swing[i]) > kPassedShare * amplitude || i + 1 == swing.size();
    if ((swing[i] > 0) == above || !is_clear) continue;
    above = !above;
    passings.push_back(last_zero);
  }
  return passings;
}

float SeamOf(const BodyTrace& trace, const CycleSpan& span, size_t legs) {
  const auto at = [&](double frame) -> const TracedFrame& {
    return trace[static_cast<size_t>(
        std::clamp(frame + 0.5, 0.0, static_cast<double>(trace.size() - 1)))];
  };
  const TracedFrame& first = at(span.from);
  const TracedFrame& middle = at((span.from + span.to) / 2);
  const TracedFrame& last = at(span.to);
  // A body that speeds up or turns goes farther, or another way, in the second half.
  const double unsteady = Length(last.pelvis - middle.pelvis * 2 + first.pelvis);
  return Unlikeness(first, last, legs) + 0.3F * static_cast<float>(unsteady) +
         kSeamPerTurn * std::abs(CentredAngle(last.heading - first.heading));
}

}  // namespace

float Unlikeness(const TracedFrame& a, const TracedFrame& b, size_t legs) {
  float most = 0;
  for (size_t leg = 0; leg < legs; ++leg) {
    const double rise = (a.feet[leg].lift - a.pelvis.y) - (b.feet[leg].lift - b.pelvis.y);
    const Vec3d apart = AtHeight(UnderPelvis(a, leg) - UnderPelvis(b, leg), rise);
    most = std::max(most, static_cast<float>(Length(apart)));
  }
  return most;
}

std::vector<CycleSpan> FindCycles(const BodyTrace& trace, size_t legs) {
  const std::vector<double> passings = Passings(SwingOf(trace));
  std::vector<std::pair<float, CycleSpan>> found;
  const auto offer = [&](const CycleSpan& span, float favour) {
    const float seam = SeamOf(trace, span, legs);
    if (seam < kRoughestSeam) found.emplace_back(seam - favour, span);
  };
  const auto last = static_cast<double>(trace.size() - 1);
  for (size_t i = 0; i + 2 < passings.size(); ++i) offer({passings[i], passings[i + 2]}, 0);
  // A loop that starts as its foot passes the middle may show that passing at both ends.
  const bool is_one_cycle = passings.size() == 3 ? passings[2] - passings[0] > 0.9 * last
                                                 : !passings.empty() && passings.size() < 3;
  if (is_one_cycle) offer({0, last}, kRoughestSeam);
  std::ranges::stable_sort(found, {}, [](const auto& each) { return each.first; });
  std::vector<CycleSpan> cycles;
  for (const auto& [seam, span] : found) cycles.push_back(span);
  return cycles;
}

std::optional<Recentring> FindRecentring(const BodyTrace& trace, bool is_cut, Planar goal,
                                         size_t legs) {
  const size_t count = trace.size() - 1;
  const float share = 1 / static_cast<float>(count);
  Recentring recentring = {.travel = trace.back().pelvis - trace.front().pelvis,
                           .goal = AtHeight(goal, 0)};
  Planar mean;
  Planar facing;
  for (size_t i = 0; i < count; ++i) {
    const double part = static_cast<double>(i) * share;
    mean = mean + OnFloor(trace[i].pelvis - recentring.travel * part) * share;
    facing = facing + Toward(trace[i].heading);
  }
  recentring.origin = AtHeight(mean, 0);
  const bool is_clean = !is_cut && Unlikeness(trace.front(), trace.back(), legs) < kCleanSeam;
  const bool is_placed = Length(mean - goal) < kNearItsRoot;
  const bool stays = Length(recentring.travel) < kCleanDrift;
  // An animator's loop has its hips where they were meant to be, however it is turned.
  if ((is_cut && !(is_placed && stays)) || std::abs(HeadingOf(facing)) > kNearlyFacing ||
      !is_placed) {
    recentring.heading = HeadingOf(facing);
  } else if (is_clean && stays) {
    return std::nullopt;
  } else if (Length(recentring.travel) < 10 * kCleanDrift) {
    recentring.goal = recentring.origin;
  }
  return recentring;
}

BodyTrace Looped(BodyTrace trace, const Recentring& recentring, size_t legs) {
  const auto part_at = [&](size_t i) {
    return static_cast<float>(i) / static_cast<float>(trace.size() - 1);
  };
  for (size_t i = 0; i < trace.size(); ++i) {
    trace[i].stature -= static_cast<float>(recentring.origin.y + recentring.travel.y * part_at(i));
    for (TracedFrame::Foot& foot : std::span(trace[i].feet).first(legs)) {
      const Vec3d placed = recentring.Apply(AtHeight(foot.place, foot.lift), part_at(i));
      foot = {OnFloor(placed), static_cast<float>(placed.y),
              CentredAngle(foot.yaw - recentring.heading), foot.pitch};
    }
  }
  for (size_t leg = 0; leg < legs; ++leg) {
    const TracedFrame::Foot first = trace.front().feet[leg];
    const TracedFrame::Foot last = trace.back().feet[leg];
    for (size_t i = 0; i < trace.size(); ++i) {
      TracedFrame::Foot& foot = trace[i].feet[leg];
      foot.place = foot.place + (first.place - last.place) * part_at(i);
      foot.lift += (first.lift - last.lift) * part_at(i);
      foot.pitch += (first.pitch - last.pitch) * part_at(i);
    }
  }
  return trace;
}

}  // namespace sinew
