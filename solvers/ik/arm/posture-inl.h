// An arm's joints, and the directions of its body, on lanes. All is in the space of its links.
#if defined(SINEW_IK_ARM_POSTURE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_ARM_POSTURE_INL_H_
#undef SINEW_IK_ARM_POSTURE_INL_H_
#else
#define SINEW_IK_ARM_POSTURE_INL_H_
#endif

#include "solvers/ik/arm/arm_kernel.h"
#include "solvers/math/vec3-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

struct ArmJoints {
  Vec3 shoulder;
  Vec3 elbow;
  Vec3 wrist;
};

// Where a hand is from its shoulder, in lengths of the arm and no farther than 1.
struct HandPlace {
  Float outward;
  Float up;
  Float forward;
};

SINEW_OUTLINE HandPlace PlaceOfHand(const ArmShape& shape, const Vec3& from_shoulder,
                                    const Float& length) {
  const Vec3 way = from_shoulder * (1.0F / Max(Length(from_shoulder), length));
  return {Dot(way, Splat(shape.outward)), Dot(way, Splat(shape.up)),
          Dot(way, Splat(shape.forward))};
}

// NormalizedOr, which an arm needs so often that its copies would take most of the kernel's size.
SINEW_OUTLINE Vec3 DirectionOr(const Vec3& v, const Vec3& fallback) {
  return NormalizedOr(v, fallback);
}

// The direction of the part of `v` that is perpendicular to a unit `line`. If there is none, it is
// any direction across the line.
SINEW_OUTLINE Vec3 DirectionAcross(const Vec3& line, const Vec3& v) {
  return Cross(UnitCross(line, DirectionOr(v, line)), line);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
