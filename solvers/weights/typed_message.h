// What WeightProcessor and Solver messages have in common: a `kind`, a name, a weight and a switch.
#pragma once

#include <string>
#include <vector>

#include "solvers/core/compiler.h"

namespace sinew {

// The field that is set in `kind`; empty if none is.
inline std::string KindOf(const google::protobuf::Message& message) {
  const auto* kind = message.GetDescriptor()->FindOneofByName("kind");
  const auto* field = message.GetReflection()->GetOneofFieldDescriptor(message, kind);
  return field == nullptr ? "" : std::string(field->name());
}

// Whether `type` is a field of `Message`'s `kind`.
template <typename Message>
bool IsBuiltIn(const std::string& type) {
  const auto* field = Message::descriptor()->FindFieldByName(type);
  return field != nullptr && field->containing_oneof() != nullptr &&
         field->containing_oneof()->name() == "kind";
}

// The registered types that are not built in.
template <typename Message, typename Factories>
std::vector<std::string> CustomTypes(const Factories& factories) {
  std::vector<std::string> types;
  for (const auto& [name, unused] : factories) {
    if (!IsBuiltIn<Message>(name)) types.push_back(name);
  }
  return types;
}

// Hands `message` to its type's factory. Null after an error.
template <typename Factories, typename Message>
auto CompileKind(const Factories& factories, const Message& message, const Path& path,
                 Compiler& compiler) -> typename Factories::mapped_type::result_type {
  const std::string kind = KindOf(message);
  if constexpr (requires { message.custom(); }) {
    if (message.has_custom()) {
      const Path at = path.Field("custom");
      const std::string& type = message.custom().type();
      const auto custom = factories.find(type);
      if (custom != factories.end() && !IsBuiltIn<Message>(type)) {
        return custom->second(message, at, compiler);
      }
      ReportUnknown(code::kUnknownType, "custom type", type, CustomTypes<Message>(factories),
                    at.Field("type"), compiler.problems());
      return nullptr;
    }
  }
  const auto factory = factories.find(kind);
  if (factory != factories.end()) return factory->second(message, path.Field(kind), compiler);

  std::string known;
  const auto* kinds = Message::descriptor()->FindOneofByName("kind");
  for (int i = 0; i < kinds->field_count(); ++i) {
    known += (i == 0 ? "" : ", ") + std::string(kinds->field(i)->name());
  }
  compiler.problems().Error(code::kUnknownType, path,
                            "it has no type that this program knows; give one of " + known);
  return nullptr;
}

// The columns that start as the message's `weight` and `active`.
template <typename Message>
StageControl DeclareControl(const Message& message, const Path& path, Compiler& compiler) {
  const float weight = message.has_weight() ? message.weight() : 1;
  const bool active = !message.has_active() || message.active();
  const StageControl control = {
      compiler.AddColumn("weight", ColumnKind::kSetting,
                         ReadFloat(weight, kUnitRange, path.Field("weight"), compiler.problems()),
                         kUnitRange),
      compiler.AddColumn("active", ColumnKind::kSetting, active ? 1.0F : 0.0F, kUnitRange)};
  compiler.schema().layout.MarkHot(control.weight, control.active);
  return control;
}

}  // namespace sinew
