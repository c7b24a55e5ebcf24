// Writes the local transforms of results. A block's rows stay where they are from tick to tick, so
// only what an update has changed is written again.
#pragma once

#include "solvers/scene/batch.h"

namespace sinew {

// For the `lanes` of a solved batch, which have one plan. `changed` is null if anything may have.
void WritePoses(const Schema& schema, const Batch& batch, LaneMask lanes, const PartSet* changed);

// Brings Batch::off_rest up to date, for a MOVING `plan`.
void UpdateOffRest(const Schema& schema, const OutputPlan& plan, const PartSet* changed,
                   Batch& batch);

// The lists of a Pose or a ResultBlock.
template <typename Message>
void ListBones(const OutputPlan& plan, const PoseBones& bones, Message& message) {
  const auto list = [&](bool is_listed, Part part, auto& numbers) {
    numbers.Clear();
    if (!is_listed) return;
    for (const BoneIndex bone : bones[part]) numbers.Add(static_cast<uint32_t>(bone));
  };
  list(!plan.has_all_bones && !plan.TurnsEveryBone(bones), Part::kRotation,
       *message.mutable_bones());
  list(plan.is_moving(), Part::kTranslation, *message.mutable_translated_bones());
  list(plan.is_moving(), Part::kScale, *message.mutable_scaled_bones());
}

}  // namespace sinew
