#include "tests/support/gated_arm.h"

namespace sinew::test {
namespace {

// What `processor` yields after each of `states` in turn, which are ControllerStates.
std::vector<float> Yields(const std::string& processor, const std::vector<std::string>& states) {
  Puppet puppet(GatedArm(processor, kController));
  std::vector<float> weights;
  for (const std::string& state : states) {
    weights.push_back(WeightAfter(puppet, R"({"controller": )" + state + "}"));
  }
  return weights;
}

TEST(StateTest, AHitIsAListedStateWithAMatchingProfile) {
  const std::vector<std::string> states = {"{}",
                                           R"({"state": "swim"})",
                                           R"({"profile": 2})",
                                           R"({"state": "walk"})",
                                           R"({"state": "climb"})",
                                           R"({"state": ""})"};
  const auto yields = [&](const std::string& more) {
    return Yields(R"({"state": {"states": ["swim", "climb"])" + more + "}}", states);
  };
  EXPECT_THAT(yields(""), ElementsAre(0, 1, 1, 0, 1, 0));
  EXPECT_THAT(yields(R"(, "profile": -1)"), ElementsAre(0, 1, 1, 0, 1, 0));
  EXPECT_THAT(yields(R"(, "profile": 0)"), ElementsAre(0, 1, 0, 0, 0, 0));
  EXPECT_THAT(yields(R"(, "profile": 2)"), ElementsAre(0, 0, 1, 0, 1, 0));
  EXPECT_THAT(yields(R"(, "profile": 2, "exclude": true)"), ElementsAre(1, 1, 0, 1, 0, 1));
}

TEST(StateTest, AnEmptyListWarnsThatItNeverHits) {
  const v1::Rig rig = GatedArm(R"({"state": {}})", kController);
  EXPECT_THAT(Faults(rig), ElementsAre("missing @ sets[0].processors[0].state.states"));
  EXPECT_EQ(WeightOf(rig, R"({"controller": {"state": "walk"}})"), 0);
}

TEST(ModeTest, AControllerWithNoModesWarnsThatItNeverHits) {
  EXPECT_THAT(Faults(GatedArm(R"({"mode": {}})", R"("controller": {"states": ["walk"]})")),
              ElementsAre("missing @ sets[0].processors[0].mode.modes"));
}

TEST(ModeTest, AHitIsAListedModeThatIsPlayingWithAnAbilityThatPasses) {
  const std::vector<std::string> states = {R"({"ability": 2147483647})", R"({"mode": "reload"})",
                                           R"({"ability": 2147483646})", R"({"mode": "throw"})",
                                           R"({"mode": ""})"};
  const auto yields = [&](const std::string& fields) {
    return Yields(R"({"mode": {)" + fields + "}}", states);
  };
  const std::string abilities = R"("abilities": [3, 2147483647])";
  EXPECT_THAT(yields(""), ElementsAre(0, 1, 1, 1, 0));
  EXPECT_THAT(yields(R"("exclude": true)"), ElementsAre(1, 0, 0, 0, 1));
  EXPECT_THAT(yields(R"("excludeAbilities": true)"), ElementsAre(0, 1, 1, 1, 0));
  EXPECT_THAT(yields(R"("modes": ["reload"])"), ElementsAre(0, 1, 1, 0, 0));
  EXPECT_THAT(yields(abilities), ElementsAre(0, 1, 0, 0, 0));
  EXPECT_THAT(yields(abilities + R"(, "excludeAbilities": true)"), ElementsAre(0, 0, 1, 1, 0));
  EXPECT_THAT(
      yields(abilities + R"(, "excludeAbilities": true, "modes": ["throw"], "exclude": true)"),
      ElementsAre(1, 1, 1, 0, 1));
}

TEST(StanceTest, YieldsItsInitialWeightUntilItIsToldAStance) {
  const std::vector<std::string> states = {R"({"state": "walk"})", R"({"stance": "crouch"})",
                                           R"({"stance": "stand"})"};
  const auto yields = [&](const std::string& more) {
    return Yields(R"({"stance": {"stances": ["crouch"])" + more + "}}", states);
  };
  EXPECT_THAT(yields(""), ElementsAre(0, 1, 0));
  EXPECT_THAT(yields(R"(, "exclude": true)"), ElementsAre(0, 0, 1));
  EXPECT_THAT(yields(R"(, "initialWeight": 0.25)"), ElementsAre(0.25, 1, 0));
}

TEST(ControllerTest, AnUnknownNameCostsTheSessionItsUpdate) {
  Puppet puppet(GatedArm(R"({"state": {"states": ["swim"]}})", kController));
  EXPECT_THAT(
      FaultsOfUpdate(puppet, R"("controller": {"state": "swim", "mode": "x", "stance": "y"})"),
      ElementsAre("unknown-mode @ updates[0].controller.mode",
                  "unknown-stance @ updates[0].controller.stance"));
  EXPECT_EQ(puppet.set().final_weight(), 0);
}

TEST(ControllerTest, ASessionKeepsItsStateAndTagsInARigThatListsThemInAnotherOrder) {
  const std::string gate = R"({"state": {"states": ["swim"]}}, {"conditions": {"tag": "p"}})";
  Puppet puppet(
      GatedArm(gate, R"("controller": {"states": ["walk", "swim"]}, "tags": ["p", "q"])"));
  EXPECT_EQ(WeightAfter(puppet, R"({"controller": {"state": "swim"}, "tags": {"p": true}})"), 1);
  puppet.Tick(ReplacingRig(
      GatedArm(gate, R"("controller": {"states": ["swim", "fly"]}, "tags": ["q", "p"])")));
  EXPECT_EQ(puppet.set().final_weight(), 1);
  // A state that the new rig lacks becomes none, and not the one with its number.
  puppet.Tick(ReplacingRig(
      GatedArm(R"({"state": {"states": ["fly"]}})", R"("controller": {"states": ["fly"]})")));
  EXPECT_EQ(puppet.set().final_weight(), 0);
}

TEST(ControllerTest, TellsEveryStateUpToTheLimitApartAndRefusesMore) {
  v1::Rig rig = GatedArm(R"({"state": {"states": ["31", "32", "127"]}})");
  for (int i = 0; i < 128; ++i) rig.mutable_controller()->add_states(std::to_string(i));
  Puppet puppet(rig);
  std::vector<int> hits;
  for (int i = 0; i < 128; ++i) {
    if (WeightAfter(puppet, R"({"controller": {"state": ")" + std::to_string(i) + R"("}})") > 0) {
      hits.push_back(i);
    }
  }
  EXPECT_THAT(hits, ElementsAre(31, 32, 127));
  rig.mutable_controller()->add_states("one more");
  EXPECT_THAT(Places(CheckRig(rig, BuiltInTypes(), {.controller_names = 500}).problems()),
              ElementsAre("limit-exceeded @ controller.states"));
}

TEST(ControllerTest, RepeatedAndEmptyNamesAreRefused) {
  EXPECT_THAT(Faults(ArmWith("", R"("tags": ["p", "p"], "controller": {"modes": [""]})")),
              ElementsAre("duplicate @ tags[1]", "missing @ controller.modes[0]"));
}

}  // namespace
}  // namespace sinew::test
