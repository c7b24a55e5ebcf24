#include "tools/importers/json/message_writer.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver.h>
#include <google/protobuf/util/type_resolver_util.h>

#include <array>
#include <charconv>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "solvers/format/seal.h"

namespace sinew {
namespace {

using google::protobuf::FieldDescriptor;

// An object or an array that is open in the text.
struct JsonScope {
  // The field that a line within it gives. Null in what has no fields of the API, as a Struct.
  const FieldDescriptor* FieldOf(absl::string_view line) const {
    if (list != nullptr) return list->is_map() ? list->message_type()->map_value() : list;
    if (type == nullptr || !absl::ConsumePrefix(&line, "\"")) return nullptr;
    return type->FindFieldByCamelcaseName(std::string(line.substr(0, line.find('"'))));
  }

  JsonScope Opened(absl::string_view line) const {
    const FieldDescriptor* field = FieldOf(line);
    if (field == nullptr) return {};
    if (field->is_repeated() && field != list) return {.list = field};
    const google::protobuf::Descriptor* inner = field->message_type();
    return {.type = inner->file()->package() == "google.protobuf" ? nullptr : inner};
  }

  bool HoldsNumbers() const {
    return list != nullptr && list->is_packable() && list->enum_type() == nullptr;
  }

  const google::protobuf::Descriptor* type = nullptr;
  const FieldDescriptor* list = nullptr;
};

void AppendListedNumber(absl::string_view line, const FieldDescriptor& list, std::string& out) {
  const bool more = absl::ConsumeSuffix(&line, ",");
  std::array<char, 32> digits{};
  if (float value = 0;
      list.type() == FieldDescriptor::TYPE_FLOAT && absl::SimpleAtof(line, &value)) {
    std::to_chars(digits.data(), &digits.back(), value);
    line = digits.data();
  }
  absl::StrAppend(&out, line, more ? ", " : "");
}

// Protobuf gives each number a line, and nine digits to any float that needs over six.
std::string WithCompactLists(absl::string_view json, const google::protobuf::Descriptor& type) {
  std::string out;
  std::vector<JsonScope> open;
  for (const absl::string_view indented : absl::StrSplit(json, '\n', absl::SkipEmpty())) {
    const absl::string_view line = absl::StripLeadingAsciiWhitespace(indented);
    const bool closes = absl::StartsWith(line, "]") || absl::StartsWith(line, "}");
    const bool among_numbers = !open.empty() && open.back().HoldsNumbers();
    if (among_numbers && !closes) {
      AppendListedNumber(line, *open.back().list, out);
      continue;
    }
    if (closes) open.pop_back();
    if (absl::EndsWith(line, "[") || absl::EndsWith(line, "{")) {
      open.push_back(open.empty() ? JsonScope{.type = &type} : open.back().Opened(line));
    }
    const bool starts_numbers = !open.empty() && open.back().HoldsNumbers();
    absl::StrAppend(&out, among_numbers ? line : indented, starts_numbers ? "" : "\n");
  }
  return out;
}

}  // namespace

absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message, JsonLayout layout) {
  namespace util = google::protobuf::util;
  static constexpr const char* kPrefix = "type.googleapis.com";
  static util::TypeResolver* const kResolver = util::NewTypeResolverForDescriptorPool(
      kPrefix, google::protobuf::DescriptorPool::generated_pool());

  util::JsonPrintOptions options;
  options.add_whitespace = layout == JsonLayout::kIndented;
  // MessageToJsonString would print maps in the order of their hashes.
  std::string json;
  const auto status = util::BinaryToJsonString(
      kResolver, absl::StrCat(kPrefix, "/", message.GetDescriptor()->full_name()),
      SortedBytes(message), &json, options);
  if (!status.ok()) return absl::InternalError("cannot write JSON: " + status.ToString());
  if (layout == JsonLayout::kIndented) return WithCompactLists(json, *message.GetDescriptor());
  if (!json.ends_with('\n')) json += '\n';
  return json;
}

}  // namespace sinew
