// Walks and runs, over slopes and stairs, with and without the lock.
#include "tests/support/motion/gaits.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numbers>
#include <random>

#include "tests/support/crowd.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using testing::IsEmpty;

const Gait& MannequinWalk() { return GaitNamed("mannequin walk"); }

// The largest second difference of an ankle's height, over 1/30 s.
double FootPop(const Motion& motion) {
  const auto span = static_cast<size_t>(std::max(std::round(motion.hz / 30), 1.0));
  double pop = 0;
  for (const char* foot : {"leftFoot", "rightFoot"}) {
    const auto height = [&](size_t i) { return motion.poses[i].At(foot).y() / motion.body().cm; };
    for (size_t i = 0; i + 2 * span < motion.poses.size(); ++i) {
      pop = std::max(pop, std::abs(height(i) - 2 * height(i + span) + height(i + 2 * span)));
    }
  }
  return pop;
}

// From the pelvis's lowest over the ground to its highest.
double Bob(const Motion& motion) {
  std::vector<double> heights;
  for (const WorldPose& pose : motion.poses) heights.push_back(motion.Height(pose.At("hips")));
  return std::ranges::max(heights) - std::ranges::min(heights);
}

double KneeTurnInATick(const Motion& motion) {
  double most = 0;
  for (size_t i = 1; i < motion.poses.size(); ++i) {
    for (const Side side : kSides) {
      most = std::max(most, std::abs(motion.poses[i].KneeDegrees(side) -
                                     motion.poses[i - 1].KneeDegrees(side)));
    }
  }
  return most;
}

// The farthest that a toe gets from where it came down, while it is down in `free`.
double ToeDrag(const Motion& motion, const Motion& free) {
  double drag = 0;
  for (const Side side : kSides) {
    std::optional<Eigen::Vector3d> landed;
    for (size_t i = 0; i < motion.poses.size(); ++i) {
      const Eigen::Vector3d toe = motion.poses[i].Sole(side).toe;
      if (free.Height(free.poses[i].Sole(side).toe) >= 0.3) {
        landed.reset();
        continue;
      }
      landed = landed.value_or(toe);
      drag = std::max(drag, (toe - *landed).norm() / motion.body().cm);
    }
  }
  return drag;
}

// The mean height of the hips over the root.
double HipHeight(const Motion& motion) {
  double sum = 0;
  for (const WorldPose& pose : motion.poses)
    sum += pose.At("hips").y() - pose.root().translation().y();
  return sum / static_cast<double>(motion.poses.size()) / motion.body().cm;
}

// A clip that fails the judge on a level floor has nothing in hand, and a course does cost it
// something: docs/motion.md says why. Its feet must still stay out of the ground, and its knees and
// trunk be no worse.
Measures Tolerated(const Gait& gait, const Course& course) {
  Measures limits = LimitsFor(gait, course);
  limits.depth = 0.5;
  if (Faults(gait.own, *gait.limits).empty()) return limits;
  // A foot no longer sinks, and one that leaves the ground must take up the root's climb.
  const double grade = course.has_stairs()
                           ? course.rise / course.tread
                           : std::tan(course.slope_degrees * std::numbers::pi / 180);
  limits.leg_leap += gait.own.depth + 100 * gait.speed / gait.size * grade / 30;
  if (grade == 0) return limits;
  limits.slide *= 1.1;
  limits.planted = std::min(0.8 * limits.planted, limits.planted - 3);
  limits.jerk *= 1.05;
  return limits;
}

void ExpectEveryCourseToPass(const std::string& body) {
  for (const Gait& gait : Gaits()) {
    if (gait.body != body) continue;
    for (const Course& course : Courses()) {
      for (const bool lock : {false, true}) {
        EXPECT_THAT(Faults(Measure(Travel(gait, course, {.lock = lock})), Tolerated(gait, course)),
                    IsEmpty())
            << gait.Name() << ", " << course.name << (lock ? ", locked" : "");
      }
    }
  }
}

TEST(GaitsTest, TheMannequinPassesTheJudgeOnEveryCourse) { ExpectEveryCourseToPass("mannequin"); }

TEST(GaitsTest, PublicBodiesPassTheJudgeOrStayNearWhatTheirClipsScore) {
  if (!HasPublicBodies()) GTEST_SKIP() << "no public models";
  for (const char* body : {"Rogue", "CesiumMan", "Quaternius"}) ExpectEveryCourseToPass(body);
}

TEST(StairsTest, FeetClearAnyFlightAtAnyPaceRateAndAngle) {
  std::mt19937 random(17);
  for (int trial = 0; trial < 24; ++trial) {
    const Course course = {.down = trial % 2 == 1,
                           .rise = Uniform(random, 0.12, 0.19),
                           .tread = Uniform(random, 0.27, 0.36),
                           .stood = Chance(random, 0.5)};
    const TravelOptions options = {.lock = Chance(random, 0.3),
                                   .hz = std::array{30.0, 60.0, 90.0}[trial % 3],
                                   .pace = Uniform(random, 0.5, 1.05),
                                   .askew_degrees = Uniform(random, -40, 40),
                                   .start = Uniform(random, 0, 1)};
    SCOPED_TRACE(trial);
    const Motion motion = Travel(MannequinWalk(), course, options);
    const Measures measures = Measure(motion);
    EXPECT_THAT(Faults(measures, LimitsFor(MannequinWalk(), course)), IsEmpty());
    EXPECT_LT(measures.depth, 0.5);
    EXPECT_LT(FootPop(motion), 10);
  }
}

TEST(StairsTest, AClimbersFootStaysOnItsTreadUntilTheOtherLands) {
  std::mt19937 random(3);
  constexpr int kTrials = 16;
  double planted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Course course = {.rise = Uniform(random, 0.13, 0.19),
                           .tread = Uniform(random, 0.27, 0.34),
                           .stood = trial % 2 == 0};
    const TravelOptions options = {
        .hz = 60, .pace = Uniform(random, 0.7, 1.05), .start = Uniform(random, 0, 1)};
    planted += Measure(Travel(MannequinWalk(), course, options)).planted / kTrials;
  }
  EXPECT_GT(planted, 94);
}

TEST(StairsTest, AClimbIsTheSameMotionAtAnyRate) {
  for (const char* name : {"slope up", "stairs up", "stairs down"}) {
    const Motion fast = Travel(MannequinWalk(), CourseNamed(name), {.hz = 120});
    for (const double hz : {30, 60}) {
      const Motion slow = Travel(MannequinWalk(), CourseNamed(name), {.hz = hz});
      EXPECT_LT(MeanGap(slow, fast, "head"), 2) << name << " " << hz;
      EXPECT_LT(MeanGap(slow, fast, "leftFoot"), 2) << name << " " << hz;
    }
  }
}

TEST(StairsTest, ThePelvisHoldsTheSameHeightAtAnyRateWhereverTheStepsFall) {
  std::mt19937 random(5);
  std::vector<double> gaps;
  for (int trial = 0; trial < 8; ++trial) {
    const Course course = {.down = trial % 2 == 1, .rise = 0.17, .tread = 0.3, .stood = trial < 4};
    TravelOptions options = {.pace = Uniform(random, 0.6, 1), .start = Uniform(random, 0, 1)};
    const Motion slow = Travel(MannequinWalk(), course, options);
    options.hz = 120;
    gaps.push_back(MeanGap(slow, Travel(MannequinWalk(), course, options), "head"));
  }
  // A foot that comes down on an edge may take either tread, and then the motions do differ.
  std::ranges::sort(gaps);
  EXPECT_LT(gaps[4], 1);
}

TEST(StairsTest, ATrailingFootPushesOffRatherThanPullTheBodyIntoACrouch) {
  const double level = HipHeight(Travel(MannequinWalk(), {}));
  EXPECT_GT(HipHeight(Travel(MannequinWalk(), CourseNamed("stairs up"))), level - 7);
}

// The rogue's feet swing too far, and come back by half a tread once they are down.
TEST(StairsTest, AFootThatItsClipDragsBackStaysOnItsTread) {
  if (!HasPublicBodies()) GTEST_SKIP() << "no public models";
  const Gait& gait = GaitNamed("Rogue Walking_A");
  for (const double start : {0.0, 0.1, 0.2}) {
    const Motion motion = Travel(gait, CourseNamed("stairs up"), {.start = start});
    EXPECT_GT(Measure(motion).planted, gait.own.planted) << start;
  }
}

TEST(StairsTest, AStandingRootRidesThemAsARamp) {
  for (const char* name : {"stairs up", "stairs down"}) {
    for (const double hz : {30, 120}) {
      const Motion motion = Travel(MannequinWalk(), CourseNamed(name), {.hz = hz});
      const auto span = static_cast<size_t>(hz / 30);
      const auto root = [&](size_t i) { return ToEigen(motion.poses[i].root().translation()); };
      for (size_t i = 0; i + 2 * span < motion.poses.size(); ++i) {
        ASSERT_LT((root(i) - 2 * root(i + span) + root(i + 2 * span)).norm(), 0.025) << i;
        ASSERT_LT(std::abs(motion.Height(root(i))), 13) << i;
      }
    }
  }
}

TEST(SlopesTest, KneesDoNotSnapStraightAndThePelvisDoesNotBob) {
  const Motion level = Travel(MannequinWalk(), {}, {.hz = 60}).Trimmed(0.7);
  for (const double degrees : {8, 20}) {
    for (const bool down : {false, true}) {
      const Motion motion =
          Travel(MannequinWalk(), {.down = down, .slope_degrees = degrees}, {.hz = 60})
              .Trimmed(0.7);
      EXPECT_EQ(Measure(motion).knees_locked, 0);
      EXPECT_LT(KneeTurnInATick(motion), KneeTurnInATick(level) + 8);
      EXPECT_LT(Bob(motion), Bob(level) + 4);
    }
  }
}

TEST(LockTest, AtTheClipsPaceAToeIsNotDragged) {
  for (const double hz : {30, 60, 144}) {
    const Motion free = Travel(MannequinWalk(), {}, {.hz = hz});
    const Motion locked = Travel(MannequinWalk(), {}, {.lock = true, .hz = hz});
    EXPECT_LT(ToeDrag(locked, free), ToeDrag(free, free) + 1) << hz;
  }
}

TEST(LockTest, OffTheClipsPaceFeetNeitherSlideNorPop) {
  for (const double haste : {0.8, 1.2}) {
    for (const double hz : {30, 120}) {
      TravelOptions options = {.hz = hz, .haste = haste, .askew_degrees = 130};
      EXPECT_GT(Measure(Travel(MannequinWalk(), {}, options)).slide, 15);
      options.lock = true;
      const Measures locked = Measure(Travel(MannequinWalk(), {}, options));
      EXPECT_THAT(Faults(locked, kWalkingLimits), IsEmpty()) << haste << " " << hz;
      EXPECT_LT(locked.slide, 3) << haste << " " << hz;
    }
  }
}

}  // namespace
}  // namespace sinew::test
