#include "solvers/ik/grounding/body_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/grounding/body_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/grounding/pelvis-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Lengths are parts of a leg's length, and times are seconds.

// A swinging foot that is raised toward the pelvis gains no more than this part of its spare lift.
constexpr float kRaisingShare = 0.6F;
// A swinging foot that reaches down by this much straightens its knee gently, over a last part of
// its span that grows with its lift.
constexpr float kReachingDown = 0.2F;
constexpr float kSoftSpanPerLift = 3;
constexpr float kSoftestSpan = 0.25F;

// How the ground under the feet rises along the level, by least squares. Feet in a line give the
// slope along that line.
SINEW_INLINE Vec3 FitSlope(const GroundedBody& body, std::span<const FootRows> feet, Slice slice) {
  Float total = 1e-20F;
  Vec3 centre = NoVector();
  Float mean_rise = 0.0F;
  for (const FootRows& foot : feet) {
    const Float say = 1.0F - Load(foot.pull, slice);
    total = total + say;
    centre = centre + Load(foot.sole[kHeel].place, slice) * say;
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
    const Vec3 offset = Load(foot.sole[kHeel].place, slice) - centre * (1.0F / total);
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

// Feet take a step faster than a body should pitch.
SINEW_INLINE Vec3 EaseSlope(const GroundedBody& body, const Vec3& wanted, const BodyTick& tick,
                            Slice slice) {
  if (body.half_life_seconds == 0) return wanted;
  const FootRows& foot = tick.feet.front();
  const Float dt = Load(tick.dt, slice);
  const Vec3 last = Level(body, CarryVector(foot, *tick.memory.slope, slice));
  const Vec3 speed = SpringSpeed(
      body, wanted - last, Level(body, CarryVector(foot, *tick.memory.slope_speed, slice)), dt);
  const Mask rests = Load(tick.rows.fresh, slice) |
                     (Length(wanted - last) + Length(speed) * body.half_life_seconds < kNegligible);
  const Vec3 slope = Select(rests, wanted, last + speed * dt);
  StoreIn(Load(tick.lanes, slice), slope, *tick.memory.slope, slice);
  StoreIn(Load(tick.lanes, slice), Select(rests, NoVector(), speed), *tick.memory.slope_speed,
          slice);
  return slope;
}

SINEW_OUTLINE void MovePelvis(const GroundedBody& body, const BodyTick& tick, const Vec3& by,
                              const Mask& lanes, Slice slice) {
  const BoneSpan above = BoneSpan(body.to_pelvis).first(body.to_pelvis.size() - 1);
  const Vec3 local = VectorInto({tick.pose, slice}, above, by * Load(tick.weight, slice));
  StoreIn(lanes, Load(tick.translation, slice) + local, tick.translation, slice);
}

LaneMask TiltBodyLanes(const GroundedBody& body, const BodyTick& tick) {
  LaneMask moved;
  const BoneSpan above = BoneSpan(body.to_pelvis).first(body.to_pelvis.size() - 1);
  for (const Slice slice : kSlices) {
    const Pose pose = {tick.pose, slice};
    const Vec3 up = Splat(body.up);
    const Vec3 slope = EaseSlope(body, FitSlope(body, tick.feet, slice), tick, slice);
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

// `value`, but never more than `most` in size, and with no corner on the way.
SINEW_INLINE Float Saturate(const Float& value, const Float& most) {
  const Float ratio = value / Max(most, 1e-20F);
  const Float square = Min(ratio * ratio, 1e12F);
  return Clamp(value / Sqrt(Sqrt(1.0F + square * square)), -most, most);
}

// The span of a leg whose goal is `distance` away. Over the last `zone` before `longest` and as far
// beyond, its slack falls as a square, so its knee straightens at a steady rate.
SINEW_INLINE Float SoftSpan(const Float& longest, const Float& distance, const Float& zone) {
  const Float slack = Max(longest + zone - distance, 0.0F);
  return Select(slack < 2.0F * zone, longest - slack * slack / (4.0F * zone), longest);
}

// A foot that is high in its swing need not follow the ground. It stays with the pelvis as it was
// animated, as far as its spare lift allows. A foot that is out of reach gives way, upward if it
// can, since that keeps it out of the ground and does not slide.
SINEW_OUTLINE void FitGoal(const GroundedBody& body, const Float& drop, const Float& walking,
                           const LegRows& leg, FootRows& foot, Slice slice) {
  const Vec3 up = Splat(body.up);
  const Vec3 hip = Load(leg.hip, slice) - up * drop;
  Vec3 to_hip = hip - Load(foot.ankle, slice);
  const Float apart = Load(foot.rise, slice) + drop;
  const Float lowered =
      Saturate(apart, Load(foot.spare_lift, slice) * Select(apart > 0.0F, 1.0F, kRaisingShare));
  to_hip = to_hip + up * lowered;

  const Float longest = Load(leg.span, slice);
  const Float reaches_down = walking * Clamp(-apart / (longest * kReachingDown), 0.0F, 1.0F);
  const Float zone = Clamp(Load(foot.lift, slice) * kSoftSpanPerLift, 0.0F, longest * kSoftestSpan);
  const Float span = SoftSpan(longest, Length(to_hip), zone * reaches_down);
  const Float excess = Max(Length(to_hip) - span, 0.0F);
  const Float aside = Length(Level(body, to_hip));
  const Float height = Dot(to_hip, up) - Sqrt(Max((span - aside) * (span + aside), 0.0F));
  const Float lifted = Clamp(height, 0.0F, 2.0F * excess);
  to_hip = to_hip - up * lifted;
  const Float distance = Max(Length(to_hip), 1e-20F);
  const Float fitted = Clamp(distance, Load(leg.least_span, slice), span);
  to_hip = to_hip * (fitted / distance);
  const Mask changes = (Abs(lowered) + excess + Abs(fitted - distance) > span * 1e-6F) &
                       (Load(foot.pull, slice) == 0.0F);
  StoreIn(changes, hip - to_hip, foot.ankle, slice);
  Store(Select(changes & (Load(leg.trails, slice) > 0.0F), lifted, 0.0F), foot.lifted_off, slice);
}

LaneMask SinkBodyLanes(const GroundedBody& body, const BodyTick& tick) {
  LaneMask moved;
  for (const Slice slice : kSlices) {
    // A pose whose floor is not at height 0 goes as far toward it as the ground asks.
    const Float to_zero = -Load(tick.feet.front().floor, slice);
    Float raised = Max(to_zero, 0.0F);
    for (const FootRows& foot : tick.feet) raised = Min(raised, Load(foot.rise, slice));
    raised = Max(raised, Min(to_zero, 0.0F));

    const Needs needs = AskFeet(body, raised, tick, slice);
    const Float drop =
        (body.half_life_seconds > 0 ? EaseDrop(body, needs, tick, slice) : needs.easy) - raised;
    for (size_t i = 0; i < tick.feet.size(); ++i) {
      FitGoal(body, drop, WalkingShare(tick, slice), tick.legs[i], tick.feet[i], slice);
    }
    const Float weight = Load(tick.weight, slice);
    const Mask lanes = (weight > 0.0F) & !(drop == 0.0F);
    MovePelvis(body, tick, Splat(body.up) * -drop, lanes, slice);
    Store(Select(lanes, drop * weight, 0.0F), tick.rows.drop, slice);
    moved |= ToLanes(lanes, slice);
  }
  return moved;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(FindFlight, 3);
SINEW_EXPORT_KERNEL(TiltBody, 2);
SINEW_EXPORT_KERNEL(SinkBody, 2);

}  // namespace sinew
#endif
