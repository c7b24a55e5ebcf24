// Kernels take shortcuts where they can. These check that nobody can tell.
#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

// Alone, an unscaled session skips every scale. In the crowd, it has a neighbour that cannot.
TEST(ShortcutsTest, AScaledNeighbourChangesNoBits) {
  const v1::Rig line = LineOfBones({{0, 0.2, 0}, {0.3, 0, -0.02}, {0.3, 0, 0.02}});
  for (const std::string solver :
       {R"("limb": {"root": "j1", "tip": "j3", "target": "t", "pole": "pole"})",
        R"("lookAt": {"root": "j1", "tip": "j3", "target": "t"})",
        R"("chain": {"root": "j1", "tip": "j3", "target": "t"})"}) {
    SCOPED_TRACE(solver);
    const v1::Rig rig =
        With(line, R"({"slots": [{"name": "pole"}], "sets": [{"solvers": [{)" + solver + "}]}]}");
    const auto make_update = [&](std::mt19937& random, int) {
      v1::SessionUpdate update = RandomSolverUpdate(rig, random);
      if (Chance(random, 0.7)) {
        *(*update.mutable_targets())["pole"].mutable_position() =
            ToMessage(RandomDirection(random));
      }
      if (Chance(random, 0.15)) {
        auto& named = *update.mutable_pose()->mutable_named();
        *named["j" + std::to_string(random() % 4)].mutable_scale() =
            ToMessage(Eigen::Vector3d(1.5, -1, 0.7));
      }
      return update;
    };
    ExpectSameBitsEverywhere(rig, make_update, {.ticks = 3});
  }
}

// Up to 60 degrees apart, keys are blended by a polynomial.
TEST(ShortcutsTest, CloseKeysAreSlerpedAsExactlyAsFarOnes) {
  ForSeeds(70, [degrees = 0.0](std::mt19937& random) mutable {
    const Eigen::Quaterniond from = RandomRotation(random);
    Eigen::Quaterniond to = from * Turn(++degrees, RandomDirection(random));
    if (Chance(random, 0.5)) to.coeffs() *= -1;
    v1::Rig rig = With(LineOfBones({}), R"({"animator": {"states": [{"clip": "turn"}]}, "clips": [
        {"name": "turn", "tracks": [{"bone": "j0", "rotation": {"times": [0, 1]}}]}]})");
    v1::Clip::Keys& keys = *rig.mutable_clips(0)->mutable_tracks(0)->mutable_rotation();
    for (const Eigen::Quaterniond& key : {from, to}) {
      for (const double number : key.coeffs()) keys.add_values(static_cast<float>(number));
    }
    Puppet puppet(rig);
    for (int step = 1; step < 8; ++step) {
      const Eigen::Quaterniond played = puppet.Update("{}", 0.125).pose().LocalRotation("j0");
      EXPECT_LT(Degrees(played, from.slerp(step / 8.0, to)), 5e-5);
    }
  });
}

}  // namespace
}  // namespace sinew::test
