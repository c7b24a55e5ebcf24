#include "tests/support/solver_properties.h"

#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace {

Eigen::Vector3d RandomMirror(std::mt19937& random, double size) {
  const auto sign = [&] { return Chance(random, 0.15) ? -size : size; };
  return {sign(), sign(), sign()};
}

void ExpectOnlyTheChainTurned(const v1::Rig& rig, const v1::Pose& before, const v1::Pose& after) {
  EXPECT_THAT(after.translations(), testing::ElementsAreArray(before.translations()));
  EXPECT_THAT(after.scales(), testing::ElementsAreArray(before.scales()));
  for (int bone = 0; bone < rig.bones_size(); ++bone) {
    const Eigen::Vector4f was(before.rotations().data() + ptrdiff_t{4} * bone);
    const Eigen::Vector4f is(after.rotations().data() + ptrdiff_t{4} * bone);
    EXPECT_NEAR(is.cast<double>().norm(), 1, 1e-6);
    EXPECT_TRUE(rig.bones(bone).name().starts_with("j") || is == was) << rig.bones(bone).name();
  }
}

}  // namespace

v1::Rig RandomSkeleton(std::mt19937& random, int bones, bool shear) {
  const double unit = std::array{0.01, 1.0, 100.0}[random() % 3];
  v1::Rig rig;
  const auto add = [&](const std::string& name, const std::string& parent,
                       const Eigen::Vector3d& scale) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name(name);
    bone.set_parent(parent);
    const double length = Uniform(random, 0.2, 0.5) / (parent.empty() ? 1 : unit);
    *bone.mutable_rest()->mutable_translation() = ToMessage(length * RandomDirection(random));
    *bone.mutable_rest()->mutable_rotation() = ToMessage(RandomRotation(random));
    *bone.mutable_rest()->mutable_scale() = ToMessage(scale);
  };
  // Children come first, since a rig may list its bones in any order.
  add("aside", "j0", {1, 1, 1});
  for (int i = bones; i >= 0; --i) {
    add("j" + std::to_string(i), i == 0 ? "hook" : "j" + std::to_string(i - 1),
        RandomMirror(random, Uniform(random, 0.9, 1.1)));
  }
  add("hook", "top", {1, 1, 1});
  const Eigen::Vector3d stretch = shear ? Eigen::Vector3d(0.7, 1, 1.5) : Eigen::Vector3d::Ones();
  add("top", "", RandomMirror(random, unit).cwiseProduct(stretch));
  return rig;
}

void ExpectWhatHoldsForAllSolvers(const SolverCase& solver, std::mt19937& random) {
  v1::SessionUpdate update;
  *update.mutable_pose() = RandomPose(random, solver.rig, 90);
  const v1::Pose incoming = Puppet(solver.rig).Update(update).result().pose();
  EXPECT_THAT(incoming.rotations(), testing::ElementsAreArray(update.pose().rotations()));

  // On a grid, so that the move below is exact in doubles.
  const Eigen::Vector3d base = Oracle(solver.rig).Lay(incoming).Position("j0");
  const Eigen::Vector3d target =
      ((base + Uniform(random, 0, 1.5) * RandomDirection(random)) * 4096).array().round() / 4096;
  v1::Vec3& position = *(*update.mutable_targets())["t"].mutable_position();
  position = ToMessage(target);
  update.set_global_weight(0);
  EXPECT_EQ(Bits(Puppet(solver.rig).Update(update).result().pose()), Bits(incoming));

  update.set_global_weight(Chance(random, 0.5) ? 1 : static_cast<float>(Uniform(random, 0, 1)));
  Puppet here(solver.rig);
  here.Update(update);
  ExpectOnlyTheChainTurned(solver.rig, incoming, here.result().pose());
  const Eigen::Affine3d tip = here.pose().World(solver.tip);
  if (here.solver().has_degrees_left()) {
    EXPECT_NEAR(here.solver().degrees_left(),
                Degrees(tip.linear().col(2), target - tip.translation()), 0.01);
  } else {
    EXPECT_NEAR(here.solver().distance_left(), (tip.translation() - target).norm(), 2e-5);
  }

  const Eigen::Vector3d far(1e5, -2e3, -1e5);
  *update.mutable_root()->mutable_translation() = ToMessage(far);
  position = ToMessage(target + far);
  EXPECT_EQ(Bits(Puppet(solver.rig).Update(update).result()), Bits(here.result()));
}

v1::SessionUpdate RandomSolverUpdate(const v1::Rig& rig, std::mt19937& random) {
  v1::SessionUpdate update;
  if (Chance(random, 0.6))
    *update.mutable_pose() = RandomPose(random, rig, Chance(random, 0.2) ? 0 : 60);
  if (Chance(random, 0.3)) {
    *update.mutable_root()->mutable_rotation() = ToMessage(RandomRotation(random));
  }
  update.set_global_weight(static_cast<float>(std::clamp(Uniform(random, -0.3, 2), 0.0, 1.0)));
  if (Chance(random, 0.15)) {
    update.add_clear_targets("t");
    return update;
  }
  v1::Target& target = (*update.mutable_targets())["t"];
  const double distance = Uniform(random, 0, 2);
  *target.mutable_position() = ToMessage(distance * RandomDirection(random));
  if (Chance(random, 0.5)) *target.mutable_rotation() = ToMessage(RandomRotation(random));
  if (Chance(random, 0.5)) target.set_space(v1::Target::CHARACTER);
  return update;
}

int ForSeeds(uint32_t count, const std::function<void(std::mt19937&)>& check) {
  if (kSanitized) count = (count + 3) / 4;
  for (uint32_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    check(random);
  }
  return static_cast<int>(count);
}

}  // namespace sinew::test
