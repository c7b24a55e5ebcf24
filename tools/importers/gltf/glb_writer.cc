#include "tools/importers/gltf/glb_writer.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied as they are");

// OpenGL's constants, which glTF uses.
constexpr int kGlUnsignedShort = 5123;
constexpr int kGlUnsignedInt = 5125;
constexpr int kGlFloat = 5126;
constexpr int kGlNoTarget = 0;
constexpr int kGlArrayBuffer = 34962;
constexpr int kGlElementArrayBuffer = 34963;

template <typename Number>
std::string_view BytesOfNumbers(std::span<const Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

GlbWriter::Json AccessorJson(size_t view, int component_type, size_t numbers, size_t width) {
  return {{"bufferView", view},
          {"componentType", component_type},
          {"count", numbers / width},
          {"type", width == 1    ? "SCALAR"
                   : width == 16 ? "MAT4"
                                 : absl::StrCat("VEC", width)}};
}

void PadToWord(char filler, std::string& bytes) {
  bytes.append((4 - bytes.size() % 4) % 4, filler);
}

void AppendWord(size_t value, std::string& bytes) {
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
}

}  // namespace

GlbWriter::GlbWriter() {
  json_["asset"] = {{"version", "2.0"}, {"generator", "Sinew"}};
  json_["scene"] = Add("scenes", Json::object());
}

size_t GlbWriter::Add(const char* list, Json item) {
  Json& items = json_[list];
  items.push_back(std::move(item));
  return items.size() - 1;
}

size_t GlbWriter::AddNode(Json node, std::optional<size_t> parent) {
  const size_t index = Add("nodes", std::move(node));
  (parent ? json_["nodes"][*parent]["children"] : json_["scenes"][0]["nodes"]).push_back(index);
  return index;
}

std::optional<size_t> GlbWriter::AddImage(std::string_view bytes) {
  const bool is_png = bytes.starts_with("\x89PNG");
  if (!is_png && !bytes.starts_with("\xFF\xD8\xFF")) return std::nullopt;
  const size_t view = AddView(bytes, kGlNoTarget);
  return Add("images", {{"bufferView", view}, {"mimeType", is_png ? "image/png" : "image/jpeg"}});
}

size_t GlbWriter::AddFloats(std::span<const float> values, size_t width) {
  return AddFloatAccessor(values, width, kGlNoTarget);
}

size_t GlbWriter::AddAttribute(std::span<const float> values, size_t width) {
  return AddFloatAccessor(values, width, kGlArrayBuffer);
}

size_t GlbWriter::AddJoints(std::span<const uint16_t> joints) {
  const size_t view = AddView(BytesOfNumbers(joints), kGlArrayBuffer);
  return Add("accessors", AccessorJson(view, kGlUnsignedShort, joints.size(), 4));
}

size_t GlbWriter::AddIndices(std::span<const uint32_t> corners) {
  const size_t view = AddView(BytesOfNumbers(corners), kGlElementArrayBuffer);
  return Add("accessors", AccessorJson(view, kGlUnsignedInt, corners.size(), 1));
}

void GlbWriter::AddChannel(Json& animation, size_t node, const char* path, size_t times,
                           std::span<const float> values, const char* interpolation) {
  const size_t output = AddFloats(values, std::string_view(path) == "rotation" ? 4 : 3);
  Json& samplers = animation["samplers"];
  const size_t sampler = samplers.size();
  samplers.push_back({{"input", times}, {"output", output}, {"interpolation", interpolation}});
  animation["channels"].push_back(
      {{"sampler", sampler}, {"target", {{"node", node}, {"path", path}}}});
}

std::optional<std::string> GlbWriter::Finish() && {
  PadToWord('\0', binary_);
  if (!binary_.empty()) Add("buffers", {{"byteLength", binary_.size()}});
  std::string text = json_.dump(-1, ' ', false, Json::error_handler_t::replace);
  PadToWord(' ', text);
  const size_t length = 20 + text.size() + (binary_.empty() ? 0 : 8 + binary_.size());
  if (length > UINT32_MAX) return std::nullopt;

  std::string glb = "glTF";
  glb.reserve(length);
  for (const size_t word : {size_t{2}, length, text.size()}) AppendWord(word, glb);
  glb.append("JSON").append(text);
  if (binary_.empty()) return glb;
  AppendWord(binary_.size(), glb);
  glb.append("BIN\0", 4).append(binary_);
  return glb;
}

size_t GlbWriter::AddView(std::string_view bytes, int target) {
  PadToWord('\0', binary_);
  Json view = {{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes.size()}};
  if (target != kGlNoTarget) view["target"] = target;
  binary_ += bytes;
  return Add("bufferViews", std::move(view));
}

size_t GlbWriter::AddFloatAccessor(std::span<const float> values, size_t width, int target) {
  const size_t view = AddView(BytesOfNumbers(values), target);
  Json accessor = AccessorJson(view, kGlFloat, values.size(), width);
  // The format requires the bounds of times and of positions.
  if (width == 1 || (width == 3 && target == kGlArrayBuffer)) {
    std::vector<float> least(values.data(), values.data() + width);
    std::vector<float> most = least;
    for (size_t i = 0; i < values.size(); ++i) {
      least[i % width] = std::min(least[i % width], values[i]);
      most[i % width] = std::max(most[i % width], values[i]);
    }
    accessor["min"] = least;
    accessor["max"] = most;
  }
  return Add("accessors", std::move(accessor));
}

}  // namespace sinew
