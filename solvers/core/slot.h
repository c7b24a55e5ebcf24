// Target slots: what a session stores, and how that becomes a solver's target.
#pragma once

#include <optional>
#include <string>

#include "solvers/core/block_view.h"
#include "solvers/core/target_kernel.h"

namespace sinew {

// A target as a session gave it.
struct SlotColumns {
  static SlotColumns Declare(Layout& layout, const std::string& key, ColumnKind kind);

  // The lanes that have filled it, and whose anchor, if they name one, exists.
  LaneMask Present(const BlockView& block) const;
  // Fills in the given target, with anchors followed into world space.
  void Read(const BlockView& block, TargetRows& target) const;

  Column<uint32_t> flags;
  Column<Vec3d> position;
  Column<Quatf> rotation;
  Column<AnchorKey> anchor;
};

// What a set is doing, as far as its solvers' targets care.
struct SetActivity {
  LaneMask acting;      // The applied weight is above 0.
  LaneMask fading_out;  // It is above the final weight.
};

// One solver's use of one slot.
class TargetBinding {
 public:
  TargetBinding(std::string slot_name, const SlotColumns& slot, Scratch<TargetRows> target)
      : slot_name_(std::move(slot_name)), slot_(slot), target_(target) {}

  const std::string& slot_name() const { return slot_name_; }
  Scratch<TargetRows> target() const { return target_; }

  // Makes it keep its last target when the slot empties while the set fades out.
  void HoldWhileFading(Layout& layout, const std::string& key);

  void Resolve(BlockView& block, const SetActivity& set) const;

 private:
  void Hold(BlockView& block, const SetActivity& set, TargetRows& target) const;

  std::string slot_name_;
  SlotColumns slot_;
  Scratch<TargetRows> target_;
  std::optional<SlotColumns> last_;
};

}  // namespace sinew
