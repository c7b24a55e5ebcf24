// Chooses the plane that a limb bends in, on lanes.
#if defined(SINEW_IK_LIMB_BEND_PLANE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LIMB_BEND_PLANE_INL_H_
#undef SINEW_IK_LIMB_BEND_PLANE_INL_H_
#else
#define SINEW_IK_LIMB_BEND_PLANE_INL_H_
#endif

#include "solvers/math/vec3-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Between these sines of its angle from the line to the target, a pole goes from no say to all.
constexpr float kPoleFadeStart = 0.01F;
constexpr float kPoleFadeEnd = 0.1F;

// The side of `line` that a limb bent about `axis` has its joint on. Both are unit vectors, and
// nearly always perpendicular, which saves waiting for a square root.
SINEW_INLINE Vec3 SideOf(const Vec3& line, const Vec3& axis) {
  const Vec3 side = Cross(line, axis);
  const Mask skew = Abs(Dot(side, side) - 1.0F) > 2e-6F;
  if (Any(skew)) [[unlikely]]
    return Select(skew, UnitCross(line, axis), side);
  return side;
}

// A direction perpendicular to the unit vector `from`, carried along the shortest arc to `to`.
// That rotation is a mirror in the plane between them. Opposites have no such plane, and turn about
// the direction itself.
SINEW_INLINE Vec3 CarryAlong(const Vec3& direction, const Vec3& from, const Vec3& to) {
  const Vec3 between = from + to;
  const Float square = Dot(between, between);
  return direction -
         between * Select(square > 1e-6F, 2.0F * Dot(direction, between) / square, 0.0F);
}

// Turns `side`, which is perpendicular to the unit vector `aim`, about it to face `pole`.
SINEW_OUTLINE Vec3 RollToPole(const Vec3& aim, const Vec3& side, const Vec3& pole) {
  const Vec3 across = Cross(aim, side);
  const Float x = Dot(pole, side);
  const Float y = Dot(pole, across);
  const Float off_line = Sqrt(x * x + y * y);
  const Float say =
      Clamp((off_line / Length(pole) - kPoleFadeStart) * (1 / (kPoleFadeEnd - kPoleFadeStart)),
            0.0F, 1.0F);
  // The last term takes a joint that must go to the opposite side round the line, not through it.
  const Float rest = 1.0F - say;
  const Float along_side = rest * off_line + say * x;
  const Float along_across = say * (y + rest * (off_line - x));
  const Float square = along_side * along_side + along_across * along_across;
  return Select((say > 0.0F) & (square > kTinySquare),
                (side * along_side + across * along_across) * (1.0F / Sqrt(square)), side);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
