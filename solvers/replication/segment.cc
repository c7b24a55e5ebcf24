#include "solvers/replication/segment.h"

#include <algorithm>
#include <cmath>

namespace sinew::replication {
namespace {

constexpr size_t kNumbersInNode = 10;

// Each rotation gets the sign that is nearer to the one in `near`, if that is not empty.
void Flatten(const Quantizer& quantizer, const QuantizedPose& pose, const Vec3d& origin,
             std::span<const float> near, std::vector<float>& numbers) {
  const size_t nodes = quantizer.node_count();
  numbers.resize(kNumbersInNode * nodes);
  const auto put = [&](size_t at, std::initializer_list<double> values) {
    constexpr double kMost = 1e18;  // So that even a forged pose stays finite.
    for (const double value : values) {
      numbers[at++] = static_cast<float>(std::clamp(value, -kMost, kMost));
    }
  };
  for (size_t node = 0; node < nodes; ++node) {
    auto [t, q, s] = quantizer.Dequantize(pose, node);
    if (node == 0) t = t - origin;
    if (!near.empty()) {
      const float* other = &near[4 * node];
      if (q.x * other[0] + q.y * other[1] + q.z * other[2] + q.w * other[3] < 0) {
        q = {-q.x, -q.y, -q.z, -q.w};
      }
    }
    put(4 * node, {q.x, q.y, q.z, q.w});
    put(4 * nodes + 3 * node, {t.x, t.y, t.z});
    put(7 * nodes + 3 * node, {s.x, s.y, s.z});
  }
}

// The harmonic mean, or 0 at a turning point.
float LimitedSlope(double inner, double outer) {
  return inner * outer > 0 ? static_cast<float>(2 * inner * outer / (inner + outer)) : 0;
}

double TicksBetween(const Entry& from, const Entry& to) {
  return static_cast<double>(to.tick) - static_cast<double>(from.tick);
}

}  // namespace

Moment MomentOf(double tick) { return {static_cast<uint64_t>(tick), tick - std::floor(tick)}; }

void Segment::Set(const Quantizer& quantizer, const Entry* before, const Entry& from,
                  const Entry* to, const Entry* after) {
  start_ = static_cast<double>(from.tick);
  length_ = to != nullptr ? TicksBetween(from, *to) : 0;
  origin_ = quantizer.Dequantize(*from.pose, 0).translation;
  Flatten(quantizer, *from.pose, origin_, {}, from_);
  if (to == nullptr || to->pose == from.pose) {
    change_.clear();
    return;
  }

  std::vector<float> end;
  Flatten(quantizer, *to->pose, origin_, from_, end);
  change_.resize(end.size());
  std::ranges::transform(end, from_, change_.begin(), std::minus());
  const auto set_slopes = [&](const Entry& inner, std::span<const float> numbers,
                              const Entry* outer, std::vector<float>& slopes) {
    if (outer == nullptr) {
      slopes = change_;
      return;
    }
    Flatten(quantizer, *outer->pose, origin_, numbers, slopes);
    const double scale = length_ / TicksBetween(inner, *outer);
    for (size_t i = 0; i < slopes.size(); ++i) {
      slopes[i] = LimitedSlope(change_[i], (slopes[i] - numbers[i]) * scale);
    }
  };
  set_slopes(from, from_, before, from_slope_);
  set_slopes(*to, end, after, to_slope_);
}

void Segment::Evaluate(double tick, std::span<float> numbers, Pose& pose) const {
  const double into = std::clamp(tick - start_, 0.0, length_);
  pose.moment = MomentOf(start_ + into);
  if (change_.empty()) {
    std::ranges::copy(from_, numbers.begin());
  } else {
    const auto u = static_cast<float>(into / length_);
    const float of_change = u * u * (3 - 2 * u);
    const float of_from_slope = u * (1 - u) * (1 - u);
    const float of_to_slope = u * u * (u - 1);
    for (size_t i = 0; i < from_.size(); ++i) {
      numbers[i] = from_[i] + (of_change * change_[i] + of_from_slope * from_slope_[i] +
                               of_to_slope * to_slope_[i]);
    }
  }

  const size_t nodes = from_.size() / kNumbersInNode;
  for (size_t node = 0; node < nodes; ++node) {
    const std::span q = numbers.subspan(4 * node, 4);
    const float length = std::sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    const float scale = 1 / std::max(length, 1e-6F);
    for (float& part : q) part *= scale;
  }
  const std::span q = numbers.first(4 * nodes);
  const std::span t = numbers.subspan(4 * nodes, 3 * nodes);
  const std::span s = numbers.subspan(7 * nodes, 3 * nodes);
  pose.root = {origin_ + Vec3d{t[0], t[1], t[2]}, {q[0], q[1], q[2], q[3]}, {s[0], s[1], s[2]}};
  pose.rotations = q.subspan(4);
  pose.translations = t.subspan(3);
  pose.scales = s.subspan(3);
}

}  // namespace sinew::replication
