#include "sinew/v1/saved_scene.pb.h"
#include "solvers/format/seal.h"
#include "tests/server_fixture/fixture.h"
#include "tests/support/messages.h"

namespace sinew::test {
namespace {

class SnapshotCallTest : public ServerTest {
 protected:
  // Plays the first 5 of `ticks` in scene "match".
  std::string SnapshotAt5() {
    for (int i = 0; i < 5; ++i) Must(client().Step(For("match", i)));
    const v1::SnapshotResponse taken = Must(client().Snapshot("match"));
    EXPECT_EQ(taken.last_number(), 5);
    return taken.snapshot();
  }

  v1::Tick For(const std::string& scene, int index) const {
    v1::Tick tick = ticks[index];
    tick.set_scene(scene);
    return tick;
  }

  void ExpectTheRest(const std::string& scene, int first) {
    for (int i = first; i < std::ssize(ticks); ++i) {
      EXPECT_EQ(Bits(Must(client().Step(For(scene, i)))), expected[i]) << i;
    }
  }

  std::vector<v1::Tick> ticks = Script("match", 10);
  std::vector<std::string> expected = EmbeddedBits(ticks);
};

TEST_F(SnapshotCallTest, ACopyRepeatsTheLastFrameAndGoesOnWithTheSameBits) {
  EXPECT_EQ(Must(client().Restore("copy", SnapshotAt5())), 5);
  EXPECT_EQ(Metric("sinew_sessions"), 40);
  ExpectTheRest("copy", 4);
  ExpectTheRest("match", 5);
}

TEST_F(SnapshotCallTest, PutsASceneBackAndEndsItsStream) {
  const std::string snapshot = SnapshotAt5();
  TickStream stream = client().OpenStream();
  Must(stream.Step(For("match", 5)));
  Must(client().Restore("match", snapshot));
  EXPECT_THAT(stream.Step(For("match", 6)), Fails(kAborted, "taken-over", "restored to tick 5"));
  EXPECT_EQ(Metric("sinew_sessions"), 20);
  ExpectTheRest("match", 5);
}

TEST_F(SnapshotCallTest, ABadOneLeavesTheSceneAndItsStreamAsTheyWere) {
  const std::string snapshot = SnapshotAt5();
  TickStream stream = client().OpenStream();
  Must(stream.Step(For("match", 5)));
  std::string damaged = snapshot;
  ++damaged[100];
  std::string newer;
  Seal({kSnapshotFormat.mark, 9}, newer);
  std::string no_scene = "\xFF";
  Seal(kSnapshotFormat, no_scene);
  for (const char* id : {"match", "other"}) {
    EXPECT_THAT(client().Restore(id, damaged),
                Fails(kInvalidArgument, "snapshot-damaged", "checksum"));
    EXPECT_THAT(client().Restore(id, no_scene),
                Fails(kInvalidArgument, "snapshot-damaged", "not a scene"));
    EXPECT_THAT(client().Restore(id, snapshot.substr(0, 99)),
                Fails(kInvalidArgument, "snapshot-cut-off", "99 bytes"));
    EXPECT_THAT(client().Restore(id, newer), Fails(kInvalidArgument, "snapshot-too-new", "9"));
  }
  EXPECT_THAT(client().Restore("", snapshot), Fails(kInvalidArgument, "missing", "id"));
  EXPECT_THAT(client().Snapshot("other"), Fails(kNotFound, "unknown-scene", "other"));
  EXPECT_EQ(Bits(Must(stream.Step(For("match", 6)))), expected[6]);
}

TEST_F(SnapshotCallTest, ATickCanRestoreAndBeSentAgain) {
  v1::Tick tick = For("moved", 5);
  tick.set_restore(SnapshotAt5());
  v1::Tick early = tick;
  early.set_number(2);
  EXPECT_THAT(client().Step(early), Fails(kFailedPrecondition, "tick-out-of-order", "expected 6"));
  EXPECT_THAT(client().GetScene("moved"), Fails(kNotFound, "unknown-scene", ""));

  EXPECT_EQ(Bits(Must(client().Step(tick))), expected[5]);
  EXPECT_EQ(Bits(Must(client().Step(tick))), expected[5]);
  ExpectTheRest("moved", 6);
  EXPECT_THAT(client().Step(tick), Fails(kAlreadyExists, "scene-exists", "moved"));
  tick.mutable_open();
  EXPECT_THAT(client().Step(tick), Fails(kInvalidArgument, "conflict", "keep one"));
}

TEST_F(SnapshotCallTest, SolveCanStartFromOne) {
  v1::Scenario scenario;
  (*scenario.add_ticks() = ticks[5]).set_restore(SnapshotAt5());
  *scenario.add_ticks() = ticks[6];
  EXPECT_EQ(Bits(Must(client().Solve(scenario)).frames(1)), expected[6]);
  *scenario.add_ticks() = scenario.ticks(0);
  EXPECT_THAT(client().Solve(scenario), Fails(kInvalidArgument, "conflict", "ticks[2].restore"));
}

TEST_F(SnapshotCallTest, WhatIsInsideCountsTowardMemoryBeforeItIsParsed) {
  options.limits.memory_bytes = 16 << 20;
  v1::SavedScene saved;
  for (int i = 0; i < 200'000; ++i) saved.mutable_last_frame()->add_sessions();
  std::string snapshot = SortedBytes(saved);
  Seal(kSnapshotFormat, snapshot);
  EXPECT_THAT(client().Restore("big", snapshot), Exceeds("memory_bytes"));
}

}  // namespace
}  // namespace sinew::test
