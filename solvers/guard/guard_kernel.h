// The guard's rules, on lanes. Each judges one value, and changes nothing.
#pragma once

#include "solvers/math/rows.h"
#include "solvers/skeleton/rotation_range.h"

namespace sinew {

// Only the lanes that broke the rule hold numbers.
template <typename Value>
struct Verdict {
  LaneMask broken;
  Rows<float> amount;  // How far past the limit: a length, or degrees.
  Rows<Value> legal;
};

struct BoxRange {
  Vec3f low;
  Vec3f high;
  float tolerance = 0;
};

// How far a value may have moved from `from`: `rate` * `seconds`.
template <typename Value>
struct Allowance {
  const Rows<Value>& from;
  const Rows<float>& seconds;
  Rows<float>& spent;  // It is raised to the seconds that the move takes at `rate`.
  float rate;
  float tolerance;
};

// Each judges `lanes` of `given`. Angles are in radians.
void JudgeBox(const BoxRange& box, const Rows<Vec3f>& given, LaneMask lanes, Verdict<Vec3f>& out);
void JudgeJoint(const RotationRange& range, float tolerance, const Rows<Quatf>& given,
                LaneMask lanes, Verdict<Quatf>& out);
// A lane whose `from` is all zeros passes. With a range, which both ends should be in, the legal
// rotation is in it too.
void JudgeTurn(const Allowance<Quatf>& allowance, const RotationRange* within,
               const Rows<Quatf>& given, LaneMask lanes, Verdict<Quatf>& out);
void JudgeMove(const Allowance<Vec3f>& allowance, const Rows<Vec3f>& given, LaneMask lanes,
               Verdict<Vec3f>& out);
void JudgeDistance(float most, float tolerance, const Rows<Vec3f>& given, LaneMask lanes,
                   Verdict<Vec3f>& out);

// `point` - `origin`. Returns the lanes in which floats can hold its length.
LaneMask MeasureOffset(const Rows<Vec3f>& origin, const Rows<Vec3f>& point, Rows<Vec3f>& out);

// What the rules measure, for fitting them. A twist is within half a turn of its range's middle.
void MeasureParts(const RotationRange& range, const Rows<Quatf>& rotations, Rows<Vec3f>& out);
void MeasureTurn(const Rows<Quatf>& from, const Rows<Quatf>& to, Rows<float>& out);

}  // namespace sinew
