#include "tools/importers/gltf/gltf_fields.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace sinew {

std::optional<GltfFields::Part> GltfFields::Part::Member(const std::string& key) const {
  const JsonValue* member = Find(key);
  if (member == nullptr || member->kind == JsonValue::Kind::kNull) return std::nullopt;
  return Part{member, absl::StrCat(path, path.empty() ? "" : ".", key)};
}

std::optional<GltfFields::Part> GltfFields::Part::Extension(const std::string& name) const {
  const std::optional<Part> extensions = Member("extensions");
  return extensions ? extensions->Member(name) : std::nullopt;
}

std::string GltfFields::Part::Text(std::string_view key) const {
  const JsonValue* member = Find(key);
  return member != nullptr ? member->text : "";
}

std::vector<GltfFields::Part> GltfFields::Items(const Part& part, const std::string& key) {
  const std::optional<Part> array = part.Member(key);
  if (!array) return {};
  if (array->json->kind != JsonValue::Kind::kArray) {
    Fail(code::kWrongType, *array, "it must be an array; export the model again");
    return {};
  }
  std::vector<Part> items;
  for (const JsonValue& item : array->json->items) {
    items.push_back({&item, absl::StrCat(array->path, "[", items.size(), "]")});
  }
  return items;
}

GltfFields::Part GltfFields::Required(const Part& part, const std::string& key) {
  if (std::optional<Part> member = part.Member(key)) return *std::move(member);
  Fail(code::kMissing, part, absl::StrCat("it has no ", key, "; export the model again"));
  return {&nothing_, part.path};
}

size_t GltfFields::Size(const Part& part, const std::string& key, std::optional<size_t> fallback) {
  return fallback && !part.Member(key) ? *fallback : Size(Required(part, key));
}

size_t GltfFields::Size(const Part& number) {
  double value = 0;
  if (number.json->kind == JsonValue::Kind::kNumber &&
      absl::SimpleAtod(number.json->text, &value) && value >= 0 && value <= UINT32_MAX &&
      value == std::floor(value)) {
    return static_cast<size_t>(value);
  }
  Fail(code::kWrongType, number,
       absl::StrCat("found ", number.json->Describe(),
                    ", which is no count or index; export the model again"));
  return 0;
}

GltfFields::Part GltfFields::Follow(const Part& part, const std::string& key,
                                    const std::string& list) {
  const size_t index = Size(part, key);
  const std::span<const JsonValue> items = List(list);
  if (index < items.size()) return {&items[index], absl::StrCat(list, "[", index, "]")};
  Fail(code::kOutOfRange, part,
       absl::StrCat("its ", key, ", ", index, ", is not among the file's ", items.size(), " ", list,
                    "; export the model again"));
  return {&nothing_, part.path};
}

std::span<const JsonValue> GltfFields::List(std::string_view list) const {
  const JsonValue* array = document_.Find(list);
  if (array == nullptr) return {};
  return array->items;
}

void GltfFields::Fail(ProblemCode code, const Part& part, std::string message) {
  if (ok()) status_ = Refusal(code, Place(part), std::move(message));
}

std::string GltfFields::Place(const Part& part) const {
  return PlaceInFile(file_, part.json->line, part.path);
}

}  // namespace sinew
