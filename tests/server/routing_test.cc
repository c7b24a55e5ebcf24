// How a tick finds its scene, and its turn.
#include "tests/server/fixture.h"

namespace sinew::test {
namespace {

using RoutingTest = ServerTest;

TEST_F(RoutingTest, OpenTakesItsIdFromEitherField) {
  Must(client().Step(OpeningTick("inner")));
  v1::Tick tick = OpeningTick("");
  tick.set_scene("outer");
  Must(client().Step(tick));
  EXPECT_EQ(Must(client().GetScene("inner")).scene().id(), "inner");
  EXPECT_EQ(Must(client().GetScene("outer")).scene().id(), "outer");
}

TEST_F(RoutingTest, ATickMustNameOneSceneThatExists) {
  v1::Tick torn = OpeningTick("a");
  torn.set_scene("b");
  EXPECT_THAT(client().Step(torn), Fails(kInvalidArgument, "conflict: open.id", ""));
  EXPECT_THAT(client().Step({}), Fails(kInvalidArgument, "missing: scene", ""));
  EXPECT_THAT(client().OpenStream().Step(OpeningTick("")), Fails(kInvalidArgument, "missing", ""));
  EXPECT_THAT(client().Step(EmptyTick("no\nne")), Fails(kNotFound, "unknown-scene", "\"no\\"));
}

TEST_F(RoutingTest, AStreamServesOneScene) {
  Must(client().CreateScene(ArmScene("b")));
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));
  EXPECT_THAT(stream.Step(EmptyTick("b")), Fails(kInvalidArgument, "conflict: scene", "\"a\""));
  EXPECT_EQ(Must(client().GetScene("b")).info().last_number(), 0);
}

TEST_F(RoutingTest, AFirstTickRetriedGivesTheSameFrameEvenWhileTheFirstTryRuns) {
  const Client& shared = client();
  for (int round = 0; round < 20; ++round) {
    const v1::Tick tick = OpeningTick(std::to_string(round), 3);
    auto first = std::async(std::launch::async, [&] { return shared.Step(tick); });
    const std::string retried = Bits(Must(shared.OpenStream().Step(tick)));
    EXPECT_EQ(retried, EmbeddedBits({tick})[0]);
    EXPECT_EQ(retried, Bits(Must(first.get())));
  }
  EXPECT_EQ(Metric("sinew_ticks_total"), 20);
  EXPECT_EQ(Metric("sinew_sessions"), 60);
}

TEST_F(RoutingTest, AnyOtherOpenOnALiveSceneIsRefused) {
  const auto exists = Fails(kAlreadyExists, "scene-exists", "");
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("a")));

  v1::Tick unnumbered = OpeningTick("a");
  unnumbered.clear_number();
  EXPECT_THAT(client().Step(unnumbered), exists);
  v1::Tick another = OpeningTick("a");
  another.mutable_open()->set_metres_per_unit(0.01);
  EXPECT_THAT(client().Step(another), exists);

  Must(stream.Step({}));
  EXPECT_THAT(client().Step(OpeningTick("a")), exists);
  EXPECT_THAT(stream.Step(OpeningTick("a")), exists);

  Must(client().CreateScene(ArmScene("b")));
  EXPECT_THAT(client().Step(OpeningTick("b")), exists);
  EXPECT_EQ(Must(client().ListScenes()).size(), 2);
}

TEST_F(RoutingTest, ARefusedFirstTickLeavesNoScene) {
  v1::Tick late = OpeningTick("a");
  late.set_number(2);
  EXPECT_THAT(client().Step(late), Fails(kFailedPrecondition, "tick-out-of-order", ""));
  v1::Tick repeated = OpeningTick("a");
  repeated.set_repeat(2);
  EXPECT_THAT(client().OpenStream().Step(repeated), Fails(kInvalidArgument, "", "repeat"));
  EXPECT_EQ(Metric("sinew_scenes"), 0);
  EXPECT_THAT(client().Step(OpeningTick("a")), Succeeds());
}

TEST_F(RoutingTest, CallsThatWaitForABusySceneHoldNoThread) {
  const Client& shared = client();
  Must(shared.Step(OpeningTick("busy")));
  std::vector<std::future<absl::StatusOr<v1::Frame>>> waiting;
  const auto step_later = [&](const v1::Tick& tick) {
    waiting.push_back(
        std::async(std::launch::async, [&shared, tick] { return shared.Step(tick); }));
  };
  step_later(Turnstile::HeldTick("busy"));
  turnstile.AwaitArrival();
  for (int i = 0; i < 5; ++i) step_later(EmptyTick("busy"));
  EXPECT_TRUE(MetricSettlesAt("sinew_decode_seconds_count", 7));

  EXPECT_THAT(shared.Step(OpeningTick("other")), Succeeds());
  EXPECT_EQ(Must(shared.ListScenes()).size(), 2);

  turnstile.Release();
  std::vector<uint64_t> numbers;
  numbers.reserve(waiting.size());
  for (auto& call : waiting) numbers.push_back(Must(call.get()).number());
  EXPECT_THAT(numbers, testing::UnorderedElementsAre(2, 3, 4, 5, 6, 7));
}

}  // namespace
}  // namespace sinew::test
