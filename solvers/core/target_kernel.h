// Targets as solvers see them.
#pragma once

#include "solvers/skeleton/pose.h"

namespace sinew {

// The bits of a slot's `flags` column.
inline constexpr uint32_t kSlotFilled = 1;
inline constexpr uint32_t kSlotInWorld = 2;  // Otherwise in character space.
inline constexpr uint32_t kSlotHasRotation = 4;
inline constexpr uint32_t kSlotAnchored = 8;  // An offset in the frame of its anchor.

struct SlotFlags {
  LaneMask filled;
  LaneMask in_world;
  LaneMask has_rotation;
  LaneMask anchored;
};

struct TargetRows {
  // Where it is, in world space or character space as `is.in_world` says.
  Rows<Vec3d> given_position;
  Rows<Quatf> given_rotation;
  // The same in character space. The rotation is set only if some lane has one.
  Rows<Vec3f> position;
  Rows<Quatf> rotation;
  // Every number of a lane that is not filled is garbage.
  SlotFlags is;

  // In world axes and units, but measured from the root's position.
  Vec3d OffsetFromRoot(const RootView& root, size_t lane) const {
    const Transformd placed = root.Get(lane);
    const Vec3d given = given_position.Get(lane);
    return is.in_world.Has(lane) ? given - placed.translation
                                 : Rotate(placed.rotation, placed.scale * given);
  }
};

SlotFlags SplitFlags(const Rows<uint32_t>& flags);

// Fills in `position` and `rotation`.
void ToCharacterSpace(const RootView& root, TargetRows& target);

}  // namespace sinew
