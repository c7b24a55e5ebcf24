#include "solvers/ik/arm/arm.h"

#include "solvers/ik/arm/arm_shape.h"
#include "solvers/ik/limb/limb.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

// The limb solver knows how to meet a target within the rig's limits. It gets the elbow's side as a
// pole, and no rotation, which is the wrist's business.
LaneMask ReachAsLimb(const ArmShape& shape, const LimbGoal& goal, const ArmPlan& plan,
                     const PoseView& pose) {
  TargetRows place;
  place.position = goal.target.position;
  place.is = {.filled = goal.target.is.filled};
  TargetRows pole;
  pole.position = plan.pole;
  pole.is = place.is;
  return SolveLimb(shape.limb, {place, &pole, goal.weight}, pose);
}

// Runs `blend` on a bone, and undoes it outside `lanes`. Making a rotation legal again can change
// its last bits, and a lane at full weight must get the same ones whatever its neighbours' weights.
template <typename Blend>
void BlendOnly(LaneMask lanes, const Joint& joint, const PoseView& pose, const Blend& blend) {
  Rows<Quatf> result = pose.rotation(joint.bone);
  blend();
  result.CopyLanes(pose.rotation(joint.bone), lanes);
  pose.rotation(joint.bone) = result;
}

}  // namespace

LaneMask SolveArm(const ArmShape& shape, const LimbGoal& goal, const PoseView& pose) {
  Rows<float> weight = {};
  Rows<float> full = {};
  bool acts = false;
  LaneMask partial;
  for (const size_t lane : goal.target.is.filled) {
    const float share = goal.weight.Get(lane);
    if (share <= 0) continue;
    weight.Set(lane, share);
    full.Set(lane, 1);
    acts = true;
    if (share < 1) partial |= LaneMask::Only(lane);
  }
  if (!acts) return {};

  const LimbShape& limb = shape.limb;
  const Joint& first = shape.links.links.front().joint;
  const Rows<Quatf> collar = pose.rotation(first.bone);
  const Rows<Quatf> upper = pose.rotation(limb.root.bone);
  const Rows<Quatf> lower = pose.rotation(limb.mid.bone);

  ArmPlan plan = {};
  PoseArm(shape, {goal.target, goal.pole, full}, pose, plan);
  LaneMask clamped;
  if (!shape.free) clamped = ReachAsLimb(shape, {goal.target, nullptr, full}, plan, pose);
  if (goal.target.is.has_rotation.any() && limb.rotation_weight > 0) {
    clamped |= TurnWrist(shape, goal.target, weight, plan, pose);
  }
  if (partial.none()) return clamped;

  if (shape.collar_moves) {
    BlendOnly(partial, first, pose, [&] { LimitAndBlend(pose, first, collar, weight); });
  }
  BlendOnly(partial, limb.root, pose, [&] { BlendUpperArm(shape, upper, weight, pose); });
  BlendOnly(partial, limb.mid, pose, [&] { LimitAndBlend(pose, limb.mid, lower, weight); });
  return clamped;
}

std::unique_ptr<Solver> CompileArm(const v1::Limb& limb, const Path& path, Compiler& compiler) {
  std::optional<ArmShape> shape = ReadArmShape(limb, Collar::kMoves, path, compiler);
  const LimbTargets targets = ReadLimbTargets(limb, shape ? &shape->limb : nullptr, path, compiler);
  if (!shape) return nullptr;
  return std::make_unique<LimbSolver<ArmShape, SolveArm>>(*shape, shape->limb, targets,
                                                          compiler.Metres(0.001), compiler);
}

}  // namespace sinew
