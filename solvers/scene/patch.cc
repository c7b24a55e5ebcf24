#include "solvers/scene/patch.h"

#include "absl/strings/str_cat.h"
#include "solvers/scene/sorted_map.h"

namespace sinew {

bool Patch::Read(const v1::SessionUpdate& update, const Schema& schema, const Path& path) {
  const uint64_t errors = problems_.error_count();
  schema_ = &schema;
  update_ = &update;
  writes_.clear();
  pose_.reset();

  if (update.has_root()) ReadRoot(update.root(), path.Field("root"));
  if (update.has_pose()) ReadPose(update.pose(), path.Field("pose"));
  ReadTargets(update, path);
  ReadParameters(update, path);
  if (update.has_global_weight()) {
    Set(schema.global_weight,
        ReadFloat(update.global_weight(), kUnitRange, path.Field("global_weight"), problems_));
  }
  for (int i = 0; i < update.controls_size(); ++i) {
    ReadControl(update.controls(i), path.Item("controls", i));
  }
  if (update.has_output()) ReadOutput(update.output(), path.Field("output"));
  return problems_.error_count() == errors;
}

void Patch::Apply(const Place& place, Population& population) const {
  const Lane lane = place.lane();
  if (update_->teleport()) schema_->layout.ResetState(lane);
  if (pose_) BeginPose(place, *pose_);
  for (const Write& write : writes_) {
    auto* row = reinterpret_cast<std::byte*>(lane.memory + write.line);
    if (write.bytes == 4) {
      std::memcpy(row + 4 * lane.index, &write.bits, 4);
    } else {
      std::memcpy(row + 8 * lane.index, &write.bits, 8);
    }
  }
  if (update_->has_output()) population.SetOutput(place, update_->output());
}

void Patch::ReadRoot(const v1::Transform& root, const Path& path) {
  const Transformd read = ReadTransform(root, path, problems_);
  Set(schema_->root.position, read.translation);
  Set(schema_->root.rotation, read.rotation.As<float>());
  Set(schema_->root.scale, read.scale.As<float>());
}

template <typename Value>
bool Patch::ReadPosePart(const google::protobuf::RepeatedField<float>& numbers,
                         const BoneList& bones, Column<Value> first, const Range& range,
                         std::string_view field, const Path& pose) {
  constexpr size_t kWidth = Rows<Value>::kCount;
  if (numbers.empty()) return false;
  if (static_cast<size_t>(numbers.size()) != bones.size() * kWidth) {
    problems_.Error(code::kWrongLength, pose.Field(field),
                    absl::StrCat("it has ", numbers.size(), " numbers; give ", kWidth,
                                 " for each of ", bones.size(), " bones, ", bones.size() * kWidth,
                                 " in all, or list some bones in `bones`"));
    return false;
  }
  const uint64_t errors = problems_.error_count();
  for (size_t i = 0; i < bones.size() && problems_.error_count() == errors; ++i) {
    const float* n = numbers.data() + i * kWidth;
    const auto at = [&](size_t k) {
      return pose.Item(field, static_cast<int64_t>(i * kWidth + k));
    };
    if constexpr (kWidth == 4) {
      Set(first[bones[i]], ReadRotation(Quatf{n[0], n[1], n[2], n[3]}, at(0), problems_));
    } else {
      Set(first[bones[i]],
          {ReadFloat(n[0], range, at(0), problems_), ReadFloat(n[1], range, at(1), problems_),
           ReadFloat(n[2], range, at(2), problems_)});
    }
  }
  return true;
}

void Patch::ReadPose(const v1::Pose& pose, const Path& path) {
  const BoneList bones(pose.bones(), schema_->skeleton);
  if (!bones.Check(path, problems_)) return;
  const PoseColumns& input = schema_->input;
  uint32_t parts = 0;
  if (ReadPosePart(pose.rotations(), bones, input.rotations, {}, "rotations", path)) {
    parts |= kRotations;
  }
  if (ReadPosePart(pose.translations(), bones, input.translations, kPositionRange, "translations",
                   path)) {
    parts |= kTranslations;
  }
  if (ReadPosePart(pose.scales(), bones, input.scales, kScaleRange, "scales", path)) {
    parts |= kScales;
  }
  pose_ = {.some = parts, .all = bones.covers_all() ? parts : 0};

  ForEachSorted(pose.named(), [&](const std::string& name, const v1::Transform& local) {
    const Path at = path.Entry("named", name);
    const std::optional<uint32_t> bone = schema_->bone_names.Resolve(name, at, problems_);
    if (!bone) return;
    pose_->some |= ReadLocal(*bone, local, at);
  });
}

uint32_t Patch::ReadLocal(size_t bone, const v1::Transform& local, const Path& path) {
  const Transformd read = ReadTransform(local, path, problems_);
  const PoseColumns& input = schema_->input;
  if (local.has_rotation()) Set(input.rotations[bone], read.rotation.As<float>());
  if (local.has_translation()) Set(input.translations[bone], read.translation.As<float>());
  if (local.has_scale()) Set(input.scales[bone], read.scale.As<float>());
  return (local.has_rotation() ? kRotations : 0) | (local.has_translation() ? kTranslations : 0) |
         (local.has_scale() ? kScales : 0);
}

void Patch::ReadTargets(const v1::SessionUpdate& update, const Path& path) {
  const NameTable& names = schema_->slot_names;
  for (int i = 0; i < update.clear_targets_size(); ++i) {
    if (auto slot =
            names.Resolve(update.clear_targets(i), path.Item("clear_targets", i), problems_)) {
      Set(schema_->slots[*slot].flags, 0);
    }
  }
  ForEachSorted(update.targets(), [&](const std::string& name, const v1::Target& target) {
    const Path at = path.Entry("targets", name);
    const std::optional<uint32_t> number = names.Resolve(name, at, problems_);
    if (!number) return;
    const SlotColumns& slot = schema_->slots[*number];
    const SlotReference reference =
        ReadSlotReference(target, target.has_rotation(), limits_, at, problems_);
    Set(slot.flags, reference.flags);
    Set(slot.anchor, reference.anchor);
    Set(slot.position,
        ReadVector(target.position(), kPositionRange, at.Field("position"), problems_));
    Set(slot.rotation, ReadRotation(target.rotation(), at.Field("rotation"), problems_));
  });
}

void Patch::ReadParameters(const v1::SessionUpdate& update, const Path& path) {
  ForEachSorted(update.parameters(), [&](const std::string& name, double value) {
    const Path at = path.Entry("parameters", name);
    if (const std::optional<uint32_t> number =
            schema_->parameter_names.Resolve(name, at, problems_)) {
      const ParameterColumn& parameter = schema_->parameters[*number];
      Set(parameter.value, ReadFloat(value, parameter.range, at, problems_));
    }
  });
}

void Patch::ReadControl(const v1::Control& control, const Path& path) {
  const std::optional<uint32_t> number =
      schema_->set_names.Resolve(control.set(), path.Field("set"), problems_);
  if (!number) return;
  const SetDials& set = schema_->sets[*number];
  Dial dial = set.set;
  if (!control.solver().empty() && !control.processor().empty()) {
    problems_.Error(code::kConflict, path,
                    "it names a solver and a processor; use a control for each");
    return;
  }
  if (!control.solver().empty() || !control.processor().empty()) {
    const bool solver = !control.solver().empty();
    const NamedDials& members = solver ? set.solvers : set.processors;
    const std::optional<uint32_t> member =
        members.names.Resolve(solver ? control.solver() : control.processor(),
                              path.Field(solver ? "solver" : "processor"), problems_);
    if (!member) return;
    dial = members.dials[*member];
  }

  if (control.reset()) {
    const CacheLine* initial = schema_->layout.initial().data();
    Set(dial.weight, dial.weight.In(initial).Get(0));
    Set(dial.active, dial.active.In(initial).Get(0));
  }
  if (control.has_weight()) {
    Set(dial.weight, ReadFloat(control.weight(), kUnitRange, path.Field("weight"), problems_));
  }
  if (control.has_active()) Set(dial.active, control.active() ? 1.0F : 0.0F);
}

void Patch::ReadOutput(const v1::Output& output, const Path& path) {
  const uint64_t errors = problems_.error_count();
  CheckOutput(output, limits_, path, problems_);
  if (problems_.error_count() > errors) return;
  for (int i = 0; i < output.world_size(); ++i) {
    schema_->point_names.Resolve(output.world(i), path.Item("world", i), problems_);
  }
}

}  // namespace sinew
