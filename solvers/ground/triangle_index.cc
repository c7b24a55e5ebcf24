#include "solvers/ground/triangle_index.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <limits>
#include <utility>

namespace sinew {
namespace {

#if RTC_VERSION_MAJOR >= 4
using EmbreeContext = RTCRayQueryContext;

void Traverse(RTCScene scene, EmbreeContext& context, RTCRayHit& ray) {
  rtcInitRayQueryContext(&context);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.context = &context;
  rtcIntersect1(scene, &ray, &arguments);
}
#else
using EmbreeContext = RTCIntersectContext;

void Traverse(RTCScene scene, EmbreeContext& context, RTCRayHit& ray) {
  rtcInitIntersectContext(&context);
  rtcIntersect1(scene, &context, &ray);
}
#endif

// One for the process. With a single thread, it starts none of its own.
RTCDevice EmbreeDevice() {
  static RTCDevice device = rtcNewDevice("threads=1");
  return device;
}

struct Box {
  void Add(const Triangle3d& corners) {
    for (const Vec3d& p : corners) {
      low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
    }
  }

  Vec3d low = Vec3d{1, 1, 1} * std::numeric_limits<double>::max();
  Vec3d high = low * -1;
};

struct Search : EmbreeContext {
  TriangleTest test;
  std::optional<RayHit> best;
  uint32_t best_triangle = 0;
};

}  // namespace

struct TriangleIndex::Callbacks {
  static void Bound(const RTCBoundsFunctionArguments* arguments) {
    const auto& index = *static_cast<const TriangleIndex*>(arguments->geometryUserPtr);
    Box box;
    box.Add(index.corners_(arguments->primID));
    const Vec3d padding = Vec3d{1, 1, 1} * index.padding_;
    const Vec3f low = (box.low - index.centre_ - padding).As<float>();
    const Vec3f high = (box.high - index.centre_ + padding).As<float>();
    *arguments->bounds_o = {low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
  }

  // It never shortens Embree's ray, so every candidate is seen, in whatever order.
  static void Consider(const RTCIntersectFunctionNArguments* arguments) {
    const auto& index = *static_cast<const TriangleIndex*>(arguments->geometryUserPtr);
    auto& search = *static_cast<Search*>(arguments->context);
    const uint32_t triangle = arguments->primID;
    const std::optional<RayHit> hit = search.test.Hit(index.corners_(triangle));
    if (hit && (!search.best ||
                std::pair(hit->t, triangle) < std::pair(search.best->t, search.best_triangle))) {
      search.best = hit;
      search.best_triangle = triangle;
    }
  }
};

void TriangleIndex::Release::operator()(RTCSceneTy* scene) const { rtcReleaseScene(scene); }

TriangleIndex::TriangleIndex(uint32_t count, Corners corners) : corners_(std::move(corners)) {
  Box box;
  for (uint32_t i = 0; i < count; ++i) box.Add(corners_(i));
  centre_ = (box.low + box.high) * 0.5;
  // Some 80 steps of the largest float that Embree will see.
  padding_ = 5e-6 * Length(box.high - box.low) + 1e-12 * Length(centre_) + 1e-15;
  half_size_ = (box.high - box.low) * 0.5 + Vec3d{1, 1, 1} * padding_;
}

std::unique_ptr<TriangleIndex> TriangleIndex::Build(uint32_t count, Corners corners) {
  RTCDevice device = EmbreeDevice();
  if (device == nullptr) return nullptr;
  std::unique_ptr<TriangleIndex> index(new TriangleIndex(count, std::move(corners)));
  index->scene_.reset(rtcNewScene(device));
  RTCScene scene = index->scene_.get();
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, count);
  rtcSetGeometryUserData(geometry, index.get());
  rtcSetGeometryBoundsFunction(geometry, Callbacks::Bound, nullptr);
  rtcSetGeometryIntersectFunction(geometry, Callbacks::Consider);
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene);
  return rtcGetDeviceError(device) == RTC_ERROR_NONE ? std::move(index) : nullptr;
}

std::optional<Ray> TriangleIndex::Clip(Ray ray) const {
  const Vec3d origin = ray.origin - centre_;
  for (const auto axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
    if (ray.direction.*axis == 0) {
      if (std::abs(origin.*axis) > half_size_.*axis) return std::nullopt;
      continue;
    }
    const double first = (-(half_size_.*axis) - origin.*axis) / ray.direction.*axis;
    const double second = (half_size_.*axis - origin.*axis) / ray.direction.*axis;
    ray.near = std::max(ray.near, std::min(first, second));
    ray.far = std::min(ray.far, std::max(first, second));
  }
  return ray.near <= ray.far ? std::optional(ray) : std::nullopt;
}

std::optional<RayHit> TriangleIndex::Cast(const Ray& ray) const {
  const std::optional<Ray> inside = Clip(ray);
  if (!inside) return std::nullopt;
  const double length = Length(ray.direction);
  const Ray unit = {ray.origin, Normalized(ray.direction), ray.near * length, ray.far * length};
  const Vec3f start = (inside->At(inside->near) - centre_).As<float>();
  const Vec3f direction = unit.direction.As<float>();

  RTCRayHit query = {};
  query.ray = {.org_x = start.x,
               .org_y = start.y,
               .org_z = start.z,
               .dir_x = direction.x,
               .dir_y = direction.y,
               .dir_z = direction.z,
               .tfar = static_cast<float>((inside->far - inside->near) * length + padding_),
               .mask = ~0U};
  Search search = {{}, TriangleTest(unit)};
  Traverse(scene_.get(), search, query);
  if (search.best) search.best->t /= length;
  return search.best;
}

}  // namespace sinew
