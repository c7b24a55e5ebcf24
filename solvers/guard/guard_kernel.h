// The guard's rules, on lanes. Each checks one value and gives a legal value in its place, without
// changing the pose. A translation or a scale is clamped to a box, and a target to a sphere. A
// rotation is split by swing-twist decomposition, and its bend, side and twist are clamped. A
// rotation that changes too fast is advanced only as far as its speed limit allows: along a
// straight line in those three angles if the bone has a range, and otherwise by slerp.
#pragma once

#include "solvers/math/rows.h"
#include "solvers/skeleton/rotation_range.h"

namespace sinew {

template <typename Value>
struct RuleResult {
  LaneMask violated;
  // After a check of speed, the lanes that cannot get there in time, if only by the tolerance.
  LaneMask lagging;
  // Only those lanes hold numbers.
  Rows<float> amount;  // How far past the limit: a length, or degrees.
  Rows<Value> legal;
};

struct BoxRange {
  Vec3f low;
  Vec3f high;
  float tolerance = 0;
};

// How far a value may have moved from `from`: `rate` * `seconds`. `from` follows the value at that
// rate and no faster, so the tolerance is a lead that the value may have, and does not add up.
template <typename Value>
struct SpeedLimit {
  const Rows<Value>& from;
  const Rows<float>& seconds;
  Rows<float>& spent;  // It is raised to the seconds that the move takes at `rate`.
  float rate;
  float tolerance;
};

// The lanes in which a correction may turn only so far, whatever time they have saved up.
struct Easing {
  LaneMask lanes;
  const Rows<float>& radians;
};

// Each checks `lanes` of `given`. Angles are in radians.
void CheckBoxRange(const BoxRange& box, const Rows<Vec3f>& given, LaneMask lanes,
                   RuleResult<Vec3f>& out);
void CheckJointRange(const RotationRange& range, float tolerance, const Rows<Quatf>& given,
                     LaneMask lanes, RuleResult<Quatf>& out);
// A lane whose `from` is all zeros passes. With a range, which both ends should be in, the legal
// rotation is in it too.
void CheckTurnSpeed(const SpeedLimit<Quatf>& limit, const Easing& easing,
                    const RotationRange* within, const Rows<Quatf>& given, LaneMask lanes,
                    RuleResult<Quatf>& out);
void CheckTargetSpeed(const SpeedLimit<Vec3f>& limit, const Rows<Vec3f>& given, LaneMask lanes,
                      RuleResult<Vec3f>& out);
void CheckTargetDistance(const Rows<float>& most, float tolerance, const Rows<Vec3f>& given,
                         LaneMask lanes, RuleResult<Vec3f>& out);

// `point` - `origin`. Returns the lanes in which floats can hold its length.
LaneMask MeasureOffset(const Rows<Vec3f>& origin, const Rows<Vec3f>& point, Rows<Vec3f>& out);

// Takes each of `values` its `share` of the way to `to`. At 1 it gets the very bits.
void TurnToward(const Rows<Quatf>& to, const Rows<float>& share, Rows<Quatf>& values);
void ShiftToward(const Rows<Vec3f>& to, const Rows<float>& share, Rows<Vec3f>& values);

// What the rules measure, for learning their limits. A twist is within half a turn of its range's
// middle.
void MeasureParts(const RotationRange& range, const Rows<Quatf>& rotations, Rows<Vec3f>& out);
void MeasureTurn(const Rows<Quatf>& from, const Rows<Quatf>& to, Rows<float>& out);

}  // namespace sinew
