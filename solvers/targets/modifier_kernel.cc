#include "solvers/targets/modifier_kernel.h"

#include "solvers/batch/doubles.h"

#define HWY_TARGET_INCLUDE "solvers/targets/modifier_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/batch/root-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// From rest, a critically damped spring has (1 + y) e^-y of its way left, where y is its rate times
// the time. That is one half at this y.
constexpr float kHalfWay = 1.67834699F;
// By this y, nothing is left that a float can hold.
constexpr float kAllTheWay = 32;

struct SpringStep {
  Float y;
  Float decay;  // e^-y.
};

SINEW_INLINE SpringStep StepOver(const Float& dt, float half_life_seconds) {
  const Float y = Min(dt * (kHalfWay / half_life_seconds), kAllTheWay);
  return {y, Decay(y)};
}

// Rounding would leave a spring at rest in denormals for ever, and those are slow.
SINEW_INLINE Float Flushed(const Float& value) { return Select(Abs(value) > 1e-20F, value, 0.0F); }

// The exact motion of one coordinate over the step. Where it does not `go_on`, it is at rest.
SINEW_INLINE void Settle(const SpringStep& step, const Mask& go_on, Float& gap, Float& speed) {
  const Float pull = (gap + speed) * step.y;
  gap = Select(go_on, Flushed((gap + pull) * step.decay), 0.0F);
  speed = Select(go_on, Flushed((speed - pull) * step.decay), 0.0F);
}

SINEW_INLINE void Settle(const SpringStep& step, const Mask& go_on, Vec3& gap, Vec3& speed) {
  Settle(step, go_on, gap.x, speed.x);
  Settle(step, go_on, gap.y, speed.y);
  Settle(step, go_on, gap.z, speed.z);
}

// The spring acts on a quaternion's four numbers, which keeps it linear, and so exact.
SINEW_INLINE void TrailRotation(const SpringStep& step, const SpringLanes& lanes,
                                const SpringRows& state, TargetRows& target, Slice slice) {
  const Mask running = Load(lanes.running & target.is.has_rotation, slice);
  const Mask turning = Load(lanes.turning, slice);
  const Quat given = Load(target.given_rotation, slice);
  const Quat before = Load(state.rotation, slice);
  const Quat goal = Select(turning, NearestSign(given, before), given);
  Quat gap = before + goal * -1.0F;
  Quat spin = Load(state.spin, slice);
  Settle(step, turning, gap.v, spin.v);
  Settle(step, turning, gap.w, spin.w);
  Store(Select(running, goal + gap, before), state.rotation, slice);
  Store(Select(running, spin, Load(state.spin, slice)), state.spin, slice);
  Store(Select(turning, Normalized(goal + gap), given), target.given_rotation, slice);
}

void TrailLanes(const SpringModifier& spring, const Rows<float>& dt, const SpringLanes& lanes,
                const SpringRows& state, TargetRows& target) {
  Rows<Vec3f> gaps = Difference(state.position, target.given_position);
  for (const Slice slice : kSlices) {
    const SpringStep step = StepOver(Load(dt, slice), spring.half_life_seconds);
    const Vec3 before = Load(state.velocity, slice);
    Vec3 gap = Load(gaps, slice);
    Vec3 velocity = before;
    // A gap that is not finite would never close.
    Settle(step, Load(lanes.moving, slice) & (Dot(gap, gap) < 1e36F), gap, velocity);
    Store(gap, gaps, slice);
    Store(Select(Load(lanes.running, slice), velocity, before), state.velocity, slice);
    if (target.is.has_rotation.any()) TrailRotation(step, lanes, state, target, slice);
  }
  target.given_position = Shifted(target.given_position, gaps);
  state.position.CopyLanes(target.given_position, lanes.running);
}

void SnapRow(double cell, double origin, double (&row)[kLanes]) {
  if (cell == 0) return;
  constexpr double kNoFraction = 0x1.8p52;  // A sum with this has no bits left for one.
  for (double& x : row) x = origin + cell * (((x - origin) / cell + kNoFraction) - kNoFraction);
}

void SnapLanes(const SnapModifier& snap, TargetRows& target) {
  SnapRow(snap.cell.x, snap.origin.x, target.given_position.row[0]);
  SnapRow(snap.cell.y, snap.origin.y, target.given_position.row[1]);
  SnapRow(snap.cell.z, snap.origin.z, target.given_position.row[2]);
}

// The offset's translation, in the space that the target is in.
SINEW_INLINE Vec3 OwnTranslation(const OffsetModifier& offset, const Root& root,
                                 const TargetRows& target, Slice slice) {
  const Vec3 along = Splat(offset.translation);
  const Mask in_world = Load(target.is.in_world, slice);
  switch (offset.axes) {
    case OffsetModifier::Axes::kWorld:
      return Select(in_world, along, ToCharacterAxes(root, along));
    case OffsetModifier::Axes::kCharacter:
      return Select(in_world, ToWorldAxes(root, along), along);
    default:
      return Select(Load(target.is.has_rotation, slice),
                    Rotate(Load(target.given_rotation, slice), along), along);
  }
}

void DisplaceLanes(const OffsetModifier& offset, const RootView& root, TargetRows& target) {
  Rows<Vec3f> shift;
  for (const Slice slice : kSlices) {
    Store(OwnTranslation(offset, Load(root, slice), target, slice), shift, slice);
    Store(Load(target.given_rotation, slice) * Splat(offset.rotation), target.given_rotation,
          slice);
  }
  target.given_position = Shifted(target.given_position, shift);
}

void BlendFromLanes(const BlendModifier& blend, const TransformRows& tip, const RootView& roots,
                    TargetRows& target) {
  const Rows<Vec3f> from_root = Difference(target.given_position, roots.position);
  const Rows<Vec3f> as_given = Converted<float>(target.given_position);
  Rows<Vec3f> shift;
  for (const Slice slice : kSlices) {
    const Root root = Load(roots, slice);
    const Mask in_world = Load(target.is.in_world, slice);
    const Vec3 position = Load(tip.translation, slice);
    const Vec3 to_tip = Select(in_world, ToWorldAxes(root, position) - Load(from_root, slice),
                               position - Load(as_given, slice));
    Store(to_tip * (1 - blend.weight), shift, slice);
    if (target.is.has_rotation.none()) continue;
    const Quat rotation = Load(tip.rotation, slice);
    Store(Blend(Select(in_world, ToWorldAxes(root, rotation), rotation),
                Load(target.given_rotation, slice), blend.weight),
          target.given_rotation, slice);
  }
  target.given_position = Shifted(target.given_position, shift);
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(Trail, 5);
SINEW_EXPORT_KERNEL(Snap, 2);
SINEW_EXPORT_KERNEL(Displace, 3);
SINEW_EXPORT_KERNEL(BlendFrom, 4);

}  // namespace sinew
#endif
