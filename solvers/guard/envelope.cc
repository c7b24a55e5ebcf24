#include "solvers/guard/envelope.h"

#include <algorithm>
#include <utility>

#include "solvers/math/series.h"

namespace sinew {
namespace {

double DepthBelow(const Region& region, const Vec3d& point, const Vec3d& up) {
  return region.min_height - Dot(point, up);
}

double DistanceOutside(const Region& region, const Vec3d& point, const Vec3d& up) {
  return std::max(Length(region.WayIn(point)), DepthBelow(region, point, up));
}

// But for its lean.
bool Holds(const Envelope& envelope, const Placement& body, double tolerance) {
  return DistanceOutside(envelope.hips, body.hips, envelope.up) <= tolerance &&
         DistanceOutside(envelope.head, body.head, envelope.up) <= tolerance;
}

// In degrees; 0 if it is within the limit.
double LeanPast(const Placement& body, const Envelope& envelope) {
  // An angle is less than its tangent, which settles it for a body that is nearly upright.
  const double rise = Dot(body.trunk(), envelope.up);
  const double most = rise * envelope.max_lean_degrees * kRadiansPerDegree;
  if (rise > 0 && Dot(body.trunk(), body.trunk()) - rise * rise <= most * most) return 0;
  return std::max(DegreesBetween(body.trunk(), envelope.up) - envelope.max_lean_degrees, 0.0);
}

Placement Righted(const Placement& body, const Envelope& envelope) {
  const double past = LeanPast(body, envelope);
  return past > 0 ? body.Turned(TurnBetween(body.trunk(), envelope.up, past)) : body;
}

// One round of alternating projections, which moves the body without turning it.
Placement ShiftedIn(Placement body, const Envelope& envelope) {
  body = body.Shifted(envelope.hips.WayIn(body.hips));
  body = body.Shifted(envelope.head.WayIn(body.head));
  return body.Shifted(envelope.up *
                      std::max({0.0, DepthBelow(envelope.hips, body.hips, envelope.up),
                                DepthBelow(envelope.head, body.head, envelope.up)}));
}

}  // namespace

const Vec3d& NearestOf(std::span<const Vec3d> points, const Vec3d& point, double near_enough) {
  const Vec3d* nearest = points.data();
  double least = kNoLimit;
  for (const Vec3d& each : points) {
    const double square = Dot(each - point, each - point);
    if (square >= least) continue;
    nearest = &each;
    least = square;
    if (least <= near_enough * near_enough) break;
  }
  return *nearest;
}

Quatd TurnBetween(const Vec3d& from, const Vec3d& to, double degrees) {
  Vec3d axis = Cross(Normalized(from), Normalized(to));
  // Opposites turn about any perpendicular.
  if (Length(axis) < 1e-9) axis = Cross(from, {1, 0, 0});
  if (Length(axis) == 0) axis = {0, 1, 0};
  return AboutAxis(Normalized(axis),
                   std::min(degrees, DegreesBetween(from, to)) * kRadiansPerDegree);
}

double DegreesOf(const Quatd& rotation) {
  const double sine = Length({rotation.x, rotation.y, rotation.z});
  if (sine < 0.1) {  // As from one tick to the next. The arc sine's series is then good to 1e-8.
    const double square = sine * sine;
    return 2 / kRadiansPerDegree * sine * (1 + square * (1.0 / 6 + square * (3.0 / 40)));
  }
  return 2 * DegreesBetween({1, 0, 0}, {std::abs(rotation.w), sine, 0});
}

Vec3d Region::WayIn(const Vec3d& point) const {
  Vec3d way = NearestOf(points, point, margin) - point;
  if (!joined.empty()) {
    const Vec3d line = NearestOf(joined, point, margin) - point - way;
    const double square = Dot(line, line);
    if (square > 0) way = way + line * std::clamp(-Dot(way, line) / square, 0.0, 1.0);
  }
  const double distance = Length(way);
  return distance > margin ? way * (1 - margin / distance) : Vec3d{};
}

Excess Envelope::Measure(const Placement& body) const {
  return {DistanceOutside(hips, body.hips, up), DistanceOutside(head, body.head, up),
          LeanPast(body, *this)};
}

Placement Envelope::Confine(const Placement& body, const Envelope& outer, double tolerance) const {
  constexpr int kRounds = 6;
  constexpr int kHalvings = 8;
  const auto fits = [&](const Placement& tried) {
    return Holds(*this, tried, tolerance / 2) &&
           (&outer == this || Holds(outer, tried, tolerance / 2));
  };
  Placement shifted = Righted(body, *this);
  for (int round = 0; round < kRounds; ++round) {
    shifted = ShiftedIn(shifted, *this);
    if (&outer != this) shifted = ShiftedIn(shifted, outer);
    if (fits(shifted)) return shifted;
  }

  // At this lean the trunk does not reach from one region to the other. So the body goes as little
  // of the way home as will do, turning as it goes.
  const Vec3d& home_hips = hips.points.front();
  const Vec3d home_trunk = head.points.front() - home_hips;
  const double degrees = DegreesBetween(shifted.trunk(), home_trunk);
  const Vec3d shortfall = home_trunk - Normalized(home_trunk) * Length(shifted.trunk());
  const Vec3d way = home_hips + shortfall * 0.5 - shifted.hips;
  const auto toward_home = [&](double share) {
    const Quatd turn = TurnBetween(shifted.trunk(), home_trunk, share * degrees);
    return Righted(shifted.Turned(turn).Shifted(way * share), *this);
  };
  double too_little = 0;
  double enough = 1.0 / 256;
  // A region may have gaps on the way, so the search starts near.
  while (enough < 1 && !fits(toward_home(enough))) too_little = std::exchange(enough, 2 * enough);
  for (int i = 0; i < kHalvings; ++i) {
    const double share = (too_little + enough) / 2;
    (fits(toward_home(share)) ? enough : too_little) = share;
  }
  return toward_home(enough);
}

Envelope Envelope::JoinedWith(const Envelope& other) const {
  const auto joined = [](const Region& a, const Region& b) {
    return Region{a.points, b.points, std::max(a.margin, b.margin),
                  std::min(a.min_height, b.min_height)};
  };
  return {up, joined(hips, other.hips), joined(head, other.head),
          std::max(max_lean_degrees, other.max_lean_degrees)};
}

Envelope Envelope::WidenedToward(const Placement& body, double length, double degrees) const {
  const auto widened = [&](const Region& region, const Vec3d& point) {
    return Region{region.points, region.joined,
                  region.margin + std::max(Length(region.WayIn(point)) - length, 0.0),
                  std::min(region.min_height, Dot(point, up) + length)};
  };
  return {up, widened(hips, body.hips), widened(head, body.head),
          std::max(max_lean_degrees, DegreesBetween(body.trunk(), up) - degrees)};
}

}  // namespace sinew
