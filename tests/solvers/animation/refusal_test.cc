#include <limits>

#include "sinew/engine/check.h"
#include "tests/support/dancer.h"

namespace sinew::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

void ExpectOnly(const v1::Rig& rig, const std::string& place) {
  EXPECT_THAT(Places(CheckRig(rig).problems()), testing::ElementsAre(place));
}

TEST(AnimationRefusalTest, EachBadLayerHasItsCodeAndItsPath) {
  for (const auto& [settings, field] :
       Cases{{R"("name": "")", "name"},
             {R"("name": "first")", "name"},
             {R"("mask": {})", "mask"},
             {R"("mask": {"bones": ["spin"]})", "mask.bones[0]"},
             {R"("maskExclude": ["spin"])", "mask_exclude[0]"},
             {R"("maskWeights": {"spin": 1})", R"(mask_weights["spin"])"},
             {R"("maskWeights": {"spine": 1.1})", R"(mask_weights["spine"])"},
             {R"("maskWeights": {"spine": "NaN"})", R"(mask_weights["spine"])"},
             {R"("weightParameter": "z")", "weight_parameter"},
             {R"("initial": "dance")", "initial"},
             {R"("weight": -0.1)", "weight"},
             {R"("weight": "NaN")", "weight"},
             {R"("blendInSeconds": -1)", "blend_in_seconds"},
             {R"("blendOutSeconds": -1)", "blend_out_seconds"},
             {R"("blendOutSeconds": "Infinity")", "blend_out_seconds"},
             {R"("additive": true, "reference": "ten", "referenceAt": 2)", "reference_at"},
             {R"("reference": "ten")", "reference"},
             {R"("additive": true, "referenceAt": 0)", "reference_at"}}) {
    const std::string name = field == "name" ? "" : R"("name": "second", )";
    ExpectOnly(DancerWith(absl::StrCat(R"("layers": [{"name": "first"}, {)", name, settings, "}]")),
               "animator-layer-invalid @ animator.layers[1]." + field);
  }
}

TEST(AnimationRefusalTest, SoDoesEachBadStateTransitionAndUnknownClip) {
  for (
      const auto& [animator, field] : Cases{
          {R"("layers": [{"name": "l", "additive": true, "reference": "tin"}])",
           "layers[0].reference"},
          {R"("states": [{"clip": "tin"}])", "states[0].clip"},
          {R"("states": [{"clip": "ten"}, {"clip": "ten"}])", "states[1].name"},
          {R"("states": [{"clip": "ten", "toSeconds": 2}])", "states[0].to_seconds"},
          {R"("states": [{"clip": "ten", "speed": "NaN"}])", "states[0].speed"},
          {R"("states": [{"clip": "ten", "speedParameter": "z"}])", "states[0].speed_parameter"},
          {R"("states": [{"clip": "ten", "blend": {}}])", "states[0]"},
          {R"("states": [{"name": "s", "blend": {"parameter": "x"}}])", "states[0].blend.points"},
          {R"("states": [{"name": "s", "blend": {"parameter": "x", "points": [{"clip": "ten"}, {"clip": "rise"}]}}])",
           "states[0].blend.points[1]"},
          {R"("states": [{"name": "s", "blend": {"parameter": "x", "halfLifeSeconds": -1, "points": [{"clip": "ten"}]}}])",
           "states[0].blend.half_life_seconds"},
          {R"("initial": "tin")", "initial"},
          {R"("transitions": [{"from_state": "tin", "to_state": "ten"}])",
           "transitions[0].from_state"},
          {R"("transitions": [{"from_state": "ten"}])", "transitions[0].to_state"},
          {R"("transitions": [{"to_state": "ten", "exitTime": -1}])", "transitions[0].exit_time"},
          {R"("transitions": [{"to_state": "ten", "conditions": [{"parameter": "z"}]}])",
           "transitions[0].conditions[0].parameter"},
          {R"("transitions": [{"to_state": "ten", "conditions": [{"parameter": "x", "value": 1}]}])",
           "transitions[0].conditions[0].op"}}) {
    ExpectOnly(DancerWith(animator), "animator-invalid @ animator." + field);
  }
  ExpectOnly(Dancer(R"({"sets": [{"processors": [{"animatorState": {"states": ["tin"]}}]}]})"),
             "unknown-state @ sets[0].processors[0].animator_state.states[0]");
}

TEST(AnimationRefusalTest, BadKeysAreRefusedByPath) {
  for (const auto& [keys, place] : Cases{
           {R"("times": [0, 2, 1], "values": [1, 2, 3])", "keys-out-of-order @ %s.times[2]"},
           {R"("times": [0, "NaN"], "values": [1, 2])", "not-finite @ %s.times[1]"},
           {R"("times": [-1], "values": [1])", "out-of-range @ %s.times[0]"},
           {R"("times": [0, 1], "values": [1, "Infinity"])", "not-finite @ %s.values[1]"},
           {R"("times": [0], "values": [1], "interpolation": "CUBIC")", "wrong-length @ %s.values"},
           {R"("values": [1])", "missing @ %s.times"}}) {
    ExpectOnly(
        Dancer(R"({"clips": [{"name": "c", "curves": [{"name": "x", "keys": {)" + keys + "}}]}]}"),
        std::string(place).replace(place.find("%s"), 2, "clips[6].curves[0].keys"));
  }
  ExpectOnly(Dancer(R"({"clips": [{"name": "c", "tracks": [{"bone": "tail"}]}]})"),
             "unknown-bone @ clips[6].tracks[0].bone");
  ExpectOnly(
      Dancer(
          R"({"clips": [{"name": "c", "curves": [{"name": "on", "keys": {"times": [0], "values": [1]}}]}]})"),
      "wrong-type @ clips[6].curves[0].name");
  ExpectOnly(Dancer(R"({"clips": [{"name": "c", "travel": {"times": [0], "values": [1, 2]}}]})"),
             "wrong-length @ clips[6].travel.values");
  // 6 clips of 8 bones: 16 keys, and 24 tracks.
  EXPECT_TRUE(CheckRig(Dancer(), BuiltInTypes(), {.clip_keys = 240}).ok());
  EXPECT_THAT(Places(CheckRig(Dancer(), BuiltInTypes(), {.clip_keys = 239}).problems()),
              testing::ElementsAre("limit-exceeded @ clips"));
}

TEST(AnimationRefusalTest, ABadCommandCostsItsUpdateAndANegativeDtPassesNoTime) {
  Puppet puppet(DancerWith(R"("initial": "rise", "layers": [{"name": "top"}])"));
  After(puppet, 0.25);
  for (const auto& [update, place] :
       Cases{{R"("play": [{"state": "ten"}, {"state": "tin"}])",
              "unknown-state @ updates[0].play[1].state"},
             {R"("play": [{"state": "ten", "layer": "tip"}])",
              "unknown-layer @ updates[0].play[0].layer"},
             {R"("play": [{"state": "ten", "atSeconds": -1}])",
              "out-of-range @ updates[0].play[0].at_seconds"},
             {R"("play": [{"state": "ten", "stop": true}])", "conflict @ updates[0].play[0]"},
             {R"("play": [{"weight": 1}])", "conflict @ updates[0].play[0].weight"},
             {R"("play": [{"layer": "top"}])", "missing @ updates[0].play[0].state"},
             {R"("parameters": {"z": 1})", R"(unknown-parameter @ updates[0].parameters["z"])"},
             {R"("poseWeight": 2)", "out-of-range @ updates[0].pose_weight"},
             {R"("updatePeriod": 65)", "limit-exceeded @ updates[0].update_period"},
             {R"("level": -2)", "out-of-range @ updates[0].level"}}) {
    puppet.Tick(R"({"dt": 0, "updates": [{"id": 1, )" + update + "}]}");
    EXPECT_THAT(Places(puppet.frame().problems()), testing::ElementsAre(place));
  }
  EXPECT_THAT(Places(puppet.Tick(R"({"dt": -1})").frame().problems()),
              testing::ElementsAre("out-of-range @ dt"));
  EXPECT_THAT(Angle(puppet), IsAngle(25));
}

}  // namespace
}  // namespace sinew::test
