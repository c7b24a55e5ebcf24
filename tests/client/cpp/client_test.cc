#include "sinew/client/client.h"

#include <grpc/grpc.h>
#include <grpcpp/server_builder.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <numeric>
#include <random>

#include "sinew/client/rotations.h"
#include "sinew/engine/scene.h"
#include "sinew/v1/service.grpc.pb.h"
#include "tests/server_fixture/fixture.h"
#include "tests/support/paths.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

using ClientTest = ServerTest;

TEST(ColumnTest, NumbersAreLittleEndianAndComeBackTheSame) {
  const std::string ids = ToColumn(std::array<uint64_t, 2>{1, 0x0302});
  EXPECT_EQ(ids, std::string("\1\0\0\0\0\0\0\0\2\3\0\0\0\0\0\0", 16));
  EXPECT_EQ(ReadColumn<uint64_t>(ids)[1], 0x0302);

  std::string weights = ToColumn(std::vector<float>{1});
  WriteColumn<float>(&weights, 2)[1] = -2;
  EXPECT_EQ(weights, std::string("\0\0\x80\x3f\0\0\0\xc0", 8));
  weights += 'x';
  EXPECT_EQ(ReadColumn<float>(weights).size(), 2);
}

TEST(ColumnTest, RotationsPackAsTheFormatSays) {
  // The identity, its negative, and one whose largest part is a negative y.
  const std::array<float, 12> rotations = {0, 0, 0, 1, 0, 0, 0, -1, 0.6F, -0.8F, 0, 0};
  constexpr uint32_t kIdentity = 511 | 511 << 10 | 511 << 20 | 3U << 30;
  const std::string column = PackRotations(rotations, v1::SMALLEST_THREE_32);
  EXPECT_EQ(column, ToColumn(std::array<uint32_t, 3>{
                        kIdentity, kIdentity, (511 - 434) | 511 << 10 | 511 << 20 | 1 << 30}));
  EXPECT_THAT(UnpackRotations(column.substr(0, 7), v1::SMALLEST_THREE_32),
              testing::ElementsAre(0, 0, 0, 1));
}

// The identity, four rotations with tied parts, and then random ones, as x, y, z, w.
std::vector<float> RotationsToPack(size_t count) {
  const auto tie = static_cast<float>(std::sqrt(0.5));
  std::vector<float> rotations = {0,   0,   0,    1,    0.5, -0.5, 0.5, 0.5, -0.5, 0.5,
                                  0.5, 0.5, -tie, -0.0, 0,   tie,  0,   tie, tie,  0};
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  while (rotations.size() < 4 * count) {
    const std::array q = {normal(random), normal(random), normal(random), normal(random)};
    const float length = std::sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (const float part : q) rotations.push_back(part / length);
  }
  return rotations;
}

// The engine's bytes for `rotations`, which it is given as the poses of sessions with 250 bones.
std::string PackedByTheEngine(const std::vector<float>& rotations, v1::RotationFormat format) {
  auto scene = FromJson<v1::Scene>(R"({"output": {"bones": "ALL", "form": "BLOCKS"}})");
  scene.mutable_output()->set_rotation_format(format);
  for (int i = 0; i < 250; ++i)
    (*scene.mutable_rigs())["r"].add_bones()->set_name(std::to_string(i));
  v1::Tick tick = OpeningTick("", rotations.size() / 1000);
  tick.mutable_blocks(0)->set_spawn("r");
  tick.mutable_blocks(0)->set_rotations(ToColumn(rotations));
  return Must(Must(Scene::Create(scene))->Step(tick))->blocks(0).rotations();
}

double WidestTurnInDegrees(const std::vector<float>& from, const std::vector<float>& to) {
  double widest = 0;
  for (size_t i = 0; i < from.size(); i += 4) {
    const float* a = &from[i];
    const float* b = &to.at(i);
    const double sign = std::copysign(1.0, std::inner_product(a, a + 4, b, 0.0));
    double square = 0;
    for (int k = 0; k < 4; ++k) square += (a[k] - sign * b[k]) * (a[k] - sign * b[k]);
    widest = std::max(widest, square);
  }
  return 4 * std::asin(std::sqrt(widest) / 2) * 180 / std::numbers::pi;
}

TEST(ColumnTest, PackedRotationsAreTheEnginesBytesAndWithinTheirBound) {
  const std::vector<float> rotations = RotationsToPack(kSanitized ? 5'000 : 1'000'000);
  std::vector<float> negated = rotations;
  for (float& part : negated) part = -part;
  EXPECT_TRUE(UnpackRotations(PackRotations(rotations, v1::FLOAT32), v1::FLOAT32) == rotations);
  for (const auto& [format, bound] :
       {std::pair{v1::SMALLEST_THREE_32, 0.28}, {v1::SMALLEST_THREE_48, 0.009}}) {
    const std::string column = PackRotations(rotations, format);
    EXPECT_TRUE(column == PackedByTheEngine(rotations, format));
    EXPECT_TRUE(column == PackRotations(negated, format));
    const std::vector<float> back = UnpackRotations(column, format);
    EXPECT_THAT(std::vector(back.begin(), back.begin() + 4), testing::ElementsAre(0, 0, 0, 1));
    EXPECT_LT(WidestTurnInDegrees(rotations, back), bound);
  }
}

TEST_F(ClientTest, AnAddressMustBeAHostAndPortOrASocket) {
  for (const char* bad : {"", "localhost", ":1", "127.0.0.1:0", "127.0.0.1:70000", "unix:"}) {
    EXPECT_THAT(Client::Connect(bad), Fails(kInvalidArgument, "bad-address", "HOST:PORT"));
  }
}

TEST_F(ClientTest, AServerThatIsGoneIsNamedWithoutWaitingForTheTimeout) {
  const std::string gone = address();
  StopServer();
  EXPECT_THAT(Client::Connect(gone, {.connect_timeout = std::chrono::hours(1)}),
              Fails(kUnavailable, "unreachable", gone));
}

TEST(ConnectTest, TheLastClientDoesNotWaitForGrpcToShutDown) {
  const ServerProcess server(ProgramPath("sinewd"), {"--store", "none"});
  Must(Client::Connect(server.address()));
  EXPECT_TRUE(grpc_is_initialized());
}

TEST(ConnectTest, AStrayErrnoIsGivenOneMoreTry) {
  struct Faulty : v1::IkService::Service {
    grpc::Status GetServerInfo(grpc::ServerContext* /*context*/,
                               const v1::GetServerInfoRequest* /*request*/,
                               v1::GetServerInfoResponse* /*response*/) override {
      if (faults-- <= 0) return grpc::Status::OK;
      return {grpc::UNAVAILABLE, "ipv4:127.0.0.1:1: No such file or directory"};
    }
    std::atomic<int> faults = 3;
  } service;
  int port = 0;
  const std::unique_ptr<grpc::Server> server =
      grpc::ServerBuilder()
          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
          .RegisterService(&service)
          .BuildAndStart();
  const std::string address = "127.0.0.1:" + std::to_string(port);

  EXPECT_THAT(Client::Connect(address), Fails(kUnavailable, "unreachable", address));
  EXPECT_EQ(service.faults, 1);
  EXPECT_THAT(Client::Connect(address), Succeeds());
}

TEST_F(ClientTest, LoopbackBypassesAProxy) {
  // The server speaks no HTTP/1, so a call that took it for a proxy would fail.
  setenv("grpc_proxy", ("http://" + address()).c_str(), 1);
  setenv("no_grpc_proxy", "nowhere.invalid", 1);
  EXPECT_THAT(Client::Connect(address()), Succeeds());
  unsetenv("grpc_proxy");
  unsetenv("no_grpc_proxy");
}

TEST_F(ClientTest, AnyNumberOfTicksMayBeSentBeforeTheFirstReceive) {
  // Far more, both ways, than the connection can hold.
  v1::Tick tick;
  tick.GetReflection()->MutableUnknownFields(&tick)->AddLengthDelimited(1000,
                                                                        std::string(1 << 18, 'x'));
  TickStream stream = client().OpenStream();
  ASSERT_THAT(stream.Send(OpeningTickWithLargeFrames("a", 2048)), Succeeds());
  for (int i = 1; i < 128; ++i) ASSERT_THAT(stream.Send(tick), Succeeds());
  EXPECT_EQ(stream.pending(), 128);
  for (uint64_t number = 1; number <= 128; ++number) {
    ASSERT_EQ(Must(stream.Receive()).number(), number);
  }
}

TEST_F(ClientTest, ReceiveWithNoFrameDueIsAnErrorThatLeavesTheStreamOpen) {
  TickStream stream = client().OpenStream();
  EXPECT_THAT(stream.Receive(), Fails(kFailedPrecondition, "no-frame-due", ""));
  EXPECT_THAT(stream.Step(OpeningTick("a")), Succeeds());
  EXPECT_THAT(stream.Close(), Succeeds());
  EXPECT_THAT(stream.Close(), Succeeds());
  EXPECT_THAT(stream.Send({}), Fails(kFailedPrecondition, "stream-closed", ""));
}

TEST_F(ClientTest, ACallOrAStreamGivesUpAtTheCallTimeout) {
  Must(client().Step(OpeningTick("a")));
  TickStream holder = client().OpenStream();
  ASSERT_THAT(holder.Send(Turnstile::HeldTick("a")), Succeeds());
  turnstile.AwaitArrival();

  const Client hasty =
      Must(Client::Connect(address(), {.call_timeout = std::chrono::milliseconds(50)}));
  EXPECT_THAT(hasty.GetScene("a"), Fails(kDeadlineExceeded, "", ""));
  EXPECT_THAT(hasty.OpenStream().Step(EmptyTick("a")), Fails(kDeadlineExceeded, "timeout", ""));
  turnstile.Release();
}

TEST_F(ClientTest, CancelWakesAThreadThatWaits) {
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  auto waiting =
      std::async(std::launch::async, [&] { return stream.Step(Turnstile::HeldTick("a")); });
  turnstile.AwaitArrival();
  stream.Cancel();
  EXPECT_THAT(waiting.get(), Fails(kCancelled, "", ""));
  turnstile.Release();
}

}  // namespace
}  // namespace sinew::test
