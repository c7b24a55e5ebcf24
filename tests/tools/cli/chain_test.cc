#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sinew/v1/scenario.pb.h"
#include "sinew/v1/service.pb.h"
#include "tests/support/puppet.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> ListedBones(const v1::Rig& rig, int set = 0) {
  std::vector<std::string> bones;
  for (const v1::Joint& joint : rig.sets(set).solvers(0).chain().joints())
    bones.push_back(joint.bone());
  return bones;
}

constexpr const char* kFiveFaults = R"({
    "imports": [{"rig": "hero", "path": "builtin:mannequin"}],
    "scene": {"rigs": {"hero": {"sets": [{"solvers": [{"chain": {"tip": "leftFoot", "target": "t", "joints": [
      {"bone": "leftLowerLeg", "hinge": "X"}, {"bone": "leftUpperLeg"}, {"bone": "leftLowerLeg"},
      {"bone": "leftFoot"}, {"bone": "head"}, {"bone": "tail"}]}}]}]}}},
    "ticks": [{"spawn": [{"id": 1, "rig": "hero"}]}]})";

TEST(ChainCommandTest, CommandsPipeFromAModelToASoundRig) {
  const Workspace folder;
  const ProcessResult built = folder.Sinew(
      {"chain", "build", "builtin:mannequin", "--root", "leftUpperLeg", "--tip", "leftFoot"});
  const ProcessResult hinged = folder.Sinew({"chain", "suggest", "-"}, {.input = built.out});
  EXPECT_THAT(hinged.err, HasSubstr(R"("leftLowerLeg": hinge about ()"));
  const auto rig = FromJson<v1::Rig>(hinged.out);
  EXPECT_THAT(ListedBones(rig), ElementsAre("leftUpperLeg", "leftLowerLeg"));
  EXPECT_EQ(folder.Sinew({"check", "-"}, {.input = hinged.out}).out, "ok: 0 errors, 0 warnings\n");

  const ProcessResult again =
      folder.Sinew({"chain", "build", "-", "--root", "leftUpperLeg", "--tip", "leftFoot"},
                   {.input = hinged.out});
  EXPECT_EQ(again.out, hinged.out);
  const ProcessResult added =
      folder.Sinew({"chain", "add", "-", "leftLowerLeg", "hips"}, {.input = hinged.out});
  EXPECT_THAT(ListedBones(FromJson<v1::Rig>(added.out)),
              ElementsAre("leftUpperLeg", "leftLowerLeg", "hips"));
  EXPECT_THAT(added.err, HasSubstr("1 fault"));
}

TEST(ChainCommandTest, BuildSetsAMethodWhichALaterBuildKeeps) {
  const Workspace folder;
  const auto build = [&](const std::string& file, const std::vector<std::string>& more) {
    std::vector<std::string> arguments = {"chain", "build", file,  "--root",
                                          "spine", "--tip", "head"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return folder.Sinew(arguments);
  };
  build("builtin:mannequin", {"--method", "dls", "--match-rotation", "-o", "r.json"});
  const v1::Chain chain = FromJson<v1::Rig>(build("r.json", {}).out).sets(0).solvers(0).chain();
  EXPECT_EQ(chain.method(), v1::Chain::DLS);
  EXPECT_TRUE(chain.match_rotation());
  EXPECT_THAT(build("r.json", {"--method", "newton"}).err, HasSubstr("CCD,FABRIK,TWO_BONE,DLS"));
}

TEST(ChainCommandTest, OfSeveralChainsOneMustBeNamedAndARefusalWritesNothing) {
  const Workspace folder;
  folder.Sinew(
      {"chain", "build", "builtin:mannequin", "--root", "spine", "--tip", "head", "-o", "r.json"});
  folder.Sinew({"chain", "build", "r.json", "--root", "hips", "--tip", "leftFoot", "--set", "leg",
                "-o", "r.json"});
  const std::string before = Contents(folder.PathOf("r.json"));
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"suggest", "r.json"}, R"(--set "set 0" --solver "chain 0", or --set "leg")"},
      {{"suggest", "r.json", "--set", "arm"}, "no such chain"},
      {{"suggest", "builtin:mannequin"}, "sinew chain build"},
      {{"add", "r.json", "hips", "nek", "--set", "set 0"}, R"(did you mean "neck"?)"},
      {{"build", "r.json", "--root", "head", "--tip", "hips"}, "not-below"},
  };
  for (auto [arguments, mend] : cases) {
    arguments.insert(arguments.begin(), "chain");
    arguments.insert(arguments.end(), {"-o", "r.json"});
    const ProcessResult result = folder.Sinew(arguments);
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.err, HasSubstr(mend));
    EXPECT_EQ(Contents(folder.PathOf("r.json")), before);
  }
  const auto rig =
      FromJson<v1::Rig>(folder.Sinew({"chain", "suggest", "r.json", "--set", "leg"}).out);
  EXPECT_FALSE(rig.sets(0).solvers(0).chain().joints(0).has_hinge());
  EXPECT_TRUE(rig.sets(1).solvers(0).chain().joints(0).has_hinge());
  EXPECT_EQ(Contents(folder.PathOf("r.json")), before);
}

TEST(ChainCommandTest, CheckListsTheFiveFaultsAndFixesThemInAScenarioThatKeepsItsImport) {
  const Workspace folder;
  folder.Write("s.json", kFiveFaults);
  const ProcessResult checked = folder.Sinew({"chain", "check", "s.json"});
  EXPECT_EQ(checked.exit_code, 1);
  const std::string fix =
      "fix: s.json: scene.rigs[\"hero\"].sets[0].solvers[0].chain.joints[4].bone: remove "
      "joints[4]\n";
  EXPECT_THAT(checked.out, AllOf(HasSubstr("is no ancestor"), HasSubstr(fix),
                                 HasSubstr("failed: 5 faults in 1 chain\n")));
  EXPECT_THAT(folder.Sinew({"check", "s.json"}).out, HasSubstr(fix));

  EXPECT_EQ(folder.Sinew({"chain", "check", "s.json", "--fix", "-o", "fixed.json"}).exit_code, 0);
  EXPECT_EQ(Contents(folder.PathOf("s.json")), kFiveFaults);
  auto expected = FromJson<v1::Scenario>(kFiveFaults);
  auto& joints = *expected.mutable_scene()
                      ->mutable_rigs()
                      ->at("hero")
                      .mutable_sets(0)
                      ->mutable_solvers(0)
                      ->mutable_chain()
                      ->mutable_joints();
  joints.DeleteSubrange(2, 4);
  joints.SwapElements(0, 1);
  EXPECT_EQ(Bits(FromJson<v1::Scenario>(Contents(folder.PathOf("fixed.json")))), Bits(expected));
  EXPECT_EQ(folder.Sinew({"chain", "check", "fixed.json"}).out, "ok: 0 faults in 1 chain\n");
  EXPECT_EQ(folder.Sinew({"run", "fixed.json"}).exit_code, 0);
}

TEST(ChainCommandTest, SettingsThatLeaveAnImportedRigsChainStayInTheScenario) {
  const Workspace folder;
  const std::string fixed =
      folder.Sinew({"chain", "check", "-", "--fix"}, {.input = kFiveFaults}).out;
  const ProcessResult built = folder.Sinew(
      {"chain", "build", "-", "--solver", "chain 0", "--root", "spine", "--tip", "head"},
      {.input = fixed});
  const v1::Rig rig = FromJson<v1::Scenario>(built.out).scene().rigs().at("hero");
  EXPECT_EQ(rig.bones_size(), 0);
  ASSERT_EQ(rig.joints_size(), 1);
  EXPECT_EQ(Bits(rig.joints(0)),
            Bits(FromJson<v1::Joint>(R"({"bone": "leftLowerLeg", "hinge": "X"})")));
}

TEST(ChainCommandTest, AChainThatIsSplitBetweenAScenarioAndItsImportIsRefused) {
  const Workspace folder;
  folder.Sinew({"chain", "build", "builtin:mannequin", "--root", "spine", "--tip", "head", "--set",
                "s", "--solver", "c", "-o", "r.json"});
  folder.Write("s.json", R"({"imports": [{"rig": "r", "path": "r.json"}], "scene": {"rigs": {"r":
      {"sets": [{"name": "s", "solvers": [{"name": "c", "chain": {"spread": 0.5}}]}]}}}})");
  EXPECT_THAT(folder.Sinew({"chain", "suggest", "s.json"}).err,
              HasSubstr("partly in the imported file"));
}

TEST(ChainCommandTest, CheckDoesNotPassARigWhoseSkeletonIsBroken) {
  const ProcessResult result = Workspace().Sinew(
      {"chain", "check", "-"}, {.input = R"({"bones": [{"name": "a", "parent": "b"}]})"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.err, HasSubstr("unknown-bone: <stdin>: bones[0].parent"));
}

TEST(CheckCommandTest, SaysWhichAxisOfAHeadFacesForward) {
  const ProcessResult result = Workspace().Sinew({"check", "-"}, {.input = R"({
      "bones": [{"name": "head", "rest": {"rotation": {"y": 1, "w": 1}}}],
      "sets": [{"solvers": [{"lookAt": {"tip": "head", "target": "t", "axis": {"x": -1}}}]}]})"});
  EXPECT_THAT(result.out, AllOf(testing::StartsWith("facing: <stdin>: sets[0].solvers[0]"),
                                HasSubstr(R"(the -X axis of "head" faces forward)")));
}

}  // namespace
}  // namespace sinew::test
