#include "tests/solvers/motion/arms/arm_cases.h"

#include "sinew/importers.h"
#include "tests/support/figures.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

std::vector<ArmCase> MakeArmCases() {
  std::vector<ArmCase> cases;
  const auto add = [&](const std::string& name, const v1::Rig& body, const std::string& idle,
                       const std::string& walk) {
    const v1::Rig plain = WithClips(body, {idle, walk});
    Side side = cases.size() % 4 == 0 ? Side::kLeft : Side::kRight;
    for (const char* solver : {"humanoid", "whole_body"}) {
      cases.push_back({name, solver, plain, WithSolver(plain, solver), idle, walk, {plain, side}});
      side = side == Side::kLeft ? Side::kRight : Side::kLeft;
    }
  };
  add("mannequin", Mannequin(), "idle", "walk");
  add("figure in centimetres", Disguised(Figure(), Turn(180, {0, 1, 0}), 100, 0), "", "");
  if (!std::filesystem::exists(AssetPath())) return cases;

  const auto add_model = [&](const std::string& file, const std::string& idle,
                             const std::string& walk) {
    ImportOptions options = {.clips = std::vector{idle, walk}};
    std::erase(*options.clips, "");
    add(file, ReadRig(AssetPath(file), options).value().rig, idle, walk);
  };
  add_model("Rogue.glb", "Idle", "Walking_A");
  add_model("CesiumMan.glb", "", "animation_0");
  add_model("quaternius/AnimationLibrary_Godot_Standard.gltf", "Idle_Loop", "Walk_Loop");
  add_model("cryptovoxels.vrm", "", "");
  return cases;
}

}  // namespace

void ArmCase::Aim(v1::SessionUpdate& update, const Eigen::Vector3d& place,
                  const std::optional<Eigen::Quaterniond>& rotation) const {
  v1::Target& target = (*update.mutable_targets())[arm.hand];
  *target.mutable_position() = ToMessage(place);
  if (rotation) *target.mutable_rotation() = ToMessage(*rotation);
}

WorldPose ArmCase::Reach(const Eigen::Vector3d& place,
                         const std::optional<Eigen::Quaterniond>& rotation) const {
  return Play(rig, {.seconds = 1.0 / 60, .state = idle},
              [&](double, size_t, v1::SessionUpdate& update) { Aim(update, place, rotation); })
      .poses.back();
}

v1::Rig WithSolver(const v1::Rig& body, const std::string& solver, const std::string& json) {
  return With(body, R"({"sets": [{"solvers": [{")" + solver + R"(": {)" + json + "}}]}]}");
}

void ForEachArm(const std::function<void(const ArmCase&)>& check) {
  static const std::vector<ArmCase> kCases = MakeArmCases();
  for (const ArmCase& each : kCases) {
    SCOPED_TRACE(each.body + ", " + each.solver + ", " + each.arm.hand);
    check(each);
  }
}

}  // namespace sinew::test
