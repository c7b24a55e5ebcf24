// Clients that send nonsense, vanish, or never read.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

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
  UseManualClock();
  options.limits.memory_bytes = 32 << 20;
  constexpr int kTicks = 256;  // Of a quarter of a MiB for each frame.
  RawCall deaf(address(), kStreamMethod);
  ASSERT_TRUE(deaf.Write(Bits(OpeningTickWithLargeFrames("deaf", 2048))));
  for (int i = 1; i < kTicks; ++i) deaf.Write("");
  // Until the server stops applying them. A stall can only end this wait early, which fails
  // nothing.
  double applied = 0;
  ASSERT_TRUE(Eventually([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const double before = std::exchange(applied, Metric("sinew_ticks_total"));
    return applied >= 4 && applied == before;
  }));
  EXPECT_LT(Metric("sinew_memory_bytes"), 16 << 20);

  const std::vector<v1::Tick> script = Script("other", 5);
  const std::vector<std::string> expected = EmbeddedBits(script);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(Bits(Must(client().Step(script[i]))), expected[i]);

  clock.Advance(options.write_timeout);
  EXPECT_EQ(Metric("sinew_streams"), 1);
  EXPECT_EQ(Metric("sinew_streams_stalled_total"), 0);
  EXPECT_TRUE(Eventually([&] {
    clock.Advance(kPeriod);
    return Metric("sinew_streams") == 0;
  }));
  EXPECT_EQ(Metric("sinew_streams_stalled_total"), 1);
  EXPECT_LT(Must(client().GetScene("deaf")).info().last_number(), kTicks / 2);
  EXPECT_THAT(deaf.Finish(), Fails(kCancelled, "", ""));
}

TEST_F(UnrulyClientTest, AStreamWithNothingToWriteOutlastsTheWriteTimeout) {
  UseManualClock();
  options.limits.ticks_in_flight = 1;
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  // The server reads this tick only once it has seen its first write end, so no write is open.
  ASSERT_THAT(stream.Send(Turnstile::HeldTick("a")), Succeeds());
  turnstile.AwaitArrival();
  clock.Advance(10 * options.write_timeout);
  turnstile.Release();
  EXPECT_THAT(stream.Receive(), Succeeds());
  EXPECT_THAT(stream.Close(), Succeeds());
  EXPECT_EQ(Metric("sinew_streams_stalled_total"), 0);
}

// An HTTP/2 connection that only pings. gRPC's own client waits a second between pings.
class Pinger {
 public:
  explicit Pinger(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    EXPECT_EQ(connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    Send("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + Frame(kSettings, ""));
  }
  ~Pinger() { close(socket_); }

  // Sends `count` pings in one write. False if the server says to go away before it answers them.
  bool Ping(int count) const {
    std::string pings;
    for (int i = 0; i < count; ++i) pings += Frame(kPing, "12345678");
    Send(pings);
    while (count > 0) {
      const std::string header = Receive(9);
      if (header.empty() || header[3] == kGoAway) return false;
      Receive(static_cast<uint8_t>(header[1]) << 8 | static_cast<uint8_t>(header[2]));
      if (header[3] == kPing && header[4] == kAck) --count;
    }
    return true;
  }

 private:
  static constexpr char kSettings = 4;
  static constexpr char kPing = 6;
  static constexpr char kGoAway = 7;
  static constexpr char kAck = 1;

  static std::string Frame(char type, const std::string& payload) {
    return std::string{0, 0, static_cast<char>(payload.size()), type, 0, 0, 0, 0, 0} + payload;
  }

  void Send(const std::string& bytes) const {
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  // Empty once the connection is closed.
  std::string Receive(size_t size) const {
    std::string bytes(size, '\0');
    const bool whole =
        size > 0 && recv(socket_, bytes.data(), size, MSG_WAITALL) == std::ssize(bytes);
    return whole ? bytes : "";
  }

  const int socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

// By default, a gRPC server closes a quiet connection at its fourth ping.
TEST_F(UnrulyClientTest, AQuietConnectionMayPingButNotInAFlood) {
  const std::string path = testing::TempDir() + "sinew-pings-" + std::to_string(getpid());
  options.listen = "unix:" + path;
  server();
  const Pinger pinger(path);
  // Ten a second, of which every other one is held up on the way and comes with the next.
  for (int i = 0; i < 10; ++i) {
    ASSERT_TRUE(pinger.Ping(2)) << i;
    std::this_thread::sleep_for(std::chrono::milliseconds(200));  // gRPC times them itself.
  }
  EXPECT_FALSE(pinger.Ping(200) && pinger.Ping(1));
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
