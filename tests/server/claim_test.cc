// A scene's identity, and its writer's epoch.
#include "tests/server_fixture/fixture.h"

namespace sinew::test {
namespace claim_test {

v1::Tick Claimed(v1::Tick tick, const std::string& identity, uint64_t epoch,
                 std::optional<uint64_t> answered = {}) {
  tick.mutable_claim()->set_identity(identity);
  tick.mutable_claim()->set_epoch(epoch);
  if (answered) tick.mutable_claim()->set_answered(*answered);
  return tick;
}

class ClaimTest : public ServerTest {
 protected:
  void SetUp() override { StartSinewd(); }

  // A writer that has played `ticks` of a scene of so many sessions.
  TickStream Play(const std::string& identity, uint64_t ticks, uint64_t sessions = 1) {
    TickStream stream = client().OpenStream();
    Must(stream.Step(Claimed(OpeningTick("a", sessions), identity, 1)));
    for (uint64_t number = 2; number <= ticks; ++number) Must(stream.Step({}));
    return stream;
  }

  // What a writer that has had `answered` frames sends first, to a server that it fails over to.
  static v1::Tick Resuming(const std::string& identity, uint64_t epoch, uint64_t answered) {
    v1::Tick tick = Heartbeat("a");
    *tick.mutable_open() = ArmScene("a");
    return Claimed(tick, identity, epoch, answered);
  }
};

TEST_F(ClaimTest, AWritersLateMessageCannotEndItsMatch) {
  TickStream first = Play("mine", 3);
  TickStream third = client().OpenStream();
  EXPECT_TRUE(Must(third.Step(Resuming("mine", 3, 3))).placement().took_over());
  EXPECT_THAT(first.Step({}), Fails(kUnavailable, "superseded", ""));
  EXPECT_THAT(client().OpenStream().Step(Resuming("mine", 2, 3)),
              Fails(kUnavailable, "superseded", ""));
  EXPECT_EQ(Must(third.Step({})).number(), 4);
}

TEST_F(ClaimTest, FailoverLeavesAnotherMatchOfTheSameIdAlone) {
  TickStream theirs = Play("theirs", 5, 7);
  for (const uint64_t answered : {2, 5, 9}) {
    TickStream mine = client().OpenStream();
    const v1::Frame placed = Must(mine.Step(Resuming(std::to_string(answered), 2, answered)));
    EXPECT_FALSE(placed.placement().took_over());
    EXPECT_EQ(Must(mine.Step({})).results_size(), 0);
    EXPECT_THAT(client().GetScene("a"), Fails(kFailedPrecondition, "ambiguous-scene", ""));
    EXPECT_THAT(client().DeleteScene("a", std::to_string(answered)), Succeeds());
    EXPECT_EQ(Must(theirs.Step({})).results_size(), 7);
  }
}

TEST_F(ClaimTest, ANewMatchCannotTakeAnIdThatIsInUse) {
  const TickStream theirs = Play("theirs", 1);
  EXPECT_THAT(client().Step(Claimed(OpeningTick("a"), "mine", 1)),
              Fails(kAlreadyExists, "scene-exists", ""));
}

TEST_F(ClaimTest, AStaleCopyGivesWayToWhatItsWriterBrings) {
  const TickStream left_behind = Play("mine", 3);
  const v1::Frame placed = Must(client().OpenStream().Step(Resuming("mine", 2, 8)));
  EXPECT_FALSE(placed.placement().took_over());
  EXPECT_EQ(placed.number(), 0);
  EXPECT_EQ(Metric("sinew_scenes"), 1);
}

TEST_F(ClaimTest, ADeletedSceneStaysDeletedAndItsIdIsFree) {
  const TickStream out_of_touch = Play("mine", 3);
  ASSERT_THAT(client().DeleteScene("a"), Succeeds());
  EXPECT_THAT(client().OpenStream().Step(Resuming("mine", 2, 3)),
              Fails(kNotFound, "scene-deleted", ""));
  EXPECT_EQ(Must(Play("next", 1).Step({})).number(), 2);
}

TEST_F(ClaimTest, AWriterThatWasTakenOverCannotComeBack) {
  const TickStream mine = Play("mine", 3);
  Must(client().Step(EmptyTick("a")));
  EXPECT_THAT(client().OpenStream().Step(Resuming("mine", 2, 3)),
              Fails(kAborted, "taken-over", ""));
}

}  // namespace claim_test
}  // namespace sinew::test
