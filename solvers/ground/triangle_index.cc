#include "solvers/ground/triangle_index.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "solvers/ground/sweep.h"

namespace sinew {
namespace {

struct Box {
  void Add(const Triangle3d& corners) {
    for (const Vec3d& p : corners) {
      low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
    }
  }

  // The part of `ray` that is inside, by the slab method.
  std::optional<Ray> Clip(Ray ray) const {
    for (const auto axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
      if (ray.direction.*axis == 0) {
        if (ray.origin.*axis < low.*axis || ray.origin.*axis > high.*axis) return std::nullopt;
        continue;
      }
      const double first = (low.*axis - ray.origin.*axis) / ray.direction.*axis;
      const double second = (high.*axis - ray.origin.*axis) / ray.direction.*axis;
      ray.near = std::max(ray.near, std::min(first, second));
      ray.far = std::min(ray.far, std::max(first, second));
    }
    return ray.near <= ray.far ? std::optional(ray) : std::nullopt;
  }

  Vec3d low = Vec3d{1, 1, 1} * std::numeric_limits<double>::max();
  Vec3d high = low * -1;
};

struct FirstHit {
  void Consider(const std::optional<RayHit>& other, uint32_t other_triangle) {
    if (!other || (hit && std::pair(hit->t, triangle) <= std::pair(other->t, other_triangle)))
      return;
    hit = other;
    triangle = other_triangle;
  }

  std::optional<RayHit> hit;
  uint32_t triangle = 0;
};

// A sphere's path among triangles that are not scaled, where it stays within `reach` of `ray`.
struct UnscaledPath {
  UnscaledPath(const Ray& scaled, double radius, const Vec3d& scale) {
    const Vec3d shrink = {1 / scale.x, 1 / scale.y, 1 / scale.z};
    ray = {scaled.origin * shrink, scaled.direction * shrink, 0, scaled.far};
    reach = radius * LargestAbs(shrink) + 1e-13 * Length(ray.origin);
  }

  Ray ray;
  double reach;
};

}  // namespace

TriangleIndex::TriangleIndex(uint32_t count, Corners corners)
    : count_(count), corners_(std::move(corners)) {
  Box all;
  for (uint32_t i = 0; i < count; ++i) all.Add(corners_(i));
  centre_ = (all.low + all.high) * 0.5;
  // Some 80 steps of the largest float that the tree will see.
  padding_ = 5e-6 * Length(all.high - all.low) + 1e-12 * Length(centre_) + 1e-15;
  half_size_ = (all.high - all.low) * 0.5 + Vec3d{1, 1, 1} * padding_;

  const auto in_tree = [&](const Vec3d& point) {
    return std::bit_cast<std::array<float, 3>>((point - centre_).As<float>());
  };
  std::vector<WideBvh::Item> items(count);
  for (uint32_t i = 0; i < count; ++i) {
    Box box;
    box.Add(corners_(i));
    items[i] = {in_tree(box.low), in_tree(box.high), i};
  }
  tree_.Build(items);
}

std::optional<Ray> TriangleIndex::Clip(const Ray& ray, double margin) const {
  const Vec3d half = half_size_ + Vec3d{margin, margin, margin};
  const std::optional<Ray> inside =
      Box{half * -1, half}.Clip({ray.origin - centre_, ray.direction, ray.near, ray.far});
  if (!inside) return std::nullopt;
  return Ray{ray.origin, ray.direction, inside->near, inside->far};
}

std::optional<RayHit> TriangleIndex::Cast(const Ray& ray, CastWork& work) const {
  const std::optional<Ray> inside = Clip(ray);
  if (!inside) return std::nullopt;
  const double length = Length(ray.direction);
  const Ray unit = {ray.origin, Normalized(ray.direction), ray.near * length, ray.far * length};
  const double start = inside->near * length;
  const Ray path = {unit.At(start) - centre_, unit.direction, 0, inside->far * length - start};

  const TriangleTest test(unit);
  FirstHit first;
  tree_.Traverse(path, padding_, [&](uint32_t triangle) {
    const Triangle3d corners = corners_(triangle);
    first.Consider(test.Hit(corners), triangle);
    ++work.tested;
    if (!work.crossed) return first.hit ? first.hit->t - start : path.far;
    // The count is of the whole ray, so that the order of the visits cannot change it.
    Box box;
    box.Add(corners);
    if (box.Clip(unit)) ++*work.crossed;
    return path.far;
  });
  if (first.hit) first.hit->t /= length;
  return first.hit;
}

uint64_t TriangleIndex::Depth(const Vec3d& up) const {
  const uint64_t samples = std::min<uint64_t>(count_, 16);
  const double across = 2 * Length(half_size_);
  CastWork work = {.crossed = 0};
  for (uint64_t i = 0; i < samples; ++i) {
    const auto [a, b, c] = corners_(static_cast<uint32_t>((2 * i + 1) * count_ / (2 * samples)));
    Cast({(a + b + c) * (1.0 / 3), up, -across, across}, work);
  }
  return work.crossed.value_or(0) / std::max<uint64_t>(samples, 1);
}

std::optional<RayHit> TriangleIndex::Sweep(const Ray& ray, double radius,
                                           const Vec3d& scale) const {
  const UnscaledPath unscaled(ray, radius, scale);
  const std::optional<Ray> inside = Clip(unscaled.ray, unscaled.reach);
  if (!inside) return std::nullopt;
  const double length = Length(inside->direction);
  const Ray path = {inside->At(inside->near) - centre_, Normalized(inside->direction), 0,
                    (inside->far - inside->near) * length};

  FirstHit first;
  tree_.Traverse(path, unscaled.reach * (1 + 1e-5) + padding_, [&](uint32_t triangle) {
    Triangle3d corners = corners_(triangle);
    for (Vec3d& corner : corners) corner = corner * scale;
    first.Consider(SweepAtTriangle(ray, radius, corners), triangle);
    return first.hit ? std::max(first.hit->t - inside->near, 0.0) * length : path.far;
  });
  return first.hit;
}

uint64_t TriangleIndex::SweepWork(const Ray& ray, double radius, const Vec3d& scale) const {
  const UnscaledPath unscaled(ray, radius, scale);
  if (!Clip(unscaled.ray, unscaled.reach)) return 0;
  // The share of the triangles that lie in a strip twice as wide as the sphere.
  const double share = 2 * unscaled.reach / Length(half_size_);
  return static_cast<uint64_t>(count_ * (share < 1 ? share : 1));
}

}  // namespace sinew
