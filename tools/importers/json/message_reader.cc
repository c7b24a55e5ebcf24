#include "tools/importers/json/message_reader.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/reflection.h>
#include <google/protobuf/util/json_util.h>

#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "solvers/format/quote.h"
#include "tools/importers/json/suggest.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

constexpr size_t kMaxMistakes = 100;

std::vector<std::string> FieldNames(const Descriptor& type) {
  std::vector<std::string> names;
  for (int i = 0; i < type.field_count(); ++i) names.emplace_back(type.field(i)->name());
  return names;
}

const FieldDescriptor* FindField(const Descriptor& type, const std::string& name) {
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->name() == name || field->json_name() == name) return field;
  }
  return nullptr;
}

// The mapping lets any number be written as a string.
bool IsNumeral(const JsonValue& json) {
  double ignored = 0;
  return json.kind == JsonValue::Kind::kNumber ||
         (json.kind == JsonValue::Kind::kString &&
          json.text.find_first_not_of("0123456789+-.eE") == std::string::npos &&
          absl::SimpleAtod(json.text, &ignored));
}

// Adds to a path until it goes out of scope.
class PathStep {
 public:
  PathStep(std::string& path, const std::string& step) : path_(path), length_(path.size()) {
    if (!path.empty() && !step.starts_with('[')) path += '.';
    path += step;
  }
  ~PathStep() { path_.resize(length_); }

 private:
  std::string& path_;
  size_t length_;
};

class MessageReader {
 public:
  explicit MessageReader(std::string_view file) : file_(file) {}

  const ProblemList& mistakes() const { return mistakes_; }

  void ReadObject(const JsonValue& json, Message& message) {
    const Descriptor& type = *message.GetDescriptor();
    if (type.file()->package() == "google.protobuf") {
      // Struct, Duration and the like have JSON forms of their own.
      if (!google::protobuf::util::JsonStringToMessage(json.ToText(), &message).ok()) {
        Expected(json, absl::StrCat("a ", type.full_name()));
      }
      return;
    }
    if (json.kind != Kind::kObject) {
      Expected(json,
               absl::StrCat("an object with fields among ", absl::StrJoin(FieldNames(type), ", ")));
      return;
    }

    std::map<const FieldDescriptor*, int> lines;
    for (const JsonValue& member : json.items) {
      if (mistakes_.size() > kMaxMistakes) return;
      const FieldDescriptor* field = FindField(type, member.key);
      if (field == nullptr) {
        Report(code::kUnknownField, member,
               absl::StrFormat("%s has no field %s; %s", type.name(), Quoted(member.key),
                               SuggestOneOf(member.key, FieldNames(type))));
        continue;
      }
      const PathStep step(path_, std::string(field->name()));
      if (const auto [first, fresh] = lines.emplace(field, member.line); !fresh) {
        ReportRepeat(member, first->second);
      } else if (member.kind != Kind::kNull && FitsOneof(member, *field, message)) {
        ReadField(member, *field, message);
      }
    }
  }

 private:
  using Kind = JsonValue::Kind;

  bool FitsOneof(const JsonValue& json, const FieldDescriptor& field, const Message& message) {
    if (field.containing_oneof() == nullptr) return true;
    const FieldDescriptor* rival =
        message.GetReflection()->GetOneofFieldDescriptor(message, field.containing_oneof());
    if (rival == nullptr) return true;
    Report(code::kConflict, json,
           absl::StrFormat(R"(a %s is either "%s" or "%s"; keep one, or write two of them)",
                           message.GetDescriptor()->name(), rival->name(), field.name()));
    return false;
  }

  void ReadField(const JsonValue& json, const FieldDescriptor& field, Message& message) {
    if (field.is_map()) {
      ReadMap(json, field, message);
    } else if (!field.is_repeated()) {
      ReadValue(json, field, message);
    } else if (json.kind != Kind::kArray) {
      Expected(json, "an array, in [ ]");
    } else {
      for (size_t i = 0; i < json.items.size(); ++i) {
        const PathStep step(path_, absl::StrCat("[", i, "]"));
        ReadValue(json.items[i], field, message);
      }
    }
  }

  void ReadMap(const JsonValue& json, const FieldDescriptor& field, Message& message) {
    if (json.kind != Kind::kObject) {
      Expected(json, R"(an object keyed by name, such as {"NAME": ...})");
      return;
    }
    const FieldDescriptor& key_field = *field.message_type()->map_key();
    const Kind key_kind =
        key_field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL ? Kind::kBool : Kind::kString;
    std::map<std::string_view, int> lines;
    for (const JsonValue& member : json.items) {
      const PathStep step(path_, absl::StrCat("[", Quoted(member.key), "]"));
      if (const auto [first, fresh] = lines.emplace(member.key, member.line); !fresh) {
        ReportRepeat(member, first->second);
        continue;
      }
      Message& entry = *message.GetReflection()->AddMessage(&message, &field);
      ReadValue({.kind = key_kind, .line = member.line, .text = member.key}, key_field, entry);
      ReadValue(member, *field.message_type()->map_value(), entry);
    }
  }

  // Sets a singular field, or adds to a repeated one.
  void ReadValue(const JsonValue& json, const FieldDescriptor& field, Message& message) {
    const Reflection& reflection = *message.GetReflection();
    const auto store = [&]<typename T>(std::optional<T> value,
                                       void (Reflection::*set)(Message*, const FieldDescriptor*, T)
                                           const) {
      if (!value) return;
      if (field.is_repeated()) {
        reflection.GetMutableRepeatedFieldRef<T>(&message, &field).Add(*value);
      } else {
        (reflection.*set)(&message, &field, *std::move(value));
      }
    };
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        return store(ToWhole<int32_t>(json), &Reflection::SetInt32);
      case FieldDescriptor::CPPTYPE_INT64:
        return store(ToWhole<int64_t>(json), &Reflection::SetInt64);
      case FieldDescriptor::CPPTYPE_UINT32:
        return store(ToWhole<uint32_t>(json), &Reflection::SetUInt32);
      case FieldDescriptor::CPPTYPE_UINT64:
        return store(ToWhole<uint64_t>(json), &Reflection::SetUInt64);
      case FieldDescriptor::CPPTYPE_FLOAT:
        return store(ToReal(json, absl::SimpleAtof), &Reflection::SetFloat);
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return store(ToReal(json, absl::SimpleAtod), &Reflection::SetDouble);
      case FieldDescriptor::CPPTYPE_BOOL:
        return store(ToBool(json), &Reflection::SetBool);
      case FieldDescriptor::CPPTYPE_ENUM:
        return store(ToEnum(json, *field.enum_type()), &Reflection::SetEnumValue);
      case FieldDescriptor::CPPTYPE_STRING:
        return store(field.type() == FieldDescriptor::TYPE_BYTES ? ToBytes(json) : ToString(json),
                     &Reflection::SetString);
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return ReadObject(json, field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                                    : *reflection.MutableMessage(&message, &field));
    }
  }

  template <typename T>
  std::optional<T> ToWhole(const JsonValue& json) {
    double real = 0;
    if (!IsNumeral(json) || !absl::SimpleAtod(json.text, &real) || real != std::floor(real)) {
      return Expected(json, "a whole number");
    }
    if (T value = 0; absl::SimpleAtoi(json.text, &value)) return value;
    // Forms such as 3.0 and 1e3, as far as a double holds them exactly.
    if (std::abs(real) < 0x1p53 && std::in_range<T>(static_cast<int64_t>(real))) {
      return static_cast<T>(real);
    }
    return Report(code::kOutOfRange, json,
                  absl::StrFormat("%s does not fit; write a number from %d to %d in plain digits",
                                  json.Describe(), std::numeric_limits<T>::min(),
                                  std::numeric_limits<T>::max()));
  }

  template <typename T>
  std::optional<T> ToReal(const JsonValue& json, bool (*parse)(absl::string_view, T*)) {
    if (json.text == "NaN") return std::numeric_limits<T>::quiet_NaN();
    if (json.text == "Infinity") return std::numeric_limits<T>::infinity();
    if (json.text == "-Infinity") return -std::numeric_limits<T>::infinity();
    if (!IsNumeral(json)) return Expected(json, "a number");
    if (T value = 0; parse(json.text, &value) && std::isfinite(value)) return value;
    return Report(code::kOutOfRange, json,
                  absl::StrFormat("%s does not fit; keep within %.2g of 0", json.Describe(),
                                  std::numeric_limits<T>::max()));
  }

  std::optional<bool> ToBool(const JsonValue& json) {
    if (json.kind == Kind::kBool && (json.text == "true" || json.text == "false")) {
      return json.text == "true";
    }
    return Expected(json, "true or false");
  }

  std::optional<int> ToEnum(const JsonValue& json, const google::protobuf::EnumDescriptor& type) {
    // A number that has no name is the engine's to refuse: a newer server may know it.
    if (IsNumeral(json)) return ToWhole<int>(json);
    if (const auto* value = type.FindValueByName(json.text)) return value->number();

    std::vector<std::string> names;
    for (int i = 0; i < type.value_count(); ++i) names.emplace_back(type.value(i)->name());
    if (json.kind != Kind::kString) return Expected(json, "one of " + absl::StrJoin(names, ", "));
    return Report(code::kUnknownEnum, json,
                  absl::StrFormat("%s has no value %s; %s", type.name(), Quoted(json.text),
                                  SuggestOneOf(json.text, names)));
  }

  std::optional<std::string> ToString(const JsonValue& json) {
    if (json.kind == Kind::kString) return json.text;
    return Expected(json, "a string, in double quotes");
  }

  std::optional<std::string> ToBytes(const JsonValue& json) {
    std::string bytes;
    if (json.kind == Kind::kString && (absl::Base64Unescape(json.text, &bytes) ||
                                       absl::WebSafeBase64Unescape(json.text, &bytes))) {
      return bytes;
    }
    return Expected(json, "bytes as a base64 string");
  }

  void ReportRepeat(const JsonValue& json, int first_line) {
    Report(code::kDuplicate, json,
           absl::StrFormat("it is already given on line %d; keep one", first_line));
  }

  std::nullopt_t Expected(const JsonValue& json, const std::string& wanted) {
    return Report(code::kWrongType, json,
                  absl::StrFormat("found %s; write %s", json.Describe(), wanted));
  }

  std::nullopt_t Report(ProblemCode code, const JsonValue& json, std::string message) {
    if (mistakes_.size() < kMaxMistakes) {
      mistakes_.push_back(ErrorAt(code, PlaceInFile(file_, json.line, path_), std::move(message)));
    } else if (mistakes_.size() == kMaxMistakes) {
      mistakes_.push_back(
          ErrorAt(code::kLimitExceeded, PlaceInFile(file_, json.line),
                  absl::StrFormat("more than %d mistakes; mend these first", kMaxMistakes)));
    }
    return std::nullopt;
  }

  std::string_view file_;
  std::string path_;
  ProblemList mistakes_;
};

}  // namespace

absl::Status ReadMessage(const JsonValue& json, std::string_view file, Message& message) {
  MessageReader reader(file);
  reader.ReadObject(json, message);
  return reader.mistakes().empty() ? absl::OkStatus() : Refusal(reader.mistakes());
}

}  // namespace sinew
