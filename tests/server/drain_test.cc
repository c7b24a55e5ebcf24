// Readiness, liveness, and the way from SIGTERM to the exit.

#include <grpc/grpc.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>

#include "server/admission/drain_schedule.h"
#include "server/health.pb.h"
#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"

namespace sinew::test {
namespace {

constexpr char kHealthWatchMethod[] = "/grpc.health.v1.Health/Watch";
constexpr std::chrono::milliseconds kMoment(1);

class DrainTest : public ServerTest {
 protected:
  DrainTest() { UseManualClock(); }

  int StatusOfPage(const std::string& path) { return FetchPage(metrics_address(), path).status; }

  void SendSigterm(ServerProcess& sinewd) {
    EXPECT_EQ(StatusOfPage("/readyz"), 200);
    sinewd.Signal(SIGTERM);
    ASSERT_TRUE(Eventually([&] { return StatusOfPage("/readyz") == 503; }));
  }

  // Drained after just that long, and not a moment before.
  void ExpectToBeDrainedIn(SteadyClock::duration time) {
    ASSERT_TRUE(MetricSettlesAt("sinew_calls", 0));
    clock.Advance(time - kMoment);
    EXPECT_FALSE(server().IsDrained());
    clock.Advance(kMoment);
    EXPECT_TRUE(server().IsDrained());
  }

  void ExpectSinewdToExitWithAFrozenClient(const std::string& listen);
};

TEST_F(DrainTest, StreamsAreToldAndServedUntilTheyLeaveAndNothingNewIsTaken) {
  const std::vector<v1::Tick> ticks = Script("a", 2);
  TickStream stream = client().OpenStream();
  EXPECT_FALSE(Must(stream.Step(ticks[0])).draining());
  Must(client().Step(OpeningTick("stepped")));

  EXPECT_EQ(StatusOfPage("/readyz"), 200);
  server().Drain();
  EXPECT_EQ(StatusOfPage("/readyz"), 503);
  clock.Advance(options.drain_delay - kMoment);
  EXPECT_FALSE(Must(stream.Step(Heartbeat("a"))).draining());
  EXPECT_FALSE(Must(client().Step(EmptyTick("stepped"))).draining());
  clock.Advance(kMoment);
  EXPECT_TRUE(Must(stream.Step(Heartbeat("a"))).draining());
  EXPECT_TRUE(Must(client().Step(EmptyTick("stepped"))).draining());
  EXPECT_EQ(StatusOfPage("/livez"), 200);
  EXPECT_EQ(Metric("sinew_ready"), 0);
  const auto is_draining = Fails(kUnavailable, "draining", "");
  EXPECT_THAT(client().OpenStream().Step(Heartbeat("a")), is_draining);
  EXPECT_THAT(client().Step(OpeningTick("b")), is_draining);
  EXPECT_THAT(client().CreateScene({}), is_draining);
  EXPECT_THAT(client().Solve({}), is_draining);
  EXPECT_THAT(client().Restore("a", Must(client().Snapshot("a")).snapshot()), is_draining);

  v1::Frame frame = Must(stream.Step(ticks[1]));
  frame.clear_draining();
  EXPECT_EQ(Bits(frame), EmbeddedBits(ticks)[1]);
  clock.Advance(std::chrono::seconds(5));
  ASSERT_TRUE(MetricSettlesAt("sinew_calls", 0));
  EXPECT_FALSE(server().IsDrained());
  EXPECT_THAT(stream.Close(), Succeeds());
  EXPECT_TRUE(server().IsDrained());
}

TEST_F(DrainTest, AServerWithScenesWaitsOutTheDelayAndThenASecondWithNoStep) {
  options.drain_delay = std::chrono::seconds(3);
  Must(client().Step(OpeningTick("a")));
  server().Drain();
  ExpectToBeDrainedIn(options.drain_delay);
  Must(client().Step(EmptyTick("a")));
  ExpectToBeDrainedIn(std::chrono::seconds(1));
}

TEST_F(DrainTest, JustBeforeTheGraceEndsTheStreamsThatAreLeftAreStopped) {
  options.drain_grace = std::chrono::minutes(10);
  options.stop_grace = std::chrono::minutes(1);
  options.write_timeout = options.drain_grace;  // The clock may move while a write is ending.
  std::future<void> stopping;                   // It ends once the calls below have hung up.
  RawCall idle(address(), kStreamMethod);
  RawCall health(address(), kHealthWatchMethod);
  health.Write("");
  ASSERT_TRUE(health.Read());
  TickStream busy = Must(Client::Connect(address())).OpenStream();
  uint64_t answered = Must(busy.Step(OpeningTick("busy"))).number();
  ASSERT_TRUE(MetricSettlesAt("sinew_streams", 2));

  server().Drain();
  grpc::health::v1::HealthCheckResponse told;
  ASSERT_TRUE(told.ParseFromString(health.Read().value_or("")));
  EXPECT_EQ(told.status(), grpc::health::v1::HealthCheckResponse::NOT_SERVING);
  ExpectToBeDrainedIn(options.drain_grace - 2 * options.stop_grace);

  stopping = std::async(std::launch::async, [this] { StopServer(); });
  absl::StatusOr<v1::Frame> frame;
  while ((frame = busy.Step({})).ok()) EXPECT_EQ(frame->number(), ++answered);
  EXPECT_THAT(frame, Fails(kUnavailable, "stopping", ""));
  EXPECT_FALSE(idle.Read());
  EXPECT_THAT(idle.Finish(), Fails(kUnavailable, "stopping", ""));
}

TEST_F(DrainTest, SinewdExitsOnceItsLastStreamHasBeenToldAndHasLeft) {
  ServerProcess& sinewd =
      StartSinewd({"--drain-delay-seconds", "0", "--drain-grace-seconds", "3600"});
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  SendSigterm(sinewd);
  EXPECT_TRUE(Eventually([&] { return Must(stream.Step({})).draining(); }));
  EXPECT_THAT(stream.Close(), Succeeds());
  AwaitExit();
}

TEST_F(DrainTest, ASecondSignalCutsItShort) {
  ServerProcess& sinewd = StartSinewd({"--drain-grace-seconds", "3600"});
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  SendSigterm(sinewd);
  sinewd.Signal(SIGTERM);
  AwaitExit();
  EXPECT_THAT(stream.Step({}), Fails(kUnavailable, "", ""));
}

void DrainTest::ExpectSinewdToExitWithAFrozenClient(const std::string& listen) {
  // The wait for the exit is shorter than the write timeout, and than the calls' own deadlines.
  ServerProcess& sinewd = StartSinewd({"--listen", listen, "--drain-grace-seconds", "0.5"},
                                      {.timeout = std::chrono::seconds(25)});
  TickStream idle = Must(Client::Connect(address())).OpenStream();
  Must(idle.Step(OpeningTick("idle")));
  RawCall health(address(), kHealthWatchMethod);
  health.Write("");
  ASSERT_TRUE(health.Read());
  RawCall frozen(address(), kStreamMethod);
  frozen.Write(Bits(OpeningTickWithLargeFrames("frozen", 24'000)));
  for (int i = 0; i < 20; ++i) frozen.Write("");
  ASSERT_TRUE(Eventually([&] { return Metric("sinew_ticks_total") >= 3; }));

  sinewd.Signal(SIGTERM);
  AwaitExit();
  EXPECT_THAT(idle.Step({}), Fails(kUnavailable, "", ""));
}

TEST_F(DrainTest, TheGraceEndsItWithAnIdleStreamAFrozenClientAndAHealthWatchOpen) {
  // Otherwise gRPC drains a client's socket now and then, though nobody reads the stream.
  setenv("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS", "0", 1);
  ExpectSinewdToExitWithAFrozenClient("127.0.0.1:0");
  ExpectSinewdToExitWithAFrozenClient("unix:" + testing::TempDir() + "sinew-" +
                                      std::to_string(getpid()));
  unsetenv("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS");
}

TEST_F(DrainTest, TheLastServerDoesNotWaitForGrpcToShutDown) {
  address();
  StopServer();
  EXPECT_TRUE(grpc_is_initialized());
}

TEST_F(DrainTest, NoticesAreSpreadOverTheFirstHalfOfTheGrace) {
  const SteadyClock::time_point start = clock.Now();
  DrainSchedule drain(options);
  ASSERT_TRUE(drain.Begin(start));
  EXPECT_FALSE(drain.Begin(start + kMoment));
  for (const size_t count : {2, 50, 100'000}) {
    EXPECT_EQ(drain.NoticeTime(0, count), start + options.drain_delay);
    EXPECT_GT(drain.NoticeTime(1, count), drain.NoticeTime(0, count));
    EXPECT_LE(drain.NoticeTime(count - 1, count), start + options.drain_grace / 2);
  }
  for (const bool has_store : {false, true}) {
    EXPECT_LT(drain.Deadline(has_store) + drain.StopGrace(), start + options.drain_grace);
  }
}

TEST_F(DrainTest, AServerWhoseWorkersAreStuckIsNeitherLiveNorReady) {
  options.threads = 1;
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  ASSERT_THAT(stream.Send(Turnstile::HeldTick("a")), Succeeds());
  turnstile.AwaitArrival();
  clock.Advance(options.stuck_after);
  EXPECT_EQ(StatusOfPage("/livez"), 200);
  clock.Advance(2 * kPeriod);
  EXPECT_EQ(StatusOfPage("/livez"), 503);
  EXPECT_EQ(StatusOfPage("/readyz"), 503);
  turnstile.Release();
  EXPECT_TRUE(Eventually([&] { return StatusOfPage("/livez") == 200; }));
}

}  // namespace
}  // namespace sinew::test
