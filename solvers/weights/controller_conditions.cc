// ConditionReader's tests of states, modes and stances.

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "solvers/weights/condition.h"
#include "solvers/weights/weight_kernel.h"

namespace sinew {
namespace {

template <typename List>
std::string OneOf(const List& list, bool exclude) {
  return absl::StrCat(exclude ? "none" : "one", " of [", absl::StrJoin(list, ", "), "]");
}

LaneMask Unless(bool exclude, LaneMask hits) { return exclude ? LaneMask::All() - hits : hits; }

}  // namespace

NameBits ConditionReader::ReadNames(const Names& names, const NameTable& known,
                                    std::string_view field, const Path& path) {
  NameBits bits;
  if (!compiler_.schema().controller_names.declared) {
    if (!obstacle_) {
      obstacle_ = {SavedPath(path), absl::StrCat("the rig declares no controller; add `controller` "
                                                 "with its `",
                                                 std::string(field), "`")};
    }
    return bits;
  }
  Problems& problems = compiler_.problems();
  if (!problems.WithinLimit(static_cast<uint64_t>(names.size()),
                            compiler_.limits().controller_names, "controller_names",
                            path.Field(field))) {
    return bits;
  }
  for (int i = 0; i < names.size(); ++i) {
    if (const auto number = known.Resolve(names[i], path.Item(field, i), problems)) {
      bits.Add(*number);
    }
  }
  return bits;
}

void ConditionReader::WarnIfEmpty(const Names& names, const Path& path) {
  if (!names.empty() || obstacle_) return;
  compiler_.problems().Warning(code::kMissing, path,
                               "the list is empty, so it never hits; add to it");
}

Condition ConditionReader::Read(const v1::WeightProcessor::State& state, const Path& path) {
  const Schema& schema = compiler_.schema();
  const NameBits listed = ReadNames(state.states(), schema.controller_names.states, "states", path);
  WarnIfEmpty(state.states(), path.Field("states"));
  const bool any_profile = !state.has_profile() || state.profile() == -1;
  const std::string label =
      any_profile ? "State is " + OneOf(state.states(), state.exclude())
                  : absl::StrCat(state.exclude() ? "State is not " : "State is ",
                                 OneOf(state.states(), false), " with profile ", state.profile());
  return {label, [=, columns = schema.controller, profile = state.profile(),
                  exclude = state.exclude()](const BatchView& batch) {
            LaneMask hits = IsAmong(batch[columns.state], listed);
            if (!any_profile) hits &= IsAmong(batch[columns.profile], {&profile, 1});
            return Unless(exclude, hits);
          }};
}

Condition ConditionReader::Read(const v1::WeightProcessor::Mode& mode, const Path& path) {
  const Schema& schema = compiler_.schema();
  NameBits listed = ReadNames(mode.modes(), schema.controller_names.modes, "modes", path);
  if (mode.modes().empty()) listed = NameBits::All();
  if (mode.modes().empty() && !obstacle_ && schema.controller_names.modes.size() == 0) {
    compiler_.problems().Warning(
        code::kMissing, path.Field("modes"),
        "the controller has no modes, so it never hits; add to its `modes`");
  }
  compiler_.problems().WithinLimit(static_cast<uint64_t>(mode.abilities_size()),
                                   compiler_.limits().controller_names, "controller_names",
                                   path.Field("abilities"));

  std::string label = mode.exclude() ? "No mode" : "A mode";
  if (!mode.modes().empty())
    absl::StrAppend(&label, " of [", absl::StrJoin(mode.modes(), ", "), "]");
  label += " is playing";
  if (!mode.abilities().empty()) {
    absl::StrAppend(&label, " with an ability that is ",
                    OneOf(mode.abilities(), mode.exclude_abilities()));
  }
  return {label,
          [=, columns = schema.controller, exclude = mode.exclude(),
           abilities = std::vector<int32_t>(mode.abilities().begin(), mode.abilities().end()),
           exclude_abilities = mode.exclude_abilities()](const BatchView& batch) {
            LaneMask hits = IsAmong(batch[columns.mode], listed);
            if (!abilities.empty()) {
              hits &= Unless(exclude_abilities, IsAmong(batch[columns.ability], abilities));
            }
            return Unless(exclude, hits);
          }};
}

Condition ConditionReader::Read(const v1::WeightProcessor::Stance& stance, const Path& path) {
  const Schema& schema = compiler_.schema();
  const NameBits listed =
      ReadNames(stance.stances(), schema.controller_names.stances, "stances", path);
  WarnIfEmpty(stance.stances(), path.Field("stances"));
  const bool holds_without_stance =
      ReadFloat(stance.initial_weight(), kUnitRange, path.Field("initial_weight"),
                compiler_.problems()) > 0;
  return {
      "Stance is " + OneOf(stance.stances(), stance.exclude()),
      [=, column = schema.controller.stance, exclude = stance.exclude()](const BatchView& batch) {
        const LaneMask has_stance = IsAmong(batch[column], NameBits::All());
        const LaneMask passes = has_stance & Unless(exclude, IsAmong(batch[column], listed));
        return holds_without_stance ? passes | (LaneMask::All() - has_stance) : passes;
      }};
}

}  // namespace sinew
