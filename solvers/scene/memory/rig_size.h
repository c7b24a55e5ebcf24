// The counts of a rig that a scene's memory follows. They can be foreseen from its message, from
// above, without compiling it.
#pragma once

#include <cstdint>

#include "sinew/v1/scene.pb.h"
#include "solvers/rig/rig.h"

namespace sinew {

struct RigSize {
  // All zeros if its counts are past a limit, since it will not be compiled.
  static RigSize Foresee(const v1::Rig& rig, const Limits& limits);
  // Lowers what was foreseen to what `rig` turned out to have.
  void Settle(const Rig& rig);
  // Raises each count to that of `other`.
  void Cover(const RigSize& other);

  // Of the compiled rig, however many sessions it has.
  uint64_t compiled_bytes() const;
  // Of an OutputPlan.
  uint64_t PlanBytes(const v1::Output& output) const;

  uint64_t content_bytes = 0;  // Its message, clips and stages.
  uint64_t session_bytes = 0;  // One lane's columns, with the rare ones.
  uint64_t bones = 0;
  uint64_t corrected_bones = 0;  // See Output.CORRECTED.
  uint64_t depth = 0;            // The longest line of bones, with a socket.
  uint64_t slots = 0;
  uint64_t controls = 0;  // Sets, solvers and processors.
  uint64_t matrices = 0;
  uint64_t clip_samples = 0;
  uint64_t hitbox_bytes = 0;  // See HitboxList.
  uint64_t hitbox_numbers = 0;
  uint64_t guarded_parts = 0;  // Bones and slots.
};

}  // namespace sinew
