#include <iostream>
#include <numbers>

#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/sanitized.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

// Gives j0 to j<count - 1> each a hinge, a cone with a twist range, or nothing.
void AddRandomJoints(int count, std::mt19937& random, v1::Rig& rig) {
  for (int i = 0; i < count; ++i) {
    if (Chance(random, 0.25)) continue;
    v1::Joint& joint = *rig.add_joints();
    joint.set_bone("j" + std::to_string(i));
    const bool hinge = Chance(random, 0.5);
    v1::Joint::Limit& range = hinge ? *joint.mutable_limit() : *joint.mutable_twist();
    range.set_min_degrees(static_cast<float>(Uniform(random, -170, 0)));
    range.set_max_degrees(static_cast<float>(Uniform(random, 0, 170)));
    *range.mutable_axis() = ToMessage(RandomDirection(random));
    if (!hinge) joint.set_cone_degrees(static_cast<float>(Uniform(random, 10, 120)));
  }
}

void ExpectJointsLegal(const v1::Rig& rig, const Oracle& pose) {
  for (const v1::Joint& joint : rig.joints()) {
    const v1::Joint::Limit& range = joint.has_limit() ? joint.limit() : joint.twist();
    const Eigen::Vector3d axis = ToEigen(range.axis());
    Eigen::Quaterniond turn =
        Oracle(rig).LocalRotation(joint.bone()).inverse() * pose.LocalRotation(joint.bone());
    if (turn.w() < 0) turn.coeffs() *= -1;
    const double twist = 2 * std::atan2(turn.vec().dot(axis), turn.w()) * 180 / std::numbers::pi;
    EXPECT_GE(twist, range.min_degrees() - 0.01) << joint.bone();
    EXPECT_LE(twist, range.max_degrees() + 0.01) << joint.bone();
    EXPECT_LE(Degrees(turn * axis, axis), joint.cone_degrees() + 0.01) << joint.bone();
  }
}

// Each solves from j0 to j4, or to j5 for the limb.
constexpr const char* kEverySolver[] = {
    R"("chain": {"root": "j0", "tip": "j5", "target": "t", "spread": 0.3, "matchRotation": true})",
    R"("chain": {"root": "j0", "tip": "j5", "target": "t", "method": "FABRIK"})",
    R"("chain": {"root": "j0", "tip": "j5", "target": "t", "startFrom": "LAST_SOLUTION",
                 "iterations": 5, "bendToward": "side", "bendStrength": 0.4})",
    R"("chain": {"root": "j0", "tip": "j5", "target": "t", "method": "DLS", "matchRotation": true,
                 "iterations": 60})",
    R"("chain": {"root": "j0", "tip": "j5", "target": "t", "method": "DLS", "matchRotation": true,
                 "startFrom": "LAST_SOLUTION", "iterations": 60, "bendToward": "side",
                 "bendStrength": 0.4})",
    R"("lookAt": {"root": "j0", "tip": "j4", "target": "t", "halfLifeSeconds": 0.05})",
    R"("aim": {"root": "j0", "tip": "j4", "socket": "j5", "target": "t", "upAxis": {"y": 1}})",
    R"("limb": {"root": "j0", "mid": "j2", "tip": "j5", "target": "t"})",
    R"("wholeBody": {"pelvis": "j0", "pelvisStiffness": 1, "effectors": [{"bone": "j5", "target": "t"}]})",
};

v1::Rig RandomRigFor(const std::string& solver, bool limited, std::mt19937& random) {
  const bool shear = Chance(random, 0.3);
  v1::Rig rig =
      With(RandomSkeleton(random, 5, shear), R"({"sets": [{"solvers": [{)" + solver + "}]}]}");
  if (limited) AddRandomJoints(5, random, rig);
  return rig;
}

TEST(SolverPropertyTest, EverySolverKeepsTheRulesOfAllSolvers) {
  for (const std::string solver : kEverySolver) {
    SCOPED_TRACE(solver);
    ForSeeds(20, [&](std::mt19937& random) {
      const bool limited = Chance(random, 0.5);
      ExpectWhatHoldsForAllSolvers(
          {RandomRigFor(solver, limited, random), solver.starts_with("\"look") ? "j4" : "j5"},
          random);
    });
  }
}

TEST(SolverPropertyTest, LimitsHoldAtFullWeightAndAtAnyWeightFromALegalPose) {
  for (const std::string solver : kEverySolver) {
    SCOPED_TRACE(solver);
    ForSeeds(20, [&](std::mt19937& random) {
      const v1::Rig rig = RandomRigFor(solver, true, random);
      Puppet puppet(rig);
      v1::SessionUpdate update;
      // The limb passes over two of the joints, and leaves those as they come.
      *update.mutable_pose() = RandomPose(random, rig, solver.starts_with("\"limb") ? 0 : 180);
      ExpectJointsLegal(rig, puppet.Update(update).Aim("t", RandomDirection(random)).pose());
      *update.mutable_pose() = puppet.result().pose();
      update.set_global_weight(static_cast<float>(Uniform(random, 0, 1)));
      ExpectJointsLegal(rig, puppet.Update(update).Aim("t", RandomDirection(random)).pose());
    });
  }
}

TEST(SolverPropertyTest, EverySolverGivesTheSameBitsEverywhere) {
  std::mt19937 random(7);
  for (const std::string solver : kEverySolver) {
    for (const bool limited : {false, true}) {
      SCOPED_TRACE(solver);
      const v1::Rig rig = RandomRigFor(solver, limited, random);
      const auto make = [&](std::mt19937& own, int) {
        v1::SessionUpdate update = RandomSolverUpdate(rig, own);
        if (solver.find("side") != std::string::npos && Chance(own, 0.4)) {
          *(*update.mutable_targets())["side"].mutable_position() = ToMessage(RandomDirection(own));
        }
        return update;
      };
      ExpectSameBitsEverywhere(rig, make, {.sessions = 20, .ticks = 3});
    }
  }
}

TEST(ChainPropertyTest, MoreSweepsNeverLeaveTheTipFartherOff) {
  ForSeeds(16, [](std::mt19937& random) {
    v1::Rig rig = With(RandomSkeleton(random, 5, false), R"({"sets": [{"solvers": [
        {"chain": {"root": "j0", "tip": "j5", "target": "t"}}]}]})");
    AddRandomJoints(5, random, rig);
    v1::Chain& chain = *rig.mutable_sets(0)->mutable_solvers(0)->mutable_chain();
    if (Chance(random, 0.5)) chain.set_method(v1::Chain::FABRIK);
    const Eigen::Vector3d target = 1.5 * RandomDirection(random);
    double last = INFINITY;
    for (const uint32_t sweeps : {1U, 2U, 3U, 5U, 9U, 40U}) {
      chain.set_iterations(sweeps);
      const double left = (Puppet(rig).Aim("t", target).Position("j5") - target).norm();
      EXPECT_LE(left, std::exchange(last, left) + 2e-6);
    }
  });
}

struct Arrivals {
  int tried = 0;
  int arrived = 0;
  int sweeps = 0;
};

// From rest, to targets of random poses; every fourth is moved out to 99% of the reach.
void TryFreeChain(int bones, const std::string& method, int targets, std::mt19937& random,
                  Arrivals& count) {
  const bool straight = Chance(random, 0.5);
  std::vector<Eigen::Vector3d> offsets;
  double reach = 0;
  for (int i = 0; i < bones; ++i) {
    const double length = Uniform(random, 0.05, 0.4);
    offsets.emplace_back(length * (straight ? Eigen::Vector3d::UnitX() : RandomDirection(random)));
    reach += length;
  }
  const std::string tip = "j" + std::to_string(bones);
  const v1::Rig rig =
      With(LineOfBones(offsets), R"({"sets": [{"solvers": [{"chain": {"target": "t", "tip": ")" +
                                     tip + R"(", "method": ")" + method + R"("}}]}]})");
  Puppet chain(rig);
  for (int i = 0; i < targets; ++i) {
    const double bend = std::array{15, 60, 180}[random() % 3];
    Eigen::Vector3d target = Oracle(rig).Lay(RandomPose(random, rig, bend)).Position(tip);
    if (i % 4 == 0) target = 0.99 * reach * RandomDirection(random);
    ++count.tried;
    count.arrived += (chain.Aim("t", target).Position(tip) - target).norm() <= 0.001 ? 1 : 0;
    count.sweeps += static_cast<int>(chain.solver().iterations());
  }
}

TEST(ChainPropertyTest, FreeChainsOfThreeToThirtyBonesArriveWithTheDefaults) {
  constexpr int kRigs = kSanitized ? 1 : 10;
  constexpr int kTargets = kSanitized ? 4 : 36;
  for (const std::string method : {"FABRIK", "CCD"}) {
    std::mt19937 random(8);
    Arrivals count;
    for (int i = 0; i < 28 * kRigs; ++i) TryFreeChain(3 + i % 28, method, kTargets, random, count);
    std::cout << method << ": " << count.arrived << " of " << count.tried << " arrived, in "
              << static_cast<double>(count.sweeps) / count.tried << " sweeps on average\n";
    EXPECT_GE(count.arrived, (method == "FABRIK" ? 0.999 : 0.99) * count.tried);
  }
}

}  // namespace
}  // namespace sinew::test
