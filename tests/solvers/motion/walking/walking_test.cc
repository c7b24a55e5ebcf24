// Locomotion over time, on every body, as the judge of motion sees it.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "sinew/importers/mannequin.h"
#include "sinew/importers/rig.h"
#include "tests/solvers/motion/walking/routes.h"
#include "tests/support/crowd.h"
#include "tests/support/motion/captures.h"
#include "tests/support/motion/gaits.h"
#include "tests/support/paths.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::IsEmpty;
using testing::Lt;

const Measures& LimitsAt(double speed) { return speed < 1.8 ? kWalkingLimits : kRunningLimits; }

void ExpectWithin(const Motion& motion, const Measures& limits) {
  EXPECT_THAT(Faults(Measure(motion), limits), IsEmpty());
}

// It stands on both feet, and takes no more steps.
void ExpectAtRestInTheEnd(const Motion& motion) {
  const Motion end = motion.Trimmed(static_cast<double>(motion.poses.size()) / motion.hz - 0.6);
  EXPECT_LT(LongestMove(end, {"leftFoot", "rightFoot"}), 0.1);
  for (const Side side : kSides) {
    const SolePoints sole = end.poses.back().Sole(side);
    EXPECT_LT(std::min(end.Height(sole.heel), end.Height(sole.toe)), 1);
  }
}

template <typename Check>
void ForEachWalker(const Check& check) {
  for (const NamedWalker& walker : Walkers()) {
    SCOPED_TRACE(walker.name);
    check(walker.rig);
  }
}

TEST(WalkingTest, CadenceAndStrideBothRiseWithSpeed) {
  ForEachWalker([](const v1::Rig& rig) {
    double last_cadence = 0;
    double last_stride = 0;
    for (const double speed : {0.25, 0.9, 1.55, 3.8}) {
      SCOPED_TRACE(speed);
      const Motion motion =
          Follow(rig, {.seconds = speed < 1 ? 7 : 4.5, .speed = speed, .facing = 25}).Trimmed(2);
      ExpectWithin(motion, LimitsAt(speed));
      const double cadence = StepsPerSecond(motion);
      EXPECT_THAT(cadence, AllOf(Gt(last_cadence), Lt(speed < 1.8 ? 2.5 : 3.6)));
      EXPECT_GT(speed / cadence, last_stride);
      last_cadence = cadence;
      last_stride = speed / cadence;
    }
  });
}

TEST(WalkingTest, NoSpeedIsBetweenAWalkAndARun) {
  for (int cm = 180; cm <= 220; cm += 8) {
    SCOPED_TRACE(cm);
    ExpectWithin(Follow(Walkers()[0].rig, {.seconds = 3, .speed = cm / 100.0}).Trimmed(1),
                 kRunningLimits);
  }
}

TEST(WalkingTest, StartsAndStopsWithItsFeetWhereItStood) {
  ForEachWalker([](const v1::Rig& rig) {
    for (const double top : {1.2, 3.0}) {
      SCOPED_TRACE(top);
      const auto speed = [&](double t) {
        return top * Eased(t, 0.5, 1 + top / 4) * Eased(t, 3.3 + top / 4, 2.7);
      };
      const Motion motion = Follow(rig, {.seconds = 6.3, .speed = speed});
      Measures limits = LimitsAt(top);
      limits.trunk_leap =
          std::max(limits.trunk_leap, top > 2 ? 7.0 : 0);  // The library's jog bounds.
      ExpectWithin(motion, limits);
      ExpectAtRestInTheEnd(motion);
      const auto apart = [](const WorldPose& pose) -> Eigen::Vector3d {
        return pose.At("leftFoot") - pose.At("rightFoot");
      };
      EXPECT_LT((apart(motion.poses.back()) - apart(motion.poses[0])).norm(), 7 * motion.body().cm);
    }
  });
}

TEST(WalkingTest, ARootThatStopsDeadDoesNotSnapTheLegs) {
  const Motion motion =
      Follow(Walkers()[0].rig, {.speed = [](double t) { return t < 1.9 ? 3.7 : 0; }}).Trimmed(1);
  const Measures measures = Measure(motion);
  EXPECT_LT(measures.leg_leap, kRunningLimits.leg_leap);
  EXPECT_GT(measures.leg_gap, kRunningLimits.leg_gap);
  ExpectAtRestInTheEnd(motion);
}

TEST(WalkingTest, SideStepsAndBacksUpWithoutCrossingItsLegs) {
  ForEachWalker([](const v1::Rig& rig) {
    for (const auto& [speed, aside] :
         {std::pair(0.45, 90), {0.55, -90}, {1.0, 45}, {0.8, -135}, {0.9, 180}}) {
      SCOPED_TRACE(aside);
      const Motion motion = Follow(rig, {.speed = speed, .aside = aside}).Trimmed(1);
      ExpectWithin(motion, kWalkingLimits);
      EXPECT_LT(MeanHipTwist(motion), 45);
    }
  });
}

TEST(WalkingTest, TurnsOnTheSpotByLiftingItsFeet) {
  ForEachWalker([](const v1::Rig& rig) {
    const Motion motion =
        Follow(rig, {.seconds = 4.5, .facing = [](double t) { return -150 * Eased(t, 0.3, 2); }});
    ExpectWithin(motion, kWalkingLimits);
    ExpectAtRestInTheEnd(motion);
    for (const Side side : kSides) {
      EXPECT_THAT(FootstepsOf(motion, side).size(), AllOf(Gt(1), Lt(6)));
      const std::string foot = RoleOf(side, "Foot");
      EXPECT_LT(Degrees(Turn(-150, {0, 1, 0}) * motion.poses[0].Facing(foot),
                        motion.poses.back().Facing(foot)),
                12);
    }
  });
}

TEST(WalkingTest, LeansIntoACurve) {
  const auto lean = [](const v1::Rig& rig, double speed, double radius) {
    const Motion motion =
        Follow(rig,
               {.speed = speed,
                .facing = [&](double t) { return speed * t / radius * 180 / std::numbers::pi; }})
            .Trimmed(1.5);
    ExpectWithin(motion, LimitsAt(speed));
    double sum = 0;
    for (const WorldPose& pose : motion.poses) {
      const Eigen::Vector3d left =
          ToEigen(pose.root().rotation()) * Eigen::Vector3d::UnitY().cross(pose.body().forward);
      sum += (pose.At("head") - pose.At("hips")).normalized().dot(left);
    }
    return sum / static_cast<double>(motion.poses.size());
  };
  ForEachWalker([&](const v1::Rig& rig) {
    EXPECT_GT(lean(rig, 3, 4.5) - lean(rig, 3, -4.5), 0.2);
    lean(rig, 1.1, 1.3);
  });
  EXPECT_NEAR(lean(Walker(Mannequin(), R"({"lean": 0})"), 3, 4.5), 0, 0.02);
}

TEST(WalkingTest, EachFootLandsOnOneTread) {
  constexpr int kSteps = 8;
  ForEachWalker([](const v1::Rig& rig) {
    const double size = JudgedBody::Of(rig)->size;
    for (const auto& [speed, tread] : {std::pair(0.55, 0.29), {1.05, 0.32}}) {
      for (const bool down : {false, true}) {
        SCOPED_TRACE(absl::StrCat(speed, down ? " down" : " up"));
        const double flight = (kSteps - 1) * tread;
        const Motion motion = Follow(rig, {.seconds = (flight + 2.2) / speed,
                                           .speed = speed,
                                           .facing = down ? 180 : 0,
                                           .start = {0, 0, down ? flight + 1.3 : -1.3},
                                           .terrain = Stairs(0.17 * size, tread * size, kSteps)})
                                  .Trimmed(0.8);
        Measures limits = kWalkingLimits;
        limits.planted = 75;
        limits.inside = 2;
        // The limits are those of level walks, and stairs are brisker.
        limits.leg_leap = 20;
        limits.jerk = 240;
        ExpectWithin(motion, limits);
        for (const Side side : kSides) {
          for (const Footstep& step : FootstepsOf(motion, side)) {
            const auto floor = [&](const Eigen::Vector3d& p) {
              return motion.terrain.height(p.x(), p.z());
            };
            EXPECT_EQ(floor(step.sole.heel), floor(step.sole.toe)) << step.lands_at;
          }
        }
      }
    }
  });
}

TEST(WalkingTest, SkipsNoTreadAtAnOrdinaryPaceWhereverItMeetsAFlight) {
  constexpr double kRise = 0.17;
  constexpr int kSteps = 5;
  const v1::Rig rig = Walker(Mannequin());
  for (int cm = 130; cm < 180; cm += 7) {
    for (const bool down : {false, true}) {
      const Motion motion =
          Follow(rig, {.seconds = 6,
                       .speed = 0.6,
                       .facing = down ? 180 : 0,
                       .start = {0, 0, down ? (kSteps - 1) * 0.3 + cm / 100.0 : -cm / 100.0},
                       .terrain = Stairs(kRise, 0.3, kSteps)});
      std::set<int64_t> treads;
      for (const Side side : kSides) {
        for (const Footstep& step : FootstepsOf(motion, side))
          treads.insert(std::lround(step.sole.toe.y() / kRise));
      }
      EXPECT_EQ(treads.size(), kSteps + 1) << cm << " cm from it, " << (down ? "down" : "up");
    }
  }
}

TEST(WalkingTest, ComesToRestAnywhereOnAFlight) {
  for (int cm = 0; cm < 30; cm += 4) {
    for (const bool down : {false, true}) {
      SCOPED_TRACE(absl::StrCat(cm, down ? " down" : " up"));
      const Motion motion =
          Follow(Walkers()[0].rig, {.seconds = 5,
                                    .speed = [](double t) { return 0.6 * Eased(t, 2.3, 1.7); },
                                    .facing = down ? 180 : 0,
                                    .start = {0, 0, (down ? 2.6 : -0.4) + cm / 100.0},
                                    .terrain = Stairs(0.17, 0.3, 8)});
      EXPECT_LT(Measure(motion).depth, 2);
      ExpectAtRestInTheEnd(motion);
    }
  }
}

TEST(WalkingTest, FacesItsTravelAndKeepsThatFacingWhenItStops) {
  const v1::Rig rig = Walker(Mannequin(), R"({"facing": "TRAVEL"})");
  const Route route = {.seconds = 6,
                       .speed = [](double t) { return 1.2 * Eased(t, 4.2, 3.4); },
                       .facing = [](double t) { return 150 + 30 * std::min(t, 3.0); }};
  const Motion motion = Follow(rig, route, [](double, size_t, v1::SessionUpdate& update) {
                          update.mutable_root()->clear_rotation();
                        }).Trimmed(1.5);
  ExpectWithin(motion, kWalkingLimits);
  EXPECT_LT(Degrees(ToEigen(motion.poses.back().root().rotation()), Turn(240, {0, 1, 0})), 3);
}

TEST(WalkingTest, ItIsOneMotionAtAnyRate) {
  const auto at = [](double hz) {
    return Follow(Walkers()[0].rig, {.seconds = 3, .speed = 1.3, .hz = hz});
  };
  const Motion fast = at(120);
  ExpectWithin(fast.Trimmed(1), kWalkingLimits);
  EXPECT_LT(MeanGap(at(30), fast, "head"), 1.5);
  EXPECT_LT(MeanGap(at(30), fast, "leftFoot"), 8);
}

// The root that a game would give a capture: under its hips and facing as they do, both smoothed.
Motion FollowCapture(const v1::Rig& rig, const Motion& real) {
  const auto body = JudgedBody::Of(rig);
  const auto reach = static_cast<int>(0.35 * real.hz);
  const auto last = static_cast<int>(real.poses.size()) - 1;
  const PlayOptions options = {
      .seconds = (last + 1 - 2 * reach) / real.hz, .hz = real.hz, .terrain = Flat()};
  return Play(rig, options, [&](double, size_t index, v1::SessionUpdate& update) {
    Eigen::Vector3d place = Eigen::Vector3d::Zero();
    Eigen::Vector3d across = Eigen::Vector3d::Zero();
    for (int i = -reach; i <= reach; ++i) {
      const WorldPose& pose = real.poses[static_cast<int>(index) + reach + i];
      const double weight = (reach + 1.0 - std::abs(i)) / ((reach + 1) * (reach + 1));
      place += weight * pose.At("hips");
      across += weight * (pose.At("leftUpperLeg") - pose.At("rightUpperLeg"));
    }
    place.y() = 0;
    *update.mutable_root() =
        body->Root(place * body->size / real.body().size,
                   std::atan2(-across.z(), across.x()) * 180 / std::numbers::pi);
  });
}

TEST(WalkingTest, OnThePathsOfCapturesItsFeetSlideLessThanThePersons) {
  if (!HasCaptures()) GTEST_SKIP() << "the public models are absent";
  for (const char* name : {"B1_StandToWalk", "B9_WalkToTurnLeft90", "B15_WalkTurnAround",
                           "B6_WalkBackwards", "B23_SideStepRight"}) {
    SCOPED_TRACE(name);
    const Motion real = ReadCapture(name);
    ForEachWalker([&](const v1::Rig& rig) {
      const Measures measures = Measure(FollowCapture(rig, real).Trimmed(0.7));
      EXPECT_THAT(Faults(measures, kWalkingLimits), IsEmpty());
      EXPECT_LT(measures.slide, 3);
    });
  }
}

TEST(WalkingTest, ARootThatJittersTakesNoSteps) {
  std::mt19937 random(3);
  const Motion motion =
      Follow(Walkers()[0].rig, {.hz = 60}, [&](double, size_t, v1::SessionUpdate& update) {
        *update.mutable_root()->mutable_translation() =
            ToMessage({Uniform(random, -0.015, 0.015), 0, Uniform(random, -0.015, 0.015)});
      });
  EXPECT_LT(LongestMove(motion.Trimmed(1), {"leftFoot", "rightFoot"}), 0.5);
}

TEST(WalkingTest, ABodyStaysWholeAtAnySpeedAndThroughATeleport) {
  const v1::Rig& rig = Walkers()[0].rig;
  for (const double speed : {9.0, 40.0, 1e6}) {
    const Measures measures = Measure(Follow(rig, {.seconds = 2, .speed = speed}));
    EXPECT_LT(measures.depth, kRunningLimits.depth) << speed;
    EXPECT_LT(measures.knee_backward, kRunningLimits.knee_backward) << speed;
    EXPECT_GT(measures.leg_gap, kRunningLimits.leg_gap) << speed;
  }
  for (const bool says_so : {true, false}) {
    const Motion motion =
        Follow(rig, {.speed = 1.3}, [&](double seconds, size_t index, v1::SessionUpdate& update) {
          if (seconds > 2.01) update.mutable_root()->mutable_translation()->set_x(70);
          update.set_teleport(says_so && index == 60);
        });
    ExpectWithin(motion.Trimmed(2), kWalkingLimits);
  }
}

TEST(WalkingTest, AFoxWalksTurnsAndStopsOnAHillWithItsPawsPlanted) {
  if (!HasPublicBodies()) GTEST_SKIP() << "the public models are absent";
  const v1::Rig fox = With(ReadRig(AssetPath("Fox.glb"), {.scale = 0.01}).value().rig, R"({
      "animator": {"states": [{"locomotion": {}}]},
      "sets": [{"solvers": [{"grounder": {"legs": [
          {"root": "b_RightUpperArm_06", "tip": "b_RightHand_08"},
          {"root": "b_LeftUpperArm_09", "tip": "b_LeftHand_011"},
          {"root": "b_LeftLeg01_015", "tip": "b_LeftFoot01_017"},
          {"root": "b_RightLeg01_019", "tip": "b_RightFoot01_021"}]}}]}]})");
  const Motion motion = Follow(fox, {.seconds = 7.5,
                                     .speed = [](double t) { return 0.6 * Eased(t, 5, 4); },
                                     .facing = [](double t) { return 130 * Eased(t, 1, 5); },
                                     .hz = 60,
                                     .terrain = Slope(14)})
                            .Trimmed(1);
  const WorldPose rest(JudgedBody::Of(fox));
  for (const char* paw :
       {"b_RightHand_08", "b_LeftHand_011", "b_LeftFoot02_018", "b_RightFoot02_022"}) {
    SCOPED_TRACE(paw);
    const auto lift = [&](size_t i) {
      return motion.Height(motion.poses[i].At(paw)) - 100 * rest.At(paw).y();
    };
    constexpr size_t kWalking = 180;
    size_t planted = 0;
    double highest = 0;
    for (size_t i = 1; i < kWalking; ++i) {
      planted +=
          (motion.poses[i].At(paw) - motion.poses[i - 1].At(paw)).norm() * motion.hz < 0.05 &&
          lift(i) < 1;
      highest = std::max(highest, lift(i));
      EXPECT_GT(lift(i), -0.5);
    }
    EXPECT_GT(planted, 2 * kWalking / 5);  // The clip has each down for under a third.
    EXPECT_GT(highest, 1.5);
    EXPECT_NEAR(lift(motion.poses.size() - 1), 0, 0.6);
    EXPECT_LT(LongestMove(motion.Trimmed(6), {paw}), 0.02);
  }
}

}  // namespace
}  // namespace sinew::test
