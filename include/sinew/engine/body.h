// What a custom solver may do to one character, and how it asks for that when its rig compiles.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sinew/engine/custom_setup.h"
#include "sinew/v1/frame.pb.h"

namespace sinew {

enum class LimbId : uint32_t {};

// It lasts for the constructor's call. Like those of CustomSetup, these take the keys of settings.
class SolverSetup : public CustomSetup {
 public:
  using CustomSetup::CustomSetup;

  // A bone that the solver may rotate.
  BoneId MovedBone(const std::string& key, const std::string& otherwise = "");
  // A limb for Body::SolveLimb. The setting `mid_key` may be absent, as in the built-in limb.
  LimbId Limb(const std::string& root_key = "root", const std::string& mid_key = "mid",
              const std::string& tip_key = "tip");
};

// A Character that can be posed. It lasts for one call.
class Body : public Character {
 public:
  using Character::Character;

  // Each takes a rotation of any length but 0, and throws for a bone that is not a MovedBone.
  void SetLocalRotation(BoneId bone, const Quatd& in_parent);
  void SetRotation(BoneId bone, const Quatd& in_character);

  // The built-in limb solve. The target and the pole are in character space.
  void SolveLimb(LimbId limb, const CustomTarget& target,
                 const std::optional<Vec3d>& pole = std::nullopt);

  // For diagnostics, which otherwise say ACTED. `status` is ASCII, and is cut to 123 bytes.
  void Report(v1::SolverDiagnostics::Outcome outcome, std::string_view status);
};

}  // namespace sinew
