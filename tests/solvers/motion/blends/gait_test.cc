// Gaits stay in step in transitions and blends, and an idle leaves them their pace.

#include "absl/strings/escaping.h"
#include "tests/solvers/motion/blends/rigs.h"
#include "tests/support/crowd.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

// The mannequin, with its run also starting on the other foot, and in two strides from a third of
// the way through.
const v1::Rig& Runner() {
  static const v1::Rig kRig = [] {
    v1::Rig rig = With(Mannequin(), R"({"parameters": [{"name": "speed"}]})");
    AddRecording(rig, "other foot", "run", 0.5, 1, 0.7);
    AddRecording(rig, "two strides", "run", 0.34375, 2, 1.4);
    return rig;
  }();
  return kRig;
}

std::string Transition(const std::string& from, const std::string& to,
                       const std::string& more = "") {
  return absl::StrCat(R"("states": [{"clip": ")", from, R"("}, {"clip": ")", to, "\"", more,
                      R"(}], "transitions": [{"from_state": ")", from, R"(", "to_state": ")", to,
                      R"(", "fadeSeconds": 0.4, "conditions": [{"parameter": "speed"}]}])");
}

std::string Move(const std::string& idle, const std::string& run, const std::string& more = "") {
  return absl::StrCat(R"("states": [{"name": "move", "blend": {"parameter": "speed", )", more,
                      R"("points": [{"clip": ")", idle,
                      R"("}, {"clip": "walk", "x": 1.25}, {"clip": ")", run, R"(", "x": 3.5}]}}])");
}

std::string Speed(double speed) {
  return absl::StrCat(R"({"parameters": {"speed": )", speed, "}}");
}

// How far `a` is ahead of `b`, in strides, from -0.5 to 0.5.
double Ahead(double a, double b) { return std::remainder(a - b, 1); }

// The least that one foot is ahead of the other when they turn back.
double ShortestStep(const Motion& motion, const std::string& a, const std::string& b,
                    const Vector3d& way = Vector3d::UnitZ()) {
  std::vector<double> lead;
  for (const WorldPose& pose : motion.poses) lead.push_back((pose.At(a) - pose.At(b)).dot(way));
  double shortest = INFINITY;
  for (size_t i = 5; i + 5 < lead.size(); ++i) {
    const auto [least, most] = std::ranges::minmax(std::span(lead).subspan(i - 5, 11));
    if (lead[i] == least || lead[i] == most) shortest = std::min(shortest, std::abs(lead[i]));
  }
  return shortest;
}

void ExpectFullSteps(v1::Rig rig, const std::string& from, const std::string& to,
                     const std::string& a = "leftFoot", const std::string& b = "rightFoot") {
  rig = WithClips(rig, {from, to});
  rig.clear_parameters();
  rig.add_parameters()->set_name("speed");
  const auto own = [&](const std::string& clip) {
    return ShortestStep(Play(rig, {.seconds = 1.6, .state = clip}), a, b);
  };
  const double least = 0.7 * std::min(own(from), own(to));
  for (const size_t tick : {10, 21, 33, 46, 60}) {
    const Motion motion =
        Play(Animated(rig, Transition(from, to)), {.seconds = static_cast<double>(tick) / 60 + 0.8},
             OnTick(tick, Speed(1)));
    EXPECT_GT(ShortestStep(motion, a, b), least) << from << " to " << to << " on tick " << tick;
  }
}

TEST(GaitTest, ATransitionNeverCutsAStepShortWhicheverFootTheClipsStartOn) {
  ExpectFullSteps(Runner(), "walk", "other foot");
  ExpectFullSteps(Runner(), "two strides", "walk");
}

TEST(GaitTest, NorDoesOneOfAPublicModelWithRolesOrWithout) {
  if (!HasModels()) GTEST_SKIP() << "the public models are absent";
  ExpectFullSteps(Model(kClipLibrary, {"Walk_Loop", "Jog_Fwd_Loop"}), "Walk_Loop", "Jog_Fwd_Loop");
  v1::Rig rogue = Model("Rogue.glb", {"Walking_A", "Running_A"});
  ExpectFullSteps(rogue, "Running_A", "Walking_A");
  rogue.clear_roles();
  ExpectFullSteps(rogue, "Walking_A", "Running_A", "foot.l", "foot.r");
}

TEST(GaitTest, AFoxsPawsAgreeAsWellAsAWalkAndAGallopCan) {
  if (!HasModels()) GTEST_SKIP() << "the public models are absent";
  const v1::Rig fox = Model("Fox.glb", {"Walk", "Run"});
  const double walk = fox.clips(0).seconds();
  const double run = fox.clips(1).seconds();
  constexpr size_t kSamples = 24;
  const auto lap = [&](const char* clip, double seconds) {
    return Play(fox, {.seconds = seconds, .hz = kSamples / seconds, .state = clip});
  };
  const Motion walking = lap("Walk", walk);
  const Motion running = lap("Run", run);
  std::vector<double> gaps(kSamples);
  for (size_t shift = 0; shift < kSamples; ++shift) {
    for (size_t i = 0; i < kSamples; ++i) {
      for (const char* paw :
           {"b_RightHand_08", "b_LeftHand_011", "b_LeftFoot02_018", "b_RightFoot02_022"}) {
        gaps[shift] += (walking.poses[i].At(paw) - running.poses[(i + shift) % kSamples].At(paw))
                           .squaredNorm();
      }
    }
  }
  const double best = static_cast<double>(std::ranges::min_element(gaps) - gaps.begin()) / kSamples;
  PlayingProbe probe(fox);
  probe.After(0.3, Playing(R"("state": "Walk")"));
  probe.After(0.2, Playing(R"("state": "Run", "fadeSeconds": 0.5)"));
  const double shift = probe.Of("Run").seconds() / run - probe.Of("Walk").seconds() / walk;
  EXPECT_NEAR(Ahead(shift, best), 0, 0.06);
}

TEST(GaitTest, AStrafeOrARetreatBearsOnTheSameFootAsAWalk) {
  if (!HasModels()) GTEST_SKIP() << "the public models are absent";
  const v1::Rig rig = Model("Rogue.glb", {"Walking_A", "Walking_Backwards", "Running_Strafe_Left"});
  // Over a stride, from the moment that it starts.
  const auto left_over_right = [&](const std::string& clip) {
    const double seconds = std::ranges::find(rig.clips(), clip, &v1::Clip::name)->seconds();
    const v1::Rig cutting = Animated(rig, absl::StrCat(R"("initial": "Walking_A", "transitions": [
        {"to_state": ")",
                                                       clip, R"(", "fadeSeconds": 0}])"));
    std::vector<double> heights;
    for (const WorldPose& pose : Play(cutting, {.seconds = seconds, .hz = 24 / seconds}).poses) {
      heights.push_back(pose.At("leftFoot").y() - pose.At("rightFoot").y());
    }
    return Eigen::VectorXd::Map(heights.data(), 24).normalized().eval();
  };
  for (const char* clip : {"Walking_Backwards", "Running_Strafe_Left"}) {
    // A run lifts its heels sooner than a walk does. On the wrong foot, this would be below 0.
    EXPECT_GT(left_over_right(clip).dot(left_over_right("Walking_A")), 0.3) << clip;
  }
}

TEST(GaitTest, TheyStayInStepThroughInterruptedFadesAndEndUpTheSameAtAnyRate) {
  std::vector<double> ends;
  for (const int hz : {20, 60, 120}) {
    PlayingProbe probe(Animated(Runner(), R"("initial": "walk")"));
    probe.After(0.35);
    for (int tick = 0; tick < 2 * hz; ++tick) {
      std::string update = "{}";
      if (tick == 0) update = Playing(R"("state": "other foot", "fadeSeconds": 1.2)");
      if (tick == hz / 2) update = Playing(R"("state": "run", "fadeSeconds": 0.93)");
      probe.After(1.0 / hz, update);
      const v1::Playing walk = probe.Of("walk");
      if (walk.weight() == 0) continue;
      ASSERT_NEAR(Ahead(probe.Of("other foot").seconds() / 0.7 + 0.5, walk.seconds()), 0, 0.01);
      if (tick < hz / 2) continue;
      ASSERT_NEAR(Ahead(probe.Of("run").seconds() / 0.7, walk.seconds()), 0, 0.01);
    }
    ends.push_back(probe.Of("run").seconds());
  }
  EXPECT_THAT(ends, testing::Each(testing::DoubleNear(ends[0], 1e-5)));
}

TEST(GaitTest, AnExitTimeDuringSuchAFadeFallsAtItsExactMoment) {
  const v1::Rig rig = Animated(Runner(), R"("initial": "walk", "transitions": [
      {"from_state": "walk", "to_state": "run", "fadeSeconds": 2},
      {"from_state": "run", "to_state": "lean", "exitTime": 0.75, "fadeSeconds": 0}])");
  // The cadence rises from 1 to 1 / 0.7 in 2 s, and these are the seconds for 0.75 strides.
  const double rise = (1 / 0.7 - 1) / 2;
  const double exit = (std::sqrt(1 + 2 * rise * 0.75) - 1) / rise;
  for (const int ticks : {1, 7, 60}) {
    PlayingProbe probe(rig);
    for (int tick = 0; tick < ticks; ++tick) probe.After(1.0 / ticks);
    EXPECT_NEAR(probe.Of("lean").seconds(), 1 - exit, 1e-5) << ticks;
  }
}

TEST(GaitTest, TwoThatHandOverAtOneExitTimeTakeALapEach) {
  PlayingProbe probe(Animated(Runner(), R"("initial": "walk", "transitions": [
      {"from_state": "walk", "to_state": "run", "exitTime": 0.5, "fadeSeconds": 0},
      {"from_state": "run", "to_state": "walk", "exitTime": 0.5, "fadeSeconds": 0}])"));
  EXPECT_NEAR(probe.After(0.5 + 0.6).Of("run").seconds(), 0.25, 1e-5);
  EXPECT_NEAR(probe.After(0.2).Of("walk").seconds(), 0.6, 1e-5);
}

TEST(GaitTest, AChosenStartACutAOneShotAndWhatIsNoGaitKeepTheirOwnTimes) {
  const auto seconds = [](const std::string& animator, const std::string& update,
                          const char* clip) {
    PlayingProbe probe(Animated(Runner(), animator));
    return probe.After(0.4).After(0.1, update).Of(clip).seconds();
  };
  const std::string walking = R"("initial": "walk")";
  const std::string fade = R"("state": "run", "fadeSeconds": 1, )";
  EXPECT_FLOAT_EQ(seconds(Transition("walk", "run", R"(, "startAt": 0)"), Speed(1), "run"), 0.1F);
  EXPECT_FLOAT_EQ(seconds(walking, Playing(fade + R"("atSeconds": 0.2)"), "run"), 0.3F);
  EXPECT_FLOAT_EQ(seconds(walking, Playing(fade + R"("atSeconds": 0.2)"), "walk"), 0.5F);
  EXPECT_FLOAT_EQ(seconds(walking, Playing(fade + R"("once": true)"), "run"), 0.1F);
  EXPECT_FLOAT_EQ(seconds(walking, Playing(R"("state": "run")"), "run"), 0.1F);
  EXPECT_FLOAT_EQ(seconds(Transition("walk", "attack"), Speed(1), "attack"), 0.1F);
  EXPECT_FLOAT_EQ(seconds(Transition("idle", "walk"), Speed(1), "walk"), 0.1F);
}

TEST(GaitTest, OfAGamesClipsOnlyTheGaitsFallInStep) {
  if (!HasModels()) GTEST_SKIP() << "the public models are absent";
  const auto gaits_of = [](const char* file, const std::string& walk) {
    const v1::Rig rig = ReadRig(AssetPath(file)).value().rig;
    PlayingProbe probe(rig);
    std::vector<std::string> gaits;
    for (const v1::Clip& clip : rig.clips()) {
      probe.After(0.4, Playing(R"("state": ")" + walk + "\""));
      probe.After(0, Playing(R"("fadeSeconds": 1, "state": ")" + clip.name() + "\""));
      if (probe.Of(clip.name()).seconds() > 0) gaits.push_back(clip.name());
    }
    return gaits;
  };
  using testing::UnorderedElementsAre;
  EXPECT_THAT(
      gaits_of("Rogue.glb", "Walking_A"),
      UnorderedElementsAre("Running_A", "Running_B", "Running_Strafe_Left", "Running_Strafe_Right",
                           "Walking_A", "Walking_B", "Walking_C", "Walking_Backwards"));
  EXPECT_THAT(gaits_of(kClipLibrary, "Walk_Loop"),
              UnorderedElementsAre("Crouch_Fwd_Loop", "Jog_Fwd_Loop", "Push_Loop", "Sprint_Loop",
                                   "Walk_Formal_Loop", "Walk_Loop"));
}

TEST(GaitTest, ABlendMovesAsIfItsClipsHadBeenMadeInStep) {
  const auto blended = [](const char* run) {
    return Play(Animated(Runner(), Move("idle", run)), {.seconds = 2}, OnTick(0, Speed(2.4)));
  };
  const Motion wanted = blended("run");
  for (const char* run : {"other foot", "two strides"}) {
    EXPECT_LT(MeanGap(blended(run), wanted, "leftFoot"), 0.5) << run;
  }
}

TEST(IdleTest, ABlendKeepsTheWalksPaceAndTheIdlesOwnHoweverLongThatIs) {
  for (const double seconds : {0.0, 0.4, 9.0}) {
    v1::Rig rig = WithClips(Runner(), {"idle", "walk", "run"});
    AddRecording(rig, "rest", "idle", 0, 1, seconds);
    rig = Animated(rig, Move("rest", "run"));
    for (const double speed : {0.3, 0.9}) {
      const Motion motion =
          Play(rig, {.seconds = 2}, [&](double t, size_t, v1::SessionUpdate& update) {
            *update.mutable_root()->mutable_translation() = ToMessage(Vector3d(0, 0, speed * t));
            (*update.mutable_parameters())["speed"] = speed;
          });
      EXPECT_LT(Measure(motion).slide, 13) << seconds << " s, at " << speed << " m/s";
      PlayingProbe probe(rig);
      probe.After(1.3, Speed(speed));
      EXPECT_NEAR(probe.Of("walk").seconds(), 0.3, 1e-6);
      EXPECT_NEAR(probe.Of("rest").seconds(), seconds > 0 ? std::fmod(1.3, seconds) : 0, 1e-6);
    }
  }
}

TEST(IdleTest, AChosenStartSpreadsACrowdsIdlesToo) {
  PlayingProbe probe(Animated(Runner(), Move("idle", "run")));
  probe.After(0, Playing(R"("state": "move", "atSeconds": 1.5)"));
  EXPECT_FLOAT_EQ(probe.Of("idle").seconds(), 1.5);
}

TEST(DampingTest, ABlendGoesHalfOfTheWayInEachHalfLifeAndKeepsTimeAtAnyRate) {
  const v1::Rig rig = Animated(Runner(), Move("idle", "run", R"("halfLifeSeconds": 0.25, )"));
  std::vector<double> times;
  for (const int hz : {20, 60, 144}) {
    PlayingProbe probe(rig);
    EXPECT_EQ(probe.After(0.1, Speed(1.25)).Of("walk").weight(), 1);
    EXPECT_EQ(probe.After(0, Speed(3.5)).Of("walk").weight(), 1);
    for (const double left : {0.5, 0.25, 0.125}) {
      for (int tick = 0; tick < hz / 4; ++tick) probe.After(1.0 / hz);
      EXPECT_NEAR(probe.Of("walk").weight(), left, 1e-6) << hz;
    }
    times.push_back(probe.Of("walk").seconds());
    EXPECT_EQ(probe.After(6).result().playing_size(), 1);
  }
  EXPECT_THAT(times, testing::Each(testing::DoubleNear(times[0], 1e-3)));
}

TEST(DampingTest, BothParametersOfAPlaneLag) {
  Puppet puppet(
      DancerWith(R"("states": [{"name": "s", "blend": {"parameter": "x", "parameterY": "y",
      "halfLifeSeconds": 1, "points": [{"clip": "ten"}, {"clip": "fifty", "x": 1}, {"clip": "ninety", "y": 1}]}}])"));
  EXPECT_THAT(After(puppet, 0), IsAngle(10));
  EXPECT_THAT(After(puppet, 1, R"({"parameters": {"y": 0.5}})"), IsAngle(30));
  EXPECT_THAT(After(puppet, 99, R"({"parameters": {"x": 1, "y": 0}})"), IsAngle(50));
}

// These were saved by 0.1.0, with the mannequin's "move" 0.85 s after its start.
TEST(OldStateTest, TheHeaviestClipsOfABlendAndBothOfAFadeGoOnFromWhereTheyWere) {
  v1::Rig rig = WithClips(Runner(), {"idle", "walk", "other foot"});
  rig.mutable_clips(2)->set_name("run");
  rig = Animated(rig, Move("idle", "run"));
  const auto restored = [&](const char* base64) {
    v1::SessionUpdate update;
    EXPECT_TRUE(absl::Base64Unescape(base64, update.mutable_restore()));
    PlayingProbe probe(rig);
    probe.After(0, update);
    return probe;
  };
  PlayingProbe slow = restored(
      "U05XQwE5AAAAoog8NP1L2AAwGNMwAQAAAD8UfTBAAQAAAAAAAOE/AxvgD7SH9sOiFw8N7pDPKQCVNNlnAQAAAAAAAOE/"
      "acb1sA==");
  EXPECT_NEAR(slow.After(0.1).Of("idle").seconds(), 1.0625 + 0.1, 1e-6);
  EXPECT_NEAR(slow.Of("walk").seconds(), 0.53125 + 0.1, 1e-6);

  const PlayingProbe fast = restored(
      "U05XQwE5AAAAoog8NP1L2AAwGNMwAQAAQEAUfTBAAahGjqo3vfE/AxvgD7SH9sOiFw8N7pDPKQCVNNlnAYBq5Kh607s/"
      "q7JcJQ==");
  EXPECT_NEAR(fast.Of("run").seconds(), 0.076087, 1e-6);
  EXPECT_NEAR(Ahead(fast.Of("run").seconds() / 0.7 + 0.5, fast.Of("walk").seconds()), 0, 0.01);

  PlayingProbe fading = restored(
      "U05XQwGCAAAAOUFPNP1L2ABmD3BEAQAAgD9fUAshAQIAAACDXjUhAQAAAAAAAPA/FH0wQAHtQ2O9bdvWPwMb4A8wCh4s"
      "9rt2Xu6QzykAlTTZZwEzMzMzMzPrP/B+5b4BAAAAAAAA6D8R+8kfSlrFYBmosokoA9YnAe1DY71t29Y/bbCoyAEAAAAA"
      "AADQPxtQ+Ys=");
  EXPECT_NEAR(fading.After(0.1).Of("walk").seconds(), 0.95, 1e-6);
  EXPECT_NEAR(fading.Of("run").seconds(), 0.35, 1e-6);
  EXPECT_NEAR(fading.Of("run").weight(), 0.35, 1e-6);
}

TEST(GaitTest, ASnapshotInMidFadeGoesOnWithTheSameBits) {
  const v1::Rig rig =
      Animated(Runner(), Move("idle", "two strides", R"("halfLifeSeconds": 0.2, )"));
  Troupe troupe(rig, R"({"output": {"bones": "ALL", "playing": true}})", 1);
  troupe.Tick(R"({"dt": 0.3, "updates": [{"id": 1, "parameters": {"speed": 0.5}}]})");
  troupe.Tick(R"({"dt": 0.1, "updates": [{"id": 1, "parameters": {"speed": 3},
      "play": [{"state": "other foot", "fadeSeconds": 1}]}]})");
  const auto copy = Scene::Restore(troupe.scene->Snapshot().value()).value();
  EXPECT_EQ(Bits(Step(*copy, R"({"dt": 0.2})").sessions(0)),
            Bits(troupe.Tick(R"({"dt": 0.2})").sessions(0)));
}

}  // namespace
}  // namespace sinew::test
