#include "solvers/scene/results.h"

#include <cstring>

#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

template <typename Value>
void PutItem(char* bytes, size_t index, const Value& value) {
  std::memcpy(bytes + index * sizeof(Value), &value, sizeof(Value));
}

// One lane's values of `bones`, one after another. `first` is bone 0's column.
template <typename Value>
void GatherBones(const Rows<Value>* first, BoneSpan bones, size_t lane, char* out) {
  for (size_t i = 0; i < bones.size(); ++i) PutItem(out, i, first[Number(bones[i])].Get(lane));
}

char* SizedFloats(google::protobuf::RepeatedField<float>* floats, size_t count) {
  floats->Resize(static_cast<int>(count), 0);
  return count == 0 ? nullptr : reinterpret_cast<char*>(floats->mutable_data());
}

struct PoseBytes {
  char* rotations = nullptr;
  char* translations = nullptr;
  char* scales = nullptr;
};

PoseBytes RowOfPoseColumns(const OutputPlan& plan, const ResultPlace& place) {
  const size_t first = place.row * plan.bones.size();
  const size_t others = plan.all_bones() ? first * sizeof(Vec3f) : 0;
  return {place.columns->rotations + first * sizeof(Quatf),
          place.columns->translations + (plan.has_translations ? first * sizeof(Vec3f) : 0),
          place.columns->scales + others};
}

PoseBytes ShapePose(const OutputPlan& plan, v1::Pose& pose) {
  pose.clear_bones();
  if (!plan.all_bones()) {
    for (const BoneIndex bone : plan.bones) pose.add_bones(static_cast<uint32_t>(bone));
  }
  const size_t others = plan.all_bones() ? 3 * plan.bones.size() : 0;
  return {
      SizedFloats(pose.mutable_rotations(), 4 * plan.bones.size()),
      SizedFloats(pose.mutable_translations(), plan.has_translations ? 3 * plan.bones.size() : 0),
      SizedFloats(pose.mutable_scales(), others)};
}

// Clears what `result` held before and `plan` will not overwrite.
void ShapeResult(const OutputPlan& plan, uint64_t id, v1::SessionResult& result) {
  result.set_id(id);
  result.clear_sets();
  result.clear_shapes();
  if (plan.in_blocks() || plan.request.bones() == v1::Output::NONE) result.clear_pose();
  if (result.world().empty()) return;
  const bool same_points = !plan.in_blocks() && result.world().size() == plan.points.size() &&
                           std::ranges::all_of(plan.points, [&](const auto& point) {
                             return result.world().contains(point.name);
                           });
  if (!same_points) result.clear_world();
}

void WritePose(const OutputPlan& plan, const ResultPlace& place, const PoseView& pose,
               size_t lane) {
  if (plan.request.bones() == v1::Output::NONE) return;
  const PoseBytes out = plan.in_blocks() ? RowOfPoseColumns(plan, place)
                                         : ShapePose(plan, *place.readable->mutable_pose());
  GatherBones(&pose.rotation({}), plan.bones, lane, out.rotations);
  if (plan.has_translations) GatherBones(&pose.translation({}), plan.bones, lane, out.translations);
  if (plan.all_bones()) GatherBones(&pose.scale({}), plan.bones, lane, out.scales);
}

void WriteRoot(const Schema& schema, const ResultPlace& place, const BlockView& solved,
               size_t lane) {
  if (place.columns != nullptr && place.columns->root_positions != nullptr) {
    PutItem(place.columns->root_positions, place.row, solved.root.position.Get(lane));
  }
  if (place.readable == nullptr) return;
  if (place.columns == nullptr && solved[schema.standing.wanted].Get(lane) != 0) {
    Write(solved.root.Get(lane), *place.readable->mutable_root());
  } else {
    place.readable->clear_root();
  }
}

void WriteWorld(const OutputPlan& plan, const Block& block, const BlockView& solved,
                LaneMask lanes) {
  for (size_t i = 0; i < plan.points.size(); ++i) {
    TransformRows in_character;
    Locate(solved.pose, plan.points[i].path, in_character);
    for (const size_t lane : lanes) {
      const Transformd world = Compose(solved.root.Get(lane), in_character.Get(lane));
      const ResultPlace& place = block.sessions[lane].result;
      if (!plan.in_blocks()) {
        Write(world, (*place.readable->mutable_world())[plan.points[i].name]);
        continue;
      }
      const size_t item = place.row * plan.points.size() + i;
      PutItem(place.columns->world_positions, item, world.translation);
      PutItem(place.columns->world_rotations, item, world.rotation.As<float>());
      PutItem(place.columns->world_scales, item, world.scale.As<float>());
    }
  }
}

void WriteExplanations(const Rig& rig, const v1::Output& output, const BlockView& solved,
                       size_t lane, v1::SessionResult& result) {
  Canvas canvas(solved.root.Get(lane), result);
  for (const auto& stage : rig.stages) {
    if (output.diagnostics()) stage->Explain(solved, lane, result);
    if (output.shapes()) stage->Draw(solved, lane, canvas);
  }
}

}  // namespace

void WriteResults(const Rig& rig, const Block& block, const BlockView& solved) {
  LaneMask want_world;
  for (const size_t lane : solved.live) {
    const Session& session = block.sessions[lane];
    const ResultPlace& place = session.result;
    if (place.readable == nullptr && place.columns == nullptr) continue;
    if (place.readable != nullptr) ShapeResult(*session.output, session.id, *place.readable);
    WritePose(*session.output, place, solved.pose, lane);
    WriteRoot(rig.schema, place, solved, lane);
    if (!session.output->points.empty()) want_world |= LaneMask::Only(lane);
    if (!solved.explained.Has(lane)) continue;
    WriteExplanations(rig, session.output->request, solved, lane, *place.readable);
  }

  // Forward kinematics runs once for all the lanes that share a plan.
  while (want_world.any()) {
    const OutputPlan* plan = block.sessions[*want_world.begin()].output.get();
    LaneMask sharing;
    for (const size_t lane : want_world) {
      if (block.sessions[lane].output.get() == plan) sharing |= LaneMask::Only(lane);
    }
    WriteWorld(*plan, block, solved, sharing);
    want_world -= sharing;
  }
}

}  // namespace sinew
