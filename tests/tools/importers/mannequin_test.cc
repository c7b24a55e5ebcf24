#include "sinew/importers/mannequin.h"

#include <gtest/gtest.h>

#include "sinew/engine/check.h"
#include "solvers/base/names.h"
#include "tests/support/messages.h"
#include "tests/support/oracle.h"
#include "tests/tools/importers/playing.h"

namespace sinew::test {
namespace {

TEST(MannequinTest, IsARigOf22BonesWithNoProblems) {
  EXPECT_EQ(Mannequin().bones_size(), 22);
  EXPECT_EQ(CheckRig(Mannequin()).problems_size(), 0);
}

TEST(MannequinTest, StandsOnTheOriginAndMirrorsLeftToRight) {
  const Oracle body(Mannequin());
  EXPECT_NEAR(body.Position("leftToes").y(), 0.02, 1e-9);
  EXPECT_NEAR(body.Position("head").y(), 1.58, 1e-9);
  for (const std::string bone : {"Shoulder", "LowerArm", "Hand", "LowerLeg", "Toes"}) {
    const Eigen::Vector3d left = body.Position("left" + bone);
    EXPECT_GT(left.x(), 0);
    EXPECT_EQ(body.Position("right" + bone), Eigen::Vector3d(-left.x(), left.y(), left.z()));
  }
}

TEST(MannequinTest, ElbowsPointBackAndKneesAndToesForward) {
  const Oracle body(Mannequin());
  EXPECT_LT(body.Position("leftLowerArm").z(), body.Position("leftHand").z());
  EXPECT_GT(body.Position("leftLowerLeg").z(), body.Position("leftFoot").z());
  EXPECT_GT(body.Position("leftToes").z(), body.Position("leftFoot").z());
}

// A mannequin's pose, so far through a clip.
Oracle MannequinAt(const std::string& clip, double part) {
  static const v1::Rig* const kRig = new v1::Rig(Mannequin());
  return Played(*kRig, clip, part * ClipCalled(*kRig, clip).seconds());
}

TEST(MannequinTest, EveryClipEndsAsItStarts) {
  const v1::Rig rig = Mannequin();
  ASSERT_EQ(rig.clips_size(), 5);
  for (const v1::Clip& clip : rig.clips()) {
    const Oracle start = MannequinAt(clip.name(), 0);
    const Oracle end = MannequinAt(clip.name(), 1);
    for (const char* tip : {"head", "leftHand", "muzzle", "leftToes", "rightToes"}) {
      EXPECT_TRUE(start.World(tip).isApprox(end.World(tip), 1e-6)) << clip.name() << " " << tip;
    }
  }
}

TEST(MannequinTest, FeetStayAboveTheFloorAndKneesBendForward) {
  for (const char* clip : {"idle", "walk", "run"}) {
    for (int step = 0; step < 23; ++step) {
      SCOPED_TRACE(testing::Message() << clip << " " << step);
      const Oracle body = MannequinAt(clip, step / 23.0);
      EXPECT_GT((body.World("leftFoot") * Eigen::Vector3d(0, -0.08, -0.05)).y(), -0.005);
      EXPECT_GT(body.Position("leftToes").y(), 0.015);
      EXPECT_GT(body.LocalRotation("leftLowerLeg").x(), -0.03);
      EXPECT_LT(body.Position("rightLowerArm").y(), 1.3);
    }
  }
}

TEST(MannequinTest, APlantedFootKeepsPaceWithTheFloorAndTheGaitsAreInPhase) {
  for (const auto& [clip, stride] : {std::pair("walk", 1.25 * 1), std::pair("run", 3.5 * 0.7)}) {
    for (const auto& [toes, middle] : {std::pair("leftToes", 0.0), std::pair("rightToes", 0.5)}) {
      const Eigen::Vector3d planted = MannequinAt(clip, middle).Position(toes);
      EXPECT_NEAR(planted.y(), 0.02, 0.003);
      for (const double later : {0.04, 0.09, 0.14}) {
        const Eigen::Vector3d moved = MannequinAt(clip, middle + later).Position(toes) - planted;
        EXPECT_LT((moved - Eigen::Vector3d(0, 0, -stride * later)).norm(), 0.005) << clip;
      }
    }
  }
}

TEST(MannequinTest, TheAttackAimsAheadWithTheLeftHandOnTheForegrip) {
  for (int step = 0; step <= 23; ++step) {
    const Oracle body = MannequinAt("attack", step / 23.0);
    EXPECT_LT(body.Distance("leftHand", "foregrip"), 0.003) << step;
    EXPECT_LT(body.Rotation("leftHand").angularDistance(body.Rotation("foregrip")), 0.02) << step;
  }
  const auto barrel = [](double part) -> Eigen::Vector3d {
    return MannequinAt("attack", part).Rotation("muzzle") * Eigen::Vector3d::UnitZ();
  };
  EXPECT_LT(barrel(0).y(), -0.4);
  EXPECT_LT((barrel(0.45) - Eigen::Vector3d::UnitZ()).norm(), 0.005);
  EXPECT_GT(barrel(0.55).y(), 0.1);
}

TEST(MannequinTest, TheLeanStartsUprightAndGoesLeft) {
  EXPECT_EQ(MannequinAt("lean", 0).Position("head").x(), 0);
  EXPECT_GT(MannequinAt("lean", 0.5).Position("head").x(), 0.1);
}

TEST(MannequinTest, IsSmallAndTheSameOnEveryMachine) {
  EXPECT_LT(Mannequin().ByteSizeLong(), 24'000U);
  EXPECT_EQ(NameHash(Bits(Mannequin())), 0x9A8BEEA2B19C0782U);
}

}  // namespace
}  // namespace sinew::test
