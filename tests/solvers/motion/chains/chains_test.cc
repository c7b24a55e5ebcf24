// Chains over time: they do not leap, they arrive, and nothing accumulates.
#include <numbers>

#include "tests/support/crowd.h"
#include "tests/support/motion/smooth_paths.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr const char* kLastSolution = R"("startFrom": "LAST_SOLUTION",)";
// In a tick at 60 Hz, for a tail of 125 cm whose target goes round at a degree a tick.
constexpr double kLongestMoveCm = 8;
constexpr double kLargestTurnDegrees = 20;

class TailTest : public testing::TestWithParam<const char*> {
 protected:
  // It stands up along Y, 1.25 long. Every joint has the fields of `joint`.
  static v1::Rig Tail(size_t links, const std::string& joint = "",
                      const std::string& settings = "") {
    v1::Rig rig =
        With(LineOfBones(std::vector<Vector3d>(links, {0, 1.25 / static_cast<double>(links), 0})),
             R"({"sets": [{"solvers": [{"chain": {"target": "t", "method": ")" +
                 std::string(GetParam()) + R"(", )" + settings + R"("tip": "j)" +
                 std::to_string(links) + R"("}}]}]})");
    for (size_t i = 0; i < links && !joint.empty(); ++i) {
      *rig.add_joints() = FromJson<v1::Joint>("{" + joint + "}");
      rig.mutable_joints()->rbegin()->set_bone("j" + std::to_string(i));
    }
    return rig;
  }

  static std::vector<std::string> BonesOf(const v1::Rig& rig) {
    std::vector<std::string> bones;
    for (const v1::Bone& bone : rig.bones()) bones.push_back(bone.name());
    return bones;
  }
};

INSTANTIATE_TEST_SUITE_P(Chain, TailTest, testing::Values("CCD", "FABRIK", "DLS"),
                         [](const auto& test) { return std::string(test.param); });

// A target that starts above the base, and goes round it in 6 s.
struct Lap {
  Vector3d At(double seconds) const {
    const double angle = std::min(seconds, stop_seconds) * std::numbers::pi / 3;
    return plane * Vector3d(radius * std::sin(angle), radius * std::cos(angle), aside);
  }

  Motion Follow(const v1::Rig& rig, double seconds) const {
    return Play(rig, {.seconds = seconds}, [&](double t, size_t, v1::SessionUpdate& update) {
      SetTarget("t", At(t), update);
    });
  }

  double Miss(const Motion& motion, size_t tick) const {
    const Vector3d tip = motion.poses[tick].At(motion.body().names.back());
    return (tip - At(static_cast<double>(tick + 1) / motion.hz)).norm();
  }

  double WorstMiss(const Motion& motion) const {
    double worst = 0;
    for (size_t i = 0; i < motion.poses.size(); ++i) worst = std::max(worst, Miss(motion, i));
    return worst;
  }

  double radius = 0.7;
  double aside = 0;
  Eigen::Quaterniond plane = Eigen::Quaterniond::Identity();
  double stop_seconds = 1e9;
};

TEST_P(TailTest, FollowsATargetRoundItsBaseWithoutALeap) {
  int seed = 0;
  ForSeeds(8, [&](std::mt19937& random) {
    const v1::Rig rig =
        Tail(std::array<size_t, 4>{2, 3, 5, 12}[seed % 4], "", seed == 6 ? kLastSolution : "");
    const Lap lap = {.radius = Uniform(random, 0.4, 1.1),
                     .aside = std::array{0.0, 0.02, 0.1}[seed++ % 3],
                     .plane = Turn(Uniform(random, 0, 360), {0, 1, 0})};
    const Motion motion = lap.Follow(rig, 6.5);
    EXPECT_LT(LongestMove(motion, BonesOf(rig)), kLongestMoveCm);
    EXPECT_LT(LargestTurn(motion, BonesOf(rig)), kLargestTurnDegrees);
    EXPECT_LE(lap.WorstMiss(motion), 0.001);
  });
}

TEST_P(TailTest, ALongTailStaysOnATargetThatHops) {
  ForSeeds(3, [&](std::mt19937& random) {
    Puppet tail(Tail(20));
    const double hop = Uniform(random, 0.1, 0.3);
    Vector3d target(0, 1, 0);
    for (int tick = 0; tick < 100; ++tick) {
      target += hop * RandomDirection(random);
      target *= std::min(1.0, 1.2 / target.norm());
      ASSERT_THAT(tail.Aim("t", target).Position("j20"), IsNear(target, 0.001)) << tick;
    }
  });
}

TEST_P(TailTest, PointsAtATargetOutOfReachWithoutASuddenTwist) {
  const v1::Rig rig = Tail(4);
  const Lap lap = {.radius = 2, .aside = 0.01};
  const Motion motion = lap.Follow(rig, 4);
  EXPECT_LT(LargestTurn(motion, BonesOf(rig)), kLargestTurnDegrees);
  EXPECT_NEAR(lap.WorstMiss(motion), 0.75, 0.001);
}

TEST_P(TailTest, WithinConesOrOnHingesItStaysOnItsTarget) {
  for (const auto& [joint, aside] :
       {std::pair(R"("coneDegrees": 80)", 0.1), {R"("hinge": "Z")", 0.0}}) {
    const v1::Rig rig = Tail(5, joint);
    const Lap lap = {.aside = aside};
    const Motion motion = lap.Follow(rig, 6);
    EXPECT_LT(LongestMove(motion, BonesOf(rig)), kLongestMoveCm) << joint;
    EXPECT_LE(lap.WorstMiss(motion), 0.01) << joint;
  }
}

TEST_P(TailTest, OnHingesItComesToRestOnTheSideThatItKept) {
  const v1::Rig rig = Tail(3, R"("hinge": "Z")");
  const Lap lap = {.radius = 0.5, .stop_seconds = 4};
  const Motion motion = lap.Follow(rig, 8);
  EXPECT_LT(LongestMove(motion.Trimmed(7), BonesOf(rig)), 0.02);
  EXPECT_LE(lap.WorstMiss(motion), 0.001);
}

// No way round keeps the tip on the target.
TEST_P(TailTest, WhereLimitsBarTheWayItSwingsAcrossAndArrives) {
  const bool dls = std::string(GetParam()) == "DLS";
  for (const char* joint : {R"("coneDegrees": 55)",
                            R"("hinge": "Z", "limit": {"minDegrees": -80, "maxDegrees": 80})"}) {
    SCOPED_TRACE(joint);
    const v1::Rig rig = Tail(5, joint, dls ? R"("restarts": 8,)" : R"("iterations": 30,)");
    const Lap lap = {.radius = 0.9, .stop_seconds = 4.5};
    const Motion motion = lap.Follow(rig, 7);
    EXPECT_LE(lap.Miss(motion, motion.poses.size() - 1), 0.001);
    // A robot's arm would rather arrive.
    if (dls && rig.joints(0).has_limit()) continue;
    EXPECT_LT(LongestMove(motion, BonesOf(rig)), kLongestMoveCm);
  }
}

TEST_P(TailTest, AfterItsLapsItSettlesToTheVeryBitsOfANewSession) {
  for (const char* joint : {"", R"("coneDegrees": 80)"}) {
    const v1::Rig rig = Tail(5, joint);
    const Lap lap = {.aside = 0.02, .stop_seconds = 9.3};
    const Motion fresh = Play(
        rig, {.seconds = 0.02},
        [&](double, size_t, v1::SessionUpdate& update) { SetTarget("t", lap.At(20), update); });
    EXPECT_TRUE(lap.Follow(rig, 12).poses.back().locals() == fresh.poses.back().locals()) << joint;
  }
}

TEST_P(TailTest, ItForgetsItsSideAfterALeapAPauseOrATeleport) {
  const Vector3d right(0.1, -0.7, 0);
  const Vector3d left(-0.1, -0.7, 0);
  const std::string fresh = Bits(Puppet(Tail(5)).Aim("t", left).result().pose());
  EXPECT_NE(Bits(Puppet(Tail(5)).Aim("t", right).Aim("t", left).result().pose()), fresh);
  for (const char* between :
       {R"({"targets": {"t": {"position": {"x": 0.7}}}})", R"({"clearTargets": ["t"]})",
        R"({"globalWeight": 0})", R"({"teleport": true, "clearTargets": ["t"]})"}) {
    Puppet tail(Tail(5));
    tail.Aim("t", right).Update(between);
    tail.Update(R"({"globalWeight": 1, "targets": {"t": {"position": )" + Json(left) + "}}}");
    EXPECT_EQ(Bits(tail.result().pose()), fresh) << between;
  }
}

TEST_P(TailTest, SmoothInputGivesSmoothMotionAtAnyRate) {
  ForSeeds(4, [&](std::mt19937& random) {
    const v1::Rig rig = Tail(3 + random() % 6, Chance(random, 0.5) ? "" : R"("coneDegrees": 100)");
    const Vector3d centre = Turn(Uniform(random, 0, 360), {0, 1, 0}) * Vector3d(0.5, 0.5, 0);
    const Wander target(random, 0.2);
    const Wander sway(random, 0.1);
    ExpectSmoothAtAnyRate(
        rig, {.seconds = 2},
        [&](double t, size_t, v1::SessionUpdate& update) {
          SetTarget("t", centre + target.At(t), update);
          const Vector3d half = sway.At(t);
          *(*update.mutable_pose()->mutable_named())["j1"].mutable_rotation() =
              ToMessage(Eigen::Quaterniond(1, half.x(), half.y(), half.z()).normalized());
        },
        BonesOf(rig), {300, 700, 1});
  });
}

TEST_P(TailTest, HeldBackItGivesTheSameBitsEverywhere) {
  for (const auto& [joint, settings] : {std::pair("", R"("matchRotation": true,)"),
                                        {R"("coneDegrees": 55)", ""},
                                        {R"("coneDegrees": 55)", kLastSolution},
                                        {R"("hinge": "Z")", ""}}) {
    ExpectSameBitsEverywhere(
        Tail(4, joint, std::string(settings) + R"("iterations": 12,)"),
        [](std::mt19937& random, int) {
          v1::SessionUpdate update;
          const double distance = Chance(random, 0.1) ? 1.3 : 0.7;
          SetTarget("t", Vector3d(0, -distance, 0) + 0.05 * RandomDirection(random), update);
          if (Chance(random, 0.3)) (*update.mutable_targets())["t"].mutable_rotation()->set_w(1);
          update.set_global_weight(Chance(random, 0.1) ? 0 : 1);
          return update;
        },
        {.sessions = 20, .ticks = 5});
  }
}

}  // namespace
}  // namespace sinew::test
