// How a tick finds its scene, and its turn.
#include <atomic>
#include <chrono>
#include <thread>

#include "sinew/engine/custom_processor.h"
#include "tests/server_fixture/fixture.h"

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

// Quick ticks are solved by the thread that read them, and that changes nothing else.

std::atomic<bool> solved_by_a_worker;
// The thread that takes this from true to false then waits for `solve_released`.
std::atomic<bool> hold_next_solve;
std::atomic<bool> solve_released;

struct NoMemory {
  float unused = 0;
};

class ThreadProbe final : public CustomProcessor<NoMemory> {
 public:
  explicit ThreadProbe(CustomSetup& /*setup*/) {}

  float Evaluate(const Character& /*character*/, float /*incoming*/,
                 NoMemory& /*state*/) const override {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    solved_by_a_worker = std::string_view(name.data()).starts_with("sinew-");
    if (hold_next_solve.exchange(false)) Eventually([] { return solve_released.load(); });
    return 1;
  }

  std::string Label() const override { return "Probe"; }
};

class InlineTickTest : public ServerTest {
 protected:
  InlineTickTest() {
    options.threads = 1;
    options.quick_tick = options.heavy_tick = std::chrono::hours(1);
    EXPECT_THAT(RegisterProcessor<ThreadProbe>(types, "probe"), Succeeds());
  }

  TickStream OpenProbed(const std::string& id) {
    v1::Tick tick = OpeningTick(id);
    v1::Rig& rig = tick.mutable_open()->mutable_rigs()->at("arm");
    rig.mutable_sets(0)->add_processors()->mutable_custom()->set_type("probe");
    TickStream stream = client().OpenStream();
    Must(stream.Step(tick));
    return stream;
  }

  // It first lets the server see that the last frame has left.
  static bool SkipsThePool(TickStream& stream, const v1::Tick& tick) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    Must(stream.Step(tick));
    return !solved_by_a_worker;
  }
};

TEST_F(InlineTickTest, OnlyASmallRoutineTickSkipsThePool) {
  TickStream stream = OpenProbed("a");
  EXPECT_TRUE(Eventually([&] { return SkipsThePool(stream, {}); }));

  v1::Tick large;
  large.add_blocks()->set_rotations(std::string(1 << 20, 'x'));
  EXPECT_FALSE(SkipsThePool(stream, large));
  for (const char* tick :
       {R"({"rigs": {"b": {"bones": [{"name": "b"}]}}})", R"({"ground": {}})",
        R"({"spawn": [{"id": 2, "rig": "arm"}]})", R"({"blocks": [{"spawn": "arm"}]})"}) {
    EXPECT_FALSE(SkipsThePool(stream, FromJson<v1::Tick>(tick))) << tick;
  }
}

TEST_F(InlineTickTest, ASlowScenesTicksGoToThePool) {
  options.quick_tick = {};
  TickStream stream = OpenProbed("a");
  for (int i = 0; i < 5; ++i) EXPECT_FALSE(SkipsThePool(stream, {}));
}

TEST_F(InlineTickTest, ATickThatTurnsOutSlowHoldsUpNoOtherCall) {
  TickStream slow = OpenProbed("slow");
  TickStream other = OpenProbed("other");
  ASSERT_TRUE(Eventually([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    solve_released = false;
    hold_next_solve = true;
    slow.Send({}).IgnoreError();
    Eventually([] { return !hold_next_solve; });
    if (!solved_by_a_worker) return true;
    solve_released = true;
    return !slow.Receive().ok();
  }));

  for (int i = 0; i < 3; ++i) EXPECT_FALSE(SkipsThePool(other, {}));
  const uint64_t before = Must(client().ListScenes()).at(1).last_number();
  slow.Cancel();
  solve_released = true;
  EXPECT_TRUE(MetricSettlesAt("sinew_streams", 1));
  EXPECT_EQ(Must(client().GetScene("slow")).info().last_number(), before + 1);
}

TEST_F(InlineTickTest, TicksThatTakeEitherWayKeepTheirOrderAndBits) {
  const std::vector<v1::Tick> ticks = Script("a", 60, 3);
  std::vector<std::string> frames;
  TickStream stream = client().OpenStream();
  for (const v1::Tick& tick : ticks) {
    ASSERT_THAT(stream.Send(tick), Succeeds());
    const bool in_burst = tick.number() % 10 > 5;
    while (!in_burst && stream.pending() > 0) frames.push_back(Bits(Must(stream.Receive())));
  }
  EXPECT_EQ(frames, EmbeddedBits(ticks));
}

}  // namespace
}  // namespace sinew::test
