#include "solvers/scene/input/input_effects.h"

#include "solvers/scene/reckoning.h"

namespace sinew {
namespace {

template <typename Value>
void RestorePosePart(Column<Value> first, const Schema& schema, Lane lane) {
  if (!schema.layout.Has(first.line, lane.memory)) return;
  for (size_t bone = 0; bone < schema.skeleton.bone_count(); ++bone) {
    lane.Set(first[bone], first[bone].In(schema.layout.initial().data()).Get(0));
  }
}

// Puts back the rest pose wherever `change` will not overwrite the last one.
void BeginPose(const Schema& schema, PoseChange change, LaneMask lanes, Batch& batch) {
  uint32_t changed = change.some;
  for (const size_t index : lanes) {
    const Lane lane = {batch.memory.data(), index};
    const uint32_t left_over = lane.Get(schema.posed) & kWholePose & ~change.all;
    lane.Set(schema.posed, change.some);
    if (left_over == 0) continue;
    changed |= left_over;
    if ((left_over & kRotations) != 0) RestorePosePart(schema.input.rotations, schema, lane);
    if ((left_over & kTranslations) != 0) RestorePosePart(schema.input.translations, schema, lane);
    if ((left_over & kScales) != 0) RestorePosePart(schema.input.scales, schema, lane);
  }
  batch.stale |= changed & kWholePose;
}

}  // namespace

void InputEffects::Prepare(const Schema& schema, LaneMask lanes, Batch& batch) const {
  if (writes_rare_columns) schema.layout.Widen(batch.memory);
  if (pose) BeginPose(schema, *pose, lanes, batch);
  if (gives_root || cuts_root) batch.roots_stale = true;
  if (gives_root) NoteGivenRoots(schema, lanes, batch.memory.data());
  for (const size_t lane : cuts_root ? lanes : LaneMask()) {
    CutToGivenRoot(schema, {batch.memory.data(), lane});
  }
  if (moves_sockets) batch.stale = kWholePose;
}

void InputEffects::Tell(Population& population, Session& session, size_t row) const {
  if (changes_period) population.ReviewPeriod(session);
  if (gives_velocity) population.SetReckoning(session, true);
  if (!stands.empty()) population.SetStanding(session, stands[row] != 0);
}

}  // namespace sinew
