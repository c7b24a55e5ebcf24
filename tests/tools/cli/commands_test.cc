#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_split.h"
#include "sinew/cli/command_line.h"
#include "sinew/engine/version.h"
#include "sinew/importers/mannequin.h"
#include "sinew/v1/service.pb.h"
#include "tests/support/paths.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* kBrokenRig = R"({"bones": [{"name": "hip"}, {"name": "knee", "parent": "hep"},
    {"name": "foot", "rest": {"translation": {"x": "NaN"}}}]})";

// What bash offers after `line`, by the project's own script.
std::vector<std::string> Completions(const std::string& line) {
  const ProcessResult bash =
      RunProcess({"/bin/bash", "-c", R"(source "$0"
      read -ra COMP_WORDS <<<"sinew $2"
      [[ -n $2 && $2 != *' ' ]] || COMP_WORDS+=("")
      COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
      _sinew "$1" "${COMP_WORDS[-1]}"
      echo -n "${COMPREPLY[*]}")",
                  InCheckout("shell/sinew.bash"), ProgramPath("sinew"), line});
  EXPECT_EQ(bash.err, "");
  return absl::StrSplit(bash.out, ' ', absl::SkipEmpty());
}

TEST(CommandLineTest, CompletesCommandsFlagsAndChoices) {
  using testing::ElementsAre;
  EXPECT_THAT(Completions("ch"), ElementsAre("check", "chain"));
  EXPECT_THAT(Completions("guard "), ElementsAre("fit", "check"));
  EXPECT_THAT(Completions("chain build x --m"),
              ElementsAre("--method", "--match-rotation", "--match-axis"));
  EXPECT_THAT(Completions("load --json --preset "), ElementsAre("shooter", "crowd"));
  EXPECT_THAT(Completions("run --record "), testing::IsEmpty());
  EXPECT_THAT(Completions("run --record --th --th"), ElementsAre("--threads"));
}

TEST(CommandLineTest, PrintsItsVersionAndHelpWithExamplesForEveryCommand) {
  const Workspace folder;
  EXPECT_EQ(folder.Sinew({"--version"}).out, "sinew " + std::string(Version()) + "\n");
  std::vector<std::string> commands = {""};
  for (size_t i = 0; i < commands.size(); ++i) {
    const std::string command = commands[i];
    for (const std::string& inner : Completions(command)) commands.push_back(command + inner + " ");
    const ProcessResult help = folder.Sinew(absl::StrSplit(command + "--help", ' '));
    EXPECT_EQ(help.exit_code, 0);
    EXPECT_THAT(help.out, AllOf(HasSubstr("Examples:\n"), HasSubstr("\n  sinew " + command)));
  }
  EXPECT_THAT(commands, testing::Contains("chain suggest "));
}

TEST(CommandLineTest, ShowsProgressOnlyOnATerminalAndErasesIt) {
  const Workspace folder;
  folder.Write("long.json", R"({"ticks": [{"repeat": 500}]})");
  EXPECT_EQ(folder.Sinew({"run", "long.json"}).err, "");
  if (!std::filesystem::exists("/dev/pts/ptmx")) GTEST_SKIP() << "this system has no terminals";
  const ProcessResult terminal =
      RunProcess({"/usr/bin/script", "-qec", "\"$SINEW\" run long.json >frames", "/dev/null"},
                 {.env = {{"SINEW", ProgramPath("sinew")}, {"SHELL", "/bin/sh"}},
                  .directory = folder.PathOf("")});
  EXPECT_THAT(terminal.out, AllOf(HasSubstr("tick 1 of 500\r"), testing::EndsWith("\x1b[K")));
  EXPECT_EQ(FramesOf(Contents(folder.PathOf("frames"))).size(), 500);
}

TEST(CommandLineTest, AMistakeFailsWithItsMend) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{}, "use one of import, bones, check, run"},
      {{"chek", "x"}, R"(did you mean "check"?)"},
      {{"chain", "biuld"}, R"(did you mean "build"?)"},
      {{"chain", "build", "x"}, "sinew chain build --help"},
      {{"chain", "check", "x", "-o", "y.json"}, "--fix"},
      {{"explain"}, "name a SCENARIO"},
      {{"explain", "--scene", "a"}, "--server"},
      {{"explain", "x", "--tick", "-1"}, "a whole number from 1"},
      {{"run"}, "sinew run --help"},
      {{"run", "x", "--threads", "0"}, "--threads"},
      {{"run", "x", "--server", ""}, "--server"},
      {{"run", "absent.json"}, "absent.json: cannot read it"},
      {{"run", "builtin:mannequin"}, "name it in a scenario's `imports`"},
      {{"import", "builtin:mannequin", "-o", "x.txt"}, "must end in .json or .pb"},
      {{"import", "builtin:mannequin", "-o", "absent/x.pb"}, "cannot write it"},
  };
  const Workspace folder;
  for (const auto& [arguments, mend] : cases) {
    const ProcessResult result = folder.Sinew(arguments);
    EXPECT_EQ(result.exit_code, 1) << mend;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(mend));
  }
}

TEST(CommandLineTest, KnowsOnlyTheTypesThatItIsGiven) {
  const std::string arm = InCheckout("examples/arm.json");
  const std::array arguments = {"sinew", "check", arm.c_str()};
  EXPECT_EQ(RunCommandLine(arguments.size(), arguments.data()), 0);
  EXPECT_EQ(RunCommandLine(arguments.size(), arguments.data(), Registry()), 1);
}

TEST(ImportCommandTest, JsonAndBinaryHoldTheSameRig) {
  const Workspace folder;
  ASSERT_EQ(folder.Sinew({"import", "builtin:mannequin", "-o", "m.json"}).exit_code, 0);
  ASSERT_EQ(folder.Sinew({"import", "m.json", "-o", "m.pb"}).exit_code, 0);
  const std::string binary = Contents(folder.PathOf("m.pb"));
  EXPECT_EQ(binary, Bits(Mannequin()));
  EXPECT_EQ(folder.Sinew({"import", "-"}, {.input = binary}).out,
            Contents(folder.PathOf("m.json")));
}

TEST(ImportCommandTest, AFailureLeavesTheOutputAsItWas) {
  const Workspace folder;
  folder.Write("cut.glb", "glTF");
  const std::string output = folder.Write("out.json", "precious");
  EXPECT_EQ(folder.Sinew({"import", "cut.glb", "-o", "out.json"}).exit_code, 1);
  EXPECT_EQ(Contents(output), "precious");
}

TEST(BonesCommandTest, PrintsTheTreeWithIndicesAndPositions) {
  const ProcessResult result = Workspace().Sinew({"bones", "-"}, {.input = R"({"bones": [
      {"name": "tip\u001b", "parent": "top", "rest": {"translation": {"x": 2}}},
      {"name": "top", "rest": {"translation": {"z": -1}, "rotation": {"z": 1, "w": 1}}}]})"});
  EXPECT_EQ(result.out,
            "index          x          y          z  bone\n"
            "    1     0.0000     0.0000    -1.0000  top\n"
            "    0     0.0000     2.0000    -1.0000    \"tip\\u001b\"\n");
}

TEST(BonesCommandTest, SaysWhyBonesFormNoTree) {
  const ProcessResult result = Workspace().Sinew({"bones", "-"}, {.input = kBrokenRig});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("unknown-bone: <stdin>: bones[1].parent"));
}

TEST(BonesCommandTest, ListsAScenariosRigs) {
  EXPECT_THAT(Workspace().Sinew({"bones", InCheckout("examples/mannequin_reach.json")}).out,
              AllOf(HasSubstr("rig \"hero\"\n"), HasSubstr("rightToes")));
}

TEST(CheckCommandTest, ListsEveryProblemOfARig) {
  const Workspace folder;
  folder.Write("r.json", kBrokenRig);
  const ProcessResult text = folder.Sinew({"check", "r.json"});
  EXPECT_EQ(text.exit_code, 1);
  EXPECT_THAT(text.out, AllOf(HasSubstr("error: unknown-bone: r.json: bones[1].parent: "),
                              HasSubstr("error: not-finite: r.json: bones[2].rest.translation"),
                              HasSubstr("failed: 2 errors, 0 warnings")));

  const ProcessResult json = folder.Sinew({"check", "r.json", "--json"});
  const auto report = FromJson<v1::CheckRigResponse>(json.out);
  EXPECT_EQ(json.exit_code, 1);
  EXPECT_TRUE(report.has_ok() && !report.ok());
  EXPECT_EQ(report.problems_size(), 2);
}

TEST(CheckCommandTest, AMistakeInTheJsonIsAProblemToo) {
  const ProcessResult result =
      Workspace().Sinew({"check", "-", "--json"}, {.input = "{\n\"bone\": []}"});
  const v1::Problem problem = FromJson<v1::CheckRigResponse>(result.out).problems().at(0);
  EXPECT_EQ(problem.code(), "unknown-field");
  EXPECT_EQ(problem.path(), "<stdin>:2");
}

TEST(CheckCommandTest, AWarningIsListedOnceAndPasses) {
  const ProcessResult result = Workspace().Sinew({"check", "-"}, {.input = R"({
      "imports": [{"rig": "m", "path": "builtin:mannequin"}], "ticks": [{}],
      "scene": {"rigs": {"m": {"sets": [{"processors": [{"parameter": {"name": "p"}}]}]}}}})"});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr(R"(<stdin>: scene.rigs["m"].sets[0].processors[0])"),
                                HasSubstr("ok: 0 errors, 1 warning\n")));
}

TEST(CheckCommandTest, FindsBadUpdatesAtTheirPlaceInTheFile) {
  const ProcessResult result = Workspace().Sinew({"check", "-"}, {.input = R"({"ticks": [
      {"repeat": 3}, {"updates": [{"id": 9}]}, {"number": 77}]})"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("unknown-session: <stdin>: ticks[1].updates[0]"),
                                HasSubstr("<stdin>: ticks[2]"), HasSubstr("2 errors")));
}

}  // namespace
}  // namespace sinew::test
