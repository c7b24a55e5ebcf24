// Targets and aims as stages see them.
#pragma once

#include "solvers/skeleton/pose.h"

namespace sinew {

// The bits of a slot's `flags` column.
inline constexpr uint32_t kSlotFilled = 1;
inline constexpr uint32_t kSlotInWorld = 2;  // Otherwise in character space.
inline constexpr uint32_t kSlotHasRotation = 4;
inline constexpr uint32_t kSlotAnchored = 8;    // An offset in the frame of its anchor.
inline constexpr uint32_t kSlotDefaulted = 16;  // Filled by the rig, and not by the session.

struct SlotFlags {
  LaneMask filled;
  LaneMask in_world;
  LaneMask has_rotation;
  LaneMask anchored;
  LaneMask defaulted;
};

struct TargetRows {
  // Where it is, in world space or character space as `is.in_world` says.
  Rows<Vec3d> given_position;
  Rows<Quatf> given_rotation;
  // The same in character space. The rotation is set only if some lane has one.
  Rows<Vec3f> position;
  Rows<Quatf> rotation;
  // Every number of a lane that is not filled is garbage, and so is a rotation that it lacks.
  SlotFlags is;

  // In world axes and units, but measured from the root's position.
  Vec3d OffsetFromRoot(const RootView& root, size_t lane) const {
    const Transformd placed = root.Get(lane);
    const Vec3d given = given_position.Get(lane);
    return is.in_world.Has(lane) ? given - placed.translation
                                 : Rotate(placed.rotation, placed.scale * given);
  }
};

// A frame that rides a bone, or character space if `path` is empty.
struct BoneFrame {
  BonePath path;
  Vec3f position;
  Quatf rotation;
  bool has_rotation = false;
};

SlotFlags SplitFlags(const Rows<uint32_t>& flags);
// Fills in `is` and the given target from a slot's columns. Rotations that no lane has are not
// read.
void ReadGiven(const Rows<uint32_t>& flags, const Rows<Vec3d>& position,
               const Rows<Quatf>& rotation, TargetRows& target);
// The inverse of SplitFlags, in `lanes`, for a target whose anchor has been followed. An empty lane
// gets 0.
void JoinFlags(const SlotFlags& is, LaneMask lanes, Rows<uint32_t>& flags);

// Fills in `position` and `rotation`.
void ToCharacterSpace(const RootView& root, TargetRows& target);

// Where `frame` is now, in character space.
void PlaceFrame(const PoseView& pose, const BoneFrame& frame, Rows<Vec3d>& position,
                Rows<Quatf>& rotation);

// Each gives a point in world axes and units, but measured from the root's position. An empty path
// is the root.
void BoneFromRoot(const PoseView& pose, const RootView& root, BoneSpan path, Rows<Vec3f>& out);
void TargetFromRoot(const RootView& root, const TargetRows& target, Rows<Vec3f>& out);

struct AimInput {
  const Rows<Vec3f>& direction;
  LaneMask has_direction;
  LaneMask in_world;
  const Rows<Vec3f>& origin;  // From the root.
  float distance;
};

struct AimRows {
  // As given: the aimer's target, or a point far along its direction. Filled where it has either.
  TargetRows point;
  LaneMask has_target;
  // In world axes, where `point` is filled. Its length is 1, or 0 for a target on the origin.
  Rows<Vec3f> direction;
};

// Fills in `aim`, which comes in with `has_target`, and the aimer's target as its `point`.
void ResolveAim(const RootView& root, const AimInput& input, AimRows& aim);

LaneMask NotZero(const Rows<Vec3f>& vectors);
// Where floats can hold it.
LaneMask IsFinite(const Rows<Vec3d>& points);

// A speed that has never been measured, so that there is no position to measure from.
inline constexpr float kNoSpeedYet = -1;

// Where no time has passed, `speed` stays as it is.
void MeasureSpeed(const Rows<Vec3d>& position, const Rows<Vec3d>& before, const Rows<float>& dt,
                  Rows<float>& speed);

}  // namespace sinew
