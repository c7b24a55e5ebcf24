#include "sinew/importers/imports.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sinew/importers/mannequin.h"
#include "tests/support/messages.h"
#include "tests/support/workspace.h"
#include "tests/tools/importers/reading.h"
#include "tools/importers/merge.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

template <typename Message = v1::Rig>
void ExpectMerge(const std::string& base, const std::string& overlay, const std::string& expected) {
  auto merged = FromJson<Message>(base);
  MergeByNames(FromJson<Message>(overlay), merged);
  EXPECT_EQ(Bits(merged), Bits(FromJson<Message>(expected))) << merged.DebugString();
}

TEST(MergeTest, MatchesByNameAndAppendsTheRest) {
  ExpectMerge(R"({"sets": [{"name": "a", "weight": 1, "solvers": [{"name": "s", "limb":
                  {"root": "r", "tip": "t"}}]}, {}]})",
              R"({"sets": [{"name": "b"}, {}, {"name": "a", "weight": 0, "solvers": [{"name": "s",
                  "limb": {"tip": "u"}}]}]})",
              R"({"sets": [{"name": "a", "weight": 0, "solvers": [{"name": "s", "limb":
                  {"root": "r", "tip": "u"}}]}, {}, {"name": "b"}, {}]})");
}

TEST(MergeTest, MatchesJointsByBoneButSocketsByName) {
  ExpectMerge(
      R"({"joints": [{"bone": "b", "hinge": "X"}], "sockets": [{"name": "s", "bone": "b"}]})",
      R"({"joints": [{"bone": "b", "limit": {}}], "sockets": [{"name": "t", "bone": "b"}]})",
      R"({"joints": [{"bone": "b", "hinge": "X", "limit": {}}],
                  "sockets": [{"name": "s", "bone": "b"}, {"name": "t", "bone": "b"}]})");
}

TEST(MergeTest, ReplacesAVectorOrARotationWhole) {
  ExpectMerge(R"({"bones": [{"name": "b", "rest": {"translation": {"x": 1}, "rotation": {"x": 1},
                  "scale": {"x": 2}}}]})",
              R"({"bones": [{"name": "b", "rest": {"translation": {"y": 1}, "rotation": {}}}]})",
              R"({"bones": [{"name": "b", "rest": {"translation": {"y": 1}, "rotation": {},
                  "scale": {"x": 2}}}]})");
}

TEST(MergeTest, ReplacesKeysMasksAndASkinsListsWhole) {
  const std::string overlay = R"({"skins": [{"name": "s", "bones": ["b"]}],
      "clips": [{"name": "c", "curves": [{"name": "k", "keys": {"times": [1], "values": [2]}}]}],
      "animator": {"layers": [{"name": "l", "mask": {"bones": ["b"]}}]}})";
  ExpectMerge(R"({"skins": [{"name": "s", "bones": ["a"]}], "clips": [{"name": "c", "curves":
      [{"name": "k", "keys": {"times": [0], "values": [0], "interpolation": "STEP"}}]}],
      "animator": {"layers": [{"name": "l", "mask": {"bones": ["a"]}}]}})",
              overlay, overlay);
}

TEST(MergeTest, AStateWithNoNameGoesByItsClip) {
  ExpectMerge<v1::Animator>(R"({"states": [{"clip": "walk"}]})",
                            R"({"states": [{"name": "walk", "once": true}]})",
                            R"({"states": [{"name": "walk", "clip": "walk", "once": true}]})");
}

TEST(MergeTest, KeepsTheOverlaysRepeatsForTheEngineToReport) {
  ExpectMerge(R"({"bones": [{"name": "a"}]})",
              R"({"bones": [{"name": "a"}, {"name": "a"}, {"name": "b"}, {"name": "b"}]})",
              R"({"bones": [{"name": "a"}, {"name": "a"}, {"name": "b"}, {"name": "b"}]})");
}

TEST(MergeTest, AnotherKindReplacesTheOld) {
  ExpectMerge<v1::WeightProcessor>(R"({"parameter": {"name": "p"}})", R"({"target_exists": {}})",
                                   R"({"target_exists": {}})");
}

TEST(MergeTest, MergesMapsByKey) {
  ExpectMerge<v1::SessionUpdate>(
      R"({"parameters": {"a": 1, "b": 2}, "targets": {"t": {"entity": "e"}}})",
      R"({"parameters": {"b": 0, "c": 3}, "targets": {"t": {"position": {}}}})",
      R"({"parameters": {"a": 1, "b": 0, "c": 3},
          "targets": {"t": {"entity": "e", "position": {}}}})");
}

TEST(ImportsTest, APathIsRelativeToTheScenarioAndProblemsLeadBackToWhereTheyWereWritten) {
  const Workspace folder;
  folder.Write("rigs/r.json", R"({"bones": [{"name":"a"}, {"name":"b"}]})");
  const std::string file = folder.Write("scenes/s.json", R"({
      "imports": [{"rig": "r", "path": "../rigs/r.json"}],
      "scene": {"rigs": {"r": {"bones": [{"name": "b", "parent": "a"}, {"name": "c"}]}}}})");
  const absl::StatusOr<ResolvedScenario> resolved = ReadScenario(file);
  ASSERT_TRUE(resolved.ok()) << resolved.status();
  EXPECT_EQ(resolved->scenario.imports_size(), 0);
  EXPECT_EQ(resolved->scenario.scene().rigs().at("r").bones_size(), 3);
  EXPECT_EQ(resolved->PlaceInRig("r", "bones[1].parent"),
            file + R"(: scene.rigs["r"].bones[0].parent)");
  EXPECT_EQ(resolved->PlaceInRig("r", "bones[2].rest.scale"),
            file + R"(: scene.rigs["r"].bones[1].rest.scale)");
  EXPECT_THAT(resolved->PlaceInRig("r", "bones[1].rest"), HasSubstr("r.json: bones[1].rest"));
}

TEST(ImportsTest, ListsEveryBrokenImport) {
  const Workspace folder;
  const std::string file = folder.Write("s.json", R"({"imports": [
      {"path": "builtin:mannequin"}, {"rig": "a"}, {"rig": "b", "path": "absent.glb"},
      {"rig": "b", "path": "builtin:mannequin"}, {"rig": "c", "path": "s.json"},
      {"rig": "d", "path": "builtin:robot"}, {"rig": "e", "path": "."}]})");
  EXPECT_THAT(std::string(ReadScenario(file).status().message()),
              AllOf(HasSubstr("imports[0].rig: give"), HasSubstr("imports[1].path: name"),
                    HasSubstr("absent.glb: cannot read it"), HasSubstr("imports[3].rig: rig \"b\""),
                    HasSubstr("it is a scenario"), HasSubstr("there is builtin:mannequin"),
                    HasSubstr("imports[6].path")));
}

TEST(DocumentTest, TellsBinaryRigsFromBinaryScenarios) {
  const auto one_bone = FromJson<v1::Rig>(
      R"({"bones": [{"name": "a", "rest": {"scale": {"x": 1}}}], "sockets": [{"name": "s"}]})");
  for (const v1::Rig& rig : {Mannequin(), one_bone}) {
    EXPECT_EQ(Bits(ReadAs<ImportedRig>("-", Bits(rig), Assume::kScenario).rig), Bits(rig));
  }
  for (const char* json : {R"({"scene": {"id": "x", "rigs": {"r": {"bones": [{"name": "a"}]}}}})",
                           R"({"imports": [{"rig": "r", "path": "p"}]})",
                           R"({"scene": {"id": "x"}, "ticks": [{"dt": 1}]})"}) {
    const std::string bytes = Bits(FromJson<v1::Scenario>(json));
    EXPECT_EQ(Bits(ReadAs<ScenarioDocument>("-", bytes, Assume::kRig).scenario), bytes) << json;
  }
}

TEST(DocumentTest, RefusesEmptyCutOffAndForeignFiles) {
  EXPECT_THAT(RefusalOf("a.json", ""), HasSubstr("it is empty"));
  EXPECT_THAT(RefusalOf("a.pb", Bits(Mannequin()).substr(0, 99)), HasSubstr("it is cut off"));
  for (const char* bytes : {"solid cube\n", "\x89PNG\r\n", "hi"}) {
    EXPECT_THAT(RefusalOf("a.bin", bytes), HasSubstr("give a glTF, GLB, VRM, ")) << bytes;
  }
}

TEST(FileTest, AFileOverTheLimitIsRefused) {
  const Workspace folder;
  const std::string path = folder.Write("f", "12345");
  EXPECT_EQ(ReadFile(path, 5)->bytes, "12345");
  EXPECT_THAT(std::string(ReadFile(path, 4).status().message()), HasSubstr("limit of 4 bytes"));
}

}  // namespace
}  // namespace sinew::test
