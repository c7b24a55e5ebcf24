#include "solvers/custom/context.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/base/names.h"

namespace sinew {
namespace {

const char* KindInWords(google::protobuf::Value::KindCase kind) {
  using google::protobuf::Value;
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

}  // namespace

bool CustomSettings::Has(const std::string& key) {
  if (std::ranges::find(asked_, key) == asked_.end()) asked_.push_back(key);
  return values_.fields().contains(key);
}

double CustomSettings::Number(const std::string& key, double otherwise, const Range& range) {
  const Value* value = Find(key, Value::kNumberValue);
  return value == nullptr ? otherwise
                          : ReadNumber(value->number_value(), range, PathOf(key), problems_);
}

bool CustomSettings::Flag(const std::string& key, bool otherwise) {
  const Value* value = Find(key, Value::kBoolValue);
  return value == nullptr ? otherwise : value->bool_value();
}

std::string CustomSettings::Text(const std::string& key, const std::string& otherwise) {
  const Value* value = Find(key, Value::kStringValue);
  return value == nullptr ? otherwise : value->string_value();
}

std::vector<std::string> CustomSettings::Texts(const std::string& key) {
  const Value* list = Find(key, Value::kListValue);
  if (list == nullptr) return {};
  std::vector<std::string> texts;
  for (const Value& item : list->list_value().values()) {
    if (!IsOfKind(item, Value::kStringValue, PathOf(key))) return {};
    texts.push_back(item.string_value());
  }
  return texts;
}

Vec3d CustomSettings::Vector(const std::string& key, const Vec3d& otherwise, const Range& range) {
  const Value* value = Find(key, Value::kStructValue);
  if (value == nullptr) return otherwise;
  const Path path = PathOf(key);
  const google::protobuf::Struct& object = value->struct_value();
  const auto part = [&](const char* axis) {
    const auto entry = object.fields().find(axis);
    return entry != object.fields().end() &&
                   IsOfKind(entry->second, Value::kNumberValue, path.Field(axis))
               ? entry->second.number_value()
               : 0;
  };
  RefuseOtherKeys(object, std::to_array<std::string>({"x", "y", "z"}), "", path, problems_);
  return ReadVector(Vec3d{part("x"), part("y"), part("z")}, range, path, problems_);
}

void CustomSettings::Refuse(const std::string& key, const std::string& why) {
  problems_.Error(code::kOutOfRange, PathOf(key), why);
}

void CustomSettings::RefuseUnreadKeys() {
  RefuseOtherKeys(values_, asked_, "settings", path_, problems_);
}

const CustomSettings::Value* CustomSettings::Find(const std::string& key, Value::KindCase kind) {
  if (!Has(key)) return nullptr;
  const Value& value = values_.fields().at(key);
  return IsOfKind(value, kind, PathOf(key)) ? &value : nullptr;
}

bool CustomSettings::IsOfKind(const Value& value, Value::KindCase kind, const Path& path) {
  if (value.kind_case() == kind) return true;
  problems_.Error(
      code::kWrongType, path,
      absl::StrCat("found ", KindInWords(value.kind_case()), "; give ", KindInWords(kind)));
  return false;
}

}  // namespace sinew
