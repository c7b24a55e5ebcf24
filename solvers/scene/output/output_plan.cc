#include "solvers/scene/output/output_plan.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "solvers/animation/animator.h"
#include "solvers/base/limits.h"

namespace sinew {
namespace {

// Generous sizes of protobuf's objects, with their strings and map nodes.
constexpr uint64_t kRotationBytes = 20;
constexpr uint64_t kTransformBytes = 40;
constexpr uint64_t kListedTransformBytes = 56;
constexpr uint64_t kResultBytes = 256;
constexpr uint64_t kWorldEntryBytes = 320;
constexpr uint64_t kDiagnosticBytes = 384;
constexpr uint64_t kShapeBytes = 192;
constexpr uint64_t kEventBytes = 192;

uint64_t BytesOfPoint(const v1::Output& output, const std::string& name) {
  return output.form() == v1::Output::BLOCKS ? (output.world_offsets() ? 12 : 52)
                                             : kWorldEntryBytes + name.size();
}

uint64_t BytesOfEvents(const Schema& schema, bool in_blocks) {
  uint64_t longest = 0;
  for (const auto& [name, bone] : schema.events) {
    longest = std::max<uint64_t>(
        longest, name.size() + (bone ? schema.point_names[Number(*bone)].size() : 0));
  }
  const uint64_t each = in_blocks ? sizeof(uint32_t) + sizeof(Vec3d) : kEventBytes + longest;
  return sizeof(uint32_t) + (schema.events.empty() ? 0 : kMostEvents * each);
}

// All but the pose, the points and the curves.
uint64_t BytesOfExtras(const v1::Output& output, const Rig& rig) {
  const Schema& schema = rig.schema;
  const bool in_blocks = output.form() == v1::Output::BLOCKS;
  uint64_t bytes = in_blocks ? 8 : kResultBytes;
  for (size_t i = 0; output.diagnostics() && i < schema.sets.size(); ++i) {
    const SetControls& set = schema.sets[i];
    bytes += (1 + set.solvers.controls.size() + set.processors.controls.size()) * kDiagnosticBytes;
  }
  if (output.skinning_matrices()) bytes += rig.skin.size() * 64;
  if (output.playing()) {
    bytes += schema.animator->most_samples() * (in_blocks ? 21 : kDiagnosticBytes);
  }
  if (output.events()) bytes += BytesOfEvents(schema, in_blocks);
  if (output.state()) bytes += schema.layout.session_bytes();
  if (output.hitboxes() && rig.hitboxes != nullptr) bytes += rig.hitboxes->list->bytes();
  if (output.shapes()) bytes += Canvas::kMostShapes * kShapeBytes;
  return bytes;
}

uint64_t BytesOfPose(const Schema& schema, const OutputPlan& plan) {
  // A stream may put every bone off rest. The sessions of a block share its lists.
  if (plan.is_moving()) {
    return schema.skeleton.bone_count() *
           (plan.in_blocks() ? kTransformBytes : kListedTransformBytes);
  }
  return plan.bones[Part::kRotation].size() *
         (plan.bones[Part::kTranslation].empty() ? kRotationBytes : kTransformBytes);
}

void PlanBones(const Schema& schema, OutputPlan& plan) {
  plan.bone_count = schema.skeleton.bone_count();
  const v1::Output::Bones choice = plan.request.bones();
  plan.has_all_bones =
      choice == v1::Output::ALL || (choice == v1::Output::CORRECTED && schema.corrects_pose);
  if (plan.has_all_bones) {
    PartSet none;
    none.Reset({}, schema.skeleton.bone_count());
    none.List(plan.bones, false);
  } else if (plan.is_moving()) {
    const PartSet moving = MovingParts(schema);
    moving.List(plan.bones);
    moving.List(plan.resting, false);
  } else if (choice == v1::Output::CORRECTED) {
    plan.bones[Part::kRotation] = schema.moved_bones;
    if (!schema.shifted_bones.empty()) plan.bones[Part::kTranslation] = schema.moved_bones;
    if (!schema.rescaled_bones.empty()) plan.bones[Part::kScale] = schema.moved_bones;
  }
}

// Lists each bone once, however many points are below it. A bone that is asked for by its name and
// by its role is returned under both.
void PlanPoints(const Schema& schema, OutputPlan& plan) {
  const Skeleton& skeleton = schema.skeleton;
  std::set<std::string_view> named;
  std::vector<std::optional<uint32_t>> places(skeleton.node_count());
  BonePath unlisted;
  for (const std::string& name : plan.request.world()) {
    const std::optional<uint32_t> number = schema.point_names.Find(name);
    if (!number || !named.insert(name).second) continue;
    std::optional bone = static_cast<BoneIndex>(*number);
    for (; bone && !places[Number(*bone)]; bone = skeleton.parent(*bone)) unlisted.push_back(*bone);
    std::optional<uint32_t> place = bone ? places[Number(*bone)] : std::nullopt;
    for (; !unlisted.empty(); unlisted.pop_back()) {
      plan.placed.push_back({unlisted.back(), place});
      place = places[Number(unlisted.back())] = static_cast<uint32_t>(plan.placed.size() - 1);
    }
    plan.points.push_back({name, place.value_or(0)});
  }
}

}  // namespace

OutputPlan::OutputPlan(const v1::Output& output, const Rig& rig)
    : request(output), request_bytes(output.SerializeAsString()) {
  const Schema& schema = rig.schema;
  PlanBones(schema, *this);
  if (!output.world().empty()) PlanPoints(schema, *this);
  packing = static_cast<Packing>(output.rotation_format());
  if (output.skinning_matrices()) matrices = rig.skin.size();
  moves_root = schema.moves_root;
  frame_bytes = BytesOfPose(schema, *this) + BytesOfExtras(output, rig);
  for (const Point& point : points) frame_bytes += BytesOfPoint(output, point.name);
  if (!output.curves()) return;
  for (const auto& [parameter, driven] : schema.animator->clips().driven()) {
    curves.push_back({schema.parameter_names[parameter], driven.value});
    frame_bytes += in_blocks() ? sizeof(float) : kWorldEntryBytes + curves.back().name.size();
  }
}

uint64_t OutputPlan::bytes() const {
  constexpr size_t kCopiesOfLists = 3;  // Its own, and those of its block and its layout.
  size_t listed = 0;
  for (const Part part : kEveryPart) listed += bones[part].capacity() + resting[part].capacity();
  size_t names = 0;
  for (const Curve& curve : curves) names += sizeof(Curve) + curve.name.size();
  // The request's names are in its points too, and in the key that its group finds it by.
  return sizeof(OutputPlan) + 2 * (request.SpaceUsedLong() + request_bytes.size() + names) +
         listed * kCopiesOfLists * sizeof(BoneIndex) + placed.capacity() * sizeof(ListedBone);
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
