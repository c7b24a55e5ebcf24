#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_format.h"
#include "tests/solvers/scene/fading_arm.h"

namespace sinew::test {
namespace {

constexpr const char* kWholeOutput =
    R"({"bones": "ALL", "world": ["grip", "j1"], "diagnostics": true})";

// Twenty sessions whose targets move, and whose weights are mostly in the middle of a fade.
v1::Tick RestlessTick(int number) {
  v1::Tick tick;
  for (int id = 20; id > 0; --id) {
    if (number == 0) {
      *tick.add_spawn() = FromJson<v1::Spawn>(absl::StrFormat(R"({"id": %d, "rig": "arm"})", id));
    }
    *tick.add_updates() = FromJson<v1::SessionUpdate>(absl::StrFormat(
        R"({"id": %d, "root": {"translation": {"z": %g}}, "parameters": {"ik": %d},
            "targets": {"t": {"position": {"x": 0.3, "y": %g}}}})",
        id, 0.01 * id, (number + id) / 4 % 2, 0.07 * number));
  }
  return tick;
}

v1::Frame Inspected(const Scene& scene, const std::string& output,
                    const std::vector<uint64_t>& ids = {}) {
  return scene.Inspect(FromJson<v1::Output>(output), ids).value();
}

TEST(InspectTest, GivesTheFrameThatTheOutputWouldHaveGiven) {
  for (const std::string output :
       {kWholeOutput, "{}", R"({"form": "BLOCKS", "world": ["grip"], "diagnostics": true})"}) {
    const auto asked = FadingArmScene(R"({"output": )" + output + "}");
    const auto silent = FadingArmScene(R"({"output": {"bones": "NONE"}})");
    for (int number = 0; number < 10; ++number) {
      const v1::Frame expected = Step(*asked, RestlessTick(number));
      ASSERT_EQ(expected.problems_size(), 0);
      Step(*silent, RestlessTick(number));
      EXPECT_TRUE(Bits(Inspected(*silent, output)) == Bits(expected)) << output << number;
    }
  }
}

TEST(InspectTest, ChangesNoBitOfTheLastFrameOrOfLaterOnes) {
  const auto watched = FadingArmScene();
  const auto alone = FadingArmScene();
  for (int number = 0; number < 10; ++number) {
    const std::string expected = Bits(Step(*alone, RestlessTick(number)));
    EXPECT_TRUE(Bits(Step(*watched, RestlessTick(number))) == expected);
    Inspected(*watched, kWholeOutput);
    v1::Tick again;
    again.set_number(watched->last_number());
    EXPECT_TRUE(Bits(Step(*watched, again)) == expected);
  }
}

TEST(InspectTest, ListsTheNamedSessionsOnceByRisingIdAndReportsTheMissing) {
  const auto scene = FadingArmScene();
  Step(*scene, RestlessTick(0));
  const v1::Frame all = Inspected(*scene, kWholeOutput);
  const v1::Frame some = Inspected(*scene, kWholeOutput, {19, 99, 2, 19});
  ASSERT_EQ(some.sessions_size(), 2);
  EXPECT_EQ(Bits(some.sessions(0)), Bits(all.sessions(1)));
  EXPECT_EQ(Bits(some.sessions(1)), Bits(all.sessions(18)));
  EXPECT_THAT(Places(some.problems()), testing::ElementsAre("unknown-session @ sessions[1]"));
}

TEST(InspectTest, AnInvalidSolveStaysFailedAndItsProblemGoesWithItsSession) {
  const auto scene = FadingArmScene();
  Step(*scene, RestlessTick(0));
  Step(*scene, R"({"updates": [{"id": 4, "root": {"scale": {"x": 0, "y": 0, "z": 0}}}]})");
  const v1::Frame failed = Inspected(*scene, kWholeOutput, {4});
  EXPECT_EQ(failed.sessions(0).sets(0).solvers(0).outcome(), v1::SolverDiagnostics::FAILED);
  EXPECT_THAT(Places(failed.problems()), testing::ElementsAre("solve-invalid @ "));
  EXPECT_EQ(Inspected(*scene, kWholeOutput, {5}).problems_size(), 0);
}

TEST(InspectTest, ASceneBeforeItsFirstTickIsEmpty) {
  EXPECT_EQ(Bits(Inspected(*FadingArmScene(), kWholeOutput)), "");
}

TEST(InspectTest, KeepsToTheLimitsAndReportsABadOutput) {
  const auto scene = FadingArmScene(R"({"output": {"bones": "NONE"}})",
                                    {.limits = {.sessions = 20, .frame_bytes = 8000}});
  Step(*scene, RestlessTick(0));
  const v1::Frame cut = Inspected(*scene, kWholeOutput);
  EXPECT_THAT(cut.sessions_size(), testing::AllOf(testing::Gt(0), testing::Lt(20)));
  EXPECT_THAT(Places(cut.problems()), testing::ElementsAre("limit-exceeded @ "));
  EXPECT_THAT(Places(Inspected(*scene, R"({"world": ["grap"]})", {1}).problems()),
              testing::ElementsAre("unknown-bone @ output.world[0]"));
  EXPECT_TRUE(absl::IsInvalidArgument(scene->Inspect({}, std::vector<uint64_t>(21, 1)).status()));
  EXPECT_TRUE(
      absl::IsInvalidArgument(scene->Inspect(FromJson<v1::Output>(R"({"world": [""]})")).status()));
}

}  // namespace
}  // namespace sinew::test
