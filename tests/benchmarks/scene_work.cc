#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>

#include "client/importers/mannequin.h"
#include "solvers/scene/scene.h"
#include "tests/benchmarks/work.h"

namespace sinew::bench {
namespace {

template <typename Number>
std::string ColumnBytes(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

void AddLimb(const std::string& root, const std::string& tip, v1::IkSet& set) {
  v1::Limb& limb = *set.add_solvers()->mutable_limb();
  limb.set_root(root);
  limb.set_tip(tip);
  limb.set_target(tip);
}

// The mannequin with one set, gated by the parameter "ik", that solves this many of its limbs.
v1::Rig ReachingMannequin(int limbs) {
  v1::Rig rig = Mannequin();
  rig.add_parameters()->set_name("ik");
  v1::IkSet& set = *rig.add_sets();
  set.add_processors()->mutable_parameter()->set_name("ik");
  if (limbs > 0) AddLimb("leftUpperArm", "leftHand", set);
  if (limbs > 1) AddLimb("rightUpperArm", "rightHand", set);
  if (limbs > 2) AddLimb("leftUpperLeg", "leftFoot", set);
  if (limbs > 3) AddLimb("rightUpperLeg", "rightFoot", set);
  return rig;
}

// The mannequin's left arm in a rig of `count` bones: fingers and the like are added, or toes
// removed.
v1::Rig ArmAmongBones(int count) {
  v1::Rig rig = ReachingMannequin(1);
  rig.clear_roles();
  auto& bones = *rig.mutable_bones();
  bones.erase(std::remove_if(bones.begin(), bones.end(),
                             [](const v1::Bone& bone) { return bone.name().ends_with("Toes"); }),
              bones.end());
  while (rig.bones_size() < count) {
    v1::Bone& extra = *rig.add_bones();
    extra.set_name("extra" + std::to_string(rig.bones_size()));
    extra.set_parent(rig.bones(rig.bones_size() % 20).name());
  }
  return rig;
}

v1::Block DifferentTargets(const v1::Rig& rig) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> spread(-0.4, 0.4);
  std::vector<uint64_t> ids(kCharacters);
  std::iota(ids.begin(), ids.end(), 1);
  v1::Block block;
  block.set_ids(ColumnBytes(ids));
  for (const v1::IkSet& set : rig.sets()) {
    for (const v1::Solver& solver : set.solvers()) {
      std::vector<double> positions;
      for (int i = 0; i < kCharacters; ++i) {
        positions.insert(positions.end(), {spread(random), 1 + spread(random), spread(random)});
      }
      v1::Block::Targets& targets = *block.add_targets();
      targets.set_slot(solver.limb().target());
      targets.set_positions(ColumnBytes(positions));
    }
  }
  return block;
}

std::string DifferentPoses(const v1::Rig& rig) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> spread(-0.3F, 0.3F);
  std::vector<float> rotations;
  for (int i = 0; i < kCharacters * rig.bones_size(); ++i) {
    const float x = spread(random);
    const float y = spread(random);
    rotations.insert(rotations.end(), {x, y, 0, std::sqrt(1 - x * x - y * y)});
  }
  return ColumnBytes(rotations);
}

// What each timed tick brings. The first tick always brings all of it.
enum class Streamed : uint8_t { kNothing, kTargets, kTargetsAndPoses };

Work TicksOf(const v1::Rig& rig, double ik, Streamed streamed,
             v1::Output::Bones bones = v1::Output::CORRECTED) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] = rig;
  description.mutable_output()->set_form(v1::Output::BLOCKS);
  description.mutable_output()->set_bones(bones);
  absl::StatusOr<std::unique_ptr<Scene>> made = Scene::Create(description);
  if (!made.ok()) throw std::runtime_error(made.status().ToString());
  const auto step = [scene = std::shared_ptr(*std::move(made))](const v1::Tick& tick) {
    const absl::StatusOr<const v1::Frame*> frame = scene->Step(tick);
    if (!frame.ok()) throw std::runtime_error(frame.status().ToString());
    if (!(*frame)->problems().empty())
      throw std::runtime_error((*frame)->problems(0).DebugString());
  };

  v1::Tick tick;
  v1::Block& block = *tick.add_blocks();
  block = DifferentTargets(rig);
  block.set_rotations(DifferentPoses(rig));
  block.set_spawn("rig");
  (*block.mutable_shared()->mutable_parameters())["ik"] = ik;
  step(tick);

  block.clear_spawn();
  block.clear_shared();
  if (streamed != Streamed::kTargetsAndPoses) block.clear_rotations();
  if (streamed == Streamed::kNothing) tick.clear_blocks();
  return [step, tick] { step(tick); };
}

}  // namespace

void AddSceneWorks(Works& works) {
  const v1::Rig four_limbs = ReachingMannequin(4);
  works["tick/four_limbs"] = TicksOf(four_limbs, 1, Streamed::kTargetsAndPoses);
  works["tick/set_on"] = TicksOf(four_limbs, 1, Streamed::kNothing, v1::Output::NONE);
  works["tick/set_off"] = TicksOf(four_limbs, 0, Streamed::kNothing, v1::Output::NONE);
  works["tick/one_limb_on"] =
      TicksOf(ReachingMannequin(1), 1, Streamed::kNothing, v1::Output::NONE);
  v1::Rig no_sets = four_limbs;
  no_sets.clear_sets();
  works["tick/no_set"] = TicksOf(no_sets, 0, Streamed::kNothing, v1::Output::NONE);
  works["tick/arm_in_20_bones"] = TicksOf(ArmAmongBones(20), 1, Streamed::kTargets);
  works["tick/arm_in_200_bones"] = TicksOf(ArmAmongBones(200), 1, Streamed::kTargets);
}

}  // namespace sinew::bench
