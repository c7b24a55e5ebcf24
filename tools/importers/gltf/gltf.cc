#include "tools/importers/gltf/gltf.h"

#include <tiny_gltf.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/base/text.h"
#include "tools/importers/gltf/gltf_motion.h"
#include "tools/importers/gltf/matrix.h"
#include "tools/importers/gltf/vrm.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

// Copies the parts of a document that make its skeleton, and checks their types on the way.
// tinygltf skips a value of the wrong type in silence, and would refuse a good skeleton for the
// sake of a compressed mesh or an absent buffer.
class SkeletonFilter {
 public:
  explicit SkeletonFilter(std::string_view file) : file_(file) {}

  absl::StatusOr<std::string> Apply(const JsonValue& document) {
    const JsonValue* asset = document.Find("asset");
    const JsonValue* version = asset != nullptr ? asset->Find("version") : nullptr;
    if (version == nullptr || !version->text.starts_with("2.")) {
      return Refusal(code::kWrongFormat, PlaceInFile(file_, 0, "asset.version"),
                     absl::StrFormat("found %s; export the model as glTF 2.0",
                                     version != nullptr ? version->Describe() : "nothing"));
    }

    JsonValue nodes{.kind = Kind::kArray};
    JsonValue skins{.kind = Kind::kArray};
    const std::span<const JsonValue> all_nodes = Objects(document, "nodes");
    node_count_ = all_nodes.size();
    for (const JsonValue& node : all_nodes) {
      nodes.items.push_back(Node(node, absl::StrCat("nodes[", nodes.items.size(), "]")));
    }
    for (const JsonValue& skin : Objects(document, "skins")) {
      skins.items.push_back(Skin(skin, absl::StrCat("skins[", skins.items.size(), "]")));
    }
    if (!problems_.empty()) return Refusal(problems_);
    return absl::StrFormat(R"({"asset":{"version":"2.0"},"nodes":%s,"skins":%s})", nodes.ToText(),
                           skins.ToText());
  }

 private:
  using Kind = JsonValue::Kind;

  std::span<const JsonValue> Objects(const JsonValue& document, const char* key) {
    const JsonValue* list = document.Find(key);
    if (list == nullptr) return {};
    const auto is_object = [](const JsonValue& item) { return item.kind == Kind::kObject; };
    if (list->kind == Kind::kArray && std::ranges::all_of(list->items, is_object)) {
      return list->items;
    }
    Report(code::kWrongType, *list, key, "it must be an array of objects");
    return {};
  }

  JsonValue Node(const JsonValue& node, const std::string& path) {
    JsonValue kept{.kind = Kind::kObject};
    for (const JsonValue& member : node.items) {
      if (member.kind == Kind::kNull) continue;
      const std::string place = absl::StrCat(path, ".", member.key);
      if (member.key == "name") {
        if (member.kind != Kind::kString) {
          Report(code::kWrongType, member, place, "it must be a string");
        }
      } else if (member.key == "children") {
        CheckNodeIndices(member, place);
      } else if (member.key == "translation" || member.key == "scale") {
        CheckNumbers(member, place, 3);
      } else if (member.key == "rotation") {
        CheckNumbers(member, place, 4);
      } else if (member.key == "matrix") {
        CheckNumbers(member, place, 16);
      } else {
        continue;
      }
      kept.items.push_back(member);
    }
    return kept;
  }

  JsonValue Skin(const JsonValue& skin, const std::string& path) {
    const JsonValue* joints = skin.Find("joints");
    if (joints == nullptr) {
      Report(code::kMissing, skin, path, "a skin must have joints");
      return {};
    }
    CheckNodeIndices(*joints, path + ".joints");
    return {.kind = Kind::kObject, .items = {*joints}};
  }

  void CheckNumbers(const JsonValue& list, const std::string& path, size_t count) {
    const auto is_float = [](const JsonValue& item) {
      float value = 0;
      return item.kind == Kind::kNumber && absl::SimpleAtof(item.text, &value) &&
             std::isfinite(value);
    };
    if (list.kind != Kind::kArray || list.items.size() != count ||
        !std::ranges::all_of(list.items, is_float)) {
      Report(code::kWrongType, list, path,
             absl::StrFormat("it must be an array of %d numbers that fit 32-bit floats", count));
    }
  }

  void CheckNodeIndices(const JsonValue& list, const std::string& path) {
    if (list.kind != Kind::kArray) {
      Report(code::kWrongType, list, path, "it must be an array of node indices");
      return;
    }
    for (size_t i = 0; i < list.items.size(); ++i) {
      const JsonValue& item = list.items[i];
      size_t index = 0;
      if (item.kind != Kind::kNumber || !absl::SimpleAtoi(item.text, &index) ||
          index >= node_count_) {
        Report(code::kOutOfRange, item, absl::StrCat(path, "[", i, "]"),
               absl::StrFormat("%s is not an index into the file's %d nodes", item.Describe(),
                               node_count_));
      }
    }
  }

  void Report(ProblemCode code, const JsonValue& json, const std::string& path,
              const std::string& cause) {
    constexpr size_t kEnough = 20;
    if (problems_.size() == kEnough) return;
    problems_.push_back(
        ErrorAt(code, PlaceInFile(file_, json.line, path), cause + "; export the model again"));
  }

  std::string_view file_;
  size_t node_count_ = 0;
  ProblemList problems_;
};

v1::Transform GltfTransform(const tinygltf::Node& node) {
  const auto set = [](const std::vector<double>& xyz, v1::Vec3& v) {
    v.set_x(xyz[0]);
    v.set_y(xyz[1]);
    v.set_z(xyz[2]);
  };
  v1::Transform transform;
  if (!node.translation.empty()) set(node.translation, *transform.mutable_translation());
  if (!node.scale.empty()) set(node.scale, *transform.mutable_scale());
  if (!node.rotation.empty()) {
    v1::Quat& q = *transform.mutable_rotation();
    q.set_x(static_cast<float>(node.rotation[0]));
    q.set_y(static_cast<float>(node.rotation[1]));
    q.set_z(static_cast<float>(node.rotation[2]));
    q.set_w(static_cast<float>(node.rotation[3]));
  }
  return transform;
}

absl::StatusOr<std::vector<ModelNode>> GltfNodes(const tinygltf::Model& model,
                                                 std::string_view file) {
  std::vector<ModelNode> nodes(model.nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const tinygltf::Node& source = model.nodes[i];
    ModelNode& node = nodes[i];
    node.name = source.name;
    node.path = absl::StrCat("nodes[", i, "]");
    if (source.matrix.empty()) {
      node.rest = GltfTransform(source);
    } else {
      DecomposedMatrix matrix = DecomposeMatrix(std::span(source.matrix).first<16>());
      node.rest = std::move(matrix.transform);
      node.matrix = source.matrix;
      node.sheared = matrix.sheared;
    }
    for (const int child : source.children) {
      std::optional<size_t>& parent = nodes[child].parent;
      if (parent && parent != i) {
        return Refusal(code::kConflict, PlaceInFile(file, 0, node.path + ".children"),
                       absl::StrFormat("node %d is already a child of node %d; give it one parent",
                                       child, *parent));
      }
      parent = i;
    }
  }
  for (const tinygltf::Skin& skin : model.skins) {
    for (const int joint : skin.joints) nodes[joint].is_joint = true;
  }
  return nodes;
}

uint32_t LittleEndianAt(std::string_view bytes, size_t offset) {
  uint32_t value = 0;
  for (size_t i = 4; i-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[offset + i]);
  return value;
}

}  // namespace

// The container starts with "glTF", its version and its length. Its first chunk starts with its own
// length and "JSON".
absl::StatusOr<GlbChunks> SplitGlb(const File& file) {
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
  if (bytes.substr(16, 4) != "JSON" || kHeaders + json_length > length) {
    return Refusal(code::kMalformed, place,
                   "its first chunk is not JSON that fits the file; export the model again");
  }
  // Some exporters pad with zeros, not spaces.
  const std::string_view json = bytes.substr(kHeaders, json_length);
  GlbChunks chunks{.json = json.substr(0, json.find_last_not_of('\0') + 1)};
  const std::string_view rest = bytes.substr(0, length).substr(kHeaders + json_length);
  if (rest.size() >= 8 && rest.substr(4).starts_with("BIN")) {
    chunks.binary = rest.substr(8, LittleEndianAt(rest, 0));
  }
  return chunks;
}

absl::StatusOr<std::vector<ModelNode>> ReadGltfNodes(const JsonValue& document,
                                                     std::string_view file) {
  const absl::StatusOr<std::string> text = SkeletonFilter(file).Apply(document);
  if (!text.ok()) return text.status();

  tinygltf::Model model;
  std::string error;
  std::string warning;
  if (!tinygltf::TinyGLTF().LoadASCIIFromString(&model, &error, &warning, text->data(),
                                                static_cast<unsigned>(text->size()), "")) {
    return Refusal(code::kMalformed, PlaceInFile(file), "not glTF: " + Quoted(error));
  }
  return GltfNodes(model, file);
}

absl::StatusOr<ImportedRig> ImportGltf(const JsonValue& document, std::string_view file,
                                       ClipChoice& choice, std::string_view glb_binary) {
  absl::StatusOr<std::vector<ModelNode>> nodes = ReadGltfNodes(document, file);
  if (!nodes.ok()) return nodes.status();
  const std::optional<VrmHumanoid> vrm = ReadVrmHumanoid(document, file, *nodes);
  MarkAnimatedNodes(document, *nodes);
  absl::StatusOr<ImportedRig> imported = RigFromNodes(*nodes, file);
  if (!imported.ok()) return imported;
  imported->source = RigSource::kModel;
  if (absl::Status read = ReadGltfMotion(document, glb_binary, choice, *imported); !read.ok()) {
    return read;
  }
  if (!vrm) return imported;

  imported->warnings.insert(imported->warnings.end(), vrm->warnings.begin(), vrm->warnings.end());
  imported->notes.push_back(absl::StrCat("the file has VRM ", vrm->version, " metadata"));
  imported->rig.mutable_forward()->set_z(vrm->forward_z);
  imported->rig.mutable_up()->set_y(1);
  return imported;
}

bool IsGlb(const File& file) { return file.bytes.starts_with("glTF"); }

absl::StatusOr<ImportedRig> ImportGlb(const File& file, ClipChoice& choice) {
  const absl::StatusOr<GlbChunks> chunks = SplitGlb(file);
  if (!chunks.ok()) return chunks.status();
  const absl::StatusOr<JsonValue> document = ParseJsonTree(chunks->json, file.name);
  if (!document.ok()) return document.status();
  return ImportGltf(*document, file.name, choice, chunks->binary);
}

}  // namespace sinew
