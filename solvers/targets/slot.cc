#include "solvers/targets/slot.h"

namespace sinew {

SlotColumns SlotColumns::Declare(Layout& layout, const std::string& key) {
  constexpr ColumnKind kKind = ColumnKind::kValue;
  return {layout.Add(key + "flags", kKind, uint32_t{0}, Range{0, kSlotDefaulted - 1}),
          layout.Add(key + "position", kKind, Vec3d{}, kPositionRange),
          layout.Add(key + "rotation", kKind, Quatf{}),
          layout.Add(key + "anchor.name", kKind, uint64_t{0}),
          layout.Add(key + "anchor.session", kKind, uint64_t{0})};
}

LaneMask SlotColumns::Present(const BatchView& batch) const {
  SlotFlags is = SplitFlags(batch[flags]);
  for (const size_t lane : is.anchored & batch.live) {
    if (batch.anchors.Find(AnchorOf(batch.columns, lane)) == nullptr) {
      is.filled -= LaneMask::Only(lane);
    }
  }
  return is.filled & batch.live;
}

void SlotColumns::Read(const BatchView& batch, TargetRows& target) const {
  ReadGiven(batch[flags], batch[position], batch[rotation], target);
  target.is.filled &= batch.live;
  for (const size_t lane : target.is.anchored & batch.live) {
    const Transformd* frame = batch.anchors.Find(AnchorOf(batch.columns, lane));
    if (frame == nullptr) {
      target.is.filled -= LaneMask::Only(lane);
      continue;
    }
    const Transformd world = Compose(
        *frame, {target.given_position.Get(lane), target.given_rotation.Get(lane).As<double>()});
    target.given_position.Set(lane, world.translation);
    target.given_rotation.Set(lane, world.rotation.As<float>());
  }
  target.is.has_rotation &= target.is.filled;
  if (correction) {
    const SlotCorrection& corrected = batch[*correction];
    target.given_position.CopyLanes(corrected.position, corrected.moved);
    target.given_rotation.CopyLanes(corrected.rotation, corrected.turned);
  }
}

AimerColumns AimerColumns::Declare(Layout& layout) {
  return {SlotColumns::Declare(layout, "aimer.target."),
          layout.Add("aimer.direction", ColumnKind::kValue, Vec3f{}, kPositionRange),
          layout.Add("aimer.direction.flags", ColumnKind::kValue, uint32_t{0})};
}

void AimerReader::Read(const BatchView& batch, AimRows& aim) const {
  columns.target.Read(batch, aim.point);
  const LaneMask has_direction = NotZero(batch[columns.direction]) & batch.live;
  aim.has_target = aim.point.is.filled;
  if ((aim.has_target | has_direction).none()) return;
  Rows<Vec3f> from_root;
  BoneFromRoot(batch.pose, batch.root, origin, from_root);
  ResolveAim(batch.root,
             {.direction = batch[columns.direction],
              .has_direction = has_direction,
              .in_world = SplitFlags(batch[columns.direction_flags]).in_world,
              .origin = from_root,
              .distance = distance},
             aim);
}

}  // namespace sinew
