#include "sinew/engine/custom_setup.h"

#include <algorithm>
#include <exception>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/custom/custom_compiler.h"

namespace sinew {
namespace {

template <typename Id, typename Item>
Id AppendForId(std::vector<Item>& items, const Item& item) {
  items.push_back(item);
  return static_cast<Id>(items.size() - 1);
}

using google::protobuf::Value;

const char* KindInWords(Value::KindCase kind) {
  switch (kind) {
    case Value::kNumberValue:
      return "a number";
    case Value::kStringValue:
      return "a string";
    case Value::kBoolValue:
      return "true or false";
    case Value::kStructValue:
      return "an object";
    case Value::kListValue:
      return "a list";
    default:
      return "null";
  }
}

void RefuseOtherKeys(const google::protobuf::Struct& object, std::span<const std::string> known,
                     std::string_view field, const Path& parent, Problems& problems) {
  std::vector<std::string_view> others;
  for (const auto& entry : object.fields()) {
    if (std::ranges::find(known, entry.first) == known.end()) others.push_back(entry.first);
  }
  std::ranges::sort(others);
  for (const std::string_view key : others) {
    const Path path = field.empty() ? parent : parent.Entry(field, key);
    if (known.empty()) {
      problems.Error(code::kUnknownField, path, "this type has no settings; remove it");
    } else {
      ReportUnknown(code::kUnknownField, "setting", key, known, path, problems);
    }
  }
}

bool IsOfKind(const Value& value, Value::KindCase kind, const Path& path, Problems& problems) {
  if (value.kind_case() == kind) return true;
  problems.Error(
      code::kWrongType, path,
      absl::StrCat("found ", KindInWords(value.kind_case()), "; give ", KindInWords(kind)));
  return false;
}

}  // namespace

namespace internal {

CustomCompiler::CustomCompiler(const v1::Custom& message, Kind kind, const Path& path,
                               Compiler& compiler)
    : message_(message),
      kind_(kind),
      path_(path),
      compiler_(compiler),
      inputs_{.schema = &compiler.schema(), .aimer = compiler.Aimer(), .speed = compiler.Speed()} {}

bool CustomCompiler::Build(std::span<const uint32_t> initial_state,
                           absl::FunctionRef<void()> construct) {
  const uint64_t errors = problems().error_count();
  const auto report = [&](const std::string& what) {
    problems().Error(code::kCustomFailed, path_,
                     absl::StrCat("its constructor threw ", what, "; check its settings"));
  };
  try {
    construct();
    RefuseUnreadKeys();
  } catch (const std::exception& error) {
    report(Quoted(error.what()));
  } catch (...) {
    report("an exception");
  }
  inputs_.state_words = initial_state.size();
  if (!initial_state.empty()) {
    // With the type in its name, state carries over only to a stage of the same type.
    inputs_.state = compiler_.schema().layout.AddWords(
        compiler_.scope + ColumnKey("state", message_.type()), ColumnKind::kState, initial_state);
  }
  return problems().error_count() == errors;
}

BoneId CustomCompiler::AddBone(std::optional<BoneIndex> bone) {
  if (bone) compiler_.Read(*bone);
  return AppendForId<BoneId>(inputs_.bones, bone.value_or(BoneIndex{}));
}

std::optional<uint32_t> CustomCompiler::Declared(const std::string& key, const std::string& name,
                                                 const NameTable& names, std::string_view list) {
  return kind_ == Kind::kSolver ? names.Resolve(name, PathOf(key), problems())
                                : FindDeclared(names, list, name, PathOf(key), obstacle_);
}

bool CustomCompiler::Has(const std::string& key) {
  if (std::ranges::find(asked_, key) == asked_.end()) asked_.push_back(key);
  return message_.settings().fields().contains(key);
}

const Value* CustomCompiler::Find(const std::string& key, Value::KindCase kind) {
  if (!Has(key)) return nullptr;
  const Value& value = message_.settings().fields().at(key);
  return IsOfKind(value, kind, PathOf(key), problems()) ? &value : nullptr;
}

void CustomCompiler::RefuseUnreadKeys() {
  RefuseOtherKeys(message_.settings(), asked_, "settings", path_, problems());
}

}  // namespace internal

bool CustomSetup::Has(const std::string& key) { return custom_.Has(key); }

double CustomSetup::Number(const std::string& key, double otherwise, const Range& range) {
  const Value* value = custom_.Find(key, Value::kNumberValue);
  return value == nullptr
             ? otherwise
             : ReadNumber(value->number_value(), range, custom_.PathOf(key), custom_.problems());
}

bool CustomSetup::Flag(const std::string& key, bool otherwise) {
  const Value* value = custom_.Find(key, Value::kBoolValue);
  return value == nullptr ? otherwise : value->bool_value();
}

std::string CustomSetup::Text(const std::string& key, const std::string& otherwise) {
  const Value* value = custom_.Find(key, Value::kStringValue);
  return value == nullptr ? otherwise : value->string_value();
}

std::vector<std::string> CustomSetup::Texts(const std::string& key) {
  const Value* list = custom_.Find(key, Value::kListValue);
  if (list == nullptr) return {};
  std::vector<std::string> texts;
  for (const Value& item : list->list_value().values()) {
    if (!IsOfKind(item, Value::kStringValue, custom_.PathOf(key), custom_.problems())) return {};
    texts.push_back(item.string_value());
  }
  return texts;
}

Vec3d CustomSetup::Vector(const std::string& key, const Vec3d& otherwise, const Range& range) {
  const Value* value = custom_.Find(key, Value::kStructValue);
  if (value == nullptr) return otherwise;
  const Path path = custom_.PathOf(key);
  const google::protobuf::Struct& object = value->struct_value();
  const auto part = [&](const char* axis) {
    const auto entry = object.fields().find(axis);
    return entry != object.fields().end() && IsOfKind(entry->second, Value::kNumberValue,
                                                      path.Field(axis), custom_.problems())
               ? entry->second.number_value()
               : 0;
  };
  RefuseOtherKeys(object, std::to_array<std::string>({"x", "y", "z"}), "", path,
                  custom_.problems());
  return ReadVector(Vec3d{part("x"), part("y"), part("z")}, range, path, custom_.problems());
}

void CustomSetup::Refuse(const std::string& key, const std::string& why) {
  custom_.problems().Error(code::kOutOfRange, custom_.PathOf(key), why);
}

BoneId CustomSetup::Bone(const std::string& key, const std::string& otherwise) {
  return custom_.AddBone(
      custom_.compiler().BoneOrSocket(Text(key, otherwise), custom_.PathOf(key)));
}

SlotId CustomSetup::Slot(const std::string& key, const std::string& otherwise) {
  using Slot = internal::CustomInputs::Slot;
  Compiler& compiler = custom_.compiler();
  const std::string name = Text(key, otherwise);
  const Path path = custom_.PathOf(key);
  const Slot slot = custom_.kind() == internal::CustomCompiler::Kind::kSolver
                        ? Slot{compiler.Target(name, path)}
                        : Slot{compiler.AddScratch<TargetRows>(), compiler.Slot(name, path)};
  return AppendForId<SlotId>(custom_.inputs().slots, slot);
}

ParameterId CustomSetup::Parameter(const std::string& key, const std::string& otherwise) {
  const Schema& schema = custom_.compiler().schema();
  const auto number =
      custom_.Declared(key, Text(key, otherwise), schema.parameter_names, "parameters");
  return AppendForId<ParameterId>(custom_.inputs().parameters,
                                  number ? schema.parameters[*number].value : Column<float>());
}

TagId CustomSetup::Tag(const std::string& key, const std::string& otherwise) {
  const Schema& schema = custom_.compiler().schema();
  const auto number = custom_.Declared(key, Text(key, otherwise), schema.tag_names, "tags");
  return AppendForId<TagId>(custom_.inputs().tags,
                            number ? schema.tags[*number] : Column<uint32_t>());
}

float CustomSetup::Metres(double metres) const { return custom_.compiler().Metres(metres); }
Vec3d CustomSetup::forward() const { return custom_.compiler().forward; }
Vec3d CustomSetup::up() const { return custom_.compiler().up; }

}  // namespace sinew
