#include <random>

#include "absl/strings/str_cat.h"
#include "sinew/v1/saved_scene.pb.h"
#include "solvers/format/seal.h"
#include "solvers/math/simd.h"
#include "solvers/scene/scene_internals.h"
#include "tests/replay/fixture.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace sinew::test {
namespace {

constexpr const char* kAllOutput = R"({"bones": "ALL", "diagnostics": true, "playing": true,
    "level": true, "checksum": true, "state": true, "hitboxes": true, "world": ["head"]})";

v1::SavedScene SavedAt(int number) {
  const std::string snapshot = Required(EverythingAt(number)->Snapshot());
  v1::SavedScene saved;
  EXPECT_TRUE(saved.ParseFromString(std::string(Required(SceneInternals::OpenSnapshot(snapshot)))));
  return saved;
}

std::string Resealed(const v1::SavedScene& saved, const Format& format = kSnapshotFormat) {
  std::string bytes = SortedBytes(saved);
  Seal(format, bytes);
  return bytes;
}

std::string WhyRefused(const std::string& snapshot, const Limits& limits = {}) {
  return TextOf(Scene::Restore(snapshot, {.limits = limits}).status());
}

TEST(SnapshotTest, GoesOnFromAnyTickWithTheSameBitsInAnotherProcess) {
  const TemporaryFolder folder;
  std::vector<std::string> command = {ProgramPath("sinew-exact"), kReplayDir / "everything.rec"};
  std::string expected;
  const std::unique_ptr<Scene> scene = EverythingAt(0);
  for (int number = 0; number < Everything().ticks_size(); ++number, StepOn(*scene)) {
    if (number % kStride != 0) continue;
    WriteBytes(command.emplace_back(folder / absl::StrCat(number)), Required(scene->Snapshot()));
    absl::StrAppend(&expected, number, "\n");
  }
  const ProcessResult result = RunProcess(command, {.env = {{"SINEW_SIMD", "scalar"}}});
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(result.out, expected);
}

TEST(SnapshotTest, ARestoredSceneAnswersAsTheOriginalDoesBeforeAnyTick) {
  const auto rays = FromJson<v1::RaycastRequest>(
      R"({"rays": [{"origin": {"x": 2, "y": 1, "z": 40}, "direction": {"z": -1}, "radius": 0.1}]})");
  for (const int number : {1, 16, 22}) {
    SCOPED_TRACE(number);
    const std::unique_ptr<Scene> scene = EverythingAt(number);
    const std::string snapshot = Required(scene->Snapshot());
    const std::unique_ptr<Scene> restored = Required(Scene::Restore(snapshot));
    EXPECT_TRUE(Required(restored->Snapshot()) == snapshot);
    EXPECT_TRUE(Bits(Look(*restored, kAllOutput)) == Bits(Look(*scene, kAllOutput)));
    EXPECT_TRUE(Bits(restored->Describe()) == Bits(scene->Describe()));
    EXPECT_EQ(Bits(Required(restored->Raycast(rays))), Bits(Required(scene->Raycast(rays))));
    const std::string again = absl::StrCat(R"({"number": )", number, "}");
    EXPECT_TRUE(Bits(Apply(*restored, again)) == Bits(Apply(*scene, again)));
    EXPECT_TRUE(restored->stats().repeated);
  }
}

TEST(SnapshotTest, IsTheSameBytesOnEveryTargetAndInAnyLanes) {
  const std::string_view usual = SimdTarget();
  const std::string expected = Required(EverythingAt(30)->Snapshot());
  for (const std::string_view target : SimdTargets()) {
    Require(UseSimdTarget(target));
    // Restoring packs sessions into lanes anew.
    const auto scene = Required(Scene::Restore(Required(EverythingAt(14)->Snapshot())));
    while (scene->last_number() < 30) StepOn(*scene);
    EXPECT_TRUE(Required(scene->Snapshot()) == expected) << target;
  }
  Require(UseSimdTarget(usual));
}

TEST(SnapshotTest, GoesOnAlikeAfterATickOfAlmostNoTime) {
  for (const double dt : {1e-300, 1e-40, 1e-30, 1e-15, 1e-7}) {
    const std::unique_ptr<Scene> scene = EverythingAt(20);
    v1::Tick instant = Everything().ticks(20);
    instant.set_dt(dt);
    Required(scene->Step(instant));
    const auto restored = Required(Scene::Restore(Required(scene->Snapshot())));
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(Bits(StepOn(*scene)) == Bits(StepOn(*restored))) << dt;
  }
}

TEST(SnapshotTest, KeepsWhichPieceOfGroundIsOlder) {
  const auto scene = Required(Scene::Create(FromJson<v1::Scene>(R"({"ground": {"meshes": [
      {"name": "old", "vertices": [-1, 0, -1, 1, 0, -1, 0, 0, 1], "triangles": [0, 1, 2]}]}})")));
  Apply(*scene, R"({"ground": {"planes": [{"name": "new"}]}})");
  const auto restored = Required(Scene::Restore(Required(scene->Snapshot())));
  const v1::Frame& frame = Apply(*restored, R"({"rays": [
      {"origin": {"y": 1}, "direction": {"y": -1}, "blocked_by_ground": true}]})");
  EXPECT_EQ(frame.rays(0).piece(), "old");
}

TEST(SnapshotTest, IsRefusedAsCutOffAtAnyLengthAndAsDamagedAtAnyBit) {
  const auto scene = Required(
      Scene::Create(FromJson<v1::Scene>(R"({"rigs": {"stick": {"bones": [{"name": "only"}]}}})")));
  Apply(*scene, R"({"spawn": [{"id": 1, "rig": "stick"}]})");
  const std::string snapshot = Required(scene->Snapshot());
  for (size_t size = 0; size < snapshot.size(); ++size) {
    EXPECT_THAT(WhyRefused(snapshot.substr(0, size)), StartsWith("snapshot-cut-off: ")) << size;
  }
  for (size_t bit = 0; bit < 8 * snapshot.size(); ++bit) {
    std::string damaged = snapshot;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    EXPECT_THAT(WhyRefused(damaged), StartsWith("snapshot-damaged: ")) << bit;
  }
  EXPECT_THAT(WhyRefused(snapshot + "x"), StartsWith("snapshot-damaged: snapshot: 1 bytes follow"));
  EXPECT_THAT(WhyRefused(StateOf(*scene, 1)), HasSubstr("does not start with \"SNWS\""));
}

TEST(SnapshotTest, IsRefusedIfItIsNewer) {
  EXPECT_THAT(WhyRefused(Resealed({}, {kSnapshotFormat.mark, 2})),
              AllOf(StartsWith("snapshot-too-new: "), HasSubstr("format 2")));
  v1::SavedScene saved = SavedAt(1);
  saved.mutable_sessions(0)->mutable_values()->append("a column of the future");
  EXPECT_THAT(WhyRefused(Resealed(saved)), StartsWith("snapshot-too-new: snapshot.sessions[0]"));
}

TEST(SnapshotTest, IsHeldToTheLimitsOfWhereItIsRestored) {
  const std::string snapshot = Required(EverythingAt(2)->Snapshot());
  for (const Limits& limits :
       {Limits{.sessions = 5}, Limits{.entities = 1}, Limits{.vectors = 0},
        Limits{.history_bytes = 100}, Limits{.ground_pieces = 2}, Limits{.scene_bytes = 10'000}}) {
    EXPECT_THAT(WhyRefused(snapshot, limits), StartsWith("limit-exceeded: "));
  }
  EXPECT_THAT(WhyRefused(snapshot, {.update_period = 4}), HasSubstr("`update_period`"));
}

TEST(SnapshotTest, ARightChecksumDoesNotMakeItTrusted) {
  const v1::SavedScene sound = SavedAt(8);
  const auto refusal = [&](auto spoil) {
    v1::SavedScene saved = sound;
    spoil(saved);
    return WhyRefused(Resealed(saved));
  };
  const auto damaged = StartsWith("snapshot-damaged: ");
  EXPECT_THAT(refusal([](auto& s) { s.mutable_entities(0)->set_numbers(0, NAN); }), damaged);
  EXPECT_THAT(refusal([](auto& s) { s.mutable_entities(0)->set_numbers(6, 2); }), damaged);
  EXPECT_THAT(refusal([](auto& s) { s.mutable_vectors(0)->add_numbers(1); }), damaged);
  EXPECT_THAT(refusal([](auto& s) { s.mutable_last_frame()->set_number(UINT64_MAX); }), damaged);
  EXPECT_THAT(refusal([](auto& s) { s.mutable_last_frame()->add_rays()->set_distance(NAN); }),
              damaged);
  EXPECT_THAT(refusal([](auto& s) { s.mutable_sessions(0)->mutable_values()->pop_back(); }),
              damaged);
  EXPECT_THAT(refusal([](auto& s) { s.mutable_sessions(1)->set_id(1); }),
              StartsWith("duplicate: "));
  EXPECT_THAT(refusal([](auto& s) { s.mutable_sessions(1)->set_rig("x"); }),
              StartsWith("unknown-rig: "));
}

TEST(SnapshotTest, NothingOfItsLastFrameShowsInTheNext) {
  v1::SavedScene saved = SavedAt(8);
  for (v1::SessionResult& result : *saved.mutable_last_frame()->mutable_sessions()) {
    v1::SessionResult::GetReflection()->MutableUnknownFields(&result)->AddVarint(999, 1);
  }
  EXPECT_TRUE(Bits(StepOn(*Required(Scene::Restore(Resealed(saved))))) == EverythingsBits()[9]);
}

TEST(SnapshotTest, AMutatedOneIsRefusedOrGivesFiniteFrames) {
  v1::SavedScene sound = SavedAt(12);
  sound.mutable_sessions()->DeleteSubrange(8, sound.sessions_size() - 8);
  // Rigs have tests of their own, and would take most of the mutations.
  v1::SavedScene rigs;
  rigs.mutable_scene()->Swap(sound.mutable_scene());
  sound.clear_scene();
  sound.mutable_history()->mutable_records()->DeleteSubrange(1, 4);
  const std::string contents = SortedBytes(sound);

  std::mt19937 random(8);
  int accepted = 0;
  const int trials = 150 / kStride;
  for (int trial = 0; trial < trials; ++trial) {
    std::string bytes = contents;
    for (int i = 0; i < 3; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    bytes.insert(0, SortedBytes(rigs));
    Seal(kSnapshotFormat, bytes);
    const auto scene = Scene::Restore(bytes);
    if (!scene.ok()) continue;
    ++accepted;
    ExpectFinite(Look(**scene, kAllOutput));
    for (const int index : {12, 13})
      ExpectFinite(*Required((*scene)->Step(Everything().ticks(index))));
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, trials);
}

}  // namespace
}  // namespace sinew::test
