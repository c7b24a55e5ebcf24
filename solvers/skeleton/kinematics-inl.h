// Forward kinematics on lanes. A path's outer space is that of its first bone's parent, and its
// inner space that of its last bone. Each step is one bone's own transform, so positions are exact
// under mirrored and non-uniform scales, and the cost does not depend on the skeleton's size.
#if defined(SINEW_SKELETON_KINEMATICS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_SKELETON_KINEMATICS_INL_H_
#undef SINEW_SKELETON_KINEMATICS_INL_H_
#else
#define SINEW_SKELETON_KINEMATICS_INL_H_
#endif

#include "solvers/math/quat-inl.h"
#include "solvers/skeleton/pose.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// One slice of a block's poses.
struct Pose {
  const PoseView& view;
  Slice slice;
};

SINEW_INLINE Quat Rotation(const Pose& pose, BoneIndex bone) {
  return Load(pose.view.rotation(bone), pose.slice);
}

SINEW_INLINE Vec3 Translation(const Pose& pose, BoneIndex bone) {
  return Load(pose.view.translation(bone), pose.slice);
}

SINEW_INLINE Vec3 Scale(const Pose& pose, BoneIndex bone) {
  return Load(pose.view.scale(bone), pose.slice);
}

SINEW_INLINE void SetRotation(const Pose& pose, BoneIndex bone, const Quat& rotation) {
  Store(rotation, pose.view.rotation(bone), pose.slice);
}

SINEW_INLINE Vec3 VectorOutOf(const Pose& pose, BoneSpan path, Vec3 vector) {
  for (size_t i = path.size(); i-- > 0;) {
    vector = Rotate(Rotation(pose, path[i]), Scale(pose, path[i]) * vector);
  }
  return vector;
}

SINEW_INLINE Vec3 PointOutOf(const Pose& pose, BoneSpan path, Vec3 point) {
  for (size_t i = path.size(); i-- > 0;) {
    point = Translation(pose, path[i]) + VectorOutOf(pose, path.subspan(i, 1), point);
  }
  return point;
}

SINEW_INLINE Vec3 AxisOutOf(const Pose& pose, BoneSpan path, Vec3 axis) {
  for (size_t i = path.size(); i-- > 0;) {
    axis = Rotate(Rotation(pose, path[i]), MirrorAxis(axis, Scale(pose, path[i])));
  }
  return axis;
}

SINEW_INLINE Quat RotationOutOf(const Pose& pose, BoneSpan path, Quat rotation) {
  for (size_t i = path.size(); i-- > 0;) {
    rotation = Rotation(pose, path[i]) * Mirror(rotation, Scale(pose, path[i]));
  }
  return rotation;
}

SINEW_INLINE Vec3 ScaleOutOf(const Pose& pose, BoneSpan path, Vec3 scale) {
  for (size_t i = path.size(); i-- > 0;) scale = Scale(pose, path[i]) * scale;
  return scale;
}

SINEW_INLINE Vec3 VectorInto(const Pose& pose, BoneSpan path, Vec3 vector) {
  for (const BoneIndex bone : path) {
    vector = Unrotate(Rotation(pose, bone), vector) / Scale(pose, bone);
  }
  return vector;
}

SINEW_INLINE Vec3 PointInto(const Pose& pose, BoneSpan path, Vec3 point) {
  for (size_t i = 0; i < path.size(); ++i) {
    point = VectorInto(pose, path.subspan(i, 1), point - Translation(pose, path[i]));
  }
  return point;
}

SINEW_INLINE Vec3 AxisInto(const Pose& pose, BoneSpan path, Vec3 axis) {
  for (const BoneIndex bone : path) {
    axis = MirrorAxis(Unrotate(Rotation(pose, bone), axis), Scale(pose, bone));
  }
  return axis;
}

SINEW_INLINE Quat RotationInto(const Pose& pose, BoneSpan path, Quat rotation) {
  for (const BoneIndex bone : path) {
    rotation = Mirror(Inverse(Rotation(pose, bone)) * rotation, Scale(pose, bone));
  }
  return rotation;
}

// The last bone of `path`, in its outer space.
SINEW_INLINE Vec3 EndPosition(const Pose& pose, BoneSpan path) {
  return PointOutOf(pose, path.first(path.size() - 1), Translation(pose, path.back()));
}

SINEW_INLINE Quat EndRotation(const Pose& pose, BoneSpan path) {
  return RotationOutOf(pose, path.first(path.size() - 1), Rotation(pose, path.back()));
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
