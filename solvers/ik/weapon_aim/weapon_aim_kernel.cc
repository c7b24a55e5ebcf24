// A closed form: the angle between two points that are equally far from the pivot. See LeadTo.
#include "solvers/ik/weapon_aim/weapon_aim_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/weapon_aim/weapon_aim_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/skeleton/joint-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Past a right angle, a barrel would point backward when seen from the side. This is 89 degrees.
constexpr float kMostHeading = 1.5533F;
// One is exact, unless a scale above the arm shears it.
constexpr int kWristPasses = 4;
// In radians. A wrist that is this close is left alone.
constexpr float kWristTolerance = 2e-5F;
// How far behind the muzzle a target still turns the wrist, as a part of the weapon's length.
constexpr float kWristFade = 0.25F;
// In radians a second. The barrel goes from one limit to the other as a target passes behind.
constexpr float kCrossingSpeed = kPi;

// Which way a barrel points. From forward, it is turned left by `heading` and then raised about the
// character's sideways axis, so `pitch` is its angle as seen from the side.
struct Attitude {
  Float pitch;
  Float heading;
};

// In character space.
struct Barrel {
  Vec3 hand;
  Vec3 muzzle;
  Vec3 direction;  // Of length 1, or 0 where a scale of 0 hides the weapon.
  Attitude attitude;
};

// A point in the plane of one turn, measured from its centre. Angles go from `ahead` to `across`.
struct Planar {
  Float ahead;
  Float across;
};

// The same point, with both axes turned by `angle`.
SINEW_INLINE Planar AlongAngle(const Planar& point, const Float& angle) {
  const SineCosine turn = SinCos(angle);
  return {point.ahead * turn.cosine + point.across * turn.sine,
          point.across * turn.cosine - point.ahead * turn.sine};
}

// How far along a line that passes `offset` from the centre lies a point as far away as `target`.
SINEW_INLINE Float DepthOf(const Planar& target, const Float& offset) {
  return Sqrt(
      Max(target.ahead * target.ahead + target.across * target.across - offset * offset, 0.0F));
}

struct Lead {
  Float angle;
  Mask too_near;
};

// The angle at which a ray that orbits the centre meets `target`. The ray starts at `muzzle`, as
// measured along it, and is at the angle `now`.
//
// A turn keeps every point's distance from the centre. So the one point of the ray that can meet
// the target is the one that is as far away, and the answer is the angle between those two. For a
// target that is nearer than the whole ray, the ray's nearest point stands in. Within half of that
// distance the target's say fades, so that it can cross the centre and the weapon does not leap.
SINEW_OUTLINE Lead LeadTo(const Planar& target, const Planar& muzzle, const Float& now) {
  const Float depth = Max(DepthOf(target, muzzle.across), muzzle.ahead);
  const Float angle = Atan2(target.across, target.ahead) - Atan2(muzzle.across, depth);
  const Float start = Max(muzzle.ahead, 0.0F);
  const Float nearness = Sqrt((target.ahead * target.ahead + target.across * target.across) /
                              (start * start + muzzle.across * muzzle.across));
  return {Lerp(now, angle, Clamp(2.0F * nearness, 0.0F, 1.0F)), nearness < 1.0F};
}

struct Sighting {
  Attitude attitude;
  Mask clamped;
  Mask too_near;
};

// The attitude, within the limits, that puts `barrel` on `target` if it turns about `centre`. Yaw
// is about the weapon's own up, so it keeps the ray's height above the centre. That leaves two
// turns in a plane each: one seen from above the weapon, and one from the side.
SINEW_OUTLINE Sighting SightFrom(const WeaponShape& shape, const Barrel& barrel, const Vec3& centre,
                                 const Vec3& target, const Float& incoming_heading) {
  const auto from_side = [&](const Vec3& point) HWY_ATTR {
    return Planar{Dot(point - centre, Splat(shape.forward)), Dot(point - centre, Splat(shape.up))};
  };
  const Attitude& now = barrel.attitude;
  const Planar goal = from_side(target);
  Planar muzzle = AlongAngle(from_side(barrel.muzzle), now.pitch);

  Float heading = incoming_heading;
  Mask clamped = NoLanes();
  if (shape.max_yaw > 0) {
    const Vec3 left = Splat(shape.left);
    const Planar from_above =
        AlongAngle({muzzle.ahead, Dot(barrel.muzzle - centre, left)}, now.heading);
    const Float wanted =
        LeadTo({DepthOf(goal, muzzle.across), Dot(target - centre, left)}, from_above, now.heading)
            .angle;
    heading = Clamp(Clamp(wanted, -kMostHeading, kMostHeading), incoming_heading - shape.max_yaw,
                    incoming_heading + shape.max_yaw);
    clamped = !(heading == wanted);
    muzzle.ahead = AlongAngle(from_above, -heading).ahead;
  }
  const Lead pitch = LeadTo(goal, muzzle, now.pitch);
  return {{Clamp(pitch.angle, -shape.max_pitch, shape.max_pitch), heading},
          clamped | (Abs(pitch.angle) > shape.max_pitch),
          pitch.too_near};
}

SINEW_OUTLINE Quat TurnBetween(const WeaponShape& shape, const Attitude& from, const Attitude& to) {
  const Vec3 left = Splat(shape.left);
  return AboutAxis(left, -to.pitch) * AboutAxis(Splat(shape.up), to.heading - from.heading) *
         AboutAxis(left, from.pitch);
}

SINEW_OUTLINE Barrel FindBarrel(const WeaponShape& shape, const Pose& pose) {
  const Vec3 axis = VectorOutOf(pose, shape.muzzle, {0.0F, 0.0F, 1.0F});
  const Vec3 direction = NormalizedOr(VectorOutOf(pose, shape.to_hand, axis), {0.0F, 0.0F, 0.0F});
  const Float ahead = Dot(direction, Splat(shape.forward));
  const Float above = Dot(direction, Splat(shape.up));
  return {EndPosition(pose, shape.to_hand),
          PointOutOf(pose, shape.to_hand, EndPosition(pose, shape.muzzle)),
          direction,
          {Atan2(above, ahead),
           Atan2(Dot(direction, Splat(shape.left)), Sqrt(ahead * ahead + above * above))}};
}

// Gives the neck and the head their shares of the weapon's `turn`.
SINEW_OUTLINE void TurnHead(const WeaponShape& shape, const Pose& pose, const Quat& turn,
                            const Mask& lanes) {
  std::array<Quat, 2> incoming;
  for (size_t i = 0; i < shape.head.size(); ++i)
    incoming[i] = EndRotation(pose, shape.head[i].path);
  for (size_t i = 0; i < shape.head.size(); ++i) {
    const auto& [joint, path, share] = shape.head[i];
    const Quat wanted = RotationInto(pose, BoneSpan(path).first(path.size() - 1),
                                     PartOf(turn, share) * incoming[i]);
    const Quat now = Rotation(pose, joint.bone);
    const Quat legal = Constrain(joint, NearestSign(Normalized(wanted), now)).rotation;
    SetRotation(pose, joint.bone, Select(lanes, legal, now));
  }
}

// A target that passes behind the pivot, at `offset`, makes the `wanted` pitch leap from one limit
// to the other. This follows at a limited speed, and has caught up when the target is in front
// again.
SINEW_OUTLINE Float CrossBehind(const WeaponShape& shape, const WeaponGoal& goal,
                                const Vec3& offset, const Float& wanted, const Mask& acts,
                                Slice slice) {
  const Vec3 way = NormalizedOr(Reject(offset, Splat(shape.left)), Splat(shape.forward));
  const Float behind = -Dot(way, Splat(shape.forward));
  const Float last = Load(goal.behind_pitch, slice);
  const Float dt = Load(goal.dt, slice);
  const Float lag = Min(Abs(last - wanted) - dt * kCrossingSpeed, behind * (3 * shape.max_pitch));
  const Float pitch = Select((last < kNotBehind) & (dt > 0.0F) & (lag > 0.0F),
                             wanted + FlipSign(lag, last - wanted), wanted);
  Store(Select(acts & (behind > 0.0F), pitch, kNotBehind), goal.behind_pitch, slice);
  return pitch;
}

// What the first step leaves for the later ones, in one slice.
struct Orbit {
  Mask acts;
  Float incoming_heading;
  Sighting sighting;
  Quat other_hand;  // Its rotation as seen from the holding hand, before either moves.
};

// Sets `hand` to where the holding hand goes when the weapon orbits the pivot, and turns the head.
SINEW_INLINE Orbit PlanOrbit(const WeaponShape& shape, const WeaponGoal& goal, const Pose& pose,
                             const Mask& wanted, TargetRows& hand) {
  Vec3 pivot = {0.0F, 0.0F, 0.0F};
  for (const BonePath& path : shape.pivots) pivot = pivot + EndPosition(pose, path);
  pivot = pivot * (1.0F / static_cast<float>(shape.pivots.size()));

  const Barrel barrel = FindBarrel(shape, pose);
  const Mask acts = wanted & !(Length(barrel.direction) == 0.0F);
  const Vec3 target = Load(goal.target.position, pose.slice);
  Sighting sighting = SightFrom(shape, barrel, pivot, target, barrel.attitude.heading);
  sighting.attitude.pitch =
      CrossBehind(shape, goal, target - pivot, sighting.attitude.pitch, acts, pose.slice);
  const Quat turn = TurnBetween(shape, barrel.attitude, sighting.attitude);
  const Quat rotation = EndRotation(pose, shape.to_hand);
  Store(pivot + Rotate(turn, barrel.hand - pivot), hand.position, pose.slice);
  Store(turn * rotation, hand.rotation, pose.slice);
  if (!shape.head.empty()) TurnHead(shape, pose, turn, acts);
  return {acts, barrel.attitude.heading, sighting,
          shape.grip ? Inverse(rotation) * EndRotation(pose, shape.grip->to_hand) : NoRotation()};
}

// Gives the holding hand a `turn` in character space. The barrel's direction is exact under any
// scales above it. Returns where the joint's limits held it.
SINEW_OUTLINE Mask TurnWrist(const WeaponShape& shape, const Pose& pose, const Vec3& direction,
                             const Quat& turn, const Mask& lanes) {
  const BoneSpan above = BoneSpan(shape.to_hand).first(shape.to_hand.size() - 1);
  const auto in_parent = [&](const Vec3& first, const Vec3& second) HWY_ATTR {
    const Vec3 along = NormalizedOr(VectorInto(pose, above, first), first);
    return Basis{along, UnitCross(along, NormalizedOr(VectorInto(pose, above, second), second))};
  };
  const Vec3 across = AnyPerpendicular(direction);
  const Quat local = RotationBetween(in_parent(direction, across),
                                     in_parent(Rotate(turn, direction), Rotate(turn, across)));
  const Joint& wrist = shape.arm.tip;
  const Quat now = Rotation(pose, wrist.bone);
  const Constrained legal = Constrain(wrist, NearestSign(Normalized(local * now), now));
  SetRotation(pose, wrist.bone, Select(lanes, legal.rotation, now));
  return legal.clamped & lanes;
}

// An arm that is too short, or is limited, leaves the hand off its orbit and the ray off the
// target. The wrist makes that up. Returns where a limit kept the ray off.
SINEW_INLINE Mask AimFromWrist(const WeaponShape& shape, const Pose& pose, const Vec3& target,
                               const Orbit& orbit) {
  Mask clamped = orbit.sighting.clamped;
  Mask unsettled = orbit.acts;
  for (int pass = 0; pass < kWristPasses; ++pass) {
    const Barrel barrel = FindBarrel(shape, pose);
    const Sighting own = SightFrom(shape, barrel, barrel.hand, target, orbit.incoming_heading);
    // No ray meets a target behind the muzzle, and the wrist may disagree with the pivot on which
    // way is better. There its say fades out.
    const Vec3 ahead = NormalizedOr(Reject(barrel.direction, Splat(shape.left)), barrel.direction);
    const Float fade = kWristFade * Length(barrel.muzzle - barrel.hand);
    const Float say = Clamp(1.0F + Dot(target - barrel.muzzle, ahead) / fade, 0.0F, 1.0F);
    const Attitude wanted = {Lerp(orbit.sighting.attitude.pitch, own.attitude.pitch, say),
                             Lerp(orbit.sighting.attitude.heading, own.attitude.heading, say)};
    clamped = Select(unsettled & (say == 1.0F), own.clamped, clamped);
    unsettled = unsettled & (Max(Abs(wanted.pitch - barrel.attitude.pitch),
                                 Abs(wanted.heading - barrel.attitude.heading)) > kWristTolerance);
    if (!Any(unsettled)) break;
    const Mask held = TurnWrist(shape, pose, barrel.direction,
                                TurnBetween(shape, barrel.attitude, wanted), unsettled);
    clamped = clamped | held;
    unsettled = unsettled & !held;
  }
  return clamped & orbit.acts;
}

// Sets `hand` to the foregrip, as the solved holding hand carries it.
SINEW_INLINE void PlanGrip(const WeaponShape& shape, const Pose& pose, const Orbit& orbit,
                           TargetRows& hand) {
  const WeaponShape::Grip& grip = *shape.grip;
  Store(PointOutOf(pose, shape.to_hand, EndPosition(pose, grip.foregrip)), hand.position,
        pose.slice);
  Store(grip.match_rotation ? RotationOutOf(pose, shape.to_hand, EndRotation(pose, grip.foregrip))
                            : EndRotation(pose, shape.to_hand) * orbit.other_hand,
        hand.rotation, pose.slice);
}

// Both arms are solved in full and only then blended, so that part weight lies between the incoming
// pose and the aimed one.
SINEW_INLINE void BlendArms(const WeaponShape& shape, const Pose& pose,
                            std::span<const Rows<Quatf>> incoming, const Float& weight) {
  for (size_t i = 0; i < shape.turned.size(); ++i) {
    const Joint& joint = shape.turned[i];
    SetRotation(
        pose, joint.bone,
        BlendJoint(joint, Load(incoming[i], pose.slice), Rotation(pose, joint.bone), weight));
  }
}

WeaponEnding SolveWeaponAimLanes(const WeaponShape& shape, const WeaponGoal& goal,
                                 const PoseView& view, std::span<Rows<Quatf>> incoming) {
  for (size_t i = 0; i < incoming.size(); ++i) incoming[i] = view.rotation(shape.turned[i].bone);
  WeaponEnding ending;
  TargetRows hand = {};
  Rows<float> in_full;
  in_full.Fill(1);

  std::array<Orbit, kSlices.size()> orbits;
  for (const Slice slice : kSlices) {
    Orbit& orbit = orbits[slice.first_lane / kSliceLanes];
    orbit.acts = Load(goal.target.is.filled, slice) & (Load(goal.weight, slice) > 0.0F);
    if (!Any(orbit.acts)) {
      Store(Float(kNotBehind), goal.behind_pitch, slice);
      continue;
    }
    orbit = PlanOrbit(shape, goal, {view, slice}, orbit.acts, hand);
    hand.is.filled |= ToLanes(orbit.acts, slice);
    ending.too_near |= ToLanes(orbit.acts & orbit.sighting.too_near, slice);
  }
  hand.is.has_rotation = hand.is.filled;
  ending.aim_clamped = SolveLimb(shape.arm, {hand, goal.holding_pole, in_full}, view);

  for (const Slice slice : kSlices) {
    const Orbit& orbit = orbits[slice.first_lane / kSliceLanes];
    if (!Any(orbit.acts)) continue;
    const Pose pose = {view, slice};
    ending.aim_clamped |=
        ToLanes(AimFromWrist(shape, pose, Load(goal.target.position, slice), orbit), slice);
    if (shape.grip) PlanGrip(shape, pose, orbit, hand);
  }
  if (shape.grip) {
    ending.grip_clamped = SolveLimb(shape.grip->arm, {hand, goal.other_pole, in_full}, view);
  }

  for (const Slice slice : kSlices) {
    const Float weight = Select(Load(hand.is.filled, slice), Load(goal.weight, slice), 0.0F);
    if (Any((weight > 0.0F) & (weight < 1.0F))) BlendArms(shape, {view, slice}, incoming, weight);
  }
  return ending;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SolveWeaponAim, 4);

}  // namespace sinew
#endif
