#include "sinew/engine/check.h"
#include "tests/support/dancer.h"

namespace sinew::test {
namespace {

Eigen::Matrix4d MatrixOf(const v1::SessionResult& result, int joint) {
  return Eigen::Map<const Eigen::Matrix4f>(&result.skinning_matrices()[16 * joint]).cast<double>();
}

TEST(SkinTest, AMatrixIsTheFinalPoseTimesTheInverseBindMatrixShearAndAll) {
  v1::Rig rig = Dancer(R"({"animator": {"initial": "ten"},
      "sets": [{"solvers": [{"limb": {"root": "shoulder", "tip": "hand", "target": "t"}}]}],
      "skins": [{"bones": ["hand", "hips"]},
                {"bones": ["head"], "inverseBindMatrices": [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1]}]})");
  *rig.mutable_bones(1)->mutable_rest()->mutable_scale() = ToMessage(Eigen::Vector3d(1, -2, 0.5));
  Troupe troupe(rig, R"({"output": {"bones": "ALL", "skinningMatrices": true}})", 1);
  const v1::SessionResult result =
      troupe
          .Tick(R"({"updates": [{"id": 1, "root": {"translation": {"x": 9}},
      "targets": {"t": {"position": {"x": 9.3, "z": 0.1}}}}]})")
          .sessions(0);
  ASSERT_EQ(result.skinning_matrices_size(), 48);

  const Oracle rest(rig);
  const Oracle posed = Oracle(rig).Lay(result.pose());
  const Eigen::Matrix4d given =
      Eigen::Map<const Eigen::Matrix4f>(rig.skins(1).inverse_bind_matrices().data()).cast<double>();
  EXPECT_TRUE(MatrixOf(result, 0).isApprox(
      (posed.World("hand") * rest.World("hand").inverse()).matrix(), 1e-5));
  EXPECT_TRUE(MatrixOf(result, 1).isApprox(posed.World("hips").matrix(), 1e-5));
  EXPECT_TRUE(MatrixOf(result, 2).isApprox(posed.World("head").matrix() * given, 1e-5));

  const auto block = troupe.scene->Inspect(
      FromJson<v1::Output>(R"({"form": "BLOCKS", "skinningMatrices": true})"));
  EXPECT_THAT(NumbersOf<float>(block->blocks(0).skinning_matrices()),
              testing::ElementsAreArray(result.skinning_matrices()));
}

TEST(SkinTest, WithoutSkinsEveryBoneIsBoundAtRest) {
  const v1::Frame frame = Troupe(Dancer(), R"({"output": {"skinningMatrices": true}})", 1).Tick();
  ASSERT_EQ(frame.sessions(0).skinning_matrices_size(), 16 * 8);
  for (int bone = 0; bone < 8; ++bone)
    EXPECT_TRUE(MatrixOf(frame.sessions(0), bone).isIdentity(1e-6));
}

TEST(SkinTest, BadSkinsAreRefusedByPath) {
  EXPECT_THAT(Places(CheckRig(Dancer(R"({"skins": [{}, {"bones": ["tail"]},
      {"bones": ["hips"], "inverseBindMatrices": [1]},
      {"bones": ["hips"], "inverseBindMatrices": [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}]})"))
                         .problems()),
              testing::ElementsAre("missing @ skins[0].bones", "unknown-bone @ skins[1].bones[0]",
                                   "wrong-length @ skins[2].inverse_bind_matrices",
                                   "out-of-range @ skins[3].inverse_bind_matrices[3]"));
}

}  // namespace
}  // namespace sinew::test
