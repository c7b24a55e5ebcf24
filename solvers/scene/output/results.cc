#include "solvers/scene/output/results.h"

#include <cstring>
#include <limits>

#include "solvers/animation/animator.h"
#include "solvers/scene/output/checksum.h"
#include "solvers/scene/output/pose_results.h"
#include "solvers/scene/output/result_rows.h"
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

// Calls `visit(plan, lanes)` for the lanes that have a place, once for each plan.
template <typename Visit>
void ForEachPlan(const Batch& batch, const Visit& visit) {
  for (LaneMask left = batch.live(); left.any();) {
    const ResultPlace& first = batch.results[*left.begin()];
    LaneMask alike;
    for (const size_t lane : left) {
      const ResultPlace& place = batch.results[lane];
      if (place.plan == first.plan && HasPlace(place) == HasPlace(first))
        alike |= LaneMask::Only(lane);
    }
    if (HasPlace(first)) visit(*first.plan, alike);
    left -= alike;
  }
}

// Entries that will be overwritten are kept, since adding one allocates.
template <typename Named, typename Map>
void KeepOnly(std::span<const Named> entries, Map& map) {
  const auto has = [&](const Named& entry) { return map.contains(entry.name); };
  if (map.size() != entries.size() || !std::ranges::all_of(entries, has)) map.clear();
}

// Extreme scales could take it past what a float holds.
Vec3f OffsetFrom(const Transformd& root, const Vec3f& point) {
  constexpr double kMost = std::numeric_limits<float>::max();
  const Vec3d offset = Rotate(root.rotation, root.scale * point.As<double>());
  return Vec3d{std::clamp(offset.x, -kMost, kMost), std::clamp(offset.y, -kMost, kMost),
               std::clamp(offset.z, -kMost, kMost)}
      .As<float>();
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
  if (plan.in_blocks() || plan.request.bones() == v1::Output::NONE) result.clear_pose();
  const auto points = std::span(plan.points).first(plan.in_blocks() ? 0 : plan.points.size());
  const bool offsets = plan.request.world_offsets();
  if (!result.world().empty())
    KeepOnly(offsets ? points.first(0) : points, *result.mutable_world());
  if (!result.world_offsets().empty())
    KeepOnly(offsets ? points : points.first(0), *result.mutable_world_offsets());
  if (!result.curves().empty()) {
    KeepOnly(std::span(plan.curves).first(plan.in_blocks() ? 0 : plan.curves.size()),
             *result.mutable_curves());
  }
  if (plan.in_blocks() || !plan.request.events()) result.clear_events();
}

// Writes the results of the lanes of a batch that share a plan.
class ResultWriter {
 public:
  ResultWriter(const Rig& rig, const OutputPlan& plan, const BatchView& solved, LaneMask lanes,
               Batch& batch)
      : rig_(rig), plan_(plan), solved_(solved), lanes_(lanes), batch_(batch) {}

  void Write(const PartSet* changed) const {
    if (plan_.has_readable_part()) {
      for (const size_t lane : lanes_) WriteReadable(lane, *batch_.results[lane].readable);
    }
    if (plan_.is_moving()) UpdateOffRest(rig_.schema, plan_, changed, batch_);
    if (plan_.request.bones() != v1::Output::NONE) WritePoses(rig_.schema, batch_, lanes_, changed);
    if (HasHitboxes()) WriteHitboxes();
    if (plan_.matrices > 0) WriteMatrices();
    if (!plan_.points.empty()) WriteWorld();
    if (!plan_.curves.empty()) WriteCurves();
    if (plan_.request.checksum() || plan_.request.changed_only()) WriteChecksums();
    if (!plan_.in_blocks()) return;
    const ResultColumns& columns = *batch_.results[*lanes_.begin()].columns;
    for (const size_t lane : columns["root"] == nullptr ? LaneMask() : lanes_) {
      PutItem(columns["root"], batch_.results[lane].row, solved_.root.position.Get(lane));
    }
    for (const size_t lane : columns["root_rotation"] == nullptr ? LaneMask() : lanes_) {
      PutItem(columns["root_rotation"], batch_.results[lane].row, solved_.root.rotation.Get(lane));
    }
    for (const size_t lane : plan_.request.level() ? lanes_ : LaneMask()) {
      PutItem(columns["level"], batch_.results[lane].row, LevelOf(lane));
    }
  }

 private:
  uint32_t LevelOf(size_t lane) const {
    return static_cast<uint32_t>(solved_[rig_.schema.detail.level].Get(lane));
  }

  void WriteMatrices() const {
    const Skeleton& skeleton = rig_.schema.skeleton;
    thread_local std::vector<Columns<Rows<Vec3f>>> scratch;
    scratch.resize(std::max(scratch.size(), skeleton.node_count()));
    const RowsOut rows =
        RowsOf(batch_, lanes_, "skinning_matrices", plan_.matrices * 16 * sizeof(float),
               [](auto& result) { return result.mutable_skinning_matrices(); });
    WriteSkinningMatrices(solved_.pose, skeleton, rig_.skin, scratch, rows.data());
  }

  void WriteCurves() const {
    for (const size_t lane : lanes_) {
      const ResultPlace& place = batch_.results[lane];
      for (size_t i = 0; i < plan_.curves.size(); ++i) {
        const float value = solved_[plan_.curves[i].value].Get(lane);
        if (plan_.in_blocks()) {
          PutItem((*place.columns)["curves"], place.row * plan_.curves.size() + i, value);
        } else {
          (*place.readable->mutable_curves())[plan_.curves[i].name] = value;
        }
      }
    }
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
    for (size_t i = 0; i < plan_.points.size(); ++i) {
      const PlacedBone& bone = placed[plan_.points[i].place];
      plan_.request.world_offsets() ? WriteOffset(i, bone) : WritePoint(i, bone);
    }
  }

  void WriteOffset(size_t point, const PlacedBone& bone) const {
    for (const size_t lane : lanes_) {
      const Vec3f offset = OffsetFrom(solved_.root.Get(lane), bone.matrix[3].Get(lane));
      const ResultPlace& place = batch_.results[lane];
      if (plan_.in_blocks()) {
        PutItem((*place.columns)["world_offsets"], place.row * plan_.points.size() + point, offset);
      } else {
        sinew::Write(offset.As<double>(),
                     (*place.readable->mutable_world_offsets())[plan_.points[point].name]);
      }
    }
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

  // What a session plays, its curves or its level can change while the bones that are returned do
  // not.
  uint64_t Fingerprint(size_t lane, uint64_t checksum) const {
    if (plan_.request.level()) checksum += Scrambled(LevelOf(lane));
    for (const OutputPlan::Curve& curve : plan_.curves) {
      checksum = Scrambled(checksum ^ std::bit_cast<uint32_t>(solved_[curve.value].Get(lane)));
    }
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
        const bool has_events = plan_.request.events() && !EventsOf(batch_.events, lane).empty();
        place.unchanged =
            now == before && !has_events && !plan_.explained() && !plan_.request.state();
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
    const Session& session = *batch_.sessions[lane];
    if (has_all && (session.stands || session.has_velocity || plan_.moves_root)) {
      sinew::Write(solved_.root.Get(lane), *result.mutable_root());
    } else {
      result.clear_root();
    }
    if (has_all && output.level()) result.set_level(LevelOf(lane));
    if (has_all && output.playing()) WritePlaying(lane, result);
    if (output.state()) WriteSessionState(session, solved_, *result.mutable_state());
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

void WriteResults(const Rig& rig, const BatchView& solved, const PartSet& changed, Batch& batch) {
  batch.checksum = 0;
  ForEachPlan(batch, [&](const OutputPlan& plan, LaneMask lanes) {
    ResultWriter(rig, plan, solved, lanes, batch).Write(batch.results_are_new ? nullptr : &changed);
  });
  batch.results_are_new = false;
}

void RewriteMovingPoses(const Rig& rig, const Batch& batch) {
  ForEachPlan(batch, [&](const OutputPlan& plan, LaneMask lanes) {
    if (plan.is_moving() && plan.in_blocks()) WritePoses(rig.schema, batch, lanes, nullptr);
  });
}

}  // namespace sinew
