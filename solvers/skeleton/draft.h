// The pose that stages work on.
#pragma once

#include <vector>

#include "solvers/skeleton/pose.h"

namespace sinew {

// An input pose with changed transforms laid over it. A part of a bone is copied only when a stage
// is about to change it, so bones that are only read, and sets that are off, cost nothing.
class Draft {
 public:
  // Starts again from `input`, which is never written.
  PoseView Begin(const PoseView& input, size_t bone_count) {
    for (BonePath* changed : {&turned_, &shifted_, &rescaled_}) {
      for (const BoneIndex bone : *changed) marks_[Number(bone)] = 0;
      changed->clear();
      changed->reserve(bone_count);
    }
    if (marks_.size() < bone_count) {
      marks_.resize(bone_count);
      rotations_.resize(bone_count);
      translations_.resize(bone_count);
      scales_.resize(bone_count);
    }
    input_ = input;
    return input.WithOverlay(rotations_.data(), translations_.data(), scales_.data(),
                             marks_.data());
  }

  // Each gives one part of a bone, to be changed.
  Rows<Quatf>& Turn(BoneIndex bone) {
    if (Mark(bone, PoseView::kTurned, turned_)) rotations_[Number(bone)] = input_.rotation(bone);
    return rotations_[Number(bone)];
  }
  Rows<Vec3f>& Shift(BoneIndex bone) {
    if (Mark(bone, PoseView::kShifted, shifted_)) {
      translations_[Number(bone)] = input_.translation(bone);
    }
    return translations_[Number(bone)];
  }
  Rows<Vec3f>& Rescale(BoneIndex bone) {
    if (Mark(bone, PoseView::kRescaled, rescaled_)) scales_[Number(bone)] = input_.scale(bone);
    return scales_[Number(bone)];
  }

  // Turn, for a caller that writes every lane and reads none.
  Rows<Quatf>& Overwrite(BoneIndex bone) {
    Mark(bone, PoseView::kTurned, turned_);
    return rotations_[Number(bone)];
  }

  // Lets a kernel write these bones' rotations through the PoseView.
  void Claim(BoneSpan bones) {
    for (const BoneIndex bone : bones) Turn(bone);
  }

  bool IsMarked(BoneIndex bone, uint8_t mark) const { return (marks_[Number(bone)] & mark) != 0; }
  const BonePath& turned() const { return turned_; }
  const BonePath& shifted() const { return shifted_; }
  const BonePath& rescaled() const { return rescaled_; }

 private:
  // Returns whether the mark is new.
  bool Mark(BoneIndex bone, uint8_t mark, BonePath& marked) {
    if (IsMarked(bone, mark)) return false;
    marks_[Number(bone)] |= mark;
    marked.push_back(bone);
    return true;
  }

  PoseView input_ = {nullptr, nullptr, nullptr};
  std::vector<uint8_t> marks_;
  std::vector<Rows<Quatf>> rotations_;
  std::vector<Rows<Vec3f>> translations_;
  std::vector<Rows<Vec3f>> scales_;
  BonePath turned_;
  BonePath shifted_;
  BonePath rescaled_;
};

}  // namespace sinew
