#include "sinew/client/remote_scene.h"

#include <chrono>
#include <csignal>
#include <future>
#include <thread>

#include "tests/client/cpp/match.h"
#include "tests/client/cpp/relay.h"

namespace sinew::test {
namespace {

using std::chrono_literals::operator""ms;

RemoteSceneOptions OptionsWith(const std::function<void(RemoteSceneOptions&)>& change) {
  RemoteSceneOptions options = PatientOptions();
  change(options);
  return options;
}

class RemoteSceneTest : public testing::Test {
 protected:
  std::vector<std::string> BothServers() {
    second = LaunchSinewd();
    return {first->address(), second->address()};
  }

  uint64_t LastNumber() const { return Must(direct.GetScene("a")).info().last_number(); }

  // The relay's server is out of the scene's reach until it is up again.
  void TakeRelayDown() {
    relay.SetDown(true);
    relay.Cut();
  }

  std::unique_ptr<ServerProcess> first = LaunchSinewd();
  std::unique_ptr<ServerProcess> second;
  Relay relay{first->address()};
  Client direct = Must(Client::Connect(first->address()));
  const RemoteSceneOptions hasty = OptionsWith([](auto& o) { o.silence = 1000ms; });
};

TEST_F(RemoteSceneTest, StepsOrSendsAheadAndDeletesItsSceneAtTheEnd) {
  Match match({first->address()}, ArmScene("a"), OptionsWith([](auto& o) { o.ticks_ahead = 4; }));
  EXPECT_THAT(match.scene().Receive(), Fails(kFailedPrecondition, "no-frame-due", ""));
  ASSERT_THAT(match.Play(15), Succeeds());
  for (int i = 0; i < 40; ++i) ASSERT_THAT(match.Send(), Succeeds());
  EXPECT_EQ(match.scene().pending(), 40);
  EXPECT_THAT(match.CatchUp(), Succeeds());
  EXPECT_THAT(match.moves(), testing::IsEmpty());

  EXPECT_THAT(match.scene().Close(), Succeeds());
  EXPECT_THAT(Must(direct.ListScenes()), testing::IsEmpty());
  EXPECT_THAT(match.Send(), Fails(kFailedPrecondition, "scene-closed", ""));
}

TEST_F(RemoteSceneTest, ATickThatWouldEndTheStreamIsRefusedAndTheSceneGoesOn) {
  Match match({first->address()}, ArmScene("a"));
  ASSERT_THAT(match.Play(3), Succeeds());
  for (const char* json : {R"({"open": {}})", R"({"restore": "AA=="})", R"({"heartbeat": true})",
                           R"({"repeat": 2})", R"({"scene": "b"})"}) {
    EXPECT_THAT(match.Send(FromJson<v1::Tick>(json)), Fails(kInvalidArgument, "conflict", ""));
  }
  for (const uint64_t number : {2, 5}) {
    EXPECT_THAT(match.Send(EmptyTick("a", number)),
                Fails(kFailedPrecondition, "tick-out-of-order", "expected 4"));
  }
  ASSERT_THAT(match.Send(EmptyTick("a", 3)), Succeeds());
  EXPECT_THAT(match.Play(3), Succeeds());
}

TEST_F(RemoteSceneTest, BadSettingsAndBadScenesAreRefusedAtOnce) {
  const auto open = [&](const std::vector<std::string>& addresses, const v1::Scene& scene = {},
                        const RemoteSceneOptions& options = PatientOptions()) {
    return RemoteScene::Open(addresses, scene, options);
  };
  EXPECT_THAT(open({}), Fails(kInvalidArgument, "bad-address", ""));
  EXPECT_THAT(open({first->address(), "spare"}), Fails(kInvalidArgument, "bad-address", "spare"));
  EXPECT_THAT(open({first->address()}, {}, {.heartbeat = 0ms}),
              Fails(kInvalidArgument, "out-of-range", ""));
  EXPECT_THAT(open({first->address()}, FromJson<v1::Scene>(R"({"metres_per_unit": -1})")),
              Fails(kInvalidArgument, "", "metres_per_unit"));
}

TEST_F(RemoteSceneTest, ItStartsOnTheFirstServerThatTakesIt) {
  second = LaunchSinewd({"--max-scenes", "1"});
  const HeldPort nobody;
  const Match filler({second->address()}, ArmScene("filler"));
  Match match({nobody.address(), second->address(), first->address()}, ArmScene("a"));
  EXPECT_EQ(match.scene().address(), first->address());
  EXPECT_THAT(RemoteScene::Open({second->address()}, ArmScene("b"), PatientOptions()),
              Fails(kResourceExhausted, "limit-exceeded", "scenes"));
}

TEST_F(RemoteSceneTest, ItDoesNotStartOverSomeoneElsesScene) {
  // Not even one that is the same, and has had no tick.
  Match match({first->address()}, ArmScene("a"));
  EXPECT_THAT(RemoteScene::Open({first->address()}, ArmScene("a")),
              Fails(kAlreadyExists, "scene-exists", ""));
  EXPECT_THAT(RemoteScene::Restore({first->address()}, "a", Must(direct.Snapshot("a")).snapshot()),
              Fails(kAlreadyExists, "scene-exists", ""));
  EXPECT_THAT(match.Play(2), Succeeds());
}

TEST_F(RemoteSceneTest, ASnapshotThatTheCallerAsksForStartsAnotherScene) {
  Match match({first->address()}, ArmScene("a"));
  ASSERT_THAT(match.Play(4), Succeeds());
  const v1::Frame saved = Must(match.scene().Step(FromJson<v1::Tick>(R"({"snapshot": true})")));
  RemoteScene copy = Must(RemoteScene::Restore({first->address()}, "", saved.snapshot()));
  const v1::Frame next = Must(copy.Step({}));
  EXPECT_EQ(next.number(), 6);
  EXPECT_EQ(Bits(next), Bits(Must(match.scene().Step({}))));
}

TEST_F(RemoteSceneTest, ADrainMovesItWithTicksInFlightAndNothingReplayed) {
  Match match(BothServers(), ArmScene("a"));
  for (int i = 0; i < 7; ++i) ASSERT_THAT(match.Send(), Succeeds());
  first->Signal(SIGTERM);
  ASSERT_THAT(match.PlayUntilMoves(1), Succeeds());
  EXPECT_THAT(match.CatchUp(), Succeeds());
  const SceneMove move = match.moves().at(0);
  EXPECT_THAT(move.cause, Succeeds());
  EXPECT_EQ(move.from, first->address());
  EXPECT_EQ(move.to, second->address());
  EXPECT_EQ(move.replayed, 0);
  EXPECT_EQ(first->Wait().exit_code, 0);
}

TEST_F(RemoteSceneTest, ADrainMovesAPausedSceneToo) {
  Match match(BothServers(), ArmScene("a"), OptionsWith([](auto& o) { o.heartbeat = 20ms; }));
  ASSERT_THAT(match.Play(5), Succeeds());
  EXPECT_EQ(first->Stop(SIGTERM).exit_code, 0);
  ASSERT_TRUE(Eventually([&] { return !match.moves().empty(); }));
  EXPECT_THAT(match.moves().at(0).cause, Succeeds());
  EXPECT_THAT(match.Play(5), Succeeds());
}

TEST_F(RemoteSceneTest, ItStaysOnADrainingServerUntilThereIsAnother) {
  second = LaunchSinewd();
  relay.SetDown(true);
  Match match({second->address(), relay.address()}, ArmScene("a"));
  TickStream witness = Must(Client::Connect(second->address())).OpenStream();
  Must(witness.Step(OpeningTick("witness")));
  second->Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return Must(witness.Step({})).draining(); }));
  ASSERT_THAT(match.Play(30), Succeeds());
  EXPECT_EQ(match.scene().address(), second->address());

  relay.SetDown(false);
  EXPECT_THAT(match.PlayUntilMoves(1), Succeeds());
  EXPECT_THAT(match.moves().at(0).cause, Succeeds());
}

TEST_F(RemoteSceneTest, AfterACrashItReplaysTheTicksSinceItsLastSnapshot) {
  const std::vector<std::string> both = BothServers();
  Match early(both, ArmScene("early"));
  Match late(both, ArmScene("late"));
  Match bulky(both, ArmScene("bulky"), OptionsWith([](auto& o) { o.snapshot_bytes = 1; }));
  const auto cases = {std::tuple{&early, 7, 7}, {&late, 34, 4}, {&bulky, 7, 0}};
  for (const auto& [match, ticks, replayed] : cases) ASSERT_THAT(match->Play(ticks), Succeeds());
  first->Stop(SIGKILL);
  for (const auto& [match, ticks, replayed] : cases) {
    ASSERT_THAT(match->PlayUntilMoves(1), Succeeds());
    EXPECT_EQ(match->moves().at(0).replayed, replayed);
    EXPECT_EQ(match->scene().address(), second->address());
  }
}

TEST_F(RemoteSceneTest, ItTakesOverWhenARelayStopsForwarding) {
  Match match({relay.address()}, ArmScene("a"), hasty);
  ASSERT_THAT(match.Play(5), Succeeds());
  const size_t before = match.moves().size();
  relay.Stall();
  ASSERT_THAT(match.PlayUntilMoves(before + 1), Succeeds());
  const SceneMove move = match.moves().at(before);
  EXPECT_THAT(move.cause, Fails(kDeadlineExceeded, "timeout", ""));
  EXPECT_TRUE(move.took_over);
  EXPECT_EQ(move.replayed, 0);
}

TEST_F(RemoteSceneTest, AWriteThatIsStuckInAFullSocketDoesNotHoldIt) {
  v1::Tick large;
  large.add_blocks()->set_rotations(std::string(size_t{6} << 20, 'x'));
  Match match({relay.address()}, ArmScene("a"), hasty);
  // These widen the server's window past what the sockets hold.
  for (int i = 0; i < 4; ++i) ASSERT_THAT(match.Send(large), Succeeds());
  ASSERT_THAT(match.CatchUp(), Succeeds());
  relay.Stall();
  for (int i = 0; i < 2; ++i) ASSERT_THAT(match.Send(large), Succeeds());
  EXPECT_THAT(match.CatchUp(), Succeeds());
}

TEST_F(RemoteSceneTest, FramesThatWereLostOnTheWayAreSolvedAgain) {
  Match match({relay.address()}, ArmScene("a"));
  // Before its first snapshot, and after.
  for (const int ticks : {2, 12}) {
    ASSERT_THAT(match.Play(ticks), Succeeds());
    const uint64_t answered = LastNumber();
    const size_t before = match.moves().size();
    relay.Stall(Relay::Direction::kToClient);
    for (int i = 0; i < 3; ++i) ASSERT_THAT(match.Send(), Succeeds());
    ASSERT_TRUE(Eventually([&] { return LastNumber() == answered + 3; }));
    EXPECT_FALSE(match.scene().Ready());
    relay.Cut();
    ASSERT_THAT(match.CatchUp(), Succeeds());
    EXPECT_FALSE(match.moves().at(before).took_over);
  }
}

TEST_F(RemoteSceneTest, ATickThatItsServerHasNoMemoryForMovesIt) {
  second = LaunchSinewd({"--max-memory-bytes", "2MiB"});
  Match match({second->address(), first->address()}, ArmScene("a"));
  ASSERT_THAT(match.Play(3), Succeeds());
  v1::Tick large;
  large.add_blocks()->set_rotations(std::string(size_t{3} << 20, 'x'));
  ASSERT_THAT(match.Send(large), Succeeds());
  ASSERT_THAT(match.PlayUntilMoves(1), Succeeds());
  EXPECT_THAT(match.moves().at(0).cause, Fails(kResourceExhausted, "", "memory_bytes"));
  EXPECT_EQ(match.scene().address(), first->address());
}

TEST_F(RemoteSceneTest, ItComesThroughCutsAtSeededMoments) {
  Match match({relay.address()}, ArmScene("a"));
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    for (uint64_t i = random() % 6; i > 0; --i) ASSERT_THAT(match.Send(), Succeeds());
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    relay.Cut();
    if (round % 2 == 0) continue;
    ASSERT_THAT(match.Play(1), Succeeds());
    ASSERT_THAT(match.CatchUp(), Succeeds());
  }
  EXPECT_GE(match.moves().size(), 5);
}

TEST_F(RemoteSceneTest, ItRestoresASceneWhoseLeaseRanOut) {
  v1::Scene brief = ArmScene("a");
  brief.set_lease_seconds(1);
  Match match({relay.address()}, brief);
  ASSERT_THAT(match.Play(13), Succeeds());
  TakeRelayDown();
  ASSERT_TRUE(Eventually([&] { return Must(direct.ListScenes()).empty(); }));
  relay.SetDown(false);
  ASSERT_THAT(match.PlayUntilMoves(1), Succeeds());
  EXPECT_EQ(match.moves().at(0).replayed, 3);
}

TEST_F(RemoteSceneTest, AnotherWriterEndsItWhetherOrNotItWasConnected) {
  for (const bool connected : {true, false}) {
    Match match({relay.address()}, ArmScene("a"));
    ASSERT_THAT(match.Play(3), Succeeds());
    if (!connected) TakeRelayDown();
    TickStream rival = direct.OpenStream();
    Must(rival.Step(EmptyTick("a", 4)));
    Must(rival.Step(EmptyTick("a", 5)));
    relay.SetDown(false);
    EXPECT_THAT(match.Play(1), Fails(kAborted, "taken-over", ""));
    EXPECT_THAT(match.scene().Close(), Succeeds());
    EXPECT_THAT(rival.Step(EmptyTick("a", 6)), Succeeds());
    ASSERT_THAT(direct.DeleteScene("a"), Succeeds());
  }
}

TEST_F(RemoteSceneTest, ASceneThatIsDeletedStaysDeleted) {
  Match match({first->address()}, ArmScene("a"));
  ASSERT_THAT(direct.DeleteScene("a"), Succeeds());
  EXPECT_THAT(match.Play(1), Fails(kNotFound, "scene-deleted", ""));
}

TEST_F(RemoteSceneTest, ItGivesUpWithTheCauseAndKeepsTheFramesThatCame) {
  const RemoteSceneOptions options = OptionsWith([](auto& o) { o.give_up = 1200ms; });
  Match match({first->address()}, ArmScene("a"), options);
  ASSERT_THAT(match.Send(), Succeeds());
  ASSERT_TRUE(match.scene().Ready(std::chrono::minutes(1)));
  first->Stop(SIGKILL);
  match.Send().IgnoreError();
  EXPECT_THAT(match.Receive(), Succeeds());
  EXPECT_THAT(match.Receive(), Fails(kUnavailable, "gave-up", "1.2 s"));
  EXPECT_THAT(match.Send(), Fails(kUnavailable, "gave-up", first->address()));

  const HeldPort nobody;
  EXPECT_THAT(RemoteScene::Open({nobody.address()}, {}, options),
              Fails(kUnavailable, "gave-up", "unreachable"));
}

TEST_F(RemoteSceneTest, WithNoServerSendWaitsAtItsLimitUntilTheSceneIsClosed) {
  Match match({relay.address()}, ArmScene("a"), OptionsWith([](auto& o) { o.ticks_ahead = 2; }));
  TakeRelayDown();
  for (int i = 0; i < 2; ++i) ASSERT_THAT(match.Send(), Succeeds());
  auto third = std::async(std::launch::async, [&] { return match.scene().Send({}); });
  EXPECT_EQ(third.wait_for(50ms), std::future_status::timeout);
  EXPECT_THAT(match.scene().Close(), Fails(kUnavailable, "", ""));
  EXPECT_THAT(third.get(), Fails(kFailedPrecondition, "scene-closed", ""));
}

}  // namespace
}  // namespace sinew::test
