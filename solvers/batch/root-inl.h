// Between character space and the world's axes, on lanes. The root's position is left out: see
// doubles.h.
#if defined(SINEW_BATCH_ROOT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_BATCH_ROOT_INL_H_
#undef SINEW_BATCH_ROOT_INL_H_
#else
#define SINEW_BATCH_ROOT_INL_H_
#endif

#include "solvers/math/quat-inl.h"
#include "solvers/skeleton/pose.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

struct Root {
  Quat rotation;
  Vec3 scale;
};

SINEW_INLINE Root Load(const RootView& root, Slice slice) {
  return {Load(root.rotation, slice), Load(root.scale, slice)};
}

SINEW_INLINE Vec3 ToWorldAxes(const Root& root, const Vec3& vector) {
  return Rotate(root.rotation, root.scale * vector);
}

SINEW_INLINE Quat ToWorldAxes(const Root& root, const Quat& rotation) {
  return root.rotation * Mirror(rotation, root.scale);
}

SINEW_INLINE Vec3 ToCharacterAxes(const Root& root, const Vec3& vector) {
  return Rotate(Inverse(root.rotation), vector) / root.scale;
}

SINEW_INLINE Quat ToCharacterAxes(const Root& root, const Quat& rotation) {
  return Mirror(Inverse(root.rotation) * rotation, root.scale);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
