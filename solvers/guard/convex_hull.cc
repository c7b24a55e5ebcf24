#include "solvers/guard/convex_hull.h"

#include <optional>

namespace sinew {
namespace {

// Up to four corners, as offsets from the point that is searched from.
struct Simplex {
  void Add(const Vec3d& corner) { corners[count++] = corner; }

  std::array<Vec3d, 4> corners;
  size_t count = 0;
};

// Where the origin falls on the point, line, plane or space through the corners, if that is among
// them.
std::optional<Vec3d> FootWithin(const Simplex& simplex) {
  const Vec3d& first = simplex.corners[0];
  std::array<Vec3d, 3> edges;
  for (size_t i = 1; i < simplex.count; ++i) edges[i - 1] = simplex.corners[i] - first;
  const auto along_edges = [&](const Vec3d& v) {
    return Vec3d{Dot(edges[0], v), Dot(edges[1], v), Dot(edges[2], v)};
  };
  // The normal equations by Cramer's rule. An edge that is lacking has a row of the identity.
  const Vec3d a = simplex.count > 1 ? along_edges(edges[0]) : Vec3d{1, 0, 0};
  const Vec3d b = simplex.count > 2 ? along_edges(edges[1]) : Vec3d{0, 1, 0};
  const Vec3d c = simplex.count > 3 ? along_edges(edges[2]) : Vec3d{0, 0, 1};
  const double determinant = Dot(a, Cross(b, c));
  if (!(determinant > 0)) return std::nullopt;
  const Vec3d goal = along_edges(first) * (-1 / determinant);
  const Vec3d weights = {Dot(goal, Cross(b, c)), Dot(goal, Cross(c, a)), Dot(goal, Cross(a, b))};
  const bool within =
      weights.x >= 0 && weights.y >= 0 && weights.z >= 0 && weights.x + weights.y + weights.z <= 1;
  if (!within) return std::nullopt;
  return first + edges[0] * weights.x + edges[1] * weights.y + edges[2] * weights.z;
}

// Adds `corner`, keeps only the face that is nearest the origin, and returns its nearest point.
Vec3d Descend(const Vec3d& corner, Simplex& simplex) {
  const Simplex old = simplex;
  Vec3d nearest = corner;
  simplex = {{corner}, 1};
  for (unsigned chosen = 1; chosen < 1U << old.count; ++chosen) {
    Simplex face = {{corner}, 1};
    for (size_t i = 0; i < old.count; ++i) {
      if ((chosen >> i & 1) != 0) face.Add(old.corners[i]);
    }
    const std::optional<Vec3d> foot = FootWithin(face);
    if (!foot || Dot(*foot, *foot) >= Dot(nearest, nearest)) continue;
    nearest = *foot;
    simplex = face;
  }
  return nearest;
}

Vec3d LeastAlong(const HullPoints& hull, const Vec3d& direction) {
  const Vec3d* least = hull[0].data();
  double lowest = Dot(*least, direction);
  for (const std::span<const Vec3d> points : hull) {
    for (const Vec3d& point : points) {
      const double along = Dot(point, direction);
      if (along >= lowest) continue;
      lowest = along;
      least = &point;
    }
  }
  return *least;
}

}  // namespace

Vec3d NearestInHull(const HullPoints& hull, const Vec3d& point, double near_enough) {
  constexpr int kMostSteps = 32;
  Vec3d nearest = hull[0].front() - point;
  Simplex simplex = {{nearest}, 1};
  // With four corners, the point is inside.
  for (int step = 0; step < kMostSteps && simplex.count < 4; ++step) {
    const double square = Dot(nearest, nearest);
    if (square <= near_enough * near_enough) break;
    const Vec3d corner = LeastAlong(hull, nearest) - point;
    if (Dot(nearest, corner) >= square * (1 - 1e-12)) break;
    const Vec3d nearer = Descend(corner, simplex);
    if (!(Dot(nearer, nearer) < square)) break;
    nearest = nearer;
  }
  return point + nearest;
}

}  // namespace sinew
