// Solves a limb whose root is a hinge, on lanes.
#if defined(SINEW_IK_LIMB_HINGED_ROOT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LIMB_HINGED_ROOT_INL_H_
#undef SINEW_IK_LIMB_HINGED_ROOT_INL_H_
#else
#define SINEW_IK_LIMB_HINGED_ROOT_INL_H_
#endif

#include "solvers/ik/limb/elbow-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// A whole solution for a limb whose root is a hinge.
struct HingedReach {
  Bend bend;
  Constrained root;
  Float miss;
  Vec3 joint;  // The middle one, from the root.
};

// A hinged root cannot roll. So if the middle joint is a hinge too, it bends whichever way comes
// nearer; between equals, toward the pole. The target and the pole are measured from the root, in
// its parent's space. A `pole` of zero has no say.
HingedReach ReachOnHinge(const LimbShape& shape, const Pose& pose, const Elbow& elbow,
                         const Float& span, const Bend& bend, const Vec3& target, const Vec3& pole);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
