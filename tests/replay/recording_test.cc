#include <cmath>

#include "sinew/columns.h"
#include "sinew/recording/recording_writer.h"
#include "solvers/format/seal.h"
#include "tests/replay/fixture.h"

namespace sinew::test {
namespace {

class RecordingTest : public testing::Test {
 protected:
  // Three records. `ends` gets the size of the file after each.
  std::string WriteThree() {
    RecordingWriter writer = Required(RecordingWriter::Create(path));
    writer.StartFrom(FromJson<v1::Scene>(R"({"metres_per_unit": 2})"));
    for (int number = 1; number <= 3; ++number) {
      v1::Tick tick;
      tick.set_dt(number);
      v1::Frame frame;
      frame.set_number(number);
      Require(writer.Add(tick, frame));
      ends.push_back(ReadBytes(path).size());
    }
    return ReadBytes(path);
  }

  TemporaryFolder folder;
  std::string path = folder / "run.rec";
  std::vector<size_t> ends;
};

TEST_F(RecordingTest, KeepsEveryWholeRecordWhereverItIsCut) {
  const std::string bytes = WriteThree();
  for (size_t size = 4; size <= bytes.size(); ++size) {
    SCOPED_TRACE(size);
    const absl::StatusOr<Recording> read = ParseRecording(bytes.substr(0, size));
    const auto whole = std::ranges::upper_bound(ends, size) - ends.begin();
    if (whole == 0) {
      EXPECT_THAT(TextOf(read.status()), StartsWith("cut-off: "));
      continue;
    }
    ASSERT_TRUE(read.ok());
    EXPECT_EQ(read->scenario.scene().metres_per_unit(), 2);
    ASSERT_EQ(read->scenario.ticks_size(), whole);
    EXPECT_EQ(read->scenario.ticks().rbegin()->dt(), whole);
    EXPECT_EQ(read->cut_off.empty(), size == ends[whole - 1]);
  }
}

TEST_F(RecordingTest, TakesATailOfZerosForACut) {
  const std::string bytes = WriteThree();
  for (size_t size = ends[1]; size + 4 <= ends[2]; ++size) {
    const Recording read =
        Required(ParseRecording(bytes.substr(0, size) + std::string(4096, '\0')));
    EXPECT_EQ(read.scenario.ticks_size(), 2) << size;
    EXPECT_THAT(read.cut_off, HasSubstr("record 3"));
  }
}

TEST_F(RecordingTest, NamesTheRecordThatIsDamagedOrNewer) {
  const std::string bytes = WriteThree();
  for (size_t at = ends[0]; at < ends[1]; ++at) {
    std::string damaged = bytes;
    ++damaged[at];
    EXPECT_THAT(TextOf(ParseRecording(damaged).status()), StartsWith("damaged: record 2 ")) << at;
  }
  std::string newer;
  Seal({kRecordFormat.mark, 2}, newer);
  EXPECT_THAT(TextOf(ParseRecording(newer).status()), StartsWith("too-new: it is of format 2"));
}

TEST_F(RecordingTest, StartsFromASnapshotAndDropsRetries) {
  const std::unique_ptr<Scene> scene = EverythingAt(5);
  RecordingWriter writer = Required(RecordingWriter::Create(path));
  writer.StartFromSnapshot(Required(scene->Snapshot()));
  for (const int number : {5, 6, 6, 7}) {
    v1::Tick tick = Everything().ticks(number - 1);
    tick.set_number(number);
    Require(writer.Add(tick, *Required(scene->Step(tick))));
  }

  const Recording read = Required(ParseRecording(ReadBytes(path)));
  ASSERT_EQ(read.scenario.ticks_size(), 2);
  EXPECT_EQ(read.scenario.scene().rigs_size(), Everything().scene().rigs_size());
  const std::unique_ptr<Scene> again = Required(StartScene(read.scenario));
  for (int i = 0; i < 2; ++i) {
    EXPECT_FALSE(FirstDifference(read.frames[i].value_or(v1::Frame()),
                                 *Required(again->Step(read.scenario.ticks(i)))));
  }
  EXPECT_EQ(again->last_number(), 7);
}

TEST_F(RecordingTest, WhatOnlyAStreamHasDoesNotStopAReplay) {
  RecordingWriter writer = Required(RecordingWriter::Create(path));
  const std::pair<const char*, const char*> exchanges[] = {
      {R"({"open": {}, "heartbeat": true})", R"({"heartbeat": true})"},
      {R"({"number": 1, "snapshot": true})", R"({"number": 1, "snapshot": "AAAA"})"},
      {R"({"heartbeat": true})", R"({"number": 1, "heartbeat": true})"},
      {R"({"number": 2})", R"({"number": 2, "draining": true})"}};
  for (const auto& [tick, frame] : exchanges) {
    Require(writer.Add(FromJson<v1::Tick>(tick), FromJson<v1::Frame>(frame)));
  }

  const Recording read = Required(ParseRecording(ReadBytes(path)));
  ASSERT_EQ(read.scenario.ticks_size(), 2);
  const std::unique_ptr<Scene> scene = Required(StartScene(read.scenario));
  for (int i = 0; i < 2; ++i) {
    EXPECT_FALSE(FirstDifference(read.frames[i].value_or(v1::Frame()),
                                 *Required(scene->Step(read.scenario.ticks(i)))));
  }
}

TEST_F(RecordingTest, SaysWhyItCannotWrite) {
  EXPECT_THAT(TextOf(RecordingWriter::Create(folder / "no/such.rec").status()),
              StartsWith("file-access: "));
  EXPECT_THAT(TextOf(Required(RecordingWriter::Create(path)).Add({})),
              StartsWith("missing: open: "));
  RecordingWriter full = Required(RecordingWriter::Create("/dev/full"));
  EXPECT_THAT(TextOf(full.Add(FromJson<v1::Tick>(R"({"open": {}})"))), HasSubstr("No space left"));
}

std::string Differs(const v1::Frame& recorded, const v1::Frame& replayed) {
  const std::optional<Difference> found = FirstDifference(recorded, replayed);
  if (!found) return "";
  return testing::PrintToString(found->session) + " " +
         (found->bone ? testing::PrintToString(*found->bone) : "-") + " " + found->part;
}

TEST(DifferenceTest, IsOfTheLowestSessionAndBone) {
  const auto recorded = FromJson<v1::Frame>(R"({"checksum": 1, "sessions": [
      {"id": 4, "checksum": 1, "pose": {"bones": [2, 7], "rotations": [0, 0, 0, 1, 0, 0, 0, 1]}},
      {"id": 9, "pose": {"rotations": [0, 0, 0, 1], "translations": [1, 2, 3]}}],
      "problems": [{"code": "missing", "message": "old words"}]})");
  v1::Frame frame = recorded;
  frame.mutable_problems(0)->set_message("new words");
  EXPECT_EQ(Differs(recorded, frame), "");
  frame.add_rays();
  EXPECT_EQ(Differs(recorded, frame), "0 - rays");
  frame.mutable_sessions(1)->mutable_pose()->set_translations(1, std::nextafter(2.0F, 3.0F));
  EXPECT_EQ(Differs(recorded, frame), "9 0 translation");
  frame.mutable_sessions(0)->set_checksum(2);
  EXPECT_EQ(Differs(recorded, frame), "4 - checksum");
  frame.mutable_sessions(0)->mutable_pose()->set_rotations(5, -0.0F);
  EXPECT_EQ(Differs(recorded, frame), "4 7 rotation");
  frame.add_sessions()->set_id(3);
  EXPECT_EQ(Differs(recorded, frame), "3 - result");
}

TEST(DifferenceTest, FindsTheBoneInPackedColumns) {
  auto recorded = FromJson<v1::Frame>(
      R"({"blocks": [{"bones": [3, 5], "rotation_format": "SMALLEST_THREE_48"}]})");
  recorded.mutable_blocks(0)->set_ids(ToColumn(std::vector<uint64_t>{10, 11}));
  recorded.mutable_blocks(0)->set_rotations(std::string(24, 'a'));
  v1::Frame frame = recorded;
  (*frame.mutable_blocks(0)->mutable_rotations())[18] = 'b';
  EXPECT_EQ(Differs(recorded, frame), "11 5 rotation");
}

}  // namespace
}  // namespace sinew::test
