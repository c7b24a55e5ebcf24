#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sinew/importers/imports.h"
#include "tests/support/certificates.h"
#include "tests/support/examples.h"
#include "tests/support/oracle.h"
#include "tests/support/paths.h"
#include "tests/support/sanitized.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Where `bone` is in each frame of an example with one rig and one session.
std::vector<Eigen::Vector3d> Track(const std::string& example, const std::string& bone) {
  const std::string path = InCheckout("examples") / example;
  const v1::Rig rig = ReadScenario(path).value().scenario.scene().rigs().begin()->second;
  std::vector<Eigen::Vector3d> track;
  for (const v1::Frame& frame : FramesOf(Workspace().Sinew({"run", path}).out)) {
    track.push_back(Oracle(rig).Lay(frame.sessions().at(0).pose()).Position(bone));
  }
  return track;
}

TEST(ExamplesTest, EveryScenarioIsFreeOfProblemsAndPlaysAlikeOnAServer) {
  const Workspace folder;
  const ServerProcess server(ProgramPath("sinewd"));
  int scenarios = 0;
  for (const auto& file : ExampleScenarios(InCheckout(), Demos::kIncluded)) {
    SCOPED_TRACE(file);
    ++scenarios;
    EXPECT_THAT(folder.Sinew({"check", file}).out, HasSubstr("ok: 0 errors, 0 warnings\n"));
    std::string path = file;
    // Their frames are hundreds of megabytes of JSON.
    const bool crowd = file.filename() == "crowd.json" || file.filename() == "station.json";
    if (crowd && kSanitized) continue;
    if (crowd || kSanitized) {
      v1::Scenario start = ReadScenario(path).value().scenario;
      while (start.ticks_size() > (crowd ? 2 : 8)) start.mutable_ticks()->RemoveLast();
      if (crowd) start.mutable_ticks(1)->clear_repeat();
      path = folder.Write("start.pb", start.SerializeAsString());
    }
    const ProcessResult local = folder.Sinew({"run", path});
    EXPECT_EQ(local.exit_code, 0) << local.err;
    EXPECT_EQ(folder.Sinew({"run", path, "--server", server.address()}).out, local.out);
  }
  EXPECT_GE(scenarios, 9);
}

TEST(ExamplesTest, TheArmReachesBothItsTargets) {
  const std::vector<Eigen::Vector3d> wrist = Track("arm.json", "wrist");
  ASSERT_EQ(wrist.size(), 2U);
  EXPECT_LT((wrist[0] - Eigen::Vector3d(0.3, 0.2, 0)).norm(), 1e-5);
  EXPECT_LT((wrist[1] - Eigen::Vector3d(0.1, 0.3, 0.2)).norm(), 1e-5);
}

TEST(ExamplesTest, TheMannequinFadesInAndThenFollowsTheBall) {
  const std::vector<Eigen::Vector3d> hand = Track("mannequin_reach.json", "rightHand");
  const Eigen::Vector3d ball(-0.2, 1.3, 0.4);
  ASSERT_EQ(hand.size(), 8U);
  for (size_t i = 1; i <= 4; ++i) EXPECT_LT((hand[i] - ball).norm(), (hand[i - 1] - ball).norm());
  EXPECT_LT((hand[6] - ball).norm(), 1e-5);
  EXPECT_LT((hand[7] - Eigen::Vector3d(-0.1, 1.6, 0.35)).norm(), 1e-5);
}

TEST(ExamplesTest, EachSolversExampleArrives) {
  for (const char* name :
       {"leg.json", "rifle.json", "six_axes.json", "tail.json", "turret.json", "watcher.json"}) {
    const std::vector<v1::Frame> frames =
        FramesOf(Workspace().Sinew({"run", InCheckout("examples/solvers") / name}).out);
    ASSERT_FALSE(frames.empty()) << name;
    EXPECT_EQ(frames.back().sessions(0).sets(0).solvers(0).status(), "Arrived.") << name;
  }
}

TEST(ExamplesTest, TheVrMatchCalibratesStopsAReachAndRewindsAShotOverACrouch) {
  const std::vector<v1::Frame> frames =
      FramesOf(Workspace().Sinew({"run", InCheckout("examples/vr_match.json")}).out);
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_EQ(frames[0].violations_size(), 0);
  ASSERT_EQ(frames[1].violations_size(), 1);
  EXPECT_EQ(frames[1].violations(0).slot(), "rightHand");
  EXPECT_EQ(frames[1].rays(0).outcome(), v1::RayResult::MISS);
  EXPECT_EQ(frames[1].rays(1).hitbox(), "head");
}

TEST(ExamplesTest, TheShootersMatchAimsReloadsStopsACheatAndRewindsAShot) {
  v1::Scenario match = ReadScenario(InCheckout("examples/shooter.json")).value().scenario;
  const v1::Rig rig = match.scene().rigs().at("player");
  v1::Tick& last = *match.mutable_ticks()->rbegin();
  v1::Ray unwound = last.rays(0);
  unwound.clear_tick();
  unwound.clear_fraction();
  *last.add_rays() = unwound;
  const Workspace folder;
  const std::vector<v1::Frame> frames =
      FramesOf(folder.Sinew({"run", folder.Write("match.pb", match.SerializeAsString())}).out);
  ASSERT_EQ(frames.size(), 114U);
  const auto pose = [&](size_t tick, int player) {
    return Oracle(rig).Lay(frames[tick - 1].sessions(player - 1).pose());
  };

  // Both hands are on the weapon, which is on its target, before the reload and after it.
  for (const size_t tick : {20, 90}) {
    const Oracle shooter = pose(tick, 1);
    const Eigen::Vector3d line = Eigen::Vector3d(1, 2.5, 10) - shooter.Position("muzzle");
    EXPECT_LT(line.cross(shooter.Rotation("muzzle") * Eigen::Vector3d::UnitZ()).norm(), 0.02);
    EXPECT_LT(shooter.Distance("leftHand", "foregrip"), 0.002);
  }
  EXPECT_GT(pose(40, 1).Distance("leftHand", "foregrip"), 0.2);
  // The runner's legs move under a chest that holds its aim.
  EXPECT_GT((pose(100, 2).Position("leftFoot") - pose(92, 2).Position("leftFoot")).norm(), 0.1);
  EXPECT_LT(pose(100, 2).Rotation("chest").angularDistance(pose(92, 2).Rotation("chest")), 0.01);

  for (size_t tick = 1; tick <= frames.size(); ++tick) {
    EXPECT_EQ(frames[tick - 1].violations().empty(), tick < 103) << tick;
  }
  EXPECT_EQ(frames.back().violations(0).rule(), v1::Violation::PLACE);
  EXPECT_GT(pose(114, 2).Position("head").y(), 1.2);
  EXPECT_EQ(frames.back().rays(0).session(), 2U);
  EXPECT_EQ(frames.back().rays(1).outcome(), v1::RayResult::MISS);
}

TEST(ExamplesTest, ACustomServerRunsItsOwnProcessorAndSolver) {
  const std::string path = InCheckout("examples/custom/stairs.json");
  EXPECT_THAT(Workspace().Sinew({"run", path}).err, HasSubstr("unknown-type"));

  const ServerProcess server(ProgramPath("sinew-custom-server"));
  const std::vector<v1::Frame> frames =
      FramesOf(Workspace().Sinew({"run", path, "--server", server.address()}).out);
  ASSERT_EQ(frames.size(), 3U);
  const Oracle rest(ReadScenario(path).value().scenario.scene().rigs().at("hero"));
  const auto hand = [&](size_t tick) {
    return Oracle(rest).Lay(frames[tick].sessions(0).pose()).Position("rightHand");
  };
  // The hand takes hold beside the shoulder. Then the body moves 0.2, and the hand slides only
  // 0.05.
  const Eigen::Vector3d hold(-0.4, 1.1, rest.Position("rightUpperArm").z());
  EXPECT_LT((hand(0) - hold).norm(), 1e-5);
  EXPECT_LT((hand(1) - (hold - Eigen::Vector3d(0, 0, 0.15))).norm(), 1e-5);
  EXPECT_EQ(frames[2].sessions(0).sets(0).final_weight(), 0.75);
}

TEST(ExamplesTest, TheDemoReportsItsCrowdAndLeavesNoScene) {
  const Authority authority;
  const Identity own = authority.Issue("server");
  const std::string token = "demo-0123456789abcdef";
  const ServerProcess server(ProgramPath("sinewd"),
                             {"--tls-cert", own.certificate, "--tls-key", own.key, "--tokens",
                              authority.Write("tokens", token + " red read-write\n")});
  const ProcessResult demo =
      RunProcess({ProgramPath("sinew-demo"), "--server", server.address(), "--metrics",
                  server.metrics_address(), "--characters", "40", "--seconds", "1", "--tls-ca",
                  authority.certificate()},
                 {.env = {{"SINEW_TOKEN", token}}});
  EXPECT_EQ(demo.exit_code, 0) << demo.err;
  EXPECT_THAT(demo.out, AllOf(HasSubstr("reach error: 0.00"), HasSubstr("p99"),
                              HasSubstr("sinew_ticks_total 60"), HasSubstr("sinew_sessions 40")));
  EXPECT_EQ(server.Metric("sinew_scenes"), 0);
}

}  // namespace
}  // namespace sinew::test
