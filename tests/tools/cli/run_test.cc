#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "sinew/importers/mannequin.h"
#include "sinew/v1/scenario.pb.h"
#include "tests/support/paths.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

v1::Scenario IdleCrowd(int characters, int ticks) {
  auto scenario = FromJson<v1::Scenario>(R"({"scene": {"id": "shared", "output": {"bones": "ALL",
      "form": "BLOCKS"}}, "ticks": [{}]})");
  (*scenario.mutable_scene()->mutable_rigs())["m"] = Mannequin();
  scenario.mutable_ticks(0)->set_repeat(ticks);
  for (int id = 1; id <= characters; ++id) {
    v1::Spawn& spawn = *scenario.mutable_ticks(0)->add_spawn();
    spawn.set_id(id);
    spawn.set_rig("m");
  }
  return scenario;
}

class RunCommandTest : public testing::Test {
 protected:
  // Runs `command` in process and on the server, which must agree in everything.
  ProcessResult BothWays(const std::string& input, const std::string& command = "run") const {
    ProcessResult local = folder_.Sinew({command, "-"}, {.input = input});
    const ProcessResult remote =
        folder_.Sinew({command, "-", "--server", server_.address()}, {.input = input});
    EXPECT_EQ(remote.exit_code, local.exit_code);
    EXPECT_TRUE(remote.out == local.out);
    EXPECT_EQ(remote.err, local.err);
    EXPECT_EQ(server_.Metric("sinew_scenes"), 0);
    return local;
  }

  std::vector<std::string> RemoteRun(const v1::Scenario& scenario) const {
    return {ProgramPath("sinew"), "run", folder_.Write("s.pb", Bits(scenario)), "--server",
            server_.address()};
  }

  ServerProcess& server() { return server_; }

 private:
  Workspace folder_;
  ServerProcess server_{ProgramPath("sinewd")};
};

TEST_F(RunCommandTest, PrintsAFrameForEachTickAndRepeat) {
  const ProcessResult result = BothWays(R"({"ticks": [{"repeat": 40}, {}, {"number": 41}]})");
  const std::vector<v1::Frame> frames = FramesOf(result.out);
  EXPECT_EQ(result.exit_code, 0);
  ASSERT_EQ(frames.size(), 42U);
  EXPECT_EQ(frames[39].number(), 40U);
  EXPECT_EQ(frames[41].number(), 41U);
}

TEST_F(RunCommandTest, NoTicksIsNoOutput) {
  const ProcessResult result = BothWays("{}");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_EQ(result.out, "");
}

TEST_F(RunCommandTest, ABadUpdateIsAProblemInItsFrame) {
  const ProcessResult result = BothWays(R"({"imports": [{"rig": "m", "path": "builtin:mannequin"}],
      "ticks": [{"spawn": [{"id": 1, "rig": "m"}],
                 "updates": [{"id": 1, "root": {"translation": {"x": "NaN"}}}]}]})");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_EQ(FramesOf(result.out).at(0).problems().at(0).code(), "not-finite");
}

TEST_F(RunCommandTest, ARefusedTickFailsAndKeepsTheFramesBeforeIt) {
  const ProcessResult result =
      BothWays(R"({"ticks": [{"repeat": 3}, {"number": 9}, {"repeat": 100}]})");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_EQ(FramesOf(result.out).size(), 3U);
  EXPECT_THAT(result.err, HasSubstr("<stdin>: ticks[1]"));
}

TEST_F(RunCommandTest, ATickMayNotOpenAScene) {
  const ProcessResult result = BothWays(R"({"ticks": [{}, {"open": {}}]})");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("<stdin>: ticks[1].open"));
}

TEST_F(RunCommandTest, ATickMayNotBeAHeartbeatOrAskForASnapshot) {
  EXPECT_EQ(BothWays(R"({"ticks": [{}, {"heartbeat": true}]})").exit_code, 1);
  EXPECT_EQ(BothWays(R"({"ticks": [{}, {"snapshot": true}]})").exit_code, 1);
}

TEST_F(RunCommandTest, ABrokenSceneIsRefusedWithAllItsProblemsHoweverMany) {
  auto scenario = FromJson<v1::Scenario>(R"({"scene": {"metres_per_unit": -1}, "ticks": [{}]})");
  for (int i = 0; i < 300; ++i) {
    v1::Bone& bone = *(*scenario.mutable_scene()->mutable_rigs())["r"].add_bones();
    bone.set_name(absl::StrCat("bone", i));
    bone.set_parent("absent");
  }
  const ProcessResult result = BothWays(Bits(scenario));
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_EQ(std::ranges::count(result.err, '\n'), 301);
  EXPECT_THAT(result.err, AllOf(HasSubstr(R"(scene.rigs["r"].bones[299].parent)"),
                                HasSubstr("scene.metres_per_unit")));
  EXPECT_THAT(BothWays(Bits(scenario), "check").out, HasSubstr("301 errors"));
}

TEST_F(RunCommandTest, StreamsMoreThanTheSocketsHoldInBothDirections) {
  v1::Scenario scenario = IdleCrowd(300, 1);
  for (int i = 0; i < 40; ++i) {
    scenario.add_ticks()->add_blocks()->set_rotations(std::string(300'000, 'x'));
  }
  const ProcessResult result = BothWays(Bits(scenario));
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_GT(result.out.size(), 10'000'000U);
}

TEST_F(RunCommandTest, RunsOfOneFileDoNotShareItsScene) {
  const std::vector<std::string> run = RemoteRun(IdleCrowd(1, 200));
  Process first(run);
  const ProcessResult second = RunProcess(run);
  EXPECT_EQ(second.exit_code, 0) << second.err;
  EXPECT_TRUE(first.Wait().out == second.out);
}

TEST_F(RunCommandTest, AnInterruptedRunDeletesItsScene) {
  Process run(RemoteRun(IdleCrowd(0, 5'000'000)));
  run.AwaitLines(1);
  run.Signal(SIGTERM);
  EXPECT_EQ(run.Wait().exit_code, 1);
  EXPECT_EQ(server().Metric("sinew_scenes"), 0);
}

TEST_F(RunCommandTest, ARunThatNobodyReadsAnyMoreDeletesItsScene) {
  std::vector<std::string> pipeline = RemoteRun(IdleCrowd(0, 5'000'000));
  pipeline.insert(pipeline.begin(), {"sh", "-c", R"("$0" "$@" | head -n 1)"});
  EXPECT_EQ(RunProcess(pipeline).out, "{\"number\":\"1\"}\n");
  EXPECT_EQ(server().Metric("sinew_scenes"), 0);
}

TEST_F(RunCommandTest, AServerThatDiesOrIsGoneFailsTheRun) {
  std::vector<std::string> arguments = RemoteRun(IdleCrowd(0, 5'000'000));
  arguments.insert(arguments.end(), {"--timeout", "3"});
  Process run(arguments);
  run.AwaitLines(1);
  server().Stop(SIGKILL);
  for (const auto& [result, code] : {std::pair{run.Wait(), "error: gave-up: "},
                                     {RunProcess(arguments), "error: unreachable: "}}) {
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.err, HasSubstr(code));
  }
}

TEST_F(RunCommandTest, ARunGoesOnAtASpareServerWithTheSameOutput) {
  v1::Scenario scenario = IdleCrowd(1, 1000);
  scenario.mutable_ticks(0)->MergeFrom(
      FromJson<v1::Tick>(R"({"updates": [{"id": 1, "play": [{"state": "walk"}]}]})"));
  const ServerProcess spare(ProgramPath("sinewd"));
  std::vector<std::string> arguments = RemoteRun(scenario);
  const std::string expected = RunProcess({arguments.begin(), arguments.begin() + 3}).out;
  arguments.insert(arguments.end(), {"--server", spare.address()});
  // The pipe fills up, and holds the run in mid-scene until the server has gone.
  arguments.insert(
      arguments.begin(),
      {"sh", "-c", R"("$0" "$@" | { read -r line; echo "$line"; kill -9 "$DOOMED"; cat; })"});
  const ProcessResult result =
      RunProcess(arguments, {.env = {{"DOOMED", std::to_string(server().pid())}}});
  EXPECT_THAT(result.err, HasSubstr("warning: scene-moved: restored at"));
  EXPECT_EQ(FramesOf(result.out).size(), 1000U);
  EXPECT_TRUE(result.out == expected);
  EXPECT_EQ(spare.Metric("sinew_scenes"), 0);
}

}  // namespace
}  // namespace sinew::test
