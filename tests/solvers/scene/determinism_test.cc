#include <atomic>
#include <cfenv>

#include "sinew/engine/thread_pool.h"
#include "solvers/math/simd.h"
#include "tests/solvers/scene/fading_arm.h"
#include "tests/support/crowd.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

TEST(DeterminismTest, ASessionInMidFadeHasTheSameBitsAloneMovedOrAmongAThousand) {
  const v1::Rig rig = FadingArm();
  ExpectSameBitsEverywhere(
      rig, [&](std::mt19937& random, int) { return RandomSolverUpdate(rig, random); },
      {.sessions = 1001, .ticks = 4});
}

TEST(DeterminismTest, TheHostsRoundingModeChangesNothingAndIsKept) {
  const auto tick = FromJson<v1::Tick>(R"({"spawn": [{"id": 1, "rig": "arm"}],
      "updates": [{"id": 1, "targets": {"t": {"position": {"x": 0.1, "y": 0.3}}}}]})");
  const std::string expected = Bits(Step(*FadingArmScene(), tick));
  v1::Scene description;
  (*description.mutable_rigs())["arm"] = FadingArm();
  std::fesetround(FE_UPWARD);
  const v1::Frame frame = Step(*MakeScene(description), tick);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(Bits(frame), expected);
}

TEST(DeterminismTest, OnlyATargetThatTheMachineHasCanBeForced) {
  EXPECT_EQ(SimdTargets().back(), "scalar");
  EXPECT_THAT(UseSimdTarget("mmx").ToString(), testing::HasSubstr("use one of"));
}

TEST(ThreadPoolTest, LoopsInsideTasksCoverEveryIndexOnce) {
  std::vector<std::atomic<int>> visits(1000);
  {
    ThreadPool pool(3);
    std::vector<std::jthread> callers;
    for (int caller = 0; caller < 20; ++caller) {
      callers.emplace_back([&] {
        pool.ParallelFor(visits.size(), 7, [&](size_t begin, size_t end) {
          for (size_t i = begin; i < end; ++i) ++visits[i];
        });
      });
    }
  }
  EXPECT_TRUE(
      std::ranges::all_of(visits, [](const std::atomic<int>& count) { return count == 20; }));
}

TEST(ThreadPoolTest, ALoopThatThrowsInItsCallerIsOverWhenTheExceptionArrives) {
  ThreadPool pool(1);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> thrown = false;
  std::atomic<int> helping = 0;
  const auto body = [&](size_t, size_t) {
    if (std::this_thread::get_id() == caller) {
      while (helping == 0) std::this_thread::yield();
      thrown = true;
      throw std::bad_alloc();
    }
    ++helping;
    while (!thrown) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    --helping;
  };
  EXPECT_THROW(pool.ParallelFor(2, 1, body), std::bad_alloc);
  EXPECT_EQ(helping, 0);
}

}  // namespace
}  // namespace sinew::test
