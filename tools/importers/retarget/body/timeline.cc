#include "tools/importers/retarget/body/timeline.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sinew::retarget {
namespace {

constexpr double kLeastRate = 29.5;
constexpr double kMostRate = 120.5;
// Splines and steps change between keys in ways that a straight line does not.
constexpr double kLeastRateOfCurves = 59;

// Keys a second. Uneven keys are most often what is left of even ones, so the shortest gap tells.
double RateOf(const v1::Clip::Keys& keys) {
  const double mean = (double{*keys.times().rbegin()} - keys.times(0)) / (keys.times_size() - 1);
  double shortest = mean;
  for (int i = 1; i < keys.times_size(); ++i) {
    const double gap = double{keys.times(i)} - keys.times(i - 1);
    if (gap > 1 / kMostRate) shortest = std::min(shortest, gap);
  }
  return 1 / (shortest < 0.9 * mean ? shortest : mean);
}

// How far the joints of the limbs are from where `other` has them, as seen from the pelvis.
double PoseGap(const Body& body, const Pose& pose, const Pose& other) {
  const Vector3d travel = Across(body.Pelvis(other) - body.Pelvis(pose), kUp);
  double gap = 0;
  for (const size_t side : {0, 1}) {
    const Leg& leg = body.legs()[side];
    const Arm& arm = body.arms()[side];
    for (const size_t bone : {leg.lower, leg.tip, arm.lower, arm.tip}) {
      gap = std::max(gap, (pose[bone].position + travel - other[bone].position).norm());
    }
  }
  return gap;
}

}  // namespace

Timeline::Timeline(const v1::Clip& clip) {
  double first = std::numeric_limits<double>::infinity();
  double last = 0;
  double rate = 0;
  int most_keys = 1;
  double least_rate = kLeastRate;
  for (const v1::Clip::Track& track : clip.tracks()) {
    for (const auto* keys : {&track.translation(), &track.rotation(), &track.scale()}) {
      if (keys->times_size() < 2) continue;
      const double from = keys->times(0);
      const double to = *keys->times().rbegin();
      if (!(to > from)) continue;
      first = std::min(first, from);
      last = std::max(last, to);
      if (keys->interpolation() != v1::Clip::LINEAR) least_rate = kLeastRateOfCurves;
      if (keys->times_size() <= most_keys) continue;
      most_keys = keys->times_size();
      rate = RateOf(*keys);
    }
  }
  if (rate == 0) return;
  rate =
      rate < least_rate ? rate * std::ceil(least_rate / rate) : rate / std::ceil(rate / kMostRate);
  const double steps = std::max(1.0, std::round((last - first) * rate));
  start_ = first;
  step_ = (last - first) / steps;
  size_ = static_cast<size_t>(steps) + 1;
}

std::vector<float> Timeline::Times() const {
  std::vector<float> times;
  for (size_t i = 0; i < size_; ++i) {
    times.push_back(static_cast<float>(start_ + static_cast<double>(i) * step_));
  }
  return times;
}

void Timeline::FindLoop(const Body& body, const std::vector<Pose>& poses) {
  if (size_ < 4) return;
  const double seam = PoseGap(body, poses.back(), poses[0]);
  const double frame =
      std::min(PoseGap(body, poses[0], poses[1]), PoseGap(body, poses[size_ - 2], poses.back()));
  if (seam <= 0.002 + frame / 4) {
    period_ = size_ - 1;
  } else if (seam <= 2.5 * frame) {
    period_ = size_;
  }
}

size_t Timeline::After(size_t frame, int64_t count) const {
  const int64_t wanted = static_cast<int64_t>(frame) + count;
  const auto period = static_cast<int64_t>(period_);
  return static_cast<size_t>(period > 0
                                 ? (wanted % period + period) % period
                                 : std::clamp<int64_t>(wanted, 0, static_cast<int64_t>(size_) - 1));
}

int64_t Timeline::FramesIn(double seconds) const {
  return static_cast<int64_t>(seconds / std::max(step_, 1 / kMostRate) + 0.01);
}

std::vector<Vector3d> Timeline::Velocities(const std::vector<Vector3d>& path) const {
  std::vector<Vector3d> velocities(size_, Vector3d::Zero());
  const auto reach = static_cast<size_t>(std::max<int64_t>(1, FramesIn(1.0 / 60)));
  for (size_t i = 0; i < size_ && size_ > 1; ++i) {
    const size_t from = i - std::min(i, reach);
    const size_t to = std::min(i + reach, size_ - 1);
    velocities[i] = (path[to] - path[from]) / (static_cast<double>(to - from) * step_);
  }
  return velocities;
}

template <typename Value>
std::vector<Value> Timeline::Blurred(const std::vector<Value>& values, double seconds) const {
  const int64_t reach = FramesIn(seconds);
  std::vector<Value> blurred;
  for (size_t i = 0; i < size_; ++i) {
    Value sum = 0.0 * values[i];
    double total = 0;
    for (int64_t k = -reach; k <= reach; ++k) {
      const double part = static_cast<double>(k) / static_cast<double>(reach + 1);
      const double weight = (1 - part * part) * (1 - part * part);
      sum += weight * values[After(i, k)];
      total += weight;
    }
    blurred.emplace_back(sum / total);
  }
  return blurred;
}

template std::vector<double> Timeline::Blurred(const std::vector<double>&, double) const;
template std::vector<Vector3d> Timeline::Blurred(const std::vector<Vector3d>&, double) const;

std::vector<double> Timeline::Envelope(const std::vector<double>& values, double seconds) const {
  const int64_t reach = FramesIn(seconds);
  std::vector<double> peaks = values;
  for (size_t i = 0; i < size_; ++i) {
    for (int64_t k = -reach; k <= reach; ++k) peaks[i] = std::max(peaks[i], values[After(i, k)]);
  }
  return Blurred(peaks, seconds);
}

// Minimises the sum of offset² + stiffness * (its step - the step asked for)². The normal equations
// are tridiagonal, which the Thomas algorithm solves. A loop is solved as the middle lap of three.
std::vector<Vector3d> Timeline::Follow(const std::vector<Step>& steps, double seconds) const {
  constexpr double kLeastGive = 1e-5;
  const size_t count = size_ + 2 * period_;
  std::vector<double> ratios(count);
  std::vector<Vector3d> offsets(count);
  double before = 0;  // The stiffness of the step into this frame, and its pull.
  Vector3d pull_before = Vector3d::Zero();
  for (size_t i = 0; i < count; ++i) {
    const Step& step = steps[After(i, 0)];
    const double loose = seconds * seconds / (step_ * step_);
    const double after = i + 1 < count ? loose / (1 - step.firmness + kLeastGive) : 0;
    const Vector3d pull_after = after * step.firmness * step.move;
    const double pivot = 1 + after + (i > 0 ? before * (1 - ratios[i - 1]) : 0);
    ratios[i] = after / pivot;
    offsets[i] = pull_before - pull_after;
    if (i > 0) offsets[i] += before * offsets[i - 1];
    offsets[i] /= pivot;
    before = after;
    pull_before = pull_after;
  }
  for (size_t i = count - 1; i-- > 0;) offsets[i] += ratios[i] * offsets[i + 1];
  if (period_ == 0) return offsets;

  const Vector3d gap = offsets[2 * period_] - offsets[period_];
  std::vector<Vector3d> lap;
  for (size_t i = 0; i < size_; ++i) {
    lap.emplace_back(offsets[period_ + i] -
                     gap * (static_cast<double>(i) / static_cast<double>(period_) - 0.5));
  }
  return lap;
}

}  // namespace sinew::retarget
