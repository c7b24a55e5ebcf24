// Solvers at a part weight, whose solutions pass 180 degrees from the incoming pose.
#include "absl/strings/str_cat.h"
#include "tests/support/crowd.h"
#include "tests/support/motion/smooth_paths.h"
#include "tests/support/random_geometry.h"
#include "tests/support/solver_properties.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr const char* kLimbSolver = R"("limb": {"root": "j0", "tip": "j2", "target": "t"})";

// An arm along X, with its elbow bent about Z.
v1::Rig WeightedArm(const std::string& solver, double set_weight, double solver_weight) {
  return With(LineOfBones({{0.4, -0.1, 0}, {0.4, 0.1, 0}}),
              absl::StrCat(R"({"sets": [{"weight": )", set_weight, R"(, "solvers": [{"weight": )",
                           solver_weight, ", ", solver, "}]}]}"));
}

// Where the tip rests, turned about Z.
Vector3d TipTurnedBy(double degrees) {
  return Turn(degrees, Vector3d::UnitZ()) * Vector3d(0.8, 0, 0);
}

TEST(PartWeightTest, ASolutionThatPassesHalfATurnDoesNotLeap) {
  for (const char* solver :
       {kLimbSolver, R"("aim": {"tip": "j0", "axis": {"x": 1}, "target": "t"})",
        R"("chain": {"tip": "j1", "target": "t"})"}) {
    SCOPED_TRACE(solver);
    ForSeeds(3, [&](std::mt19937& random) {
      const double way = Chance(random, 0.5) ? 1 : -1;
      v1::Rig rig = WeightedArm(solver, Uniform(random, 0.4, 1), Uniform(random, 0.3, 0.9));
      // On a hinge, a solver has no other way round to choose.
      if (std::string_view(solver) != kLimbSolver)
        rig = With(rig, R"({"joints": [{"bone": "j0", "hinge": "Z"}]})");
      ExpectSmoothAtAnyRate(rig, {.seconds = 2},
                            [&](double t, size_t, v1::SessionUpdate& update) {
                              SetTarget("t", TipTurnedBy(way * (240 - 100 * std::abs(t - 1))),
                                        update);
                            },
                            {"j1", "j2"}, {140, 100, 0.05});
    });
  }
}

TEST(PartWeightTest, ItIsStillItsShareOfTheTurnAndNothingAccumulates) {
  const v1::Rig rig = WeightedArm(kLimbSolver, 1, 0.5);
  // Twice round, and on by 40 degrees, where it rests.
  const Motion motion = Play(rig, {.seconds = 9}, [](double t, size_t, v1::SessionUpdate& update) {
    SetTarget("t", TipTurnedBy(std::min(100 * t, 760.0)), update);
  });
  EXPECT_LT((motion.poses[131].At("j2") - TipTurnedBy(110)).norm(), 1e-3);
  EXPECT_LT(LargestTurn(motion, {"j0"}), 8);
  EXPECT_LT((motion.poses.back().At("j2") - TipTurnedBy(20)).norm(), 1e-4);
}

TEST(PartWeightTest, WeightsOfZeroAndOneAndATeleportHaveNoHistory) {
  const v1::Rig rig = WeightedArm(kLimbSolver, 1, 1);
  for (const auto& [weight, teleport] : {std::pair(0.0F, false), {1.0F, false}, {0.5F, true}}) {
    const auto end = [&](double seconds) {
      const Director direct = [&](double t, size_t, v1::SessionUpdate& update) {
        const bool last = t > seconds - 0.01;
        SetTarget("t", TipTurnedBy(last ? 230 : 130 + 100 * t), update);
        update.set_global_weight(last ? weight : 0.5F);
        update.set_teleport(last && teleport);
      };
      return Play(rig, {.seconds = seconds}, direct).poses.back().locals();
    };
    EXPECT_TRUE(end(1) == end(1.0 / 60)) << weight;
  }
}

TEST(PartWeightTest, GivesTheSameBitsEverywhere) {
  ExpectSameBitsEverywhere(
      WeightedArm(kLimbSolver, 1, 1),
      [](std::mt19937& random, int tick) {
        v1::SessionUpdate update;
        SetTarget("t", TipTurnedBy(130 + 25 * tick + Uniform(random, -10, 10)), update);
        update.set_global_weight(Chance(random, 0.1) ? 1 : Uniform(random, 0.1, 0.9));
        return update;
      },
      {.sessions = 20});
}

}  // namespace
}  // namespace sinew::test
