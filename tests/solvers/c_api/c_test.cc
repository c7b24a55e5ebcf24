// This program has Sinew's messages and engine of its own beside libsinew's, as a game might.
#include <sinew/sinew.h>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "sinew/engine/version.h"
#include "sinew/v1/service.pb.h"
#include "solvers/format/seal.h"
#include "tests/replay/fixture.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace sinew::test {
namespace {

using CScene = std::unique_ptr<sinew_scene, decltype(&sinew_scene_destroy)>;
using Starter = decltype(&sinew_scene_create);

// `STATUS TEXT`, or nothing for success.
std::string Failure(sinew_status status) {
  return status == SINEW_OK ? "" : std::to_string(status) + " " + sinew_last_error();
}

std::string TryToStart(Starter start, const std::string& bytes,
                       const std::vector<sinew_setting>& settings, CScene& scene) {
  sinew_scene* made = nullptr;
  const sinew_status status =
      start(bytes.data(), bytes.size(), settings.data(), settings.size(), &made);
  EXPECT_EQ(made == nullptr, status != SINEW_OK);
  scene.reset(made);
  return Failure(status);
}

CScene StartC(Starter start, const std::string& bytes,
              const std::vector<sinew_setting>& settings = {}) {
  CScene scene(nullptr, sinew_scene_destroy);
  EXPECT_EQ(TryToStart(start, bytes, settings, scene), "");
  return scene;
}

CScene EverythingInC(const std::vector<sinew_setting>& settings = {}) {
  return StartC(sinew_scene_create, Everything().scene().SerializeAsString(), settings);
}

// The answer's bytes, or the failure.
std::string Ask(decltype(&sinew_scene_step) call, const CScene& scene, const std::string& request) {
  sinew_bytes answer = {nullptr, 1};
  const sinew_status status = call(scene.get(), request.data(), request.size(), &answer);
  if (status == SINEW_OK) return {answer.data, answer.data + answer.size};
  EXPECT_EQ(answer.size, 0);
  return Failure(status);
}

std::string StepC(const CScene& scene, int index) {
  return Ask(sinew_scene_step, scene, Everything().ticks(index).SerializeAsString());
}

TEST(CLibraryTest, GivesTheEnginesOwnBytesForEveryFeature) {
  EXPECT_EQ(sinew_version(), Version());
  const CScene embedded = EverythingInC({{"threads", 2}});
  const std::unique_ptr<Scene> engine = EverythingAt(0);
  for (int i = 0; i < Everything().ticks_size(); ++i) {
    ASSERT_TRUE(StepC(embedded, i) == SortedBytes(StepOn(*engine))) << "tick " << i + 1;
  }

  const auto look = FromJson<v1::InspectSceneRequest>(
      R"({"output": {"diagnostics": true, "state": true}, "sessions": [1, 2]})");
  EXPECT_TRUE(Ask(sinew_scene_inspect, embedded, look.SerializeAsString()) ==
              SortedBytes(Required(engine->Inspect(look.output(), {look.sessions().data(), 2}))));
  const auto shot = FromJson<v1::RaycastRequest>(
      R"({"rays": [{"origin": {"y": 9}, "direction": {"y": -1}, "tick": 35}]})");
  EXPECT_EQ(Ask(sinew_scene_raycast, embedded, shot.SerializeAsString()),
            SortedBytes(Required(engine->Raycast(shot))));
  sinew_bytes snapshot;
  ASSERT_EQ(sinew_scene_snapshot(embedded.get(), &snapshot), SINEW_OK);
  EXPECT_TRUE(std::string(snapshot.data, snapshot.data + snapshot.size) ==
              Required(engine->Snapshot()));
}

TEST(CLibraryTest, GoesOnFromASnapshotAndRollsBack) {
  const std::unique_ptr<Scene> engine = EverythingAt(5);
  const CScene scene = StartC(sinew_scene_restore, Required(engine->Snapshot()));
  const std::string sixth = SortedBytes(StepOn(*engine));
  sinew_checkpoint* checkpoint = nullptr;
  ASSERT_EQ(sinew_checkpoint_create(&checkpoint), SINEW_OK);
  EXPECT_THAT(Failure(sinew_scene_roll_back(scene.get(), checkpoint)),
              StartsWith("3 conflict: checkpoint"));
  ASSERT_EQ(sinew_scene_save(scene.get(), checkpoint), SINEW_OK);
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(StepC(scene, 5) == sixth);
    EXPECT_TRUE(StepC(scene, 6) != sixth);
    ASSERT_EQ(sinew_scene_roll_back(scene.get(), checkpoint), SINEW_OK);
  }
  EXPECT_EQ(sinew_scene_roll_back(EverythingInC().get(), checkpoint), SINEW_INVALID_ARGUMENT);
  sinew_checkpoint_destroy(checkpoint);
}

TEST(CLibraryTest, ARefusedTickLosesNothing) {
  const CScene scene = EverythingInC();
  const std::string first = Everything().ticks(0).SerializeAsString();
  EXPECT_THAT(Ask(sinew_scene_step, scene, first.substr(0, first.size() - 1)),
              StartsWith("3 malformed: tick: it is not a binary Tick"));
  EXPECT_THAT(
      Ask(sinew_scene_step, scene, FromJson<v1::Tick>(R"({"number": 9})").SerializeAsString()),
      StartsWith("9 tick-out-of-order"));
  sinew_bytes frame;
  EXPECT_THAT(Failure(sinew_scene_step(scene.get(), "", size_t{1} << 31, &frame)),
              StartsWith("8 limit-exceeded: tick"));
  EXPECT_THAT(Failure(sinew_scene_step(scene.get(), nullptr, 1, &frame)),
              StartsWith("3 missing: tick"));
  EXPECT_THAT(Failure(sinew_scene_step(scene.get(), "", 0, nullptr)),
              StartsWith("3 missing: frame"));
  EXPECT_THAT(Failure(sinew_scene_step(nullptr, "", 0, &frame)), StartsWith("3 missing: scene"));
  EXPECT_THAT(Failure(sinew_scene_save(scene.get(), nullptr)), StartsWith("3 missing: checkpoint"));
  EXPECT_TRUE(StepC(scene, 0) == SortedBytes(StepOn(*EverythingAt(0))));
}

TEST(CLibraryTest, RefusesBadScenesAndSettingsWithTheirMends) {
  const std::string good = Everything().scene().SerializeAsString();
  CScene scene(nullptr, sinew_scene_destroy);
  EXPECT_THAT(TryToStart(sinew_scene_create, "{}", {}, scene),
              StartsWith("3 malformed: description"));
  EXPECT_THAT(TryToStart(sinew_scene_restore, good, {}, scene), StartsWith("3 snapshot-damaged"));
  EXPECT_THAT(TryToStart(sinew_scene_create, good, {{"bones", 3}}, scene),
              HasSubstr("`bones` of 3"));
  EXPECT_THAT(TryToStart(sinew_scene_create, good, {{"bonse", 3}}, scene),
              HasSubstr(R"(did you mean "bones"?)"));
  EXPECT_THAT(TryToStart(sinew_scene_create, good, {{nullptr, 3}}, scene), HasSubstr("no setting"));
  EXPECT_THAT(TryToStart(sinew_scene_create, good, {{"threads", 0}}, scene),
              HasSubstr("give 1 to 1024"));
  EXPECT_THAT(Failure(sinew_scene_create("", 0, nullptr, 0, nullptr)),
              StartsWith("3 missing: scene"));
}

TEST(CLibraryTest, StaysLoadedOnceItIs) {
  EXPECT_THAT(RunProcess({"readelf", "--dynamic", InBuild("lib/libsinew.so")}).out,
              HasSubstr("NODELETE"));
}

TEST(CLibraryTest, ExportsTheFunctionsOfItsHeaderAndNothingElse) {
  std::set<std::string> declared;
  const std::string header = ReadBytes(InCheckout("include/sinew/sinew.h"));
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(header, '\n'))) {
    if (!line.starts_with("SINEW_API ")) continue;
    const std::string before = line.substr(0, line.find('('));
    const std::string name = before.substr(before.rfind(' ') + 1);
    const bool replicates = name.starts_with("sinew_source_") || absl::StrContains(name, "coder_");
    declared.insert(name + (replicates ? "@@SINEW_0.2" : "@@SINEW_0.1"));
  }
  const ProcessResult nm = RunProcess(
      {"nm", "--dynamic", "--defined-only", "--format=just-symbols", InBuild("lib/libsinew.so")});
  std::set<std::string> exported = absl::StrSplit(nm.out, '\n', absl::SkipEmpty());
  // Some linkers list the versions themselves.
  std::erase_if(exported, [](const std::string& name) { return name.starts_with("SINEW_"); });
  EXPECT_EQ(exported, declared);
  EXPECT_TRUE(declared.contains("sinew_scene_step@@SINEW_0.1"));
}

}  // namespace
}  // namespace sinew::test
