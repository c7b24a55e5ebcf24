// JSON as it was written: with its lines, its repeated keys and its numbers' own digits, which
// nlohmann's own tree would lose. Its parser builds this one instead. The glTF importer reads the
// tree directly, and message_reader.h turns it into any of the API's messages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/importers/file.h"

namespace sinew {

struct JsonValue {
  enum class Kind : uint8_t { kNull, kBool, kNumber, kString, kArray, kObject };

  // The last member called `name`, or null.
  const JsonValue* Find(std::string_view name) const;
  // For messages: `the string "left"`, `an array`.
  std::string Describe() const;
  std::string ToText() const;

  Kind kind = Kind::kNull;
  int line = 0;                  // From 1. A member's is that of its key.
  std::string key;               // Its name, if it is a member of an object.
  std::string text;              // A string's contents, or how a null, bool or number is spelt.
  std::vector<JsonValue> items;  // Elements or members, in order.
};

struct JsonLimits {
  size_t depth = 64;
  size_t values = 10'000'000;
};

// `text` is UTF-8, with or without a byte order mark. `file` is what problems call it.
absl::StatusOr<JsonValue> ParseJsonTree(std::string_view text, std::string_view file,
                                        const JsonLimits& limits = {});

// The same, after DecodeText.
absl::StatusOr<JsonValue> ParseJsonFile(const File& file);

}  // namespace sinew
