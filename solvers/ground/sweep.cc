#include "solvers/ground/sweep.h"

#include <algorithm>

namespace sinew {
namespace {

constexpr std::array kAxes = {&Vec3d::x, &Vec3d::y, &Vec3d::z};

std::optional<RayHit> IfReached(const Ray& ray, double t, const Vec3d& normal) {
  return t <= ray.far ? std::optional(RayHit{std::max(t, 0.0), normal}) : std::nullopt;
}

void KeepFirst(const std::optional<RayHit>& hit, std::optional<RayHit>& first) {
  if (hit && (!first || hit->t < first->t)) first = hit;
}

// Where `offset + velocity * t`, which starts outside `radius`, comes within it. It works back from
// the closest approach, because the quadratic formula loses a small radius far away.
std::optional<RayHit> EnterSphere(const Vec3d& offset, const Vec3d& velocity, double radius) {
  const double squared_speed = Dot(velocity, velocity);
  const double closest = -Dot(offset, velocity) / squared_speed;
  const Vec3d miss = offset + velocity * closest;
  const double spare = radius * radius - Dot(miss, miss);
  if (!(closest > 0 && spare >= 0)) return std::nullopt;
  const double back = std::sqrt(spare / squared_speed);
  return RayHit{closest - back, miss - velocity * back};
}

std::optional<RayHit> SweepAtPoint(const Ray& ray, double radius, const Vec3d& point) {
  const Vec3d offset = ray.origin - point;
  if (Dot(offset, offset) <= radius * radius) return RayHit{};
  const std::optional<RayHit> hit = EnterSphere(offset, ray.direction, radius);
  return hit ? IfReached(ray, hit->t, hit->normal) : std::nullopt;
}

std::optional<RayHit> EnterBox(const Ray& ray, const Vec3d& half_size) {
  RayHit entry;
  double exit = ray.far;
  for (const auto axis : kAxes) {
    const double speed = ray.direction.*axis;
    if (speed == 0) {
      if (std::abs(ray.origin.*axis) > half_size.*axis) return std::nullopt;
      continue;
    }
    const double far_face = std::copysign(half_size.*axis, speed);
    exit = std::min(exit, (far_face - ray.origin.*axis) / speed);
    if (const double t = (-far_face - ray.origin.*axis) / speed; t > entry.t) {
      entry = {t};
      entry.normal.*axis = speed > 0 ? -1 : 1;
    }
  }
  return entry.t <= exit ? std::optional(entry) : std::nullopt;
}

}  // namespace

std::optional<RayHit> SweepAtLine(const Ray& ray, double radius, const Vec3d& from,
                                  const Vec3d& to) {
  const double length = Length(to - from);
  const Vec3d axis = length > 0 ? (to - from) * (1 / length) : Vec3d{};
  const double height = Dot(ray.origin - from, axis);
  const double climb = Dot(ray.direction, axis);
  const Vec3d offset = ray.origin - from - axis * height;

  // First the endless cylinder. Met beyond an end of the line, it leaves only that end to hit.
  const std::optional<RayHit> hit = Dot(offset, offset) <= radius * radius
                                        ? RayHit{}
                                        : EnterSphere(offset, ray.direction - axis * climb, radius);
  if (!hit) return std::nullopt;
  const double met = height + climb * hit->t;
  if (met >= 0 && met <= length) return IfReached(ray, hit->t, hit->normal);
  return SweepAtPoint(ray, radius, met < 0 ? from : to);
}

std::optional<RayHit> SweepAtPlane(const Ray& ray, double radius, const Vec3d& point,
                                   const Vec3d& normal) {
  const Vec3d toward = Normalized(normal) * (Dot(ray.origin - point, normal) < 0 ? -1 : 1);
  const double gap = Dot(ray.origin - point, toward) - radius;
  if (gap <= 0) return RayHit{};
  const double closing = -Dot(ray.direction, toward);
  return closing > 0 ? IfReached(ray, gap / closing, toward) : std::nullopt;
}

std::optional<RayHit> SweepAtTriangle(const Ray& ray, double radius, const Triangle3d& corners) {
  const Vec3d normal = Cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (Length(normal) > 0) {
    const std::optional<RayHit> face = SweepAtPlane(ray, radius, corners[0], normal);
    if (!face) return std::nullopt;
    const auto inside = [&](size_t edge) {
      const Vec3d along = corners[(edge + 1) % 3] - corners[edge];
      return Dot(Cross(along, ray.At(face->t) - corners[edge]), normal) >= 0;
    };
    if (inside(0) && inside(1) && inside(2)) return face;
  }
  std::optional<RayHit> first;
  for (size_t edge = 0; edge < 3; ++edge) {
    KeepFirst(SweepAtLine(ray, radius, corners[edge], corners[(edge + 1) % 3]), first);
  }
  return first;
}

std::optional<RayHit> SweepAtBox(const Ray& ray, double radius, const Vec3d& half_size) {
  const std::optional<RayHit> outer = EnterBox(ray, half_size + Vec3d{radius, radius, radius});
  if (!outer || radius == 0) return outer;

  // The sphere's centre meets a box with round edges: three slabs and twelve capsules.
  std::optional<RayHit> first;
  for (size_t i = 0; i < 3; ++i) {
    Vec3d slab = half_size;
    slab.*kAxes[i] += radius;
    KeepFirst(EnterBox(ray, slab), first);
  }
  for (size_t edge = 0; edge < 12; ++edge) {
    const size_t along = edge / 4;
    Vec3d to = half_size;
    if ((edge & 1) != 0) to.*kAxes[(along + 1) % 3] *= -1;
    if ((edge & 2) != 0) to.*kAxes[(along + 2) % 3] *= -1;
    Vec3d from = to;
    from.*kAxes[along] *= -1;
    KeepFirst(SweepAtLine(ray, radius, from, to), first);
  }
  return first;
}

}  // namespace sinew
