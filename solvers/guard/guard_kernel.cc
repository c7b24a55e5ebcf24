#include "solvers/guard/guard_kernel.h"

#include <cassert>

#define HWY_TARGET_INCLUDE "solvers/guard/guard_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/skeleton/rotation_range-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

constexpr float kDegreesPerRadian = 180 / kPi;

// Unlike the arc cosine of their product, it is exact for small angles.
SINEW_INLINE Float AngleBetween(const Quat& a, const Quat& b) {
  const Quat turn = Inverse(a) * b;
  return 2.0F * Atan2(Length(turn.v), Abs(turn.w));
}

// At most `angle` along the straight line between two rotations' parts. The shortest arc can leave
// the range, as it would to take a hinge from one stop to the other.
SINEW_OUTLINE Quat StepWithin(const RotationRange& range, const Quat& from, const Quat& to,
                              const Float& angle) {
  const Vec3 start = ToParts(range, from);
  Vec3 way = ToParts(range, to) - start;
  if (range.twists_freely()) way.z = WrapAngle(way.z);
  // The bone turns no faster than its swing and its twist together.
  return FromParts(range, start + way * Min(angle / (SwingOf(way) + Abs(way.z)), 1.0F));
}

// Notes which of `lanes` are `past` a limit, and returns whether any is.
template <typename Value>
SINEW_INLINE bool MarkViolations(const Mask& past, LaneMask lanes, Slice slice,
                                 RuleResult<Value>& out) {
  const LaneMask violated = ToLanes(past, slice) & lanes;
  out.violated |= violated;
  return violated.any();
}

// The same for lanes that are `behind`.
template <typename Value>
SINEW_INLINE bool MarkLagging(const Mask& behind, LaneMask lanes, Slice slice,
                              RuleResult<Value>& out) {
  const LaneMask lagging = ToLanes(behind, slice) & lanes;
  out.lagging |= lagging;
  return lagging.any();
}

template <typename Value>
SINEW_INLINE void RecordTimeSpent(const SpeedLimit<Value>& limit, const Float& move, Slice slice) {
  Store(Max(move * (1 / limit.rate), Load(limit.spent, slice)), limit.spent, slice);
}

void CheckBoxRangeLanes(const BoxRange& box, const Rows<Vec3f>& rows, LaneMask lanes,
                        RuleResult<Vec3f>& out) {
  out.violated = {};
  for (const Slice slice : kSlices) {
    const Vec3 given = Load(rows, slice);
    const Vec3 legal = ClampEach(given, box.low, box.high);
    const Vec3 past = given - legal;
    const Float worst = Max(Max(Abs(past.x), Abs(past.y)), Abs(past.z));
    if (!MarkViolations(worst > box.tolerance, lanes, slice, out)) continue;
    Store(worst, out.amount, slice);
    Store(legal, out.legal, slice);
  }
}

void CheckJointRangeLanes(const RotationRange& range, float tolerance, const Rows<Quatf>& rows,
                          LaneMask lanes, RuleResult<Quatf>& out) {
  out.violated = {};
  for (const Slice slice : kSlices) {
    const Quat given = Load(rows, slice);
    const Vec3 parts = ToParts(range, given);
    const Vec3 limited = LimitParts(range, parts);
    const Vec3 past = parts - limited;
    if (!MarkViolations(Dot(past, past) > tolerance * tolerance, lanes, slice, out)) continue;
    const Quat legal = NearestSign(FromParts(range, limited), given);
    Store(AngleBetween(legal, given) * kDegreesPerRadian, out.amount, slice);
    Store(legal, out.legal, slice);
  }
}

void CheckTurnSpeedLanes(const SpeedLimit<Quatf>& limit, const Easing& easing,
                         const RotationRange* within, const Rows<Quatf>& rows, LaneMask lanes,
                         RuleResult<Quatf>& out) {
  assert(limit.rate > 0 && "a bone without a speed limit is not checked");
  out.violated = out.lagging = {};
  for (const Slice slice : kSlices) {
    const Quat given = Load(rows, slice);
    const Quat from = Load(limit.from, slice);
    const Float allowed = Load(limit.seconds, slice) * limit.rate;
    const Float angle = AngleBetween(from, given);
    RecordTimeSpent(limit, angle, slice);
    const Float step =
        Select(Load(easing.lanes, slice), Min(allowed, Load(easing.radians, slice)), allowed);
    if (!MarkLagging(angle > step, lanes, slice, out)) continue;
    MarkViolations(angle > allowed + limit.tolerance, lanes, slice, out);
    const Quat stepped = within != nullptr ? StepWithin(*within, from, given, step)
                                           : Slerp(from, given, step / angle);
    Store((angle - allowed) * kDegreesPerRadian, out.amount, slice);
    Store(Select(step > 0.0F, NearestSign(stepped, given), from), out.legal, slice);
  }
}

SINEW_INLINE void CheckWithinSphere(const Vec3& centre, const Float& radius, float tolerance,
                                    const Vec3& given, LaneMask lanes, Slice slice,
                                    RuleResult<Vec3f>& out) {
  const Vec3 offset = given - centre;
  const Float distance = Length(offset);
  if (!MarkLagging(distance > radius, lanes, slice, out)) return;
  MarkViolations(distance > radius + tolerance, lanes, slice, out);
  Store(distance - radius, out.amount, slice);
  Store(centre + offset * (radius / distance), out.legal, slice);
}

void CheckTargetSpeedLanes(const SpeedLimit<Vec3f>& limit, const Rows<Vec3f>& given, LaneMask lanes,
                           RuleResult<Vec3f>& out) {
  assert(limit.rate > 0 && "a target without a speed limit is not checked");
  out.violated = out.lagging = {};
  for (const Slice slice : kSlices) {
    const Vec3 from = Load(limit.from, slice);
    const Vec3 to = Load(given, slice);
    RecordTimeSpent(limit, Length(to - from), slice);
    CheckWithinSphere(from, Load(limit.seconds, slice) * limit.rate, limit.tolerance, to, lanes,
                      slice, out);
  }
}

void CheckTargetDistanceLanes(const Rows<float>& most, float tolerance, const Rows<Vec3f>& given,
                              LaneMask lanes, RuleResult<Vec3f>& out) {
  out.violated = out.lagging = {};
  for (const Slice slice : kSlices) {
    CheckWithinSphere(Splat(Vec3f{}), Load(most, slice), tolerance, Load(given, slice), lanes,
                      slice, out);
  }
}

LaneMask MeasureOffsetLanes(const Rows<Vec3f>& origin, const Rows<Vec3f>& point, Rows<Vec3f>& out) {
  LaneMask finite;
  for (const Slice slice : kSlices) {
    const Vec3 offset = Load(point, slice) - Load(origin, slice);
    Store(offset, out, slice);
    // With room for the difference of two.
    finite |= ToLanes(Dot(offset, offset) < 1e37F, slice);
  }
  return finite;
}

void TurnTowardLanes(const Rows<Quatf>& to, const Rows<float>& share, Rows<Quatf>& values) {
  for (const Slice slice : kSlices) {
    Store(Blend(Load(values, slice), Load(to, slice), Load(share, slice)), values, slice);
  }
}

void ShiftTowardLanes(const Rows<Vec3f>& to, const Rows<float>& shares, Rows<Vec3f>& values) {
  for (const Slice slice : kSlices) {
    const Vec3 from = Load(values, slice);
    const Vec3 goal = Load(to, slice);
    const Float share = Load(shares, slice);
    Store(Select(share < 1.0F, from + (goal - from) * share, goal), values, slice);
  }
}

void MeasurePartsLanes(const RotationRange& range, const Rows<Quatf>& rotations, Rows<Vec3f>& out) {
  for (const Slice slice : kSlices) Store(ToParts(range, Load(rotations, slice)), out, slice);
}

void MeasureTurnLanes(const Rows<Quatf>& from, const Rows<Quatf>& to, Rows<float>& out) {
  for (const Slice slice : kSlices) {
    Store(AngleBetween(Load(from, slice), Load(to, slice)), out, slice);
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(CheckBoxRange, 4);
SINEW_EXPORT_KERNEL(CheckJointRange, 5);
SINEW_EXPORT_KERNEL(CheckTurnSpeed, 6);
SINEW_EXPORT_KERNEL(CheckTargetSpeed, 4);
SINEW_EXPORT_KERNEL(CheckTargetDistance, 5);
SINEW_EXPORT_KERNEL(MeasureOffset, 3);
SINEW_EXPORT_KERNEL(TurnToward, 3);
SINEW_EXPORT_KERNEL(ShiftToward, 3);
SINEW_EXPORT_KERNEL(MeasureParts, 3);
SINEW_EXPORT_KERNEL(MeasureTurn, 3);

}  // namespace sinew
#endif
