// The judge itself: real people pass it, and each fault that it is for does not.

#include <gmock/gmock.h>

#include "sinew/importers.h"
#include "tests/support/motion/captures.h"
#include "tests/support/motion/measures.h"
#include "tests/support/oracle.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::Contains;
using testing::IsEmpty;
using testing::StartsWith;

TEST(JudgeTest, RealPeopleAreWithinTheLimits) {
  if (!HasCaptures()) GTEST_SKIP() << "the ACCAD captures are absent";
  for (const auto& [kind, limits, captures] : CaptureKinds()) {
    for (const std::string& name : captures) {
      EXPECT_THAT(Faults(MeasureCapture(name), *limits), IsEmpty()) << name;
    }
  }
}

// The mannequin's walk, with its root at `place(seconds)`.
Measures WalkAt(const std::function<Vector3d(double)>& place, const Terrain& terrain = {}) {
  const v1::Rig rig = Mannequin();
  return Measure(Play(rig, {.seconds = 3, .state = "walk", .terrain = terrain},
                      [&](double t, size_t, v1::SessionUpdate& update) {
                        *update.mutable_root()->mutable_translation() = ToMessage(place(t));
                      }));
}

TEST(JudgeTest, AWalkAtItsOwnPacePasses) {
  EXPECT_THAT(Faults(WalkAt([](double t) { return Vector3d(0, 0, 1.25 * t); }), kWalkingLimits),
              IsEmpty());
}

TEST(JudgeTest, MeasuresHowMuchTooFastARootGoes) {
  EXPECT_NEAR(WalkAt([](double t) { return Vector3d(0, 0, 1.5 * t); }).slide, 25, 4);
}

TEST(JudgeTest, SeesABodyThatHoversOrSinks) {
  EXPECT_EQ(WalkAt([](double t) { return Vector3d(0, 0.05, 1.25 * t); }).planted, 0);
  EXPECT_NEAR(WalkAt([](double t) { return Vector3d(0, -0.05, 1.25 * t); }).depth, 5, 0.5);
}

TEST(JudgeTest, SeesFeetInStairsThatTheRootRidesOver) {
  const Measures measures =
      WalkAt([](double t) { return Vector3d(0, 0.17 * (1.25 * t / 0.3 + 0.5), 1.25 * t); },
             Stairs(0.17, 0.3, 20));
  EXPECT_GT(measures.inside, 30);
}

TEST(JudgeTest, APopShowsAsItsOwnSize) {
  const Measures measures =
      WalkAt([](double t) { return Vector3d(t > 1.5 ? 0.06 : 0, 0, 1.25 * t); });
  EXPECT_NEAR(measures.trunk_leap, 6, 0.5);
  EXPECT_THAT(Faults(measures, kWalkingLimits), Contains(StartsWith("jerk")));
}

TEST(JudgeTest, SeesABackwardKneeAndAnArmInTheChest) {
  const std::shared_ptr<const JudgedBody> body = JudgedBody::Of(Mannequin());
  std::vector<BoneTransform> locals = body->rest;
  locals[body->numbers.at("leftLowerLeg")].rotation = Turn(-30, Vector3d::UnitX());
  locals[body->numbers.at("leftUpperArm")].rotation = Turn(-130, Vector3d::UnitZ());
  const WorldPose pose(body, locals, {});
  EXPECT_NEAR(pose.KneeDegrees(Side::kLeft), WorldPose(body).KneeDegrees(Side::kLeft) - 30, 1e-3);
  EXPECT_GT(ArmInTrunk(pose), 5);
  EXPECT_EQ(ArmInTrunk(WorldPose(body)), 0);
}

}  // namespace
}  // namespace sinew::test
