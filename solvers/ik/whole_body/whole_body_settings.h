// A WholeBody message, checked, with its names resolved and its preset spelt out.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/ik/avatar/calibration.h"

namespace sinew {

struct EffectorSettings {
  std::string name;  // For diagnostics.
  BoneIndex bone{};
  std::string slot;
  Scratch<TargetRows> target;
  float position_weight = 1;
  float rotation_weight = 1;
  bool pinned = false;
  bool holds = false;             // Its place, as a pinned one does, though it may yield.
  std::optional<size_t> tracker;  // Its TrackerNumber, in an avatar.
};

struct BoneSettings {
  std::optional<float> stiffness;
  std::optional<Vec3d> bend_hint;
};

struct WholeBodySettings {
  BoneSettings Of(BoneIndex bone) const {
    const auto found = bones.find(bone);
    return found == bones.end() ? BoneSettings() : found->second;
  }

  bool head_and_hands = false;
  std::vector<EffectorSettings> effectors;  // At least one, and none above the pelvis.
  std::vector<TrackedBone> trackers;        // By TrackerNumber. Empty unless it is an avatar.
  BoneIndex pelvis{};
  float pelvis_stiffness = 0;
  std::map<BoneIndex, BoneSettings> bones;
  uint32_t iterations = 0;
  float tolerance = 0;
};

// All but its grounding. Nothing after an error.
std::optional<WholeBodySettings> ReadWholeBody(const v1::WholeBody& message, const Path& path,
                                               Compiler& compiler);

}  // namespace sinew
