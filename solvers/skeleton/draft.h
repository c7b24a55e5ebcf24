// The pose that solvers work on.
#pragma once

#include <vector>

#include "solvers/skeleton/pose.h"

namespace sinew {

// An input pose with solved rotations laid over it. A bone is copied only when a solver that is
// about to act claims it, so bones that are only read, and sets that are off, cost nothing.
class Draft {
 public:
  // Starts again from `input`, which is never written.
  PoseView Begin(const PoseView& input, size_t bone_count) {
    for (const BoneIndex bone : claimed_) is_claimed_[Number(bone)] = 0;
    claimed_.clear();
    if (rotations_.size() < bone_count) {
      rotations_.resize(bone_count);
      is_claimed_.resize(bone_count);
      claimed_.reserve(bone_count);
    }
    input_ = input;
    return input.WithOverlay(rotations_.data(), is_claimed_.data());
  }

  // Only claimed bones may be rotated.
  void Claim(BoneSpan bones) {
    for (const BoneIndex bone : bones) {
      if (IsClaimed(bone)) continue;
      is_claimed_[Number(bone)] = 1;
      claimed_.push_back(bone);
      rotations_[Number(bone)] = input_.rotation(bone);
    }
  }

  bool IsClaimed(BoneIndex bone) const { return is_claimed_[Number(bone)] != 0; }
  const BonePath& claimed() const { return claimed_; }

 private:
  PoseView input_ = {nullptr, nullptr, nullptr};
  std::vector<Rows<Quatf>> rotations_;
  std::vector<uint8_t> is_claimed_;
  BonePath claimed_;
};

}  // namespace sinew
