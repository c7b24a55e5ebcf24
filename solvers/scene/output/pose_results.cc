#include "solvers/scene/output/pose_results.h"

#include <algorithm>

#include "solvers/scene/output/result_rows.h"

namespace sinew {
namespace {

class PoseWriter {
 public:
  PoseWriter(const Schema& schema, const Batch& batch, LaneMask lanes, const PoseBones& bones,
             const PartSet* changed)
      : schema_(schema), batch_(batch), lanes_(lanes), bones_(bones), changed_(changed) {}

  void Write(Packing packing) const {
    const PoseColumns& pose = schema_.output;
    WritePart(Part::kRotation, "rotation", &v1::Pose::mutable_rotations, BytesOf(packing),
              [&](BoneSpan run, const RowsOut& rows, size_t offset) {
                WriteRotations(FirstOf(pose.rotations), run, packing, rows, offset);
              });
    WritePart(Part::kTranslation, "translation", &v1::Pose::mutable_translations, sizeof(Vec3f),
              [&](BoneSpan run, const RowsOut& rows, size_t offset) {
                WriteVectors(FirstOf(pose.translations), run, rows, offset);
              });
    WritePart(Part::kScale, "scale", &v1::Pose::mutable_scales, sizeof(Vec3f),
              [&](BoneSpan run, const RowsOut& rows, size_t offset) {
                WriteVectors(FirstOf(pose.scales), run, rows, offset);
              });
  }

 private:
  using Floats = google::protobuf::RepeatedField<float>* (v1::Pose::*)();

  template <typename Value>
  const Rows<Value>* FirstOf(Column<Value> first) const {
    return &first.In(schema_.layout.Source(first.line, batch_.memory.data()));
  }

  // Calls `write` for each run of bones that have changed.
  template <typename WriteRun>
  void WritePart(Part part, ResultColumnIndex column, Floats floats, size_t item_bytes,
                 const WriteRun& write) const {
    if (changed_ != nullptr && !changed_->HasAny(part)) return;
    const BoneSpan bones = bones_[part];
    const auto has_changed = [&](BoneIndex bone) {
      return changed_ == nullptr || changed_->Has(part, bone);
    };
    auto first = std::ranges::find_if(bones, has_changed);
    if (first == bones.end()) return;
    const RowsOut rows = RowsOf(batch_, lanes_, column, bones.size() * item_bytes,
                                [&](auto& result) { return (result.mutable_pose()->*floats)(); });
    while (first != bones.end()) {
      const auto last = std::find_if_not(first, bones.end(), has_changed);
      write(BoneSpan(first, last), rows, static_cast<size_t>(first - bones.begin()) * item_bytes);
      first = std::find_if(last, bones.end(), has_changed);
    }
  }

  const Schema& schema_;
  const Batch& batch_;
  LaneMask lanes_;
  const PoseBones& bones_;
  const PartSet* changed_;
};

void WriteReadablePoses(const Schema& schema, const Batch& batch, LaneMask lanes,
                        const PoseBones& bones) {
  for (const size_t lane : lanes) {
    v1::Pose& pose = *batch.results[lane].readable->mutable_pose();
    ListBones(*batch.results[lane].plan, bones, pose);
    const auto count = [&](Part part) { return static_cast<int>(bones[part].size()); };
    pose.mutable_rotations()->Resize(4 * count(Part::kRotation), 0);
    pose.mutable_translations()->Resize(3 * count(Part::kTranslation), 0);
    pose.mutable_scales()->Resize(3 * count(Part::kScale), 0);
  }
  if (lanes.any()) PoseWriter(schema, batch, lanes, bones, nullptr).Write(Packing::kFloats);
}

}  // namespace

void WritePoses(const Schema& schema, const Batch& batch, LaneMask lanes, const PartSet* changed) {
  const ResultPlace& first = batch.results[*lanes.begin()];
  const OutputPlan& plan = *first.plan;
  if (plan.in_blocks()) {
    PoseWriter(schema, batch, lanes, first.columns->bones, changed).Write(plan.packing);
    return;
  }
  // A readable result has its own lists, so it has no bone for its neighbours' sake.
  LaneMask with_own;
  if (plan.is_moving()) {
    for (const OffRest& off_rest : batch.off_rest) with_own |= off_rest.lanes & lanes;
  }
  WriteReadablePoses(schema, batch, lanes - with_own, plan.bones);
  thread_local PartSet parts;
  thread_local PoseBones own;
  for (const size_t lane : with_own) {
    parts.Reset(plan.bones, schema.skeleton.bone_count());
    parts.Add(batch.off_rest, lane);
    parts.List(own);
    WriteReadablePoses(schema, batch, LaneMask::Only(lane), own);
  }
}

void UpdateOffRest(const Schema& schema, const OutputPlan& plan, const PartSet* changed,
                   Batch& batch) {
  const auto has_changed = [&](Part part) {
    return changed->HasAny(part) && std::ranges::any_of(plan.resting[part], [&](BoneIndex bone) {
             return changed->Has(part, bone);
           });
  };
  if (changed != nullptr && std::ranges::none_of(kEveryPart, has_changed)) return;
  thread_local std::vector<OffRest> found;
  found.clear();
  FindOffRest(schema.output, plan.resting, batch.memory.data(), batch.live(), found);
  // Blocks that are new have only the plan's bones.
  batch.off_rest_changed |= changed == nullptr ? !found.empty() : found != batch.off_rest;
  batch.off_rest = found;
}

}  // namespace sinew
