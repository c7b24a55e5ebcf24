#include "solvers/hitboxes/blended_hitboxes.h"

#include <utility>

#include "solvers/base/values.h"
#include "solvers/ground/sweep.h"

namespace sinew {
namespace {

// The numbers of one hitbox, blended as they are read.
class BlendedShape {
 public:
  BlendedShape(const BlendedHitboxes& hitboxes, size_t first, HitboxKind kind)
      : from_(hitboxes.from + first),
        to_(hitboxes.to + first),
        fraction_(hitboxes.fraction),
        kind_(kind) {}

  // These are for the kinds that have them. A sphere is a capsule whose ends coincide.
  Vec3d centre() const { return Vector(0); }
  Vec3d other_end() const { return Vector(kind_ == HitboxKind::kCapsule ? 3 : 0); }
  double radius() const { return Number(NumberCount(kind_) - 1); }
  Vec3d half_size() const { return Vector(7); }
  Quatd rotation() const {
    return BlendRotations({from_[3], from_[4], from_[5], from_[6]},
                          {to_[3], to_[4], to_[5], to_[6]}, fraction_);
  }

 private:
  double Number(size_t i) const { return from_[i] + (double{to_[i]} - from_[i]) * fraction_; }
  Vec3d Vector(size_t i) const { return {Number(i), Number(i + 1), Number(i + 2)}; }

  const float* from_;
  const float* to_;
  double fraction_;
  HitboxKind kind_;
};

// Whether the ray's line passes farther from `centre` than the root of `squared_reach`, with room
// for rounding. Most of a session's hitboxes cost no more than this.
bool MissesBoundingSphere(const Ray& ray, const Vec3d& centre, double squared_reach) {
  const Vec3d offset = centre - ray.origin;
  const Vec3d miss = Cross(offset, ray.direction);
  return Dot(miss, miss) > 1.01 * squared_reach + 1e-24 * Dot(offset, offset);
}

// At least (a + b)^2, without the root of `squared_a`.
double SquaredSum(double squared_a, double b) {
  return b == 0 ? squared_a : 2 * (squared_a + b * b);
}

std::optional<RayHit> SweepAtCapsule(const Ray& ray, double radius, const BlendedShape& capsule) {
  const Vec3d from = capsule.centre();
  const Vec3d to = capsule.other_end();
  const Vec3d half = (to - from) * 0.5;
  const double own = capsule.radius();
  if (own == 0 ||
      MissesBoundingSphere(ray, from + half, SquaredSum(Dot(half, half), own + radius))) {
    return std::nullopt;
  }
  return SweepAtLine(ray, own + radius, from, to);
}

std::optional<RayHit> SweepAtOrientedBox(const Ray& ray, double radius, const BlendedShape& box) {
  const Vec3d centre = box.centre();
  const Vec3d half = box.half_size();
  if (half.x * half.y * half.z == 0 ||
      MissesBoundingSphere(ray, centre, SquaredSum(Dot(half, half), radius))) {
    return std::nullopt;
  }
  const Quatd rotation = box.rotation();
  const Quatd back = Inverse(rotation);
  std::optional<RayHit> hit = SweepAtBox(
      {Rotate(back, ray.origin - centre), Rotate(back, ray.direction), 0, ray.far}, radius, half);
  if (hit) hit->normal = Rotate(rotation, hit->normal);
  return hit;
}

void WriteBox(const BlendedShape& box, const Vec3d& centre, v1::Hitbox::Box& out) {
  Write(centre, *out.mutable_centre());
  Write(box.half_size(), *out.mutable_half_size());
  Write(box.rotation().As<float>(), *out.mutable_rotation());
}

}  // namespace

void HitboxList::Add(Entry entry) {
  number_count_ += NumberCount(entry.kind);
  bytes_ += kEntryBytes + entry.name.size() + entry.bone.size();
  entries_.push_back(std::move(entry));
}

Quatd BlendRotations(const Quatd& from, const Quatd& to, double fraction) {
  const auto dot = [](const Quatd& a, const Quatd& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  };
  const double keep = 1 - fraction;
  const double take = dot(from, to) < 0 ? -fraction : fraction;
  const Quatd q = {from.x * keep + to.x * take, from.y * keep + to.y * take,
                   from.z * keep + to.z * take, from.w * keep + to.w * take};
  const double shrink = 1 / std::sqrt(dot(q, q));
  return {q.x * shrink, q.y * shrink, q.z * shrink, q.w * shrink};
}

std::optional<HitboxHit> BlendedHitboxes::Sweep(const Ray& ray, double radius) const {
  const Ray from_root = {ray.origin - root - moved, ray.direction, 0, ray.far};
  std::optional<HitboxHit> best;
  size_t first = 0;
  for (size_t i = 0; i < list->entries().size(); ++i) {
    const HitboxKind kind = list->entries()[i].kind;
    const BlendedShape shape(*this, std::exchange(first, first + NumberCount(kind)), kind);
    const std::optional<RayHit> hit = kind == HitboxKind::kBox
                                          ? SweepAtOrientedBox(from_root, radius, shape)
                                          : SweepAtCapsule(from_root, radius, shape);
    if (hit && (!best || hit->t < best->hit.t)) best = {*hit, i};
  }
  return best;
}

void BlendedHitboxes::Describe(google::protobuf::RepeatedPtrField<v1::Hitbox>& out) const {
  ResizeMessages(out, list->entries().size());
  auto hitbox = out.begin();
  size_t first = 0;
  for (const auto& [name, bone, kind] : list->entries()) {
    const BlendedShape shape(*this, std::exchange(first, first + NumberCount(kind)), kind);
    const Vec3d centre = root + (moved + shape.centre());
    hitbox->set_name(name);
    hitbox->set_bone(bone);
    if (kind == HitboxKind::kCapsule) {
      v1::Hitbox::Capsule& capsule = *hitbox->mutable_capsule();
      Write(centre, *capsule.mutable_start());
      Write(root + (moved + shape.other_end()), *capsule.mutable_end());
      capsule.set_radius(shape.radius());
    } else if (kind == HitboxKind::kSphere) {
      Write(centre, *hitbox->mutable_sphere()->mutable_centre());
      hitbox->mutable_sphere()->set_radius(shape.radius());
    } else {
      WriteBox(shape, centre, *hitbox->mutable_box());
    }
    ++hitbox;
  }
}

}  // namespace sinew
