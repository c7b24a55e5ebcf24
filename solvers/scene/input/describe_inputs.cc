#include "solvers/scene/input/describe_inputs.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "solvers/animation/animator.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// Adds one session to a tick, with the entities that it follows.
class InputWriter {
 public:
  InputWriter(const Population& population, const Anchors& anchors, const Session& session,
              v1::Tick& tick)
      : population_(population),
        anchors_(anchors),
        schema_(session.group->rig().schema),
        lane_(session.lane()),
        tick_(tick),
        update_(*tick.add_updates()) {
    v1::Spawn& spawn = *tick.add_spawn();
    spawn.set_id(session.id);
    spawn.set_rig(session.group->name());
    update_.set_id(spawn.id());
  }

  void WriteAll() {
    Write(schema_.world_root.In(lane_.memory).Get(lane_.index), *update_.mutable_root());
    update_.set_global_weight(lane_.Get(schema_.global_weight));
    update_.set_guarded(lane_.Get(schema_.guarded) != 0);
    WritePose();
    WriteSockets();
    WriteTargets();
    WriteAimer();
    WriteFacts();
    WriteControls();
    WritePlays();
  }

 private:
  static v1::Target::Space SpaceOf(uint32_t flags) {
    return (flags & (kSlotInWorld | kSlotAnchored)) != 0 ? v1::Target::WORLD
                                                         : v1::Target::CHARACTER;
  }

  template <typename Value>
  void WritePosePart(uint32_t part, Column<Value> first,
                     google::protobuf::RepeatedField<float>& out) const {
    if ((lane_.Get(schema_.posed) & part) == 0) return;
    for (size_t bone = 0; bone < schema_.skeleton.bone_count(); ++bone) {
      for (const auto& row : first[bone].In(schema_.layout.Source(first.line, lane_.memory)).row)
        out.Add(row[lane_.index]);
    }
  }

  void WritePose() {
    update_.set_pose_weight(lane_.Get(schema_.pose_weight));
    if ((lane_.Get(schema_.posed) & kStreamed) == 0) return;
    v1::Pose& pose = *update_.mutable_pose();
    WritePosePart(kRotations, schema_.input.rotations, *pose.mutable_rotations());
    WritePosePart(kTranslations, schema_.input.translations, *pose.mutable_translations());
    WritePosePart(kScales, schema_.input.scales, *pose.mutable_scales());
  }

  void WriteSockets() {
    const PoseView input = schema_.input.In(lane_.memory);
    for (size_t i = 0; i < schema_.socket_names.size(); ++i) {
      const auto socket = static_cast<BoneIndex>(schema_.skeleton.bone_count() + i);
      const Transformd offset = LocalTransform(input, socket, lane_.index);
      Write(offset, (*update_.mutable_sockets())[schema_.socket_names[i]]);
    }
  }

  // False if the anchor does not exist, so that its name is not known.
  bool NameAnchor(const AnchorKey& key, v1::Target& target) {
    if (key.session == 0) {
      const std::string* name = anchors_.FindEntityName(key);
      if (name == nullptr) return false;
      target.set_entity(*name);
      Write(*anchors_.Find(key), (*tick_.mutable_entities())[*name]);
      return true;
    }
    target.set_session(key.session);
    if (key.name == 0) return true;
    const Session* leader = population_.Find(key.session);
    if (leader == nullptr) return false;
    const Schema& schema = leader->group->rig().schema;
    const auto point = schema.points_by_hash.find(key.name);
    if (point == schema.points_by_hash.end()) return false;
    target.set_socket(schema.point_names[Number(point->second)]);
    return true;
  }

  std::optional<v1::Target> TargetIn(const SlotColumns& slot) {
    const uint32_t flags = lane_.Get(slot.flags);
    if ((flags & kSlotFilled) == 0) return std::nullopt;
    v1::Target target;
    if ((flags & kSlotAnchored) != 0 &&
        !NameAnchor(slot.AnchorOf(lane_.memory, lane_.index), target)) {
      return std::nullopt;
    }
    target.set_space(SpaceOf(flags));
    Write(lane_.Get(slot.position), *target.mutable_position());
    if ((flags & kSlotHasRotation) != 0) {
      Write(lane_.Get(slot.rotation), *target.mutable_rotation());
    }
    return target;
  }

  void WriteTargets() {
    for (size_t i = 0; i < schema_.slots.size(); ++i) {
      if (std::optional<v1::Target> target = TargetIn(schema_.slots[i])) {
        (*update_.mutable_targets())[schema_.slot_names[i]] = *std::move(target);
      }
    }
  }

  void WriteAimer() {
    const AimerColumns& columns = schema_.aimer;
    v1::Aimer& aimer = *update_.mutable_aimer();
    if (std::optional<v1::Target> target = TargetIn(columns.target)) {
      *aimer.mutable_target() = *std::move(target);
    }
    const Vec3d direction = lane_.Get(columns.direction).As<double>();
    if (Length(direction) == 0) return;
    Write(direction, *aimer.mutable_direction());
    aimer.set_space(SpaceOf(lane_.Get(columns.direction_flags)));
  }

  void WriteFacts() {
    for (size_t i = 0; i < schema_.parameters.size(); ++i) {
      (*update_.mutable_parameters())[schema_.parameter_names[i]] =
          lane_.Get(schema_.parameters[i].value);
    }
    for (size_t i = 0; i < schema_.tags.size(); ++i) {
      if (lane_.Get(schema_.tags[i]) != 0) (*update_.mutable_tags())[schema_.tag_names[i]] = true;
    }

    const ControllerNames& names = schema_.controller_names;
    if (!names.declared) return;
    const auto name_in = [&](Column<NameBits> column, const NameTable& table) {
      const std::optional<size_t> number = lane_.Get(column).First();
      return number ? table[*number] : std::string();
    };
    const ControllerColumns& columns = schema_.controller;
    v1::ControllerState& state = *update_.mutable_controller();
    state.set_state(name_in(columns.state, names.states));
    state.set_mode(name_in(columns.mode, names.modes));
    state.set_stance(name_in(columns.stance, names.stances));
    state.set_profile(lane_.Get(columns.profile));
    state.set_ability(lane_.Get(columns.ability));
  }

  void WriteControls() {
    for (size_t i = 0; i < schema_.sets.size(); ++i) {
      const auto add = [&](const Dial& dial) -> v1::Control& {
        v1::Control& control = *update_.add_controls();
        control.set_set(schema_.set_names[i]);
        control.set_weight(lane_.Get(dial.weight));
        control.set_active(lane_.Get(dial.active) != 0);
        return control;
      };
      const auto& [set, solvers, processors] = schema_.sets[i];
      add(set);
      for (size_t k = 0; k < solvers.dials.size(); ++k) {
        add(solvers.dials[k]).set_solver(solvers.names[k]);
      }
      for (size_t k = 0; k < processors.dials.size(); ++k) {
        add(processors.dials[k]).set_processor(processors.names[k]);
      }
    }
  }

  // Each layer's current state, as it stands. A fade that is under way is left out.
  void WritePlays() {
    const Animator& animator = *schema_.animator;
    for (const Layer& layer : animator.layers()) {
      const VoiceColumns& current = layer.voices[lane_.Get(layer.voice_count) - 1];
      const uint32_t state = lane_.Get(current.state);
      if (state < kFirstState && layer.name.empty()) continue;
      v1::Play& play = *update_.add_play();
      play.set_layer(layer.name);
      if (!layer.name.empty()) play.set_weight(lane_.Get(layer.weight));
      if (state < kFirstState) continue;
      play.set_state(animator.state_names()[state - kFirstState]);
      play.set_at_seconds(static_cast<float>(lane_.Get(current.phase) *
                                             layer.states[state - kFirstState].SecondsIn(lane_)));
    }
  }

  const Population& population_;
  const Anchors& anchors_;
  const Schema& schema_;
  Lane lane_;
  v1::Tick& tick_;
  v1::SessionUpdate& update_;
};

void DescribeVectors(const v1::Rig& rig, const Anchors& anchors, v1::Tick& tick) {
  for (const v1::IkSet& set : rig.sets()) {
    for (const v1::WeightProcessor& processor : set.processors()) {
      const std::string& name = processor.look_at_range().up_vector();
      const Vec3d* vector = anchors.FindVector(NameHash(name));
      if (vector != nullptr) Write(*vector, (*tick.mutable_vectors())[name]);
    }
  }
}

}  // namespace

v1::Tick DescribeInputs(const Population& population, const Anchors& anchors,
                        std::span<const uint64_t> sessions) {
  v1::Tick tick;
  absl::flat_hash_set<uint64_t> seen;
  absl::flat_hash_set<const Group*> groups;
  for (const uint64_t id : sessions) {
    const Session* session = population.Find(id);
    if (session == nullptr || !seen.insert(id).second) continue;
    InputWriter(population, anchors, *session, tick).WriteAll();
    if (groups.insert(session->group).second) {
      DescribeVectors(session->group->rig().message, anchors, tick);
    }
  }
  return tick;
}

}  // namespace sinew
