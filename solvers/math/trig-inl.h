// Trigonometry and decay on lanes, in radians. libm's answers differ between machines, so these are
// polynomials, fitted at Chebyshev nodes, and good to about 3e-7.
#if defined(SINEW_MATH_TRIG_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_MATH_TRIG_INL_H_
#undef SINEW_MATH_TRIG_INL_H_
#else
#define SINEW_MATH_TRIG_INL_H_
#endif

#include <numbers>

#include "solvers/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

inline constexpr float kPi = std::numbers::pi_v<float>;

// first + x * (second + x * (...))
template <typename... Higher>
SINEW_INLINE Float Polynomial(const Float& x, float first, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return first;
  } else {
    return first + x * Polynomial(x, higher...);
  }
}

// sin(a) / a, given a squared, for |a| up to pi / 2.
SINEW_INLINE Float SincOfSquare(const Float& square) {
  return Polynomial(square, 1.0F, -0.16666666F, 0.00833324214F, -0.000198227395F, 2.63475639e-06F);
}

// cos(a), likewise.
SINEW_INLINE Float CosineOfSquare(const Float& square) {
  return Polynomial(square, 1.0F, -0.5F, 0.0416666594F, -0.00138886516F, 2.47745797e-05F,
                    -2.62975174e-07F);
}

// acos(cosine) squared, for a cosine from 0 to 1. Unlike acos itself, it is smooth at 1.
SINEW_INLINE Float SquaredAcos(const Float& cosine) {
  const Float gap = 1.0F - cosine;
  return gap * Polynomial(gap, 2.00000047F, 0.333287736F, 0.0896019434F, 0.0244833323F,
                          0.0209522031F, -0.00991156646F, 0.00898615454F);
}

struct SineCosine {
  Float sine;
  Float cosine;
};

// For angles of up to a few turns.
SINEW_INLINE SineCosine SinCos(const Float& angle) {
  const Float half_turns = Round(angle * (1 / kPi));
  // Pi in two parts, the first short enough that its product is exact.
  const Float rest = (angle - half_turns * 3.140625F) - half_turns * 9.67653590e-4F;
  const Float sign = 1.0F - 2.0F * Abs(half_turns - 2.0F * Round(half_turns * 0.5F));
  const Float square = rest * rest;
  return {sign * rest * SincOfSquare(square), sign * CosineOfSquare(square)};
}

// From -pi to pi; 0 at the origin. Either zero counts as positive.
SINEW_INLINE Float Atan2(const Float& y, const Float& x) {
  const Float ratio = Min(Abs(x), Abs(y)) / Max(Max(Abs(x), Abs(y)), 1e-37F);
  const Float octant = ratio * Polynomial(ratio * ratio, 1.0F, -0.333333231F, 0.199986812F,
                                          -0.142570449F, 0.108657591F, -0.0800968172F,
                                          0.0489143216F, -0.0200267477F, 0.00386673892F);
  const Float quadrant = Select(Abs(y) > Abs(x), kPi / 2 - octant, octant);
  const Float half = Select(x < 0.0F, kPi - quadrant, quadrant);
  return Select(y < 0.0F, -half, half);
}

// e^-y, for y of 0 or more.
SINEW_INLINE Float Decay(const Float& y) {
  // A series for a 256th of it, squared 8 times. Keeping the 1 apart keeps a short step exact.
  const Float small = Min(y, 32.0F) * (-1.0F / 256);
  Float less_one = small * Polynomial(small, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120);
  for (int i = 0; i < 8; ++i) less_one = less_one * (less_one + 2.0F);
  return less_one + 1.0F;
}

// What is left of 1 after this many half-lives.
SINEW_INLINE Float Halved(const Float& times) { return Decay(times * std::numbers::ln2_v<float>); }

// The same direction, from -pi to pi.
SINEW_INLINE Float WrapAngle(const Float& angle) {
  return angle - Round(angle * (0.5F / kPi)) * (2 * kPi);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
