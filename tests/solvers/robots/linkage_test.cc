// Slides and mimic joints.
#include <iostream>

#include "absl/strings/str_format.h"
#include "sinew/engine/check.h"
#include "tests/solvers/robots/machine.h"
#include "tests/support/crowd.h"
#include "tests/support/sanitized.h"
#include "tests/support/solver_properties.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

const Eigen::Vector3d kAlongX = {1, 0, 0};
const Eigen::Vector3d kAlongY = {0, 1, 0};

Machine Scara(double travel = 0.5) {
  return Machine({{"lift", "base", "prismatic", {0, 0, 0.1}, {0, 0, 1}, 0, travel},
                  {"shoulder", "lift", "revolute", {0, 0, 0.1}},
                  {"elbow", "shoulder", "revolute", {0.3, 0, 0}},
                  {"tool", "elbow", "fixed", {0.3, 0, 0}}});
}

// Its tip is the last slide itself.
Machine Gantry() {
  return Machine({{"x", "base", "prismatic", {0, 0, 1}, kAlongX, -1, 1},
                  {.link = "y",
                   .parent = "x",
                   .type = "prismatic",
                   .axis = {0, 3, 1},
                   .lower = -0.5,
                   .upper = 0.5,
                   .rpy = {0.2, 0, 0.4}},
                  {"tool", "y", "prismatic", {0, 0, -0.1}, {0, 0, -1}, 0.1, 0.6}});
}

// A parallelogram keeps the forearm level.
Machine Palletiser(double forearm_stop = 1.5) {
  return Machine(
      {{"waist", "base", "revolute"},
       {"arm", "waist", "revolute", {0, 0, 0.2}, kAlongY, -1.5, 1.5},
       {"forearm", "arm", "revolute", {0.4, 0, 0}, kAlongY, -forearm_stop, forearm_stop, "arm", -1},
       {"hand", "forearm", "revolute", {0.1, 0, 0}, kAlongY, -2, 2},
       {"tool", "hand", "fixed", {0.3, 0, 0}}});
}

// A screw beside the mast drives its first stage, which drives the second, which drives a dial.
Machine Telescope() {
  return Machine({{"screw", "base", "revolute", {0.1, 0, 0}, {0, 0, 1}, 0, 30},
                  {"first", "base", "prismatic", {0, 0, 0}, {0, 0, 1}, 0, 1, "screw", 0.01, 0.05},
                  {"second", "first", "prismatic", {0, 0, 0.1}, {0, 0, 1}, 0, 1, "first", 2},
                  {"dial", "base", "continuous", {0.2, 0, 0}, kAlongX, 0, 0, "second", -4, 0.3},
                  {"boom", "second", "revolute"},
                  {"tool", "boom", "fixed", {0.4, 0, 0}}});
}

// The leader lies below its follower, and the tip is a follower too.
Machine Finger() {
  return Machine({{"knuckle", "base", "revolute", {0, 0, 0}, kAlongY, -2, 2, "middle", 0.5, 0.1},
                  {"middle", "knuckle", "revolute", {0.3, 0, 0}, kAlongY, 0, 1.5},
                  {"tool", "middle", "revolute", {0.2, 0, 0}, kAlongY, -2, 2, "middle", 0.7}});
}

double Miss(const Machine& machine, const Puppet& puppet, const Positions& goal) {
  return (machine.Place("tool", Reported(puppet.solver())).translation() -
          machine.Place("tool", goal).translation())
      .norm();
}

class MachineMethodTest : public testing::TestWithParam<const char*> {
 protected:
  static std::string Settings(const std::string& start = "INPUT_POSE") {
    return absl::StrFormat(R"("method": "%s", "iterations": 100, "startFrom": "%s",)", GetParam(),
                           start);
  }
};

INSTANTIATE_TEST_SUITE_P(Robots, MachineMethodTest, testing::Values("CCD", "FABRIK", "DLS"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(MachineMethodTest, ReachesWhatTheRealMachineCanInAPoseThatItCanTake) {
  int index = 0;
  for (const Machine& machine : {Scara(), Gantry(), Palletiser(), Telescope(), Finger()}) {
    SCOPED_TRACE(index++);
    Puppet puppet(machine.Rig(Settings()));
    int arrived = 0;
    const int goals = ForSeeds(24, [&](std::mt19937& random) {
      const Positions goal = machine.RandomPositions(random);
      v1::SessionUpdate update = machine.Toward(goal);
      update.set_teleport(true);
      machine.ExpectPossible(puppet.Update(update));
      EXPECT_EQ(puppet.solver().arrived(), Miss(machine, puppet, goal) <= 0.001);
      arrived += puppet.solver().arrived() ? 1 : 0;
    });
    // Only DLS restarts.
    EXPECT_GE(arrived, std::string(GetParam()) == "DLS" ? goals : goals * 2 / 3);
  }
}

TEST_P(MachineMethodTest, FollowsAMovingTargetFromEitherStart) {
  for (const char* start : {"INPUT_POSE", "LAST_SOLUTION"}) {
    for (const Machine& machine : {Scara(), Palletiser(), Telescope()}) {
      Puppet puppet(machine.Rig(Settings(start)));
      for (int tick = 0; tick < 30; ++tick) {
        const double part = tick / 30.0;
        const Positions goal = {{"lift", 0.5 * part}, {"shoulder", part}, {"elbow", 1},
                                {"arm", part},        {"hand", -1},       {"screw", 25 * part},
                                {"boom", part}};
        machine.ExpectPossible(puppet.Update(machine.Toward(goal)));
        ASSERT_LE(Miss(machine, puppet, goal), 0.001) << start << tick;
      }
    }
  }
}

TEST_P(MachineMethodTest, ASlideStopsAtItsStopsAndSaysSo) {
  Puppet puppet(Scara().Rig(Settings()));
  EXPECT_THAT(puppet.Aim("t", {0.4, 0.1, 0.8}).Position("tool"), IsAt(0.4, 0.1, 0.7, 0.002));
  EXPECT_EQ(puppet.solver().outcome(), v1::SolverDiagnostics::LIMITED);
  EXPECT_NEAR(Reported(puppet.solver()).at("lift"), 0.5, 1e-6);
  EXPECT_EQ(puppet.Aim("t", {0, 0, 5}).solver().outcome(), v1::SolverDiagnostics::OUT_OF_REACH);
}

TEST_P(MachineMethodTest, ALongOrEndlessRailIsAsExactAsAShortOne) {
  for (const double travel : {999.0, 1e16}) {
    Puppet puppet(Scara(travel).Rig(Settings()));
    for (const double height : {0.3, 40.0, 2.0}) {
      EXPECT_THAT(puppet.Aim("t", {0.4, 0.1, height}).Position("tool"),
                  IsAt(0.4, 0.1, height, 0.001));
    }
  }
}

TEST_P(MachineMethodTest, SlidesAreInTheirParentsUnitsUnderScalesAndMirrors) {
  v1::Rig rig = Gantry().Rig(Settings());
  *rig.mutable_bones(0)->mutable_rest()->mutable_scale() = ToMessage(Eigen::Vector3d(2, 2, 2));
  *rig.mutable_bones(1)->mutable_rest()->mutable_scale() = ToMessage(Eigen::Vector3d(3, -3, 3));
  Puppet puppet(rig);
  puppet.Update(R"({"root": {"scale": {"x": 0.5, "y": 0.5, "z": 0.5}}})");
  EXPECT_THAT(puppet.Aim("t", {0.7, -0.4, -0.2}).Position("tool"), IsAt(0.7, -0.4, -0.2, 0.001));
  EXPECT_EQ(puppet.solver().outcome(), v1::SolverDiagnostics::ARRIVED);
}

TEST_P(MachineMethodTest, APartWeightBlendsEachMotorAndItsFollowersKeepUp) {
  const Machine machine = Telescope();
  v1::Rig rig = machine.Rig(Settings("LAST_SOLUTION"));
  rig.mutable_sets(0)->set_weight(0.4F);
  Puppet puppet(rig);
  machine.ExpectPossible(puppet.Update(machine.Toward({{"screw", 25}})));
  EXPECT_NEAR(Reported(puppet.solver()).at("screw"), 10, 0.05);
}

TEST_P(MachineMethodTest, GivesTheSameBitsEverywhere) {
  std::mt19937 seeded(5);
  for (const Machine& machine : {RandomArmOnALift(seeded), Telescope(), Wrist(-400, 400)}) {
    const Positions home = machine.RandomPositions(seeded);
    const auto update = [&](std::mt19937& random, int) {
      Positions goal = Chance(random, 0.3) ? machine.RandomPositions(random) : home;
      for (auto& [link, position] : goal) position += Uniform(random, -0.05, 0.05);
      v1::SessionUpdate made = machine.Toward(goal);
      if (Chance(random, 0.2)) made = FromJson<v1::SessionUpdate>(R"({"clearTargets": ["t"]})");
      made.set_global_weight(
          Chance(random, 0.6) ? 1 : static_cast<float>(Chance(random, 0.5) ? 0.5 : 0));
      return made;
    };
    for (const std::string& settings :
         {Settings(), Settings("LAST_SOLUTION"),
          Settings("LAST_SOLUTION") + R"("limitSpeed": true, "matchAxis": {"x": 1},)"}) {
      ExpectSameBitsEverywhere(machine.Rig(settings), update, {.sessions = 18, .ticks = 4});
    }
  }
}

TEST(MachineTest, LeastSquaresSolvesAllButOneInAThousandPosesOfArmsWithALiftAndAMimicJoint) {
  constexpr int kArms = 10;
  constexpr int kPosesEach = kSanitized ? 10 : 1000;
  std::mt19937 random(22);
  int solved = 0;
  double breach = 0;
  double sweeps = 0;
  for (int arm = 0; arm < kArms; ++arm) {
    const Machine machine = RandomArmOnALift(random);
    auto scene = FromJson<v1::Scene>(R"({"output": {"diagnostics": true}})");
    (*scene.mutable_rigs())["arm"] =
        machine.Rig(R"("method": "DLS", "matchRotation": true, "tolerance": 1e-5,)");
    v1::Tick tick;
    for (int id = 1; id <= kPosesEach; ++id) {
      v1::Spawn& spawn = *tick.add_spawn();
      spawn.set_id(id);
      spawn.set_rig("arm");
      (*tick.add_updates() = machine.Toward(machine.RandomPositions(random))).set_id(id);
    }
    const v1::Frame frame = Step(*MakeScene(scene), tick);
    for (int i = 0; i < kPosesEach; ++i) {
      const v1::SolverDiagnostics& report = frame.sessions(i).sets(0).solvers(0);
      const Positions positions = Reported(report);
      const Eigen::Affine3d tool = machine.Place("tool", positions);
      const v1::Target& target = tick.updates(i).targets().at("t");
      const double miss =
          std::max((tool.translation() - ToEigen(target.position())).norm(),
                   Eigen::Quaterniond(tool.linear()).angularDistance(ToEigen(target.rotation())));
      solved += miss <= 1e-5 ? 1 : 0;
      breach = std::max(breach, machine.Breach(positions));
      sweeps += report.iterations();
    }
  }
  std::cout << absl::StrFormat("%d of %d poses, in %.1f sweeps on average\n", solved,
                               kArms * kPosesEach, sweeps / (kArms * kPosesEach));
  EXPECT_GE(solved, kArms * kPosesEach * 999 / 1000);
  EXPECT_LT(breach, 1e-5);
}

TEST(MachineTest, ByDefaultTheOutputHasWhatSlidesAndWhatFollows) {
  const Machine machine = Telescope();
  v1::Scene scene;
  const v1::Rig& rig = (*scene.mutable_rigs())["arm"] = machine.Rig(R"("method": "DLS",)");
  auto tick = FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "arm"}]})");
  (*tick.add_updates() = machine.Toward({{"screw", 20}})).set_id(1);
  const Oracle pose = Oracle(rig).Lay(Step(*MakeScene(scene), tick).sessions(0).pose());
  for (const char* link : {"tool", "dial"}) {
    EXPECT_TRUE(pose.World(link).isApprox(machine.Place(link, {{"screw", 20}}), 0.01)) << link;
  }
}

TEST(MachineTest, AFollowersOwnStopsHoldItsLeaderBack) {
  const Machine machine = Palletiser(/*forearm_stop=*/0.5);
  Puppet puppet(machine.Rig(R"("method": "DLS",)"));
  machine.ExpectPossible(puppet.Update(machine.Toward({{"arm", 1.4}, {"hand", 1.5}})));
  EXPECT_NEAR(Reported(puppet.solver()).at("arm"), 0.5, 1e-5);
  EXPECT_FALSE(puppet.solver().arrived());
}

TEST(MachineTest, AFollowerThatAChainDoesNotListIsAllowedFor) {
  const Machine machine = Palletiser();
  Puppet puppet(machine.Rig(R"("method": "DLS", "joints": [{"bone": "arm"}, {"bone": "hand"}],)"));
  machine.ExpectPossible(puppet.Update(machine.Toward({{"arm", 1}, {"hand", 0.5}})));
  EXPECT_TRUE(puppet.solver().arrived());
}

TEST(MachineTest, ALeaderAboveTheChainStaysAsItIsSentAndItsFollowerFollows) {
  const Machine machine = Palletiser();
  Puppet puppet(machine.Rig(R"("method": "DLS", "root": "forearm",)"));
  v1::SessionUpdate update = machine.Toward({{"arm", 0.6}, {"hand", 1}});
  *(*update.mutable_pose()->mutable_named())["arm"].mutable_rotation() =
      ToMessage(Turn(0.6 / kRadiansPerDegree, kAlongY));
  EXPECT_TRUE(puppet.Update(update).solver().arrived());
  EXPECT_TRUE(
      puppet.pose().World("forearm").isApprox(machine.Place("forearm", {{"arm", 0.6}}), 1e-6));
}

TEST(MachineTest, OtherSolversLeaveASlideAloneAndFollowersFollowThem) {
  const Machine machine(
      {{"lift", "base", "prismatic", {0, 0, 0}, {0, 0, 1}, 0, 1},
       {"turret", "lift", "continuous"},
       {"gear", "lift", "continuous", {0.1, 0, 0}, {0, 0, 1}, 0, 0, "turret", 0.5}});
  Puppet puppet(With(machine.BareRig(), R"({"sets": [{"solvers": [
      {"aim": {"root": "lift", "tip": "turret", "target": "t", "axis": {"x": 1}}}]}]})"));
  puppet.Update(R"({"pose": {"named": {"lift": {"translation": {"z": 0.25}}}}})");
  for (int degrees = 0; degrees < 800; degrees += 50) {
    machine.ExpectPossible(puppet.Aim("t", Turn(degrees, {0, 0, 1}) * Eigen::Vector3d(2, 0, 0.25)));
    EXPECT_NEAR(Reported(puppet.solver()).at("turret"), degrees * kRadiansPerDegree, 0.002);
    EXPECT_EQ(Reported(puppet.solver()).at("lift"), 0.25);
  }
}

TEST(MachineTest, AGuardAllowsASlideItsTravelAndNoMore) {
  const v1::Rig rig = With(Scara().BareRig(), R"({"guard": {}})");
  const auto lifted_to = [&](const Eigen::Vector3d& at) {
    return Puppet(rig)
        .Update(R"({"pose": {"named": {"lift": {"translation": )" + Json(at) + "}}}}")
        .Position("lift");
  };
  EXPECT_THAT(lifted_to({0, 0, 0.55}), IsAt(0, 0, 0.55));
  EXPECT_THAT(lifted_to({0.3, 0, 2}), IsAt(0, 0, 0.6, 0.02));
}

TEST(MachineTest, TheCommandBuildsAChainThatKeepsItsSlideAndExplainsItInLengths) {
  const Workspace folder;
  const ProcessResult built =
      folder.Sinew({"chain", "build", "-", "--root", "base", "--tip", "tool", "--target", "t",
                    "--method", "DLS", "--match-axis", "0,0,1", "--limit-speed"},
                   {.input = Scara().BareRig().SerializeAsString()});
  EXPECT_THAT(built.err, testing::HasSubstr(R"(: "lift", "shoulder", "elbow")"));
  const std::string rig = folder.Sinew({"chain", "suggest", "-"}, {.input = built.out}).out;
  EXPECT_EQ(rig, built.out);
  folder.Write("s.json", R"({"scene": {"rigs": {"r": )" + rig + R"(}}, "ticks": [{"dt": 0.25,
      "spawn": [{"id": 1, "rig": "r"}],
      "updates": [{"id": 1, "targets": {"t": {"position": {"x": 0.6, "z": 0.6}}}}]}]})");
  EXPECT_THAT(folder.Sinew({"explain", "s.json"}).out,
              testing::HasSubstr("distance  slide\n       0.2500  lift\n"));
}

TEST(MachineTest, JointsThatMakeNoMachineAreRefused) {
  const auto problems = [](const std::string& joints, const std::string& chain = "") {
    return Places(
        CheckRig(With(LineOfBones({kAlongX, kAlongX}),
                      R"({"joints": [)" + joints + R"(], "sets": [{"solvers": [{"chain": {)" +
                          chain + R"("tip": "j2", "target": "t"}}]}]})"))
            .problems());
  };
  const std::string leader = R"({"bone": "j0", "hinge": "Z", "limit": {"maxDegrees": 90}},)";
  const std::string follower = R"({"bone": "j1", "hinge": "Z", "mimic": {"leader": "j0"}})";
  const std::string chain = "sets[0].solvers[0].chain";
  EXPECT_THAT(problems(leader + follower), ElementsAre());
  EXPECT_THAT(problems(follower), ElementsAre("conflict @ joints[0].mimic.leader"));
  EXPECT_THAT(problems(leader + R"({"bone": "j1", "mimic": {"leader": "j0"}})"),
              ElementsAre("conflict @ joints[1].mimic"));
  EXPECT_THAT(problems(R"({"bone": "j1", "hinge": "Z", "mimic": {"leader": "j1"}})"),
              ElementsAre("bone-cycle @ joints[0].mimic"));
  EXPECT_THAT(
      problems(
          leader +
          R"({"bone": "j1", "hinge": "Z", "limit": {}, "mimic": {"leader": "j0", "offset": 5}})"),
      ElementsAre("conflict @ joints[1].mimic"));
  EXPECT_THAT(problems(R"({"bone": "j0", "slide": {}})"),
              ElementsAre("zero-length @ joints[0].slide.axis"));
  EXPECT_THAT(problems(R"({"bone": "j0", "slide": {"axis": {"x": 1}, "min": 1, "max": 0}})"),
              ElementsAre("out-of-range @ joints[0].slide.min"));
  EXPECT_THAT(problems(R"({"bone": "j0", "hinge": "Z", "slide": {"axis": {"x": 1}}})"),
              ElementsAre("conflict @ joints[0]"));
  EXPECT_THAT(problems(R"({"bone": "j0", "maxSpeed": 0})"),
              ElementsAre("out-of-range @ joints[0].max_speed"));
  EXPECT_THAT(problems(leader + follower, R"("root": "j1",)"), ElementsAre("conflict @ " + chain));
  EXPECT_THAT(problems(leader + follower, R"("joints": [{"bone": "j0", "hinge": "X"}],)"),
              ElementsAre("conflict @ " + chain + ".joints[0]"));
  EXPECT_THAT(problems("", R"("joints": [)" + follower + "],"),
              ElementsAre("conflict @ " + chain + ".joints[0].mimic"));
  EXPECT_THAT(problems("", R"("matchRotation": true, "matchAxis": {"x": 1},)"),
              ElementsAre("conflict @ " + chain + ".match_axis"));
  for (const char* start : {"", R"("startFrom": "LAST_SOLUTION",)"}) {
    EXPECT_THAT(problems("", start + std::string(R"("limitSpeed": true,)")),
                ElementsAre("no-effect @ " + chain + ".limit_speed"));
  }
}

}  // namespace
}  // namespace sinew::test
