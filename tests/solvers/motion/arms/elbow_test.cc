// Where an arm puts its elbow.
#include "sinew/importers.h"
#include "tests/solvers/motion/arms/arm_cases.h"
#include "tests/support/crowd.h"
#include "tests/support/figures.h"
#include "tests/support/motion/captures.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

// From the line between the shoulder and the wrist, to the elbow.
Vector3d ElbowSide(const JudgedArm& arm, const WorldPose& pose) {
  const Vector3d line = (pose.At(arm.hand) - pose.At(arm.shoulder)).normalized();
  const Vector3d upper = pose.At(arm.elbow) - pose.At(arm.shoulder);
  return upper - line * line.dot(upper);
}

TEST(ElbowTest, IsNearTheRealOneInCapturesThatItWasNotFittedTo) {
  if (!HasCaptures()) GTEST_SKIP() << "the ACCAD captures are absent";
  for (const bool with_rotations : {false, true}) {
    const ElbowError error = MeasureElbowError(HeldOutCaptures(), with_rotations);
    EXPECT_LT(error.mean, 4.2);
    EXPECT_LT(error.percentile_95, 10);
  }
}

TEST(ElbowTest, PointsAsAPersonsDoesWhereTheCapturesDoNotGo) {
  // The hand's place and the elbow's side, each outward, up and forward.
  const std::pair<Vector3d, Vector3d> postures[] = {
      {{-0.55, -0.1, 0.4}, {0.3, -0.8, 0.9}},   // On the far shoulder.
      {{0, 0.87, 0.1}, {1, 0, 0.55}},           // Overhead.
      {{-0.27, 0.5, 0}, {1, 0.4, 0.5}},         // On the head.
      {{0.55, 0.45, 0.1}, {0.7, -1, 0.1}},      // Waving.
      {{-0.2, -0.7, -0.35}, {1, 0, -0.7}},      // In the small of the back.
      {{0.1, -0.63, -0.55}, {0.6, 0.6, -0.7}},  // Swung back.
  };
  ForEachArm([&](const ArmCase& each) {
    for (const auto& [hand, side] : postures) {
      const Vector3d place = each.arm.Place(hand);
      const WorldPose pose = each.Reach(place);
      const Vector3d line = (place - pose.At(each.arm.shoulder)).normalized();
      const Vector3d way = each.arm.Place(side) - each.arm.Place(Vector3d::Zero());
      EXPECT_LT(Degrees(ElbowSide(each.arm, pose), way - line * line.dot(way)), 40)
          << hand.transpose();
    }
  });
}

TEST(ElbowTest, StaysOutOfTheTrunk) {
  ForEachArm([](const ArmCase& each) {
    const double width =
        (each.arm.rest.At("leftUpperArm") - each.arm.rest.At("rightUpperArm")).norm() /
        each.arm.length;
    // Hands close to the chest, the belly and the back.
    const Motion motion =
        Play(each.rig, {.seconds = 0.6, .state = each.idle},
             [&](double, size_t index, v1::SessionUpdate& update) {
               const auto across = static_cast<double>(index % 6) / 5;
               const auto down = static_cast<double>(index / 6 % 5);
               const Vector3d front(-0.8 * width * across, -0.05 - 0.13 * down, 0.1 + 0.3 * width);
               const Vector3d back(-0.5 * width * across, -0.6, -0.15 - 0.3 * width);
               each.Aim(update, each.arm.Place(index < 30 ? front : back));
             });
    for (size_t i = 0; i < motion.poses.size(); ++i) EXPECT_EQ(ArmInTrunk(motion.poses[i]), 0) << i;
  });
}

TEST(ElbowTest, IsSteadyOverheadWhileTheBodyWalks) {
  ForEachArm([](const ArmCase& each) {
    for (const Vector3d& offset : {Vector3d(-0.15, 0.65, 0.27), Vector3d(0.1, 0.7, -0.05)}) {
      const Vector3d place = each.arm.Place(offset);
      const Motion motion =
          Play(each.rig, {.state = each.walk},
               [&](double, size_t, v1::SessionUpdate& update) { each.Aim(update, place); });
      // The elbow cannot be steadier than the shoulder that it hangs from.
      EXPECT_LT(LongestMove(motion, {each.arm.elbow}),
                0.2 + 2.5 * LongestMove(motion, {each.arm.shoulder}));
      EXPECT_LT(LargestTurn(motion, {each.arm.shoulder}), 6);
    }
  });
}

TEST(ElbowTest, NeverFlipsOrEntersTheTrunkOnATourOfTheWholeReach) {
  ForEachArm([](const ArmCase& each) {
    const Motion motion = SweepReach(each.rig, each.arm.side, {.seconds = 6, .state = each.idle});
    EXPECT_LT(each.LongestElbowMove(motion), 4);
    EXPECT_LT(LargestTurn(motion, {each.arm.shoulder, each.arm.elbow, each.arm.hand}), 10);
    EXPECT_EQ(Measure(motion).arm_in_trunk, 0);
  });
}

// A hand's path in any direction but through the shoulder blade, at two thirds of its reach or so.
Vector3d Wander(const Vector3d& from, const Vector3d& to, double distance, double part) {
  // Stereographic coordinates, in which every straight path avoids that direction.
  const Vector3d middle = Vector3d(1, 0, 1).normalized();
  const auto flat = [&](const Vector3d& v) -> Vector3d {
    const Vector3d across = v - middle * v.dot(middle);
    return across.normalized() * std::min(across.norm() / (1 + v.dot(middle)), 1.9);
  };
  const Vector3d point = flat(from) + (flat(to) - flat(from)) * part;
  return (2 * point + middle * (1 - point.squaredNorm())) / (1 + point.squaredNorm()) * distance;
}

TEST(ArmPropertyTest, ASmoothTargetGivesASmoothArmAtAnyWeight) {
  ForEachArm([](const ArmCase& each) {
    ForSeeds(10, [&](std::mt19937& random) {
      const Vector3d from = RandomDirection(random);
      const Vector3d to = RandomDirection(random);
      const double distance = Uniform(random, 0.5, 0.85);
      const double weight = std::min(Uniform(random, 0.2, 1.6), 1.0);
      const Motion motion =
          Play(each.rig, {.seconds = 0.5, .hz = 240, .state = each.walk},
               [&](double t, size_t, v1::SessionUpdate& update) {
                 update.set_global_weight(static_cast<float>(weight));
                 each.Aim(update, each.arm.Place(Wander(from, to, distance, 2 * t)));
               });
      EXPECT_LT(each.LongestElbowMove(motion), 4);
      EXPECT_LT(LargestTurn(motion, {each.arm.shoulder, each.arm.elbow}), 10);
    });
  });
}

TEST(ArmPropertyTest, TheMotionIsTheSameAt30And60And120Hz) {
  ForEachArm([](const ArmCase& each) {
    const auto sweep = [&](double hz) {
      return SweepReach(each.rig, each.arm.side, {.seconds = 0.5, .hz = hz, .state = each.walk});
    };
    const Motion slow = sweep(30);
    for (const double hz : {60, 120}) EXPECT_LT(MeanGap(slow, sweep(hz), each.arm.elbow), 0.05);
  });
}

TEST(ArmPropertyTest, ARisingWeightTakesTheArmSmoothlyToItsTarget) {
  ForEachArm([](const ArmCase& each) {
    // From a swinging arm, each of these is about half a turn of the shoulder.
    for (const Vector3d& offset : {Vector3d(0, 0.9, 0), Vector3d(0.1, 0.75, -0.35)}) {
      const Motion motion =
          Play(each.rig, {.state = each.walk}, [&](double t, size_t, v1::SessionUpdate& update) {
            update.set_global_weight(static_cast<float>(t));
            each.Aim(update, each.arm.Place(offset));
          });
      EXPECT_LT(LargestTurn(motion, {each.arm.shoulder, each.arm.elbow}), 9);
      EXPECT_EQ(Measure(motion).arm_in_trunk, 0);
    }
  });
}

TEST(ArmStyleTest, ATargetAtTheHandsOwnPlaceChangesNothing) {
  ForEachArm([](const ArmCase& each) {
    const PlayOptions options = {.hz = 20, .state = each.walk};
    const Motion own = Play(each.plain, options);
    for (const bool turned : {false, true}) {
      const Motion motion =
          Play(each.rig, options, [&](double, size_t i, v1::SessionUpdate& update) {
            const WorldPose& pose = own.poses[i];
            each.Aim(update, pose.At(each.arm.hand),
                     turned ? std::optional(pose.Rotation(each.arm.hand)) : std::nullopt);
          });
      for (size_t i = 0; i < own.poses.size(); ++i) {
        for (const std::string& bone : {each.arm.shoulder, each.arm.elbow, each.arm.hand}) {
          EXPECT_LT(each.Cm(motion.poses[i].At(bone), own.poses[i].At(bone)), 0.05) << bone;
          EXPECT_LT(Degrees(motion.poses[i].Rotation(bone), own.poses[i].Rotation(bone)), 0.2)
              << bone;
        }
      }
    }
  });
}

TEST(ArmStyleTest, ANearbyTargetKeepsAnElbowThatTheAnimationHoldsHigh) {
  for (const char* solver : {"humanoid", "whole_body"}) {
    Puppet puppet(WithSolver(Figure(), solver));
    const Oracle own =
        puppet
            .Update(R"({"pose": {"named": {"leftLowerArm": {"rotation": )" +
                    Json(Turn(-100, {0, 1, 0})) + R"(}, "leftUpperArm": {"rotation": )" +
                    Json(Turn(25, {0, 0, 1}) * Turn(-40, {0, 1, 0})) + "}}}}")
            .pose();
    const auto side = [](const Oracle& pose) {
      return Bend(pose, "leftUpperArm", "leftLowerArm", "leftHand");
    };
    const Vector3d place = own.Position("leftHand") + Vector3d(0.03, -0.03, 0.03);
    EXPECT_LT(Degrees(side(puppet.Aim("leftHand", place).pose()), side(own)), 12);
    // Without that animation, the elbow hangs.
    EXPECT_GT(Degrees(side(Puppet(WithSolver(Figure(), solver)).Aim("leftHand", place).pose()),
                      side(own)),
              40);
  }
}

TEST(ElbowTest, AWholeBodyDoesNotTiltToReachItsFarHip) {
  ForEachArm([](const ArmCase& each) {
    const auto shoulders = [](const WorldPose& pose) {
      return (pose.At("leftUpperArm") - pose.At("rightUpperArm")).normalized().eval();
    };
    EXPECT_LT(std::abs(shoulders(each.Reach(each.arm.Place({-0.6, -0.55, 0.4}))).y()), 0.15);
  });
}

TEST(ElbowTest, BendsForwardEvenIfItComesInJustPastStraight) {
  Puppet puppet(WithSolver(Figure(), "humanoid"));
  puppet.Update(R"({"pose": {"named": {"leftLowerArm": {"rotation": )" + Json(Turn(4, {0, 1, 0})) +
                "}}}}");
  const Oracle pose = puppet.Aim("leftHand", {0.72, 1.43, 0}).pose();
  EXPECT_GT((pose.LocalRotation("leftLowerArm") * Vector3d::UnitX()).z(), 0.5);
}

TEST(ElbowTest, APoleDecidesIt) {
  Puppet puppet(WithSolver(Mannequin(), "humanoid", R"("left_hand": {"pole": "elbow"})"));
  const Vector3d place(0.18, 1.44, 0.35);
  const Oracle free = puppet.Aim("leftHand", place).pose();
  EXPECT_LT(Bend(free, "leftUpperArm", "leftLowerArm", "leftHand").y(), -0.1);
  for (const Vector3d& way : {Vector3d(0, 1, 0), Vector3d(-1, 0, 0)}) {
    const Oracle pose = puppet.Aim("elbow", place + 5 * way).pose();
    EXPECT_THAT(pose.Position("leftHand"), IsNear(place, 1e-5));
    EXPECT_LT(Degrees(Bend(pose, "leftUpperArm", "leftLowerArm", "leftHand"), way), 3);
  }
}

TEST(ElbowTest, KeepsToAHingeThatTheRigGivesIt) {
  const v1::Rig hinged = With(Figure(), R"({"joints": [{"bone": "leftLowerArm", "hinge": "Y",
      "limit": {"min_degrees": -150, "max_degrees": 0}}]})");
  const Vector3d place(0.1, 1.3, 0.3);
  const std::string update = R"({"targets": {"leftHand": {"position": )" + Json(place) +
                             R"(, "rotation": )" + Json(Turn(-90, {0, 1, 0})) + "}}}";
  const Oracle pose = Puppet(WithSolver(hinged, "humanoid")).Update(update).pose();
  const Oracle free = Puppet(WithSolver(Figure(), "humanoid")).Update(update).pose();
  EXPECT_THAT(pose.Position("leftHand"), IsNear(place, 1e-5));
  EXPECT_THAT(pose.Position("leftLowerArm"), IsNear(free.Position("leftLowerArm"), 1e-4));
  EXPECT_LT(Degrees(pose.Rotation("leftHand"), Turn(-90, {0, 1, 0})), 0.01);
  EXPECT_THAT(Vector3d(pose.LocalRotation("leftLowerArm") * Vector3d::UnitY()), IsAt(0, 1, 0));
}

TEST(ArmGuardTest, TheGuardsAnatomyAcceptsEveryPoseOfTheTourAndOfARoll) {
  ForEachArm([](const ArmCase& each) {
    Motion motion = SweepReach(each.rig, each.arm.side, {.seconds = 1, .state = each.idle});
    for (int roll = -90; roll <= 180; roll += 90) {
      motion.poses.push_back(each.Reach(each.arm.Place({0.1, -0.4, 0.7}), each.arm.Pointing(roll)));
    }
    // A clip may move a model's IK handles, which is no business of the arm's.
    Puppet guarded(With(WithClips(each.plain, {}),
                        R"({"guard": {"rules": {"turn_speed": "OFF", "stretch": "OFF"}}})"));
    for (size_t i = 0; i < motion.poses.size(); ++i) {
      v1::SessionUpdate update;
      *update.mutable_pose() = PoseOf(motion.poses[i].locals());
      for (const v1::Violation& violation : guarded.Update(update).frame().violations()) {
        ADD_FAILURE() << i << ": " << violation.ShortDebugString();
      }
    }
  });
}

}  // namespace
}  // namespace sinew::test
