// An avatar that goes somewhere.
#include "sinew/importers/imports.h"
#include "sinew/importers/mannequin.h"
#include "tests/solvers/motion/avatar/avatar_cases.h"
#include "tests/support/motion/captures.h"
#include "tests/support/motion/smooth_paths.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

// It ends standing still, with its feet under its head.
void ExpectAWalk(const Performance& done, const Measures& limits = kSteppingLimits) {
  const Motion& motion = done.motion;
  EXPECT_THAT(Faults(Measure(motion), limits), IsEmpty());
  EXPECT_GE(CountSteps(motion), 3);
  const WorldPose& last = motion.poses.back();
  const Vector3d between = (last.At("leftFoot") + last.At("rightFoot")) / 2;
  EXPECT_LT(Level(last.At("head") - between).norm() / motion.body().cm, 15);
  const double seconds = static_cast<double>(motion.poses.size()) / motion.hz;
  EXPECT_LT(ToesMove(motion.Trimmed(seconds - 0.4)), 0.1);
}

// The trackers stay still in character space, and the root goes along `path`.
Performance Stick(const VrPlayer& player, const std::function<Vector3d(double)>& path,
                  const PlayOptions& options) {
  const Trackers lowered = Shifted(player.ready, kY * -0.02);
  return Perform(
      player.avatar, [&](double seconds) { return Shifted(lowered, path(seconds)); }, options,
      [&](double seconds, size_t, v1::SessionUpdate& update) {
        *update.mutable_root() = player.stood.body().Root(path(seconds));
      });
}

TEST(AvatarSteppingTest, ItWalksAcrossTheRoomInAnyDirection) {
  ForEachPlayer([](const VrPlayer& player) {
    for (const auto& [degrees, speed] : {std::pair(0.0, 1.2), {90, 0.5}, {180, 0.7}}) {
      SCOPED_TRACE(degrees);
      const Performance done = player.Act(
          [&](double part) { return Walking(player, part, degrees); }, 3.75 / speed, 2, 30);
      ExpectAWalk(done);
      ExpectOnTrackers(done);
    }
  });
}

TEST(AvatarSteppingTest, ItWalksAlikeWithTheRootUnderTheHeadOrInCentimetres) {
  const VrPlayer& player = MannequinPlayer();
  const auto script = [&](double seconds) { return Walking(player, Eased(seconds, 0.5, 4)); };
  const PlayOptions options = {.seconds = 6, .hz = 30, .terrain = Flat()};
  const Performance plain = Perform(player.avatar, script, options);
  const Performance followed =
      Perform(player.avatar, script, options, [&](double seconds, size_t, auto& update) {
        *update.mutable_root() =
            player.stood.body().Root(Level(script(seconds)["head"].place), 40 * seconds);
      });
  EXPECT_LT(MeanGap(plain.motion, followed.motion, "leftFoot"), 0.5);

  v1::Rig large = Mannequin();
  for (v1::Bone& bone : *large.mutable_bones()) {
    *bone.mutable_rest()->mutable_translation() =
        ToMessage(Vector3d(ToEigen(bone.rest().translation()) * 100));
  }
  const VrPlayer giant("in centimetres", large);
  const Performance scaled =
      Perform(giant.avatar, [&](double seconds) { return Walking(giant, Eased(seconds, 0.5, 4)); },
              {.seconds = 6, .hz = 30, .terrain = Flat(), .metres_per_unit = 0.01});
  for (size_t i = 0; i < plain.motion.poses.size(); ++i) {
    ASSERT_THAT(Vector3d(scaled.motion.poses[i].At("leftFoot") / 100),
                IsNear(plain.motion.poses[i].At("leftFoot"), 0.01))
        << i;
  }
}

TEST(AvatarSteppingTest, TrackersThatComeAtAThirdOfTheTickRateDoNotMakeItSlide) {
  const VrPlayer& player = MannequinPlayer();
  Measures limits = kSteppingLimits;
  limits.trunk_leap = limits.jerk = 1e9;  // The head's own.
  const auto script = [&](double seconds) {
    return Walking(player, Eased(std::floor(seconds * 20 + 1e-6) / 20, 0.5, 5));
  };
  ExpectAWalk(Perform(player.avatar, script, {.seconds = 7, .terrain = Flat()}), limits);
}

TEST(AvatarSteppingTest, HandsThatAreBusyDoNotTripItUp) {
  const VrPlayer& player = MannequinPlayer();
  for (const double radians_a_second : {1.5, 6.0, 16.0}) {
    SCOPED_TRACE(radians_a_second);
    const auto script = [&](double seconds) {
      const double part = Eased(seconds, 0.5, 4);
      const double punch = 0.12 * std::sin(radians_a_second * seconds);
      return Shifted(Walking(player, part), kZ * punch, {"rightHand"});
    };
    ExpectAWalk(Perform(player.avatar, script, {.seconds = 6, .hz = 30, .terrain = Flat()}));
  }
}

TEST(AvatarSteppingTest, ItTurnsRoundOnTheSpot) {
  ForEachPlayer([](const VrPlayer& player) {
    const Performance done = player.Act(
        [&](double part) { return Turned(player.ready, 270 * part, kY, player.head); }, 3, 2, 30);
    ExpectAWalk(done);
    for (const char* bone : {"hips", "leftFoot", "rightFoot"})
      EXPECT_LT(TurnOf(done.motion, bone, 270), 25) << bone;
  });
}

TEST(AvatarSteppingTest, ItWalksWhenAStickMovesTheRoot) {
  const auto path = [](double seconds) -> Vector3d { return kZ * (3 * Eased(seconds, 0.5, 4)); };
  ExpectAWalk(Stick(MannequinPlayer(), path, {.seconds = 6, .hz = 30, .terrain = Flat()}));
}

TEST(AvatarSteppingTest, ItTakesSlopesAndStairs) {
  Measures limits = kSteppingLimits;
  limits.planted = 70;
  for (const auto& [terrain, grade] :
       {std::pair(Slope(12), 0.2126), {Stairs(0.15, 0.3, 20), 0.5}}) {
    const auto path = [&](double seconds) -> Vector3d {
      const double along = 0.15 + 2.4 * Eased(seconds, 0.5, 5.5);
      return {0, grade * (grade == 0.5 ? along + 0.15 : along), along};
    };
    const Performance done =
        Stick(MannequinPlayer(), path, {.seconds = 7.5, .hz = 30, .terrain = terrain});
    EXPECT_THAT(Faults(Measure(done.motion), limits), IsEmpty()) << grade;
  }
}

TEST(AvatarSteppingTest, OneWhoRidesAPlatformStandsStill) {
  const VrPlayer& player = MannequinPlayer();
  Puppet puppet(player.avatar);
  std::optional<Eigen::Quaterniond> first;
  for (int tick = 0; tick < 60; ++tick) {
    const Vector3d place = kX * (0.05 * tick);
    auto message = FromJson<v1::Tick>(R"({"dt": 0.03, "entities": {"lift": {"translation": )" +
                                      Json(place) + R"(}},
            "ground": {"planes": [{"name": "deck", "entity": "lift"}]}, "updates": [{"id": 1}]})");
    *message.mutable_updates(0)->mutable_root() = player.stood.body().Root(place);
    Send(Shifted(player.ready, place), *message.mutable_updates(0));
    const Eigen::Quaterniond thigh = puppet.Tick(message).pose().LocalRotation("leftUpperLeg");
    ASSERT_LT(Degrees(thigh, first.value_or(thigh)), 0.5) << tick;
    first = first.value_or(thigh);
  }
}

TEST(AvatarSteppingTest, ItTakesTheStyleOfTheRigsGaits) {
  const VrPlayer& player = MannequinPlayer();
  const auto steps_with = [&](double tempo) {
    v1::Rig rig = WithClips(Mannequin(), {"walk"});
    v1::Clip& walk = *rig.mutable_clips(0);
    walk.set_seconds(static_cast<float>(walk.seconds() / tempo));
    for (v1::Clip::Track& track : *walk.mutable_tracks()) {
      for (float& time : *track.mutable_rotation()->mutable_times())
        time /= static_cast<float>(tempo);
      if (!track.has_translation()) continue;
      for (float& time : *track.mutable_translation()->mutable_times())
        time /= static_cast<float>(tempo);
    }
    const auto script = [&](double seconds) {
      return Shifted(player.ready, Vector3d(0, -0.05, 0.8 * seconds));
    };
    return CountSteps(Perform(AsAvatar(rig), script, {.seconds = 8, .hz = 30}).motion);
  };
  EXPECT_GT(steps_with(1.8), steps_with(1) + 1);
}

TEST(AvatarSteppingTest, ItReportsItsFootsteps) {
  const VrPlayer& player = MannequinPlayer();
  Puppet puppet(player.avatar);
  puppet.Update(R"({"output": {"bones": "ALL", "events": true}})");
  int landings = 0;
  for (int tick = 0; tick < 150; ++tick) {
    v1::SessionUpdate update;
    Send(Walking(player, Eased(tick, 10, 130)), update);
    for (const v1::Event& event : puppet.Update(update, 1.0 / 30).result().events()) {
      if (event.name() != "footDown") continue;
      ++landings;
      EXPECT_THAT(ToEigen(event.position()), IsNear(puppet.Position(event.bone()), 0.2));
    }
  }
  EXPECT_GE(landings, 5);
}

TEST(AvatarSteppingTest, ItsDemoPassesTheJudge) {
  const v1::Scenario demo =
      ReadScenario(InCheckout("examples/demos/vr_avatar.json")).value().scenario;
  v1::Scene description = demo.scene();
  description.mutable_output()->set_bones(v1::Output::ALL);
  const auto scene = MakeScene(description);
  const auto body = JudgedBody::Of(description.rigs().at("avatar"));
  Motion motion = {.terrain = Flat()};
  for (const v1::Tick& tick : demo.ticks()) {
    motion.poses.emplace_back(body, LocalsOf(Step(*scene, tick).sessions(0).pose()),
                              v1::Transform());
  }
  EXPECT_THAT(Faults(Measure(motion), kSteppingLimits), IsEmpty());
  EXPECT_GE(CountSteps(motion), 6);
}

TEST(AvatarCaptureTest, AFewPointsRebuildAPerson) {
  if (!HasCaptures()) GTEST_SKIP() << "no captures";
  struct Case {
    const char* capture;
    size_t points;
    double most_error;
  };
  for (const auto& [capture, points, most_error] : std::to_array<Case>({
           {"B3_Walk", 3, 6},
           {"A2_Sway", 3, 3},
           {"A3_SwingArms", 3, 3},
           {"A5_PickUpBox", 3, 6},
           {"B6_WalkBackwards", 3, 6},
           {"B9_WalkToTurnLeft90", 3, 7},
           {"B13_WalkTurnRight45", 3, 6},
           {"B22_SideStepLeft", 3, 8},
           {"B3_Walk", 5, 3},
           {"B3_Walk", 6, 2},
           {"B3_Walk", 10, 1.5},
       })) {
    SCOPED_TRACE(testing::Message() << capture << " from " << points);
    const Likeness found = Rebuild(capture, points);
    EXPECT_LT(found.error, most_error);
    EXPECT_THAT(Faults(Measure(found.avatar.motion), kSteppingLimits), IsEmpty());
    ExpectOnTrackers(found.avatar, 6);
    if (kSanitized) break;
  }
}

}  // namespace
}  // namespace sinew::test
