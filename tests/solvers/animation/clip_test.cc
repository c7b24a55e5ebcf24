#include "tests/support/crowd.h"
#include "tests/support/dancer.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

std::string At(const std::string& state, double seconds) {
  return Playing(
      absl::StrCat(R"("once": true, "state": ")", state, R"(", "atSeconds": )", seconds));
}

TEST(ClipTest, ARigWithNoAnimatorRestsUntilItIsToldToPlayAClipByName) {
  Puppet puppet(Dancer());
  EXPECT_EQ(After(puppet, 0.5), 0);
  EXPECT_THAT(After(puppet, 0.25, Playing(R"("state": "rise")")), IsAngle(25));
  EXPECT_THAT(After(puppet, 1), IsAngle(25));
  EXPECT_EQ(After(puppet, 0, Playing(R"("stop": true)")), 0);
}

TEST(ClipTest, RotationsFollowTheShortestArcAtASteadySpeed) {
  for (uint32_t seed = 1; seed <= 20; ++seed) {
    std::mt19937 random(seed);
    const std::vector<Eigen::Quaterniond> keys = {RandomRotation(random), RandomRotation(random),
                                                  RandomRotation(random)};
    v1::Rig rig = Dancer();
    AddClip(rig, "wild", KeysOf({0.25, 0.5, 2}, keys));
    Puppet puppet(rig);
    for (int step = 0; step <= 18; ++step) {
      const double t = step / 8.0;
      const Eigen::Quaterniond expected =
          t < 0.5 ? keys[0].slerp(std::max(t - 0.25, 0.0) / 0.25, keys[1])
                  : keys[1].slerp(std::min((t - 0.5) / 1.5, 1.0), keys[2]);
      const Eigen::Quaterniond got = puppet.Update(At("wild", t), 0).pose().LocalRotation("leg");
      ASSERT_LT(Degrees(got, expected), 1e-3) << "seed " << seed << " at " << t;
    }
  }
}

TEST(ClipTest, StepsHoldSplinesCurveAndEqualTimesJump) {
  Puppet puppet(Dancer(R"({"clips": [{"name": "all", "tracks": [
      {"bone": "hips", "translation": {"times": [0, 1, 2], "values": [1, 0, 0, 2, 0, 0, 3, 0, 0],
                                       "interpolation": "STEP"}},
      {"bone": "leg", "translation": {"times": [0, 2], "interpolation": "CUBIC",
          "values": [9, 9, 9,  0, 0, 0,  1, 0, 0,   0, 3, 0,  0, 0, 4,  9, 9, 9]}},
      {"bone": "head", "scale": {"times": [0, 1, 1, 2], "values": [1, 1, 1, 2, 2, 2, 5, 5, 5, 7, 7, 7]}}]}]})"));
  EXPECT_THAT(puppet.Update(At("all", 0.5), 0).Position("hips"), IsAt(1, 0, 0));
  // t = 1/4 of 2 s: the slopes count 9/64 and -3/64 of that, and the far value 5/32.
  EXPECT_THAT(puppet.Position("leg"), IsAt(1 + 9.0 / 32, -9.0 / 32, 5.0 / 8));
  EXPECT_EQ(puppet.result().pose().scales(9), 1.5);
  EXPECT_THAT(puppet.Update(At("all", 1), 0).Position("hips"), IsAt(2, 0, 0));
  EXPECT_EQ(puppet.result().pose().scales(9), 5);
}

TEST(ClipTest, AClipOfLengthZeroHoldsItsPoseAndIsOverAtOnce) {
  v1::Rig rig = DancerWith(R"("states": [{"clip": "flash"}],
      "transitions": [{"from_state": "flash", "to_state": "rise", "exitTime": 3, "fadeSeconds": 0,
                       "conditions": [{"parameter": "on"}]}])");
  AddClip(rig, "flash", KeysOf({0}, {AboutZ(33)}));
  Puppet puppet(rig);
  EXPECT_THAT(After(puppet, 3600), IsAngle(33));
  EXPECT_THAT(After(puppet, 0.25, R"({"parameters": {"on": 1}})"), IsAngle(25));
}

TEST(ClipTest, ACurveSetsItsParameterBeforeTheProcessorsRunBlendedAsPosesAre) {
  v1::Rig rig = Dancer(R"({"sets": [{"processors": [{"parameter": {"name": "grip"}}]}],
      "animator": {"layers": [{"name": "over", "weight": 0.5, "blendInSeconds": 0},
                              {"name": "add", "additive": true, "blendInSeconds": 0}]}})");
  const auto add_curve = [&](int clip, const std::string& keys) {
    *rig.mutable_clips(clip)->add_curves() =
        FromJson<v1::Clip::Curve>(R"({"name": "grip", "keys": )" + keys + "}");
  };
  add_curve(0, R"({"times": [0, 1], "values": [0.2, 0.6]})");
  add_curve(2, R"({"times": [0, 1], "interpolation": "CUBIC", "values": [0, 0, 1, 0, 1, 0]})");
  Puppet puppet(rig);
  const auto grip = [&](double dt, const std::string& play) {
    return puppet.Update(Playing(play), dt).set().final_weight();
  };
  EXPECT_FLOAT_EQ(grip(0.5, R"("state": "ten")"), 0.4F);
  EXPECT_FLOAT_EQ(grip(0.25, R"("state": "fifty", "fadeSeconds": 1)"), 0.5F * 0.75F);
  EXPECT_FLOAT_EQ(grip(0.5, R"("state": "ninety")"), 0.625F);
  EXPECT_FLOAT_EQ(grip(0, R"("state": "ten", "layer": "over")"), (0.625F + 0.2F) / 2);
  EXPECT_FLOAT_EQ(grip(0, R"("state": "fifty", "layer": "over")"), 0.625F);
  EXPECT_FLOAT_EQ(grip(0, R"("state": "ten", "layer": "add", "atSeconds": 0.5)"), 0.825F);
}

TEST(ClipTest, AStreamedPoseCoversTheStateMachineByItsWeightUntilItIsCleared) {
  Puppet puppet(DancerWith(R"("states": [{"clip": "rise"}])"));
  const std::string pose =
      R"("pose": {"named": {"hips": {"rotation": )" + Json(AboutZ(-40)) + "}}}";
  EXPECT_THAT(After(puppet, 0.1, "{" + pose + "}"), IsAngle(-40));
  EXPECT_EQ(Angle(puppet, "leg"), 0);
  EXPECT_THAT(After(puppet, 0.1, R"({"poseWeight": 0.25})"), IsAngle(5));
  EXPECT_THAT(Angle(puppet, "leg"), IsAngle(15));
  EXPECT_THAT(After(puppet, 0.1, R"({"resetPose": true})"), IsAngle(30));

  v1::Rig still = Dancer();
  still.clear_clips();
  EXPECT_THAT(Angle(Puppet(still).Update("{" + pose + R"(, "poseWeight": 0.5})")), IsAngle(-20));
}

}  // namespace
}  // namespace sinew::test
