// Loops whose keys do not fill their clips.

#include "tests/solvers/motion/blends/rigs.h"

namespace sinew::test {
namespace {

// A swing of `frames` frames, whose first key is at frame `first`.
v1::Rig Swinging(double rate, int frames, int first, int keys, double phase = 0) {
  v1::Rig rig = Arm();
  AddTurns(rig, "swing", first / rate, 1 / rate, keys,
           [&](int key) { return AboutZ(40 * std::sin(kFullTurn * key / frames + phase)); });
  return rig;
}

// It must be what the same keys give from frame 0 with the first one repeated, `delay` later.
void ExpectSeamless(const v1::Rig& rig, double rate, int frames, double phase, double delay) {
  const auto at_speed = [](const v1::Rig& swinging, double speed) {
    return Animated(swinging,
                    absl::StrCat(R"("states": [{"clip": "swing", "speed": )", speed, "}]"));
  };
  for (const double speed : {1, -1}) {
    Puppet got(at_speed(rig, speed));
    Puppet wanted(at_speed(Swinging(rate, frames, 0, frames + 1, phase), speed));
    wanted.Update(
        Playing(absl::StrCat(R"("state": "swing", "atSeconds": )", frames / rate - delay)), 0);
    const double dt = frames / rate / 37.3;
    for (int tick = 0; tick < 90; ++tick) {
      ASSERT_NEAR(Angle(got.Update(v1::SessionUpdate(), dt), "j0"),
                  Angle(wanted.Update(v1::SessionUpdate(), dt), "j0"), 0.02)
          << rate << " keys a second, speed " << speed << ", tick " << tick;
    }
  }
}

TEST(LoopTest, OneFromFrameOneWhoseLastKeyRepeatsItsFirstDoesNotPause) {
  for (const double rate : {5, 24, 120}) {
    ExpectSeamless(Swinging(rate, 12, 1, 13, rate), rate, 12, rate, 0);
  }
}

TEST(LoopTest, OneWhoseLastKeyIsAFrameShortMovesOnToItsFirst) {
  for (const double rate : {5, 24, 120}) {
    ExpectSeamless(Swinging(rate, 12, 1, 12, rate / 10), rate, 12, rate / 10, 1 / rate);
  }
  // At the end of its swing, where it hardly moves.
  ExpectSeamless(Swinging(30, 24, 1, 24, kFullTurn / 4), 30, 24, kFullTurn / 4, 1.0 / 30);
}

TEST(LoopTest, SoDoesOneWhoseSecondsGiveItsTrueLength) {
  for (const auto& [first, keys] : {std::pair(0, 24), std::pair(1, 25)}) {
    v1::Rig rig = Swinging(24, 24, first, keys);
    rig.mutable_clips(0)->set_seconds(1);
    ExpectSeamless(rig, 24, 24, 0, first / 24.0);
  }
}

TEST(LoopTest, AWaitOfMoreThanAFrameIsKept) {
  PlayingProbe late(Animated(Swinging(24, 24, 12, 25), R"("initial": "swing")"));
  EXPECT_NEAR(late.After(1.75).Of("swing").seconds(), 0.25, 1e-6);
  v1::Rig rig = Swinging(24, 24, 1, 25);
  rig.mutable_clips(0)->set_seconds(2);
  PlayingProbe long_one(Animated(rig, R"("initial": "swing")"));
  EXPECT_NEAR(long_one.After(2.01).Of("swing").seconds(), 0.01, 1e-6);
}

TEST(LoopTest, TimesAreStillTheClipsOwnAndPlayingOnceKeepsEveryFrame) {
  PlayingProbe probe(Animated(Swinging(10, 10, 1, 11), R"("states": [{"clip": "swing"},
      {"name": "part", "clip": "swing", "fromSeconds": 0.3, "toSeconds": 0.7}])"));
  const auto seconds = [&](double dt, const std::string& update) {
    return probe.After(dt, update).Of("swing").seconds();
  };
  EXPECT_NEAR(seconds(0.25, "{}"), 0.35, 1e-6);
  EXPECT_NEAR(seconds(0, Playing(R"("state": "swing", "atSeconds": 0.6)")), 0.6, 1e-6);
  EXPECT_NEAR(seconds(0.05, Playing(R"("state": "swing", "once": true)")), 0.05, 1e-6);
  EXPECT_NEAR(seconds(9, "{}"), 1.1, 1e-6);
  EXPECT_NEAR(seconds(0.5, Playing(R"("state": "part")")), 0.4, 1e-6);
}

TEST(LoopTest, OnItsSeamAClipIsListedAtBothEnds) {
  PlayingProbe probe(Animated(Swinging(10, 10, 1, 10), R"("initial": "swing")"));
  const v1::SessionResult& result = probe.After(1.025).result();
  ASSERT_EQ(result.playing_size(), 2);
  EXPECT_EQ(result.playing(0).seconds(), 1);
  EXPECT_NEAR(result.playing(0).weight(), 0.75, 1e-6);
  EXPECT_EQ(result.playing(1).seconds(), 0.1F);
  EXPECT_NEAR(result.playing(1).weight(), 0.25, 1e-6);
}

TEST(LoopTest, EachOfItsStepKeysLastsOneFrame) {
  v1::Rig rig = Arm();
  AddTurns(rig, "count", 0.1, 0.1, 5, [](int key) { return AboutZ(10 * key); })
      .mutable_tracks(0)
      ->mutable_rotation()
      ->set_interpolation(v1::Clip::STEP);
  Puppet puppet(Animated(rig, R"("initial": "count")"));
  puppet.Update("{}", 0.05);
  for (int frame = 0; frame < 11; ++frame) {
    EXPECT_THAT(Angle(puppet.Update("{}", 0.1), "j0"), IsAngle(frame % 5 * 10));
  }
}

TEST(LoopTest, CesiumMansWalkNeverStandsStill) {
  if (!HasModels()) GTEST_SKIP() << "the public models are absent";
  const Motion motion =
      Play(Model("CesiumMan.glb", {"animation_0"}), {.seconds = 2.5, .state = "animation_0"});
  for (size_t i = 1; i < motion.poses.size(); ++i) {
    const auto move = [&](const char* foot) {
      return (motion.poses[i].At(foot) - motion.poses[i - 1].At(foot)).norm() / motion.body().cm;
    };
    ASSERT_GT(move("leftFoot") + move("rightFoot"), 0.3) << "tick " << i;
  }
}

}  // namespace
}  // namespace sinew::test
