#include "solvers/scene/output/results.h"

#include <cstring>

#include "solvers/animation/animator.h"
#include "solvers/scene/output/checksum.h"
#include "solvers/scene/saving/session_state.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

template <typename Value>
void PutItem(char* bytes, size_t index, const Value& value) {
  std::memcpy(bytes + index * sizeof(Value), &value, sizeof(Value));
}

bool HasPlace(const ResultPlace& place) {
  return place.readable != nullptr || place.columns != nullptr;
}

void ShapePose(const OutputPlan& plan, v1::Pose& pose) {
  pose.clear_bones();
  if (!plan.has_all_bones) {
    for (const BoneIndex bone : plan.bones) pose.add_bones(static_cast<uint32_t>(bone));
  }
  const auto count = static_cast<int>(plan.bones.size());
  pose.mutable_rotations()->Resize(4 * count, 0);
  pose.mutable_translations()->Resize(plan.has_translations ? 3 * count : 0, 0);
  pose.mutable_scales()->Resize(plan.has_all_bones ? 3 * count : 0, 0);
}

// Makes room for what `plan` asks for, and clears what else `result` held before.
void ShapeResult(const OutputPlan& plan, v1::SessionResult& result) {
  result.clear_sets();
  result.clear_shapes();
  result.clear_playing();
  result.clear_level();
  result.clear_checksum();
  result.clear_state();
  result.mutable_skinning_matrices()->Resize(
      plan.in_blocks() ? 0 : 16 * static_cast<int>(plan.matrices), 0);
  if (plan.in_blocks() || plan.request.bones() == v1::Output::NONE) {
    result.clear_pose();
  } else {
    ShapePose(plan, *result.mutable_pose());
  }
  if (result.world().empty()) return;
  const bool same_points = !plan.in_blocks() && result.world().size() == plan.points.size() &&
                           std::ranges::all_of(plan.points, [&](const auto& point) {
                             return result.world().contains(point.name);
                           });
  if (!same_points) result.clear_world();
}

// Writes the results of the lanes of a batch that share a plan.
class ResultWriter {
 public:
  ResultWriter(const Rig& rig, const OutputPlan& plan, const BatchView& solved, LaneMask lanes,
               Batch& batch)
      : rig_(rig), plan_(plan), solved_(solved), lanes_(lanes), batch_(batch) {}

  void Write() const {
    if (plan_.has_readable_part()) {
      for (const size_t lane : lanes_) WriteReadable(lane, *batch_.results[lane].readable);
    }
    if (!plan_.bones.empty()) WritePose();
    if (HasHitboxes()) WriteHitboxes();
    if (plan_.matrices > 0) WriteMatrices();
    if (!plan_.points.empty()) WriteWorld();
    if (plan_.request.checksum() || plan_.request.changed_only()) WriteChecksums();
    if (!plan_.in_blocks()) return;
    const ResultColumns& columns = *batch_.results[*lanes_.begin()].columns;
    for (const size_t lane : columns["root"] == nullptr ? LaneMask() : lanes_) {
      PutItem(columns["root"], batch_.results[lane].row, solved_.root.position.Get(lane));
    }
    for (const size_t lane : plan_.request.level() ? lanes_ : LaneMask()) {
      PutItem(columns["level"], batch_.results[lane].row, LevelOf(lane));
    }
  }

 private:
  uint32_t LevelOf(size_t lane) const {
    return static_cast<uint32_t>(solved_[rig_.schema.detail.level].Get(lane));
  }

  // Each lane's row of a column, or else the floats that `field` picks from its readable result.
  // Kernels write every lane, so the others get a row that nobody reads.
  template <typename Field>
  RowsOut RowsOf(ResultColumnIndex column, size_t row_bytes, const Field& field) const {
    RowsOut rows;
    if (lanes_ != LaneMask::All()) {
      thread_local std::vector<char> unread;
      unread.resize(std::max(unread.size(), row_bytes));
      rows.fill(unread.data());
    }
    for (const size_t lane : lanes_) {
      const ResultPlace& place = batch_.results[lane];
      rows[lane] = place.columns != nullptr
                       ? (*place.columns)[column] + place.row * row_bytes
                       : reinterpret_cast<char*>(field(*place.readable)->mutable_data());
    }
    return rows;
  }

  void WritePose() const {
    const PoseView& pose = solved_.pose;
    const BoneSpan bones = plan_.bones;
    const size_t vectors = bones.size() * sizeof(Vec3f);
    WriteRotations(&pose.rotation({}), bones, plan_.packing,
                   RowsOf("rotation", bones.size() * BytesOf(plan_.packing),
                          [](auto& result) { return result.mutable_pose()->mutable_rotations(); }));
    if (!plan_.has_translations) return;
    WriteVectors(&pose.translation({}), bones, RowsOf("translation", vectors, [](auto& result) {
      return result.mutable_pose()->mutable_translations();
    }));
    if (!plan_.has_all_bones) return;
    WriteVectors(&pose.scale({}), bones, RowsOf("scale", vectors, [](auto& result) {
      return result.mutable_pose()->mutable_scales();
    }));
  }

  void WriteMatrices() const {
    const Skeleton& skeleton = rig_.schema.skeleton;
    thread_local std::vector<Columns<Rows<Vec3f>>> scratch;
    scratch.resize(std::max(scratch.size(), skeleton.node_count()));
    const RowsOut rows = RowsOf("skinning_matrices", plan_.matrices * 16 * sizeof(float),
                                [](auto& result) { return result.mutable_skinning_matrices(); });
    WriteSkinningMatrices(solved_.pose, skeleton, rig_.skin, scratch, rows.data());
  }

  bool HasHitboxes() const { return plan_.request.hitboxes() && rig_.hitboxes != nullptr; }

  void WriteHitboxes() const {
    const PlacedHitboxes placed(*rig_.hitboxes, solved_.pose, solved_.root);
    for (const size_t lane : lanes_) {
      placed.Describe(lane, *batch_.results[lane].readable->mutable_hitboxes());
    }
  }

  void WriteWorld() const {
    thread_local std::vector<PlacedBone> placed;
    placed.resize(std::max(placed.size(), plan_.placed.size()));
    PlaceBones(solved_.pose, plan_.placed, placed);
    for (size_t i = 0; i < plan_.points.size(); ++i) WritePoint(i, placed[plan_.points[i].place]);
  }

  void WritePoint(size_t point, const PlacedBone& bone) const {
    for (const size_t lane : lanes_) {
      const Transformd world =
          Compose(solved_.root.Get(lane),
                  {bone.matrix[3].Get(lane).As<double>(), bone.rotation.Get(lane).As<double>(),
                   bone.scale.Get(lane).As<double>()});
      const ResultPlace& place = batch_.results[lane];
      if (!plan_.in_blocks()) {
        sinew::Write(world, (*place.readable->mutable_world())[plan_.points[point].name]);
        continue;
      }
      const size_t item = place.row * plan_.points.size() + point;
      PutItem((*place.columns)["world_positions"], item, world.translation);
      PutItem((*place.columns)["world_rotations"], item, world.rotation.As<float>());
      PutItem((*place.columns)["world_scales"], item, world.scale.As<float>());
    }
  }

  // What a session plays, or its level, can change while the bones that are returned do not.
  uint64_t Fingerprint(size_t lane, uint64_t checksum) const {
    if (plan_.request.level()) checksum += Scrambled(LevelOf(lane));
    if (!plan_.request.playing()) return checksum;
    rig_.schema.animator->ForEachPlaying(
        {solved_.columns, lane}, [&](uint32_t layer, const ClipSample& sample) {
          checksum = Scrambled(checksum ^ (uint64_t{layer} << 32 | sample.state));
          checksum = Scrambled(checksum ^ std::bit_cast<uint32_t>(sample.seconds));
          checksum = Scrambled(checksum ^ std::bit_cast<uint64_t>(sample.weight));
        });
    return checksum;
  }

  void WriteChecksums() const {
    const Rows<uint64_t> checksums = PoseChecksums(rig_.schema, solved_.columns);
    for (const size_t lane : lanes_) {
      ResultPlace& place = batch_.results[lane];
      const uint64_t checksum = checksums.Get(lane);
      if (plan_.request.changed_only()) {
        const uint64_t now = Fingerprint(lane, checksum);
        const uint64_t before = std::exchange(solved_[rig_.schema.returned].row[0][lane], now);
        place.unchanged = now == before && !plan_.explained() && !plan_.request.state();
      }
      if (!plan_.request.checksum()) continue;
      batch_.checksum += PartOfSceneChecksum(batch_.sessions[lane]->id, checksum);
      if (plan_.in_blocks()) {
        PutItem((*place.columns)["checksum"], place.row, checksum);
      } else {
        place.readable->set_checksum(checksum);
      }
    }
  }

  void WritePlaying(size_t lane, v1::SessionResult& result) const {
    const Animator& animator = *rig_.schema.animator;
    animator.ForEachPlaying({solved_.columns, lane}, [&](uint32_t layer, const ClipSample& sample) {
      v1::Playing& playing = *result.add_playing();
      playing.set_layer(animator.layers()[layer].name);
      playing.set_state(animator.state_names()[sample.state]);
      playing.set_clip(animator.clips().names()[sample.clip->number]);
      playing.set_seconds(sample.seconds);
      playing.set_weight(static_cast<float>(sample.weight));
      playing.set_current(sample.current);
    });
  }

  void WriteReadable(size_t lane, v1::SessionResult& result) const {
    const v1::Output& output = plan_.request;
    const bool has_all = !plan_.in_blocks();
    ShapeResult(plan_, result);
    if (!HasHitboxes()) result.clear_hitboxes();
    if (has_all && batch_.sessions[lane]->stands) {
      sinew::Write(solved_.root.Get(lane), *result.mutable_root());
    } else {
      result.clear_root();
    }
    if (has_all && output.level()) result.set_level(LevelOf(lane));
    if (has_all && output.playing()) WritePlaying(lane, result);
    if (output.state()) WriteSessionState(*batch_.sessions[lane], solved_, *result.mutable_state());
    if (!plan_.explained()) return;
    Canvas canvas(solved_.root.Get(lane), result);
    for (const auto& stage : rig_.stages) {
      if (output.diagnostics()) stage->Explain(solved_, lane, result);
      if (output.shapes()) stage->Draw(solved_, lane, canvas);
    }
  }

  const Rig& rig_;
  const OutputPlan& plan_;
  const BatchView& solved_;
  LaneMask lanes_;
  Batch& batch_;
};

}  // namespace

LaneMask ExplainedLanes(const Batch& batch) {
  LaneMask explained;
  for (size_t lane = 0; lane < batch.count; ++lane) {
    const ResultPlace& place = batch.results[lane];
    if (place.readable != nullptr && place.plan->explained()) explained |= LaneMask::Only(lane);
  }
  return explained;
}

void WriteResults(const Rig& rig, const BatchView& solved, Batch& batch) {
  batch.checksum = 0;
  for (LaneMask left = solved.live; left.any();) {
    const ResultPlace& first = batch.results[*left.begin()];
    LaneMask alike;
    for (const size_t lane : left) {
      const ResultPlace& place = batch.results[lane];
      if (place.plan == first.plan && HasPlace(place) == HasPlace(first))
        alike |= LaneMask::Only(lane);
    }
    if (HasPlace(first)) ResultWriter(rig, *first.plan, solved, alike, batch).Write();
    left -= alike;
  }
}

}  // namespace sinew
