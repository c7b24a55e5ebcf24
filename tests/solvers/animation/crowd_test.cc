#include "tests/support/crowd.h"
#include "tests/support/dancer.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

// Every kind of key, blend and layer, and a limb.
v1::Rig Acrobat() {
  v1::Rig rig = Dancer(R"({"animator": {
      "states": [{"name": "move", "blend": {"parameter": "x", "parameterY": "y", "points": [
          {"clip": "wild0"}, {"clip": "wild1", "x": 1}, {"clip": "wild2", "y": 1}]}}],
      "layers": [{"name": "top", "mask": {"bones": ["spine"]}, "maskWeights": {"neck": 0.5}},
                 {"name": "add", "additive": true, "weightParameter": "x"}]},
    "sets": [{"solvers": [{"limb": {"root": "shoulder", "tip": "hand", "target": "t"}}]}]})");
  std::mt19937 random(5);
  for (int kind = 0; kind < 3; ++kind) {
    const auto keys = [&](int width) {
      v1::Clip::Keys made;
      made.set_interpolation(static_cast<v1::Clip::Interpolation>(kind));
      for (int i = 0; i < 4; ++i)
        made.add_times(static_cast<float>(0.1 * (i + Uniform(random, 0, 1))));
      for (int i = 0; i < 4 * width * (kind == v1::Clip::CUBIC ? 3 : 1); ++i) {
        made.add_values(static_cast<float>(Uniform(random, width == 4 ? -1 : 0.5, 1)));
      }
      return made;
    };
    v1::Clip& clip = AddClip(rig, absl::StrCat("wild", kind), {});
    for (v1::Clip::Track& track : *clip.mutable_tracks()) *track.mutable_rotation() = keys(4);
    *clip.mutable_tracks(kind)->mutable_translation() = keys(3);
    *clip.mutable_tracks(kind + 1)->mutable_scale() = keys(3);
  }
  return rig;
}

v1::SessionUpdate Antics(std::mt19937& random, int /*tick*/) {
  const std::array<const char*, 5> states = {"move", "wild0", "wild1", "wild2", "rise"};
  v1::SessionUpdate update;
  for (const char* name : {"x", "y"})
    (*update.mutable_parameters())[name] = Uniform(random, -0.5, 1.5);
  for (const char* layer : {"", "top", "add"}) {
    if (Chance(random, 0.7)) continue;
    v1::Play& play = *update.add_play();
    play.set_layer(layer);
    play.set_state(states[random() % states.size()]);
    play.set_at_seconds(static_cast<float>(Uniform(random, 0, 1)));
    play.set_fade_seconds(0.06F);
  }
  update.set_reset_pose(Chance(random, 0.3));
  if (Chance(random, 0.2)) {
    v1::Transform& leg = (*update.mutable_pose()->mutable_named())["leg"];
    *leg.mutable_rotation() = ToMessage(RandomRotation(random));
    leg.mutable_translation()->set_x(0.3);
    update.set_pose_weight(Chance(random, 0.5) ? 1 : 0.4F);
  }
  *(*update.mutable_targets())["t"].mutable_position() = ToMessage(RandomDirection(random) / 2);
  return update;
}

TEST(AnimatedCrowdTest, GetsTheSameBitsEverywhereAtAnyPeriod) {
  ExpectSameBitsEverywhere(Acrobat(), [](std::mt19937& random, int tick) {
    v1::SessionUpdate update = Antics(random, tick);
    if (Chance(random, 0.2)) update.set_update_period(static_cast<uint32_t>(random() % 3));
    if (tick == 0) {
      *update.mutable_output() = FromJson<v1::Output>(
          Chance(random, 0.5)
              ? R"({"bones": "ALL", "skinningMatrices": true, "playing": true, "checksum": true})"
              : R"({"world": ["head"]})");
    }
    return update;
  });
}

TEST(AnimatedCrowdTest, SamplingOnlyTheNeededBonesChangesNoResultAndAnInspectionSeesThemAll) {
  Troupe sparing(Acrobat(), R"({"output": {"world": ["leg"]}})", 1);
  Troupe whole(Acrobat(), R"({"output": {"world": ["leg"], "bones": "ALL"}})", 1);
  std::mt19937 random(2);
  for (int number = 0; number < 20; ++number) {
    v1::Tick tick;
    (*tick.add_updates() = Antics(random, number)).set_id(1);
    const v1::SessionResult some = sparing.Tick(tick).sessions(0);
    const v1::SessionResult all = whole.Tick(tick).sessions(0);
    EXPECT_EQ(Bits(some.world().at("leg")), Bits(all.world().at("leg")));
    EXPECT_THAT(some.pose().bones(), testing::ElementsAre(4, 5, 6));
    for (int i = 0; i < 12; ++i) EXPECT_EQ(some.pose().rotations(i), all.pose().rotations(16 + i));
    const auto seen = sparing.scene->Inspect(FromJson<v1::Output>(R"({"bones": "ALL"})"));
    EXPECT_EQ(Bits(seen->sessions(0).pose()), Bits(all.pose()));
  }
}

TEST(AnimatedCrowdTest, ABoneThatOnlyAnotherSessionFollowsIsSampledForIt) {
  Troupe troupe(
      Dancer(
          R"({"sets": [{"solvers": [{"limb": {"root": "shoulder", "tip": "hand", "target": "t"}}]}]})"),
      R"({"output": {"world": ["hand"]}})", 2);
  troupe.Tick(R"({"updates": [{"id": 1, "play": [{"state": "ten"}]}]})");
  troupe.Tick(R"({"updates": [{"id": 2, "targets": {"t": {"session": 1, "socket": "head"}}}]})");
  const Eigen::Vector3d head =
      Puppet(DancerWith(R"("initial": "ten")")).Update("{}").Position("head");
  EXPECT_THAT(ToEigen(troupe.Tick().sessions(1).world().at("hand").translation()),
              IsNear(head, 1e-5));
}

TEST(AnimatedCrowdTest, WhatIsPlayingIsEnoughToComputeThePose) {
  Troupe troupe(DancerWith(R"("states": [{"name": "move", "blend": {"parameter": "y", "points": [
      {"clip": "rise", "x": -1}, {"clip": "slow", "x": 3}]}}], "layers": [{"name": "top", "weight": 0.5}])"),
                R"({"output": {"bones": "ALL", "playing": true}})", 1);
  troupe.Tick(R"({"dt": 0.25})");
  const v1::SessionResult result = troupe
                                       .Tick(R"({"dt": 0.25, "updates": [{"id": 1, "play": [
      {"state": "ten", "fadeSeconds": 1}, {"layer": "top", "state": "lean", "fadeSeconds": 0.5}]}]})")
                                       .sessions(0);
  std::vector<std::string> listed;
  for (const v1::Playing& cue : result.playing()) {
    listed.push_back(absl::StrCat(cue.layer(), "/", cue.state(), "/", cue.clip(), " at ",
                                  cue.seconds(), " x ", cue.weight(), cue.current() ? " now" : ""));
  }
  EXPECT_THAT(listed, testing::ElementsAre(
                          "/move/rise at 0.4 x 0.5625", "/move/slow at 0.8 x 0.1875",
                          "/ten/ten at 0.25 x 0.25 now", "top/lean/lean at 0.25 x 0.25 now"));
  const double degrees = (40 * 0.75 + 10 * 0.25) * 0.75 + 27.5 * 0.25;
  EXPECT_NEAR(result.pose().rotations(2), AboutZ(degrees).z(), 1e-6);
}

TEST(AnimatedCrowdTest, CommandsAndWhatIsPlayingHaveColumnsWithTheSameMeaning) {
  const v1::Rig rig = DancerWith(R"("layers": [{"name": "top"}])");
  Troupe readable(rig, R"({"output": {"bones": "ALL"}})", 3);
  Troupe columns(rig, R"({"output": {"bones": "ALL", "form": "BLOCKS", "playing": true}})", 3);
  const v1::Frame expected = readable.Tick(R"({"dt": 0.1, "updates": [
      {"id": 1, "play": [{"state": "ten"}, {"layer": "top", "state": "rise", "atSeconds": 0.5, "weight": 0.5}]},
      {"id": 2, "play": [{"state": "ten"}, {"layer": "top", "state": "fifty"}]}]})");
  auto tick = FromJson<v1::Tick>(R"({"dt": 0.1, "updates": [
      {"id": 1, "play": [{"state": "ten"}]}, {"id": 2, "play": [{"state": "ten"}, {"layer": "top", "state": "fifty"}]}],
      "blocks": [{"plays": [{"layer": "top", "states": {"names": ["", "rise"]}}]}]})");
  tick.mutable_blocks(0)->set_ids(BytesOf<uint64_t>({1, 2, 3}));
  v1::Block::Plays& plays = *tick.mutable_blocks(0)->mutable_plays(0);
  plays.mutable_states()->set_indices(BytesOf<uint32_t>({1, 0, 2}));
  plays.set_at_seconds(BytesOf<float>({0.5, 0, 0}));
  plays.set_weights(BytesOf<float>({0.5, 1, 1}));
  const v1::Frame frame = columns.Tick(tick);
  EXPECT_THAT(Places(frame.problems()),
              testing::ElementsAre("out-of-range @ blocks[0].plays[0].states.indices[2]"));

  std::vector<float> rotations;
  for (const v1::SessionResult& result : expected.sessions()) {
    rotations.insert(rotations.end(), result.pose().rotations().begin(),
                     result.pose().rotations().end());
  }
  EXPECT_EQ(NumbersOf<float>(frame.blocks(0).rotations()), rotations);
  const v1::PlayingColumns& playing = frame.blocks(0).playing();
  using testing::ElementsAre;
  EXPECT_THAT(NumbersOf<uint32_t>(playing.counts()), ElementsAre(2, 2, 0));
  EXPECT_THAT(NumbersOf<uint32_t>(playing.layers()), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(NumbersOf<uint32_t>(playing.clips()), ElementsAre(0, 3, 0, 1));
  EXPECT_THAT(NumbersOf<float>(playing.seconds()), ElementsAre(0.1F, 0.6F, 0.1F, 0.1F));
  EXPECT_THAT(NumbersOf<float>(playing.weights()), ElementsAre(1, 0.25, 1, 0.5));
}

TEST(AnimatedCrowdTest, FiringOneSessionsTriggerInABlockLeavesAnothersSet) {
  Troupe troupe(DancerWith(R"("initial": "ten", "transitions": [
      {"to_state": "fifty", "exitTime": 1, "fadeSeconds": 0, "conditions": [{"parameter": "go"}]}])"),
                R"({"output": {"playing": true}})", 2);
  auto tick = FromJson<v1::Tick>(R"({"dt": 0.6, "blocks": [{"parameters": [{"name": "go"}]}]})");
  tick.mutable_blocks(0)->set_ids(BytesOf<uint64_t>({1, 2}));
  tick.mutable_blocks(0)->mutable_parameters(0)->set_values(BytesOf<float>({1, 0}));
  troupe.Tick(tick);
  tick.mutable_blocks(0)->mutable_parameters(0)->set_values(BytesOf<float>({0, 1}));
  const v1::Frame frame = troupe.Tick(tick);
  for (const int i : {0, 1}) EXPECT_EQ(frame.sessions(i).playing(0).state(), "fifty");
}

TEST(AnimatedCrowdTest, WhetherASolveIsValidDoesNotDependOnTheOutput) {
  const v1::Rig rig =
      Dancer(R"({"animator": {"initial": "huge"}, "clips": [{"name": "huge", "tracks": [
      {"bone": "hips", "scale": {"times": [0], "values": [1e5, 1e5, 1e5]}},
      {"bone": "leg", "scale": {"times": [0], "values": [1e5, 1e5, 1e5]}}]}]})");
  for (const char* output :
       {R"({"output": {"bones": "ALL"}})", R"({"output": {"bones": "NONE"}})"}) {
    EXPECT_THAT(Places(Troupe(rig, output, 1).Tick().problems()),
                testing::ElementsAre("solve-invalid @ "));
  }
}

TEST(AnimatedCrowdTest, StreamedScalesAndTranslationsFollowASessionFromBlockToBlock) {
  Troupe troupe(Dancer(), R"({"output": {"world": ["leg"], "checksum": true}})", 33);
  const auto leg_of = [&](uint64_t id, const v1::Tick& tick) {
    troupe.Tick(tick);
    troupe.Tick();
    const v1::Frame frame =
        troupe.scene->Inspect(FromJson<v1::Output>(R"({"world": ["leg"]})"), {&id, 1}).value();
    return ToEigen(frame.sessions(0).world().at("leg").translation());
  };
  const auto tick = [](const std::string& json) { return FromJson<v1::Tick>(json); };
  const auto moved = IsAt(1, -0.8, 0);
  EXPECT_THAT(leg_of(33, tick(R"({"updates": [{"id": 33, "pose": {"named": {"hips": {
      "translation": {"x": 1}, "scale": {"x": 2, "y": 2, "z": 2}}}}}]})")),
              moved);
  EXPECT_THAT(leg_of(33, tick(R"({"despawn": [1]})")), moved);
  EXPECT_THAT(leg_of(33, tick(R"({"updates": [{"id": 33, "updatePeriod": 2}]})")), moved);
  v1::Tick replace;
  (*replace.mutable_rigs())["rig"] = Dancer(R"({"tags": ["new"]})");
  EXPECT_THAT(leg_of(33, replace), moved);
  troupe.scene = Scene::Restore(troupe.scene->Snapshot().value()).value();
  EXPECT_THAT(leg_of(33, {}), moved);
  EXPECT_THAT(leg_of(2, {}), IsAt(0, -0.4, 0));
  EXPECT_THAT(leg_of(33, tick(R"({"updates": [{"id": 33, "resetPose": true}]})")),
              IsAt(0, -0.4, 0));
}

}  // namespace
}  // namespace sinew::test
