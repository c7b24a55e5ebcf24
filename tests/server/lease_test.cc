// Heartbeats, snapshots in band, and what becomes of a scene that is left alone.
#include <chrono>
#include <cmath>

#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

class LeaseTest : public ServerTest {
 protected:
  LeaseTest() { UseManualClock(); }

  // It reads the scene, which must not renew the lease.
  void ExpectToExpireIn(const std::string& id, std::chrono::seconds time) {
    clock.Advance(time - kPeriod);
    EXPECT_THAT(client().GetScene(id), Succeeds());
    clock.Advance(kPeriod);
    EXPECT_THAT(client().GetScene(id), Succeeds());
    clock.Advance(kPeriod);
    EXPECT_THAT(client().GetScene(id), Fails(kNotFound, "scene-expired", "lease"));
  }
};

v1::Tick OpeningWithLease(const std::string& id, double seconds) {
  v1::Tick tick = OpeningTick(id);
  tick.mutable_open()->set_lease_seconds(seconds);
  return tick;
}

TEST_F(LeaseTest, AKilledClientsSceneIsFreedAndItsNextTickHearsThatItExpired) {
  options.lease = std::chrono::seconds(1);
  Must(client().Step(OpeningWithLease("long", 600)));
  {
    RawCall vanishing(address(), kStreamMethod);
    vanishing.Write(Bits(OpeningTick("a", 50)));
    ASSERT_TRUE(vanishing.Read());
  }
  ASSERT_TRUE(MetricSettlesAt("sinew_streams", 0));
  ExpectToExpireIn("a", std::chrono::seconds(1));
  ASSERT_TRUE(MetricSettlesAt("sinew_scenes_expired_total", 1));
  EXPECT_THAT(client().Step(EmptyTick("a", 2)), Fails(kNotFound, "scene-expired", "lease"));
  EXPECT_THAT(client().GetScene("b"), Fails(kNotFound, "unknown-scene", ""));
  EXPECT_EQ(Metric("sinew_sessions"), 1);

  Must(client().Step(OpeningWithLease("a", 600)));
  ASSERT_THAT(client().DeleteScene("a"), Succeeds());
  EXPECT_THAT(client().GetScene("a"), Fails(kNotFound, "unknown-scene", ""));
  ExpectNothingHeld();
}

TEST_F(LeaseTest, AQuietStreamHoldsItsSceneAndAReaderDoesNot) {
  TickStream quiet = client().OpenStream();
  Must(quiet.Step(OpeningWithLease("held", 1)));
  Must(client().Step(OpeningWithLease("read", 5)));
  ExpectToExpireIn("read", std::chrono::seconds(5));
  EXPECT_THAT(quiet.Step({}), Succeeds());
}

TEST_F(LeaseTest, ALeaseStartsAgainWhenItsStreamEnds) {
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningWithLease("a", 10)));
  clock.Advance(std::chrono::seconds(7));
  ASSERT_THAT(stream.Close(), Succeeds());
  ExpectToExpireIn("a", std::chrono::seconds(10));
}

TEST_F(LeaseTest, HeartbeatsHoldAScenePastItsLease) {
  Must(client().Step(OpeningWithLease("beating", 2)));
  Must(client().Step(OpeningWithLease("silent", 2)));
  for (int beat = 0; beat < 5; ++beat) {
    clock.Advance(std::chrono::seconds(2));
    Must(client().Step(Heartbeat("beating")));
  }
  EXPECT_THAT(client().GetScene("silent"), Fails(kNotFound, "scene-expired", ""));
  EXPECT_EQ(Must(client().Step(EmptyTick("beating"))).number(), 2);
  ExpectToExpireIn("beating", std::chrono::seconds(2));
}

TEST_F(LeaseTest, AHeartbeatAppliesNothingButTakesTheSceneOver) {
  const std::vector<v1::Tick> ticks = Script("a", 3);
  TickStream first = client().OpenStream();
  Must(first.Step(ticks[0]));
  Must(first.Step(ticks[1]));

  TickStream second = client().OpenStream();
  EXPECT_EQ(Bits(Must(second.Step(Heartbeat("a")))),
            Bits(FromJson<v1::Frame>(R"({"number": 2, "heartbeat": true})")));
  EXPECT_THAT(first.Step(ticks[2]), Fails(kAborted, "taken-over", ""));
  EXPECT_EQ(Bits(Must(second.Step(ticks[2]))), EmbeddedBits(ticks)[2]);

  v1::Tick mixed = Heartbeat("a");
  mixed.add_despawn(1);
  EXPECT_THAT(client().Step(mixed), Fails(kInvalidArgument, "conflict: despawn", ""));
}

TEST_F(LeaseTest, ASceneOpenedByAHeartbeatSurvivesARefusedTwin) {
  v1::Tick opening = Heartbeat("a");
  *opening.mutable_open() = ArmScene("a");
  TickStream stream = client().OpenStream();
  Must(stream.Step(opening));
  opening.clear_heartbeat();
  opening.set_number(7);
  EXPECT_THAT(client().Step(opening), Fails(kFailedPrecondition, "tick-out-of-order", ""));
  EXPECT_THAT(stream.Step({}), Succeeds());
}

TEST_F(LeaseTest, ALeaseMustBeANumberOfSeconds) {
  for (const double seconds : {0.0, -1.0, std::nan(""), HUGE_VAL}) {
    EXPECT_THAT(client().Step(OpeningWithLease("a", seconds)),
                Fails(kInvalidArgument, "", "lease_seconds"));
  }
}

TEST_F(LeaseTest, ASnapshotAtTickFiftyGoesOnInAnotherProcessWithTheSameBits) {
  std::vector<v1::Tick> ticks = Script("a", 100, 3);
  const std::vector<std::string> expected = EmbeddedBits(ticks);
  ticks[49].set_snapshot(true);

  StartSinewd();
  TickStream before = client().OpenStream();
  v1::Frame frame;
  for (int i = 0; i < 50; ++i) frame = Must(before.Step(ticks[i]));
  v1::Tick move = Heartbeat("a");
  move.mutable_restore()->swap(*frame.mutable_snapshot());
  EXPECT_EQ(Bits(frame), expected[49]);

  const ServerProcess other(ProgramPath("sinewd"));
  TickStream after = Must(Client::Connect(other.address())).OpenStream();
  EXPECT_EQ(Must(after.Step(move)).number(), 50);
  for (int i = 50; i < 100; ++i) EXPECT_EQ(Bits(Must(after.Step(ticks[i]))), expected[i]);
}

}  // namespace
}  // namespace sinew::test
