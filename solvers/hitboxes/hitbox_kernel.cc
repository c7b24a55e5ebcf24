#include "solvers/hitboxes/hitbox_kernel.h"

#include <algorithm>
#include <cassert>

#define HWY_TARGET_INCLUDE "solvers/hitboxes/hitbox_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/math/transpose-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

struct Axes {
  Vec3 x, y, z;
};

SINEW_INLINE Axes AxesOf(const Quat& rotation, const Vec3& scale) {
  const auto& [v, w] = rotation;
  const Vec3 twice = v + v;
  const Vec3 square = v * twice;
  const Vec3 spin = twice * w;
  const Float xy = v.x * twice.y;
  const Float xz = v.x * twice.z;
  const Float yz = v.y * twice.z;
  return {Vec3{1.0F - square.y - square.z, xy + spin.z, xz - spin.y} * scale.x,
          Vec3{xy - spin.z, 1.0F - square.x - square.z, yz + spin.x} * scale.y,
          Vec3{xz + spin.y, yz - spin.x, 1.0F - square.x - square.y} * scale.z};
}

// One slice of a frame.
struct Frame {
  SINEW_INLINE Vec3 Vector(const Vec3& v) const {
    return Load(rows.x, slice) * v.x + Load(rows.y, slice) * v.y + Load(rows.z, slice) * v.z;
  }
  SINEW_INLINE Vec3 Point(const Vec3& p) const { return Load(rows.origin, slice) + Vector(p); }

  SINEW_INLINE Float LargestScale() const {
    const Vec3 x = Load(rows.x, slice);
    const Vec3 y = Load(rows.y, slice);
    const Vec3 z = Load(rows.z, slice);
    return Sqrt(Max(Max(Dot(x, x), Dot(y, y)), Dot(z, z)));
  }

  const FrameRows& rows;
  Slice slice;
};

void PlaceFrames(const HitboxPlan& plan, const Pose& pose, const RootView& root,
                 std::span<FrameRows> frames) {
  const Slice slice = pose.slice;
  const Axes world = AxesOf(Load(root.rotation, slice), Load(root.scale, slice));
  Store(world.x, frames[0].x, slice);
  Store(world.y, frames[0].y, slice);
  Store(world.z, frames[0].z, slice);
  Store(Splat(Vec3f{}), frames[0].origin, slice);
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    const auto [bone, parent_frame] = plan.steps[i];
    const Frame parent = {frames[parent_frame], slice};
    const Axes local = AxesOf(Rotation(pose, bone), Scale(pose, bone));
    FrameRows& frame = frames[i + 1];
    Store(parent.Vector(local.x), frame.x, slice);
    Store(parent.Vector(local.y), frame.y, slice);
    Store(parent.Vector(local.z), frame.z, slice);
    Store(parent.Point(Translation(pose, bone)), frame.origin, slice);
  }
}

// Writes numbers one after another, and keeps their bounds.
struct Writer {
  SINEW_INLINE void Put(const Float& number) {
    Store(number, *next++, slice);
    total = total + Abs(number);
  }

  SINEW_INLINE void Put(const Vec3& v) {
    Put(v.x);
    Put(v.y);
    Put(v.z);
  }

  SINEW_INLINE void PutCentre(const Vec3& c, const Float& reach) {
    Put(c);
    low = {Min(low.x, c.x - reach), Min(low.y, c.y - reach), Min(low.z, c.z - reach)};
    high = {Max(high.x, c.x + reach), Max(high.y, c.y + reach), Max(high.z, c.z + reach)};
  }

  Rows<float>* next;
  Slice slice;
  Vec3 low;
  Vec3 high;
  Float total;  // Unlike the bounds, it keeps a NaN.
};

SINEW_INLINE void PlaceCapsuleOrSphere(const HitboxShape& shape, const Frame& frame, Writer& out) {
  const Float radius = frame.LargestScale() * shape.radius;
  out.PutCentre(frame.Point(Splat(shape.centre)), radius);
  if (shape.kind == HitboxKind::kCapsule) {
    out.PutCentre(frame.Point(Splat(shape.other_end)), radius);
  }
  out.Put(radius);
}

// A box is its own mirror image, so two axes fix it. Shear is left out.
SINEW_INLINE void PlaceBox(const HitboxShape& shape, const Frame& frame, Writer& out) {
  const Vec3 x = frame.Vector(Splat(shape.half_axes[0]));
  const Vec3 y = frame.Vector(Splat(shape.half_axes[1]));
  const Vec3 z = frame.Vector(Splat(shape.half_axes[2]));
  const Vec3 half_size = {Length(x), Length(y), Length(z)};
  const Vec3 first = NormalizedOr(x, {1.0F, 0.0F, 0.0F});
  const Vec3 third = UnitCross(first, NormalizedOr(y, first));
  const Quat rotation =
      RotationBetween({{1.0F, 0.0F, 0.0F}, {0.0F, 1.0F, 0.0F}}, {first, Cross(third, first)});
  out.PutCentre(frame.Point(Splat(shape.centre)), Length(half_size));
  out.Put(rotation.v);
  out.Put(rotation.w);
  out.Put(half_size);
}

void PlaceHitboxesLanes(const HitboxPlan& plan, const PoseView& pose, const RootView& root,
                        std::span<FrameRows> frames, PlacedRows& out) {
  assert(frames.size() > plan.steps.size() && "the root and each step need a frame");
  out.valid = {};
  for (const Slice slice : kSlices) {
    PlaceFrames(plan, {pose, slice}, root, frames);
    const Vec3 most = {kMostHitboxNumber, kMostHitboxNumber, kMostHitboxNumber};
    Writer writer = {out.numbers.data(), slice, most, -most, 0.0F};
    for (const auto& [shape, frame] : plan.attachments) {
      if (shape.kind == HitboxKind::kBox) {
        PlaceBox(shape, {frames[frame], slice}, writer);
      } else {
        PlaceCapsuleOrSphere(shape, {frames[frame], slice}, writer);
      }
    }
    Store(writer.low, out.low, slice);
    Store(writer.high, out.high, slice);
    out.valid |= ToLanes(writer.total < kMostHitboxNumber / 2, slice);
  }
}

void ScatterNumbersLanes(std::span<const Rows<float>> numbers, char* const* addresses) {
  assert(numbers.size() >= 4 && "numbers are transposed four at a time");
  for (const Slice slice : kSlices) {
    for (size_t next = 0; next < numbers.size(); next += 4) {
      const size_t i = std::min(next, numbers.size() - 4);  // The last four may overlap.
      const Quat four = {
          {Load(numbers[i], slice), Load(numbers[i + 1], slice), Load(numbers[i + 2], slice)},
          Load(numbers[i + 3], slice)};
      StoreRecords(four, addresses, i * sizeof(float), slice);
    }
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(PlaceHitboxes, 5);
SINEW_EXPORT_KERNEL(ScatterNumbers, 2);

}  // namespace sinew
#endif
