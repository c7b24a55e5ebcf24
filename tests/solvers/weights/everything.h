// A rig with every built-in processor, default and modifier, and a custom processor.
#pragma once

#include "examples/weights/stamina.h"
#include "tests/support/gated_arm.h"

namespace sinew::test {

inline const Registry& TypesWithStamina() {
  static const Registry kTypes = [] {
    Registry all = BuiltInTypes();
    EXPECT_TRUE(RegisterProcessor<examples::Stamina>(all, "stamina").ok());
    return all;
  }();
  return kTypes;
}

// Part weights on the gates let the solvers act whatever those yield.
inline v1::Rig RigWithEverything() {
  return ArmWith(R"("fadeInSeconds": 0.03, "fadeOutSeconds": 0.05, "processors": [
      {"name": "gate", "parameter": {"name": "a"}},
      {"compare": {"parameter": "b", "op": "GREATER", "value": 0.5}, "weight": 0.1},
      {"lookAtRange": {"minDegrees": 10, "maxDegrees": 170, "offsetDegrees": 20, "characterUp": {"y": 1}}, "weight": 0.5},
      {"lookAtRange": {"maxDegrees": 300, "upVector": "up"}, "weight": 0.2, "combine": "MULTIPLY"},
      {"aimerHasTarget": {}, "weight": 0.1},
      {"targetExists": {"index": 0}, "weight": 0.1},
      {"state": {"states": ["swim"], "profile": 1}, "weight": 0.1},
      {"mode": {"modes": ["throw"], "abilities": [0]}, "weight": 0.1},
      {"stance": {"stances": ["stand"], "initialWeight": 0.3}, "weight": 0.1},
      {"weight": 0.1, "conditions": {"any": {"of": [{"tag": "p"}, {"all": {"of": [
          {"speed": {"op": "GREATER", "value": 10}},
          {"negate": {"distance": {"a": {"socket": "grip"}, "b": {"slot": "t"}, "op": "LESS", "value": 0.7}}}]}}]}}},
      {"custom": {"type": "stamina", "settings": {"effort": "b", "seconds": 1}}}])",
                 R"("tags": ["p"], "aimer": {"origin": "grip", "distance": 0.3},
      "controller": {"states": ["rest", "swim"], "modes": ["throw"], "stances": ["stand", "crouch"]},
      "bones": [{"name": "k1", "parent": "j2", "rest": {"translation": {"y": 0.2}}},
                {"name": "k2", "parent": "k1", "rest": {"translation": {"z": 0.2}}}],
      "slots": [
        {"name": "t", "whenEmpty": {"aimer": {}}, "modifiers": [
          {"snap": {"cell": {"x": 0.05}}}, {"spring": {"halfLifeSeconds": 0.02}},
          {"offset": {"translation": {"x": 0.1}, "axes": "TARGET", "rotation": {"x": 1, "w": 3}}},
          {"blend": {"weight": 0.8}}]},
        {"name": "u", "whenEmpty": {"restPlace": {"bone": "k2", "measuredIn": "j1"}, "withRotation": true},
         "modifiers": [{"offset": {"translation": {"y": -0.1}}}, {"spring": {"halfLifeSeconds": 0.05}}]},
        {"name": "pole", "whenEmpty": {"socket": "grip"},
         "modifiers": [{"offset": {"translation": {"z": 1}, "axes": "CHARACTER"}}]}],
      "sets": [{"processors": [{"compare": {"parameter": "a", "op": "LESS", "value": 0.8}}],
                "solvers": [{"limb": {"root": "j2", "tip": "k2", "target": "u", "pole": "pole"}}]}])");
}

}  // namespace sinew::test
