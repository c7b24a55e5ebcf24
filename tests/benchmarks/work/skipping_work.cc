// What a tick pays for a set that is off, and for bones that no solver moves.
#include <random>

#include "sinew/importers/mannequin.h"
#include "tests/benchmarks/scenes.h"

namespace sinew::bench {
namespace {

void AddLimb(const std::string& root, const std::string& tip, v1::IkSet& set) {
  v1::Limb& limb = *set.add_solvers()->mutable_limb();
  limb.set_root(root);
  limb.set_tip(tip);
  limb.set_target(tip);
}

// The mannequin with one set, gated by the parameter "ik", that solves this many of its limbs.
v1::Rig ReachingMannequin(int limbs) {
  v1::Rig rig = Mannequin();
  rig.clear_clips();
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

v1::Block DifferentTargets(const v1::Rig& rig, int count) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> spread(-0.4, 0.4);
  v1::Block block;
  block.set_ids(BytesOf(IdsFrom(1, count)));
  for (const v1::IkSet& set : rig.sets()) {
    for (const v1::Solver& solver : set.solvers()) {
      std::vector<double> positions;
      for (int i = 0; i < count; ++i) {
        positions.insert(positions.end(), {spread(random), 1 + spread(random), spread(random)});
      }
      v1::Block::Targets& targets = *block.add_targets();
      targets.set_slot(solver.limb().target());
      targets.set_positions(BytesOf(positions));
    }
  }
  return block;
}

std::string DifferentPoses(const v1::Rig& rig, int count) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> spread(-0.3F, 0.3F);
  std::vector<float> rotations;
  for (int i = 0; i < count * rig.bones_size(); ++i) {
    const float x = spread(random);
    const float y = spread(random);
    rotations.insert(rotations.end(), {x, y, 0, std::sqrt(1 - x * x - y * y)});
  }
  return BytesOf(rotations);
}

// The first tick brings poses, targets and the parameter. If the scene returns bones, every tick
// brings the targets again; if not, the ticks are empty.
Work GatedTicks(const v1::Rig& rig, double ik, v1::Output::Bones bones, int count) {
  const auto stepper = std::make_shared<Stepper>(SceneOf(rig, bones));
  v1::Tick first;
  v1::Block& block = *first.add_blocks();
  block = DifferentTargets(rig, count);
  if (bones != v1::Output::NONE) stepper->tick = first;
  block.set_rotations(DifferentPoses(rig, count));
  block.set_spawn("rig");
  (*block.mutable_shared()->mutable_parameters())["ik"] = ik;
  stepper->Step(first);
  return TicksOf(stepper);
}

Works SkippingWorks(int count) {
  const v1::Rig four_limbs = ReachingMannequin(4);
  v1::Rig no_sets = four_limbs;
  no_sets.clear_sets();
  return {
      {"tick/set_on", GatedTicks(four_limbs, 1, v1::Output::NONE, count)},
      {"tick/set_off", GatedTicks(four_limbs, 0, v1::Output::NONE, count)},
      {"tick/no_set", GatedTicks(no_sets, 0, v1::Output::NONE, count)},
      {"tick/arm_in_20_bones", GatedTicks(ArmAmongBones(20), 1, v1::Output::CORRECTED, count)},
      {"tick/arm_in_200_bones", GatedTicks(ArmAmongBones(200), 1, v1::Output::CORRECTED, count)}};
}

void ConcludeSkipping(Summary& summary) {
  const double bare = summary.ns.at("tick/no_set");
  summary.Add("gated_vs_on",
              (summary.ns.at("tick/set_off") - bare) / (summary.ns.at("tick/set_on") - bare));
  summary.AddRatio("arm_200_vs_20_bones", "tick/arm_in_200_bones", "tick/arm_in_20_bones");
}

}  // namespace

const Suite kSkippingSuite = {"skipping", SkippingWorks, ConcludeSkipping};

}  // namespace sinew::bench
