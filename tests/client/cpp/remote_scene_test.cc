// What only C++'s RemoteScene does. tests/faults has what all the clients do as servers fail.
#include "sinew/client/remote_scene.h"

#include <chrono>
#include <csignal>
#include <future>

#include "tests/client/cpp/held_port.h"
#include "tests/client/cpp/match.h"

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
  std::unique_ptr<ServerProcess> first = LaunchSinewd();
  Client direct = Must(Client::Connect(first->address()));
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
  Match match({first->address()}, ArmScene("a"), OptionsWith([](auto& o) { o.ticks_ahead = 2; }));
  first->Stop(SIGKILL);
  for (int i = 0; i < 2; ++i) ASSERT_THAT(match.Send(), Succeeds());
  auto third = std::async(std::launch::async, [&] { return match.scene().Send({}); });
  EXPECT_EQ(third.wait_for(50ms), std::future_status::timeout);
  EXPECT_THAT(match.scene().Close(), Fails(kUnavailable, "", ""));
  EXPECT_THAT(third.get(), Fails(kFailedPrecondition, "scene-closed", ""));
}

}  // namespace
}  // namespace sinew::test
