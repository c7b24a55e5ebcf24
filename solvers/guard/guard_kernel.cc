#include "solvers/guard/guard_kernel.h"

#undef HWY_TARGET_INCLUDE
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
  return FromParts(range, start + way * (angle / (SwingOf(way) + Abs(way.z))));
}

// Notes which of `lanes` are `past` a limit, and returns whether any is.
template <typename Value>
SINEW_INLINE bool Convict(const Mask& past, LaneMask lanes, Slice slice, Verdict<Value>& out) {
  const LaneMask broken = ToLanes(past, slice) & lanes;
  out.broken |= broken;
  return broken.any();
}

template <typename Value>
SINEW_INLINE void Spend(const Allowance<Value>& allowance, const Float& move, Slice slice) {
  Store(Max(move * (1 / allowance.rate), Load(allowance.spent, slice)), allowance.spent, slice);
}

void JudgeBoxLanes(const BoxRange& box, const Rows<Vec3f>& rows, LaneMask lanes,
                   Verdict<Vec3f>& out) {
  out.broken = {};
  for (const Slice slice : kSlices) {
    const Vec3 given = Load(rows, slice);
    const Vec3 legal = ClampEach(given, box.low, box.high);
    const Vec3 past = given - legal;
    const Float worst = Max(Max(Abs(past.x), Abs(past.y)), Abs(past.z));
    if (!Convict(worst > box.tolerance, lanes, slice, out)) continue;
    Store(worst, out.amount, slice);
    Store(legal, out.legal, slice);
  }
}

void JudgeJointLanes(const RotationRange& range, float tolerance, const Rows<Quatf>& rows,
                     LaneMask lanes, Verdict<Quatf>& out) {
  out.broken = {};
  for (const Slice slice : kSlices) {
    const Quat given = Load(rows, slice);
    const Vec3 parts = ToParts(range, given);
    const Vec3 limited = LimitParts(range, parts);
    const Vec3 past = parts - limited;
    if (!Convict(Dot(past, past) > tolerance * tolerance, lanes, slice, out)) continue;
    const Quat legal = NearestSign(FromParts(range, limited), given);
    Store(AngleBetween(legal, given) * kDegreesPerRadian, out.amount, slice);
    Store(legal, out.legal, slice);
  }
}

void JudgeTurnLanes(const Allowance<Quatf>& allowance, const RotationRange* within,
                    const Rows<Quatf>& rows, LaneMask lanes, Verdict<Quatf>& out) {
  out.broken = {};
  for (const Slice slice : kSlices) {
    const Quat given = Load(rows, slice);
    const Quat from = Load(allowance.from, slice);
    const Float allowed = Load(allowance.seconds, slice) * allowance.rate;
    const Float angle = AngleBetween(from, given);
    Spend(allowance, angle, slice);
    if (!Convict(angle > allowed + allowance.tolerance, lanes, slice, out)) continue;
    const Quat stepped = within != nullptr ? StepWithin(*within, from, given, allowed)
                                           : Slerp(from, given, allowed / angle);
    Store((angle - allowed) * kDegreesPerRadian, out.amount, slice);
    Store(Select(allowed > 0.0F, NearestSign(stepped, given), from), out.legal, slice);
  }
}

SINEW_INLINE void JudgeBall(const Vec3& centre, const Float& radius, float tolerance,
                            const Vec3& given, LaneMask lanes, Slice slice, Verdict<Vec3f>& out) {
  const Vec3 offset = given - centre;
  const Float distance = Length(offset);
  if (!Convict(distance > radius + tolerance, lanes, slice, out)) return;
  Store(distance - radius, out.amount, slice);
  Store(centre + offset * (radius / distance), out.legal, slice);
}

void JudgeMoveLanes(const Allowance<Vec3f>& allowance, const Rows<Vec3f>& given, LaneMask lanes,
                    Verdict<Vec3f>& out) {
  out.broken = {};
  for (const Slice slice : kSlices) {
    const Vec3 from = Load(allowance.from, slice);
    const Vec3 to = Load(given, slice);
    Spend(allowance, Length(to - from), slice);
    JudgeBall(from, Load(allowance.seconds, slice) * allowance.rate, allowance.tolerance, to, lanes,
              slice, out);
  }
}

void JudgeDistanceLanes(float most, float tolerance, const Rows<Vec3f>& given, LaneMask lanes,
                        Verdict<Vec3f>& out) {
  out.broken = {};
  for (const Slice slice : kSlices) {
    JudgeBall(Splat(Vec3f{}), most, tolerance, Load(given, slice), lanes, slice, out);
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

HWY_EXPORT(JudgeBoxLanes);
HWY_EXPORT(JudgeJointLanes);
HWY_EXPORT(JudgeTurnLanes);
HWY_EXPORT(JudgeMoveLanes);
HWY_EXPORT(JudgeDistanceLanes);
HWY_EXPORT(MeasureOffsetLanes);
HWY_EXPORT(MeasurePartsLanes);
HWY_EXPORT(MeasureTurnLanes);

void JudgeBox(const BoxRange& box, const Rows<Vec3f>& given, LaneMask lanes, Verdict<Vec3f>& out) {
  HWY_DYNAMIC_DISPATCH(JudgeBoxLanes)(box, given, lanes, out);
}

void JudgeJoint(const RotationRange& range, float tolerance, const Rows<Quatf>& given,
                LaneMask lanes, Verdict<Quatf>& out) {
  HWY_DYNAMIC_DISPATCH(JudgeJointLanes)(range, tolerance, given, lanes, out);
}

void JudgeTurn(const Allowance<Quatf>& allowance, const RotationRange* within,
               const Rows<Quatf>& given, LaneMask lanes, Verdict<Quatf>& out) {
  HWY_DYNAMIC_DISPATCH(JudgeTurnLanes)(allowance, within, given, lanes, out);
}

void JudgeMove(const Allowance<Vec3f>& allowance, const Rows<Vec3f>& given, LaneMask lanes,
               Verdict<Vec3f>& out) {
  HWY_DYNAMIC_DISPATCH(JudgeMoveLanes)(allowance, given, lanes, out);
}

void JudgeDistance(float most, float tolerance, const Rows<Vec3f>& given, LaneMask lanes,
                   Verdict<Vec3f>& out) {
  HWY_DYNAMIC_DISPATCH(JudgeDistanceLanes)(most, tolerance, given, lanes, out);
}

LaneMask MeasureOffset(const Rows<Vec3f>& origin, const Rows<Vec3f>& point, Rows<Vec3f>& out) {
  return HWY_DYNAMIC_DISPATCH(MeasureOffsetLanes)(origin, point, out);
}

void MeasureParts(const RotationRange& range, const Rows<Quatf>& rotations, Rows<Vec3f>& out) {
  HWY_DYNAMIC_DISPATCH(MeasurePartsLanes)(range, rotations, out);
}

void MeasureTurn(const Rows<Quatf>& from, const Rows<Quatf>& to, Rows<float>& out) {
  HWY_DYNAMIC_DISPATCH(MeasureTurnLanes)(from, to, out);
}

}  // namespace sinew
#endif
