// Each limit, at its value and just past it.
#include <sys/resource.h>

#include <ctime>
#include <thread>

#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

// Holds this process to so much of a resource, until the cap goes.
class Cap {
 public:
  Cap(int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource_, &before_);
    const rlimit capped = {std::min(most, before_.rlim_cur), before_.rlim_max};
    // The sanitizers reserve terabytes, and are many times slower.
    if (!kSanitized && setrlimit(resource_, &capped) != 0) throw std::runtime_error("setrlimit");
  }
  ~Cap() { setrlimit(resource_, &before_); }

 private:
  const int resource_;
  rlimit before_ = {};
};

class ServerLimitTest : public ProtocolTest {
  // Each thread's stack counts as data, and gRPC has some for each core.
  Cap memory_{RLIMIT_DATA,
              (rlim_t{1} << 30) + (rlim_t{32} << 20) * std::thread::hardware_concurrency()};
  Cap time_{RLIMIT_CPU, static_cast<rlim_t>(std::clock() / CLOCKS_PER_SEC) + 30};
};

INSTANTIATE_TEST_SUITE_P(By, ServerLimitTest, EveryProtocol(), ProtocolName);

// For what only gRPC has.
using StreamLimitTest = ServerTest;

v1::Scenario IdleScenario(uint32_t ticks, uint64_t sessions) {
  v1::Scenario scenario;
  v1::Tick& tick = *scenario.add_ticks() = OpeningTick("", sessions);
  scenario.mutable_scene()->Swap(tick.mutable_open());
  tick.clear_open();
  tick.set_repeat(ticks);
  return scenario;
}

TEST_P(ServerLimitTest, MessageBytes) {
  v1::Tick tick = OpeningTick("a", 1000);
  options.limits.message_bytes = tick.ByteSizeLong();
  EXPECT_THAT(unary().Step(tick), Succeeds());
  tick.mutable_open()->set_id("ab");
  EXPECT_THAT(unary().Step(tick), Exceeds("message_bytes"));
  EXPECT_THAT(client().OpenStream().Step(tick), Exceeds("message_bytes"));
}

TEST_F(StreamLimitTest, AMessageThatGrpcItselfRefusesNeverEndsAStreamWithOk) {
  options.limits.message_bytes = 1000;
  for (int round = 0; round < 50; ++round) {
    TickStream stream = client().OpenStream();
    stream.Send(OpeningTick("a", 1000)).IgnoreError();
    EXPECT_THAT(stream.Close(), Fails(kResourceExhausted, "", ""));
  }
}

TEST_P(ServerLimitTest, ASmallMessageThatWouldParseIntoAHugeOneIsRefused) {
  const std::string empty_update("\x42\x00", 2);
  std::string updates;
  for (int i = 0; i < 2'200'000; ++i) updates += empty_update;
  for (const char* method : {kStreamMethod, "/sinew.v1.IkService/Step"}) {
    EXPECT_THAT(SendRaw(endpoint(), method, updates), Exceeds("parsed_bytes"));
  }
}

TEST_P(ServerLimitTest, ParsedBytesCountsNestedMessagesAndPackedNumbers) {
  options.limits.parsed_bytes = 1 << 20;
  v1::Scenario nested;
  v1::Block& block = *nested.add_ticks()->add_blocks();
  const size_t most = options.limits.parsed_bytes / sizeof(v1::Block::Targets);
  for (size_t i = 0; i < most / 2; ++i) block.add_targets();
  EXPECT_THAT(unary().Solve(nested), Succeeds());
  for (size_t i = 0; i <= most / 2; ++i) block.add_targets();
  EXPECT_THAT(unary().Solve(nested), Exceeds("parsed_bytes"));

  v1::Tick packed = EmptyTick("a");
  packed.mutable_despawn()->Resize(140'000, 1);
  EXPECT_THAT(unary().Step(packed), Exceeds("parsed_bytes"));
  EXPECT_THAT(unary().Step(OpeningTick("columns", 20'000)), Succeeds());
}

TEST_P(ServerLimitTest, Scenes) {
  options.limits.scenes = 2;
  ASSERT_THAT(unary().CreateScene(ArmScene("a")), Succeeds());
  Must(unary().Step(OpeningTick("b")));
  EXPECT_THAT(unary().CreateScene(ArmScene("c")), Exceeds("scenes"));
  EXPECT_THAT(unary().Step(OpeningTick("c")), Exceeds("scenes"));
  EXPECT_THAT(unary().Step(OpeningTick("b")), Succeeds());
  ASSERT_THAT(unary().DeleteScene("a"), Succeeds());
  EXPECT_THAT(unary().Step(OpeningTick("c")), Succeeds());
}

TEST_F(StreamLimitTest, Streams) {
  options.limits.streams = 1;
  TickStream first = client().OpenStream();
  Must(first.Step(OpeningTick("a")));
  EXPECT_THAT(client().OpenStream().Step(OpeningTick("b")), Exceeds("streams"));
  ASSERT_THAT(first.Close(), Succeeds());
  EXPECT_THAT(client().OpenStream().Step(OpeningTick("b")), Succeeds());
}

TEST_P(ServerLimitTest, Calls) {
  options.limits.calls = 1;
  const RawClient shared = unary();
  Must(client().OpenStream().Step(OpeningTick("a")));
  ASSERT_TRUE(MetricSettlesAt("sinew_calls", 0));
  auto held = std::async(std::launch::async, [&] { return shared.Step(Turnstile::HeldTick("a")); });
  turnstile.AwaitArrival();
  EXPECT_THAT(shared.GetServerInfo(), Exceeds("calls"));
  turnstile.Release();
  EXPECT_THAT(held.get(), Succeeds());
  ASSERT_TRUE(MetricSettlesAt("sinew_calls", 0));
  EXPECT_THAT(shared.GetServerInfo(), Succeeds());
}

TEST_P(ServerLimitTest, Watches) {
  options.limits.watches = 1;
  Must(unary().Step(OpeningTick("a")));
  const std::vector<MethodCall> methods = EveryMethod("a");
  const MethodCall& watch = *std::ranges::find(methods, "Watch", &MethodCall::name);
  {
    RawCall first(endpoint(), watch.path);
    first.Write(watch.request);
    ASSERT_TRUE(first.Read());
    EXPECT_THAT(Try(endpoint(), watch), Exceeds("watches"));
  }
  ASSERT_TRUE(MetricSettlesAt("sinew_watches", 0));
  EXPECT_THAT(Try(endpoint(), watch), Succeeds());
}

TEST_P(ServerLimitTest, LeaseSeconds) {
  options.limits.lease_seconds = 60;
  v1::Scene scene = ArmScene("a");
  scene.set_lease_seconds(60.001);
  EXPECT_THAT(unary().CreateScene(scene), Exceeds("lease_seconds"));
  scene.set_lease_seconds(60);
  EXPECT_THAT(unary().CreateScene(scene), Succeeds());
  EXPECT_EQ(Metric(R"(sinew_refusals_total{limit="lease_seconds"})"), 1);
}

TEST_F(StreamLimitTest, TicksInFlight) {
  options.limits.ticks_in_flight = 3;
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  const v1::Tick held = Turnstile::HeldTick("a");
  const v1::Tick next = EmptyTick("a");
  const double before = Metric("sinew_received_bytes_total");
  for (const v1::Tick& tick : {held, next, next, next, next}) stream.Send(tick).IgnoreError();
  turnstile.AwaitArrival();
  const double read = before + static_cast<double>(held.ByteSizeLong() + 2 * next.ByteSizeLong());
  EXPECT_TRUE(MetricSettlesAt("sinew_received_bytes_total", read));
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_EQ(Metric("sinew_received_bytes_total"), read);
  turnstile.Release();
  EXPECT_THAT(stream.Close(), Succeeds());
  EXPECT_EQ(Metric("sinew_ticks_total"), 6);
}

TEST_P(ServerLimitTest, SolveTicksIsCheckedBeforeAnyWork) {
  options.limits.solve_ticks = 10;
  EXPECT_THAT(unary().Solve(IdleScenario(11, 1)), Exceeds("solve_ticks"));
  EXPECT_THAT(unary().Solve(IdleScenario(UINT32_MAX, 1)), Exceeds("solve_ticks"));
  EXPECT_EQ(Metric("sinew_ticks_total"), 0);
  EXPECT_EQ(Must(unary().Solve(IdleScenario(10, 1))).frames_size(), 10);
}

TEST_P(ServerLimitTest, SolveCharacters) {
  options.limits.solve_characters = 30;
  EXPECT_THAT(unary().Solve(IdleScenario(10, 3)), Succeeds());
  EXPECT_THAT(unary().Solve(IdleScenario(11, 3)), Exceeds("solve_characters"));
}

TEST_P(ServerLimitTest, SolveResponseBytes) {
  v1::SolveResponse expected;
  for (const std::string& frame : EmbeddedBits({OpeningTick("", 5), {}, {}})) {
    ASSERT_TRUE(expected.add_frames()->ParseFromString(frame));
  }
  options.limits.solve_response_bytes = expected.ByteSizeLong();
  EXPECT_EQ(Bits(Must(unary().Solve(IdleScenario(3, 5)))), Bits(expected));
  EXPECT_THAT(unary().Solve(IdleScenario(4, 5)), Exceeds("solve_response_bytes"));
}

TEST_P(ServerLimitTest, SolveStopsWhenItsCallerGivesUp) {
  v1::SolveRequest request;
  *request.mutable_scenario() = IdleScenario(options.limits.solve_ticks, 16);
  *request.mutable_scenario()->mutable_ticks(0)->mutable_rigs() = Turnstile::HeldTick("").rigs();
  {
    RawCall call(endpoint(), "/sinew.v1.IkService/Solve");
    call.Write(Bits(request));
    turnstile.AwaitArrival();
  }
  turnstile.Release();
  EXPECT_TRUE(MetricSettlesAt("sinew_calls", 0));
  EXPECT_LT(Metric("sinew_ticks_total"), options.limits.solve_ticks);
}

TEST_P(ServerLimitTest, SolveRefusesWhatItCannotRun) {
  EXPECT_THAT(unary().Solve(FromJson<v1::Scenario>(R"({"imports": [{"path": "a.glb"}]})")),
              Fails(kInvalidArgument, "unresolved-import", ""));
  EXPECT_THAT(SendRaw(endpoint(), "/sinew.v1.IkService/Solve", ""),
              Fails(kInvalidArgument, "missing: scenario", ""));
  EXPECT_EQ(Must(unary().Solve({})).frames_size(), 0);
}

TEST_P(ServerLimitTest, TicksAndFramesMayBeLargerThanGrpcsDefault) {
  constexpr uint64_t kSessions = 40'000;
  v1::Tick tick = OpeningTickWithLargeFrames("a", kSessions);
  v1::Block& block = *tick.mutable_blocks(0);
  std::ranges::fill(WriteColumn<float>(block.mutable_rotations(), kSessions * 12), 0.5F);
  std::ranges::fill(WriteColumn<float>(block.mutable_translations(), kSessions * 9), 0.25F);
  std::ranges::fill(WriteColumn<float>(block.mutable_scales(), kSessions * 9), 1.0F);
  ASSERT_GT(tick.ByteSizeLong(), 4 << 20);

  const std::string expected = EmbeddedBits({tick})[0];
  ASSERT_GT(expected.size(), 4 << 20);
  EXPECT_TRUE(Bits(Must(client().OpenStream().Step(tick))) == expected);
  EXPECT_TRUE(Bits(Must(unary().Step(tick))) == expected);
}

}  // namespace
}  // namespace sinew::test
