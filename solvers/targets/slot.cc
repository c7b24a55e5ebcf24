#include "solvers/targets/slot.h"

#include "solvers/core/schema.h"

namespace sinew {

SlotColumns SlotColumns::Declare(Layout& layout, const std::string& key) {
  constexpr ColumnKind kKind = ColumnKind::kValue;
  return {layout.Add(key + "flags", kKind, uint32_t{0}, ColumnRange{0, kSlotDefaulted - 1}),
          layout.Add(key + "position", kKind, Vec3d{}, kPositionColumn),
          layout.Add(key + "rotation", kKind, Quatf{}),
          layout.Add(key + "anchor.name", kKind, uint64_t{0}),
          layout.Add(key + "anchor.session", kKind, uint64_t{0})};
}

LaneMask SlotColumns::Present(const BlockView& block) const {
  SlotFlags is = SplitFlags(block[flags]);
  for (const size_t lane : is.anchored & block.live) {
    if (block.anchors.Find(AnchorOf(block.columns, lane)) == nullptr) {
      is.filled -= LaneMask::Only(lane);
    }
  }
  return is.filled & block.live;
}

void SlotColumns::Read(const BlockView& block, TargetRows& target) const {
  ReadGiven(block[flags], block[position], block[rotation], target);
  target.is.filled &= block.live;
  for (const size_t lane : target.is.anchored & block.live) {
    const Transformd* frame = block.anchors.Find(AnchorOf(block.columns, lane));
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
    target.given_position.CopyLanes(block[*correction].position, block[*correction].lanes);
  }
}

AimerColumns AimerColumns::Declare(Layout& layout) {
  return {SlotColumns::Declare(layout, "aimer.target."),
          layout.Add("aimer.direction", ColumnKind::kValue, Vec3f{}, kPositionColumn),
          layout.Add("aimer.direction.flags", ColumnKind::kValue, uint32_t{0})};
}

void AimerReader::Read(const BlockView& block, AimRows& aim) const {
  columns.target.Read(block, aim.point);
  const LaneMask has_direction = NotZero(block[columns.direction]) & block.live;
  aim.has_target = aim.point.is.filled;
  if ((aim.has_target | has_direction).none()) return;
  Rows<Vec3f> from_root;
  BoneFromRoot(block.pose, block.root, origin, from_root);
  ResolveAim(block.root,
             {.direction = block[columns.direction],
              .has_direction = has_direction,
              .in_world = SplitFlags(block[columns.direction_flags]).in_world,
              .origin = from_root,
              .distance = distance},
             aim);
}

}  // namespace sinew
