// The syntax of BVH.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/importers/file.h"
#include "tools/importers/refusal.h"

namespace sinew {

struct BvhChannel {
  enum Kind : uint8_t { kPosition, kRotation, kScale };  // Rotations are in degrees.

  Kind kind = kPosition;
  uint8_t axis = 0;
  size_t column = 0;  // In a frame.
};

// A ROOT, a JOINT or an End Site.
struct BvhJoint {
  bool Has(BvhChannel::Kind kind) const {
    return std::ranges::count(channels, kind, &BvhChannel::kind) != 0;
  }

  std::string name;
  int line = 0;
  std::optional<size_t> parent;
  Eigen::Vector3d offset = Eigen::Vector3d::Zero();
  std::vector<BvhChannel> channels;
};

struct BvhFile {
  std::vector<BvhJoint> joints;  // Depth first.
  size_t columns = 0;
  size_t frames = 0;
  double frame_seconds = 0;
  std::vector<double> values;  // Frame by frame.
  ProblemList warnings;
};

inline constexpr size_t kMaxBvhJoints = 2048;
inline constexpr size_t kMaxBvhJointFrames = 20'000'000;  // Joints times frames.

absl::StatusOr<BvhFile> ParseBvh(const File& file);

}  // namespace sinew
