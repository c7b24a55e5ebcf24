// Layers whose rotations hold in character space.

#include "tests/solvers/motion/blends/rigs.h"
#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;

// The dancer, with two poses and a dance in which every bone has its own random rotations.
v1::Rig Tumbler(uint32_t seed, double degrees = 50) {
  std::mt19937 random(seed);
  v1::Rig rig = Dancer();
  for (const std::string name : {"dance", "aim", "level"}) {
    for (v1::Clip::Track& track : *AddClip(rig, name, {}).mutable_tracks()) {
      const Quaterniond first = Turn(degrees, RandomDirection(random));
      const Quaterniond second = name == "dance" ? Turn(degrees, RandomDirection(random)) : first;
      *track.mutable_rotation() = KeysOf({0, 0.5, 1}, {first, second, first});
    }
  }
  return rig;
}

v1::Rig Aiming(const v1::Rig& rig, const std::string& settings) {
  return Animated(rig, R"("initial": "dance", "layers": [{"name": "top", "space": "CHARACTER", )" +
                           settings + "}]");
}

WorldPose PoseOfClip(const v1::Rig& rig, const std::string& clip) {
  return Play(rig, {.seconds = 0.1, .hz = 10, .state = clip}).poses[0];
}

TEST(CharacterSpaceTest, BonesAtFullStrengthHoldAndThoseOutsideTheMaskAreUntouched) {
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    v1::Rig rig = Tumbler(seed);
    if (seed % 2 == 0) {
      *rig.mutable_bones(0)->mutable_rest()->mutable_scale() = ToMessage(Vector3d(-2, 2, 2));
    }
    const WorldPose aim = PoseOfClip(rig, "aim");
    const Motion below = Play(rig, {.hz = 10, .state = "dance"});
    const Motion motion = Play(Aiming(rig, R"("initial": "aim", "mask": {"bones": ["spine"]},
        "maskExclude": ["neck"], "maskWeights": {"spine": 0.3, "shoulder": 1, "elbow": 0.5, "hand": 1})"),
                               {.hz = 10});
    for (size_t i = 0; i < motion.poses.size(); ++i) {
      for (const char* bone : {"shoulder", "hand"}) {
        for (const Vector3d& axis : {Vector3d(1, 0, 0), Vector3d(0, 1, 0)}) {
          ASSERT_LT(Degrees(motion.poses[i].Carried(bone, axis), aim.Carried(bone, axis)), 0.01)
              << bone << ", seed " << seed;
        }
      }
      for (const char* bone : {"hips", "leg", "neck", "head"}) {
        ASSERT_EQ(motion.poses[i].Local(bone), below.poses[i].Local(bone)) << bone;
      }
    }
  }
}

TEST(CharacterSpaceTest, AShareTakesEachBoneThatPartOfTheWayInCharacterSpace) {
  // Each bone adds its clip's angle, so the hand, five deep, is at 50 degrees or at 250.
  const std::string layer = R"("initial": "ten", "layers": [{"name": "top", "space": "CHARACTER",
      "initial": "fifty", "mask": {"bones": ["spine"]}, )";
  for (const char* share : {R"("weight": 0.25)", R"("maskWeights": {"spine": 0.25})",
                            R"("weight": 0.5, "maskWeights": {"spine": 0.1, "shoulder": 0.5})"}) {
    const WorldPose pose = Play(DancerWith(layer + share + "}]"), {.hz = 1}).poses[0];
    EXPECT_LT(Degrees(pose.Rotation("shoulder"), AboutZ(60)), 0.01) << share;
    EXPECT_LT(Degrees(pose.Rotation("hand"), AboutZ(100)), 0.01) << share;
  }
}

TEST(CharacterSpaceTest, AnAdditiveLayerTurnsBonesAboutTheCharactersAxes) {
  for (uint32_t seed = 1; seed <= 4; ++seed) {
    const v1::Rig rig = Tumbler(seed);
    const WorldPose aim = PoseOfClip(rig, "aim");
    const WorldPose level = PoseOfClip(rig, "level");
    const Motion below = Play(rig, {.hz = 10, .state = "dance"});
    const Motion motion =
        Play(Aiming(rig, R"("initial": "aim", "additive": true, "reference": "level",
        "mask": {"bones": ["spine"]}, "maskExclude": ["neck"], "maskWeights": {"spine": 0.4, "shoulder": 1})"),
             {.hz = 10});
    for (size_t i = 0; i < motion.poses.size(); ++i) {
      for (const char* bone : {"shoulder", "hand"}) {
        const Quaterniond change = aim.Rotation(bone) * level.Rotation(bone).inverse();
        ASSERT_LT(Degrees(motion.poses[i].Rotation(bone), change * below.poses[i].Rotation(bone)),
                  0.01);
      }
      ASSERT_EQ(motion.poses[i].Local("neck"), below.poses[i].Local("neck"));
    }
  }
}

TEST(CharacterSpaceTest, ItFadesSmoothlyAndTheSameAtAnyRateFromAndToTheVeryBitsBelow) {
  for (uint32_t seed = 1; seed <= 4; ++seed) {
    const v1::Rig rig = Tumbler(seed, 30);
    const v1::Rig layered = Aiming(
        rig, absl::StrCat(R"("mask": {"bones": ["spine"]},
        "blendInSeconds": 0.5, "blendOutSeconds": 0.5)",
                          seed % 2 == 0 ? R"(, "additive": true, "reference": "level")" : ""));
    const auto at = [&](size_t hz) {
      return Play(layered, {.seconds = 2.5, .hz = static_cast<double>(hz)},
                  [&](double t, size_t index, v1::SessionUpdate& update) {
                    OnTick(hz / 2, Playing(R"("layer": "top", "state": "aim")"))(t, index, update);
                    OnTick(hz, Playing(R"("layer": "top", "state": "rise")"))(t, index, update);
                    OnTick(hz * 3 / 2, Playing(R"("layer": "top", "stop": true)"))(t, index,
                                                                                   update);
                  });
    };
    const Motion fast = at(120);
    EXPECT_LT(MeanGap(at(30), fast, "hand"), 0.01);
    const Motion below = Play(rig, {.seconds = 2.5, .hz = 120, .state = "dance"});
    EXPECT_EQ(fast.poses[59].locals(), below.poses[59].locals());
    EXPECT_EQ(fast.poses[240].locals(), below.poses[240].locals());
    EXPECT_LT(LargestTurn(fast, {"spine", "shoulder"}), 6) << "seed " << seed;
  }
}

TEST(CharacterSpaceTest, ItDoesNotFlipAtPartWeightWhenTheHipsTurnPastItsBack) {
  v1::Rig rig = Dancer();
  v1::Clip::Track& hips = *AddClip(rig, "dance", KeysOf({0}, {AboutZ(0)})).mutable_tracks(0);
  *hips.mutable_rotation() = KeysOf({0, 1, 2}, {AboutZ(150), AboutZ(230), AboutZ(150)});
  const Motion motion =
      Play(Aiming(rig, R"("initial": "ten", "weight": 0.5, "mask": {"bones": ["spine"]})"),
           {.seconds = 2});
  EXPECT_LT(LargestTurn(motion, {"spine"}), 1);
}

TEST(CharacterSpaceTest, ItHoldsOverAStreamedPoseWhenOnlyOneBoneIsAskedForOnSomeTicks) {
  const v1::Rig rig = Tumbler(1);
  Troupe troupe(Aiming(rig, R"("initial": "aim", "mask": {"bones": ["shoulder"]})"),
                R"({"output": {"bones": "NONE", "world": ["hand"]}})", 1);
  const Quaterniond wanted = PoseOfClip(rig, "aim").Rotation("hand");
  std::mt19937 random(1);
  int seen = 0;
  for (int number = 0; number < 12; ++number) {
    auto tick = FromJson<v1::Tick>(R"({"updates": [{"id": 1, "updatePeriod": 3}]})");
    if (number >= 6) *tick.mutable_updates(0)->mutable_pose() = RandomPose(random, rig, 90);
    const v1::Frame frame = troupe.Tick(tick);
    for (const v1::SessionResult& result : frame.sessions()) {
      EXPECT_LT(Degrees(BoneTransform::Of(result.world().at("hand")).rotation, wanted), 0.01);
      ++seen;
    }
  }
  EXPECT_EQ(seen, 4);
}

TEST(CharacterSpaceTest, AnAimHoldsOverAGamesRunsAndStrafes) {
  if (!HasModels()) GTEST_SKIP() << "the public models are absent";
  const v1::Rig rig = Animated(
      Model("Rogue.glb", {"Running_A", "Running_Strafe_Left", "2H_Ranged_Aiming"}),
      R"("states": [{"name": "held", "clip": "2H_Ranged_Aiming", "startAt": 0.9, "speed": 0}],
         "layers": [{"name": "top", "initial": "held", "space": "CHARACTER", "mask": {"bones": ["spine"]}}])");
  const WorldPose held = PoseOfClip(rig, "held");
  const Motion motion =
      Play(rig, {.state = "Running_A"},
           OnTick(20, Playing(R"("state": "Running_Strafe_Left", "fadeSeconds": 0.3)")));
  for (const WorldPose& pose : motion.poses) {
    ASSERT_LT(Degrees(pose.Rotation("rightHand"), held.Rotation("rightHand")), 0.01);
  }
}

TEST(CharacterSpaceTest, WideMixesAndDampedBlendsInItGetTheSameBitsEverywhere) {
  const v1::Rig rig = Animated(Tumbler(3, 110), R"(
      "states": [{"name": "s", "blend": {"parameter": "x", "halfLifeSeconds": 0.05,
                                         "points": [{"clip": "aim"}, {"clip": "dance", "x": 1}]}}],
      "layers": [{"name": "top", "space": "CHARACTER", "mask": {"bones": ["spine"]}, "maskWeights": {"spine": 0.5, "elbow": 1}},
                 {"name": "add", "space": "CHARACTER", "additive": true, "weightParameter": "x", "mask": {"bones": ["neck"]}}])");
  ExpectSameBitsEverywhere(rig, [](std::mt19937& random, int /*tick*/) {
    const std::array<const char*, 3> states = {"s", "dance", "level"};
    v1::SessionUpdate update;
    (*update.mutable_parameters())["x"] = Uniform(random, -0.5, 1.5);
    for (const char* layer : {"", "top", "add"}) {
      if (Chance(random, 0.7)) continue;
      v1::Play& play = *update.add_play();
      play.set_layer(layer);
      play.set_state(states[random() % states.size()]);
      play.set_at_seconds(static_cast<float>(Uniform(random, 0, 1)));
      play.set_fade_seconds(0.1F);
    }
    update.mutable_output()->set_bones(v1::Output::ALL);
    return update;
  });
}

}  // namespace
}  // namespace sinew::test
