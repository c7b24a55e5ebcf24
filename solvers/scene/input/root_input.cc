// A session's root, its velocity, and the entity that it rides.

#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

void ReadRoot(UpdateReader& in) {
  const v1::SessionUpdate& update = in.update;
  if (update.has_root()) {
    const Transformd root = ReadTransform(update.root(), in.path.Field("root"), in.problems);
    in.Set(in.schema.root.position, root.translation);
    in.Set(in.schema.root.rotation, root.rotation.As<float>());
    in.Set(in.schema.root.scale, root.scale.As<float>());
  }
  if (update.has_root_entity()) {
    in.Set(in.schema.root_entity,
           in.AnchorName(update.root_entity(), in.path.Field("root_entity")));
  }
  if (update.has_velocity()) {
    in.Set(in.schema.reckoning.velocity,
           ReadVector(update.velocity(), kPositionRange, in.path.Field("velocity"), in.problems)
               .As<float>());
  }
  in.effects.gives_root = update.has_root();
  in.effects.gives_velocity = update.has_velocity();
  in.effects.cuts_root = update.teleport() || update.has_root_entity();
}

void ReadRootColumns(ColumnReader& in) {
  const v1::Block& block = in.block;
  if (block.has_root_entities()) {
    in.AddNames(block.root_entities(), in.schema.root_entity, in.path.Field("root_entities"),
                [&](const std::string& name, const Path& at) { return in.AnchorName(name, at); });
    in.effects.cuts_root = true;
  }
  in.AddIfGiven(InputColumn<Vec3f>{"velocities", block.velocities(), in.schema.reckoning.velocity,
                                   kPositionRange},
                in.path);
  in.effects.gives_velocity = !block.velocities().empty();
  if (block.root_positions().empty() && block.root_rotations().empty() &&
      block.root_scales().empty()) {
    return;
  }
  const RootColumns& root = in.schema.root;
  in.Add(InputColumn<Vec3d>{"root_positions", block.root_positions(), root.position, kPositionRange,
                            Vec3d{}},
         in.path);
  in.Add(InputColumn<Quatf>{"root_rotations", block.root_rotations(), root.rotation, {}, Quatf{}},
         in.path);
  in.Add(InputColumn<Vec3f>{"root_scales", block.root_scales(), root.scale, kScaleRange,
                            Vec3f{1, 1, 1}},
         in.path);
  in.effects.gives_root = true;
}

// In world space, so it needs no entity.
void DescribeRoot(InputDescriber& out) {
  Write(out.schema.world_root.In(out.lane.memory).Get(out.lane.index), *out.update.mutable_root());
  const ReckoningColumns& reckoning = out.schema.reckoning;
  if ((out.lane.Get(reckoning.flags) & ReckoningColumns::kHasVelocity) == 0) return;
  Write(out.lane.Get(reckoning.velocity).As<double>(), *out.update.mutable_velocity());
}

}  // namespace

const CompoundInput kRootInput = {ReadRoot, ReadRootColumns, DescribeRoot};

}  // namespace sinew
