#include "solvers/scene/input/resolved_update.h"

#include "absl/strings/str_cat.h"
#include "solvers/animation/animator.h"
#include "solvers/base/text.h"
#include "solvers/base/sorted_map.h"

namespace sinew {

bool Patch::Read(const v1::SessionUpdate& update, const Group& group, const Path& path) {
  const Schema& schema = group.rig().schema;
  const uint64_t errors = problems_.error_count();
  schema_ = &schema;
  update_ = &update;
  writes_.clear();
  pose_.reset();
  widens_ = false;

  if (!update.restore().empty()) {
    restored_.Read(update.restore(), group, limits_, path.Field("restore"), problems_);
  }
  if (update.has_root()) ReadRoot(update.root(), path.Field("root"));
  if (update.has_root_entity()) {
    Set(schema.root_entity,
        ReadAnchorName(update.root_entity(), limits_, path.Field("root_entity"), problems_));
  }
  if (update.reset_pose()) pose_.emplace();
  if (update.has_pose()) ReadPose(update.pose(), path.Field("pose"));
  if (update.has_pose_weight()) {
    Set(schema.pose_weight,
        ReadFloat(update.pose_weight(), kUnitRange, path.Field("pose_weight"), problems_));
  }
  if (update.has_guarded()) Set(schema.guarded, update.guarded() ? 1 : 0);
  for (int i = 0; i < update.play_size(); ++i) ReadPlay(update.play(i), path.Item("play", i));
  ReadDetail(update, path);
  ReadSockets(update, path);
  ReadTargets(update, path);
  if (update.has_aimer()) ReadAimer(update.aimer(), path.Field("aimer"));
  if (update.has_controller()) ReadController(update.controller(), path.Field("controller"));
  ReadParameters(update, path);
  ReadTags(update, path);
  ReadGround(update, path);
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

void Patch::Apply(Session& session) const {
  if (!update_->restore().empty()) restored_.Apply(session, population_);
  Block& block = *session.block;
  if (widens_) schema_->layout.Widen(block.memory);
  const Lane lane = session.lane();
  if (update_->teleport()) schema_->layout.ResetState(lane);
  if (update_->has_root() || update_->has_root_entity()) block.roots_stale = true;
  if (update_->has_update_period() || update_->has_level()) population_.ReviewPeriod(session);
  if (pose_) BeginPose(*schema_, *pose_, LaneMask::Only(lane.index), block);
  if (!update_->sockets().empty() || !update_->reset_sockets().empty()) block.stale = kWholePose;
  for (const Write& write : writes_) {
    auto* row = reinterpret_cast<std::byte*>(lane.memory + write.line);
    if (write.bytes == 4) {
      std::memcpy(row + 4 * lane.index, &write.bits, 4);
    } else {
      std::memcpy(row + 8 * lane.index, &write.bits, 8);
    }
  }
  if (update_->has_stand_on_ground()) population_.SetStanding(session, update_->stand_on_ground());
  if (update_->has_output()) population_.SetOutput(session, update_->output());
}

uint64_t Patch::Work() const {
  return writes_.size() + (update_->has_output() ? update_->output().ByteSizeLong() : 0);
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
  pose_ = {.some = parts | kStreamed, .all = bones.covers_all() ? parts : 0};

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
    if (auto slot = names.Resolve(name, at, problems_))
      ReadTarget(target, schema_->slots[*slot], at);
  });
}

void Patch::ReadTarget(const v1::Target& target, const SlotColumns& slot, const Path& path) {
  const TargetFrame frame = {.space = target.space(),
                             .has_rotation = target.has_rotation(),
                             .on_entity = !target.entity().empty(),
                             .on_session = target.session() != 0,
                             .socket = target.socket()};
  Set(slot.flags, ReadSlotFlags(frame, path, problems_));
  Set(slot.anchor_name,
      frame.on_session ? ReadAnchorName(target.socket(), limits_, path.Field("socket"), problems_)
                       : ReadAnchorName(target.entity(), limits_, path.Field("entity"), problems_));
  Set(slot.anchor_session, target.session());
  Set(slot.position,
      ReadVector(target.position(), kPositionRange, path.Field("position"), problems_));
  Set(slot.rotation, ReadRotation(target.rotation(), path.Field("rotation"), problems_));
  if (frame.on_session) {
    population_.may_have_followers = true;
    WarnOfUnknownSocket(target, path.Field("socket"));
  }
}

// It is no error, because the other session may yet move to a rig that has it.
void Patch::WarnOfUnknownSocket(const v1::Target& target, const Path& path) {
  const Session* leader = population_.Find(target.session());
  if (leader == nullptr || target.socket().empty() ||
      leader->group->rig().schema.point_names.Find(target.socket())) {
    return;
  }
  problems_.Warning(
      code::kUnknownBone, path,
      absl::StrCat("session ", target.session(), " has no bone or socket ", Quoted(target.socket()),
                   ", so the target waits; check its spelling"));
}

void Patch::ReadAimer(const v1::Aimer& aimer, const Path& path) {
  const AimerColumns& columns = schema_->aimer;
  const Path at = path.Field("direction");
  const Vec3d direction = ReadVector(aimer.direction(), kPositionRange, at, problems_);
  if (aimer.has_direction() && Length(direction) < 1e-12) {
    problems_.Error(code::kZeroLength, at,
                    "a direction cannot have length 0; to clear the aimer, send an empty one");
  }
  Set(columns.direction, direction.As<float>());
  Set(columns.direction_flags, ReadSpace(aimer.space(), path.Field("space"), problems_));
  if (aimer.has_target()) {
    ReadTarget(aimer.target(), columns.target, path.Field("target"));
  } else {
    Set(columns.target.flags, 0);
  }
}

void Patch::ReadController(const v1::ControllerState& state, const Path& path) {
  const ControllerColumns& columns = schema_->controller;
  const ControllerNames& names = schema_->controller_names;
  if (state.has_state()) {
    Set(columns.state, ReadChoice(state.state(), names.states, path.Field("state"), problems_));
  }
  if (state.has_mode()) {
    Set(columns.mode, ReadChoice(state.mode(), names.modes, path.Field("mode"), problems_));
  }
  if (state.has_stance()) {
    Set(columns.stance, ReadChoice(state.stance(), names.stances, path.Field("stance"), problems_));
  }
  if (state.has_profile()) Set(columns.profile, state.profile());
  if (state.has_ability()) Set(columns.ability, state.ability());
}

void Patch::ReadGround(const v1::SessionUpdate& update, const Path& path) {
  if (update.has_stand_ray_up()) {
    Set(schema_->standing.ray_up, ReadFloat(update.stand_ray_up(), {0, kPositionRange.max},
                                            path.Field("stand_ray_up"), problems_));
  }
  const NameTable& feet = schema_->foot_names;
  for (int i = 0; i < update.reset_ground_hits_size(); ++i) {
    if (auto foot = feet.Resolve(update.reset_ground_hits(i), path.Item("reset_ground_hits", i),
                                 problems_)) {
      Set(schema_->ground_hits[*foot].given, 0);
    }
  }
  ForEachSorted(update.ground_hits(), [&](const std::string& name, const v1::GroundHit& hit) {
    const Path at = path.Entry("ground_hits", name);
    const std::optional<uint32_t> foot = feet.Resolve(name, at, problems_);
    if (!foot) return;
    const HitColumns& columns = schema_->ground_hits[*foot];
    Set(columns.given, 1);
    Set(columns.found, hit.miss() ? 0 : 1);
    Set(columns.point, ReadVector(hit.point(), kPositionRange, at.Field("point"), problems_));
    Set(columns.normal,
        ReadVector(hit.normal(), kPositionRange, at.Field("normal"), problems_).As<float>());
  });
}

void Patch::ReadTags(const v1::SessionUpdate& update, const Path& path) {
  ForEachSorted(update.tags(), [&](const std::string& name, bool has) {
    if (auto tag = schema_->tag_names.Resolve(name, path.Entry("tags", name), problems_)) {
      Set(schema_->tags[*tag], has ? 1 : 0);
    }
  });
}

void Patch::ReadSockets(const v1::SessionUpdate& update, const Path& path) {
  const PoseColumns& input = schema_->input;
  for (int i = 0; i < update.reset_sockets_size(); ++i) {
    const std::optional<size_t> socket =
        ResolveSocket(update.reset_sockets(i), *schema_, path.Item("reset_sockets", i), problems_);
    if (!socket) continue;
    Reset(input.translations[*socket]);
    Reset(input.rotations[*socket]);
    Reset(input.scales[*socket]);
  }
  ForEachSorted(update.sockets(), [&](const std::string& name, const v1::Transform& offset) {
    const Path at = path.Entry("sockets", name);
    const std::optional<size_t> socket = ResolveSocket(name, *schema_, at, problems_);
    if (!socket) return;
    const Transformd read = ReadTransform(offset, at, problems_);
    Set(input.translations[*socket], read.translation.As<float>());
    Set(input.rotations[*socket], read.rotation.As<float>());
    Set(input.scales[*socket], read.scale.As<float>());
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
  const std::optional<Dial> dial = ResolveDial(control, *schema_, path, problems_);
  if (!dial) return;
  if (control.reset()) {
    Reset(dial->weight);
    Reset(dial->active);
  }
  if (control.has_weight()) {
    Set(dial->weight, ReadFloat(control.weight(), kUnitRange, path.Field("weight"), problems_));
  }
  if (control.has_active()) Set(dial->active, control.active() ? 1.0F : 0.0F);
}

void Patch::ReadPlay(const v1::Play& play, const Path& path) {
  const Animator& animator = *schema_->animator;
  const Layer* layer = animator.ResolveLayer(play.layer(), path.Field("layer"), problems_);
  if (layer == nullptr) return;
  if (play.has_weight()) {
    if (play.layer().empty()) ReportWeightWithoutLayer(path.Field("weight"), problems_);
    Set(layer->weight, ReadFloat(play.weight(), kUnitRange, path.Field("weight"), problems_));
  }
  uint32_t state = kStopped;
  if (!play.state().empty()) {
    if (play.stop()) problems_.Error(code::kConflict, path, "it has `state` and `stop`; keep one");
    state =
        kFirstState +
        animator.state_names().Resolve(play.state(), path.Field("state"), problems_).value_or(0);
  } else if (!play.stop()) {
    if (play.has_weight() && !play.has_at_seconds() && !play.has_fade_seconds() && !play.once())
      return;
    problems_.Error(code::kMissing, path.Field("state"),
                    "nothing is to play; give a `state`, or `stop`");
  }
  Set(layer->command.state, state);
  Set(layer->command.at_seconds,
      play.has_at_seconds()
          ? ReadFloat(play.at_seconds(), kSecondsRange, path.Field("at_seconds"), problems_)
          : kRigsChoice);
  Set(layer->command.fade_seconds, ReadFadeOfPlay(play, path, problems_));
  Set(layer->command.once, play.once() ? 1 : 0);
}

void Patch::ReadDetail(const v1::SessionUpdate& update, const Path& path) {
  if (update.has_update_period()) {
    problems_.WithinLimit(update.update_period(), limits_.update_period, "update_period",
                          path.Field("update_period"));
    Set(schema_->detail.given_period, update.update_period());
  }
  if (update.has_level()) {
    ReadNumber(update.level(), kLevelRange, path.Field("level"), problems_);
    Set(schema_->detail.given_level, update.level());
  }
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
