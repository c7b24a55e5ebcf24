#include "tests/support/gated_arm.h"

namespace sinew::test {
namespace {

constexpr char kGatedByA[] = R"("processors": [{"name": "gate", "parameter": {"name": "a"}}])";

TEST(WeightChainTest, TheFinalWeightIsSetTimesGlobalTimesChain) {
  EXPECT_FLOAT_EQ(WeightOf(ArmWith(R"("weight": 0.5)"), R"({"globalWeight": 0.8})"), 0.4);
}

TEST(WeightChainTest, ParameterAndLookAtRangeCapTheChain) {
  const v1::Rig rig = ArmWith(R"("weight": 0.5, "processors": [{"parameter": {"name": "a"}},
      {"lookAtRange": {"minDegrees": 50, "maxDegrees": 150}}])");
  EXPECT_NEAR(WeightOf(rig, R"({"parameters": {"a": 0.8}, "aimer": {"direction": {"x": 1}}})"), 0.3,
              1e-6);
}

TEST(WeightChainTest, CombinePicksTheOtherRuleSoOrderMatters) {
  const std::string caps = R"({"parameter": {"name": "a"}})";
  const std::string multiplies = R"({"parameter": {"name": "b"}, "combine": "MULTIPLY"})";
  const std::string update = R"({"parameters": {"a": 0.8, "b": 0.5}})";
  EXPECT_FLOAT_EQ(WeightOf(GatedArm(caps + "," + multiplies), update), 0.4);
  EXPECT_FLOAT_EQ(WeightOf(GatedArm(multiplies + "," + caps), update), 0.5);

  const std::string stance = R"(, {"stance": {"stances": ["stand"], "initialWeight": 0.5})";
  EXPECT_FLOAT_EQ(WeightOf(GatedArm(caps + stance + "}", kController), update), 0.4);
  EXPECT_FLOAT_EQ(WeightOf(GatedArm(caps + stance + R"(, "combine": "CAP"})", kController), update),
                  0.5);
}

TEST(WeightChainTest, AResultIsDividedThenClampedThenInverted) {
  Puppet puppet(GatedArm(R"({"parameter": {"name": "a", "normalizeBy": 4}, "invert": true})"));
  EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"a": 1}})"), 0.75);
  EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"a": 9}})"), 0);
  EXPECT_EQ(WeightAfter(puppet, R"({"parameters": {"a": -9}})"), 1);
}

TEST(WeightChainTest, ExplainsEachProcessorAndNamesTheOneThatHoldsTheSet) {
  Puppet puppet(GatedArm(R"({"parameter": {"name": "a"}}, {"aimerHasTarget": {}, "active": false},
      {"state": {"states": ["swim", "climb"]}, "invert": true}, {"targetExists": {"slot": "t"}})",
                         kController));
  v1::SetDiagnostics set =
      puppet.Update(R"({"parameters": {"a": 0.5}, "controller": {"state": "swim"}})").set();
  EXPECT_EQ(set.held_by(), "State is one of [swim, climb] (inverted)");
  for (v1::ProcessorDiagnostics& processor : *set.mutable_processors()) processor.clear_name();
  set.clear_solvers();
  set.clear_held_by();
  EXPECT_EQ(set.DebugString(), FromJson<v1::SetDiagnostics>(R"json({
      "name": "s", "finalWeight": 0, "appliedWeight": 0, "processors": [
        {"label": "Parameter a", "state": "EVALUATED", "result": 0.5, "running": 0.5},
        {"label": "Aimer has a target", "state": "INACTIVE", "running": 0.5},
        {"label": "State is one of [swim, climb] (inverted)", "state": "EVALUATED", "result": 0, "running": 0},
        {"label": "Target t exists", "state": "SKIPPED", "running": 0}]})json")
                                   .DebugString());
}

TEST(WeightChainTest, ALongLabelIsCutBetweenCharacters) {
  std::string name = "x";
  for (int i = 0; i < 120; ++i) name += "é";
  Puppet puppet(GatedArm(R"({"parameter": {"name": ")" + name + R"("}})",
                         R"("parameters": [{"name": ")" + name + R"("}])"));
  EXPECT_EQ(puppet.Update("{}").set().processors(0).label(),
            "Parameter " + name.substr(0, 189) + "...");
}

TEST(WeightChainTest, ASetAtZeroLeavesThePoseAsItCame) {
  Puppet puppet(ArmWith(kGatedByA));
  const std::string pose = R"("pose": {"bones": [1], "rotations": [0, 0.6, 0, 0.8]})";
  const std::string before = Bits(puppet.Update("{" + pose + "}").result().pose());
  puppet.Update(R"({"parameters": {"a": 1}, "targets": {"t": {"position": {"y": 0.5}}}})");
  EXPECT_NE(Bits(puppet.result().pose()), before);
  EXPECT_EQ(Bits(puppet.Update(R"({"parameters": {"a": 0}})").result().pose()), before);
}

TEST(WeightChainTest, ControlsSwitchAndReweightWhileTheSessionRuns) {
  Puppet puppet(ArmWith(kGatedByA));
  const auto after = [&](const std::string& control) {
    return WeightAfter(puppet, R"({"controls": [{"set": "s", )" + control + "}]}");
  };
  EXPECT_EQ(after(R"("processor": "gate", "active": false)"), 1);
  EXPECT_EQ(after(R"("processor": "gate", "active": true, "weight": 0.25)"), 0.75);
  EXPECT_EQ(after(R"("weight": 0.5)"), 0.375);
  EXPECT_EQ(after(R"("solver": "arm", "weight": 0.5)"), 0.375);
  EXPECT_EQ(puppet.solver().applied_weight(), 0.1875);
  EXPECT_EQ(after(R"("active": false)"), 0);
  EXPECT_EQ(puppet.set().held_by(), "inactive");
  EXPECT_EQ(after(R"("reset": true)"), 0.75);
}

TEST(WeightChainTest, AFullSwingTakesItsFadeTimeAtAnyTickRate) {
  for (const int rate : {20, 60, 240}) {
    Puppet puppet(
        ArmWith(kGatedByA + std::string(R"(, "fadeInSeconds": 0.5, "fadeOutSeconds": 2)")));
    const auto applied_after = [&](double seconds, const std::string& update) {
      for (int i = 0; i < std::lround(seconds * rate); ++i) puppet.Update(update, 1.0 / rate);
      return puppet.set().applied_weight();
    };
    puppet.Update("{}");
    EXPECT_NEAR(applied_after(0.25, R"({"parameters": {"a": 1}})"), 0.5, 1e-5);
    EXPECT_EQ(applied_after(0.25, "{}"), 1);
    EXPECT_NEAR(applied_after(1, R"({"parameters": {"a": 0}})"), 0.5, 1e-5);
    EXPECT_EQ(applied_after(1, "{}"), 0);
  }
}

TEST(WeightChainTest, ASessionThatJoinsARunningBlockStartsWithoutAFade) {
  Puppet puppet(ArmWith(R"("fadeInSeconds": 10)"));
  puppet.Update("{}").Tick(R"({"spawn": [{"id": 2, "rig": "rig"}]})");
  EXPECT_EQ(puppet.frame().sessions(1).sets(0).applied_weight(), 1);
}

TEST(WeightChainTest, AClearedSlotKeepsItsTargetWhileTheSetFadesOut) {
  Puppet fading(ArmWith(R"("fadeOutSeconds": 1, "processors": [{"targetExists": {"slot": "t"}}])"));
  fading.Aim("t", {0, 0.5, 0}).Update(R"({"clearTargets": ["t"]})", 0.25);
  Puppet held(ArmWith(R"("weight": 0.75)"));
  EXPECT_EQ(Bits(fading.result().pose()), Bits(held.Aim("t", {0, 0.5, 0}).result().pose()));
}

TEST(WeightChainTest, AProcessorThatCannotWorkWarnsAndStepsAside) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"parameter": {"name": "x"}})", "parameter.name"},
      {R"({"compare": {"parameter": "x", "op": "EQUAL", "value": 1}})", "compare.parameter"},
      {R"({"state": {"states": ["swim"]}})", "state"},
      {R"({"mode": {}})", "mode"},
      {R"({"stance": {"stances": ["prone"]}})", "stance"},
      {R"({"conditions": {"all": {"of": [{"negate": {"tag": "x"}}, {"mode": {}}]}}})",
       "conditions.all.of[0].negate.tag"}};
  for (const auto& [processor, place] : cases) {
    Puppet puppet(GatedArm(processor));
    EXPECT_EQ(WeightAfter(puppet, R"({"globalWeight": 0.5})"), 0.5) << processor;
    EXPECT_EQ(puppet.set().processors(0).state(), v1::ProcessorDiagnostics::INACTIVE);
    EXPECT_THAT(Faults(GatedArm(processor)),
                ElementsAre("processor-inactive @ sets[0].processors[0]." + place));
  }
}

TEST(WeightChainTest, SettingsThatMakeNoSenseAreRefusedByPath) {
  const std::vector<std::array<std::string, 3>> cases = {
      {R"("parameter": {"name": "a", "normalizeBy": 0})", "out-of-range", "parameter.normalize_by"},
      {R"("aimerHasTarget": {}, "weight": 2)", "out-of-range", "weight"},
      {R"("compare": {"parameter": "a"})", "missing", "compare.op"},
      {R"("compare": {"parameter": "a", "op": "LESS", "value": "NaN"})", "not-finite",
       "compare.value"},
      {R"("lookAtRange": {"minDegrees": 20, "maxDegrees": 10})", "out-of-range",
       "look_at_range.min_degrees"},
      {R"("lookAtRange": {"maxDegrees": -1})", "out-of-range", "look_at_range.max_degrees"},
      {R"("lookAtRange": {"offsetDegrees": 721})", "out-of-range", "look_at_range.offset_degrees"},
      {R"("lookAtRange": {"normalizeBy": 0})", "out-of-range", "look_at_range.normalize_by"},
      {R"("lookAtRange": {"characterUp": {}})", "zero-length", "look_at_range.character_up"},
      {R"("lookAtRange": {"upVector": ""})", "missing", "look_at_range.up_vector"},
      {R"("targetExists": {})", "missing", "target_exists.slot"},
      {R"("targetExists": {"index": 1})", "unknown-slot", "target_exists.index"},
      {R"("state": {"states": ["walk", "fly"]})", "unknown-state", "state.states[1]"},
      {R"("mode": {"modes": ["walk"]})", "unknown-mode", "mode.modes[0]"},
      {R"("stance": {"stances": [""]})", "missing", "stance.stances[0]"},
      {R"("stance": {"stances": ["stand"], "initialWeight": 2})", "out-of-range",
       "stance.initial_weight"},
      {R"("conditions": {})", "missing", "conditions"},
      {R"("conditions": {"any": {}})", "missing", "conditions.any.of"},
      {R"("conditions": {"speed": {"op": "LESS", "value": -1}})", "out-of-range",
       "conditions.speed.value"},
      {R"("conditions": {"distance": {"a": {"bone": "j0"}, "op": "LESS"}})", "missing",
       "conditions.distance.b"},
      {R"("conditions": {"distance": {"a": {"socket": "x"}, "b": {"slot": "t"}, "op": "LESS"}})",
       "unknown-bone", "conditions.distance.a.socket"},
      {R"("custom": {"type": "nothing"})", "unknown-type", "custom.type"},
      {R"("custom": {"type": "parameter"})", "unknown-type", "custom.type"}};
  for (const auto& [fields, code, place] : cases) {
    const v1::CheckRigResponse check = CheckRig(GatedArm("{" + fields + "}", kController));
    EXPECT_FALSE(check.ok()) << fields;
    EXPECT_THAT(Places(check.problems()), ElementsAre(code + " @ sets[0].processors[0]." + place));
  }
}

}  // namespace
}  // namespace sinew::test
