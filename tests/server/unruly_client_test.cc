// Clients that send nonsense, vanish, or never read.
#include <chrono>
#include <list>
#include <random>
#include <thread>

#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"

namespace sinew::test {
namespace {

using UnrulyClientTest = ServerTest;

TEST_F(UnrulyClientTest, EveryMethodRefusesAMessageThatDoesNotParse) {
  const auto& service = *v1::SolveRequest::descriptor()->file()->service(0);
  for (int i = 0; i < service.method_count(); ++i) {
    const auto& method = *service.method(i);
    EXPECT_THAT(SendRaw(address(), "/sinew.v1.IkService/" + std::string(method.name()), "\xff\xff"),
                Fails(kInvalidArgument, "malformed", std::string(method.input_type()->name())));
  }
}

TEST_F(UnrulyClientTest, BadUtf8EndsAStreamWithAnErrorAndKeepsTheScene) {
  RawCall stream(address(), kStreamMethod);
  stream.Write(Bits(OpeningTick("a")));
  stream.Write("\x0a\x01\xff");
  EXPECT_TRUE(stream.Read());
  EXPECT_THAT(stream.Finish(), Fails(kInvalidArgument, "malformed", "UTF-8"));
  EXPECT_EQ(Must(client().Step(EmptyTick("a"))).number(), 2);
}

TEST_F(UnrulyClientTest, ADamagedTickIsCalledMalformedOnlyIfProtobufAgrees) {
  const std::string sound = Bits(Script("a", 2)[1]);
  options.limits.parsed_bytes = 200 * sound.size();  // So low that each is measured first.
  std::mt19937 random(3);
  for (int round = 0; round < 150; ++round) {
    std::string bytes = sound;
    bytes[random() % bytes.size()] = static_cast<char>(random() % 128);
    if (round % 5 == 0) bytes.resize(bytes.size() - random() % 100);
    const absl::Status status = SendRaw(address(), kStreamMethod, bytes);
    EXPECT_EQ(std::string(status.message()).starts_with("malformed"),
              !v1::Tick().ParseFromString(bytes))
        << round << ": " << status;
  }
}

TEST_F(UnrulyClientTest, ACompressedMessageIsRefused) {
  grpc::ChannelArguments arguments;
  arguments.SetCompressionAlgorithm(GRPC_COMPRESS_GZIP);
  RawCall stream(address(), kStreamMethod, {.arguments = arguments});
  stream.Write(Bits(OpeningTick("a", 1000)));
  EXPECT_THAT(stream.Finish(), Fails(kUnimplemented, "", "gzip"));
  EXPECT_EQ(Metric("sinew_ticks_total"), 0);
}

TEST_F(UnrulyClientTest, ATickThatIsCancelledWhileItRunsAppliesOnceAndCanBeRetried) {
  v1::Tick held = Turnstile::HeldTick("a");
  held.set_number(2);
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  ASSERT_THAT(stream.Send(held), Succeeds());
  turnstile.AwaitArrival();
  stream.Cancel();
  EXPECT_THAT(stream.Receive(), Fails(kCancelled, "", ""));
  turnstile.Release();

  EXPECT_EQ(Must(client().Step(held)).number(), 2);
  EXPECT_EQ(Metric("sinew_ticks_total"), 2);
  EXPECT_TRUE(MetricSettlesAt("sinew_streams", 0));
}

TEST_F(UnrulyClientTest, AThousandCancelsAtSeededMomentsLeakNothing) {
  StartSinewd({"--threads", "2"});
  std::mt19937 random(11);
  for (int round = 0; round < 1000; ++round) {
    TickStream stream = client().OpenStream();
    const std::string id = std::to_string(random() % 8);
    for (auto ticks = random() % 6; ticks > 0; --ticks) {
      stream.Send(random() % 6 == 0 ? OpeningTick(id, 20) : EmptyTick(id)).IgnoreError();
    }
    if (random() % 3 == 0) stream.Receive().IgnoreError();
    if (random() % 10 == 0) client().DeleteScene(id).IgnoreError();
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 500));
    stream.Cancel();
  }
  EXPECT_GT(Metric("sinew_ticks_total"), 0);
  ExpectNothingHeld();
}

TEST_F(UnrulyClientTest, NoMethodLeaksOnACancelADeadlineAnErrorOrAShutdown) {
  ServerProcess& server = StartSinewd({"--threads", "2"});
  std::mt19937 random(5);
  for (const MethodCall& method : EveryMethod("a")) {
    for (int round = 0; round < 8; ++round) {
      client().Step(OpeningTick("a", 100)).IgnoreError();
      const std::chrono::microseconds moment(random() % 3000);
      RawCall late(address(), method.path, {.deadline = moment});
      late.Write(method.request);
      late.Finish().IgnoreError();
      RawCall cancelled(address(), method.path);
      cancelled.Write(method.request);
      std::this_thread::sleep_for(moment / 4);
    }
    EXPECT_FALSE(SendRaw(address(), method.path, "\xff").ok());
  }
  ExpectNothingHeld();

  Must(client().Step(OpeningTick("a", 100)));
  std::list<RawCall> open;
  for (const MethodCall& method : EveryMethod("a")) {
    open.emplace_back(address(), method.path).Write(method.request);
  }
  server.Signal(SIGINT);
  AwaitExit();
}

TEST_F(UnrulyClientTest, OneThatNeverReadsGetsFewTicksAppliedAndIsCutOff) {
  StartSinewd({"--write-timeout-seconds", "2", "--max-memory-bytes", "32MiB"});
  constexpr int kTicks = 256;  // Of a quarter of a MiB for each frame.
  RawCall deaf(address(), kStreamMethod);
  ASSERT_TRUE(deaf.Write(Bits(OpeningTickWithLargeFrames("deaf", 2048))));
  for (int i = 1; i < kTicks; ++i) deaf.Write("");
  ASSERT_TRUE(Eventually([&] { return Metric("sinew_ticks_total") >= 4; }));
  EXPECT_LT(Metric("sinew_memory_bytes"), 16 << 20);

  const std::vector<v1::Tick> script = Script("other", 5);
  const std::vector<std::string> expected = EmbeddedBits(script);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(Bits(Must(client().Step(script[i]))), expected[i]);

  EXPECT_TRUE(MetricSettlesAt("sinew_streams", 0));
  EXPECT_EQ(Metric("sinew_streams_stalled_total"), 1);
  EXPECT_LT(Must(client().GetScene("deaf")).info().last_number(), kTicks / 2);
  EXPECT_THAT(deaf.Finish(), Fails(kCancelled, "", ""));
}

TEST_F(UnrulyClientTest, AQuietStreamOutlastsTheWriteTimeoutAndItsOwnPings) {
  options.write_timeout = std::chrono::seconds(1);
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 1000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  RawCall stream(address(), kStreamMethod, {.arguments = arguments});
  stream.Write(Bits(OpeningTick("a")));
  ASSERT_TRUE(stream.Read());

  // By default, a server hangs up at the fourth ping. They only go out while the client waits.
  const Client& other = client();
  auto ending = std::async(std::launch::async, [&other] {
    std::this_thread::sleep_for(std::chrono::seconds(5));
    return other.DeleteScene("a");
  });
  EXPECT_FALSE(stream.Read());
  EXPECT_THAT(stream.Finish(), Fails(kNotFound, "scene-deleted", ""));
  EXPECT_THAT(ending.get(), Succeeds());
}

TEST_F(UnrulyClientTest, AStoppingServerAnswersTheTickThatItIsSolving) {
  options.stop_grace = std::chrono::minutes(1);
  std::future<void> stopping;  // It ends once the calls below have hung up.
  RawCall idle(address(), kStreamMethod);
  RawCall busy(address(), kStreamMethod);
  busy.Write(Bits(OpeningTick("a")));
  busy.Write(Bits(Turnstile::HeldTick("a")));
  turnstile.AwaitArrival();
  ASSERT_TRUE(MetricSettlesAt("sinew_streams", 2));

  stopping = std::async(std::launch::async, [this] { StopServer(); });
  EXPECT_FALSE(idle.Read());
  EXPECT_THAT(idle.Finish(), Fails(kUnavailable, "stopping", ""));
  turnstile.Release();
  EXPECT_TRUE(busy.Read());
  EXPECT_TRUE(busy.Read());
  EXPECT_FALSE(busy.Read());
  EXPECT_THAT(busy.Finish(), Fails(kUnavailable, "stopping", ""));
}

}  // namespace
}  // namespace sinew::test
