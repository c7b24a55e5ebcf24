// Builds a binary glTF in memory: for the FBX importer, and for `sinew export`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sinew {

// An Add function returns the index of what it added.
class GlbWriter {
 public:
  using Json = nlohmann::json;

  GlbWriter();

  Json& json() { return json_; }

  // To a top-level array, such as "nodes".
  size_t Add(const char* list, Json item);
  // Under `parent`, or else at the top of the scene.
  size_t AddNode(Json node, std::optional<size_t> parent);
  // Nothing unless `bytes` are a PNG or a JPEG, which are all that glTF has.
  std::optional<size_t> AddImage(std::string_view bytes);

  // Accessors, of at least one element. Each element has `width` numbers.
  size_t AddFloats(std::span<const float> values, size_t width);
  size_t AddAttribute(std::span<const float> values, size_t width);
  size_t AddJoints(std::span<const uint16_t> joints);
  size_t AddIndices(std::span<const uint32_t> corners);

  // Gives `animation` keys for the "translation", "rotation" or "scale" of a node. `times` is an
  // accessor.
  void AddChannel(Json& animation, size_t node, const char* path, size_t times,
                  std::span<const float> values, const char* interpolation = "LINEAR");

  // Nothing if it would be over the format's 4 GiB.
  std::optional<std::string> Finish() &&;

 private:
  size_t AddView(std::string_view bytes, int target);
  size_t AddFloatAccessor(std::span<const float> values, size_t width, int target);

  Json json_;
  std::string binary_;
};

}  // namespace sinew
