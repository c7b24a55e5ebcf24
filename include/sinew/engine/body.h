// What a custom solver may do to one character, and how it asks for that when its rig compiles.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sinew/engine/character.h"
#include "sinew/engine/custom_setup.h"
#include "solvers/core/stage.h"
#include "solvers/ik/limb/limb_kernel.h"

namespace sinew {

enum class LimbId : uint32_t {};

// It lasts for the constructor's call. Like those of CustomSetup, these take the keys of settings.
class SolverSetup : public CustomSetup {
 public:
  SolverSetup(const v1::Custom& message, const Path& path, Compiler& compiler)
      : CustomSetup(message, Role::kSolver, path, compiler) {}

  // A bone that the solver may rotate.
  BoneId MovedBone(const std::string& key, const std::string& otherwise = "");
  // A limb for Body::SolveLimb. The setting `mid_key` may be absent, as in the built-in limb.
  LimbId Limb(const std::string& root_key = "root", const std::string& mid_key = "mid",
              const std::string& tip_key = "tip");

  // For the engine.
  const std::vector<LimbShape>& limbs() const { return limbs_; }

 private:
  std::vector<LimbShape> limbs_;
};

// What a solver said of one lane.
struct CustomReport {
  v1::SolverDiagnostics::Outcome outcome = v1::SolverDiagnostics::ACTED;
  std::array<char, 124> status{};  // Ends with a 0.
};

// A Character that can be posed. It lasts for one call.
class Body : public Character {
 public:
  Body(const Character& character, BoneSpan moved, const std::vector<LimbShape>& limbs,
       const Skeleton& skeleton, CustomReport& report)
      : Character(character), moved_(moved), limbs_(limbs), skeleton_(skeleton), report_(report) {}

  // Each takes a rotation of any length but 0, and throws for a bone that is not a MovedBone.
  void SetLocalRotation(BoneId bone, const Quatd& in_parent);
  void SetRotation(BoneId bone, const Quatd& in_character);

  // The built-in limb solve. The target and the pole are in character space.
  void SolveLimb(LimbId limb, const CustomTarget& target,
                 const std::optional<Vec3d>& pole = std::nullopt);

  // For diagnostics, which otherwise say ACTED. `status` is ASCII, and is cut to 123 bytes.
  void Report(v1::SolverDiagnostics::Outcome outcome, std::string_view status);

 private:
  BoneSpan moved_;
  const std::vector<LimbShape>& limbs_;
  const Skeleton& skeleton_;
  CustomReport& report_;
};

}  // namespace sinew
