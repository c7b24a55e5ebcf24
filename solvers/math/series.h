// libm's answers differ between machines, so results that need these functions get them by series.
#pragma once

#include "solvers/math/geometry.h"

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
