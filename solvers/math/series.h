// libm's answers differ between machines, so results that need these functions get them by series.
#pragma once

#include "sinew/engine/geometry.h"

namespace sinew {

// From 0 to 180. It is 0 if either vector is.
inline double DegreesBetween(const Vec3d& a, const Vec3d& b) {
  const Vec3d from = Normalized(a);
  const Vec3d to = Normalized(b);
  if (Length(from) == 0 || Length(to) == 0) return 0;
  // The sine and cosine of half the angle, times 2; then the tangent of a 32nd of it.
  double tangent = Length(from - to) / (Length(from + to) + 2);
  for (int i = 0; i < 3; ++i) tangent /= 1 + std::sqrt(1 + tangent * tangent);
  double sum = 0;
  for (int power = 15; power > 0; power -= 2) sum = 1.0 / power - tangent * tangent * sum;
  return 32 * tangent * sum / kRadiansPerDegree;
}

// `axis` has length 1. For angles of up to a few turns, it is good to about 1e-11.
inline Quatd AboutAxis(const Vec3d& axis, double radians) {
  constexpr double kTurn = 2 * std::numbers::pi;
  // The sum has no bits left for a fraction, so this rounds.
  const double turns = (radians * (1 / kTurn) + 0x1.8p52) - 0x1.8p52;
  const double quarter = (radians - turns * kTurn) / 4;
  const double square = quarter * quarter;
  double sinc = 1;
  double cosine = 1;
#pragma GCC unroll 6
  for (int power = 12; power > 0; power -= 2) {
    sinc = 1 - square * (1.0 / (power * (power + 1))) * sinc;
    cosine = 1 - square * (1.0 / (power * (power - 1))) * cosine;
  }
  const double sine = quarter * sinc;
  const Vec3d v = axis * (2 * sine * cosine);
  return {v.x, v.y, v.z, 1 - 2 * sine * sine};
}

// e^-x, to three places.
inline double Decayed(double x) {
  const double y = x / 2;
  const double root = 1 / (1 + y * (1 + y * (1.0 / 2 + y * (1.0 / 6 + y / 24))));
  return root * root;
}

// How many halvings leave `part` of 1, for a part above 0.
inline double Halvings(double part) {
  int exponent = 0;
  const double mantissa = std::frexp(part, &exponent);
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int power = 31; power > 0; power -= 2) sum = 1.0 / power + ratio * ratio * sum;
  return -(exponent + 2 * ratio * sum / std::numbers::ln2);
}

}  // namespace sinew
