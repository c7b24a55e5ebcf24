#include "solvers/replication/quantization.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "solvers/base/values.h"

namespace sinew::replication {
namespace {

double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52);
}

// 4 tan(angle / 4) along the axis, the shorter way round.
Vec3d RodriguesOf(const Quatd& q) {
  return Vec3d{q.x, q.y, q.z} * (4 / (q.w + (q.w < 0 ? -1 : 1)));
}

Quatd FromRodrigues(const Vec3d& parameters) {
  const Vec3d p = parameters * 0.25;
  const double square = Dot(p, p);
  const Vec3d axis = p * (2 / (1 + square));
  return {axis.x, axis.y, axis.z, (1 - square) / (1 + square)};
}

void TrimZeros(std::vector<Channel>& channels) {
  while (!channels.empty() && channels.back() == Channel{}) channels.pop_back();
  channels.shrink_to_fit();
}

}  // namespace

int64_t WholeSteps(double steps) {
  constexpr auto kMost = static_cast<double>(kMostSteps);
  return static_cast<int64_t>(std::clamp(std::floor(steps + 0.5), -kMost, kMost));
}

absl::StatusOr<Quantizer> Quantizer::Read(const v1::ReplicationSetup::Skeleton& skeleton,
                                          const Path& path) {
  Problems problems(1);
  Quantizer read;
  read.rig_ = skeleton.rig();
  read.rest_.emplace_back();
  for (int i = 0; i < skeleton.bones_size(); ++i) {
    const Path bone = path.Item("bones", i);
    read.rest_.push_back(ReadTransform(skeleton.bones(i).rest(), bone.Field("rest"), problems));
  }
  for (int i = 0; i < skeleton.steps_size(); ++i) {
    read.steps_.push_back(ReadFloat(skeleton.steps(i), {float{kLeastStep}, float{kMostStep}},
                                    path.Item("steps", i), problems));
  }
  if (read.channel_count() != 3 * read.node_count()) {
    problems.Error(code::kWrongLength, path.Field("steps"),
                   absl::StrCat("there are ", read.channel_count(), "; give ",
                                3 * read.node_count(), ", as an encoder does"));
  }
  if (absl::Status status = ErrorsAsStatus(problems.Take()); !status.ok()) return status;
  return read;
}

double Quantizer::Step(size_t channel, int level) const {
  return steps_[channel] * PowerOfTwo(HasLevels(channel) ? level : 0);
}

QuantizedPose Quantizer::Quantize(std::span<const Transformd> nodes, int level) const {
  QuantizedPose pose = {level, std::vector<Channel>(channel_count())};
  const auto set = [&](size_t channel, const Vec3d& from_rest) {
    const Vec3d steps = from_rest * (1 / Step(channel, level));
    pose.channels[channel] = {WholeSteps(steps.x), WholeSteps(steps.y), WholeSteps(steps.z)};
  };
  for (size_t node = 0; node < node_count(); ++node) {
    set(node, RodriguesOf(Inverse(rest_[node].rotation) * nodes[node].rotation));
    set(node_count() + node, nodes[node].translation - rest_[node].translation);
    set(2 * node_count() + node, nodes[node].scale - rest_[node].scale);
  }
  TrimZeros(pose.channels);
  return pose;
}

Transformd Quantizer::Dequantize(const QuantizedPose& pose, size_t node) const {
  const auto get = [&](size_t channel) {
    const auto [x, y, z] = pose.channel(channel);
    return Vector3<int64_t>{x, y, z}.As<double>() * Step(channel, pose.level);
  };
  return {rest_[node].translation + get(node_count() + node),
          rest_[node].rotation * FromRodrigues(get(node)),
          rest_[node].scale + get(2 * node_count() + node)};
}

Channel Quantizer::AtLevel(const QuantizedPose& pose, size_t channel, int level) const {
  Channel numbers = pose.channel(channel);
  if (level == pose.level || !HasLevels(channel)) return numbers;
  for (int64_t& number : numbers) {
    number = WholeSteps(static_cast<double>(number) * PowerOfTwo(pose.level - level));
  }
  return numbers;
}

QuantizedPose Quantizer::AtLevel(const QuantizedPose& pose, int level) const {
  QuantizedPose moved = {level, std::vector<Channel>(pose.channels.size())};
  for (size_t i = 0; i < moved.channels.size(); ++i) moved.channels[i] = AtLevel(pose, i, level);
  TrimZeros(moved.channels);
  return moved;
}

}  // namespace sinew::replication
