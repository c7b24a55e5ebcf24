#include "solvers/core/slot.h"

namespace sinew {

SlotColumns SlotColumns::Declare(Layout& layout, const std::string& key, ColumnKind kind) {
  return {layout.Add(key + "flags", kind, uint32_t{0}), layout.Add(key + "position", kind, Vec3d{}),
          layout.Add(key + "rotation", kind, Quatf{}),
          layout.Add(key + "anchor", kind, AnchorKey{})};
}

LaneMask SlotColumns::Present(const BlockView& block) const {
  SlotFlags is = SplitFlags(block[flags]);
  for (const size_t lane : is.anchored & block.live) {
    if (block.anchors.Find(block[anchor].Get(lane)) == nullptr) is.filled -= LaneMask::Only(lane);
  }
  return is.filled & block.live;
}

void SlotColumns::Read(const BlockView& block, TargetRows& target) const {
  target.is = SplitFlags(block[flags]);
  target.is.filled &= block.live;
  target.given_position = block[position];
  target.given_rotation = block[rotation];
  for (const size_t lane : target.is.anchored & block.live) {
    const Transformd* frame = block.anchors.Find(block[anchor].Get(lane));
    if (frame == nullptr) {
      target.is.filled -= LaneMask::Only(lane);
      continue;
    }
    const Transformd world = Compose(
        *frame, {target.given_position.Get(lane), target.given_rotation.Get(lane).As<double>()});
    target.given_position.Set(lane, world.translation);
    target.given_rotation.Set(lane, world.rotation.As<float>());
  }
}

void TargetBinding::HoldWhileFading(Layout& layout, const std::string& key) {
  last_ = SlotColumns::Declare(layout, key, ColumnKind::kState);
}

void TargetBinding::Resolve(BlockView& block, const SetActivity& set) const {
  TargetRows& target = block[target_];
  slot_.Read(block, target);
  if (last_) Hold(block, set, target);
  target.is.has_rotation &= target.is.filled;
  if (target.is.filled.any()) ToCharacterSpace(block.root, target);
}

void TargetBinding::Hold(BlockView& block, const SetActivity& set, TargetRows& target) const {
  const SlotFlags was = SplitFlags(block[last_->flags]);
  const LaneMask held = (was.filled & set.fading_out) - target.is.filled;
  target.given_position.CopyLanes(block[last_->position], held);
  target.given_rotation.CopyLanes(block[last_->rotation], held);
  target.is.filled |= held;
  target.is.in_world = (target.is.in_world - held) | (was.in_world & held);
  target.is.has_rotation = (target.is.has_rotation - held) | (was.has_rotation & held);

  block[last_->position].CopyLanes(target.given_position, set.acting);
  block[last_->rotation].CopyLanes(target.given_rotation, set.acting);
  for (const size_t lane : set.acting) {
    block[last_->flags].Set(lane, (target.is.filled.Has(lane) ? kSlotFilled : 0) |
                                      (target.is.in_world.Has(lane) ? kSlotInWorld : 0) |
                                      (target.is.has_rotation.Has(lane) ? kSlotHasRotation : 0));
  }
}

}  // namespace sinew
