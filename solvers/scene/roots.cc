#include "solvers/scene/roots.h"

#include "solvers/ground/standing.h"
#include "solvers/scene/reckoning.h"

namespace sinew {
namespace {

template <typename Value>
void CopyColumn(CacheLine* memory, Column<Value> from, Column<Value> to, LaneMask lanes) {
  to.In(memory).CopyLanes(from.In(memory), lanes);
}

LaneMask RidingLanes(const Rows<uint64_t>& entities) {
  uint64_t any = 0;
  for (const uint64_t entity : entities.row[0]) any |= entity;
  LaneMask riding;
  for (size_t lane = 0; any != 0 && lane < kLanes; ++lane) {
    if (entities.Get(lane) != 0) riding |= LaneMask::Only(lane);
  }
  return riding;
}

// Sets the world roots. One whose entity does not exist stays where it was.
void PlaceRoots(const Schema& schema, const Anchors& anchors, Batch& batch) {
  if (!batch.roots_stale) return;
  CacheLine* memory = batch.memory.data();
  const RootColumns& given = schema.root;
  const RootColumns& world = schema.world_root;
  const Rows<uint64_t>& entities = schema.root_entity.In(memory);
  const LaneMask riding = RidingLanes(entities);
  CopyColumn(memory, given.position, world.position, LaneMask::All() - riding);
  CopyColumn(memory, given.rotation, world.rotation, LaneMask::All() - riding);
  CopyColumn(memory, given.scale, world.scale, LaneMask::All() - riding);
  const LaneMask reckoned = LanesWithVelocity(schema, memory);
  const LaneMask easing = EasingLanes(schema, reckoned, memory);
  for (const size_t index : riding | easing) {
    const Lane lane = {memory, index};
    Transformd placed = easing.Has(index) ? EasedRoot(schema, lane) : given.In(memory).Get(index);
    if (riding.Has(index)) {
      const Transformd* entity = anchors.Find({entities.Get(index)});
      if (entity == nullptr) continue;
      placed = Compose(*entity, placed);
    }
    lane.Set(world.position, placed.translation);
    lane.Set(world.rotation, placed.rotation.As<float>());
    lane.Set(world.scale, placed.scale.As<float>());
  }
  schema.solved.In(memory).Fill(1);
  // Each of these can move a root on any tick.
  batch.roots_stale = riding.any() || reckoned.any() || schema.moves_root;
}

}  // namespace

void MoveRoots(const Rig& rig, const BatchView& view, Batch& batch) {
  const Schema& schema = rig.schema;
  if (!batch.roots_stale && !schema.speed && !rig.root_guard) return;
  const Rows<Vec3d> before = view.root.position;
  PlaceRoots(schema, view.anchors, batch);
  if (rig.root_guard && rig.root_guard->HoldBack(view).any()) batch.roots_stale = true;
  // The ground can change on any tick, and is probed from the root as it was given.
  const LaneMask standing =
      StandRoots(schema.standing, rig.standing, before, view, view[schema.world_root.position]);
  if (standing.any()) batch.roots_stale = true;
  if (schema.speed) MeasureSpeed(view.root.position, before, view.dt, view[*schema.speed]);
}

}  // namespace sinew
