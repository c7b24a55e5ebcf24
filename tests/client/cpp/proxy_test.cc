// Scenes behind a real HAProxy.
#include "tests/client/cpp/proxy.h"

#include <grpcpp/create_channel.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <list>
#include <mutex>
#include <thread>

#include "absl/strings/str_format.h"
#include "sinew/v1/service.grpc.pb.h"
#include "tests/client/cpp/match.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

// A server's place behind the proxies, which it may not have taken yet.
struct Berth {
  void Start(int most_scenes = 1000) {
    server =
        LaunchSinewd({"--listen", port.address(), "--metrics", metrics_port.address(),
                      "--drain-delay-seconds", "1", "--max-scenes", std::to_string(most_scenes)});
  }
  int scenes() const { return static_cast<int>(server->Metric("sinew_scenes")); }

  HeldPort port;
  HeldPort metrics_port;
  std::unique_ptr<ServerProcess> server;
};

// A match that a thread steps at 60 Hz.
class PacedMatch {
 public:
  using Clock = std::chrono::steady_clock;

  // What it has seen since the last look.
  struct Seen {
    uint64_t frames = 0;
    double longest_wait_ms = 0;
    absl::Status status;
  };

  PacedMatch(const std::string& address, const std::string& id)
      : match_({address}, ArmScene(id), {.silence = PatientOptions().silence}),
        thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  Seen seen() {
    const std::lock_guard lock(mutex_);
    return seen_;
  }

  void Forget() {
    const std::lock_guard lock(mutex_);
    seen_ = {.status = seen_.status};
  }

  size_t moves() const { return match_.moves().size(); }

 private:
  void Run(const std::stop_token& stop) {
    for (absl::Status status; status.ok() && !stop.stop_requested();) {
      const Clock::time_point sent = Clock::now();
      status = match_.Play(1);
      const std::chrono::duration<double, std::milli> wait = Clock::now() - sent;
      {
        const std::lock_guard lock(mutex_);
        seen_ = {seen_.frames + 1, std::max(seen_.longest_wait_ms, wait.count()), status};
      }
      std::this_thread::sleep_until(sent + std::chrono::microseconds(16'667));
    }
  }

  Match match_;
  std::mutex mutex_;
  Seen seen_;
  std::jthread thread_;
};

class ProxyTest : public testing::Test {
 protected:
  void SetUp() override {
    if (Proxy::FindProgram().empty()) GTEST_SKIP() << "haproxy is not installed";
  }

  // Starts the first `running` of `count` servers.
  std::vector<Proxy::Slot> Slots(int count, int running) {
    std::vector<Proxy::Slot> slots;
    for (int i = 0; i < count; ++i) {
      Berth& berth = berths.at(i);
      if (i < running) berth.Start();
      slots.push_back({i + 1, berth.port.address(), berth.metrics_port.address()});
    }
    return slots;
  }

  void AwaitFrames(uint64_t count) {
    for (PacedMatch& match : matches) {
      const uint64_t enough = match.seen().frames + count;
      ASSERT_TRUE(
          Eventually([&] { return !match.seen().status.ok() || match.seen().frames >= enough; }));
      ASSERT_THAT(match.seen().status, Succeeds());
      count = 2;  // The others have been playing meanwhile.
    }
  }

  // Prints the longest that each match waited for a frame around `event`. Returns how many moved.
  int Observe(const char* name, const std::function<void()>& event) {
    std::vector<size_t> moves_before;
    for (PacedMatch& match : matches) {
      match.Forget();
      moves_before.push_back(match.moves());
    }
    event();
    AwaitFrames(20);
    std::vector<double> moved;
    double others = 0;
    for (size_t i = 0; PacedMatch & match : matches) {
      const double wait = match.seen().longest_wait_ms;
      if (match.moves() > moves_before[i++]) {
        moved.push_back(wait);
      } else {
        others = std::max(others, wait);
      }
    }
    std::ranges::sort(moved);
    absl::PrintF("%-8s %2d scenes moved", name, moved.size());
    if (!moved.empty()) {
      absl::PrintF(", with a pause of %.0f ms (median) to %.0f ms", moved[moved.size() / 2],
                   moved.back());
    }
    absl::PrintF("; the others waited %.0f ms at most\n", others);
    return static_cast<int>(moved.size());
  }

  std::array<Berth, 4> berths;
  std::optional<Proxy> proxy;
  std::list<PacedMatch> matches;
};

TEST_F(ProxyTest, FiftyScenesLoseNoFrameAsServersAreKilledAddedAndDrained) {
  constexpr int kScenes = kSanitized ? 12 : 50;
  auto& [killed, drained, kept, added] = berths;
  ASSERT_TRUE(proxy.emplace(Slots(4, 3), Proxy::Settings()).AwaitServers(3));
  for (int i = 0; i < kScenes; ++i) {
    matches.emplace_back(proxy->address(), absl::StrFormat("match-%d", i));
  }
  AwaitFrames(10);
  // Most of the way to the first snapshot, so that the crash leaves much to replay.
  EXPECT_EQ(Observe("steady:", [&] { AwaitFrames(kSanitized ? 5 : 60); }), 0);

  const int lost = killed.scenes();
  EXPECT_GT(lost, 0);
  EXPECT_EQ(Observe("killed:", [&] { berths[0].server->Stop(SIGKILL); }), lost);
  ASSERT_TRUE(proxy->AwaitServers(2));

  const auto add = [&] {
    berths[3].Start();
    EXPECT_TRUE(proxy->AwaitServers(3));
  };
  EXPECT_EQ(Observe("added:", add), 0);

  const int leaving = drained.scenes();
  EXPECT_GT(leaving, 0);
  const auto drain = [&] { EXPECT_EQ(berths[1].server->Stop(SIGTERM).exit_code, 0); };
  EXPECT_EQ(Observe("drained:", drain), leaving);
  EXPECT_GT(added.scenes(), 0);
  EXPECT_EQ(kept.scenes() + added.scenes(), kScenes);
  matches.clear();
  EXPECT_EQ(kept.scenes() + added.scenes(), 0);
}

TEST_F(ProxyTest, AFullServerKeepsItsScenesAndIsGivenNoMore) {
  constexpr int kScenes = 12;
  auto& [full, killed, spare, unused] = berths;
  full.Start(/*most_scenes=*/1);
  proxy.emplace(Slots(3, 0), Proxy::Settings{{"SINEW_CHECK_INTERVAL", "50ms"}});
  ASSERT_TRUE(proxy->AwaitServers(1));
  const Client client = Must(Client::Connect(proxy->address()));
  Must(client.OpenStream().Step(OpeningTick("first")));
  ASSERT_TRUE(proxy->AwaitServers(1, /*full=*/1));
  EXPECT_THAT(client.CreateScene(ArmScene("late")), Fails(kResourceExhausted, "", "--max-scenes"));

  killed.Start();
  ASSERT_TRUE(proxy->AwaitServers(2, /*full=*/1));
  EXPECT_THAT(client.OpenStream().Step(EmptyTick("first", 2)), Succeeds());
  std::list<Match> moving;
  for (int i = 0; i < kScenes; ++i) {
    moving.emplace_back(std::vector{proxy->address()}, ArmScene(absl::StrFormat("match-%d", i)));
  }
  spare.Start();
  ASSERT_TRUE(proxy->AwaitServers(3, /*full=*/1));
  killed.server->Stop(SIGKILL);
  for (Match& match : moving) EXPECT_THAT(match.Play(2), Succeeds());
  EXPECT_EQ(spare.scenes(), kScenes);
}

TEST_F(ProxyTest, ASceneThatIsPausedForThreeIdleTimeoutsKeepsItsStream) {
  constexpr std::chrono::milliseconds kIdle(2000);
  proxy.emplace(Slots(1, 1), Proxy::Settings{{"SINEW_IDLE_TIMEOUT", "2s"}});
  RemoteSceneOptions options = PatientOptions();
  options.heartbeat = kIdle / 20;
  Match match({proxy->address()}, ArmScene("beating"), options);
  options.heartbeat = std::chrono::hours(1);
  Match mute({proxy->address()}, ArmScene("mute"), options);
  for (Match* each : {&match, &mute}) ASSERT_THAT(each->Play(5), Succeeds());

  std::this_thread::sleep_for(3 * kIdle);
  for (Match* each : {&match, &mute}) EXPECT_THAT(each->Play(5), Succeeds());
  EXPECT_THAT(match.moves(), testing::IsEmpty());
  // Without heartbeats the proxy does cut the stream, and the scene has to be taken over.
  EXPECT_THAT(mute.moves(), testing::Not(testing::IsEmpty()));
}

TEST_F(ProxyTest, AStreamThatFailsKeepsItsReason) {
  proxy.emplace(Slots(1, 1), Proxy::Settings());
  const Client client = Must(Client::Connect(proxy->address()));
  ASSERT_THAT(client.CreateScene(ArmScene("taken")), Succeeds());
  EXPECT_THAT(client.OpenStream().Step(OpeningTick("taken")),
              Fails(kAlreadyExists, "scene-exists", "taken"));

  Match match({proxy->address()}, ArmScene("deleted"), PatientOptions());
  ASSERT_THAT(match.Play(3), Succeeds());
  ASSERT_THAT(client.DeleteScene("deleted"), Succeeds());
  EXPECT_THAT(match.Play(1), Fails(kNotFound, "scene-deleted", "deleted"));
}

// Opens the scene `id` under any header, or none.
absl::Status OpenUnderHeader(const std::string& address, const std::string& id,
                             const std::string& header) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto stub = v1::IkService::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  if (!header.empty()) context.AddMetadata("sinew-scene", header);
  v1::Frame frame;
  const grpc::Status status = stub->Step(&context, OpeningTick(id), &frame);
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

TEST_F(ProxyTest, ASceneHasOneOwnerThroughTwoProxiesBeforeAndAfterAServerIsAdded) {
  constexpr int kScenes = kSanitized ? 12 : 24;
  std::vector<Proxy::Slot> slots = Slots(3, 2);
  const std::array<HeldPort, 2> peers;
  const auto as_peer = [&](int i) {
    return Proxy::Settings{{"SINEW_PEER", std::to_string(i + 1)},
                           {"SINEW_PEER_BIND", peers[i].address()},
                           {"SINEW_PEER_OTHER", peers[1 - i].address()},
                           {"SINEW_CHECK_INTERVAL", "50ms"}};
  };
  const Proxy forward(slots, as_peer(0));
  std::ranges::reverse(slots);
  const Proxy backward(slots, as_peer(1));
  ASSERT_TRUE(forward.AwaitServers(2) && backward.AwaitServers(2));
  const std::array clients = {Must(Client::Connect(forward.address())),
                              Must(Client::Connect(backward.address()))};
  const auto name = [](int i) { return absl::StrFormat("match-%d", i); };

  // The even scenes are asked for through the other proxy at once, before it can have been told.
  // It sees the odd ones only once their hash may have moved.
  for (int i = 0; i < kScenes; ++i) {
    ASSERT_THAT(clients[i / 2 % 2].OpenStream().Step(OpeningTick(name(i))), Succeeds());
    if (i % 2 == 1) continue;
    EXPECT_THAT(clients[1 - i / 2 % 2].GetScene(name(i)), Succeeds());
  }
  ASSERT_TRUE(forward.AwaitScenes(kScenes) && backward.AwaitScenes(kScenes));
  berths[2].Start();
  ASSERT_TRUE(forward.AwaitServers(3) && backward.AwaitServers(3));

  for (int i = 0; i < kScenes; ++i) {
    EXPECT_THAT(clients[0].OpenStream().Step(EmptyTick(name(i), 2)), Succeeds());
    EXPECT_THAT(clients[1].Step(EmptyTick(name(i), 3)), Succeeds());
    for (const Proxy* each : {&forward, &backward}) {
      EXPECT_THAT(RemoteScene::Open({each->address()}, ArmScene(name(i))),
                  Fails(kAlreadyExists, "scene-exists", ""));
      for (const std::string& header : {std::string(), name(kScenes + i)}) {
        EXPECT_THAT(OpenUnderHeader(each->address(), name(i), header),
                    Fails(kInvalidArgument, "misrouted", ""));
      }
    }
    EXPECT_THAT(Must(Client::Connect(berths[2].port.address())).Step(EmptyTick(name(i), 4)),
                Fails(kNotFound, "unknown-scene", ""));
  }
  EXPECT_EQ(berths[0].scenes() + berths[1].scenes(), kScenes);
  EXPECT_EQ(berths[2].scenes(), 0);

  for (int i = kScenes; i < 2 * kScenes; ++i) Must(clients[i % 2].Step(OpeningTick(name(i))));
  EXPECT_GT(berths[2].scenes(), 0);
}

}  // namespace
}  // namespace sinew::test
