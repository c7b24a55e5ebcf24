#include "solvers/scene/input/session_inputs.h"

#include "absl/container/flat_hash_set.h"

namespace sinew {
namespace {

// An optional number or bool of SessionUpdate.
template <typename Given>
struct UpdateField {
  std::string_view name;
  bool (v1::SessionUpdate::*has)() const;
  Given (v1::SessionUpdate::*get)() const;
  void (v1::SessionUpdate::*set)(Given);
};

// The column of Block that stands for it. Without one, a block gives it in `shared`.
struct BlockField {
  std::string_view name;
  const std::string& (v1::Block::*get)() const = nullptr;
};

#define SINEW_FIELD(name)                                            \
  UpdateField<decltype(v1::SessionUpdate().name())> {                \
    #name, &v1::SessionUpdate::has_##name, &v1::SessionUpdate::name, \
        &v1::SessionUpdate::set_##name                               \
  }
#define SINEW_COLUMN(name) \
  BlockField { #name, &v1::Block::name }

// One number or switch, which goes to one of the session's columns.
template <typename Given, typename Value>
struct PlainInput {
  UpdateField<Given> field;
  BlockField block_field;
  Column<Value> column;
  Range range = kUnitRange;
  bool InputEffects::* effect = nullptr;
  std::string_view limit;  // The name of the limit that `range` ends at, if it does.
};

template <typename Given, typename Value, typename... Rest>
PlainInput(UpdateField<Given>, BlockField, Column<Value>, Rest...) -> PlainInput<Given, Value>;

void Visit(UpdateReader& reader, const CompoundInput& input) { input.read_update(reader); }
void Visit(ColumnReader& reader, const CompoundInput& input) { input.read_columns(reader); }
void Visit(InputDescriber& describer, const CompoundInput& input) { input.describe(describer); }

template <typename Given, typename Value>
void Visit(UpdateReader& reader, const PlainInput<Given, Value>& input) {
  if (!(reader.update.*input.field.has)()) return;
  const auto value = static_cast<Value>((reader.update.*input.field.get)());
  CheckInputNumber(static_cast<double>(value), input.range, input.limit,
                   reader.path.Field(input.field.name), reader.problems);
  reader.Set(input.column, value);
  if (input.effect != nullptr) reader.effects.*input.effect = true;
}

template <typename Given, typename Value>
void Visit(ColumnReader& reader, const PlainInput<Given, Value>& input) {
  const auto& [name, get] = input.block_field;
  if (get == nullptr || (reader.block.*get)().empty()) return;
  const std::string& bytes = (reader.block.*get)();
  if constexpr (std::is_same_v<Given, bool>) {
    reader.AddSwitches(bytes, input.column, reader.path.Field(name));
  } else {
    reader.Add(InputColumn<Value>{.field = name,
                                  .bytes = bytes,
                                  .column = input.column,
                                  .range = input.range,
                                  .limit = input.limit},
               reader.path);
  }
  if (input.effect != nullptr) reader.effects.*input.effect = true;
}

template <typename Given, typename Value>
void Visit(InputDescriber& describer, const PlainInput<Given, Value>& input) {
  (describer.update.*input.field.set)(static_cast<Given>(describer.lane.Get(input.column)));
}

// The table of a session's inputs.
template <typename Form>
void ForEachInput(const Schema& schema, const Limits& limits, Form& form) {
  constexpr auto kChangesPeriod = &InputEffects::changes_period;
  Visit(form, kRootInput);
  Visit(form, PlainInput{SINEW_FIELD(seed), SINEW_COLUMN(seeds), schema.seed, kSeedRange});
  Visit(form, kPoseInput);
  Visit(form, PlainInput{SINEW_FIELD(pose_weight), SINEW_COLUMN(pose_weights), schema.pose_weight});
  Visit(form, PlainInput{SINEW_FIELD(guarded), SINEW_COLUMN(guarded), schema.guarded});
  Visit(form, kPlayInput);
  Visit(form, PlainInput{SINEW_FIELD(update_period), SINEW_COLUMN(update_periods),
                         schema.detail.given_period, PeriodRange(limits), kChangesPeriod,
                         "update_period"});
  Visit(form, PlainInput{SINEW_FIELD(level), SINEW_COLUMN(levels), schema.detail.given_level,
                         kLevelRange, kChangesPeriod});
  Visit(form, kSocketsInput);
  Visit(form, kTargetsInput);
  Visit(form, kCalibrationInput);
  Visit(form, kAimerInput);
  Visit(form, kControllerInput);
  Visit(form, kParametersInput);
  Visit(form, kTagsInput);
  Visit(form, kStandingInput);
  Visit(form, PlainInput{SINEW_FIELD(stand_ray_up), BlockField{}, schema.standing.ray_up,
                         Range{0, kPositionRange.max}});
  Visit(form, kGroundHitsInput);
  Visit(form, PlainInput{SINEW_FIELD(airborne), SINEW_COLUMN(airborne), schema.airborne});
  Visit(form,
        PlainInput{SINEW_FIELD(global_weight), SINEW_COLUMN(global_weights), schema.global_weight});
  Visit(form, kControlsInput);
}

#undef SINEW_FIELD
#undef SINEW_COLUMN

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

void ReadInputs(UpdateReader& reader) { ForEachInput(reader.schema, reader.limits, reader); }
void ReadInputs(ColumnReader& reader) { ForEachInput(reader.schema, reader.limits, reader); }

absl::StatusOr<v1::Tick> DescribeInputs(const Population& population, const Anchors& anchors,
                                        std::span<const uint64_t> sessions, SceneHost& host) {
  v1::Tick tick;
  absl::flat_hash_set<uint64_t> seen;
  absl::flat_hash_set<const Group*> groups;
  for (const uint64_t id : sessions) {
    const Session* session = population.Find(id);
    if (session == nullptr || !seen.insert(id).second) continue;
    v1::Spawn& spawn = *tick.add_spawn();
    spawn.set_id(id);
    spawn.set_rig(session->group->name());
    InputDescriber describer = {population,      anchors, session->group->rig().schema,
                                session->lane(), tick,    *tick.add_updates()};
    describer.update.set_id(id);
    ForEachInput(describer.schema, {}, describer);
    if (describer.update.seed() == kUnseeded) describer.update.set_seed(id);
    if (absl::Status room = host.Borrow(2 * describer.update.SpaceUsedLong()); !room.ok())
      return room;
    if (groups.insert(session->group).second) {
      DescribeVectors(session->group->rig().message, anchors, tick);
    }
  }
  return tick;
}

}  // namespace sinew
