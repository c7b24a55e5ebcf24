#include "solvers/core/target_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/core/target_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/math/quat-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

SlotFlags SplitFlagLanes(const Rows<uint32_t>& flags) {
  SlotFlags split;
  for (const Slice slice : kSlices) {
    split.filled |= ToLanes(HasAny(flags, kSlotFilled, slice), slice);
    split.in_world |= ToLanes(HasAny(flags, kSlotInWorld, slice), slice);
    split.has_rotation |= ToLanes(HasAny(flags, kSlotHasRotation, slice), slice);
    split.anchored |= ToLanes(HasAny(flags, kSlotAnchored, slice), slice);
  }
  return split;
}

void ToCharacterSpaceLanes(const RootView& root, TargetRows& target) {
  // Subtracting in doubles is what keeps a far-off character exact.
  Rows<Vec3f> from_root;
  for (size_t axis = 0; axis < 3; ++axis) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const double given = target.given_position.row[axis][lane];
      from_root.row[axis][lane] = static_cast<float>(given - root.position.row[axis][lane]);
      target.position.row[axis][lane] = static_cast<float>(given);
    }
  }
  for (const Slice slice : kSlices) {
    const Mask in_world = Load(target.is.in_world, slice);
    const Quat to_character = Inverse(Load(root.rotation, slice));
    const Vec3 scale = Load(root.scale, slice);
    const Vec3 position = Rotate(to_character, Load(from_root, slice)) / scale;
    Store(Select(in_world, position, Load(target.position, slice)), target.position, slice);
    if (target.is.has_rotation.none()) continue;
    const Quat given = Load(target.given_rotation, slice);
    Store(Select(in_world, Mirror(to_character * given, scale), given), target.rotation, slice);
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

HWY_EXPORT(SplitFlagLanes);
HWY_EXPORT(ToCharacterSpaceLanes);

SlotFlags SplitFlags(const Rows<uint32_t>& flags) {
  return HWY_DYNAMIC_DISPATCH(SplitFlagLanes)(flags);
}

void ToCharacterSpace(const RootView& root, TargetRows& target) {
  HWY_DYNAMIC_DISPATCH(ToCharacterSpaceLanes)(root, target);
}

}  // namespace sinew
#endif
