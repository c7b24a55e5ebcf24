#include "sinew/engine/chain_fixes.h"
#include "sinew/engine/check.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

// j0 to j3 in a line, "aside" on j0, and one solver.
v1::Rig RigWithSolver(const std::string& solver) {
  return With(LineOfBones({{0, 1, 0}, {0, 1, 0}, {0, 1, 0}}),
              R"({"bones": [{"name": "aside", "parent": "j0"}], "sets": [{"solvers": [{)" + solver +
                  "}]}]}");
}

TEST(SolverCheckTest, EachSettingOutsideItsRangeIsReportedByPath) {
  const std::string chain = R"("chain": {"tip": "j3", "target": "t", )";
  const std::string look = R"("lookAt": {"tip": "j3", "target": "t", )";
  const std::string aim = R"("aim": {"tip": "j2", "target": "t", )";
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {chain + R"("iterations": 0)", "out-of-range", "chain.iterations"},
      {chain + R"("iterations": 1001)", "limit-exceeded", "chain.iterations"},
      {chain + R"("tolerance": -1)", "out-of-range", "chain.tolerance"},
      {chain + R"("spread": 0.96)", "out-of-range", "chain.spread"},
      {chain + R"("bendStrength": "NaN")", "not-finite", "chain.bend_strength"},
      {chain + R"("bendToward": "b")", "no-effect", "chain.bend_toward"},
      {chain + R"("bonesAboveTip": 4)", "out-of-range", "chain.bones_above_tip"},
      {chain + R"("bonesAboveTip": 1, "root": "j0")", "conflict", "chain.bones_above_tip"},
      {chain + R"("root": "aside")", "not-below", "chain.tip"},
      {chain + R"("method": 9)", "unknown-enum", "chain.method"},
      {chain + R"("method": "TWO_BONE")", "conflict", "chain.method"},
      {chain + R"("method": "DLS", "restarts": 251)", "limit-exceeded", "chain.restarts"},
      {chain + R"("method": "DLS", "matchRotation": true, "toleranceDegrees": 181)", "out-of-range",
       "chain.tolerance_degrees"},
      {chain + R"("method": "DLS", "tolerance": "NaN")", "not-finite", "chain.tolerance"},
      {chain + R"("method": "DLS", "toleranceDegrees": 1)", "no-effect", "chain.tolerance_degrees"},
      {chain + R"("restarts": 0)", "no-effect", "chain.restarts"},
      {chain + R"("seed": 1)", "no-effect", "chain.seed"},
      {chain + R"("tips": [{"bone": "j2"}])", "conflict", "chain.tips"},
      {chain + R"("root": "j1", "joints": [{"bone": "j0"}])", "conflict", "chain.joints[0].bone"},
      {chain + R"("joints": [{"bone": "j0", "coneDegrees": 181}])", "out-of-range",
       "chain.joints[0].cone_degrees"},
      {chain + R"("joints": [{"bone": "j0", "hinge": "X", "coneDegrees": 9}])", "conflict",
       "chain.joints[0]"},
      {R"("chain": {"tip": "j0", "target": "t")", "missing", "chain.tip"},
      {R"("chain": {"tips": [{"bone": "j2"}, {"bone": "j2"}])", "duplicate", "chain.tips[1].bone"},
      {look + R"("bodyWeight": 1.5)", "out-of-range", "look_at.body_weight"},
      {look + R"("clampDegrees": 181)", "out-of-range", "look_at.clamp_degrees"},
      {look + R"("clampPitchDegrees": 181)", "out-of-range", "look_at.clamp_pitch_degrees"},
      {look + R"("maxSpeedDegrees": -1)", "out-of-range", "look_at.max_speed_degrees"},
      {look + R"("halfLifeSeconds": -1)", "out-of-range", "look_at.half_life_seconds"},
      {look + R"("axis": {})", "zero-length", "look_at.axis"},
      {look + R"("root": "aside")", "not-below", "look_at.tip"},
      {aim + R"("iterations": 0)", "out-of-range", "aim.iterations"},
      {aim + R"("upAxis": {"z": -2})", "conflict", "aim.up_axis"},
      {aim + R"("socket": "aside")", "not-below", "aim.socket"},
  };
  for (const auto& [solver, code, path] : cases) {
    EXPECT_THAT(Places(CheckRig(RigWithSolver(solver + "}")).problems()),
                testing::ElementsAre(code + " @ sets[0].solvers[0]." + path));
  }
  EXPECT_TRUE(CheckRig(RigWithSolver(chain + R"("spread": 0.95, "iterations": 1000})")).ok());
}

TEST(SolverCheckTest, ChainLengthAndARigsSweepsHaveLimits) {
  const v1::Rig rig = RigWithSolver(R"("chain": {"tip": "j3", "target": "t"})");
  EXPECT_TRUE(CheckRig(rig, BuiltInTypes(), {.chain_joints = 3, .joint_sweeps = 34}).ok());
  EXPECT_FALSE(CheckRig(rig, BuiltInTypes(), {.chain_joints = 2}).ok());
  EXPECT_FALSE(CheckRig(rig, BuiltInTypes(), {.joint_sweeps = 33}).ok());

  // Restarts share the sweeps, and defaults give way to lower limits.
  const v1::Rig dls = RigWithSolver(R"("chain": {"tip": "j3", "target": "t", "method": "DLS"})");
  EXPECT_TRUE(CheckRig(dls, BuiltInTypes(), {.joint_sweeps = 1504}).ok());
  EXPECT_FALSE(CheckRig(dls, BuiltInTypes(), {.joint_sweeps = 1503}).ok());
  EXPECT_TRUE(
      CheckRig(dls, BuiltInTypes(), {.iterations = 20, .restarts = 2, .joint_sweeps = 64}).ok());

  const v1::Rig limb =
      RigWithSolver(R"("limb": {"root": "j0", "mid": "j1", "tip": "j3", "target": "t",
                                                 "twistBones": [{"bone": "j2"}]})");
  EXPECT_TRUE(CheckRig(limb, BuiltInTypes(), {.twist_bones = 1, .joint_sweeps = 7}).ok());
  EXPECT_FALSE(CheckRig(limb, BuiltInTypes(), {.twist_bones = 0}).ok());
  EXPECT_FALSE(CheckRig(limb, BuiltInTypes(), {.joint_sweeps = 6}).ok());
}

TEST(SolverCheckTest, FindsTheFiveFaultsOfAJointListAndTheirFixesLoseNoLimit) {
  v1::Rig rig = RigWithSolver(R"("chain": {"tip": "j3", "target": "t", "joints": [
      {"bone": "j2", "hinge": "X"}, {}, {"bone": "j2"}, {"bone": "j3"}, {"bone": "aside"}, {"bone": "j0"}]})");
  const v1::CheckRigResponse check = CheckRig(rig);
  const std::string list = " @ sets[0].solvers[0].chain.joints";
  EXPECT_THAT(Places(check.problems()),
              testing::ElementsAre(
                  "joint-has-no-bone" + list + "[1].bone", "joint-repeated" + list + "[2].bone",
                  "joint-is-tip" + list + "[3].bone", "joint-not-above-tip" + list + "[4].bone",
                  "joints-out-of-order" + list + "[5].bone"));
  ASSERT_EQ(check.fixes_size(), 5);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(check.fixes(i).path(), check.problems(i).path());
  const v1::Rig mended = RigWithSolver(R"("chain": {"tip": "j3", "target": "t",
      "joints": [{"bone": "j0"}, {"bone": "j2", "hinge": "X"}]})");
  EXPECT_EQ(Bits(check.fixed_rig()), Bits(mended));

  for (int i = 0; i < 5; ++i) ASSERT_TRUE(ApplyFix(FindFixes(rig).back(), rig).ok());
  EXPECT_EQ(Bits(rig), Bits(mended));
  EXPECT_FALSE(ApplyFix(check.fixes(3), rig).ok());
}

TEST(SolverCheckTest, ReportsTheAxisThatFacesForwardAndWarnsALookAtOfAnother) {
  v1::Rig rig = RigWithSolver(
      R"("lookAt": {"tip": "j3", "target": "t"}}, {"aim": {"tip": "j3", "target": "t"})");
  *rig.mutable_bones(1)->mutable_rest()->mutable_rotation() = ToMessage(Turn(80, {0, 1, 0}));
  const v1::CheckRigResponse check = CheckRig(rig);
  EXPECT_TRUE(check.ok());
  ASSERT_EQ(check.facings_size(), 2);
  EXPECT_EQ(check.facings(1).axis(), "-X");
  ASSERT_THAT(Places(check.problems()),
              testing::ElementsAre("axis-not-forward @ sets[0].solvers[0].look_at.axis"));
  EXPECT_THAT(check.problems(0).message(), testing::HasSubstr(R"(give {"x": -1, "y": 0, "z": 0})"));
}

}  // namespace
}  // namespace sinew::test
