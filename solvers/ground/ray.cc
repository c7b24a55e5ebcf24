#include "solvers/ground/ray.h"

#include <algorithm>

namespace sinew {
namespace {

constexpr double kEdgeOnCosine = 1e-6;
// Each triangle counts as larger by this part, which closes the seams between separate pieces.
constexpr double kSeam = 1e-9;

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
  // Seen down the ray. A corner lands on the same bits for every triangle that shares it, and an
  // edge's area only changes sign, so neighbours agree on which side of it the ray is.
  Triangle3d projected;
  for (size_t i = 0; i < 3; ++i) {
    const Vec3d offset = corners[i] - ray_.origin;
    projected[i] = {Dot(offset, across_), Dot(offset, along_), Dot(offset, ray_.direction)};
  }
  const auto area = [](const Vec3d& a, const Vec3d& b) { return a.x * b.y - a.y * b.x; };
  const Vec3d areas = {area(projected[1], projected[2]), area(projected[2], projected[0]),
                       area(projected[0], projected[1])};
  const double whole = areas.x + areas.y + areas.z;
  const Vec3d normal = Cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (std::abs(whole) <= kEdgeOnCosine * Length(normal) || Length(normal) == 0) return std::nullopt;

  const Vec3d barycentric = areas * (1 / whole);
  const double t = projected[0].z + barycentric.y * (projected[1].z - projected[0].z) +
                   barycentric.z * (projected[2].z - projected[0].z);
  const bool hit = std::min({barycentric.x, barycentric.y, barycentric.z}) >= -kSeam &&
                   t >= ray_.near && t <= ray_.far;
  return hit ? std::optional(RayHit{t, normal}) : std::nullopt;
}

}  // namespace sinew
