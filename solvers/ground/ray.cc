#include "solvers/ground/ray.h"

#include <algorithm>

namespace sinew {
namespace {

constexpr double kEdgeOnCosine = 1e-6;
// Each triangle counts as larger by this part, which closes the seams between separate pieces.
constexpr double kSeam = 1e-9;

// `see` takes an offset from the ray's origin to how it is seen down the ray. An edge's area only
// changes sign from one triangle to the next, so neighbours agree on which side of it the ray is.
template <typename See>
std::optional<RayHit> HitAsSeen(const Ray& ray, const Triangle3d& corners, const See& see) {
  const Vec3d a = see(corners[0] - ray.origin);
  const Vec3d b = see(corners[1] - ray.origin);
  const Vec3d c = see(corners[2] - ray.origin);
  const auto area = [](const Vec3d& from, const Vec3d& to) {
    return from.x * to.y - from.y * to.x;
  };
  const Vec3d areas = {area(b, c), area(c, a), area(a, b)};
  const double whole = areas.x + areas.y + areas.z;
  const Vec3d normal = Cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (std::abs(whole) <= kEdgeOnCosine * Length(normal) || Length(normal) == 0) return std::nullopt;

  const Vec3d barycentric = areas * (1 / whole);
  const double t = a.z + barycentric.y * (b.z - a.z) + barycentric.z * (c.z - a.z);
  const bool hit = std::min({barycentric.x, barycentric.y, barycentric.z}) >= -kSeam &&
                   t >= ray.near && t <= ray.far;
  return hit ? std::optional(RayHit{t, normal}) : std::nullopt;
}

}  // namespace

std::optional<RayHit> HitPlane(const Ray& ray, const Vec3d& point, const Vec3d& normal) {
  const double closing = Dot(ray.direction, normal);
  const double t = Dot(point - ray.origin, normal) / closing;
  const bool hit = std::abs(closing) > kEdgeOnCosine * Length(normal) * Length(ray.direction) &&
                   t >= ray.near && t <= ray.far;
  return hit ? std::optional(RayHit{t, normal}) : std::nullopt;
}

TriangleTest::TriangleTest(const Ray& ray)
    : ray_(ray),
      across_(Normalized(
          Cross(ray.direction, std::abs(ray.direction.x) < 0.7 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}))),
      along_(Cross(ray.direction, across_)) {}

std::optional<RayHit> TriangleTest::Hit(const Triangle3d& corners) const {
  // A corner lands on the same bits for every triangle that shares it.
  return HitAsSeen(ray_, corners, [&](const Vec3d& offset) {
    return Vec3d{Dot(offset, across_), Dot(offset, along_), Dot(offset, ray_.direction)};
  });
}

std::optional<RayHit> HitTriangle(const Ray& ray, const Triangle3d& corners) {
  if (ray.direction.x == 0 && ray.direction.y == -1 && ray.direction.z == 0) [[likely]] {
    return HitAsSeen(ray, corners,
                     [](const Vec3d& offset) { return Vec3d{offset.z, -offset.x, -offset.y}; });
  }
  const double length = Length(ray.direction);
  const Ray unit = {ray.origin, Normalized(ray.direction), ray.near * length, ray.far * length};
  std::optional<RayHit> hit = TriangleTest(unit).Hit(corners);
  if (hit) hit->t /= length;
  return hit;
}

}  // namespace sinew
