#include "solvers/rig/read_inputs.h"

#include "absl/strings/match.h"

namespace sinew {
namespace {

Range RangeOf(v1::Parameter::Type type) {
  switch (type) {
    case v1::Parameter::INT:
      return {-0x1p24, 0x1p24, true};  // What a float holds exactly.
    case v1::Parameter::BOOL:
    case v1::Parameter::TRIGGER:
      return {0, 1, true};
    default:
      return kFloatRange;
  }
}

void DeclareParameters(const v1::Rig& rig, const Path& path, const Limits& limits,
                       Problems& problems, Schema& schema) {
  for (int i = 0; i < rig.parameters_size(); ++i) {
    const v1::Parameter& parameter = rig.parameters(i);
    const Path at = path.Item("parameters", i);
    const uint32_t number =
        schema.parameter_names.Declare(parameter.name(), limits, at.Field("name"), problems);
    const Range range = RangeOf(parameter.type());
    // With its type in its name, a value does not carry over to a type that cannot hold it.
    const std::string name = ColumnKey("parameter", schema.parameter_names[number]) +
                             v1::Parameter::Type_Name(parameter.type());
    const float initial = ReadFloat(parameter.initial(), range, at.Field("initial"), problems);
    schema.parameters.push_back({schema.layout.Add(name, ColumnKind::kValue, initial, range), range,
                                 parameter.type() == v1::Parameter::TRIGGER});
    schema.layout.MarkHot(schema.parameters.back().value);
  }
}

void DeclareNames(const google::protobuf::RepeatedPtrField<std::string>& names,
                  std::string_view field, const Path& path, Compiler& compiler, NameTable& table) {
  for (int i = 0; i < names.size(); ++i) {
    table.Declare(names[i], compiler.limits(), path.Item(field, i), compiler.problems());
  }
}

void DeclareController(const v1::Controller& controller, const Path& path, Compiler& compiler) {
  Schema& schema = compiler.schema();
  ControllerNames& names = schema.controller_names;
  DeclareNames(controller.states(), "states", path, compiler, names.states);
  DeclareNames(controller.modes(), "modes", path, compiler, names.modes);
  DeclareNames(controller.stances(), "stances", path, compiler, names.stances);
  schema.controller =
      ControllerColumns::Declare(schema.layout, "controller.", ColumnKind::kValue, names);
}

std::optional<BoneIndex> FindHead(Compiler& compiler) {
  if (const std::optional<BoneIndex> head = compiler.roles.Find("head")) return head;
  const NameTable& bones = compiler.schema().bone_names;
  for (size_t i = 0; i < bones.size(); ++i) {
    if (absl::EqualsIgnoreCase(bones[i], "head") || absl::EndsWithIgnoreCase(bones[i], ":head")) {
      return static_cast<BoneIndex>(i);
    }
  }
  return std::nullopt;
}

void DeclareAimer(const v1::AimerSettings& settings, const Path& path, Compiler& compiler) {
  Schema& schema = compiler.schema();
  schema.aimer = AimerColumns::Declare(schema.layout);
  const std::optional<BoneIndex> origin =
      settings.origin().empty() ? FindHead(compiler)
                                : compiler.BoneOrSocket(settings.origin(), path.Field("origin"));
  compiler.aimer = {schema.aimer, origin ? schema.skeleton.PathTo(*origin) : BonePath(),
                    settings.has_distance()
                        ? ReadFloat(settings.distance(), {1e-6, kPositionRange.max},
                                    path.Field("distance"), compiler.problems())
                        : compiler.Metres(100)};
}

}  // namespace

void ReadInputs(const v1::Rig& rig, const Path& path, Compiler& compiler) {
  Schema& schema = compiler.schema();
  DeclareParameters(rig, path, compiler.limits(), compiler.problems(), schema);
  DeclareNames(rig.tags(), "tags", path, compiler, schema.tag_names);
  for (const std::string& tag : schema.tag_names.names()) {
    schema.tags.push_back(
        schema.layout.Add(ColumnKey("tag", tag), ColumnKind::kValue, uint32_t{0}, kUnitRange));
  }
  schema.controller_names.declared = rig.has_controller();
  DeclareController(rig.controller(), path.Field("controller"), compiler);
  DeclareAimer(rig.aimer(), path.Field("aimer"), compiler);
}

}  // namespace sinew
