#include "tools/exporter/mesh_copier.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/importers/gltf/gltf_meshes.h"

namespace sinew {
namespace {

constexpr size_t kMostModelBytes = size_t{2} << 30;

GlbWriter::Json TreeOf(const JsonValue& value) {
  return GlbWriter::Json::parse(value.ToText(), nullptr, /*allow_exceptions=*/false);
}

// 0 for an attribute that is not copied as floats.
size_t WidthOfAttribute(const std::string& name, const std::string& type) {
  if (name == "POSITION" || name == "NORMAL") return 3;
  if (name.starts_with("TEXCOORD_")) return 2;
  if (name == "TANGENT" || name.starts_with("COLOR_")) return type == "VEC4" ? 4 : 3;
  return 0;
}

// Quantised directions are only about 1 long.
void Normalise(std::span<double> values, size_t width) {
  for (size_t i = 0; i < values.size(); i += width) {
    Eigen::Map<Eigen::Vector3d> direction(&values[i]);
    direction = direction.norm() > 0 ? direction.normalized() : Eigen::Vector3d::UnitY();
  }
}

// Those that only say how a surface looks, and refer to nothing but textures.
bool IsLookExtension(const std::string& name) {
  return name.starts_with("KHR_materials_") || name == "KHR_texture_transform";
}

}  // namespace

MeshCopier::MeshCopier(const GltfDocument& document, GltfFields& fields, const std::string& path,
                       double scale, GlbWriter& glb)
    : document_(document),
      fields_(fields),
      path_(path),
      scale_(scale),
      glb_(glb),
      buffers_(fields, path, document.binary, kMostModelBytes) {}

std::optional<size_t> MeshCopier::Mesh(const Property& mesh, bool skinned) {
  const auto [entry, is_new] = meshes_.try_emplace({mesh.json, skinned});
  if (!is_new) return entry->second;
  Json copy = {{"name", mesh.Text("name")}};
  for (const Property& primitive : fields_.Items(mesh, "primitives")) {
    Json copied = HasTriangles(fields_, primitive) ? Primitive(primitive, skinned) : Json();
    if (!copied.is_null()) copy["primitives"].push_back(std::move(copied));
  }
  if (!copy.contains("primitives")) return std::nullopt;
  if (const JsonValue* weights = mesh.Find("weights")) copy["weights"] = TreeOf(*weights);
  // Blender and three.js find the names of morph targets here.
  if (const JsonValue* extras = mesh.Find("extras")) copy["extras"] = TreeOf(*extras);
  return entry->second = glb_.Add("meshes", std::move(copy));
}

size_t MeshCopier::InverseBindMatrices(const Property& skin, size_t joints) {
  const std::vector<double> given = buffers_.ReadIfGiven(skin, "inverseBindMatrices", 16);
  std::vector<float> matrices;
  for (size_t at = 0; at < 16 * joints; at += 16) {
    Eigen::Affine3d bind = Eigen::Affine3d::Identity();
    if (at < given.size()) bind.matrix() = Eigen::Map<const Eigen::Matrix4d>(&given[at]);
    bind.makeAffine();
    bind.translation() *= scale_;
    for (const double x : bind.matrix().reshaped()) matrices.push_back(static_cast<float>(x));
  }
  return glb_.AddFloats(matrices, 16);
}

MeshCopier::Json MeshCopier::Primitive(const Property& primitive, bool skinned) {
  const Property attributes = fields_.Required(primitive, "attributes");
  const size_t count = fields_.Size(fields_.Follow(attributes, "POSITION", "accessors"), "count");
  if (count == 0) return nullptr;
  Json& shared = attributes_[absl::StrCat(skinned, attributes.json->ToText())];
  if (shared.is_null()) {
    shared = Attributes(attributes, count, false);
    if (skinned && fields_.ok()) AddInfluences(attributes, count, shared);
  }
  if (!fields_.ok()) return nullptr;
  const std::vector<uint32_t> corners = ReadCorners(fields_, buffers_, primitive, count);
  if (corners.empty()) return nullptr;
  Json copy = {{"attributes", shared}, {"indices", glb_.AddIndices(corners)}};
  for (const Property& target : fields_.Items(primitive, "targets")) {
    Json& morph = attributes_["morph" + target.json->ToText()];
    if (morph.is_null()) morph = Attributes(target, count, true);
    copy["targets"].push_back(morph);
  }
  if (primitive.Member("material")) {
    copy["material"] = Material(fields_.Follow(primitive, "material", "materials"));
  }
  return copy;
}

MeshCopier::Json MeshCopier::Attributes(const Property& attributes, size_t count, bool is_morph) {
  Json copy = Json::object();
  for (const JsonValue& member : attributes.json->items) {
    const std::string& name = member.key;
    if (WidthOfAttribute(name, "") == 0 || member.text == "-1") continue;  // Old VRMs' "none".
    const Property accessor = fields_.Follow(attributes, name, "accessors");
    const size_t width = WidthOfAttribute(name, accessor.Text("type"));
    std::vector<double> values = buffers_.Read(accessor, width);
    if (values.size() != width * count) {
      fields_.Refuse(code::kWrongLength, accessor, "it does not have a value for each vertex");
      break;
    }
    if (!is_morph && (name == "NORMAL" || name == "TANGENT")) Normalise(values, width);
    std::vector<float> floats;
    for (const double x : values)
      floats.push_back(static_cast<float>(name == "POSITION" ? scale_ * x : x));
    if (!std::ranges::all_of(floats, [](float x) { return std::isfinite(x); })) {
      fields_.Refuse(code::kNotFinite, accessor, "a value is not finite");
    }
    copy[name] = glb_.AddAttribute(floats, width);
  }
  return copy;
}

// Each vertex's weights are made to add up to 1.
void MeshCopier::AddInfluences(const Property& attributes, size_t count, Json& copy) {
  std::vector<std::vector<double>> weights;
  std::vector<double> totals(count);
  while (attributes.Member(absl::StrCat("JOINTS_", weights.size()))) {
    weights.push_back(
        buffers_.ReadIfGiven(attributes, absl::StrCat("WEIGHTS_", weights.size()), 4));
    weights.back().resize(4 * count);
    for (size_t i = 0; i < 4 * count; ++i) {
      double& weight = weights.back()[i];
      if (!(weight > 0 && std::isfinite(weight))) weight = 0;
      totals[i / 4] += weight;
    }
  }
  // Every vertex of a skinned mesh must have a joint, so the first takes those that have none.
  if (weights.empty()) weights.emplace_back(4 * count);
  for (size_t vertex = 0; vertex < count; ++vertex) {
    if (totals[vertex] == 0) totals[vertex] = weights[0][4 * vertex] = 1;
  }
  for (size_t set = 0; set < weights.size(); ++set) {
    std::vector<double> given = buffers_.ReadIfGiven(attributes, absl::StrCat("JOINTS_", set), 4);
    given.resize(4 * count);
    std::vector<uint16_t> joints;
    std::vector<float> shares;
    for (size_t i = 0; i < given.size(); ++i) {
      const bool counts = weights[set][i] > 0 && given[i] >= 0 && given[i] <= UINT16_MAX;
      joints.push_back(counts ? static_cast<uint16_t>(given[i]) : 0);
      shares.push_back(static_cast<float>(weights[set][i] / totals[i / 4]));
    }
    copy[absl::StrCat("JOINTS_", set)] = glb_.AddJoints(joints);
    copy[absl::StrCat("WEIGHTS_", set)] = glb_.AddAttribute(shares, 4);
  }
}

size_t MeshCopier::Material(const Property& material) {
  std::optional<size_t>& index = copied_[material.json];
  if (index) return *index;
  Json copy =
      material.json->kind == JsonValue::Kind::kObject ? TreeOf(*material.json) : Json::object();
  RemapTextures(copy);
  return *(index = glb_.Add("materials", std::move(copy)));
}

// A reference to a texture is an object with an index, under a name such as "normalTexture".
void MeshCopier::RemapTextures(Json& object) {
  if (!object.is_object()) return;
  Json kept = Json::object();
  for (auto& [key, value] : object.items()) {
    if (key == "extras") continue;
    if (key == "extensions" && value.is_object()) {
      for (auto& [name, extension] : value.items()) {
        if (!IsLookExtension(name)) continue;
        RemapTextures(kept[key][name] = extension);
        Json& used = glb_.json()["extensionsUsed"];
        if (std::find(used.begin(), used.end(), name) == used.end()) used.push_back(name);
      }
      continue;
    }
    if (key.ends_with("Texture")) {
      const bool refers = value.contains("index") && value["index"].is_number_unsigned();
      const std::optional<size_t> texture = refers ? Texture(value["index"]) : std::nullopt;
      if (!texture) continue;
      value["index"] = *texture;
    }
    RemapTextures(kept[key] = value);
  }
  object = std::move(kept);
}

std::optional<size_t> MeshCopier::Texture(size_t index) {
  const std::span<const JsonValue> textures = fields_.List("textures");
  if (index >= textures.size()) return std::nullopt;
  const Property texture = {&textures[index], absl::StrCat("textures[", index, "]")};
  const auto [entry, is_new] = copied_.try_emplace(texture.json);
  if (!is_new) return entry->second;
  if (!texture.Member("source")) {
    warnings_.push_back(
        WarningAt(code::kLeftOut, fields_.Place(texture),
                  "it is left out: it has no PNG or JPEG; export the model with one"));
    return std::nullopt;
  }
  const std::optional<size_t> image = Image(fields_.Follow(texture, "source", "images"));
  if (!image) return std::nullopt;
  Json copy = {{"source", *image}};
  if (texture.Member("sampler")) {
    copy["sampler"] =
        glb_.Add("samplers", TreeOf(*fields_.Follow(texture, "sampler", "samplers").json));
  }
  return entry->second = glb_.Add("textures", std::move(copy));
}

std::optional<size_t> MeshCopier::Image(const Property& image) {
  const auto [entry, is_new] = copied_.try_emplace(image.json);
  if (!is_new) return entry->second;
  GltfFields own(document_.json, path_);
  entry->second =
      glb_.AddImage(GltfBuffers(own, path_, document_.binary, kMostModelBytes).Image(image));
  if (!entry->second) {
    const std::string cause = own.ok() ? "it is no PNG or JPEG; export the model with one"
                                       : ProblemsOf(own.status())[0].message();
    warnings_.push_back(WarningAt(code::kLeftOut, own.Place(image), "it is left out: " + cause));
  }
  return entry->second;
}

}  // namespace sinew
