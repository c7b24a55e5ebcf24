// The scenarios of docs/weights.md and docs/targets.md give the numbers that those pages show.

#include <fstream>
#include <iterator>

#include "sinew/engine/scenario.h"
#include "tests/support/gated_arm.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

std::vector<v1::Frame> PlayExample(const std::string& name) {
  std::ifstream file(InCheckout("examples") / name);
  const auto scenario = FromJson<v1::Scenario>({std::istreambuf_iterator<char>(file), {}});
  const auto scene = MakeScene(scenario.scene());
  std::vector<v1::Frame> frames;
  const absl::Status status = ForEachTick(scenario, [&](const v1::Tick& tick) {
    EXPECT_THAT(Places(frames.emplace_back(Step(*scene, tick)).problems()), IsEmpty());
    return absl::OkStatus();
  });
  EXPECT_TRUE(status.ok()) << status;
  return frames;
}

std::vector<std::pair<float, float>> FinalAndApplied(const std::vector<v1::Frame>& frames) {
  std::vector<std::pair<float, float>> weights;
  for (const v1::Frame& frame : frames) {
    const v1::SetDiagnostics& set = frame.sessions(0).sets(0);
    weights.emplace_back(set.final_weight(), set.applied_weight());
  }
  return weights;
}

std::vector<Eigen::Vector3d> Wrists(const std::vector<v1::Frame>& frames, int session) {
  std::vector<Eigen::Vector3d> wrists;
  for (const v1::Frame& frame : frames) {
    wrists.push_back(ToEigen(frame.sessions(session).world().at("wrist").translation()));
  }
  return wrists;
}

using testing::Pair;

TEST(ScenariosTest, Aim) {
  const std::vector<v1::Frame> frames = PlayExample("weights/aim.json");
  const auto near = [](float weight) { return testing::FloatNear(weight, 1e-6F); };
  ASSERT_THAT(FinalAndApplied(frames),
              ElementsAre(Pair(1, 1), Pair(near(0.5), near(0.5)), Pair(0, near(0.25))));
  EXPECT_EQ(frames[2].sessions(0).sets(0).held_by(), "State is one of [swim, climb] (inverted)");
}

TEST(ScenariosTest, Conditions) {
  EXPECT_THAT(FinalAndApplied(PlayExample("weights/conditions.json")),
              ElementsAre(Pair(0, 0), Pair(1, 1), Pair(0, 0)));
}

TEST(ScenariosTest, Spring) {
  EXPECT_THAT(Wrists(PlayExample("targets/spring.json"), 0),
              ElementsAre(IsAt(0.4, 0, 0), IsAt(0.4, 0.1, 0), IsAt(0.4, 0.2, 0), IsAt(0.4, 0, 0)));
}

TEST(ScenariosTest, HoldingHands) {
  const std::vector<v1::Frame> frames = PlayExample("targets/holding_hands.json");
  EXPECT_THAT(Wrists(frames, 0),
              ElementsAre(IsAt(0.55, 0, 0.3), IsAt(0.55, 0, 0.4), IsAt(0.55, 0, 0.4)));
  EXPECT_THAT(Wrists(frames, 1),
              ElementsAre(IsAt(0.85, 0, 0), IsAt(0.55, 0, 0.3), IsAt(0.55, 0, 0.4)));
}

}  // namespace
}  // namespace sinew::test
