#include "tools/importers/gltf/gltf_fields.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace sinew {

std::optional<GltfFields::Property> GltfFields::Property::Member(const std::string& key) const {
  const JsonValue* member = Find(key);
  if (member == nullptr || member->kind == JsonValue::Kind::kNull) return std::nullopt;
  return Property{member, absl::StrCat(path, path.empty() ? "" : ".", key)};
}

std::optional<GltfFields::Property> GltfFields::Property::Extension(const std::string& name) const {
  const std::optional<Property> extensions = Member("extensions");
  return extensions ? extensions->Member(name) : std::nullopt;
}

std::vector<GltfFields::Property> GltfFields::Property::Elements() const {
  std::vector<Property> elements;
  for (const JsonValue& item : json->items) {
    elements.push_back({&item, absl::StrCat(path, "[", elements.size(), "]")});
  }
  return elements;
}

std::string GltfFields::Property::Text(std::string_view key) const {
  const JsonValue* member = Find(key);
  return member != nullptr ? member->text : "";
}

std::vector<GltfFields::Property> GltfFields::Items(const Property& property,
                                                    const std::string& key) {
  const std::optional<Property> array = property.Member(key);
  if (!array) return {};
  if (array->json->kind != JsonValue::Kind::kArray) {
    Refuse(code::kWrongType, *array, "it must be an array");
    return {};
  }
  return array->Elements();
}

GltfFields::Property GltfFields::Required(const Property& property, const std::string& key) {
  if (std::optional<Property> member = property.Member(key)) return *std::move(member);
  Refuse(code::kMissing, property, absl::StrCat("it has no ", key));
  return {&nothing_, property.path};
}

size_t GltfFields::Size(const Property& property, const std::string& key,
                        std::optional<size_t> fallback) {
  return fallback && !property.Member(key) ? *fallback : Size(Required(property, key));
}

size_t GltfFields::Size(const Property& number) {
  double value = 0;
  if (number.json->kind == JsonValue::Kind::kNumber &&
      absl::SimpleAtod(number.json->text, &value) && value >= 0 && value <= UINT32_MAX &&
      value == std::floor(value)) {
    return static_cast<size_t>(value);
  }
  Refuse(code::kWrongType, number,
         absl::StrCat("found ", number.json->Describe(), ", which is no count or index"));
  return 0;
}

GltfFields::Property GltfFields::Follow(const Property& property, const std::string& key,
                                        const std::string& list) {
  const size_t index = Size(property, key);
  const std::span<const JsonValue> items = List(list);
  if (index < items.size()) return {&items[index], absl::StrCat(list, "[", index, "]")};
  Refuse(code::kOutOfRange, property,
         absl::StrCat("its ", key, ", ", index, ", is not among the file's ", items.size(), " ",
                      list));
  return {&nothing_, property.path};
}

std::optional<size_t> GltfFields::NodeIndex(const Property& number) {
  const size_t nodes = List("nodes").size();
  if (double value = 0; number.json->kind == JsonValue::Kind::kNumber &&
                        absl::SimpleAtod(number.json->text, &value) && value >= 0 &&
                        value < static_cast<double>(nodes)) {
    return Size(number);
  }
  Refuse(
      code::kOutOfRange, number,
      absl::StrCat(number.json->Describe(), " is not an index into the file's ", nodes, " nodes"));
  return std::nullopt;
}

std::span<const JsonValue> GltfFields::List(std::string_view list) const {
  const JsonValue* array = document_.Find(list);
  if (array == nullptr) return {};
  return array->items;
}

void GltfFields::Fail(ProblemCode code, const Property& property, std::string message) {
  if (ok()) status_ = Refusal(code, Place(property), std::move(message));
}

void GltfFields::Refuse(ProblemCode code, const Property& property, const std::string& cause) {
  Fail(code, property, cause + "; export the model again");
}

std::string GltfFields::Place(const Property& property) const {
  return PlaceInFile(file_, property.json->line, property.path);
}

}  // namespace sinew
