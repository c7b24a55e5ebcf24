// Readiness, liveness, and the way from SIGTERM to the exit.
#include "server/admission/drain_schedule.h"

#include <grpc/grpc.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>

#include "server/health.pb.h"
#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"

namespace sinew::test {
namespace {

class DrainTest : public ServerTest {
 protected:
  int StatusOfPage(const std::string& path) { return FetchPage(metrics_address(), path).status; }

  void BeginDrain(ServerProcess& server) {
    EXPECT_EQ(StatusOfPage("/readyz"), 200);
    server.Signal(SIGTERM);
    ASSERT_TRUE(Eventually([&] { return StatusOfPage("/readyz") == 503; }));
  }

  void ExpectTheGraceToEndABusyServer(const std::string& listen);
};

TEST_F(DrainTest, StreamsAreToldAndServedUntilTheyLeaveAndNothingNewIsTaken) {
  ServerProcess& server =
      StartSinewd({"--drain-delay-seconds", "0.1", "--drain-grace-seconds", "3600"});
  const std::vector<v1::Tick> ticks = Script("a", 2);
  TickStream stream = client().OpenStream();
  EXPECT_FALSE(Must(stream.Step(ticks[0])).draining());
  Must(client().Step(OpeningTick("stepped")));

  BeginDrain(server);
  EXPECT_TRUE(Eventually([&] { return Must(stream.Step(Heartbeat("a"))).draining(); }));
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
  EXPECT_THAT(stream.Close(), Succeeds());
  AwaitExit();
}

TEST_F(DrainTest, ASecondSignalCutsItShort) {
  ServerProcess& server = StartSinewd({"--drain-grace-seconds", "3600"});
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  BeginDrain(server);
  server.Signal(SIGTERM);
  AwaitExit();
  EXPECT_THAT(stream.Step({}), Fails(kUnavailable, "", ""));
}

void DrainTest::ExpectTheGraceToEndABusyServer(const std::string& listen) {
  // The wait for the exit is shorter than the write timeout, and than the calls' own deadlines.
  // A stream's reason has an eighth of the grace to leave in.
  ServerProcess& server = StartSinewd({"--listen", listen, "--drain-grace-seconds", "5"},
                                      {.timeout = std::chrono::seconds(25)});
  TickStream idle = Must(Client::Connect(address())).OpenStream();
  Must(idle.Step(OpeningTick("idle")));
  RawCall health(address(), "/grpc.health.v1.Health/Watch");
  health.Write("");
  ASSERT_TRUE(health.Read());
  RawCall frozen(address(), kStreamMethod);
  frozen.Write(Bits(OpeningTickWithLargeFrames("frozen", 24'000)));
  for (int i = 0; i < 20; ++i) frozen.Write("");
  ASSERT_TRUE(Eventually([&] { return Metric("sinew_ticks_total") >= 3; }));
  TickStream busy = Must(Client::Connect(address())).OpenStream();
  uint64_t answered = Must(busy.Step(OpeningTick("busy"))).number();

  server.Signal(SIGTERM);
  grpc::health::v1::HealthCheckResponse told;
  ASSERT_TRUE(told.ParseFromString(health.Read().value_or("")));
  EXPECT_EQ(told.status(), grpc::health::v1::HealthCheckResponse::NOT_SERVING);
  absl::StatusOr<v1::Frame> frame;
  while ((frame = busy.Step({})).ok()) EXPECT_EQ(frame->number(), ++answered);
  EXPECT_THAT(frame, Fails(kUnavailable, "stopping", ""));
  AwaitExit();
  EXPECT_THAT(idle.Step({}), Fails(kUnavailable, "", ""));
}

TEST_F(DrainTest, TheGraceEndsItWithAnIdleStreamAFrozenClientAndAHealthWatchOpen) {
  // Otherwise gRPC drains a client's socket now and then, though nobody reads the stream.
  setenv("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS", "0", 1);
  ExpectTheGraceToEndABusyServer("127.0.0.1:0");
  ExpectTheGraceToEndABusyServer("unix:" + testing::TempDir() + "sinew-" +
                                 std::to_string(getpid()));
  unsetenv("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS");
}

TEST_F(DrainTest, TheLastServerDoesNotWaitForGrpcToShutDown) {
  address();
  StopServer();
  EXPECT_TRUE(grpc_is_initialized());
}

TEST_F(DrainTest, NoticesAreSpreadOverTheFirstHalfOfTheGrace) {
  const SteadyClock::time_point before = SteadyClock::now();
  Drain drain(options);
  ASSERT_TRUE(drain.Begin());
  EXPECT_FALSE(drain.Begin());
  const SteadyClock::time_point after = SteadyClock::now();
  for (const size_t count : {2, 50, 100'000}) {
    EXPECT_GE(drain.NoticeTime(0, count), before + options.drain_delay);
    EXPECT_GT(drain.NoticeTime(1, count), drain.NoticeTime(0, count));
    EXPECT_LE(drain.NoticeTime(count - 1, count), after + options.drain_grace / 2);
  }
  EXPECT_LT(drain.Deadline() + drain.StopGrace(), after + options.drain_grace);
}

TEST_F(DrainTest, AServerWhoseWorkersAreStuckIsNeitherLiveNorReady) {
  options.threads = 1;
  options.stuck_after = std::chrono::milliseconds(200);
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  EXPECT_TRUE(Eventually([&] { return StatusOfPage("/livez") == 200; }));
  ASSERT_THAT(stream.Send(Turnstile::HeldTick("a")), Succeeds());
  turnstile.AwaitArrival();
  EXPECT_TRUE(Eventually([&] { return StatusOfPage("/livez") == 503; }));
  EXPECT_TRUE(Eventually([&] { return StatusOfPage("/readyz") == 503; }));
  turnstile.Release();
  EXPECT_TRUE(Eventually([&] { return StatusOfPage("/livez") == 200; }));
}

}  // namespace
}  // namespace sinew::test
