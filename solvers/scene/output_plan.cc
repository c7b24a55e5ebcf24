#include "solvers/scene/output_plan.h"

#include <algorithm>
#include <tuple>

#include "solvers/animation/animator.h"

namespace sinew {
namespace {

// Generous sizes of protobuf's objects, with their strings and map nodes.
constexpr uint64_t kResultBytes = 256;
constexpr uint64_t kWorldEntryBytes = 320;
constexpr uint64_t kDiagnosticBytes = 384;
constexpr uint64_t kShapeBytes = 192;

uint64_t EstimateFrameBytes(const OutputPlan& plan, const Rig& rig) {
  uint64_t bytes = plan.bones.size() * (plan.has_translations ? 40 : 20);
  bytes += plan.in_blocks() ? 8 : kResultBytes;
  for (const OutputPlan::Point& point : plan.points) {
    bytes += plan.in_blocks() ? 52 : kWorldEntryBytes + point.name.size();
  }
  if (plan.request.diagnostics()) {
    for (const SetDials& set : rig.schema.sets) {
      bytes += kDiagnosticBytes * (1 + set.solvers.dials.size() + set.processors.dials.size());
    }
  }
  bytes += plan.matrices * 64;
  if (plan.request.playing()) {
    bytes += rig.schema.animator->most_cues() * (plan.in_blocks() ? 21 : kDiagnosticBytes);
  }
  if (plan.request.state()) bytes += rig.schema.layout.session_bytes();
  if (plan.request.hitboxes() && rig.hitboxes != nullptr) bytes += rig.hitboxes->list->bytes();
  if (plan.request.shapes()) bytes += Canvas::kMostShapes * kShapeBytes;
  return bytes;
}

}  // namespace

OutputPlan::OutputPlan(const v1::Output& output, const Rig& rig) : request(output) {
  const Schema& schema = rig.schema;
  const bool corrected = output.bones() == v1::Output::CORRECTED;
  has_all_bones = output.bones() == v1::Output::ALL || (corrected && schema.corrects_pose);
  if (corrected && !has_all_bones) bones = schema.moved_bones;
  for (size_t i = 0; all_bones() && i < schema.skeleton.bone_count(); ++i) {
    bones.push_back(static_cast<BoneIndex>(i));
  }
  has_translations = all_bones() || schema.shifts_bones;
  std::vector<bool> listed(schema.skeleton.node_count());
  for (const std::string& name : output.world()) {
    const std::optional<uint32_t> number = schema.point_names.Find(name);
    if (!number || listed[*number]) continue;
    listed[*number] = true;
    points.push_back({name, schema.skeleton.PathTo(static_cast<BoneIndex>(*number))});
  }
  packing = static_cast<Packing>(output.rotation_format());
  if (output.skinning_matrices()) matrices = rig.skin.size();
  frame_bytes = EstimateFrameBytes(*this, rig);
}

bool OutputPlan::Is(const v1::Output& output) const {
  const auto settings = [](const v1::Output& of) {
    return std::tuple(of.bones(), of.form(), of.diagnostics(), of.shapes(), of.playing(),
                      of.skinning_matrices(), of.level(), of.rotation_format(), of.changed_only(),
                      of.checksum(), of.state(), of.hitboxes());
  };
  return settings(output) == settings(request) &&
         std::equal(output.world().begin(), output.world().end(), request.world().begin(),
                    request.world().end());
}

Packing ReadPacking(v1::RotationFormat format, const Path& message, Problems& problems) {
  if (v1::RotationFormat_IsValid(format)) return static_cast<Packing>(format);
  CheckEnum(format, v1::RotationFormat_descriptor(), message.Field("rotation_format"), problems);
  return Packing::kFloats;
}

void CheckOutput(const v1::Output& output, const Limits& limits, const Path& path,
                 Problems& problems) {
  CheckEnum(output.bones(), v1::Output::Bones_descriptor(), path.Field("bones"), problems);
  CheckEnum(output.form(), v1::Output::Form_descriptor(), path.Field("form"), problems);
  if (ReadPacking(output.rotation_format(), path, problems) != Packing::kFloats &&
      output.form() != v1::Output::BLOCKS) {
    problems.Error(code::kConflict, path.Field("rotation_format"),
                   "only columns can be packed; set `form` to BLOCKS");
  }
  if (!problems.WithinLimit(static_cast<uint64_t>(output.world_size()),
                            limits.bones + limits.sockets, "bones + sockets",
                            path.Field("world"))) {
    return;
  }
  for (int i = 0; i < output.world_size(); ++i) {
    CheckName(output.world(i), limits, path.Item("world", i), problems);
  }
}

}  // namespace sinew
