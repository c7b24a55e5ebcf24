#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "sinew/engine/scenario.h"
#include "sinew/engine/version.h"
#include "sinew/importers/imports.h"
#include "sinew/recording/recording.h"
#include "sinew/recording/recording_writer.h"
#include "tests/replay/files.h"
#include "tests/support/paths.h"
#include "tests/support/samples.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

class ReplayCommandTest : public testing::Test, protected Workspace {
 protected:
  // Returns what `sinew run` printed.
  std::string RecordReach() {
    const ProcessResult run =
        Sinew({"run", InCheckout("examples/mannequin_reach.json"), "--record", "reach.rec"});
    EXPECT_EQ(run.exit_code, 0) << run.err;
    return run.out;
  }

  const std::filesystem::path replay_dir = InCheckout("tests/replay");
};

TEST_F(ReplayCommandTest, GivesThePinnedChecksumEmbeddedAndRemote) {
  const std::string line = "36 ticks played, 36 frames the same, checksum " +
                           Contents(replay_dir / "everything.checksum");
  const ServerProcess server(ProgramPath("sinewd"), {"--threads", "2"});
  const std::string file = replay_dir / "everything.rec";
  EXPECT_EQ(Sinew({"replay", file}).out, line);
  EXPECT_EQ(Sinew({"replay", file, "--server", server.address()}).out, line);
}

TEST_F(ReplayCommandTest, RunPlaysWhatItRecordedRepeatsIncluded) {
  const std::string frames = RecordReach();
  EXPECT_EQ(Sinew({"run", "reach.rec"}).out, frames);
  EXPECT_THAT(Sinew({"replay", "reach.rec"}).out, testing::StartsWith("8 ticks played, 8 frames"));
  EXPECT_THAT(Sinew({"run", "reach.rec", "--record", "./reach.rec"}).err,
              testing::HasSubstr("would overwrite"));
  EXPECT_THAT(Sinew({"replay", InCheckout("examples/arm.json")}).err,
              testing::HasSubstr("not a recording"));
}

TEST_F(ReplayCommandTest, NamesTheFirstTickSessionAndBoneThatDiffer) {
  RecordReach();
  Recording recording = Required(ParseRecording(Contents(PathOf("reach.rec"))));
  RecordingWriter writer = Required(RecordingWriter::Create(PathOf("drift.rec")));
  writer.StartFrom(recording.scenario.scene());
  for (int i = 0; i < recording.scenario.ticks_size(); ++i) {
    v1::Frame frame = recording.frames[i].value_or(v1::Frame());
    if (i >= 3) frame.mutable_sessions(0)->mutable_pose()->set_rotations(4, 0.5);
    Require(writer.Add(recording.scenario.ticks(i), frame));
  }
  const ProcessResult result = Sinew({"replay", "drift.rec"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(
      result.err,
      testing::HasSubstr(
          R"(differs: drift.rec: tick 4, session 1, bone "rightLowerArm": the replay differs in its rotation: recorded 0.5 )"));
  EXPECT_THAT(result.err, testing::Not(testing::HasSubstr("versions")));
}

TEST_F(ReplayCommandTest, SaysWhenAnotherVersionRecordedWhatDiffers) {
  const ServerProcess server(ProgramPath("sinewd"));
  const std::string old = replay_dir / "samples/0.1.0/scenario.rec";
  const std::string note = "Sinew 0.1.0 recorded it and " + std::string(Version()) + " replays it";
  EXPECT_THAT(Sinew({"replay", old}).err, testing::HasSubstr(note));
  EXPECT_THAT(Sinew({"replay", old, "--server", server.address()}).err, testing::HasSubstr(note));
  RecordReach();
  EXPECT_EQ(Required(ParseRecording(Contents(PathOf("reach.rec")))).version, Version());
}

TEST_F(ReplayCommandTest, PlaysAFileThatWasCutOffWithAWarning) {
  RecordReach();
  const std::string bytes = Contents(PathOf("reach.rec"));
  Write("cut.rec", bytes.substr(0, bytes.size() - 9));
  for (const char* command : {"replay", "run"}) {
    const ProcessResult result = Sinew({command, "cut.rec"});
    EXPECT_EQ(result.exit_code, 0);
    EXPECT_THAT(result.err,
                testing::StartsWith("warning: cut-off: cut.rec: it ends inside record 8"));
  }
}

TEST_F(ReplayCommandTest, EveryCommandPlaysOneThatStartsFromASnapshot) {
  const v1::Scenario all = Required(ReadScenario(replay_dir / "everything.rec")).scenario;
  const std::unique_ptr<Scene> scene = Required(StartScene(all));
  for (int i = 0; i < 6; ++i) Required(scene->Step(all.ticks(i)));
  RecordingWriter writer = Required(RecordingWriter::Create(PathOf("late.rec")));
  writer.StartFromSnapshot(Required(scene->Snapshot()));
  for (int i = 6; i < 10; ++i)
    Require(writer.Add(all.ticks(i), *Required(scene->Step(all.ticks(i)))));

  const ServerProcess server(ProgramPath("sinewd"));
  const std::string line = Sinew({"replay", "late.rec"}).out;
  EXPECT_THAT(line, testing::StartsWith("4 ticks played, 4 frames the same"));
  EXPECT_EQ(Sinew({"replay", "late.rec", "--server", server.address()}).out, line);
  EXPECT_EQ(FramesOf(Sinew({"run", "late.rec", "--record", "again.rec"}).out).at(0).number(), 7);
  EXPECT_EQ(Sinew({"replay", "again.rec"}).out, line);
  const ProcessResult load = Sinew({"load", "late.rec", "--server", server.address()});
  EXPECT_THAT(load.out, testing::HasSubstr("4 recorded ticks")) << load.err;
}

TEST_F(ReplayCommandTest, EveryVersionsRigsScenariosAndRecordingsStillOpen) {
  int versions = 0;
  for (const auto& entry : std::filesystem::directory_iterator(replay_dir / "samples")) {
    const std::filesystem::path& folder = entry.path();
    ++versions;
    for (const char* rig : {"rig.json", "rig.pb"}) {
      EXPECT_EQ(Sinew({"check", folder / rig}).exit_code, 0) << folder / rig;
    }
    const Recording stored = Required(ParseRecording(Contents(folder / "scenario.rec")));
    const v1::Pose pose = stored.frames.back().value_or(v1::Frame()).sessions(0).pose();
    for (const char* scenario : {"scenario.json", "scenario.pb", "scenario.rec"}) {
      const std::vector<v1::Frame> frames = FramesOf(Sinew({"run", folder / scenario}).out);
      ASSERT_EQ(frames.size(), 3) << folder / scenario;
      ExpectLikeSample(frames[2].sessions(0).pose(), pose, folder);
    }
  }
  EXPECT_GT(versions, 0);
}

}  // namespace
}  // namespace sinew::test
