// Checked reading of a glTF document's fields.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tools/importers/json/json.h"
#include "tools/importers/refusal.h"

namespace sinew {

// It keeps the first fault, and answers a faulty request with 0 or an empty object, so callers need
// only look at `ok()` before they trust a size.
class GltfFields {
 public:
  GltfFields(const JsonValue& document, std::string_view file) : document_(document), file_(file) {}

  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

  // A property of the document, and the path that problems give for it.
  struct Property {
    const JsonValue* Find(std::string_view key) const { return json->Find(key); }
    std::optional<Property> Member(const std::string& key) const;
    std::optional<Property> Extension(const std::string& name) const;
    std::vector<Property> Elements() const;
    std::string Text(std::string_view key) const;

    const JsonValue* json;
    std::string path;
  };

  Property Root() const { return {&document_, ""}; }
  // The elements of an array that `property` may lack.
  std::vector<Property> Items(const Property& property, const std::string& key);
  Property Required(const Property& property, const std::string& key);
  // A whole number below 2^32. It is required unless there is a `fallback`.
  size_t Size(const Property& property, const std::string& key,
              std::optional<size_t> fallback = {});
  size_t Size(const Property& number);
  // The element of the top-level array `list` whose index `property` gives as `key`.
  Property Follow(const Property& property, const std::string& key, const std::string& list);
  // Nothing if it is not the index of a node.
  std::optional<size_t> NodeIndex(const Property& number);
  // A top-level array, or nothing.
  std::span<const JsonValue> List(std::string_view list) const;

  void Fail(ProblemCode code, const Property& property, std::string message);
  // For a fault whose fix is to export the model again.
  void Refuse(ProblemCode code, const Property& property, const std::string& cause);
  void Fail(const absl::Status& status) { status_.Update(status); }
  std::string Place(const Property& property) const;

 private:
  const JsonValue& document_;
  std::string_view file_;
  const JsonValue nothing_;
  absl::Status status_;
};

}  // namespace sinew
