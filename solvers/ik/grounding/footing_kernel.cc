#include "solvers/ik/grounding/footing_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/grounding/footing_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Parts of a leg's length. A probe stays put until its foot is this far from it, so that a foot
// which trembles on an edge keeps to one side.
constexpr float kProbeSlack = 0.005F;
// What is left of a decay is dropped below this, so that it ends.
constexpr float kNegligible = 1e-5F;

// Feet use these many times over, and none is worth its copies.
SINEW_OUTLINE Vec3 Turned(const Quat& q, const Vec3& v) { return Rotate(q, v); }
SINEW_OUTLINE Vec3 UnitOr(const Vec3& v, const Vec3& otherwise) {
  return NormalizedOr(v, otherwise);
}
SINEW_OUTLINE Vec3 Flat(const BodyShape& body, const Vec3& v) { return Reject(v, Splat(body.up)); }
SINEW_OUTLINE Quat Yaw(const BodyShape& body, const Float& angle) {
  return AboutAxis(Splat(body.up), angle);
}
SINEW_OUTLINE Quat LeanTo(const BodyShape& body, const Vec3& normal) {
  return Normalized({Cross(Splat(body.up), normal), 1.0F + Dot(Splat(body.up), normal)});
}
SINEW_OUTLINE Vec3 PlaceOf(const Pose& pose, BoneSpan path) { return EndPosition(pose, path); }

template <typename Value, typename Lanes>
SINEW_OUTLINE void StoreIn(const Mask& lanes, const Lanes& value, Rows<Value>& rows, Slice slice) {
  Store(Select(lanes, value, Load(rows, slice)), rows, slice);
}

// What is left after `dt` of something that decays.
SINEW_OUTLINE Float LeftAfter(const Float& dt, float half_life_seconds) {
  return half_life_seconds > 0 ? Halved(dt / half_life_seconds) : Float(0.0F);
}

// Brings what was remembered into this tick's character space.
SINEW_OUTLINE Vec3 CarryVector(const FootTick& tick, const Rows<Vec3f>& vector, Slice slice) {
  const TransformRows& motion = tick.rows.motion;
  return Turned(Load(motion.rotation, slice), Load(motion.scale, slice) * Load(vector, slice));
}

SINEW_INLINE Vec3 CarryPoint(const FootTick& tick, const Rows<Vec3f>& point, Slice slice) {
  return Load(tick.rows.motion.translation, slice) + CarryVector(tick, point, slice);
}

// The unit vector `normal`, no more than `most` from up.
SINEW_OUTLINE Vec3 LimitLean(const BodyShape& body, const Vec3& normal, float most) {
  const Vec3 up = Splat(body.up);
  const SineCosine limit = SinCos(most);
  const Vec3 way = UnitOr(Flat(body, normal), NoVector());
  return Select(Dot(normal, up) < limit.cosine, up * limit.cosine + way * limit.sine, normal);
}

struct Plane {
  Vec3 point;
  Vec3 normal;
};

// A plane that is nearly a wall is not followed all the way up.
SINEW_OUTLINE Float HeightAt(const BodyShape& body, const Plane& plane, const Vec3& place) {
  const Vec3 up = Splat(body.up);
  return Dot(plane.point, up) -
         Dot(Flat(body, place - plane.point), plane.normal) / Max(Dot(plane.normal, up), 0.1F);
}

SINEW_INLINE Float FloorOf(const BodyShape& body, const Pose& pose) {
  if (body.rest_floor == 0) return 0.0F;
  Float moved = 0.0F;
  for (size_t i = 0; i < body.to_pelvis.size(); ++i) {
    const Vec3 offset = Translation(pose, body.to_pelvis[i]) - Splat(body.rest_translations[i]);
    moved = moved + Dot(offset, offset);
  }
  return Select(moved == 0.0F, body.rest_floor, 0.0F);
}

// A foot as it was animated.
struct Stride {
  Vec3 ankle;
  Vec3 to_toe;  // Flat.
  Float ankle_lift;
  Float toe_lift;
};

struct Hold {
  Vec3 shift;
  Float yaw;
  Float mode;
};

// A lock takes back every step that a planted foot makes over the ground. It holds the ankle, or
// the toe once the heel has left, so the foot still rolls.
SINEW_OUTLINE Hold HoldFoot(const BodyShape& body, const FootShape& foot, const LockSettings& lock,
                            const Rows<float>* contact, const Stride& now, const FootTick& tick,
                            Slice slice) {
  const FootMemory& memory = tick.memory;
  const Float dt = Load(tick.dt, slice);
  const Float mode = Load(*memory.mode, slice);
  const Mask fresh = mode == kFootFresh;
  const Vec3 side = UnitOr(
      Flat(body, VectorOutOf({tick.pose, slice}, foot.to_ankle, Splat(foot.side))), NoVector());
  const Vec3 step =
      Select(fresh, NoVector(), Flat(body, now.ankle - CarryPoint(tick, *memory.ankle, slice)));
  const Vec3 to_toe_was = Select(fresh, now.to_toe, CarryVector(tick, *memory.to_toe, slice));
  const Vec3 shift = Select(fresh, NoVector(), Flat(body, CarryVector(tick, *memory.shift, slice)));
  const Float yaw = Select(fresh, 0.0F, Load(*memory.yaw, slice));
  const Float turn =
      Select(fresh, 0.0F, AngleAbout(Splat(body.up), CarryVector(tick, *memory.side, slice), side));

  const Float longest_step = dt * lock.max_speed;
  const Mask heel_down = (Length(step) <= longest_step) & (now.ankle_lift <= lock.max_height);
  const Mask toe_down =
      (Length(step + now.to_toe - to_toe_was) <= longest_step) & (now.toe_lift <= lock.max_height);
  // While no time passes, speed says nothing.
  const Mask paused = (dt == 0.0F) & !fresh;
  const Mask planted =
      contact != nullptr ? Load(*contact, slice) >= 0.5F
                         : (paused & (mode >= kFootLocked)) | ((!paused) & (heel_down | toe_down));

  const Float held_yaw = yaw - turn;
  const Vec3 roll = Turned(Yaw(body, held_yaw), now.to_toe) - Turned(Yaw(body, yaw), to_toe_was);
  const Vec3 held_shift = shift - step - Select(toe_down & !heel_down, roll, NoVector());
  const auto within = [&](const Vec3& offset, const Float& angle, float part) {
    return (Length(offset) <= lock.release_distance * part) &
           (Abs(angle) <= lock.release_angle * part);
  };
  const Mask ready = (mode < kFootSpent) | within(shift, yaw, 0.05F);
  const Mask holds = planted & ready & within(held_shift, held_yaw, 1);

  Float left = LeftAfter(dt, lock.half_life_seconds);
  left = Select(Length(shift) + Abs(yaw) * foot.length < kNegligible * foot.length, 0.0F, left);
  const Hold hold = {Select(holds, held_shift, shift * left), Select(holds, held_yaw, yaw * left),
                     Select(holds, kFootLocked, Select(planted, kFootSpent, kFootFree))};
  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(lanes, now.ankle, *memory.ankle, slice);
  StoreIn(lanes, now.to_toe, *memory.to_toe, slice);
  StoreIn(lanes, side, *memory.side, slice);
  StoreIn(lanes, hold.shift, *memory.shift, slice);
  StoreIn(lanes, hold.yaw, *memory.yaw, slice);
  return hold;
}

void PlaceSlice(const BodyShape& body, const FootShape& foot, const Rows<float>* contact,
                const FootTick& tick, Slice slice) {
  const Pose pose = {tick.pose, slice};
  FootRows& rows = tick.rows;
  const Vec3 up = Splat(body.up);
  const Float floor = FloorOf(body, pose);
  Vec3 ankle = PlaceOf(pose, foot.to_ankle);
  Quat rotation = EndRotation(pose, foot.to_ankle);
  const Vec3 toe = foot.to_toe.empty() ? ankle : PlaceOf(pose, foot.to_toe);
  Vec3 to_toe = Flat(body, toe - ankle);
  const Float sole = Dot(ankle, up) - foot.ankle_height;

  Float mode = kFootFree;
  if (foot.lock) {
    const Stride stride = {ankle, to_toe, sole - floor, Dot(toe, up) - foot.toe_height - floor};
    const Hold hold = HoldFoot(body, foot, *foot.lock, contact, stride, tick, slice);
    const Quat yaw = Yaw(body, hold.yaw);
    ankle = ankle + hold.shift;
    rotation = yaw * rotation;
    to_toe = Turned(yaw, to_toe);
    mode = hold.mode;
    rows.displaced |= ToLanes(Length(hold.shift) + Abs(hold.yaw) > 0.0F, slice);
  }

  const Vec3 place = Flat(body, ankle);
  const Vec3 behind = Flat(body, CarryPoint(tick, *tick.memory.probe, slice)) - place;
  const Float slack = body.half_life_seconds > 0 ? kProbeSlack * foot.length : 0;
  const Float distance = Length(behind);
  const Vec3 probe = Select(Load(*tick.memory.mode, slice) == kFootFresh, place,
                            place + behind * Select(distance > slack, slack / distance, 1.0F));
  StoreIn(Load(tick.lanes, slice), probe, *tick.memory.probe, slice);

  // Where the floor is not at height 0, the ground may be near either.
  Store(Min(sole + Max(-floor, 0.0F) + foot.ray_up, Max(floor, 0.0F) + foot.max_step), rows.top,
        slice);
  Store(sole - Max(floor, 0.0F) - foot.ray_down, rows.bottom, slice);
  Store(probe, rows.probes[0].place, slice);
  Store(probe + to_toe, rows.probes[1].place, slice);
  Store(floor, rows.floor, slice);
  Store(ankle, rows.ankle, slice);
  Store(rotation, rows.rotation, slice);
  Store(to_toe, rows.to_toe, slice);
  Store(mode, rows.mode, slice);
}

void PlaceFootLanes(const BodyShape& body, const FootShape& foot, const Rows<float>* contact,
                    const FootTick& tick) {
  tick.rows.displaced = {};
  for (const Slice slice : kSlices) PlaceSlice(body, foot, contact, tick, slice);
}

SINEW_INLINE Plane Load(const BodyShape& body, const ProbeRows& probe, Slice slice) {
  return {Load(probe.place, slice) + Splat(body.up) * Load(probe.height, slice),
          Load(probe.normal, slice)};
}

// Where a sole goes, measured from where it was animated.
struct Footing {
  Float rise;
  Vec3 tilt;
};

// Only a step in the ground is smoothed. A height that changes as the last plane foretold is a
// slope, and one that keeps pace with the root is a lift: feet follow both at once.
SINEW_OUTLINE Footing Smooth(const BodyShape& body, const FootShape& foot, const Plane& support,
                             const Footing& wanted, const FootTick& tick, Slice slice) {
  const FootMemory& memory = tick.memory;
  const Mask fresh = Load(*memory.mode, slice) == kFootFresh;
  const Plane last = {CarryPoint(tick, *memory.support, slice),
                      UnitOr(CarryVector(tick, *memory.normal, slice), support.normal)};
  const Float over_ground =
      HeightAt(body, last, support.point) - Dot(support.point, Splat(body.up));
  const Float over_root = Load(*memory.rise, slice) - wanted.rise;
  const Float step = Clamp(over_ground, Min(over_root, 0.0F), Max(over_root, 0.0F));

  const Float left = LeftAfter(Load(tick.dt, slice), body.half_life_seconds);
  Float lag = (Load(*memory.lag, slice) + step) * left;
  lag = Select(fresh | (Abs(lag) < kNegligible * foot.length), 0.0F, lag);
  const Vec3 lean =
      (UnitOr(CarryVector(tick, *memory.tilt, slice), wanted.tilt) - wanted.tilt) * left;
  const Vec3 tilt =
      Select(fresh | (Length(lean) < kNegligible), wanted.tilt,
             LimitLean(body, UnitOr(wanted.tilt + lean, wanted.tilt), body.max_slope));

  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(lanes, support.point, *memory.support, slice);
  StoreIn(lanes, support.normal, *memory.normal, slice);
  StoreIn(lanes, wanted.rise, *memory.rise, slice);
  StoreIn(lanes, lag, *memory.lag, slice);
  StoreIn(lanes, tilt, *memory.tilt, slice);
  StoreIn(lanes, Load(tick.rows.mode, slice), *memory.mode, slice);
  return {wanted.rise + lag, tilt};
}

void SettleSlice(const BodyShape& body, const FootShape& foot, const TargetRows* target,
                 float target_weight, const FootTick& tick, Slice slice) {
  FootRows& rows = tick.rows;
  const Vec3 up = Splat(body.up);
  const Float floor = Load(rows.floor, slice);
  const Vec3 ankle = Load(rows.ankle, slice);
  const Vec3 place = Flat(body, ankle);
  const Mask on_heel = Load(rows.probes[0].found, slice);
  const Mask on_toe = Load(rows.probes[1].found, slice);
  const Mask found = on_heel | on_toe;

  // The sole lies along the ground under the ankle, as high as it must to keep the toe out too.
  const Plane heel = Load(body, rows.probes[0], slice);
  const Plane toe = Load(body, rows.probes[1], slice);
  const Vec3 normal = Select(on_heel, heel.normal, Select(on_toe, toe.normal, up));
  const Vec3 tilt = LimitLean(body, normal, body.max_slope);
  const Vec3 to_toe = Turned(LeanTo(body, tilt), Load(rows.to_toe, slice));
  const Float for_toe = HeightAt(body, toe, place + to_toe) - Dot(to_toe, up);
  Float height = Select(on_heel, HeightAt(body, heel, place), Select(on_toe, for_toe, floor));
  height = Select(on_toe, Max(height, for_toe), height);
  const Footing footing =
      Smooth(body, foot, {place + up * height, normal}, {height - floor, tilt}, tick, slice);

  const Float sunk = Select(found, Max(floor + foot.ankle_height - Dot(ankle, up), 0.0F), 0.0F);
  Vec3 position = ankle + up * (footing.rise + sunk) + (footing.tilt - up) * foot.ankle_height;
  Quat rotation = LeanTo(body, footing.tilt) * Load(rows.rotation, slice);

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
  Store(footing.rise, rows.rise, slice);
  Store(pull, rows.pull, slice);
  rows.displaced |=
      ToLanes(found | (pull + Abs(footing.rise) + Length(footing.tilt - up) > 0.0F), slice);
}

void SettleFootLanes(const BodyShape& body, const FootShape& foot, const TargetRows* target,
                     float target_weight, const FootTick& tick) {
  for (const Slice slice : kSlices) SettleSlice(body, foot, target, target_weight, tick, slice);
  tick.rows.displaced &= tick.lanes;
}

// How the ground under the feet rises over flat ground, by least squares. Feet in a line give the
// slope along that line.
SINEW_INLINE Vec3 FitSlope(const BodyShape& body, std::span<const FootRows> feet, Slice slice) {
  Float total = 1e-20F;
  Vec3 centre = NoVector();
  Float mean_rise = 0.0F;
  for (const FootRows& foot : feet) {
    const Float say = 1.0F - Load(foot.pull, slice);
    total = total + say;
    centre = centre + Load(foot.probes[0].place, slice) * say;
    mean_rise = mean_rise + Load(foot.rise, slice) * say;
  }
  const Vec3 u = AnyPerpendicular(Splat(body.up));
  const Vec3 v = Cross(Splat(body.up), u);
  Float uu = 0.0F;
  Float uv = 0.0F;
  Float vv = 0.0F;
  Float u_rise = 0.0F;
  Float v_rise = 0.0F;
  for (const FootRows& foot : feet) {
    const Float say = 1.0F - Load(foot.pull, slice);
    const Vec3 offset = Load(foot.probes[0].place, slice) - centre * (1.0F / total);
    const Float along_u = Dot(offset, u);
    const Float along_v = Dot(offset, v);
    const Float rise = Load(foot.rise, slice) - mean_rise / total;
    uu = uu + say * along_u * along_u;
    uv = uv + say * along_u * along_v;
    vv = vv + say * along_v * along_v;
    u_rise = u_rise + say * along_u * rise;
    v_rise = v_rise + say * along_v * rise;
  }
  const Float unit = 1.0F / Max(uu + vv, 1e-30F);
  uu = uu * unit + 1e-4F;
  vv = vv * unit + 1e-4F;
  uv = uv * unit;
  return (u * (vv * u_rise - uv * v_rise) + v * (uu * v_rise - uv * u_rise)) *
         (unit / (uu * vv - uv * uv));
}

SINEW_OUTLINE void MovePelvis(const BodyShape& body, const BodyTick& tick, const Vec3& by,
                              const Mask& lanes, Slice slice) {
  const BoneSpan above = BoneSpan(body.to_pelvis).first(body.to_pelvis.size() - 1);
  const Vec3 local = VectorInto({tick.pose, slice}, above, by * Load(tick.weight, slice));
  StoreIn(lanes, Load(tick.translation, slice) + local, tick.translation, slice);
}

LaneMask TiltBodyLanes(const BodyShape& body, const BodyTick& tick) {
  LaneMask moved;
  const BoneSpan above = BoneSpan(body.to_pelvis).first(body.to_pelvis.size() - 1);
  for (const Slice slice : kSlices) {
    const Pose pose = {tick.pose, slice};
    const Vec3 up = Splat(body.up);
    const Vec3 slope = FitSlope(body, tick.feet, slice);
    const Mask lanes = (Load(tick.weight, slice) > 0.0F) & (Length(slope) > kNegligible);
    const Float angle = Min(Atan2(Length(slope), 1.0F) * body.tilt_share, body.max_tilt);
    const Quat tilt = AboutAxis(UnitOr(Cross(slope, up), up), angle);

    const Vec3 arm = PlaceOf(pose, body.to_pelvis) - Splat(body.pivot) -
                     up * Load(tick.feet.front().floor, slice);
    const Quat turned = RotationInto(pose, above, tilt * EndRotation(pose, body.to_pelvis));
    StoreIn(lanes, Normalized(turned), tick.pose.rotation(body.to_pelvis.back()), slice);
    MovePelvis(body, tick, Turned(tilt, arm) - arm, lanes, slice);
    moved |= ToLanes(lanes, slice);
  }
  return moved;
}

// How far the hip must come down for the leg to span the way to its goal. It fades to 0
// for a goal too far aside to be reached from any height.
SINEW_OUTLINE Float DropToReach(const BodyShape& body, const FootShape& foot, const Vec3& goal,
                                const Float& raised, const Pose& pose) {
  const Vec3 hip = PlaceOf(pose, foot.to_hip);
  const Vec3 knee = PlaceOf(pose, foot.to_knee);
  const Float reach = Length(knee - hip) + Length(PlaceOf(pose, foot.to_ankle) - knee);
  const Float aside = Length(Flat(body, hip - goal));
  const Float drop =
      Dot(hip - goal, Splat(body.up)) + raised - Sqrt(Max((reach - aside) * (reach + aside), 0.0F));
  return Select(
      drop > reach * 1e-6F,
      Min(drop, Max(reach, foot.ray_down)) * Clamp(3.0F - 2.0F * aside / reach, 0.0F, 1.0F), 0.0F);
}

LaneMask SinkBodyLanes(const BodyShape& body, std::span<const FootShape> feet, const BodyTick& tick,
                       Rows<float>& drop) {
  LaneMask moved;
  for (const Slice slice : kSlices) {
    // A pose whose floor is not at height 0 goes as far toward it as the ground asks.
    const Float to_zero = -Load(tick.feet.front().floor, slice);
    Float raised = Max(to_zero, 0.0F);
    for (const FootRows& foot : tick.feet) raised = Min(raised, Load(foot.rise, slice));
    raised = Max(raised, Min(to_zero, 0.0F));

    Float most = 0.0F;
    for (size_t i = 0; i < feet.size(); ++i) {
      const FootRows& foot = tick.feet[i];
      const Float needed =
          DropToReach(body, feet[i], Load(foot.ankle, slice), raised, {tick.pose, slice});
      most = Max(most, Select(Load(foot.displaced, slice), needed, 0.0F));
    }
    const Float weight = Load(tick.weight, slice);
    const Mask lanes = (weight > 0.0F) & !(most == raised);
    MovePelvis(body, tick, Splat(body.up) * (raised - most), lanes, slice);
    Store(Select(lanes, (most - raised) * weight, 0.0F), drop, slice);
    moved |= ToLanes(lanes, slice);
  }
  return moved;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(PlaceFoot, 4);
SINEW_EXPORT_KERNEL(SettleFoot, 5);
SINEW_EXPORT_KERNEL(TiltBody, 2);
SINEW_EXPORT_KERNEL(SinkBody, 4);

}  // namespace sinew
#endif
