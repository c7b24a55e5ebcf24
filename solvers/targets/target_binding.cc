#include "solvers/targets/target_binding.h"

#include <utility>

#include "solvers/skeleton/pose_kernel.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

constexpr Quatf kNoSpin = {0, 0, 0, 0};
// A spring moves each part of a rotation by itself, so the length is not 1.
constexpr Range kSwing = {-16, 16};

// Fills `lanes` of `target` with another.
void FillLanes(LaneMask lanes, const SlotFlags& is, const Rows<Vec3d>& position,
               const Rows<Quatf>& rotation, TargetRows& target) {
  const auto take = [&](LaneMask SlotFlags::* flag) {
    target.is.*flag = (target.is.*flag - lanes) | (is.*flag & lanes);
  };
  target.is.filled |= lanes;
  take(&SlotFlags::in_world);
  take(&SlotFlags::has_rotation);
  take(&SlotFlags::defaulted);
  target.given_position.CopyLanes(position, lanes);
  target.given_rotation.CopyLanes(rotation, lanes);
}

// A spring whose target has moved to the other space starts there from rest, where it is now.
void ChangeSpace(const Transformd& root, bool to_world, size_t lane, const SpringRows& state) {
  const Transformd before = {state.position.Get(lane), state.rotation.Get(lane).As<double>()};
  const Transformd after = to_world ? Compose(root, before) : Relative(root, before);
  state.position.Set(lane, after.translation);
  state.rotation.Set(lane, after.rotation.As<float>());
  state.velocity.Set(lane, {});
  state.spin.Set(lane, kNoSpin);
}

// A default or a modifier can divide by a scale of 0, and diagnostics must not show the result.
void DropBroken(BatchView& batch, const SetActivity& set, TargetRows& target) {
  const LaneMask broken = target.is.filled - IsFinite(target.given_position);
  batch.invalid |= broken & set.acting;
  target.is.filled -= broken;
  target.is.has_rotation -= broken;
}

}  // namespace

TargetBinding::Memory TargetBinding::Memory::Declare(Layout& layout, const std::string& key,
                                                     std::optional<Range> rotation) {
  return {layout.Add(key + "flags", ColumnKind::kState, uint32_t{0}),
          layout.Add(key + "position", ColumnKind::kState, Vec3d{}),
          layout.Add(key + "rotation", ColumnKind::kState, Quatf{}, rotation)};
}

TargetBinding::TargetBinding(std::string key, Source source, Layout& layout)
    : key_(std::move(key)), source_(std::move(source)), target_(layout.AddScratch<TargetRows>()) {
  if (!source_.rules.Has<SpringModifier>()) return;
  spring_ = {Memory::Declare(layout, key_ + "spring.", kSwing),
             layout.Add(key_ + "spring.velocity", ColumnKind::kState, Vec3f{}),
             layout.Add(key_ + "spring.spin", ColumnKind::kState, kNoSpin, kSwing)};
}

void TargetBinding::HoldWhileFading(Layout& layout) {
  if (source_.slot) last_ = Memory::Declare(layout, key_ + "last.");
}

void TargetBinding::Resolve(BatchView& batch, const SetActivity& set) const {
  TargetRows& target = batch[target_];
  if (source_.slot) {
    source_.slot->Read(batch, target);
  } else {
    target = {};
  }
  if (last_) {
    FillAndHold(batch, set, *last_, target);
  } else {
    FillWithDefault(batch, target);
  }
  for (const Modifier& modifier : source_.rules.modifiers) Modify(modifier, batch, set, target);
  if (target.is.filled.none()) return;
  if (!source_.rules.modifiers.empty() || target.is.defaulted.any()) DropBroken(batch, set, target);
  ToCharacterSpace(batch.root, target);
}

// A target that the session gave is held in preference to the default. A default is held only once
// it is gone too, as a cleared aimer is.
void TargetBinding::FillAndHold(BatchView& batch, const SetActivity& set, const Memory& last,
                                TargetRows& target) const {
  const SlotFlags was = SplitFlags(batch[last.flags]);
  const auto hold = [&](LaneMask lanes) {
    FillLanes((lanes & set.fading_out) - target.is.filled, was, batch[last.position],
              batch[last.rotation], target);
  };
  hold(was.filled - was.defaulted);
  FillWithDefault(batch, target);
  hold(was.filled);

  JoinFlags(target.is, set.acting, batch[last.flags]);
  batch[last.position].CopyLanes(target.given_position, set.acting & target.is.filled);
  batch[last.rotation].CopyLanes(target.given_rotation, set.acting & target.is.has_rotation);
}

void TargetBinding::FillWithDefault(const BatchView& batch, TargetRows& target) const {
  const LaneMask empty = batch.live - target.is.filled;
  if (empty.none()) return;
  if (const auto* frame = std::get_if<BoneFrame>(&source_.rules.when_empty)) {
    Rows<Vec3d> position;
    Rows<Quatf> rotation;
    PlaceFrame(batch.pose, *frame, position, rotation);
    FillLanes(empty, {.has_rotation = frame->has_rotation ? empty : LaneMask(), .defaulted = empty},
              position, rotation, target);
  } else if (const auto* aimer = std::get_if<AimerReader>(&source_.rules.when_empty)) {
    AimRows aim;
    aimer->Read(batch, aim);
    aim.point.is.defaulted = empty;
    FillLanes(empty & aim.point.is.filled, aim.point.is, aim.point.given_position,
              aim.point.given_rotation, target);
  }
}

void TargetBinding::Modify(const Modifier& modifier, BatchView& batch, const SetActivity& set,
                           TargetRows& target) const {
  // A spring must see its slot empty.
  if (const auto* spring = std::get_if<SpringModifier>(&modifier); spring != nullptr && spring_) {
    RunSpring(*spring, *spring_, batch, set, target);
  }
  if (target.is.filled.none()) return;
  if (const auto* snap = std::get_if<SnapModifier>(&modifier)) Snap(*snap, target);
  if (const auto* offset = std::get_if<OffsetModifier>(&modifier)) {
    Displace(*offset, batch.root, target);
  }
  if (const auto* blend = std::get_if<BlendModifier>(&modifier);
      blend != nullptr && !source_.tip.empty()) {
    TransformRows tip;
    Locate(batch.pose, source_.tip, tip);
    BlendFrom(*blend, tip, batch.root, target);
  }
}

void TargetBinding::RunSpring(const SpringModifier& spring, const SpringColumns& columns,
                              BatchView& batch, const SetActivity& set, TargetRows& target) {
  const SlotFlags& is = target.is;
  const SlotFlags was = SplitFlags(batch[columns.last.flags]);
  JoinFlags(is, set.acting, batch[columns.last.flags]);
  if (is.filled.none()) return;

  const LaneMask emptied = is.defaulted - was.defaulted;
  const LaneMask moving = (set.continuing & is.filled & was.filled) - emptied;
  const SpringRows state = {batch[columns.last.position], batch[columns.velocity],
                            batch[columns.last.rotation], batch[columns.spin]};
  for (const size_t lane : moving&((is.in_world - was.in_world) | (was.in_world - is.in_world))) {
    ChangeSpace(batch.root.Get(lane), is.in_world.Has(lane), lane, state);
  }
  Trail(spring, batch.dt,
        {.running = set.acting & is.filled,
         .moving = moving,
         .turning = moving & is.has_rotation & was.has_rotation},
        state, target);
}

}  // namespace sinew
