#include "tests/support/crowd.h"
#include "tests/support/dancer.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

// One layer "top", over "ten".
v1::Rig Layered(const std::string& settings) {
  return DancerWith(R"("states": [{"clip": "ten"}, {"name": "shot", "clip": "rise", "once": true}],
                       "layers": [{"name": "top")" +
                    (settings.empty() ? "" : ", " + settings) + "}]");
}

std::string OnTop(const std::string& play) { return Playing(R"("layer": "top", )" + play); }

TEST(LayerTest, ItIsSilentUntilToldToPlayAndThenOverridesTheWholeSkeleton) {
  Puppet puppet(Layered(""));
  EXPECT_THAT(After(puppet, 1), IsAngle(10));
  EXPECT_THAT(After(puppet, 1, OnTop(R"("state": "fifty")")), IsAngle(50));
  EXPECT_THAT(Angle(puppet, "leg"), IsAngle(50));
}

TEST(LayerTest, AMaskListsSubtreesLessTheExcludedAndABoneTakesTheNearestStrength) {
  Puppet puppet(
      Layered(R"("initial": "fifty", "mask": {"bones": ["spine"]}, "maskExclude": ["neck"],
                           "maskWeights": {"spine": 0.3, "shoulder": 1, "head": 1})"));
  Puppet bare(Layered(""));
  puppet.Update("{}");
  bare.Update("{}");
  EXPECT_THAT(Angle(puppet, "spine"), IsAngle(22));
  for (const char* bone : {"shoulder", "hand"}) EXPECT_THAT(Angle(puppet, bone), IsAngle(50));
  for (const char* bone : {"hips", "neck", "head", "leg"})
    EXPECT_EQ(Angle(puppet, bone), Angle(bare, bone));

  Puppet unmasked(Layered(R"("initial": "fifty", "maskExclude": ["spine"])"));
  EXPECT_THAT(After(unmasked, 0), IsAngle(50));
  EXPECT_THAT(Angle(unmasked, "hand"), IsAngle(10));
}

TEST(LayerTest, LayersStackInOrder) {
  const std::string over = R"({"name": "over", "initial": "ninety", "weight": 0.5})";
  const std::string add = R"({"name": "add", "initial": "lean", "additive": true})";
  Puppet add_last(DancerWith(R"("initial": "ten", "layers": [)" + over + "," + add + "]"));
  Puppet add_first(DancerWith(R"("initial": "ten", "layers": [)" + add + "," + over + "]"));
  EXPECT_THAT(After(add_last, 0.5), IsAngle(65));
  EXPECT_THAT(After(add_first, 0.5), IsAngle(57.5));
}

TEST(LayerTest, TheReferenceIsTheClipsStartOrAMomentOfAnother) {
  const auto added = [](const std::string& reference) {
    return Angle(
        Puppet(Layered(R"("initial": "lean", "additive": true)" + reference)).Update("{}", 0.5));
  };
  EXPECT_THAT(added(""), IsAngle(10 + 35 - 20));
  EXPECT_THAT(added(R"(, "reference": "slow")"), IsAngle(10 + 35));
  EXPECT_THAT(added(R"(, "reference": "slow", "referenceAt": 0.25)"), IsAngle(10 + 35 - 25));
}

TEST(LayerTest, AnAdditiveLayerAddsTranslationsAndMultipliesScales) {
  Puppet puppet(With(Layered(R"("initial": "grow", "additive": true, "weight": 0.5)"),
                     R"({"clips": [{"name": "grow", "seconds": 2, "tracks": [{"bone": "hips",
      "translation": {"times": [0, 1], "values": [5, 0, 0, 7, 0, 0]},
      "scale": {"times": [0, 1], "values": [2, 2, 0, 6, 2, 1]}}]}]})"));
  puppet.Update(
      R"({"pose": {"named": {"hips": {"translation": {"y": 1}, "scale": {"x": 3, "y": 3, "z": 3}}}}})",
      1);
  EXPECT_THAT(puppet.Position("hips"), IsAt(1, 1, 0));
  const auto& scales = puppet.result().pose().scales();
  EXPECT_THAT(std::vector(scales.begin(), scales.begin() + 3), testing::ElementsAre(6, 3, 3));
}

TEST(LayerTest, TheShareIsWeightTimesParameterTimesFadeTimesStrength) {
  Puppet puppet(With(
      Layered(R"("weight": 0.5, "weightParameter": "x", "maskWeights": {"hips": 0.8})"),
      R"({"sets": [{"processors": [{"animatorState": {"layer": "top", "states": ["ninety"]}}]}]})"));
  puppet.Update(R"({"parameters": {"x": 0.5}})");
  EXPECT_THAT(After(puppet, 0.05, OnTop(R"("state": "ninety")")),
              IsAngle(10 + 80 * 0.5 * 0.5 * 0.25 * 0.8));
  EXPECT_FLOAT_EQ(puppet.set().final_weight(), 0.0625);
  EXPECT_THAT(After(puppet, 1, OnTop(R"("weight": 1)")), IsAngle(10 + 80 * 0.5 * 0.8));
  EXPECT_THAT(After(puppet, 0, R"({"parameters": {"x": 7}})"), IsAngle(10 + 80 * 0.8));
  EXPECT_THAT(After(puppet, 0, R"({"parameters": {"x": -7}})"), IsAngle(10));
}

TEST(LayerTest, ALoopKeepsRunningWhileItFadesOut) {
  Puppet puppet(Layered(""));
  After(puppet, 0.5, OnTop(R"("state": "rise")"));
  EXPECT_THAT(After(puppet, 0.1, OnTop(R"("stop": true)")), IsAngle((10 + 60) / 2.0));
  // Stopping again does not start the fade again.
  EXPECT_THAT(After(puppet, 0.05, OnTop(R"("stop": true)")), IsAngle(10 + 55 * 0.25));
  EXPECT_THAT(After(puppet, 0.05), IsAngle(10));
}

TEST(LayerTest, AOneShotFadesOutWhenItFinishesAndHoldsItsEnd) {
  Puppet puppet(Layered(R"("blendInSeconds": 1, "blendOutSeconds": 0.5)"));
  EXPECT_THAT(After(puppet, 0.5, OnTop(R"("state": "shot")")), IsAngle(30));
  EXPECT_THAT(After(puppet, 0.75), IsAngle(55));
  EXPECT_THAT(After(puppet, 0.25), IsAngle(10));
}

TEST(LayerTest, BlendTimesOfZeroCut) {
  Puppet puppet(Layered(R"("blendInSeconds": 0, "blendOutSeconds": 0)"));
  EXPECT_THAT(After(puppet, 0, OnTop(R"("state": "fifty")")), IsAngle(50));
  EXPECT_THAT(After(puppet, 0, OnTop(R"("stop": true)")), IsAngle(10));
}

TEST(LayerTest, TheInitialStateRunsFromTheSpawnAndFillsEveryGap) {
  Puppet puppet(Layered(R"("initial": "fifty")"));
  EXPECT_THAT(After(puppet, 0), IsAngle(50));
  EXPECT_THAT(After(puppet, 1.1, OnTop(R"("state": "shot")")), IsAngle(75));
  EXPECT_THAT(After(puppet, 9), IsAngle(50));
  EXPECT_THAT(After(puppet, 9, OnTop(R"("state": "ninety")")), IsAngle(90));
  EXPECT_THAT(After(puppet, 0.1, OnTop(R"("stop": true)")), IsAngle(70));
}

TEST(LayerTest, ItWorksOverAStreamedPose) {
  Puppet puppet(Layered(R"("initial": "fifty", "weight": 0.5, "mask": {"bones": ["spine"]})"));
  const std::string turned = R"({"rotation": )" + Json(AboutZ(-30)) + "}";
  EXPECT_THAT(After(puppet, 0,
                    R"({"pose": {"named": {"hips": )" + turned + R"(, "neck": )" + turned + "}}}"),
              IsAngle(-30));
  EXPECT_THAT(Angle(puppet, "neck"), IsAngle(10));
}

// `clip` laid over `base` at `weight`; additively, if there is a `reference`.
Eigen::Vector4d Combined(const Eigen::Quaterniond& base, const Eigen::Quaterniond& clip,
                         double weight, const Eigen::Quaterniond* reference = nullptr) {
  v1::Rig rig = With(
      LineOfBones({}),
      absl::StrCat(
          R"({"animator": {"initial": "base", "layers": [{"name": "top", "initial": "clip", "weight": )",
          weight, reference != nullptr ? R"(, "additive": true, "reference": "reference")" : "",
          "}]}}"));
  AddClip(rig, "base", KeysOf({0}, {base}));
  AddClip(rig, "clip", KeysOf({0}, {clip}));
  if (reference != nullptr) AddClip(rig, "reference", KeysOf({0}, {*reference}));
  Puppet puppet(rig);
  const auto& q = puppet.Update("{}").result().pose().rotations();
  return {q[0], q[1], q[2], q[3]};
}

Eigen::Quaterniond Negated(const Eigen::Quaterniond& q) { return Eigen::Quaterniond(-q.coeffs()); }

TEST(BlendingTest, AdditiveIsBaseTimesInverseReferenceTimesClip) {
  const Eigen::Quaterniond base = Turn(90, Eigen::Vector3d::UnitY());
  const Eigen::Quaterniond reference = AboutZ(30);
  const Eigen::Quaterniond clip(0.68301, 0.68301, 0.18301, 0.18301);
  EXPECT_LT((Combined(base, clip, 1, &reference) - Eigen::Vector4d(0.5, 0.5, -0.5, 0.5)).norm(),
            1e-5);
  EXPECT_LT((Combined(base, reference, 1, &reference) - base.coeffs()).norm(), 1e-6);
  EXPECT_LT((Combined(reference, clip, 1, &reference) - clip.normalized().coeffs()).norm(), 1e-6);
}

TEST(BlendingTest, AQuaternionsSignChangesNoRotationAndEveryWeightGivesUnitLength) {
  const Eigen::Quaterniond half(Combined({0.08716, 0, 0.99619, 0}, {0.08716, 0, -0.99619, 0}, 0.5));
  EXPECT_LT(Degrees(half, Turn(180, Eigen::Vector3d::UnitY())), 1e-3);
  for (uint32_t seed = 1; seed <= 24; ++seed) {
    std::mt19937 random(seed);
    std::array<Eigen::Quaterniond, 3> q = {RandomRotation(random), RandomRotation(random),
                                           RandomRotation(random)};
    const double weight = Uniform(random, 0, 1);
    const Eigen::Quaterniond* reference = seed % 2 == 0 ? &q[2] : nullptr;
    const Eigen::Quaterniond expected =
        q[0].slerp(weight, reference != nullptr ? q[0] * q[2].inverse() * q[1] : q[1]);
    q[seed % 3] = Negated(q[seed % 3]);
    const Eigen::Vector4d got = Combined(q[0], q[1], weight, reference);
    EXPECT_NEAR(got.norm(), 1, 1e-6) << "seed " << seed;
    EXPECT_LT(Degrees(Eigen::Quaterniond(got), expected), 1e-3) << "seed " << seed;
  }
}

}  // namespace
}  // namespace sinew::test
