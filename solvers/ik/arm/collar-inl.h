// The collar bone's share of a reach, on lanes.
#if defined(SINEW_IK_ARM_COLLAR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_ARM_COLLAR_INL_H_
#undef SINEW_IK_ARM_COLLAR_INL_H_
#else
#define SINEW_IK_ARM_COLLAR_INL_H_
#endif

#include "solvers/ik/arm/posture-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Where the collar bone, which starts at the origin and now has the direction `collar`, should
// point.
Vec3 AimCollar(const ArmShape& shape, const Vec3& collar, const ArmJoints& animated,
               const Vec3& target, const Float& length, const Float& style);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
