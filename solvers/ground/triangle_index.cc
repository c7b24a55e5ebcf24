#include "solvers/ground/triangle_index.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <limits>
#include <utility>

#include "solvers/ground/sweep.h"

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

}  // namespace

struct TriangleIndex::FirstHit {
  void Consider(const std::optional<RayHit>& other, uint32_t other_triangle) {
    if (!other || (hit && std::pair(hit->t, triangle) <= std::pair(other->t, other_triangle)))
      return;
    hit = other;
    triangle = other_triangle;
  }

  std::optional<RayHit> hit;
  uint32_t triangle = 0;
};

struct TriangleIndex::Search : EmbreeContext {
  const Ray& ray;
  CastWork& work;
  TriangleTest test;
  FirstHit first;
};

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
    const Triangle3d corners = index.corners_(triangle);
    search.first.Consider(search.test.Hit(corners), triangle);
    ++search.work.tested;
    if (!search.work.crossed) return;
    Box box;
    box.Add(corners);
    if (box.Clip(search.ray)) ++*search.work.crossed;
  }
};

// Embree sweeps no spheres, but it lists the triangles near a point. So the path is cut in halves,
// the nearer first, until the ball around each part holds only a few.
class TriangleIndex::Sweeper {
 public:
  Sweeper(const TriangleIndex& index, const Ray& ray, double radius, const Vec3d& scale)
      : index_(index), ray_(ray), radius_(radius), scale_(scale) {
    const Vec3d shrink = {1 / scale.x, 1 / scale.y, 1 / scale.z};
    unscaled_ = {ray.origin * shrink, ray.direction * shrink, 0, ray.far};
    reach_ = radius * LargestAbs(shrink) + 1e-13 * Length(unscaled_.origin);
  }

  std::optional<RayHit> Run() {
    if (const std::optional<Ray> inside = index_.Clip(unscaled_, reach_)) {
      SearchPart(inside->near, inside->far);
    }
    return first_.hit;
  }

  // The share of the triangles that lie in a strip twice as wide as the sphere.
  double Share() const {
    if (!index_.Clip(unscaled_, reach_)) return 0;
    const double share = 2 * reach_ / Length(index_.half_size_);
    return share < 1 ? share : 1;
  }

 private:
  static constexpr int kMostCandidates = 32;

  void SearchPart(double near, double far) {
    if (first_.hit && first_.hit->t < near) return;
    const double middle = (near + far) / 2;
    const double half_length = (far - middle) * Length(unscaled_.direction);
    const bool can_halve = half_length > reach_ + Length(index_.half_size_) / 4096;
    candidates_left_ = can_halve ? kMostCandidates : std::numeric_limits<int64_t>::max();

    const Vec3f centre = (unscaled_.At(middle) - index_.centre_).As<float>();
    RTCPointQuery ball = {
        .x = centre.x,
        .y = centre.y,
        .z = centre.z,
        .radius = static_cast<float>((half_length + reach_) * (1 + 1e-5) + index_.padding_)};
    RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(index_.scene_.get(), &ball, &context, Consider, this);
    if (candidates_left_ >= 0) return;
    SearchPart(near, middle);
    SearchPart(middle, far);
  }

  // True if it has shrunk the ball, to end the query.
  static bool Consider(RTCPointQueryFunctionArguments* arguments) {
    auto& self = *static_cast<Sweeper*>(arguments->userPtr);
    if (--self.candidates_left_ < 0) {
      arguments->query->radius = 0;
      return true;
    }
    Triangle3d corners = self.index_.corners_(arguments->primID);
    for (Vec3d& corner : corners) corner = corner * self.scale_;
    self.first_.Consider(SweepAtTriangle(self.ray_, self.radius_, corners), arguments->primID);
    return false;
  }

  const TriangleIndex& index_;
  Ray ray_;
  double radius_;
  Vec3d scale_;
  Ray unscaled_;  // Among the triangles as Embree has them, where the sphere is within `reach_`.
  double reach_;
  int64_t candidates_left_ = 0;
  FirstHit first_;
};

void TriangleIndex::Release::operator()(RTCSceneTy* scene) const { rtcReleaseScene(scene); }

TriangleIndex::TriangleIndex(uint32_t count, Corners corners)
    : count_(count), corners_(std::move(corners)) {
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
  Search search = {{}, unit, work, TriangleTest(unit)};
  Traverse(scene_.get(), search, query);
  if (search.first.hit) search.first.hit->t /= length;
  return search.first.hit;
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
  return Sweeper(*this, ray, radius, scale).Run();
}

uint64_t TriangleIndex::SweepWork(const Ray& ray, double radius, const Vec3d& scale) const {
  return static_cast<uint64_t>(count_ * Sweeper(*this, ray, radius, scale).Share());
}

}  // namespace sinew
