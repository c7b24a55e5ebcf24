#include "client/importers/mannequin.h"

#include <gtest/gtest.h>

#include "solvers/rig/check.h"
#include "tests/support/oracle.h"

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

}  // namespace
}  // namespace sinew::test
