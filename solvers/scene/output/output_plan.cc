#include "solvers/scene/output/output_plan.h"

#include "absl/strings/str_cat.h"
#include "solvers/base/limits.h"

namespace sinew {
namespace {

// Generous sizes of protobuf's objects, with their strings and map nodes.
constexpr uint64_t kRotationBytes = 20;
constexpr uint64_t kTransformBytes = 40;
constexpr uint64_t kResultBytes = 256;
constexpr uint64_t kWorldEntryBytes = 320;
constexpr uint64_t kDiagnosticBytes = 384;
constexpr uint64_t kShapeBytes = 192;

uint64_t BytesOfPoint(const v1::Output& output, const std::string& name) {
  return output.form() == v1::Output::BLOCKS ? 52 : kWorldEntryBytes + name.size();
}

// All but the pose and the points.
uint64_t BytesOfExtras(const v1::Output& output, const RigSize& rig) {
  const bool in_blocks = output.form() == v1::Output::BLOCKS;
  uint64_t bytes = in_blocks ? 8 : kResultBytes;
  if (output.diagnostics()) bytes += rig.controls * kDiagnosticBytes;
  if (output.skinning_matrices()) bytes += rig.matrices * 64;
  if (output.playing()) bytes += rig.clip_samples * (in_blocks ? 21 : kDiagnosticBytes);
  if (output.state()) bytes += rig.session_bytes;
  if (output.hitboxes()) bytes += rig.hitbox_bytes;
  if (output.shapes()) bytes += Canvas::kMostShapes * kShapeBytes;
  return bytes;
}

}  // namespace

OutputPlan::OutputPlan(const v1::Output& output, const Rig& rig, const RigSize& size)
    : request(output), request_bytes(output.SerializeAsString()) {
  const Schema& schema = rig.schema;
  const bool corrected = output.bones() == v1::Output::CORRECTED;
  has_all_bones = output.bones() == v1::Output::ALL || (corrected && schema.corrects_pose);
  if (corrected && !has_all_bones) bones = schema.moved_bones;
  for (size_t i = 0; has_all_bones && i < schema.skeleton.bone_count(); ++i) {
    bones.push_back(static_cast<BoneIndex>(i));
  }
  has_translations = has_all_bones || schema.shifts_bones;
  std::vector<bool> listed(schema.skeleton.node_count());
  for (const std::string& name : output.world()) {
    const std::optional<uint32_t> number = schema.point_names.Find(name);
    if (!number || listed[*number]) continue;
    listed[*number] = true;
    points.push_back({name, schema.skeleton.PathTo(static_cast<BoneIndex>(*number))});
  }
  packing = static_cast<Packing>(output.rotation_format());
  if (output.skinning_matrices()) matrices = rig.skin.size();
  frame_bytes = bones.size() * (has_translations ? kTransformBytes : kRotationBytes) +
                BytesOfExtras(output, size);
  for (const Point& point : points) frame_bytes += BytesOfPoint(output, point.name);
}

uint64_t MostResultBytes(const v1::Output& output, const RigSize& rig) {
  uint64_t bytes = BytesOfExtras(output, rig);
  if (output.bones() == v1::Output::ALL) bytes += rig.bones * kTransformBytes;
  if (output.bones() == v1::Output::CORRECTED) bytes += rig.corrected_bones * kTransformBytes;
  for (const std::string& name : output.world()) bytes += BytesOfPoint(output, name);
  return bytes;
}

bool OutputPlan::Is(const v1::Output& output) const {
  thread_local std::string bytes;
  output.SerializeToString(&bytes);
  if (bytes == request_bytes) return true;
  if (output.GetReflection()->GetUnknownFields(output).empty()) return false;
  v1::Output known = output;
  known.DiscardUnknownFields();
  return Is(known);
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
  if (static_cast<uint64_t>(output.world_size()) > limits.bones + limits.sockets) {
    problems.Error(code::kLimitExceeded, path.Field("world"),
                   absl::StrCat(output.world_size(), " is over the sum of ",
                                DescribeLimit("bones", limits.bones), " and ",
                                DescribeLimit("sockets", limits.sockets), "; use fewer"));
    return;
  }
  for (int i = 0; i < output.world_size(); ++i) {
    CheckName(output.world(i), limits, path.Item("world", i), problems);
  }
}

}  // namespace sinew
