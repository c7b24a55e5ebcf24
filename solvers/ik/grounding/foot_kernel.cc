#include "solvers/ik/grounding/foot_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/grounding/foot_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/grounding/stride-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Lengths are parts of the leg's length, and times are seconds.

// The weight passes from the heel to the toe while the sole pitches through this difference.
constexpr float kRollHeight = 0.01F;
// A foot keeps this much of its lift, and may spare a share of the rest.
constexpr float kKeptLift = 0.08F;
constexpr float kSpareShare = 0.85F;
// A foot rises and falls more briskly as the root's pace grows: by about 6 g in a walk.
constexpr float kStandingAcceleration = 35;
constexpr float kAccelerationPerPace = 24;
constexpr float kMostAcceleration = 250;
// It plans to brake with this part of that.
constexpr float kBrakingShare = 0.8F;
// Over steps, where nothing presses it to come down, it turns downward with this part.
constexpr float kEasingShare = 0.6F;

SINEW_OUTLINE Quat LeanTo(const GroundedBody& body, const Vec3& normal) {
  return Normalized({Cross(Splat(body.up), normal), 1.0F + Dot(Splat(body.up), normal)});
}

// The unit vector `normal`, no more than `most` from up.
SINEW_OUTLINE Vec3 LimitLean(const GroundedBody& body, const Vec3& normal, float most) {
  const Vec3 up = Splat(body.up);
  const SineCosine limit = SinCos(most);
  const Vec3 way = UnitOr(Level(body, normal), NoVector());
  return Select(Dot(normal, up) < limit.cosine, up * limit.cosine + way * limit.sine, normal);
}

SINEW_INLINE Float FloorOf(const GroundedBody& body, const Pose& pose) {
  if (body.rest_floor == 0) return 0.0F;
  Float moved = 0.0F;
  for (size_t i = 0; i < body.to_pelvis.size(); ++i) {
    const Vec3 offset = Translation(pose, body.to_pelvis[i]) - Splat(body.rest_translations[i]);
    moved = moved + Dot(offset, offset);
  }
  return Select(moved == 0.0F, body.rest_floor, 0.0F);
}

// What the probes and SettleFoot need to know of the tick before, and of the foot's lift.
SINEW_OUTLINE void BoundFoot(const FootShape& foot, const Float& floor, const Float& lift,
                             const Float& travel, const FootTick& tick, Slice slice) {
  FootRows& rows = tick.rows;
  const Float rise = Select(Load(rows.fresh, slice), 0.0F, Load(*tick.memory.rise, slice));
  const Float highest = Select(rise > 0.0F, rise + Min(rise, travel), 0.0F);
  // Where the floor is not at height 0, the ground may be near either.
  Store(Max(floor, 0.0F) + highest + Min(lift + foot.ray_up, foot.max_step), rows.top, slice);
  Store(Min(floor, 0.0F) + Clamp(rise, -foot.ray_down, 0.0F) + Min(lift, 0.0F) - foot.ray_down,
        rows.bottom, slice);
  Store(floor, rows.floor, slice);
  Store(lift, rows.lift, slice);
  Store(Max(lift - kKeptLift * foot.length, 0.0F) * kSpareShare, rows.spare_lift, slice);
  Store(Min(kStandingAcceleration * foot.length + Load(rows.pace, slice) * kAccelerationPerPace,
            kMostAcceleration * foot.length),
        rows.acceleration, slice);
  Store(CarryPoint(rows, *tick.memory.support, slice), rows.last_support, slice);
  Store(UnitOr(CarryVector(rows, *tick.memory.normal, slice), NoVector()), rows.last_normal, slice);
}

void PlaceSlice(const GroundedBody& body, const FootShape& foot, const Rows<float>* contact,
                const FootTick& tick, Slice slice) {
  const Pose pose = {tick.pose, slice};
  const FootMemory& memory = tick.memory;
  FootRows& rows = tick.rows;
  const Vec3 up = Splat(body.up);
  const Mask fresh = Load(*memory.mode, slice) == kFootFresh;
  rows.fresh |= ToLanes(fresh, slice);
  const Vec3 root_move =
      Select(fresh, NoVector(), -Level(body, Load(rows.motion.translation, slice)));
  Store(Length(root_move) * RateOf(Load(tick.dt, slice)), rows.pace, slice);

  const Float floor = FloorOf(body, pose);
  const Vec3 ankle = PlaceOf(pose, foot.to_ankle);
  const Vec3 heel = foot.has_toe ? PointOutOf(pose, foot.to_ankle, Splat(foot.sole[kHeel]))
                                 : ankle - up * foot.ankle_height;
  const Vec3 toe = foot.has_toe ? PointOutOf(pose, foot.to_ankle, Splat(foot.sole[kToe])) : heel;
  const Float pitch = Dot(heel - toe, up);
  const Float lift = Min(Dot(heel, up), Dot(toe, up)) - floor;

  const Displacement was = {
      Select(fresh, NoVector(), Level(body, CarryVector(rows, *memory.shift, slice))),
      foot.contact.locks ? Select(fresh, 0.0F, Load(*memory.yaw, slice)) : Float(0.0F)};
  const Vec3 heel_move = Select(
      fresh, NoVector(), Level(body, heel - CarryPoint(rows, *memory.heel, slice)) + was.shift);
  BoundFoot(foot, floor, lift, Length(heel_move), tick, slice);
  // A state that was saved without the ankle has it at the origin.
  const Vec3 toe_was =
      CarryPoint(rows, *memory.ankle, slice) + CarryVector(rows, *memory.to_toe, slice);
  const Vec3 toe_move = Select(fresh | (Length(Load(*memory.ankle, slice)) == 0.0F), heel_move,
                               Level(body, toe - toe_was));
  const AnimatedSole sole = {Level(body, heel),
                             Level(body, toe - heel),
                             heel_move,
                             toe_move,
                             lift,
                             Clamp(0.5F + pitch / (kRollHeight * foot.length), 0.0F, 1.0F)};

  const Mask planted =
      IsPlanted(foot.contact, contact, sole, tick, slice) & !Load(tick.airborne, slice);
  const Displacement now = Displace(body, foot, sole, planted, was, tick, slice);
  MeasureSwing(foot, root_move, heel_move, tick, slice);
  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(lanes, ankle, *memory.ankle, slice);
  StoreIn(lanes, Level(body, toe - ankle), *memory.to_toe, slice);

  Vec3 to_ankle = ankle - heel;
  Vec3 to_toe = sole.to_toe;
  Quat rotation = EndRotation(pose, foot.to_ankle);
  if (foot.contact.locks) {
    const Quat yaw = Yaw(body, now.yaw);
    to_ankle = Turned(yaw, to_ankle);
    to_toe = Turned(yaw, to_toe);
    rotation = yaw * rotation;
  }
  Store(heel + now.shift + to_ankle, rows.ankle, slice);
  Store(rotation, rows.rotation, slice);
  Store(sole.heel + now.shift, rows.sole[kHeel].place, slice);
  Store(sole.heel + now.shift + to_toe, rows.sole[kToe].place, slice);
  Store(heel_move + now.shift - was.shift, rows.sole[kHeel].move, slice);
  Store(toe_move + now.shift - was.shift, rows.sole[kToe].move, slice);
  Store(Max(pitch, 0.0F), rows.sole[kHeel].lift, slice);
  Store(Max(-pitch, 0.0F), rows.sole[kToe].lift, slice);
  rows.displaced |= ToLanes(Length(now.shift) + Abs(now.yaw) > 0.0F, slice);
}

void PlaceFootLanes(const GroundedBody& body, const FootShape& foot, const Rows<float>* contact,
                    const FootTick& tick) {
  tick.rows.displaced = {};
  tick.rows.fresh = {};
  for (const Slice slice : kSlices) PlaceSlice(body, foot, contact, tick, slice);
}

// The height of the plane under `point` at `place`. One that is nearly a wall is not followed all
// the way up.
SINEW_OUTLINE Float HeightAt(const GroundedBody& body, const SolePointRows& point,
                             const Vec3& place, Slice slice) {
  const Vec3 normal = Load(point.normal, slice);
  return Load(point.height, slice) - Dot(Level(body, place - Load(point.place, slice)), normal) /
                                         Max(Dot(normal, Splat(body.up)), 0.1F);
}

SINEW_OUTLINE Vec3 TiltToward(const GroundedBody& body, const Vec3& normal, const FootTick& tick,
                              Slice slice) {
  const Vec3 wanted = LimitLean(body, normal, body.max_slope);
  const Vec3 lean = (UnitOr(CarryVector(tick.rows, *tick.memory.tilt, slice), wanted) - wanted) *
                    LeftAfter(Load(tick.dt, slice), body.half_life_seconds);
  const Mask lags = (!Load(tick.rows.fresh, slice)) & (Length(lean) >= kNegligible);
  if (!Any(lags)) return wanted;
  return Select(lags, LimitLean(body, UnitOr(wanted + lean, wanted), body.max_slope), wanted);
}

// The plane that a sole is to stand on, given at its heel.
struct Support {
  Vec3 point;
  Vec3 normal;
  Float rise;
};

// How far the last support is above this one, apart from slopes and lifts, which feet follow at
// once. A height that keeps pace with the root is a lift.
SINEW_OUTLINE Float StepDownTo(const GroundedBody& body, const Support& support,
                               const FootTick& tick, Slice slice) {
  const FootRows& rows = tick.rows;
  const Vec3 way = Load(rows.last_support, slice) - support.point;
  const Float height = Dot(way, Splat(body.up));
  const Float first = RiseAlong(body, Load(rows.last_normal, slice), way);
  const Float second = RiseAlong(body, support.normal, way);
  const Float over_ground = height - Clamp(height, Min(first, second), Max(first, second));
  const Float over_root = Load(*tick.memory.rise, slice) - support.rise;
  const Mask with_root = Abs(over_root) < 0.5F * Abs(over_ground);
  return Select(Load(tick.airborne, slice) | (with_root & !Load(rows.stepping, slice)), over_root,
                over_ground);
}

// Moves the foot's lag with a bounded acceleration: over steps at the speed that clears them, and
// otherwise to rest in the least time. On solid ground it never goes below where the sole touches.
SINEW_OUTLINE Float FollowSteps(const GroundedBody& body, const FootShape& foot,
                                const Support& support, const FootTick& tick, Slice slice) {
  const FootRows& rows = tick.rows;
  const FootMemory& memory = tick.memory;
  const Float dt = Load(tick.dt, slice);
  const Mask fresh = Load(rows.fresh, slice);
  const Mask airborne = Load(tick.airborne, slice);
  const Float rest = Select(airborne, 0.0F, -Load(rows.dip, slice));
  const Float from = Load(*memory.lag, slice) + StepDownTo(body, support, tick, slice);
  const Float last_speed = Load(*memory.lag_speed, slice);
  const Float change = Load(rows.acceleration, slice) * dt;

  const Float gap = Abs(rest - from);
  const Float half_change = change * (kBrakingShare / 2);
  const Float braking =
      Sqrt(half_change * half_change + Load(rows.acceleration, slice) * gap * (2 * kBrakingShare));
  const Float to_rest = FlipSign(Min(gap * RateOf(dt), braking - half_change), rest - from);
  const Mask stepping = Load(rows.stepping, slice) & !airborne;
  Float speed =
      Clamp(Select(stepping, Load(rows.climb, slice), to_rest),
            last_speed - Select(stepping & (last_speed > 0.0F), change * kEasingShare, change),
            last_speed + change);
  Float lag = from + speed * dt;

  const Float lowest = rest - Max(Load(rows.lift, slice), 0.0F) + Load(rows.spare_lift, slice);
  const Mask touches = Load(rows.solid, slice) & (!airborne) & (lag < lowest);
  lag = Select(touches, lowest, lag);
  speed = Select(touches, Max(speed, 0.0F), speed);
  const Float negligible = kNegligible * foot.length;
  const Mask rests = fresh | ((Abs(lag - rest) < negligible) & (Abs(speed) < 100.0F * negligible));
  lag = Select(rests, rest, lag);

  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(lanes, lag, *memory.lag, slice);
  StoreIn(lanes, Select(rests, 0.0F, speed), *memory.lag_speed, slice);
  return lag;
}

void SettleSlice(const GroundedBody& body, const FootShape& foot, const TargetRows* target,
                 float target_weight, const FootTick& tick, Slice slice) {
  FootRows& rows = tick.rows;
  const FootMemory& memory = tick.memory;
  const Vec3 up = Splat(body.up);
  const SolePointRows& heel = rows.sole[kHeel];
  const SolePointRows& toe = rows.sole[kToe];
  const Mask on_heel = Load(heel.found, slice);
  const Mask on_toe = Load(toe.found, slice);
  const Mask found = on_heel | on_toe;
  const Mask supported = found & !Load(tick.airborne, slice);
  const Float floor = Load(rows.floor, slice);
  const Float lift = Load(rows.lift, slice);
  const Vec3 place = Load(heel.place, slice);

  // The sole lies along the ground, as high as keeps both the heel and the toe out of it.
  const Vec3 normals = Select(on_heel, Load(heel.normal, slice), NoVector()) +
                       Select(on_toe, Load(toe.normal, slice), NoVector());
  const Vec3 normal = Select(supported, UnitOr(normals, up), up);
  const Vec3 tilt = TiltToward(body, normal, tick, slice);
  const Quat lean = LeanTo(body, tilt);
  const Vec3 to_toe = Turned(lean, Load(toe.place, slice) - place);
  const Float for_heel = Load(heel.height, slice);
  const Float for_toe = HeightAt(body, toe, place + to_toe, slice) - Dot(to_toe, up);
  const Float ground = Select(on_heel & on_toe, Max(for_heel, for_toe),
                              Select(on_heel, for_heel, Select(on_toe, for_toe, floor)));
  const Float height = Select(supported, ground, floor);
  const Support support = {place + up * height, normal, height - floor};
  const Float lag =
      body.half_life_seconds > 0 ? FollowSteps(body, foot, support, tick, slice) : Float(0.0F);
  const Float rise = support.rise + lag;

  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(lanes, place, *memory.heel, slice);
  StoreIn(lanes, support.point, *memory.support, slice);
  StoreIn(lanes, normal, *memory.normal, slice);
  StoreIn(lanes, support.rise, *memory.rise, slice);
  StoreIn(lanes, tilt, *memory.tilt, slice);
  StoreIn(lanes, Load(rows.mode, slice), *memory.mode, slice);

  // A sole that was animated below the floor is raised to it, and one in flight stays out of the
  // ground.
  const Float to_touch = ground - floor - lift + Load(rows.spare_lift, slice);
  const Float raised =
      Select(supported, rise - Min(lift, 0.0F), Select(found, Max(rise, to_touch), rise));
  const Vec3 pivot = place + up * (floor + lift);
  Vec3 position = pivot + Turned(lean, Load(rows.ankle, slice) - pivot) + up * raised;
  Quat rotation = lean * Load(rows.rotation, slice);

  Float pull = 0.0F;
  if (target != nullptr && (target->is.filled & tick.lanes).any()) {
    const Pose pose = {tick.pose, slice};
    pull = Select(Load(target->is.filled, slice), target_weight, 0.0F);
    const Vec3 given = Load(target->position, slice);
    position = Select(pull > 0.0F, given + (position - given) * (1.0F - pull), position);
    rotation = Blend(rotation,
                     Select(Load(target->is.has_rotation, slice), Load(target->rotation, slice),
                            EndRotation(pose, foot.to_ankle)),
                     pull);
  }
  Store(position, rows.ankle, slice);
  Store(rotation, rows.rotation, slice);
  Store(lag, rows.lag, slice);
  Store(rise, rows.rise, slice);
  Store(pull, rows.pull, slice);
  rows.displaced |= ToLanes(supported | (pull + Abs(raised) + Length(tilt - up) > 0.0F), slice);
}

void SettleFootLanes(const GroundedBody& body, const FootShape& foot, const TargetRows* target,
                     float target_weight, const FootTick& tick) {
  for (const Slice slice : kSlices) SettleSlice(body, foot, target, target_weight, tick, slice);
  tick.rows.displaced &= tick.lanes;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(PlaceFoot, 4);
SINEW_EXPORT_KERNEL(SettleFoot, 5);

}  // namespace sinew
#endif
