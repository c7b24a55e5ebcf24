// The pose that solvers work on.
#pragma once

#include <vector>

#include "solvers/skeleton/pose.h"

namespace sinew {

// An input pose with solved transforms laid over it. A bone is copied only when a solver that is
// about to act claims it, so bones that are only read, and sets that are off, cost nothing.
class Draft {
 public:
  // Starts again from `input`, which is never written.
  PoseView Begin(const PoseView& input, size_t bone_count) {
    for (const BoneIndex bone : claimed_) marks_[Number(bone)] = 0;
    claimed_.clear();
    shifted_.clear();
    if (rotations_.size() < bone_count) {
      rotations_.resize(bone_count);
      translations_.resize(bone_count);
      shifted_.reserve(bone_count);
      marks_.resize(bone_count);
      claimed_.reserve(bone_count);
    }
    input_ = input;
    return input.WithOverlay(rotations_.data(), translations_.data(), marks_.data());
  }

  // Only claimed bones may be rotated.
  void Claim(BoneSpan bones) {
    for (const BoneIndex bone : bones) {
      if (IsClaimed(bone)) continue;
      marks_[Number(bone)] = PoseView::kTurned;
      claimed_.push_back(bone);
      rotations_[Number(bone)] = input_.rotation(bone);
    }
  }

  // The translation of a claimed bone, to be changed.
  Rows<Vec3f>& Shift(BoneIndex bone) {
    if (!IsShifted(bone)) {
      marks_[Number(bone)] |= PoseView::kShifted;
      shifted_.push_back(bone);
      translations_[Number(bone)] = input_.translation(bone);
    }
    return translations_[Number(bone)];
  }

  bool IsShifted(BoneIndex bone) const { return (marks_[Number(bone)] & PoseView::kShifted) != 0; }
  const BonePath& shifted() const { return shifted_; }
  bool IsClaimed(BoneIndex bone) const { return marks_[Number(bone)] != 0; }
  const BonePath& claimed() const { return claimed_; }

 private:
  PoseView input_ = {nullptr, nullptr, nullptr};
  std::vector<Rows<Quatf>> rotations_;
  std::vector<Rows<Vec3f>> translations_;
  std::vector<uint8_t> marks_;
  BonePath claimed_;
  BonePath shifted_;
};

}  // namespace sinew
