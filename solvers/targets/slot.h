// Targets as sessions give them: in slots, and as the aimer.
#pragma once

#include <optional>
#include <string>

#include "solvers/batch/batch_view.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

// What a guard puts in place of a slot's target for this tick, in the space that Read gives it in.
struct SlotCorrection {
  Rows<Vec3d> position;
  Rows<Quatf> rotation;
  LaneMask moved;
  LaneMask turned;
};

struct SlotColumns {
  static SlotColumns Declare(Layout& layout, const std::string& key);

  AnchorKey AnchorOf(const CacheLine* batch, size_t lane) const {
    return {anchor_name.In(batch).Get(lane), anchor_session.In(batch).Get(lane)};
  }
  // The lanes that have filled it, and whose anchor, if they name one, exists.
  LaneMask Present(const BatchView& batch) const;
  // Fills in the given target, with anchors followed into world space, and then corrected.
  void Read(const BatchView& batch, TargetRows& target) const;

  Column<uint32_t> flags;
  Column<Vec3d> position;
  Column<Quatf> rotation;
  Column<uint64_t> anchor_name;
  Column<uint64_t> anchor_session;
  std::optional<Scratch<SlotCorrection>> correction;  // In a rig with a guard.
};

struct AimerColumns {
  static AimerColumns Declare(Layout& layout);

  SlotColumns target;
  Column<Vec3f> direction;           // Of any length. Zero is none.
  Column<uint32_t> direction_flags;  // kSlotInWorld, or 0.
};

// A rig's aimer, as stages read it.
struct AimerReader {
  void Read(const BatchView& batch, AimRows& aim) const;

  AimerColumns columns;
  BonePath origin;  // Empty for the root.
  float distance = 0;
};

}  // namespace sinew
