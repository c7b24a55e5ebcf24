// Places and directions on the floor, in a body's own frame. Angles are in radians, and rise from
// forward toward the left.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sinew {

struct Planar {
  float left = 0;
  float forward = 0;

  bool operator==(const Planar&) const = default;
};

inline Planar operator+(Planar a, Planar b) { return {a.left + b.left, a.forward + b.forward}; }
inline Planar operator-(Planar a, Planar b) { return {a.left - b.left, a.forward - b.forward}; }
inline Planar operator*(Planar a, float k) { return {a.left * k, a.forward * k}; }
inline float Dot(Planar a, Planar b) { return a.left * b.left + a.forward * b.forward; }
inline float Length(Planar a) { return std::sqrt(Dot(a, a)); }

inline Planar AtMost(Planar a, float length) {
  return Dot(a, a) > length * length ? a * (length / Length(a)) : a;
}

inline constexpr Planar kStraightAhead = {0, 1};
inline constexpr float kHalfTurn = std::numbers::pi_v<float>;

// The same place in a cycle, from -0.5 to 0.5; and the same direction, from -pi to pi.
inline float Centred(float cycles) { return cycles - ((cycles + 0x1.8p23F) - 0x1.8p23F); }
inline float CentredAngle(float angle) {
  return std::abs(angle) <= kHalfTurn ? angle : Centred(angle / (2 * kHalfTurn)) * 2 * kHalfTurn;
}

// The direction of length 1 at `angle`. The series are those of math/trig-inl.h, for half of it.
inline Planar Toward(float angle) {
  const float half = CentredAngle(angle) / 2;
  const float square = half * half;
  const float fourth = square * square;
  const float sine =
      half * ((1 - 0.16666666F * square) +
              fourth * ((0.00833324214F - 0.000198227395F * square) + 2.63475639e-06F * fourth));
  const float cosine =
      (1 - 0.5F * square) + fourth * ((0.0416666594F - 0.00138886516F * square) +
                                      fourth * (2.47745797e-05F - 2.62975174e-07F * square));
  return {2 * sine * cosine, 1 - 2 * sine * sine};
}

// The inverse of that, from -pi to pi, for a vector of any length. It is good to about 1e-5.
inline float HeadingOf(Planar a) {
  const float across = std::abs(a.left);
  const float along = std::abs(a.forward);
  const float ratio = std::min(across, along) / std::max({across, along, 1e-30F});
  const float square = ratio * ratio;
  // Abramowitz and Stegun, 4.4.47.
  const float octant =
      ratio * (0.9998660F +
               square * (-0.3302995F +
                         square * (0.1801410F + square * (-0.0851330F + square * 0.0208351F))));
  const float quadrant = across > along ? kHalfTurn / 2 - octant : octant;
  const float half = a.forward < 0 ? kHalfTurn - quadrant : quadrant;
  return a.left < 0 ? -half : half;
}

// `a`, turned as straight ahead would be to lie along the unit vector `to`; and turned back.
inline Planar TurnedTo(Planar a, Planar to) {
  return {a.left * to.forward + a.forward * to.left, a.forward * to.forward - a.left * to.left};
}
inline Planar SeenFrom(Planar a, Planar facing) {
  return TurnedTo(a, {-facing.left, facing.forward});
}

// From 0 to 1, as `x` goes from `from` to `to`.
inline float Ramp(float x, float from, float to) {
  return std::clamp((x - from) / (to - from), 0.0F, 1.0F);
}

// The same, starting and ending at rest.
inline float SmoothStep(float x, float from, float to) {
  const float t = Ramp(x, from, to);
  return t * t * (3 - 2 * t);
}

// From 0 up to 1 and back.
inline float Parabola(float progress) { return 4 * progress * (1 - progress); }

template <typename Value>
Value Between(const Value& from, const Value& to, float part) {
  return from + (to - from) * part;
}

// The part of a gap that a follower closes in `dt`. It trails a ramp by `lag` at any tick rate.
inline float Closed(float dt, float lag) { return dt / (dt + lag); }

}  // namespace sinew
