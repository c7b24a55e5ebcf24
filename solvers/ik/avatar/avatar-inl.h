// What the avatar's kernels share.
#if defined(SINEW_IK_AVATAR_AVATAR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_AVATAR_AVATAR_INL_H_
#undef SINEW_IK_AVATAR_AVATAR_INL_H_
#else
#define SINEW_IK_AVATAR_AVATAR_INL_H_
#endif

#include "solvers/ik/avatar/avatar_kernel.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// The avatar uses these many times over, and none is worth its copies.
namespace avatar {

SINEW_OUTLINE Vec3 Turned(const Quat& q, const Vec3& v) { return Rotate(q, v); }
SINEW_OUTLINE Quat Product(const Quat& a, const Quat& b) { return a * b; }
SINEW_OUTLINE Quat Share(const Quat& q, const Float& part) { return PartOf(q, part); }
SINEW_OUTLINE Quat About(const Vec3& axis, const Float& angle) { return AboutAxis(axis, angle); }
SINEW_OUTLINE Float Angle(const Float& y, const Float& x) { return Atan2(y, x); }
SINEW_OUTLINE Vec3 UnitOr(const Vec3& v, const Vec3& otherwise) {
  return NormalizedOr(v, otherwise);
}

SINEW_INLINE Vec3 Across() { return {1.0F, 0.0F, 0.0F}; }
SINEW_INLINE Vec3 Upward() { return {0.0F, 1.0F, 0.0F}; }
SINEW_INLINE Vec3 Forward() { return {0.0F, 0.0F, 1.0F}; }
SINEW_INLINE Vec3 Level(const Vec3& v) { return {v.x, 0.0F, v.z}; }
SINEW_INLINE Vec3 Mix(const Vec3& a, const Vec3& b, const Float& t) { return a + (b - a) * t; }

// Goes smoothly from 0 to 1, as `x` goes from `from` to `to`.
SINEW_INLINE Float Eased(const Float& x, const Float& from, const Float& to) {
  const Float t = Clamp((x - from) / (to - from), 0.0F, 1.0F);
  return t * t * (3.0F - 2.0F * t);
}

// The angle, from 0 to pi, whose cosine this is.
SINEW_OUTLINE Float ArcCosine(const Float& cosine) {
  return Angle(Sqrt(Max(1.0F - cosine * cosine, 0.0F)), cosine);
}

struct Placement {
  Vec3 place;
  Quat turn;
};

// One slice of a tick.
struct Body {
  template <typename Value>
  SINEW_INLINE auto operator[](const Rows<Value>& rows) const {
    return Load(rows, pose.slice);
  }
  SINEW_INLINE Mask operator[](LaneMask mask) const { return Load(mask, pose.slice); }
  SINEW_INLINE Placement operator[](const PlacementRows& rows) const {
    return {Load(rows.place, pose.slice), Load(rows.turn, pose.slice)};
  }

  // Writes the avatar's lanes alone.
  template <typename Value, typename Lanes>
  SINEW_OUTLINE void Set(Rows<Value>& rows, const Lanes& value) const {
    Store(Select(lanes, value, Load(rows, pose.slice)), rows, pose.slice);
  }

  const AvatarShape& shape;
  const AvatarTick& tick;
  const StanceRows& stance;
  Pose pose;
  Mask lanes;
};

template <typename Step>
SINEW_INLINE void ForEachSlice(const AvatarShape& shape, const AvatarTick& tick, const Step& step) {
  for (const Slice slice : kSlices) {
    const Mask lanes = Load(tick.rows.lanes, slice);
    if (Any(lanes)) step(Body{shape, tick, tick.rows.stance, {tick.pose, slice}, lanes});
  }
}

// From character space, and back. `rest` is the bone's rotation in avatar space.
SINEW_OUTLINE Vec3 PlaceIn(const Body& body, const Vec3& point) {
  return Turned(Inverse(Splat(body.shape.axes)), point) * (1.0F / body[body.tick.rows.unit]);
}
SINEW_OUTLINE Vec3 PlaceOut(const Body& body, const Vec3& place) {
  return Turned(Splat(body.shape.axes), place) * body[body.tick.rows.unit];
}
SINEW_OUTLINE Quat TurnIn(const Body& body, const Quat& rotation, const Quatf& rest) {
  return Product(Inverse(Splat(body.shape.axes)), Product(rotation, Inverse(Splat(rest))));
}
SINEW_OUTLINE Quat TurnOut(const Body& body, const Quat& turn, const Quatf& rest) {
  return Product(Splat(body.shape.axes), Product(turn, Splat(rest)));
}

// Where the pose now has the last bone of `path`.
SINEW_OUTLINE Vec3 PlaceOf(const Body& body, BoneSpan path) {
  return PlaceIn(body, EndPosition(body.pose, path));
}

SINEW_OUTLINE Quat Facing(const Body& body) { return About(Upward(), body[body.stance.facing]); }

// Of the floor under `place`.
SINEW_OUTLINE Float FloorHeight(const Body& body, const Vec3& place) {
  const Vec3 support = body[body.stance.support];
  return support.y + Dot(body[body.stance.slope], place - support);
}

// What the avatar would do without a tracker.
struct Estimate {
  Placement placement;
  Quat frame;        // What a lost tracker's offset turns with.
  Float relaxation;  // The part of that offset that it loses in a second.
};

// Where a tracker's bone is shown: on the tracker, at the estimate, or on its way between them.
Placement FollowTracker(const Body& body, size_t tracker, const Estimate& estimate);

// Sets an effector's target. It has a rotation in the lanes that `turn`.
void SetGoal(const Body& body, size_t tracker, const Placement& goal, const Mask& filled,
             const Mask& turn);

}  // namespace avatar
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
