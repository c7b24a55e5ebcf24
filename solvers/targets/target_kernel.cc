#include "solvers/targets/target_kernel.h"

#include "solvers/batch/doubles.h"

#define HWY_TARGET_INCLUDE "solvers/targets/target_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/batch/root-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

SINEW_INLINE SlotFlags SplitFlagsLanes(const Rows<uint32_t>& flags) {
  SlotFlags split;
  for (const Slice slice : kSlices) {
    split.filled |= ToLanes(HasAny(flags, kSlotFilled, slice), slice);
    split.in_world |= ToLanes(HasAny(flags, kSlotInWorld, slice), slice);
    if (!Any(HasAny(flags, ~(kSlotFilled | kSlotInWorld), slice))) continue;
    split.has_rotation |= ToLanes(HasAny(flags, kSlotHasRotation, slice), slice);
    split.anchored |= ToLanes(HasAny(flags, kSlotAnchored, slice), slice);
    split.defaulted |= ToLanes(HasAny(flags, kSlotDefaulted, slice), slice);
  }
  return split;
}

void ReadGivenLanes(const Rows<uint32_t>& flags, const Rows<Vec3d>& position,
                    const Rows<Quatf>& rotation, TargetRows& target) {
  target.is = SplitFlagsLanes(flags);
  target.given_position = Converted<double>(position);
  if ((target.is.has_rotation | target.is.anchored).any()) target.given_rotation = rotation;
}

void JoinFlagsLanes(SlotFlags is, LaneMask lanes, Rows<uint32_t>& flags) {
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const auto bit = [&](LaneMask mask) { return (mask.bits() >> lane) & 1; };
    const uint32_t joined = bit(is.filled) * (kSlotFilled | bit(is.in_world) * kSlotInWorld |
                                              bit(is.has_rotation) * kSlotHasRotation |
                                              bit(is.defaulted) * kSlotDefaulted);
    flags.row[0][lane] = bit(lanes) * joined + (1 - bit(lanes)) * flags.row[0][lane];
  }
}

void ToCharacterSpaceLanes(const RootView& roots, TargetRows& target) {
  const SlotFlags& is = target.is;
  if ((is.filled - is.in_world).any()) target.position = Converted<float>(target.given_position);
  if (is.has_rotation.any()) target.rotation = target.given_rotation;
  if ((is.filled & is.in_world).none()) return;
  const Rows<Vec3f> from_root = Difference(target.given_position, roots.position);
  for (const Slice slice : kSlices) {
    const Root root = Load(roots, slice);
    const Mask in_world = Load(is.in_world, slice);
    Store(Select(in_world, ToCharacterAxes(root, Load(from_root, slice)),
                 Load(target.position, slice)),
          target.position, slice);
    if (is.has_rotation.none()) continue;
    const Quat given = Load(target.given_rotation, slice);
    Store(Select(in_world, ToCharacterAxes(root, given), given), target.rotation, slice);
  }
}

void PlaceFrameLanes(const PoseView& view, const BoneFrame& frame, Rows<Vec3d>& position,
                     Rows<Quatf>& rotation) {
  Rows<Vec3f> points;
  for (const Slice slice : kSlices) {
    const Pose pose = {view, slice};
    Store(PointOutOf(pose, frame.path, Splat(frame.position)), points, slice);
    Store(frame.has_rotation ? Normalized(RotationOutOf(pose, frame.path, Splat(frame.rotation)))
                             : NoRotation(),
          rotation, slice);
  }
  position = Converted<double>(points);
}

void BoneFromRootLanes(const PoseView& view, const RootView& root, BoneSpan path,
                       Rows<Vec3f>& out) {
  for (const Slice slice : kSlices) {
    const Vec3 position = path.empty() ? Splat(Vec3f{}) : EndPosition({view, slice}, path);
    Store(ToWorldAxes(Load(root, slice), position), out, slice);
  }
}

void TargetFromRootLanes(const RootView& root, const TargetRows& target, Rows<Vec3f>& out) {
  const Rows<Vec3f> from_root = Difference(target.given_position, root.position);
  const Rows<Vec3f> as_given = Converted<float>(target.given_position);
  for (const Slice slice : kSlices) {
    Store(Select(Load(target.is.in_world, slice), Load(from_root, slice),
                 ToWorldAxes(Load(root, slice), Load(as_given, slice))),
          out, slice);
  }
}

void ResolveAimLanes(const RootView& root, const AimInput& input, AimRows& aim) {
  TargetRows& point = aim.point;
  Rows<Vec3f> from_root;
  TargetFromRootLanes(root, point, from_root);
  for (const Slice slice : kSlices) {
    const Vec3 origin = Load(input.origin, slice);
    const Vec3 given = Load(input.direction, slice);
    const Vec3 sent =
        Select(Load(input.in_world, slice), given, ToWorldAxes(Load(root, slice), given));
    const Vec3 direction = NormalizedOr(
        Select(Load(input.has_direction, slice), sent, Load(from_root, slice) - origin),
        Splat(Vec3f{}));
    Store(direction, aim.direction, slice);
    Store(origin + direction * input.distance, from_root, slice);
  }
  const LaneMask far = input.has_direction - aim.has_target;
  point.given_position.CopyLanes(Shifted(root.position, from_root), far);
  point.is.filled |= far;
  point.is.in_world |= far;
  point.is.has_rotation -= far;
}

LaneMask NotZeroLanes(const Rows<Vec3f>& vectors) {
  LaneMask some;
  for (const Slice slice : kSlices) {
    const Vec3 vector = Load(vectors, slice);
    some |= ToLanes(Dot(vector, vector) > kTinySquare, slice);
  }
  return some;
}

LaneMask IsFiniteLanes(const Rows<Vec3d>& points) {
  const Rows<Vec3f> narrowed = Converted<float>(points);
  LaneMask finite;
  for (const Slice slice : kSlices) {
    finite |= ToLanes(Dot(Load(narrowed, slice), Splat(Vec3f{})) == 0.0F, slice);
  }
  return finite;
}

void MeasureSpeedLanes(const Rows<Vec3d>& position, const Rows<Vec3d>& before,
                       const Rows<float>& dts, Rows<float>& speeds) {
  const Rows<Vec3f> moves = Difference(position, before);
  for (const Slice slice : kSlices) {
    const Float dt = Load(dts, slice);
    const Float last = Load(speeds, slice);
    const Float speed = Select(dt > 0.0F, Length(Load(moves, slice)) / dt, last);
    Store(Select(last == kNoSpeedYet, 0.0F, speed), speeds, slice);
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SplitFlags, 1);
SINEW_EXPORT_KERNEL(ReadGiven, 4);
SINEW_EXPORT_KERNEL(JoinFlags, 3);
SINEW_EXPORT_KERNEL(ToCharacterSpace, 2);
SINEW_EXPORT_KERNEL(PlaceFrame, 4);
SINEW_EXPORT_KERNEL(BoneFromRoot, 4);
SINEW_EXPORT_KERNEL(TargetFromRoot, 3);
SINEW_EXPORT_KERNEL(ResolveAim, 3);
SINEW_EXPORT_KERNEL(NotZero, 1);
SINEW_EXPORT_KERNEL(IsFinite, 1);
SINEW_EXPORT_KERNEL(MeasureSpeed, 4);

}  // namespace sinew
#endif
