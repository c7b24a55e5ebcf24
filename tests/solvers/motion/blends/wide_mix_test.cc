// Mixes of rotations that pass 180 degrees from each other.

#include "tests/solvers/motion/blends/rigs.h"
#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"

namespace sinew::test {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;

// "hang" is `base`. "wave" swings from 150 to 220 degrees from that and back, in 2 s, and "droop"
// stays 10 degrees from it.
v1::Rig Waving(const Quaterniond& base, const Vector3d& axis) {
  v1::Rig rig = Arm();
  AddTurns(rig, "hang", 0, 1, 1, [&](int) { return base; });
  AddTurns(rig, "droop", 0, 1, 1, [&](int) { return base * Turn(10, axis); });
  AddTurns(rig, "wave", 0, 1, 3, [&](int key) { return base * Turn(key == 1 ? 220 : 150, axis); });
  return rig;
}

double WaveDegrees(double seconds) { return 220 - 70 * std::abs(std::fmod(seconds, 2) - 1); }

struct WideMix {
  std::string name;
  std::string animator;
  std::string first_update;
  std::function<double(double seconds)> degrees;  // From "hang".
};

std::vector<WideMix> WideMixes() {
  const auto share = [](double weight) {
    return [weight](double seconds) { return weight * WaveDegrees(seconds); };
  };
  const std::string layer = R"("initial": "hang", "layers": [{"name": "l", "initial": "wave", )";
  return {
      {"layer", layer + R"("weight": 0.5}])", "{}", share(0.5)},
      {"faint layer", layer + R"("weight": 0.05}])", "{}", share(0.05)},
      {"mask", layer + R"("maskWeights": {"j0": 0.8}}])", "{}", share(0.8)},
      {"additive", layer + R"("weight": 0.3, "additive": true, "reference": "hang"}])", "{}",
       share(0.3)},
      {"blend",
       R"("states": [{"name": "s", "blend": {"parameter": "x", "points": [
           {"clip": "hang"}, {"clip": "wave", "x": 1}]}}])",
       R"({"parameters": {"x": 0.4}})", share(0.4)},
      {"cross-fade", R"("initial": "hang")", Playing(R"("state": "wave", "fadeSeconds": 1.2)"),
       [](double seconds) { return std::min(seconds / 1.2, 1.0) * WaveDegrees(seconds); }},
      {"cross-fade from a blend",
       R"("states": [{"name": "s", "blend": {"parameter": "x", "points": [
           {"clip": "hang"}, {"clip": "droop", "x": 1}]}}])",
       R"({"parameters": {"x": 0.5}, "play": [{"state": "wave", "fadeSeconds": 2}]})",
       [](double seconds) { return 5 + (WaveDegrees(seconds) - 5) * seconds / 2; }},
      {"two layers", layer + R"("weight": 0.1}, {"name": "m", "initial": "wave", "weight": 0.5}])",
       "{}", share(0.55)},
  };
}

TEST(WideMixTest, EveryKindKeepsItsSideAboutAnyAxisAtAnyRate) {
  std::mt19937 random(1);
  for (const WideMix& mix : WideMixes()) {
    for (const double hz : {20, 60, 144}) {
      const Quaterniond base = RandomRotation(random);
      const Vector3d axis = RandomDirection(random);
      const Motion motion = Play(Animated(Waving(base, axis), mix.animator),
                                 {.seconds = 2, .hz = hz}, OnTick(0, mix.first_update));
      for (size_t i = 0; i < motion.poses.size(); ++i) {
        const double seconds = static_cast<double>(i + 1) / hz;
        ASSERT_LT(
            Degrees(motion.poses[i].Local("j0").rotation, base * Turn(mix.degrees(seconds), axis)),
            0.01)
            << mix.name << " at " << hz << " Hz, after " << seconds << " s";
      }
    }
  }
}

TEST(WideMixTest, SoDoesAStreamedPoseWhateverItsQuaternionsSigns) {
  std::mt19937 random(2);
  const Vector3d axis = RandomDirection(random);
  const Motion motion =
      Play(Arm(), {.seconds = 2}, [&](double t, size_t, v1::SessionUpdate& update) {
        const Quaterniond sent(Turn(WaveDegrees(t), axis).coeffs() *
                               (Chance(random, 0.5) ? 1 : -1));
        *(*update.mutable_pose()->mutable_named())["j0"].mutable_rotation() = ToMessage(sent);
        update.set_pose_weight(0.6F);
      });
  for (size_t i = 0; i < motion.poses.size(); ++i) {
    const double degrees = 0.6 * WaveDegrees(static_cast<double>(i + 1) / 60);
    ASSERT_LT(Degrees(motion.poses[i].Local("j0").rotation, Turn(degrees, axis)), 0.01) << i;
  }
}

TEST(WideMixTest, ANewMixTakesTheShortArcWhateverTheLastOneDid) {
  Puppet puppet(Animated(Waving(Quaterniond::Identity(), Vector3d::UnitZ()),
                         R"("initial": "hang", "layers": [{"name": "l", "initial": "wave"}])"));
  const auto at_weight = [&](double weight, double dt) {
    puppet.Update(Playing(absl::StrCat(R"("layer": "l", "weight": )", weight)), dt);
    return Angle(puppet, "j0");
  };
  EXPECT_THAT(at_weight(0.5, 0), IsAngle(75));
  EXPECT_THAT(at_weight(0.5, 1), IsAngle(110));
  EXPECT_EQ(at_weight(0, 0), 0);
  EXPECT_THAT(at_weight(0.5, 0), IsAngle(-70));
}

// "spin" goes round once a second, and wobbles by `wobble` degrees.
v1::Rig Spinning(const Vector3d& axis, double wobble) {
  v1::Rig rig = Arm();
  AddTurns(rig, "still", 0, 1, 1, [](int) { return Quaterniond::Identity(); });
  AddTurns(rig, "spin", 0, 1.0 / 12, 13, [&](int key) {
    return Turn(30 * key, axis) *
           Turn(wobble * std::cos(kFullTurn * key / 12), axis.unitOrthogonal());
  });
  return Animated(rig, R"("initial": "still",
      "layers": [{"name": "l", "initial": "spin", "weightParameter": "x"}])");
}

TEST(WideMixTest, AMixWithASpinNeverLeapsAndIsExactWhenItsWeightReachesAnEnd) {
  for (uint32_t seed = 1; seed <= 12; ++seed) {
    std::mt19937 random(seed);
    const v1::Rig rig = Spinning(RandomDirection(random), seed % 3 * 10);
    const double held = seed % 4 == 0 ? 0.5 : Uniform(random, 0.05, 0.95);
    const double leaves = Uniform(random, 2, 3);
    const double end = seed % 2;
    const Motion mixed =
        Play(rig, {.seconds = 3.6}, [&](double t, size_t, v1::SessionUpdate& update) {
          (*update.mutable_parameters())["x"] =
              std::lerp(held, end, std::clamp((t - leaves) / 0.5, 0.0, 1.0));
        });
    // In a tick: 6 degrees of spin, 6 of easing, and 12 for a turn undone within half a second.
    EXPECT_LT(LargestTurn(mixed, {"j0"}), 24) << "seed " << seed;
    const Motion alone =
        Play(rig, {.seconds = 3.6}, OnTick(0, absl::StrCat(R"({"parameters": {"x": )", end, "}}")));
    const auto arrived = static_cast<size_t>((leaves + 0.5) * 60) + 1;
    EXPECT_EQ(mixed.poses[arrived].Local("j0"), alone.poses[arrived].Local("j0"))
        << "seed " << seed;
  }
}

TEST(WideMixTest, AMixWithASpinIsNearlyTheSameAtAnyRate) {
  const v1::Rig rig = Spinning(Vector3d::UnitY(), 0);
  const auto at = [&](double hz) {
    return Play(rig, {.seconds = 3, .hz = hz}, OnTick(0, R"({"parameters": {"x": 0.5}})"));
  };
  // It lets go on the first tick past 270 degrees, which is the only difference.
  EXPECT_LT(MeanGap(at(30), at(120), "j1"), 5);
}

TEST(WideMixTest, ItsSideOutlastsASnapshotAndDoesNotDependOnTheOutputOrThePeriod) {
  const v1::Rig rig =
      Animated(Waving(Quaterniond::Identity(), Vector3d::UnitZ()),
               R"("initial": "hang", "layers": [{"name": "l", "initial": "wave", "weight": 0.5}])");
  Troupe troupe(rig, R"({"output": {"bones": "NONE"}})", 2);
  troupe.Tick(R"({"dt": 0, "updates": [{"id": 2, "updatePeriod": 3}]})");
  for (int tick = 0; tick < 20; ++tick) {
    troupe.scene = Scene::Restore(troupe.scene->Snapshot().value()).value();
    troupe.Tick(R"({"dt": 0.05})");
  }
  const v1::Frame seen = troupe.scene->Inspect(FromJson<v1::Output>(R"({"bones": "ALL"})")).value();
  ASSERT_EQ(seen.sessions_size(), 2);
  EXPECT_LT(Degrees(LocalsOf(seen.sessions(0).pose())[0].rotation, AboutZ(110)), 0.01);
  EXPECT_LT(Degrees(LocalsOf(seen.sessions(1).pose())[0].rotation, AboutZ(110)), 0.01);
}

}  // namespace
}  // namespace sinew::test
