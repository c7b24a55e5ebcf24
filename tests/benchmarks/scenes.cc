#include "tests/benchmarks/scenes.h"

#include <numeric>
#include <random>
#include <stdexcept>

#include "absl/strings/str_cat.h"

namespace sinew::bench {
namespace {

constexpr const char* kGateNames[] = {"arms", "legs", "look"};

std::string ClipName(size_t clip) { return absl::StrCat("clip ", clip); }
std::string StateName(size_t trio) { return absl::StrCat("move ", trio); }

std::string TargetSlot(const Body& body, size_t limb) {
  return body.bones[body.limbs[limb].root + 2].name;
}

std::string PoleSlot(const Body& body, size_t limb) {
  return body.bones[body.limbs[limb].root + 1].name;
}

bool HasClips(const Body& body) { return !body.clips.empty(); }

void SetVector(const Vec3f& from, v1::Vec3& to) {
  to.set_x(from.x);
  to.set_y(from.y);
  to.set_z(from.z);
}

void AddSets(const Body& body, v1::Rig& rig) {
  for (const char* gate : kGateNames) {
    rig.add_parameters()->set_name(gate);
    v1::WeightProcessor::Compare& test = *rig.add_sets()->add_processors()->mutable_compare();
    test.set_parameter(gate);
    test.set_op(v1::GREATER);
  }
  for (size_t i = 0; i < body.limbs.size(); ++i) {
    v1::Limb& limb =
        *rig.mutable_sets(static_cast<int>(GateOfLimb(i)))->add_solvers()->mutable_limb();
    limb.set_root(body.bones[body.limbs[i].root].name);
    limb.set_tip(body.bones[body.limbs[i].root + 2].name);
    limb.set_target(TargetSlot(body, i));
    limb.set_pole(PoleSlot(body, i));
  }
  v1::LookAt& look = *rig.mutable_sets(kLookGate)->add_solvers()->mutable_look_at();
  look.set_root(body.bones[body.head - 2].name);
  look.set_tip(body.bones[body.head].name);
  look.set_target("look");
  SetVector(body.gaze, *look.mutable_axis());
}

template <typename Value>
void SetKeys(const Body::Keys<Value>& from, v1::Clip::Keys& keys) {
  keys.mutable_times()->Add(from.times.begin(), from.times.end());
  for (const Value& value : from.values) {
    const auto numbers = std::bit_cast<std::array<float, sizeof(Value) / sizeof(float)>>(value);
    keys.mutable_values()->Add(numbers.begin(), numbers.end());
  }
}

void AddTracks(const Body& body, const Body::Clip& from, v1::Clip& clip) {
  for (size_t bone = 0; bone < body.bones.size(); ++bone) {
    const auto& [rotation, translation] = from.tracks[bone];
    v1::Clip::Track& track = *clip.add_tracks();
    track.set_bone(body.bones[bone].name);
    if (!rotation.times.empty()) SetKeys(rotation, *track.mutable_rotation());
    if (!translation.times.empty()) SetKeys(translation, *track.mutable_translation());
  }
}

void AddAnimator(const Body& body, v1::Rig& rig) {
  for (size_t i = 0; i < body.clips.size(); ++i) {
    v1::Clip& clip = *rig.add_clips();
    clip.set_name(ClipName(i));
    AddTracks(body, body.clips[i], clip);
  }
  rig.add_parameters()->set_name("pace");
  for (size_t trio = 0; 3 * trio < body.clips.size(); ++trio) {
    v1::Animator::State& state = *rig.mutable_animator()->add_states();
    state.set_name(StateName(trio));
    state.mutable_blend()->set_parameter("pace");
    for (const int i : {0, 1}) {
      v1::Animator::Blend::Point& point = *state.mutable_blend()->add_points();
      point.set_clip(ClipName(3 * trio + i));
      point.set_x(static_cast<float>(i));
    }
  }
  v1::Animator::Layer& layer = *rig.mutable_animator()->add_layers();
  layer.set_name("upper");
  layer.mutable_mask()->add_bones(body.bones[body.upper_body].name);
}

// A column of what `field` gives for each character.
template <typename Field>
std::string ColumnOf(std::span<const Character> characters, const Field& field) {
  std::vector<std::decay_t<std::invoke_result_t<Field, const Character&>>> values;
  for (const Character& character : characters) values.push_back(std::invoke(field, character));
  return BytesOf(values);
}

// `state_of(trio)` names what a character plays.
template <typename StateOf>
v1::Block::Plays& AddPlays(const Body& body, std::span<const Character> characters,
                           const StateOf& state_of, v1::Block& block) {
  v1::Block::Plays& plays = *block.add_plays();
  for (size_t trio = 0; 3 * trio < body.clips.size(); ++trio) {
    plays.mutable_states()->add_names(state_of(trio));
  }
  plays.mutable_states()->set_indices(ColumnOf(characters, &Character::trio));
  plays.set_at_seconds(ColumnOf(characters, &Character::start_seconds));
  plays.set_fade_seconds(0);
  return plays;
}

std::shared_ptr<Stepper> Start(const Body& body, std::span<const Character> characters,
                               const Rotations& poses, const SceneOptions& options) {
  auto stepper = std::make_shared<Stepper>(
      SceneOf(RigOf(body), poses.empty() ? v1::Output::ALL : v1::Output::CORRECTED), options);
  const std::vector<uint64_t> ids = IdsFrom(1, characters.size());
  v1::Block& stream = *stepper->tick.add_blocks();
  stream = StreamBlock(body, characters, ids);
  stream.set_rotations(BytesOf(poses));
  v1::Tick first;
  first.set_dt(0);
  *first.add_blocks() = SpawnBlock(body, characters, ids);
  *first.add_blocks() = stream;
  stepper->Step(first);
  return stepper;
}

}  // namespace

Stepper::Stepper(const v1::Scene& description, const SceneOptions& options) {
  absl::StatusOr<std::unique_ptr<Scene>> made = Scene::Create(description, options);
  if (!made.ok()) throw std::runtime_error(made.status().ToString());
  scene_ = *std::move(made);
}

const v1::Frame& Stepper::Step(const v1::Tick& other) {
  const absl::StatusOr<const v1::Frame*> frame = scene_->Step(other);
  if (!frame.ok()) throw std::runtime_error(frame.status().ToString());
  if (!(*frame)->problems().empty()) throw std::runtime_error((*frame)->problems(0).DebugString());
  return **frame;
}

Work TicksOf(const std::shared_ptr<Stepper>& stepper) {
  return {[stepper] { stepper->Step(); }, static_cast<double>(stepper->scene().session_count())};
}

std::vector<uint64_t> IdsFrom(uint64_t first, size_t count) {
  std::vector<uint64_t> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

v1::Rig RigOf(const Body& body) {
  v1::Rig rig;
  for (const Body::Bone& from : body.bones) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name(from.name);
    if (from.parent >= 0) bone.set_parent(body.bones[from.parent].name);
    SetVector(from.offset, *bone.mutable_rest()->mutable_translation());
    v1::Quat& rotation = *bone.mutable_rest()->mutable_rotation();
    rotation.set_x(from.rotation.x);
    rotation.set_y(from.rotation.y);
    rotation.set_z(from.rotation.z);
    rotation.set_w(from.rotation.w);
  }
  AddSets(body, rig);
  if (HasClips(body)) AddAnimator(body, rig);
  return rig;
}

v1::Scene SceneOf(const v1::Rig& rig, v1::Output::Bones bones) {
  v1::Scene description;
  (*description.mutable_rigs())["rig"] = rig;
  description.mutable_output()->set_form(v1::Output::BLOCKS);
  description.mutable_output()->set_bones(bones);
  return description;
}

v1::Block SpawnBlock(const Body& body, std::span<const Character> characters,
                     const std::vector<uint64_t>& ids) {
  v1::Block block;
  block.set_ids(BytesOf(ids));
  block.set_spawn("rig");
  for (size_t i = 0; i < body.limbs.size(); ++i) {
    v1::Target& pole = (*block.mutable_shared()->mutable_targets())[PoleSlot(body, i)];
    SetVector(body.limbs[i].pole, *pole.mutable_position());
    pole.set_space(v1::Target::CHARACTER);
  }
  if (!HasClips(body)) return block;
  AddPlays(body, characters, StateName, block);
  v1::Block::Plays& layer = AddPlays(
      body, characters, [](size_t trio) { return ClipName(3 * trio + Body::kLayer); }, block);
  layer.set_layer("upper");
  layer.set_weights(ColumnOf(characters, &Character::layer_weight));
  return block;
}

v1::Block StreamBlock(const Body& body, std::span<const Character> characters,
                      const std::vector<uint64_t>& ids) {
  v1::Block block;
  block.set_ids(BytesOf(ids));
  for (size_t i = 0; i <= body.limbs.size(); ++i) {
    const bool look = i == body.limbs.size();
    v1::Block::Targets& targets = *block.add_targets();
    targets.set_slot(look ? "look" : TargetSlot(body, i));
    targets.set_space(v1::Target::CHARACTER);
    targets.set_positions(ColumnOf(characters, [&](const Character& character) {
      return (look ? character.look : character.reach[i]).As<double>();
    }));
  }
  const auto add_parameter = [&](const char* name, const auto& field) {
    v1::Block::Parameters& parameter = *block.add_parameters();
    parameter.set_name(name);
    parameter.set_values(ColumnOf(characters, field));
  };
  for (size_t i = 0; i < std::size(kGateNames); ++i) {
    add_parameter(kGateNames[i], [i](const Character& character) { return character.gates[i]; });
  }
  if (HasClips(body)) add_parameter("pace", &Character::blend);
  return block;
}

std::shared_ptr<Stepper> StartHumanoids(const Body& body, std::span<const Character> characters,
                                        const Rotations& poses) {
  return Start(body, characters, poses, {});
}

std::shared_ptr<Stepper> StartCrowd(const Body& body, std::span<const Character> characters,
                                    const SceneOptions& options) {
  return Start(body, characters, {}, options);
}

std::vector<uint64_t> Churn(const Body& body, std::span<const Character> characters,
                            Stepper& crowd) {
  std::vector<uint64_t> ids = IdsFrom(1, characters.size());
  uint64_t next_id = ids.size() + 1;
  std::mt19937 random(4);
  for (int round = 0; round < 40; ++round) {
    v1::Tick tick;
    std::vector<Character> newcomers;
    for (size_t row = 0; row < ids.size(); ++row) {
      if (random() % 4 != 0) continue;
      tick.add_despawn(std::exchange(ids[row], next_id + newcomers.size()));
      newcomers.push_back(characters[row]);
    }
    if (newcomers.empty()) continue;
    *tick.add_blocks() = SpawnBlock(body, newcomers, IdsFrom(next_id, newcomers.size()));
    next_id += newcomers.size();
    crowd.tick.mutable_blocks(0)->set_ids(BytesOf(ids));
    *tick.add_blocks() = crowd.tick.blocks(0);
    crowd.Step(tick);
  }
  return ids;
}

std::vector<Clocks> MeasureClocks(const Body& body, std::span<const uint64_t> ids, Stepper& crowd) {
  std::map<std::string, size_t> numbers;
  for (size_t clip = 0; clip < body.clips.size(); ++clip) numbers[ClipName(clip)] = clip;
  v1::Output output;
  output.set_bones(v1::Output::NONE);
  output.set_playing(true);
  std::map<uint64_t, Clocks> by_id;
  for (int tick = 0; tick < 2; ++tick) {
    crowd.Step();
    const absl::StatusOr<v1::Frame> frame = crowd.scene().Inspect(output);
    if (!frame.ok()) throw std::runtime_error(frame.status().ToString());
    for (const v1::SessionResult& result : frame->sessions()) {
      Clocks& clocks = by_id[result.id()];
      const Clocks before = clocks;
      for (const v1::Playing& playing : result.playing()) {
        const size_t clip = numbers.at(playing.clip());
        const float ratio = playing.seconds() / body.clips[clip].seconds;
        const float step = ratio - before[clip % 3].ratio;
        clocks[clip % 3] = {ratio, step - std::floor(step)};
      }
    }
  }
  std::vector<Clocks> by_row;
  for (const uint64_t id : ids) by_row.push_back(by_id.at(id));
  return by_row;
}

}  // namespace sinew::bench
