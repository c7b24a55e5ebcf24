// What the kernels for feet and for the body share.
#if defined(SINEW_IK_GROUNDING_GROUNDING_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_GROUNDING_GROUNDING_INL_H_
#undef SINEW_IK_GROUNDING_GROUNDING_INL_H_
#else
#define SINEW_IK_GROUNDING_GROUNDING_INL_H_
#endif

#include "solvers/ground/ground_point.h"
#include "solvers/ik/grounding/foot_kernel.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// A part of a leg's length. What is left of a decay is dropped below it, so that the decay ends.
inline constexpr float kNegligible = 1e-5F;

// Grounding uses these many times over, and none is worth its copies.
SINEW_OUTLINE Vec3 Turned(const Quat& q, const Vec3& v) { return Rotate(q, v); }
SINEW_OUTLINE Vec3 UnitOr(const Vec3& v, const Vec3& otherwise) {
  return NormalizedOr(v, otherwise);
}
SINEW_OUTLINE Vec3 Level(const GroundedBody& body, const Vec3& v) {
  return Reject(v, Splat(body.up));
}
SINEW_OUTLINE Vec3 PlaceOf(const Pose& pose, BoneSpan path) { return EndPosition(pose, path); }

template <typename Value, typename Lanes>
SINEW_OUTLINE void StoreIn(const Mask& lanes, const Lanes& value, Rows<Value>& rows, Slice slice) {
  Store(Select(lanes, value, Load(rows, slice)), rows, slice);
}

// 1 / dt, or 0 while no time passes.
SINEW_INLINE Float RateOf(const Float& dt) { return Select(dt > 1e-6F, 1.0F / dt, 0.0F); }

// What is left after `dt` of something that decays.
SINEW_OUTLINE Float LeftAfter(const Float& dt, float half_life_seconds) {
  return half_life_seconds > 0 ? Halved(dt / half_life_seconds) : Float(0.0F);
}

// Each brings what was remembered into this tick's character space.
SINEW_OUTLINE Vec3 CarryVector(const FootRows& foot, const Rows<Vec3f>& vector, Slice slice) {
  const TransformRows& motion = foot.motion;
  return Turned(Load(motion.rotation, slice), Load(motion.scale, slice) * Load(vector, slice));
}

SINEW_INLINE Vec3 CarryPoint(const FootRows& foot, const Rows<Vec3f>& point, Slice slice) {
  return Load(foot.motion.translation, slice) + CarryVector(foot, point, slice);
}

// As in ground_point.h.
SINEW_OUTLINE Float RiseAlong(const GroundedBody& body, const Vec3& normal, const Vec3& way) {
  const Float cosine = Dot(normal, Splat(body.up));
  return Select(cosine < kRiserCosine, 0.0F, -Dot(Level(body, way), normal) / cosine);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
