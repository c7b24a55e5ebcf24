#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "solvers/math/simd.h"
#include "tests/replay/fixture.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"

namespace sinew::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

// The full names of the fields that are set anywhere in `message`.
void ListUsedFields(const google::protobuf::Message& message, std::set<std::string>& used) {
  const google::protobuf::Reflection& in = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  in.ListFields(message, &fields);
  for (const auto* field : fields) {
    used.emplace(field->full_name());
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) ListUsedFields(in.GetMessage(message, field), used);
    for (int i = 0; field->is_repeated() && i < in.FieldSize(message, field); ++i) {
      ListUsedFields(in.GetRepeatedMessage(message, field, i), used);
    }
  }
}

TEST(EverythingTest, GivesThePinnedChecksumOnEveryTargetAndThreadCount) {
  const std::string pinned = ReadBytes(kReplayDir / "everything.checksum");
  std::string expected;
  for (const std::string_view target : SimdTargets()) {
    absl::StrAppend(&expected, std::string(target), " 1 ", pinned, std::string(target), " 2 ",
                    pinned);
  }
  const ProcessResult result =
      RunProcess({ProgramPath("sinew-exact"), kReplayDir / "everything.rec"});
  EXPECT_EQ(result.out, expected) << result.err << "If results were meant to change: ./dev pin";
}

TEST(EverythingTest, HasEveryKindOfStageAndEveryPartOfASceneARigAndAFrame) {
  std::set<std::string> used;
  ListUsedFields(Everything(), used);
  const std::unique_ptr<Scene> scene = EverythingAt(0);
  for (int i = 0; i < Everything().ticks_size(); ++i) ListUsedFields(StepOn(*scene), used);

  // Custom stages are users' code. The rest are for routing or for a server, or are constants of
  // the scene.
  const std::set<std::string> exempt = {
      "custom",    "id",       "scene",    "number",          "open",     "repeat",
      "restore",   "forward",  "up",       "metres_per_unit", "shapes",   "lease_seconds",
      "heartbeat", "snapshot", "draining", "claim",           "placement"};
  const auto expect_used = [&](const auto* fields) {
    for (int i = 0; i < fields->field_count(); ++i) {
      if (exempt.contains(std::string(fields->field(i)->name()))) continue;
      EXPECT_TRUE(used.contains(std::string(fields->field(i)->full_name())))
          << fields->field(i)->full_name();
    }
  };
  for (const auto* type : {v1::Solver::descriptor(), v1::WeightProcessor::descriptor(),
                           v1::Slot::Modifier::descriptor(), v1::Hitbox::descriptor()}) {
    expect_used(type->FindOneofByName("kind"));
  }
  for (const auto* type : {v1::Scene::descriptor(), v1::Rig::descriptor(), v1::Tick::descriptor(),
                           v1::Ground::descriptor(), v1::Output::descriptor(),
                           v1::Frame::descriptor(), v1::SessionResult::descriptor()}) {
    expect_used(type);
  }
}

void NoteWhatActed(const v1::SessionResult& result, std::set<std::string>& seen) {
  seen.insert(absl::StrCat("level ", result.level()));
  for (const v1::SetDiagnostics& set : result.sets()) {
    for (const v1::SolverDiagnostics& solver : set.solvers()) {
      if (solver.ready() && solver.applied_weight() > 0) seen.insert(solver.name());
      if (solver.restarts() > 0) seen.insert("restart");
      for (const v1::FootDiagnostics& foot : solver.feet()) {
        if (foot.locked()) seen.insert("locked foot");
      }
    }
  }
}

TEST(EverythingTest, MakesEachOfThemAct) {
  std::set<std::string> seen;
  std::set<std::string> problems;
  const std::unique_ptr<Scene> scene = EverythingAt(0);
  for (int i = 0; i < Everything().ticks_size(); ++i) {
    const v1::Frame frame = StepOn(*scene);
    for (const v1::Problem& problem : frame.problems()) problems.insert(problem.code());
    for (const auto& ray : frame.rays()) seen.insert(v1::RayResult::Outcome_Name(ray.outcome()));
    for (const auto& found : frame.violations())
      seen.insert(v1::Violation::Rule_Name(found.rule()));
    const v1::Frame look =
        Look(*scene, R"({"diagnostics": true, "level": true})", {1, 2, 20, 110, 119});
    for (const v1::SessionResult& result : look.sessions()) NoteWhatActed(result, seen);
  }
  EXPECT_THAT(seen, IsSupersetOf({"body",    "weapon",  "point",          "legs",   "paw",
                                  "look",    "ccd",     "fabrik",         "dls",    "dls on",
                                  "restart", "haul",    "avatar",         "two",    "locked foot",
                                  "level 0", "level 1", "level 2",        "HITBOX", "GROUND",
                                  "STRETCH", "JOINT",   "TARGET_DISTANCE"}));
  EXPECT_THAT(seen, IsSupersetOf({"PLACE", "LEAN", "TWIST", "BODY_SPEED", "SPIN", "ROOT_SPEED",
                                  "BAD_NUMBER"}));
  EXPECT_THAT(problems, testing::ElementsAre("solve-invalid", "unknown-session"));
}

// The poses that the snapshot holds have the checksums of the frame that its version last gave.
void ExpectTheLastPoses(Scene& scene) {
  const v1::Frame last = Apply(scene, absl::StrCat(R"({"number": )", scene.last_number(), "}"));
  ASSERT_GT(last.sessions_size(), 5);
  for (const v1::SessionResult& result : last.sessions()) {
    EXPECT_EQ(Look(scene, R"({"checksum": true})", {result.id()}).sessions(0).checksum(),
              result.checksum());
  }
}

void OpenSavedSamples(const std::filesystem::path& folder) {
  v1::Frame stored;
  ASSERT_TRUE(stored.ParseFromString(ReadBytes(folder / "next_frame.pb")));
  const std::string snapshot = ReadBytes(folder / "scene.snapshot");
  const std::unique_ptr<Scene> scene = Required(Scene::Restore(snapshot));
  ExpectTheLastPoses(*scene);
  EXPECT_THAT(Apply(*scene, "{}").problems(), testing::IsEmpty());
  for (const v1::SessionResult& result : stored.sessions()) {
    ExpectLikeSample(Look(*scene, "{}", {result.id()}).sessions(0).pose(), result.pose(), folder);
  }

  const std::unique_ptr<Scene> other = Required(Scene::Restore(snapshot));
  auto tick =
      FromJson<v1::Tick>(R"({"spawn": [{"id": 77, "rig": "hero"}], "updates": [{"id": 77}]})");
  tick.mutable_updates(0)->set_restore(ReadBytes(folder / "session.state"));
  EXPECT_THAT(Required(other->Step(tick))->problems(), testing::IsEmpty());
  ExpectLikeSample(Look(*other, "{}", {77}).sessions(0).pose(), stored.sessions(0).pose(), folder);
}

TEST(SamplesTest, EveryVersionsSnapshotAndStateStillOpen) {
  std::vector<std::string> versions;
  for (const auto& folder : std::filesystem::directory_iterator(kReplayDir / "samples")) {
    SCOPED_TRACE(versions.emplace_back(folder.path().filename()));
    OpenSavedSamples(folder.path());
  }
  EXPECT_THAT(versions, Contains("0.1.0"));
}

}  // namespace
}  // namespace sinew::test
