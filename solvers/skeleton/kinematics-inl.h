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

// One slice of a batch's poses.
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

// Each of these applies a bone's scale, or its mirrors. A scale of 1 changes no bits, so skipping
// it gives a lane what it would have got beside a scaled neighbour.
SINEW_INLINE Vec3 Scaled(const Pose& pose, BoneIndex bone, const Vec3& vector) {
  if (pose.view.MayBeScaled(bone)) [[unlikely]]
    return Scale(pose, bone) * vector;
  return vector;
}

SINEW_INLINE Vec3 Unscaled(const Pose& pose, BoneIndex bone, const Vec3& vector) {
  if (pose.view.MayBeScaled(bone)) [[unlikely]]
    return vector / Scale(pose, bone);
  return vector;
}

SINEW_INLINE Vec3 Mirrored(const Pose& pose, BoneIndex bone, const Vec3& axis) {
  if (pose.view.MayBeScaled(bone)) [[unlikely]]
    return MirrorAxis(axis, Scale(pose, bone));
  return axis;
}

SINEW_INLINE Quat Mirrored(const Pose& pose, BoneIndex bone, const Quat& rotation) {
  return {Mirrored(pose, bone, rotation.v), rotation.w};
}

// One bone's step for each kind of thing, outward and inward.
struct VectorStep {
  static SINEW_INLINE Vec3 Out(const Pose& pose, BoneIndex bone, const Vec3& vector) {
    const Vec3 scaled = Scaled(pose, bone, vector);
    return Rotate(Rotation(pose, bone), scaled);
  }
  static SINEW_INLINE Vec3 In(const Pose& pose, BoneIndex bone, const Vec3& vector) {
    return Unscaled(pose, bone, Unrotate(Rotation(pose, bone), vector));
  }
};

struct PointStep {
  static SINEW_INLINE Vec3 Out(const Pose& pose, BoneIndex bone, const Vec3& point) {
    const Vec3 turned = VectorStep::Out(pose, bone, point);
    return Translation(pose, bone) + turned;
  }
  static SINEW_INLINE Vec3 In(const Pose& pose, BoneIndex bone, const Vec3& point) {
    return VectorStep::In(pose, bone, point - Translation(pose, bone));
  }
};

struct AxisStep {
  static SINEW_INLINE Vec3 Out(const Pose& pose, BoneIndex bone, const Vec3& axis) {
    return Rotate(Rotation(pose, bone), Mirrored(pose, bone, axis));
  }
  static SINEW_INLINE Vec3 In(const Pose& pose, BoneIndex bone, const Vec3& axis) {
    return Mirrored(pose, bone, Unrotate(Rotation(pose, bone), axis));
  }
};

struct RotationStep {
  static SINEW_INLINE Quat Out(const Pose& pose, BoneIndex bone, const Quat& rotation) {
    return Rotation(pose, bone) * Mirrored(pose, bone, rotation);
  }
  static SINEW_INLINE Quat In(const Pose& pose, BoneIndex bone, const Quat& rotation) {
    return Mirrored(pose, bone, Inverse(Rotation(pose, bone)) * rotation);
  }
};

template <typename Step, typename Thing>
SINEW_OUTLINE Thing WalkOut(const Pose& pose, BoneSpan path, const Thing& start) {
  Thing thing = start;
  for (size_t i = path.size(); i-- > 0;) thing = Step::Out(pose, path[i], thing);
  return thing;
}

template <typename Step, typename Thing>
SINEW_OUTLINE Thing WalkIn(const Pose& pose, BoneSpan path, const Thing& start) {
  Thing thing = start;
  for (const BoneIndex bone : path) thing = Step::In(pose, bone, thing);
  return thing;
}

// Most paths of helper bones are empty, and then these cost nothing.
SINEW_INLINE Vec3 VectorOutOf(const Pose& pose, BoneSpan path, const Vec3& vector) {
  return path.empty() ? vector : WalkOut<VectorStep>(pose, path, vector);
}

SINEW_INLINE Vec3 PointOutOf(const Pose& pose, BoneSpan path, const Vec3& point) {
  return path.empty() ? point : WalkOut<PointStep>(pose, path, point);
}

SINEW_INLINE Vec3 AxisOutOf(const Pose& pose, BoneSpan path, const Vec3& axis) {
  return path.empty() ? axis : WalkOut<AxisStep>(pose, path, axis);
}

SINEW_INLINE Quat RotationOutOf(const Pose& pose, BoneSpan path, const Quat& rotation) {
  return path.empty() ? rotation : WalkOut<RotationStep>(pose, path, rotation);
}

SINEW_INLINE Vec3 VectorInto(const Pose& pose, BoneSpan path, const Vec3& vector) {
  return path.empty() ? vector : WalkIn<VectorStep>(pose, path, vector);
}

SINEW_INLINE Vec3 PointInto(const Pose& pose, BoneSpan path, const Vec3& point) {
  return path.empty() ? point : WalkIn<PointStep>(pose, path, point);
}

// PointInto for two at once: one is worked on while the other waits for its last step.
SINEW_INLINE void PointsInto(const Pose& pose, BoneSpan path, Vec3& first, Vec3& second) {
  for (const BoneIndex bone : path) {
    first = PointStep::In(pose, bone, first);
    second = PointStep::In(pose, bone, second);
  }
}

SINEW_INLINE Vec3 AxisInto(const Pose& pose, BoneSpan path, const Vec3& axis) {
  return path.empty() ? axis : WalkIn<AxisStep>(pose, path, axis);
}

SINEW_INLINE Quat RotationInto(const Pose& pose, BoneSpan path, const Quat& rotation) {
  return path.empty() ? rotation : WalkIn<RotationStep>(pose, path, rotation);
}

SINEW_INLINE Vec3 ScaleOutOf(const Pose& pose, BoneSpan path, Vec3 scale) {
  for (size_t i = path.size(); i-- > 0;) scale = Scaled(pose, path[i], scale);
  return scale;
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
