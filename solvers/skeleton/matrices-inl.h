// Bones' transforms as affine matrices, on lanes. Unlike a translation, a rotation and a scale, a
// matrix keeps the shear that non-uniform scales make, so it can be composed from the top down.
#if defined(SINEW_SKELETON_MATRICES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_SKELETON_MATRICES_INL_H_
#undef SINEW_SKELETON_MATRICES_INL_H_
#else
#define SINEW_SKELETON_MATRICES_INL_H_
#endif

#include "solvers/math/quat-inl.h"
#include "solvers/skeleton/matrix.h"
#include "solvers/skeleton/pose.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// One column of `left` times another matrix, given that one's column.
SINEW_INLINE Vec3 ProductColumn(const Columns<Rows<Vec3f>>& left, const Vec3& right, size_t column,
                                Slice slice) {
  const Vec3 turned = Load(left[0], slice) * right.x + Load(left[1], slice) * right.y +
                      Load(left[2], slice) * right.z;
  return column == 3 ? turned + Load(left[3], slice) : turned;
}

SINEW_INLINE Columns<Vec3> LocalMatrix(const PoseView& pose, BoneIndex bone, Slice slice) {
  const Quat q = Load(pose.rotation(bone), slice);
  const Vec3 scale = Load(pose.scale(bone), slice);
  const Vec3 twice = q.v + q.v;
  const Vec3 squares = q.v * twice;
  const Vec3 sines = twice * q.w;
  const Float xy = q.v.x * twice.y;
  const Float xz = q.v.x * twice.z;
  const Float yz = q.v.y * twice.z;
  return {Vec3{1.0F - squares.y - squares.z, xy + sines.z, xz - sines.y} * scale.x,
          Vec3{xy - sines.z, 1.0F - squares.x - squares.z, yz + sines.x} * scale.y,
          Vec3{xz + sines.y, yz - sines.x, 1.0F - squares.x - squares.y} * scale.z,
          Load(pose.translation(bone), slice)};
}

// The bone's matrix in character space, given its parent's, which is null at the top.
SINEW_INLINE void PlaceUnder(const Columns<Rows<Vec3f>>* parent, const PoseView& pose,
                             BoneIndex bone, Columns<Rows<Vec3f>>& out, Slice slice) {
  const Columns<Vec3> local = LocalMatrix(pose, bone, slice);
  for (size_t i = 0; i < 4; ++i) {
    Store(parent != nullptr ? ProductColumn(*parent, local[i], i, slice) : local[i], out[i], slice);
  }
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
