// A session's input pose, and its sockets' offsets, which share the pose's columns.

#include "absl/strings/str_cat.h"
#include "solvers/base/sorted_map.h"
#include "solvers/scene/input/session_inputs.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// Returns whether there are any numbers.
template <typename Value>
bool ReadPosePart(UpdateReader& in, const google::protobuf::RepeatedField<float>& numbers,
                  const BoneList& bones, Column<Value> first, const Range& range,
                  std::string_view field, const Path& pose) {
  constexpr size_t kWidth = Rows<Value>::kCount;
  if (numbers.empty()) return false;
  if (static_cast<size_t>(numbers.size()) != bones.size() * kWidth) {
    in.problems.Error(code::kWrongLength, pose.Field(field),
                      absl::StrCat("it has ", numbers.size(), " numbers; give ", kWidth,
                                   " for each of ", bones.size(), " bones, ", bones.size() * kWidth,
                                   " in all, or list some bones in `bones`"));
    return false;
  }
  const uint64_t errors = in.problems.error_count();
  for (size_t i = 0; i < bones.size() && in.problems.error_count() == errors; ++i) {
    const float* n = numbers.data() + i * kWidth;
    const auto at = [&](size_t k) {
      return pose.Item(field, static_cast<int64_t>(i * kWidth + k));
    };
    in.SetUntrusted(bones[i], first[bones[i]], [&](Problems& problems) -> Value {
      if constexpr (kWidth == 4) {
        return ReadRotation(Quatf{n[0], n[1], n[2], n[3]}, at(0), problems);
      } else {
        return {ReadFloat(n[0], range, at(0), problems), ReadFloat(n[1], range, at(1), problems),
                ReadFloat(n[2], range, at(2), problems)};
      }
    });
  }
  return true;
}

// Returns the parts that `local` gives.
uint32_t ReadNamedBone(UpdateReader& in, size_t bone, const v1::Transform& local,
                       const Path& path) {
  const PoseColumns& input = in.schema.input;
  const auto set_vector = [&](Column<Vec3f> first, const v1::Vec3& vector, const Range& range,
                              std::string_view field) {
    in.SetUntrusted(bone, first[bone], [&](Problems& problems) {
      return ReadVector(vector, range, path.Field(field), problems).As<float>();
    });
  };
  if (local.has_translation()) {
    set_vector(input.translations, local.translation(), kPositionRange, "translation");
  }
  if (local.has_rotation()) {
    in.SetUntrusted(bone, input.rotations[bone], [&](Problems& problems) {
      return ReadRotation(local.rotation(), path.Field("rotation"), problems);
    });
  }
  if (local.has_scale()) set_vector(input.scales, local.scale(), kScaleRange, "scale");
  return (local.has_rotation() ? kRotations : 0) | (local.has_translation() ? kTranslations : 0) |
         (local.has_scale() ? kScales : 0);
}

void ReadPose(UpdateReader& in) {
  if (in.update.reset_pose()) in.effects.pose.emplace();
  if (!in.update.has_pose()) return;
  const v1::Pose& pose = in.update.pose();
  const Path path = in.path.Field("pose");
  const BoneList bones(pose.bones(), in.schema.skeleton);
  const BoneList translated(pose.translated_bones(), in.schema.skeleton);
  const BoneList scaled(pose.scaled_bones(), in.schema.skeleton);
  if (!bones.Check(path, "bones", in.problems) ||
      !translated.Check(path, "translated_bones", in.problems) ||
      !scaled.Check(path, "scaled_bones", in.problems)) {
    return;
  }
  PoseChange change = {.some = kStreamed};
  const auto read = [&](uint32_t part, const auto& numbers, const BoneList& own, auto first,
                        const Range& range, std::string_view field) {
    const BoneList& list = own.listed() != nullptr ? own : bones;
    if (!ReadPosePart(in, numbers, list, first, range, field, path)) return;
    change.some |= part;
    if (list.covers_all()) change.all |= part;
  };
  const PoseColumns& input = in.schema.input;
  read(kRotations, pose.rotations(), bones, input.rotations, {}, "rotations");
  read(kTranslations, pose.translations(), translated, input.translations, kPositionRange,
       "translations");
  read(kScales, pose.scales(), scaled, input.scales, kScaleRange, "scales");
  ForEachSorted(pose.named(), [&](const std::string& name, const v1::Transform& local) {
    const Path at = path.Entry("named", name);
    if (const auto bone = in.schema.bone_names.Resolve(name, at, in.problems)) {
      change.some |= ReadNamedBone(in, *bone, local, at);
    }
  });
  in.effects.pose = change;
}

void ReadPoseColumns(ColumnReader& in) {
  const v1::Block& block = in.block;
  const PoseColumns& pose = in.schema.input;
  const BoneList* bones = &in.checked.bones.emplace(block.bones(), in.schema.skeleton);
  if (in.rows.empty()) bones->Check(in.path, "bones", in.problems);
  const auto add = [&](const auto& column) { in.AddIfGiven(Untrusted(0, column), in.path); };
  add(InputColumn<Quatf>{.field = "rotations",
                         .bytes = block.rotations(),
                         .column = pose.rotations,
                         .bones = bones,
                         .packing = ReadPacking(block.rotation_format(), in.path, in.problems)});
  add(InputColumn<Vec3f>{
      "translations", block.translations(), pose.translations, kPositionRange, {}, bones});
  add(InputColumn<Vec3f>{"scales", block.scales(), pose.scales, kScaleRange, {}, bones});
  const uint32_t parts = (block.rotations().empty() ? 0 : kRotations) |
                         (block.translations().empty() ? 0 : kTranslations) |
                         (block.scales().empty() ? 0 : kScales);
  if (parts != 0) in.effects.pose = {parts | kStreamed, bones->covers_all() ? parts : 0};
}

void DescribePose(InputDescriber& out) {
  const Schema& schema = out.schema;
  const uint32_t posed = out.lane.Get(schema.posed);
  if ((posed & kStreamed) == 0) return;
  const auto describe = [&](uint32_t part, auto first, auto& numbers) {
    if ((posed & part) == 0) return;
    const CacheLine* source = schema.layout.Source(first.line, out.lane.memory);
    for (size_t bone = 0; bone < schema.skeleton.bone_count(); ++bone) {
      for (const auto& row : first[bone].In(source).row) numbers.Add(row[out.lane.index]);
    }
  };
  v1::Pose& pose = *out.update.mutable_pose();
  describe(kRotations, schema.input.rotations, *pose.mutable_rotations());
  describe(kTranslations, schema.input.translations, *pose.mutable_translations());
  describe(kScales, schema.input.scales, *pose.mutable_scales());
}

// A socket's place in the pose columns.
std::optional<size_t> ResolveSocket(InputReader& in, const std::string& name, const Path& path) {
  const std::optional<uint32_t> number = in.schema.socket_names.Resolve(name, path, in.problems);
  in.effects.moves_sockets = true;
  return number ? std::optional(in.schema.skeleton.bone_count() + *number) : std::nullopt;
}

void ReadSockets(UpdateReader& in) {
  const PoseColumns& input = in.schema.input;
  for (int i = 0; i < in.update.reset_sockets_size(); ++i) {
    const auto socket =
        ResolveSocket(in, in.update.reset_sockets(i), in.path.Item("reset_sockets", i));
    if (!socket) continue;
    in.Reset(input.translations[*socket]);
    in.Reset(input.rotations[*socket]);
    in.Reset(input.scales[*socket]);
  }
  ForEachSorted(in.update.sockets(), [&](const std::string& name, const v1::Transform& offset) {
    const Path at = in.path.Entry("sockets", name);
    const std::optional<size_t> socket = ResolveSocket(in, name, at);
    if (!socket) return;
    const Transformd read = ReadTransform(offset, at, in.problems);
    in.Set(input.translations[*socket], read.translation.As<float>());
    in.Set(input.rotations[*socket], read.rotation.As<float>());
    in.Set(input.scales[*socket], read.scale.As<float>());
  });
}

void ReadSocketsColumns(ColumnReader& in) {
  const PoseColumns& input = in.schema.input;
  for (int i = 0; i < in.block.sockets_size(); ++i) {
    const v1::Block::Sockets& offsets = in.block.sockets(i);
    const Path at = in.path.Item("sockets", i);
    const std::optional<size_t> socket = ResolveSocket(in, offsets.name(), at.Field("name"));
    if (!socket) continue;
    in.Add(InputColumn<Vec3f>{"translations", offsets.translations(), input.translations[*socket],
                              kPositionRange, Vec3f{}},
           at);
    in.Add(
        InputColumn<Quatf>{"rotations", offsets.rotations(), input.rotations[*socket], {}, Quatf{}},
        at);
    in.Add(InputColumn<Vec3f>{"scales", offsets.scales(), input.scales[*socket], kScaleRange,
                              Vec3f{1, 1, 1}},
           at);
  }
}

void DescribeSockets(InputDescriber& out) {
  const Schema& schema = out.schema;
  const PoseView input = schema.input.In(out.lane.memory);
  for (size_t i = 0; i < schema.socket_names.size(); ++i) {
    const auto socket = static_cast<BoneIndex>(schema.skeleton.bone_count() + i);
    Write(LocalTransform(input, socket, out.lane.index),
          (*out.update.mutable_sockets())[schema.socket_names[i]]);
  }
}

}  // namespace

const CompoundInput kPoseInput = {ReadPose, ReadPoseColumns, DescribePose};
const CompoundInput kSocketsInput = {ReadSockets, ReadSocketsColumns, DescribeSockets};

}  // namespace sinew
