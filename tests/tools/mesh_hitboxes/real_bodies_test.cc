// It prints the figures of docs/hitboxes.md.
#include <iostream>

#include "absl/strings/str_format.h"
#include "sinew/importers/rig.h"
#include "tests/support/outline/outline_judge.h"
#include "tests/support/paths.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

constexpr const char* kLibrary = "quaternius/AnimationLibrary_Godot_Standard.gltf";

class RealBodyTest : public testing::TestWithParam<const char*> {};

TEST_P(RealBodyTest, HitboxesCoverItsOutlineAtRestAndInEveryClip) {
  const std::filesystem::path path = AssetPath(GetParam());
  if (!exists(path) || !exists(AssetPath(kLibrary))) GTEST_SKIP() << "no " << path;
  v1::Rig rig = ReadRig(path).value().rig;
  const v1::Rig library = rig.clips().empty() ? ReadRig(AssetPath(kLibrary)).value().rig : rig;
  const SkinnedMesh mesh = ReadSkinnedMesh(path);

  OutlineJudge judge(rig, mesh);
  const Coverage still = judge.AtRest();
  const Coverage moving = judge.InClips(library, kSanitized                 ? 1
                                                 : library.clips_size() > 1 ? 3
                                                                            : 24);
  EXPECT_GE(still.covered(), 0.93);
  EXPECT_LE(still.air(), 0.2);
  EXPECT_GE(moving.covered(), 0.93);
  EXPECT_LE(moving.air(), 0.2);

  rig.clear_mesh_hitboxes();
  const Coverage adult = OutlineJudge(rig, mesh).AtRest();
  const auto cells = [](const Coverage& one) {
    return absl::StrFormat(" %.1f%% | %.1f%% |", 100 * one.covered(), 100 * one.air());
  };
  std::cout << "| " << GetParam() << " | " << library.clips_size() << " |" << cells(moving)
            << cells(still) << cells(adult) << '\n';
}

TEST_P(RealBodyTest, NoShotPassesBetweenTwoParts) {
  const std::filesystem::path path = AssetPath(GetParam());
  if (!exists(path)) GTEST_SKIP() << "no " << path;
  const v1::Rig rig = ReadRig(path, {.clips = std::vector<std::string>()}).value().rig;
  const Oracle rest(rig);
  const auto at = [&](const std::string& role) { return rest.Position(rig.roles().at(role)); };
  const Eigen::Vector3d pelvis = (at("leftUpperLeg") + at("rightUpperLeg")) / 2;
  std::vector<std::pair<Eigen::Vector3d, Eigen::Vector3d>> lines = {{pelvis, at("head")}};
  for (const std::string side : {"left", "right"}) {
    lines.insert(lines.end(), {{at(side + "UpperArm"), at(side + "LowerArm")},
                               {at(side + "LowerArm"), at(side + "Hand")},
                               {at(side + "UpperLeg"), at(side + "LowerLeg")},
                               {at(side + "LowerLeg"), at(side + "Foot")}});
  }
  v1::Tick tick;
  for (const auto& [from, to] : lines) {
    for (int i = 0; i <= 100; ++i) {
      v1::Ray& ray = *tick.add_rays();
      *ray.mutable_direction() = rig.forward();
      *ray.mutable_origin() =
          ToMessage(Eigen::Vector3d(from + (to - from) * i / 100 - 5 * ToEigen(rig.forward())));
    }
  }
  Puppet puppet(With(rig, R"({"hitboxes": {"humanoid": {}}})"));
  const v1::Frame& frame = puppet.Tick(tick).frame();
  for (int i = 0; i < tick.rays_size(); ++i) {
    EXPECT_EQ(frame.rays().at(i).outcome(), v1::RayResult::HITBOX) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Models, RealBodyTest,
                         testing::Values(kLibrary, "Rogue.glb", "human-zombie.glb",
                                         "cryptovoxels.vrm", "CesiumMan.glb", "RiggedFigure.glb"));

TEST(RealMeshTest, SignsThatHangOnAHeadAreNoHead) {
  const std::filesystem::path path = AssetPath("VRMC_vrm_expressions_isBinary_Overrides.vrm");
  if (!exists(path)) GTEST_SKIP() << "no " << path;
  EXPECT_EQ(ReadRig(path).value().rig.mesh_hitboxes_size(), 0);
}

}  // namespace
}  // namespace sinew::test
