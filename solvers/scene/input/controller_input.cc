// What weight processors read of a session: its controller, parameters and tags. And its own
// weights and switches for sets, solvers and processors.

#include "solvers/base/sorted_map.h"
#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

// One of the controller's `names`, or none for an empty one.
NameBits ReadChoice(const std::string& name, const NameTable& names, const Path& path,
                    Problems& problems) {
  return name.empty() ? NameBits() : NameBits::Only(names.Resolve(name, path, problems));
}

void ReadController(UpdateReader& in) {
  if (!in.update.has_controller()) return;
  const v1::ControllerState& state = in.update.controller();
  const Path path = in.path.Field("controller");
  const ControllerColumns& columns = in.schema.controller;
  const ControllerNames& names = in.schema.controller_names;
  if (state.has_state()) {
    in.Set(columns.state,
           ReadChoice(state.state(), names.states, path.Field("state"), in.problems));
  }
  if (state.has_mode()) {
    in.Set(columns.mode, ReadChoice(state.mode(), names.modes, path.Field("mode"), in.problems));
  }
  if (state.has_stance()) {
    in.Set(columns.stance,
           ReadChoice(state.stance(), names.stances, path.Field("stance"), in.problems));
  }
  if (state.has_profile()) in.Set(columns.profile, state.profile());
  if (state.has_ability()) in.Set(columns.ability, state.ability());
}

void ReadControllerColumns(ColumnReader& in) {
  if (!in.block.has_controllers()) return;
  const v1::Block::Controllers& given = in.block.controllers();
  const Path path = in.path.Field("controllers");
  const ControllerColumns& columns = in.schema.controller;
  const ControllerNames& known = in.schema.controller_names;
  const auto add = [&](const v1::Block::Names& names, const NameTable& table,
                       Column<NameBits> column, std::string_view field) {
    in.AddNames(names, column, path.Field(field), [&](const std::string& name, const Path& at) {
      return ReadChoice(name, table, at, in.problems);
    });
  };
  if (given.has_states()) add(given.states(), known.states, columns.state, "states");
  if (given.has_modes()) add(given.modes(), known.modes, columns.mode, "modes");
  if (given.has_stances()) add(given.stances(), known.stances, columns.stance, "stances");
  in.AddIfGiven(InputColumn<int32_t>{"profiles", given.profiles(), columns.profile, kFloatRange},
                path);
  in.AddIfGiven(InputColumn<int32_t>{"abilities", given.abilities(), columns.ability, kFloatRange},
                path);
}

void DescribeController(InputDescriber& out) {
  const ControllerNames& names = out.schema.controller_names;
  if (!names.declared) return;
  const auto name_in = [&](Column<NameBits> column, const NameTable& table) {
    const std::optional<size_t> number = out.lane.Get(column).First();
    return number ? table[*number] : std::string();
  };
  const ControllerColumns& columns = out.schema.controller;
  v1::ControllerState& state = *out.update.mutable_controller();
  state.set_state(name_in(columns.state, names.states));
  state.set_mode(name_in(columns.mode, names.modes));
  state.set_stance(name_in(columns.stance, names.stances));
  state.set_profile(out.lane.Get(columns.profile));
  state.set_ability(out.lane.Get(columns.ability));
}

void ReadParameters(UpdateReader& in) {
  ForEachSorted(in.update.parameters(), [&](const std::string& name, double value) {
    const Path at = in.path.Entry("parameters", name);
    if (const auto number = in.schema.parameter_names.Resolve(name, at, in.problems)) {
      const ParameterColumn& parameter = in.schema.parameters[*number];
      in.Set(parameter.value, ReadFloat(value, parameter.range, at, in.problems));
    }
  });
}

void ReadParametersColumns(ColumnReader& in) {
  for (int i = 0; i < in.block.parameters_size(); ++i) {
    const v1::Block::Parameters& given = in.block.parameters(i);
    const Path at = in.path.Item("parameters", i);
    const auto number =
        in.schema.parameter_names.Resolve(given.name(), at.Field("name"), in.problems);
    if (!number) continue;
    const ParameterColumn& parameter = in.schema.parameters[*number];
    in.Add(InputColumn<float>{.field = "values",
                              .bytes = given.values(),
                              .column = parameter.value,
                              .range = parameter.range,
                              .skips_zeros = parameter.is_trigger},
           at);
  }
}

void DescribeParameters(InputDescriber& out) {
  for (size_t i = 0; i < out.schema.parameters.size(); ++i) {
    (*out.update.mutable_parameters())[out.schema.parameter_names[i]] =
        out.lane.Get(out.schema.parameters[i].value);
  }
}

void ReadTags(UpdateReader& in) {
  ForEachSorted(in.update.tags(), [&](const std::string& name, bool has) {
    if (const auto tag =
            in.schema.tag_names.Resolve(name, in.path.Entry("tags", name), in.problems)) {
      in.Set(in.schema.tags[*tag], has ? 1 : 0);
    }
  });
}

void ReadTagsColumns(ColumnReader& in) {
  for (int i = 0; i < in.block.tags_size(); ++i) {
    const v1::Block::Tags& tags = in.block.tags(i);
    const Path at = in.path.Item("tags", i);
    if (const auto tag = in.schema.tag_names.Resolve(tags.name(), at.Field("name"), in.problems)) {
      in.AddSwitches(tags.values(), in.schema.tags[*tag], at.Field("values"));
    }
  }
}

void DescribeTags(InputDescriber& out) {
  for (size_t i = 0; i < out.schema.tags.size(); ++i) {
    if (out.lane.Get(out.schema.tags[i]) == 0) continue;
    (*out.update.mutable_tags())[out.schema.tag_names[i]] = true;
  }
}

// The set, solver or processor that a Control or a Block.Controls names.
template <typename Message>
std::optional<StageControl> ResolveControl(const Message& control, const Schema& schema,
                                           const Path& path, Problems& problems) {
  const std::optional<uint32_t> number =
      schema.set_names.Resolve(control.set(), path.Field("set"), problems);
  if (!number) return std::nullopt;
  const SetControls& set = schema.sets[*number];
  const bool solver = !control.solver().empty();
  if (control.processor().empty() && !solver) return set.set;
  if (!control.processor().empty() && solver) {
    problems.Error(code::kConflict, path,
                   "it names a solver and a processor; use a control for each");
    return std::nullopt;
  }
  const NamedControls& members = solver ? set.solvers : set.processors;
  const std::optional<uint32_t> member =
      members.names.Resolve(solver ? control.solver() : control.processor(),
                            path.Field(solver ? "solver" : "processor"), problems);
  return member ? std::optional(members.controls[*member]) : std::nullopt;
}

void ReadControls(UpdateReader& in) {
  for (int i = 0; i < in.update.controls_size(); ++i) {
    const v1::Control& given = in.update.controls(i);
    const Path at = in.path.Item("controls", i);
    const std::optional<StageControl> control = ResolveControl(given, in.schema, at, in.problems);
    if (!control) continue;
    if (given.reset()) {
      in.Reset(control->weight);
      in.Reset(control->active);
    }
    if (given.has_weight()) {
      in.Set(control->weight,
             ReadFloat(given.weight(), kUnitRange, at.Field("weight"), in.problems));
    }
    if (given.has_active()) in.Set(control->active, given.active() ? 1.0F : 0.0F);
  }
}

void ReadControlsColumns(ColumnReader& in) {
  for (int i = 0; i < in.block.controls_size(); ++i) {
    const v1::Block::Controls& given = in.block.controls(i);
    const Path at = in.path.Item("controls", i);
    const std::optional<StageControl> control = ResolveControl(given, in.schema, at, in.problems);
    if (!control) continue;
    in.AddIfGiven(InputColumn<float>{"weights", given.weights(), control->weight, kUnitRange}, at);
    if (!given.active().empty())
      in.AddSwitches(given.active(), control->active, at.Field("active"));
  }
}

void DescribeControls(InputDescriber& out) {
  for (size_t i = 0; i < out.schema.sets.size(); ++i) {
    const auto add = [&](const StageControl& columns) -> v1::Control& {
      v1::Control& control = *out.update.add_controls();
      control.set_set(out.schema.set_names[i]);
      control.set_weight(out.lane.Get(columns.weight));
      control.set_active(out.lane.Get(columns.active) != 0);
      return control;
    };
    const auto& [set, solvers, processors] = out.schema.sets[i];
    add(set);
    for (size_t k = 0; k < solvers.controls.size(); ++k) {
      add(solvers.controls[k]).set_solver(solvers.names[k]);
    }
    for (size_t k = 0; k < processors.controls.size(); ++k) {
      add(processors.controls[k]).set_processor(processors.names[k]);
    }
  }
}

}  // namespace

const CompoundInput kControllerInput = {ReadController, ReadControllerColumns, DescribeController};
const CompoundInput kParametersInput = {ReadParameters, ReadParametersColumns, DescribeParameters};
const CompoundInput kTagsInput = {ReadTags, ReadTagsColumns, DescribeTags};
const CompoundInput kControlsInput = {ReadControls, ReadControlsColumns, DescribeControls};

}  // namespace sinew
