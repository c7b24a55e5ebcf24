// The two-bone solve for a limb with joint limits, helper bones or scales.
#include "solvers/ik/limb/limb_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/limb/general_limb_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/limb/two_bone-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

Mask SolveGeneralSlice(const LimbShape& shape, const LimbGoal& goal, const Pose& pose,
                       const Float& weight) {
  return SolveSlice<false>(shape, goal, pose, weight);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
