// A pose as whole numbers.
//
// A character's nodes are its root and then its bones. Each node has three channels, its rotation,
// translation and scale, and each channel is three numbers: how many steps it is from rest. A
// rotation's are its modified Rodrigues parameters, which need no trigonometry and are nearly
// proportional to its angle.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/engine/geometry.h"
#include "sinew/v1/replication.pb.h"
#include "solvers/base/path.h"

namespace sinew::replication {

using Channel = std::array<int64_t, 3>;

inline constexpr int64_t kMostSteps = int64_t{1} << 60;
inline constexpr int kMostLevel = 40;  // Either way from 0.
inline constexpr double kLeastStep = 1e-30;
inline constexpr double kMostStep = 1e30;

struct QuantizedPose {
  bool operator==(const QuantizedPose&) const = default;
  Channel channel(size_t number) const {
    return number < channels.size() ? channels[number] : Channel{};
  }

  // Each level doubles the steps, but for those of the root's translation and scale.
  int level = 0;
  // Every node's rotation, then their translations, then their scales. Zeros are left off the end,
  // so most poses stop just after the hips' translation.
  std::vector<Channel> channels;
};

// Turns one skeleton's poses into numbers and back.
class Quantizer {
 public:
  static absl::StatusOr<Quantizer> Read(const v1::ReplicationSetup::Skeleton& skeleton,
                                        const Path& path);

  const std::string& rig() const { return rig_; }
  std::span<const Transformd> rest() const { return rest_; }
  size_t node_count() const { return rest_.size(); }
  size_t channel_count() const { return steps_.size(); }
  size_t root_translation() const { return node_count(); }

  QuantizedPose Quantize(std::span<const Transformd> nodes, int level) const;
  Transformd Dequantize(const QuantizedPose& pose, size_t node) const;
  // One channel of `pose`, or all, as near as another level can have it.
  Channel AtLevel(const QuantizedPose& pose, size_t channel, int level) const;
  QuantizedPose AtLevel(const QuantizedPose& pose, int level) const;

 private:
  bool HasLevels(size_t channel) const {
    return channel != node_count() && channel != 2 * node_count();
  }
  double Step(size_t channel, int level) const;

  std::string rig_;
  std::vector<Transformd> rest_;
  std::vector<float> steps_;
};

// The nearest whole number within kMostSteps, with halves going up.
int64_t WholeSteps(double steps);

}  // namespace sinew::replication
