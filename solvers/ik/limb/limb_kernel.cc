#include "solvers/ik/limb/limb_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/limb/limb_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/limb/two_bone-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

SINEW_OUTLINE Mask SolvePlainSlice(const LimbShape& shape, const LimbGoal& goal, const Pose& pose,
                                   const Float& weight) {
  return SolveSlice<true>(shape, goal, pose, weight);
}

LaneMask SolveLimbLanes(const LimbShape& shape, const LimbGoal& goal, const PoseView& view) {
  const bool plain = shape.upper.size() == 1 && !view.MayBeScaled(shape.root.bone) &&
                     shape.root.free() && shape.mid.free();
  const auto solve = plain ? SolvePlainSlice : SolveGeneralSlice;
  LaneMask clamped;
  for (const Slice slice : kSlices) {
    const Float weight = Select(Load(goal.target.is.filled, slice), Load(goal.weight, slice), 0.0F);
    if (Any(weight > 0.0F)) clamped |= ToLanes(solve(shape, goal, {view, slice}, weight), slice);
  }
  return clamped;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SolveLimb, 3);

}  // namespace sinew
#endif
