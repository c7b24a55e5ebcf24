// A server that is short of memory or of time, and one that runs for long.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <numeric>
#include <random>
#include <thread>

#include "tests/server_fixture/fixture.h"
#include "tests/server_fixture/raw_call.h"

namespace sinew::test {
namespace {

using PressureTest = ServerTest;

v1::Tick SpawningTick(const std::string& id, uint64_t first, uint64_t count) {
  v1::Tick tick = EmptyTick(id);
  v1::Block& block = *tick.add_blocks();
  block.set_spawn("arm");
  const std::span<uint64_t> ids = WriteColumn<uint64_t>(block.mutable_ids(), count);
  std::iota(ids.begin(), ids.end(), first);
  return tick;
}

TEST_F(PressureTest, AsMemoryFillsNewScenesAreRefusedThenGrowthAndTicksGoOn) {
  StartSinewd({"--max-memory-bytes", "24MiB"});
  const std::vector<v1::Tick> script = Script("match", 3);
  TickStream match = client().OpenStream();
  Must(match.Step(script[0]));

  // No one scene may fill a server, since it could not move.
  const std::array<std::string, 3> crowds = {"crowd", "second", "third"};
  for (const std::string& id : crowds) Must(client().Step(OpeningTickWithLargeFrames(id, 1)));
  constexpr uint64_t kEach = 400;
  uint64_t sessions = crowds.size();
  absl::StatusOr<v1::Frame> grown;
  while (
      (grown = client().Step(SpawningTick(crowds[sessions / kEach % 3], sessions, kEach))).ok()) {
    sessions += kEach;
    ASSERT_LT(sessions, 100'000);
  }
  EXPECT_THAT(grown, Exceeds("memory_bytes"));
  EXPECT_THAT(client().CreateScene(ArmScene("late")), Exceeds("memory_bytes"));
  EXPECT_THAT(client().Solve({}), Exceeds("memory_bytes"));
  EXPECT_LE(Metric("sinew_memory_bytes"), 24 << 20);
  EXPECT_EQ(FetchPage(metrics_address(), "/readyz").status, 200);
  EXPECT_EQ(FetchPage(metrics_address(), "/roomz").status, 404);

  EXPECT_EQ(Metric("sinew_sessions"), 20 + sessions);
  for (const int i : {1, 2}) EXPECT_EQ(Bits(Must(match.Step(script[i]))), EmbeddedBits(script)[i]);
  EXPECT_THAT(match.Step(SpawningTick("match", 21, 1)), Succeeds());
  v1::Tick saving = EmptyTick("crowd");
  saving.set_snapshot(true);
  EXPECT_FALSE(Must(client().Step(saving)).snapshot().empty());
  ASSERT_THAT(client().DeleteScene("crowd"), Succeeds());
  EXPECT_THAT(client().CreateScene(ArmScene("late")), Succeeds());
}

TEST_F(PressureTest, ATickOrAMessageLargerThanMemoryIsRefusedBeforeItTakesAny) {
  StartSinewd({"--max-memory-bytes", "64MiB"});
  EXPECT_THAT(client().Step(OpeningTick("a", 900'000)), Exceeds("memory_bytes"));
  v1::Tick bloated = OpeningTick("a");
  for (int i = 0; i < 200'000; ++i) bloated.add_updates();
  EXPECT_THAT(client().OpenStream().Step(bloated), Exceeds("memory_bytes"));
  EXPECT_EQ(Metric("sinew_ticks_total"), 0);
  EXPECT_EQ(Metric("sinew_scenes"), 0);
  ExpectNothingHeld();
}

TEST_F(PressureTest, TicksThatWaitForAWorkerAreCounted) {
  constexpr int kTickBytes = 1 << 20;
  // A request is freed after it is answered, so the opening one may still count at first.
  constexpr int kOpeningBytes = 64 << 10;
  options.threads = 1;
  v1::Tick large = Turnstile::HeldTick("a");
  large.add_blocks()->set_rotations(std::string(kTickBytes, 'x'));
  Must(client().Step(OpeningTick("a")));
  TickStream first = client().OpenStream();
  ASSERT_THAT(first.Send(large), Succeeds());
  turnstile.AwaitArrival();
  const double before = Metric("sinew_memory_bytes");
  large.clear_rigs();
  RawCall second(address(), kStreamMethod);
  second.Write(Bits(large));
  EXPECT_TRUE(Eventually(
      [&] { return Metric("sinew_memory_bytes") - before > kTickBytes - kOpeningBytes; }));
  turnstile.Release();
}

TEST_F(PressureTest, ALoadedServerRefusesNewScenesAndServesItsOwn) {
  UseManualClock();
  options.threads = 1;
  options.limits.load_percent = 20;
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTick("busy")));
  const auto be_busy_for_a_period = [&] {
    Must(stream.Step(CostlyTick("busy")));
    clock.Advance({});
  };

  // Load is a moving average whose time constant is a second.
  const double decay = std::exp(-std::chrono::duration<double>(kPeriod).count());
  be_busy_for_a_period();
  EXPECT_NEAR(Metric("sinew_tick_load"), 1 - decay, 1e-5);
  EXPECT_THAT(client().CreateScene(ArmScene("late")), Exceeds("load_percent"));
  EXPECT_THAT(stream.Step({}), Succeeds());
  // An answer can arrive before its thread has left the scene, which is then busy as the clock
  // leaps.
  EXPECT_TRUE(Eventually([&] {
    const double before = Metric("sinew_tick_load");
    clock.Advance(kPeriod);
    return before * decay < 0.2 && std::abs(Metric("sinew_tick_load") - before * decay) < 1e-5;
  }));
  EXPECT_THAT(client().CreateScene(ArmScene("late")), Succeeds());

  be_busy_for_a_period();
  EXPECT_THAT(client().CreateScene(ArmScene("later")), Exceeds("load_percent"));
  ASSERT_THAT(client().DeleteScene("busy"), Succeeds());
  EXPECT_EQ(Metric("sinew_tick_load"), 0);
  EXPECT_THAT(client().CreateScene(ArmScene("later")), Succeeds());
}

TEST_F(PressureTest, SinewdMeasuresTheLoadOfRealTicks) {
  StartSinewd({"--threads", "1", "--max-load-percent", "2"});
  TickStream stream = client().OpenStream();
  Must(stream.Step(OpeningTickWithLargeFrames("busy", 5000)));
  EXPECT_TRUE(Eventually([&] {
    for (int i = 0; i < 10; ++i) Must(stream.Step({}));
    return testing::Matches(Exceeds("load_percent"))(client().CreateScene({}));
  }));
}

class OneThreadTest : public ServerTest {
 protected:
  OneThreadTest() {
    UseManualClock();
    options.threads = 1;
    options.quick_tick = {};
  }

  // While `hold` is stuck at the turnstile.
  void ExpectAMatchToGoOn(const std::function<absl::Status()>& hold) {
    TickStream match = client().OpenStream();
    Must(match.Step(OpeningTick("match")));
    std::future<absl::Status> held = std::async(std::launch::async, hold);
    turnstile.AwaitArrival();
    EXPECT_THAT(match.Step(SpawningTick("match", 2, 1)), Succeeds());
    for (int i = 0; i < 5; ++i) EXPECT_THAT(match.Step({}), Succeeds());
    EXPECT_EQ(held.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
    turnstile.Release();
    EXPECT_THAT(held.get(), Succeeds());
  }
};

TEST_F(OneThreadTest, ASlowScenesTickHoldsUpNoSmallScene) {
  Must(client().Step(OpeningTick("slow")));
  Must(client().Step(CostlyTick("slow")));
  ExpectAMatchToGoOn([&] { return client().Step(Turnstile::HeldTick("slow")).status(); });
}

TEST_F(OneThreadTest, ASolveHoldsUpNoScene) {
  v1::Scenario scenario;
  *scenario.add_ticks() = Turnstile::HeldTick("");
  ExpectAMatchToGoOn([&] { return client().Solve(scenario).status(); });
}

TEST_F(OneThreadTest, ALongSolveLetsOtherSetupIn) {
  options.limits.solve_ticks = UINT32_MAX;
  options.limits.solve_response_bytes = INT32_MAX;
  v1::SolveRequest endless;
  endless.mutable_scenario()->add_ticks()->set_repeat(UINT32_MAX);
  RawCall call(address(), "/sinew.v1.IkService/Solve");
  call.Write(Bits(endless));
  ASSERT_TRUE(Eventually([&] { return Metric("sinew_ticks_total") > 0; }));
  EXPECT_THAT(client().CreateScene(ArmScene("a")), Succeeds());
  EXPECT_TRUE(MetricSettlesAt("sinew_calls", 1));
}

// Scenes of many sizes, each of which is ticked, changed, read, and then deleted or abandoned.
class Churn {
 public:
  explicit Churn(Client client) : client_(std::move(client)) {}

  void Round() {
    if (scenes_.size() == kScenes) Retire();
    Open();
    for (Live& scene : scenes_) {
      v1::Tick tick = SpawningTick(scene.id, scene.next, kTurnover);
      for (uint64_t i = 0; i < kTurnover; ++i) tick.add_despawn(scene.next - scene.size + i);
      scene.next += kTurnover;
      tick.set_snapshot(random_() % 50 == 0);
      EXPECT_EQ(Must(scene.stream.Step(tick)).problems_size(), 0);
    }
  }

  uint64_t opened() const { return opened_; }

 private:
  static constexpr size_t kScenes = 24;
  static constexpr uint64_t kTurnover = 5;

  struct Live {
    std::string id;
    TickStream stream;
    uint64_t size;
    uint64_t next;
  };

  void Open() {
    const std::string id = "scene-" + std::to_string(++opened_);
    const uint64_t size = kTurnover << (random_() % 8);
    v1::Tick tick = OpeningTickWithLargeFrames(id, size);
    v1::Scene& scene = *tick.mutable_open();
    scene.set_lease_seconds(0.1);
    // No two rigs are alike, so none is shared.
    scene.mutable_rigs()->at("arm").mutable_sets(0)->set_name(id);
    scenes_.push_back({id, client_.OpenStream(), size, size + 1});
    Must(scenes_.back().stream.Step(tick));
  }

  void Retire() {
    const std::string& id = scenes_.front().id;
    v1::WatchRequest watch;
    watch.set_id(id);
    EXPECT_TRUE(Must(client_.Watch(watch).Next(std::chrono::minutes(1))));
    if (random_() % 4 == 0) Must(client_.InspectScene(id, {}));
    if (random_() % 2 == 0) {
      EXPECT_THAT(client_.DeleteScene(id), Succeeds());
    }
    scenes_.pop_front();
  }

  Client client_;
  std::mt19937 random_{9};
  std::deque<Live> scenes_;
  uint64_t opened_ = 0;
};

// `./dev soak` runs it for long enough to judge the process's memory too.
TEST_F(PressureTest, ScenesAndSessionsComeAndGoAndMemoryStaysFlat) {
  const char* asked = std::getenv("SINEW_SOAK_SECONDS");
  const std::chrono::duration<double> length(asked == nullptr ? 1 : std::strtod(asked, nullptr));
  StartSinewd({"--threads", "2"});
  std::vector<double> resident;
  {
    Churn churn(client());
    const auto start = std::chrono::steady_clock::now();
    for (int part = 1; part <= 15; ++part) {
      do {
        churn.Round();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      } while (std::chrono::steady_clock::now() - start < length * part / 15 ||
               churn.opened() < 30);
      resident.push_back(Metric("process_resident_memory_bytes"));
      if (asked == nullptr) continue;
      std::cout << churn.opened() << " scenes opened, " << Metric("sinew_ticks_total") << " ticks, "
                << resident.back() / (1 << 20) << " MiB resident\n"
                << std::flush;
    }
  }
  ExpectNothingHeld();
  if (asked != nullptr) {
    const auto most_in_third = [&](int third) {
      return std::ranges::max(std::span(resident).subspan(5 * third, 5));
    };
    EXPECT_LT(most_in_third(2), 1.05 * most_in_third(1));
    EXPECT_LT(most_in_third(2), 1.15 * most_in_third(0));
  }
}

}  // namespace
}  // namespace sinew::test
