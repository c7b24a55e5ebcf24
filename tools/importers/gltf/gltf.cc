#include "tools/importers/gltf/gltf.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/base/values.h"
#include "tools/importers/gltf/gltf_body.h"
#include "tools/importers/gltf/gltf_fields.h"
#include "tools/importers/gltf/gltf_motion.h"
#include "tools/importers/gltf/matrix.h"
#include "tools/importers/gltf/vrm.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

// Reads the nodes, and marks those that are skins' joints. Faults go to `fields_`.
class NodeReader {
 public:
  NodeReader(const JsonValue& document, std::string_view file) : fields_(document, file) {}

  absl::StatusOr<std::vector<ModelNode>> Read() && {
    const std::vector<Property> nodes = Objects("nodes");
    nodes_.resize(fields_.List("nodes").size());
    for (size_t i = 0; i < nodes.size(); ++i) ReadNode(nodes[i], i);
    for (const Property& skin : Objects("skins")) {
      if (!skin.Member("joints")) fields_.Refuse(code::kMissing, skin, "a skin must have joints");
      for (const size_t joint : NodeIndices(skin, "joints")) nodes_[joint].is_joint = true;
    }
    if (!fields_.ok()) return fields_.status();
    return std::move(nodes_);
  }

 private:
  using Kind = JsonValue::Kind;
  using Property = GltfFields::Property;

  void ReadNode(const Property& source, size_t index) {
    ModelNode& node = nodes_[index];
    node.path = source.path;
    if (const std::optional<Property> name = source.Member("name")) {
      if (name->json->kind != Kind::kString) {
        fields_.Refuse(code::kWrongType, *name, "it must be a string");
      }
      node.name = name->json->text;
    }
    // An FBX has joints that are in no skin.
    const JsonValue* extras = source.Find("extras");
    node.is_joint = extras != nullptr && extras->Find("sinew_joint") != nullptr;
    ReadTransform(source, node);
    for (const size_t child : NodeIndices(source, "children")) {
      std::optional<size_t>& parent = nodes_[child].parent;
      if (parent && parent != index) {
        fields_.Fail(code::kConflict, *source.Member("children"),
                     absl::StrFormat("node %d is already a child of node %d; give it one parent",
                                     child, *parent));
      }
      parent = index;
    }
  }

  void ReadTransform(const Property& source, ModelNode& node) {
    const std::vector<double> t = Numbers(source, "translation", 3);
    const std::vector<double> r = Numbers(source, "rotation", 4);
    const std::vector<double> s = Numbers(source, "scale", 3);
    v1::Transform& rest = node.rest;
    if (!t.empty()) Write(Vec3d{t[0], t[1], t[2]}, *rest.mutable_translation());
    if (!r.empty()) Write(Quatd{r[0], r[1], r[2], r[3]}.As<float>(), *rest.mutable_rotation());
    if (!s.empty()) Write(Vec3d{s[0], s[1], s[2]}, *rest.mutable_scale());
    node.matrix = Numbers(source, "matrix", 16);
    if (node.matrix.empty()) return;
    DecomposedMatrix matrix = DecomposeMatrix(std::span(node.matrix).first<16>());
    rest = std::move(matrix.transform);
    node.sheared = matrix.sheared;
  }

  // These three return nothing for what is absent or faulty.
  std::vector<Property> Objects(const char* key) {
    const std::optional<Property> list = fields_.Root().Member(key);
    if (!list) return {};
    const auto is_object = [](const JsonValue& item) { return item.kind == Kind::kObject; };
    if (list->json->kind == Kind::kArray && std::ranges::all_of(list->json->items, is_object)) {
      return list->Elements();
    }
    fields_.Refuse(code::kWrongType, *list, "it must be an array of objects");
    return {};
  }

  std::vector<double> Numbers(const Property& owner, const char* key, size_t count) {
    const std::optional<Property> list = owner.Member(key);
    if (!list) return {};
    std::vector<double> numbers;
    bool fits = list->json->kind == Kind::kArray;
    for (const JsonValue& item : list->json->items) {
      double value = 0;
      fits = fits && item.kind == Kind::kNumber && absl::SimpleAtod(item.text, &value) &&
             std::isfinite(static_cast<float>(value));
      numbers.push_back(value);
    }
    if (fits && numbers.size() == count) return numbers;
    fields_.Refuse(
        code::kWrongType, *list,
        absl::StrFormat("it must be an array of %d numbers that fit 32-bit floats", count));
    return {};
  }

  std::vector<size_t> NodeIndices(const Property& owner, const char* key) {
    std::vector<size_t> indices;
    for (const Property& item : fields_.Items(owner, key)) {
      if (const std::optional<size_t> index = fields_.NodeIndex(item)) indices.push_back(*index);
    }
    return indices;
  }

  GltfFields fields_;
  std::vector<ModelNode> nodes_;
};

uint32_t LittleEndianAt(std::string_view bytes, size_t offset) {
  uint32_t value = 0;
  for (size_t i = 4; i-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[offset + i]);
  return value;
}

// The container starts with "glTF", its version and its length. Its first chunk starts with its own
// length and "JSON".
absl::StatusOr<GltfDocument> ParseGlb(const File& file) {
  constexpr size_t kHeaders = 20;
  const std::string_view bytes = file.bytes;
  const std::string place = PlaceInFile(file.name);
  const size_t length = bytes.size() < kHeaders ? kHeaders : LittleEndianAt(bytes, 8);
  if (bytes.size() < length) {
    return Refusal(code::kCutOff, place,
                   absl::StrFormat("it ends after %d bytes, short of %d; copy or export it again",
                                   bytes.size(), length));
  }
  if (const uint32_t version = LittleEndianAt(bytes, 4); version != 2) {
    return Refusal(code::kWrongFormat, place,
                   absl::StrFormat("it is GLB version %d; export the model as glTF 2.0", version));
  }
  const size_t json_length = LittleEndianAt(bytes, 12);
  if (bytes.substr(16, 4) != "JSON" || uint64_t{kHeaders} + json_length > length) {
    return Refusal(code::kMalformed, place,
                   "its first chunk is not JSON that fits the file; export the model again");
  }
  // Some exporters pad with zeros, not spaces.
  const std::string_view padded = bytes.substr(kHeaders, json_length);
  absl::StatusOr<JsonValue> json =
      ParseJsonTree(padded.substr(0, padded.find_last_not_of('\0') + 1), file.name);
  if (!json.ok()) return json.status();
  const std::string_view rest = bytes.substr(0, length).substr(kHeaders + json_length);
  const bool has_binary = rest.size() >= 8 && rest.substr(4).starts_with("BIN");
  return GltfDocument{*std::move(json), has_binary ? rest.substr(8, LittleEndianAt(rest, 0)) : ""};
}

}  // namespace

bool IsGlb(const File& file) { return file.bytes.starts_with("glTF"); }

absl::StatusOr<GltfDocument> ParseGltf(const File& file) {
  if (IsGlb(file)) return ParseGlb(file);
  absl::StatusOr<JsonValue> json = ParseJsonFile(file);
  if (!json.ok()) return json.status();
  return GltfDocument{.json = *std::move(json)};
}

absl::StatusOr<std::vector<ModelNode>> ReadGltfNodes(const JsonValue& document,
                                                     std::string_view file) {
  const JsonValue* asset = document.Find("asset");
  const JsonValue* version = asset != nullptr ? asset->Find("version") : nullptr;
  if (version == nullptr || (version->text != "2" && !version->text.starts_with("2."))) {
    return Refusal(code::kWrongFormat, PlaceInFile(file, 0, "asset.version"),
                   absl::StrFormat("found %s; export the model as glTF 2.0",
                                   version != nullptr ? version->Describe() : "nothing"));
  }
  return NodeReader(document, file).Read();
}

absl::StatusOr<ImportedRig> ImportGltf(GltfDocument document, std::string_view file,
                                       ClipChoice& choice, BodyMeshReader& read_mesh) {
  absl::StatusOr<std::vector<ModelNode>> nodes = ReadGltfNodes(document.json, file);
  if (!nodes.ok()) return nodes.status();
  const std::optional<VrmHumanoid> vrm = ReadVrmHumanoid(document.json, file, *nodes);
  LeaveOutVrmFace(document.json);
  MarkAnimatedNodes(document.json, *nodes);
  absl::StatusOr<ImportedRig> imported = RigFromNodes(*nodes, file);
  if (!imported.ok()) return imported;
  imported->source = RigSource::kModel;
  absl::Status read = ReadGltfMotion(document.json, document.binary, choice, *imported);
  if (!read.ok()) return read;
  if (document.json.Find("meshes") != nullptr) {
    read_mesh = GltfBodyReader(std::move(document), *std::move(nodes), *imported);
  }
  if (!vrm) return imported;

  imported->warnings.insert(imported->warnings.end(), vrm->warnings.begin(), vrm->warnings.end());
  imported->notes.push_back(absl::StrCat("the file has VRM ", vrm->version, " metadata"));
  imported->rig.mutable_forward()->set_z(vrm->forward_z);
  imported->rig.mutable_up()->set_y(1);
  return imported;
}

absl::StatusOr<ImportedRig> ImportGlb(const File& file, ClipChoice& choice,
                                      BodyMeshReader& read_mesh) {
  absl::StatusOr<GltfDocument> document = ParseGlb(file);
  if (!document.ok()) return document.status();
  return ImportGltf(*std::move(document), file.name, choice, read_mesh);
}

}  // namespace sinew
