#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/support/paths.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

using Words = std::vector<std::string>;

class LoadCommandTest : public testing::Test {
 protected:
  Words Command(const Words& flags) const {
    Words words = {ProgramPath("sinew"), "load", "--server", server.address(), "--warm-up", "0"};
    words.insert(words.end(), flags.begin(), flags.end());
    return words;
  }

  ProcessResult Load(const Words& flags) const { return RunProcess(Command(flags)); }

  nlohmann::json Report(Words flags) const {
    flags.emplace_back("--json");
    const ProcessResult result = Load(flags);
    EXPECT_EQ(result.exit_code, 0) << result.err;
    EXPECT_EQ(server.Metric("sinew_scenes"), 0);
    return nlohmann::json::parse(result.out);
  }

  void AwaitTicks(double count) const {
    for (int i = 0; i < 6000 && server.Metric("sinew_ticks_total") < count; ++i) Pause(10);
  }

  static void Pause(int milliseconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
  }

  // A run in which the process `pid` stands still for 2 s. 0 is the tester.
  nlohmann::json RunWithFreeze(pid_t pid) const {
    Process load(Command({"--characters", "1", "--rate", "50", "--seconds", "3.5", "--json"}));
    AwaitTicks(2);
    kill(pid == 0 ? load.pid() : pid, SIGSTOP);
    Pause(2000);
    kill(pid == 0 ? load.pid() : pid, SIGCONT);
    return nlohmann::json::parse(load.Wait().out)["runs"][0];
  }

  Workspace folder;
  ServerProcess server{ProgramPath("sinewd")};
};

TEST(KilledLoadTest, LeavesScenesThatTheirLeaseFrees) {
  const ServerProcess server(ProgramPath("sinewd"), {"--lease-seconds", "3"});
  const auto settles = [&](const char* series, double value) {
    for (int i = 0; i < 6000 && server.Metric(series) != value; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return server.Metric(series) == value;
  };
  Process load({ProgramPath("sinew"), "load", "--server", server.address(), "--scenes", "3",
                "--characters", "2", "--rate", "5", "--seconds", "60"});
  ASSERT_TRUE(settles("sinew_sessions", 6));
  load.Signal(SIGKILL);
  EXPECT_TRUE(settles("sinew_scenes_expired_total", 3));
  EXPECT_TRUE(settles("sinew_sessions", 0));
  EXPECT_TRUE(settles("sinew_memory_bytes", 0));
}

TEST_F(LoadCommandTest, GroundsTheRigWhenAsked) {
  const ProcessResult result = Load({"--ground", "--characters", "40", "--seconds", "0.1"});
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("3 targets, streamed poses, on uneven ground"));
}

TEST_F(LoadCommandTest, CountsWhatTheServerCounts) {
  const nlohmann::json run =
      Report({"--preset", "shooter", "--scenes", "5", "--seconds", "0.2", "--threads", "2",
              "--connections", "3", "--metrics", server.metrics_address()})["runs"][0];
  EXPECT_EQ(run["characters"], 50);
  EXPECT_EQ(run["ticks"], 5 * 12);
  EXPECT_EQ(server.Metric("sinew_ticks_total"), 5 * (1 + 12));
  EXPECT_EQ(server.Metric("sinew_sets_skipped_total"), 0);
  // Ids, 22 rotations, a root and five targets; and a little for names.
  EXPECT_NEAR(run["sent_bytes"].get<double>() / (50 * 12), 8 + 22 * 16 + 6 * 24 + 10, 10);
  EXPECT_GT(run["received_bytes"], 50 * 12 * 12 * 16);
  EXPECT_LT(run["received_bytes"], server.Metric("sinew_sent_bytes_total"));
  EXPECT_LE(run["latency_ms"]["p50"], run["latency_ms"]["p99.9"]);
  EXPECT_GT(run["server"]["solve_ms"], 0);
  EXPECT_GT(run["server"]["cpu_ns_per_character"], 0);
  EXPECT_EQ(run["poses"]["checked"], 13 * 10);
  EXPECT_EQ(run["poses"]["wrong"], 0);
}

TEST_F(LoadCommandTest, PrintsATableAndNoProgressOffATerminal) {
  const ProcessResult result = Load({"--characters", "3", "--seconds", "0.1"});
  EXPECT_THAT(result.out, AllOf(HasSubstr("1 x 3 characters at 60 Hz"), HasSubstr("p99.9"),
                                HasSubstr("give --metrics"), HasSubstr(", 0 wrong")));
  EXPECT_EQ(result.err, "");
}

TEST_F(LoadCommandTest, TheCrowdIsSentOnlyRootsAndTargets) {
  const nlohmann::json run =
      Report({"--preset", "crowd", "--characters", "40", "--seconds", "0.1"})["runs"][0];
  EXPECT_EQ(run["rate_hz"], 30);
  EXPECT_NEAR(run["sent_bytes"].get<double>() / (40 * 3), 8 + 6 * 24, 5);
  EXPECT_EQ(run["poses"]["checked"], 4 * 16);
}

TEST_F(LoadCommandTest, ReplaysARecordingAtItsOwnRateInEachScene) {
  const std::string path = folder.Write("run.json", R"({
      "imports": [{"rig": "m", "path": "builtin:mannequin"}], "scene": {"output": {"bones": "ALL"}},
      "ticks": [{"spawn": [{"id": 1, "rig": "m"}, {"id": 2, "rig": "m"}]},
                {"dt": 0.01, "repeat": 9}, {"despawn": [2]}]})");
  const nlohmann::json run = Report({path, "--scenes", "3"})["runs"][0];
  EXPECT_EQ(run["rate_hz"], 100);
  EXPECT_EQ(run["characters"], 6);
  EXPECT_EQ(run["ticks"], 3 * 10);
  EXPECT_EQ(run["poses"]["checked"], 10 * 2 + 1);
  EXPECT_THAT(Load({path, "--characters", "5"}).err, HasSubstr("leave out --characters"));
}

TEST_F(LoadCommandTest, MakesUpTicksForAScenariosRigOrAnyTreeOfBones) {
  const std::string scenario = InCheckout("examples/demos/tentacles.json");
  EXPECT_THAT(Load({scenario, "--rig", "?"}).err, HasSubstr("unknown-rig"));
  const std::string tail = R"({"bones": [{"name": "a"},
      {"name": "b", "parent": "a", "rest": {"translation": {"x": 1}}},
      {"name": "c", "parent": "b", "rest": {"translation": {"x": 1}}}]})";
  const std::string both = folder.Write("s.json", R"({"scene": {"rigs": {"r": )" + tail + "}}}");
  for (Words flags : {Words{folder.Write("tail.json", tail)}, Words{both, "--rig", "r"}}) {
    flags.insert(flags.end(), {"--characters", "2", "--seconds", "0.05"});
    const nlohmann::json report = Report(flags);
    EXPECT_THAT(report["workload"].get<std::string>(), HasSubstr(R"(a chain to "c")"));
    EXPECT_EQ(report["runs"][0]["poses"]["checked"], 4 * 2);
  }
}

// A closed loop would send one tick into the freeze, and report one slow tick.
TEST_F(LoadCommandTest, EveryTickThatWasDueWhileTheServerStoodStillIsLate) {
  const nlohmann::json run = RunWithFreeze(server.pid());
  EXPECT_GE(run["missed_ticks"], 30);
  EXPECT_GE(run["latency_ms"]["max"], 1500);
  EXPECT_EQ(run["kept_up"], false);
  EXPECT_EQ(run["tester"]["bottleneck"], false);
}

TEST_F(LoadCommandTest, SaysWhenItIsItselfTheBottleneck) {
  const nlohmann::json run = RunWithFreeze(0);
  EXPECT_EQ(run["tester"]["bottleneck"], true);
  EXPECT_THAT(run["notes"].get<Words>(), Contains(HasSubstr("the tester itself")));
}

TEST_F(LoadCommandTest, SweepsAndSearchesAndPlots) {
  const std::string rig = folder.Write("<&>.json", R"({"bones": [{"name": "a"}]})");
  const nlohmann::json report =
      Report({rig, "--sweep", "1,3", "--find-capacity", "--characters", "4", "--max-characters",
              "7", "--rate", "0.1", "--seconds", "0.01", "--plot", folder.PathOf("p.svg")});
  std::vector<int> loads;
  for (const nlohmann::json& run : report["runs"]) loads.push_back(run["characters"]);
  EXPECT_THAT(loads, testing::ElementsAre(1, 3, 4, 7));
  EXPECT_EQ(report["capacity"]["characters"], 7);
  EXPECT_EQ(report["capacity"]["at_limit"], true);
  EXPECT_THAT(
      Contents(folder.PathOf("p.svg")),
      AllOf(HasSubstr("capacity: 7"), HasSubstr("&lt;&amp;&gt;.json"), Not(HasSubstr("nan"))));
}

TEST_F(LoadCommandTest, AnInterruptedRunReportsAndDeletesItsScenes) {
  Process load(Command({"--scenes", "3", "--characters", "1", "--seconds", "100"}));
  AwaitTicks(9);
  load.Signal(SIGTERM);
  const ProcessResult result = load.Wait();
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("a signal cut the run short"));
  EXPECT_EQ(server.Metric("sinew_scenes"), 0);
}

TEST_F(LoadCommandTest, AServerThatDiesOrIsGoneFailsTheRun) {
  Process load(Command({"--characters", "1", "--seconds", "100"}));
  AwaitTicks(3);
  server.Stop(SIGKILL);
  const ProcessResult result = load.Wait();
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("server-lost"));
  EXPECT_THAT(Load({}).err, HasSubstr("is sinewd running?"));
}

TEST_F(LoadCommandTest, AServerThatFreezesTimesOut) {
  Process load(Command({"--characters", "1", "--seconds", "100", "--timeout", "3"}));
  AwaitTicks(3);
  kill(server.pid(), SIGSTOP);
  EXPECT_THAT(load.Wait().err, HasSubstr("has not answered for 3 s"));
}

TEST_F(LoadCommandTest, RefusesBadFlagsBeforeItSendsATick) {
  const std::string broken = folder.Write("r.json", R"({"bones": [{"name": "a", "parent": "z"}]})");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--rate", "nan"}, "--rate"},
      {{"--scenes", "-1"}, "--scenes"},
      {{"--sweep", "5,x"}, "--sweep"},
      {{"--preset", "mob"}, "shooter"},
      {{"--plot", "p.png"}, ".svg"},
      {{"--plot", folder.PathOf("absent/p.svg")}, "folder"},
      {{"--metrics", "nowhere"}, "HOST:PORT"},
      {{"--metrics", server.address()}, "no metrics"},
      {{"--scenes", "2000"}, "--max-characters"},
      {{"--characters", "900000"}, "message_bytes"},
      {{"--rig", "m"}, "leave out --rig"},
      {{broken}, "unknown-bone"},
      {{broken, "--preset", "crowd"}, "--motion poses"},
      {{folder.Write("s.json", R"({"ticks": [{}]})")}, "two or more"},
  };
  for (const auto& [flags, words] : cases) {
    const ProcessResult result = Load(flags);
    EXPECT_EQ(result.exit_code, 1) << flags[0];
    EXPECT_THAT(result.err, HasSubstr(words));
  }
  EXPECT_EQ(server.Metric("sinew_ticks_total"), 0);
}

}  // namespace
}  // namespace sinew::test
