#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "sinew/client/client.h"
#include "sinew/engine/scenario.h"
#include "tests/support/paths.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Session 1's lever turns 30 degrees to its target, and is then gated off. Session 2 has no target.
constexpr const char* kLever = R"({
  "scene": {"id": "live", "rigs": {"lever": {
    "bones": [{"name": "pivot"}, {"name": "end", "parent": "pivot", "rest": {"translation": {"x": 1}}}],
    "joints": [{"bone": "pivot", "hinge": "Z"}],
    "parameters": [{"name": "ik", "initial": 1}],
    "sets": [{"name": "pull", "fadeOutSeconds": 1,
              "processors": [{"name": "gate", "parameter": {"name": "ik"}}, {"targetExists": {"slot": "t"}}],
              "solvers": [{"chain": {"tip": "end", "target": "t"}}]}]}}},
  "ticks": [
    {"spawn": [{"id": 1, "rig": "lever"}, {"id": 2, "rig": "lever"}],
     "updates": [{"id": 1, "output": {"bones": "NONE"}, "targets": {"t": {"position": {"x": 0.8660254, "y": 0.5}}}}]},
    {"dt": 0.25, "updates": [{"id": 1, "parameters": {"ik": 0}}]}]})";

ProcessResult ExplainLever(std::vector<std::string> flags, const std::string& scenario = kLever) {
  flags.insert(flags.begin(), {"explain", "-"});
  return Workspace().Sinew(flags, {.input = scenario});
}

TEST(ExplainCommandTest, ShowsWeightsProcessorsStatusAndAnglesAtTheChosenTick) {
  const ProcessResult result = ExplainLever({"--tick", "1", "--session", "1"});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(result.out, AllOf(HasSubstr("session 1, after tick 1\n"
                                          "  set \"pull\": acting\n"
                                          "    final weight 1, applied 1\n"),
                                HasSubstr("      evaluated        1        1  \"gate\": "),
                                HasSubstr("    solver \"chain 0\": arrived, at weight 1\n"),
                                HasSubstr("   30.0  pivot\n"), Not(HasSubstr("session 2"))));
}

TEST(ExplainCommandTest, MarksTheProcessorThatHoldsASetAtZeroAfterTheLastTick) {
  EXPECT_THAT(
      ExplainLever({}).out,
      AllOf(HasSubstr("session 1, after tick 2\n"
                      "  set \"pull\": fading out; held at 0 by \"gate\": it needs \"Parameter "
                      "ik\", which does not hold\n"
                      "    final weight 0, applied 0.75\n"),
            HasSubstr("    > evaluated        0        0  \"gate\": "),
            HasSubstr("      skipped          -        0  "),
            HasSubstr("session 2, after tick 2\n  set \"pull\": off; held at 0: it needs ")));
}

TEST(ExplainCommandTest, ALiveSceneIsExplainedAsItsScenarioIs) {
  const ServerProcess server(ProgramPath("sinewd"));
  const auto scenario = FromJson<v1::Scenario>(kLever);
  const Client client = Client::Connect(server.address()).value();
  ASSERT_TRUE(client.CreateScene(scenario.scene()).ok());
  ASSERT_TRUE(ForEachTick(scenario, [&](v1::Tick tick) {
                tick.set_scene("live");
                return client.Step(tick).status();
              }).ok());

  const std::string expected = ExplainLever({}).out;
  const Workspace folder;
  EXPECT_EQ(folder.Sinew({"explain", "--server", server.address(), "--scene", "live"}).out,
            expected);
  EXPECT_EQ(ExplainLever({"--server", server.address()}).out, expected);
  EXPECT_EQ(ExplainLever({"--server", server.address(), "--tick", "1"}).exit_code, 0);
  EXPECT_EQ(server.Metric("sinew_scenes"), 1);
  EXPECT_THAT(
      folder.Sinew({"explain", "--server", server.address(), "--scene", "live", "--session", "3"})
          .err,
      testing::StartsWith("error: unknown-session: --session: no session 3"));
}

TEST(ExplainCommandTest, ReportsAnEarlierRefusedUpdateToItsOwnSession) {
  const std::string misspelt = absl::StrReplaceAll(kLever, {{R"({"t": {)", R"({"tt": {)"}});
  EXPECT_THAT(ExplainLever({"--session", "1"}, misspelt).err,
              HasSubstr("unknown-slot: tick 1: updates[0].targets"));
  EXPECT_EQ(ExplainLever({"--session", "2"}, misspelt).err, "");
}

TEST(ExplainCommandTest, ATickOrSessionThatIsNotThereFails) {
  for (const auto& [flag, cause] :
       {std::pair("--tick", "the last is tick 2"), {"--session", "no session 3"}}) {
    const ProcessResult result = ExplainLever({flag, "3"});
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

TEST(ExplainCommandTest, NamesStayText) {
  const std::string name = R"(x\u001b[2J\u009b\n)";
  std::string scenario = kLever;
  for (const std::string word : {"pivot", "pull", "gate", "ik", "t"}) {
    scenario = absl::StrReplaceAll(scenario, {{'"' + word + '"', '"' + word + name + '"'}});
  }
  const ProcessResult result = ExplainLever({}, scenario);
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(result.out, testing::MatchesRegex("[ -~\n]+"));
  EXPECT_EQ(std::ranges::count(result.out, '\n'), std::ranges::count(ExplainLever({}).out, '\n'));
}

}  // namespace
}  // namespace sinew::test
