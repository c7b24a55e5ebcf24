#include "solvers/animation/timeline.h"
#include "tests/support/crowd.h"
#include "tests/support/dancer.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

struct Wiggle {
  Eigen::Quaterniond At(float seconds) const {
    const auto next = static_cast<size_t>(std::ranges::upper_bound(times, seconds) - times.begin());
    if (next == 0) return keys.front();
    if (next == times.size() || steps) return keys[next - 1];
    return keys[next - 1].slerp((seconds - times[next - 1]) / (times[next] - times[next - 1]),
                                keys[next]);
  }

  std::vector<float> times;
  std::vector<Eigen::Quaterniond> keys;
  bool steps = false;
};

// As exporters leave them: on every frame, on some, on times of its own, or with one key.
Wiggle RandomWiggle(std::mt19937& random, uint32_t variety) {
  Wiggle wiggle = {.steps = variety > 3 && Chance(random, 0.05)};
  const uint32_t kind = random() % (1 + std::min(variety, 3U));
  const double most_degrees = Chance(random, 0.2) ? 150 : 25;
  Eigen::Quaterniond rotation = RandomRotation(random);
  for (int frame = 0; frame <= (kind == 1 ? 0 : 30); ++frame) {
    if (kind == 2 && frame > 0 && Chance(random, 0.7)) continue;
    wiggle.times.push_back(
        static_cast<float>((frame + (kind == 3 ? Uniform(random, 0, 1) : 0)) / 30));
    if (variety > 3 && frame > 0 && Chance(random, 0.005))
      wiggle.times.back() = wiggle.times[wiggle.times.size() - 2];
    rotation = rotation * Turn(Uniform(random, 0, most_degrees), RandomDirection(random));
    wiggle.keys.emplace_back(rotation.coeffs() * (Chance(random, 0.2) ? -1 : 1));
  }
  return wiggle;
}

v1::Rig Worm(std::mt19937& random, uint32_t variety, std::vector<Wiggle>& wiggles) {
  v1::Rig rig = LineOfBones(std::vector<Eigen::Vector3d>(36, {0.1, 0, 0}));
  for (const char* name : {"a", "b"}) {
    v1::Clip& clip = AddClip(rig, name, {});
    for (v1::Clip::Track& track : *clip.mutable_tracks()) {
      const Wiggle& wiggle = wiggles.emplace_back(RandomWiggle(random, variety));
      *track.mutable_rotation() = KeysOf(wiggle.times, wiggle.keys);
      if (wiggle.steps) track.mutable_rotation()->set_interpolation(v1::Clip::STEP);
    }
  }
  return rig;
}

TEST(StripTest, EachBoneFollowsItsOwnKeysWhateverThoseOfTheOthersAre) {
  for (uint32_t seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    std::vector<Wiggle> wiggles;
    const v1::Rig rig = Worm(random, seed % 5, wiggles);
    Puppet puppet(rig);
    for (int sample = 0; sample < 12; ++sample) {
      const auto seconds = static_cast<float>(Uniform(random, 0, 1));
      auto update = FromJson<v1::SessionUpdate>(Playing(R"("state": "a", "once": true)"));
      update.mutable_play(0)->set_at_seconds(seconds);
      const Oracle pose = puppet.Update(update, 0).pose();
      for (int bone = 0; bone < rig.bones_size(); ++bone) {
        ASSERT_LT(Degrees(pose.LocalRotation(rig.bones(bone).name()), wiggles[bone].At(seconds)),
                  2e-3)
            << "seed " << seed << ", bone " << bone << " at " << seconds;
      }
    }
  }
}

TEST(StripTest, WideMixesOfManyBonesGetTheSameBitsEverywhere) {
  std::mt19937 source(3);
  std::vector<Wiggle> wiggles;
  const v1::Rig rig =
      With(Worm(source, 4, wiggles), R"({"parameters": [{"name": "x"}], "animator": {
      "states": [{"name": "both", "blend": {"parameter": "x", "points": [{"clip": "a"}, {"clip": "b", "x": 1}]}}],
      "layers": [{"name": "tail", "mask": {"bones": ["j10"]}, "weight_parameter": "x"}]}})");
  ExpectSameBitsEverywhere(rig,
                           [](std::mt19937& random, int /*tick*/) {
                             v1::SessionUpdate update;
                             (*update.mutable_parameters())["x"] = Uniform(random, -0.2, 1.2);
                             if (Chance(random, 0.4)) {
                               v1::Play& play = *update.add_play();
                               play.set_layer(Chance(random, 0.5) ? "tail" : "");
                               play.set_state(Chance(random, 0.5) ? "both" : "b");
                               play.set_fade_seconds(0.1F);
                             }
                             return update;
                           },
                           {.sessions = 20});
}

TEST(TimelineTest, ReckoningFromAnEvenRateFindsTheKeyThatASearchDoes) {
  std::mt19937 random(1);
  for (const double jitter : {0.0, 0.1, 0.24, 0.45}) {
    std::vector<float> times;
    for (int key = 0; key < 200; ++key) {
      times.push_back(static_cast<float>(3 + (key + Uniform(random, -jitter, jitter)) / 24));
    }
    const Timeline timeline(times);
    for (const float time : times) {
      for (const float seconds : {std::nextafter(time, 0.0F), time, time + 0.02F, 0.0F, 1e6F}) {
        const auto after = std::ranges::upper_bound(times, seconds) - times.begin();
        ASSERT_EQ(timeline.Seek(seconds).from, std::max<ptrdiff_t>(after, 1) - 1) << seconds;
      }
    }
  }
}

}  // namespace
}  // namespace sinew::test
