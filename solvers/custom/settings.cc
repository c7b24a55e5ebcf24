// Reads the settings of a custom processor or solver, and refuses bad ones by path.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/base/names.h"
#include "solvers/custom/custom_compiler.h"

namespace sinew {
namespace {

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

bool internal::CustomCompiler::Has(const std::string& key) {
  if (std::ranges::find(asked_, key) == asked_.end()) asked_.push_back(key);
  return message_.settings().fields().contains(key);
}

const Value* internal::CustomCompiler::Find(const std::string& key, Value::KindCase kind) {
  if (!Has(key)) return nullptr;
  const Value& value = message_.settings().fields().at(key);
  return IsOfKind(value, kind, PathOf(key), problems()) ? &value : nullptr;
}

void internal::CustomCompiler::RefuseUnreadKeys() {
  RefuseOtherKeys(message_.settings(), asked_, "settings", path_, problems());
}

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

}  // namespace sinew
