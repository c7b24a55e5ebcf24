// Bends a limb's middle joint until its two bones span a distance, on lanes.
#if defined(SINEW_IK_LIMB_ELBOW_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LIMB_ELBOW_INL_H_
#undef SINEW_IK_LIMB_ELBOW_INL_H_
#else
#define SINEW_IK_LIMB_ELBOW_INL_H_
#endif

#include "solvers/ik/limb/limb_kernel.h"
#include "solvers/skeleton/joint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// The two bones, in the space of the middle joint's parent.
struct Elbow {
  Quat rotation;  // The middle joint's.
  Vec3 upper;     // From the root to the middle joint.
  Vec3 lower;     // From there to the tip.
};

// The same after bending, with the axis that it is now bent anticlockwise about.
struct Bend {
  Elbow elbow;
  Vec3 axis;
  Mask clamped;
};

// The bones, and the distance that they should span, as seen along a bend axis.
struct Triangle {
  Float upper;
  Float lower;
  Float span;
};

// The cosine and sine of half an angle, times some positive number.
struct HalfAngle {
  Float cosine;
  Float sine;
};

// How far the limb should span for a target `distance` away.
SINEW_INLINE Float SoftenedSpan(const Elbow& elbow, const Float& distance, float softness) {
  if (softness == 0) return distance;
  // The slack falls as a square, so the joint's angle falls at a steady rate. It is straight once
  // the target is as far beyond the reach as the soft zone is long.
  const Float reach = Length(elbow.upper) + Length(elbow.lower);
  const Float zone = reach * softness;
  const Float left = Max(reach + zone - distance, 0.0F);
  const Float soft = reach - left * left / (4.0F * zone);
  const Float span_as_it_came = Min(Length(elbow.upper + elbow.lower), distance);
  return Select(distance > reach - zone, Max(span_as_it_came, soft), distance);
}

// The law of cosines in half angles, which stays exact at full reach and fully folded.
SINEW_INLINE HalfAngle BendToSpan(const Triangle& sides) {
  const Float& across = sides.span;
  const Float longest = sides.upper + sides.lower;
  const Float shortest = Abs(sides.upper - sides.lower);
  // A slack of a few float steps is rounding, which the square root would turn into a visible bend.
  const Float slack = Select(across > longest * (1 - 5e-7F), 0.0F, longest - across);
  return {Sqrt(Max((across - shortest) * (across + shortest), 0.0F)),
          Sqrt(slack * (longest + across))};
}

SINEW_INLINE Triangle SeenAlong(const Vec3& axis, const Elbow& elbow, const Float& span) {
  const Float depth = Dot(axis, elbow.upper + elbow.lower);
  return {Length(Cross(axis, elbow.upper)), Length(Cross(axis, elbow.lower)),
          Sqrt(Max(span * span - depth * depth, 0.0F))};
}

// A free joint bends in the plane that it came in.
SINEW_INLINE Bend BendFreely(const LimbShape& shape, const Elbow& elbow, const Float& span) {
  const Vec3 normal = Cross(elbow.upper, elbow.lower);
  Triangle sides = {Length(elbow.upper), Length(elbow.lower), span};
  Float cosine = Dot(elbow.upper, elbow.lower);  // Both are times the product of the sides.
  Float sine = Length(normal);
  Vec3 axis = normal * (1.0F / sine);

  const Mask straight = sine <= sides.upper * sides.lower * shape.straight_sine;
  if (Any(straight)) [[unlikely]] {
    const Vec3 usual = Rotate(elbow.rotation, Splat(shape.straight_axis));
    const Triangle seen = SeenAlong(usual, elbow, span);
    axis = Select(straight, usual, axis);
    sides = {Select(straight, seen.upper, sides.upper), Select(straight, seen.lower, sides.lower),
             Select(straight, seen.span, sides.span)};
    cosine = Select(straight, cosine - Dot(usual, elbow.upper) * Dot(usual, elbow.lower), cosine);
    sine = Select(straight, Dot(usual, normal), sine);
  }

  // Of the two half-angle identities, take the one that does not cancel.
  const Float product = sides.upper * sides.lower;
  const Mask open = cosine >= 0.0F;
  const HalfAngle now = {Select(open, product + cosine, sine),
                         Select(open, sine, product - cosine)};
  const HalfAngle wanted = BendToSpan(sides);
  const HalfAngle turn = {wanted.cosine * now.cosine + wanted.sine * now.sine,
                          wanted.sine * now.cosine - wanted.cosine * now.sine};
  // A bone of length 0 leaves nothing to bend.
  const Float square = turn.cosine * turn.cosine + turn.sine * turn.sine;
  const Float unit = FlipSign(1.0F, turn.cosine) / Sqrt(square);
  const Quat bend =
      Select(square < 1e-36F, NoRotation(), Quat{axis * (turn.sine * unit), turn.cosine * unit});
  return {{bend * elbow.rotation, elbow.upper, Rotate(bend, elbow.lower)}, axis, NoLanes()};
}

// A hinge can span a distance bent either way. Unless told to take the `other`, it takes the way
// that its limit allows, and otherwise the way that it came.
Bend BendHinge(const LimbShape& shape, const Elbow& elbow, const Float& span, bool other);

// A ball joint's limits may undo some of its bend.
Bend LimitBend(const Joint& ball, const Bend& bend);

SINEW_INLINE Bend BendJoint(const LimbShape& shape, const Elbow& elbow, const Float& span) {
  if (shape.mid.hinged) return BendHinge(shape, elbow, span, false);
  const Bend bend = BendFreely(shape, elbow, span);
  return shape.mid.free() ? bend : LimitBend(shape.mid, bend);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
