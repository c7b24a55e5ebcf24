#include "tools/importers/gltf/gltf_body.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tools/importers/gltf/gltf_meshes.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

struct GltfModel {
  GltfDocument document;
  std::string file;
  std::vector<ModelNode> nodes;
  std::vector<std::optional<uint32_t>> bones_of_nodes;
  v1::Rig skeleton;
};

// Faults go to `fields_`.
class BodyReader {
 public:
  BodyReader(const GltfModel& model, uint64_t max_triangles)
      : model_(model),
        max_triangles_(max_triangles),
        fields_(model.document.json, model.file),
        buffers_(fields_, model.file, model.document.binary,
                 kBytesBeside + kBytesPerTriangle * max_triangles),
        rest_(model.skeleton),
        mesh_{.skeleton = model.skeleton} {}

  absl::StatusOr<BodyMesh> Read() && {
    std::vector<std::optional<uint32_t>> carriers = model_.bones_of_nodes;
    for (const PlacedNode& node : SceneNodes(fields_, model_.nodes, 1)) {
      std::optional<uint32_t>& carrier = carriers[node.index];
      const std::optional<size_t> parent = model_.nodes[node.index].parent;
      if (!carrier && parent) carrier = carriers[*parent];
      if (fields_.ok() && node.source.Member("mesh")) AddNode(node, carrier);
    }
    if (!fields_.ok()) return fields_.status();
    return std::move(mesh_);
  }

 private:
  using Property = GltfFields::Property;

  static constexpr size_t kBytesPerTriangle = 512;
  static constexpr size_t kBytesBeside = 2 << 20;

  struct Joint {
    uint32_t bone;
    Eigen::Affine3d mesh_to_character;
  };

  void AddNode(const PlacedNode& node, std::optional<uint32_t> carrier) {
    const Property mesh = fields_.Follow(node.source, "mesh", "meshes");
    const std::vector<Joint>* joints = node.source.Member("skin") ? &JointsOf(node) : nullptr;
    if (joints == nullptr && !carrier) return;
    std::vector<Property> morph_weights = fields_.Items(node.source, "weights");
    if (morph_weights.empty()) morph_weights = fields_.Items(mesh, "weights");

    // A mesh with several materials often has one list of vertices for them all.
    std::string last_attributes;
    size_t first = 0;
    for (const Property& primitive : fields_.Items(mesh, "primitives")) {
      if (!Fits(primitive, ++primitives_) || !HasTriangles(fields_, primitive)) continue;
      const Property attributes = fields_.Required(primitive, "attributes");
      std::string text = attributes.json->ToText();
      if (text != last_attributes) {
        last_attributes = std::move(text);
        first = mesh_.vertices.size();
        const std::vector<double> points = MorphedPoints(primitive, morph_weights);
        if (!Fits(primitive, (first + points.size() / 3) / 3)) return;
        if (joints != nullptr && attributes.Member("JOINTS_0")) {
          AddSkinned(attributes, points, *joints);
        } else {
          AddRigid(points, node.frame, carrier);
        }
        CheckFinite(primitive, first);
      }
      AddTriangles(primitive, static_cast<uint32_t>(first));
    }
  }

  const std::vector<Joint>& JointsOf(const PlacedNode& node) {
    const Property skin = fields_.Follow(node.source, "skin", "skins");
    const auto [entry, is_new] = skins_.try_emplace(skin.json);
    std::vector<Joint>& joints = entry->second;
    if (!is_new) return joints;
    const std::vector<double> matrices = buffers_.ReadIfGiven(skin, "inverseBindMatrices", 16);
    for (const Property& joint : fields_.Items(skin, "joints")) {
      const std::optional<size_t> index = fields_.NodeIndex(joint);
      if (!index) break;
      const uint32_t bone = model_.bones_of_nodes[*index].value_or(0);  // Every joint is a bone.
      Eigen::Affine3d bind = Eigen::Affine3d::Identity();
      if (const size_t at = 16 * joints.size(); at < matrices.size()) {
        bind.matrix() = Eigen::Map<const Eigen::Matrix4d>(&matrices[at]);
        bind.makeAffine();
      }
      joints.push_back({bone, rest_.Frame(bone) * bind});
    }
    return joints;
  }

  // With the morph targets that are on by default, which may be what makes a body stout or thin.
  std::vector<double> MorphedPoints(const Property& primitive, std::span<const Property> weights) {
    std::vector<double> points =
        buffers_.ReadIfGiven(fields_.Required(primitive, "attributes"), "POSITION", 3);
    const std::vector<Property> targets = fields_.Items(primitive, "targets");
    for (size_t t = 0; t < std::min(targets.size(), weights.size()); ++t) {
      double weight = 0;
      if (!absl::SimpleAtod(weights[t].json->text, &weight) || weight == 0) continue;
      const std::vector<double> moves = buffers_.ReadIfGiven(targets[t], "POSITION", 3);
      for (size_t i = 0; i < std::min(points.size(), moves.size()); ++i) {
        points[i] += weight * moves[i];
      }
    }
    return points;
  }

  void AddRigid(std::span<const double> points, const Eigen::Affine3d& frame,
                std::optional<uint32_t> carrier) {
    for (size_t i = 0; i < points.size(); i += 3) {
      BodyMesh::Vertex& vertex = mesh_.vertices.emplace_back();
      vertex.position = PlainVector(frame * Eigen::Vector3d(&points[i]));
      if (carrier) vertex.influences[0] = {*carrier, 1};
      vertex.rigid = true;
    }
  }

  // Linear blend skinning.
  void AddSkinned(const Property& attributes, std::span<const double> points,
                  std::span<const Joint> joints) {
    const size_t count = points.size() / 3;
    const size_t first = mesh_.vertices.size();
    mesh_.vertices.resize(first + count);
    std::vector<double> totals(count);
    for (int set = 0; fields_.ok() && attributes.Member(absl::StrCat("JOINTS_", set)); ++set) {
      const std::vector<double> indices =
          buffers_.ReadIfGiven(attributes, absl::StrCat("JOINTS_", set), 4);
      const std::vector<double> weights =
          buffers_.ReadIfGiven(attributes, absl::StrCat("WEIGHTS_", set), 4);
      if (indices.size() != 4 * count || weights.size() != 4 * count) {
        return fields_.Refuse(code::kWrongLength, attributes,
                              "not every vertex has its joints and their weights");
      }
      for (size_t i = 0; i < weights.size(); ++i) {
        if (weights[i] <= 0) continue;
        if (!(indices[i] >= 0 && indices[i] < static_cast<double>(joints.size()))) {
          return fields_.Refuse(
              code::kOutOfRange, attributes,
              absl::StrCat("joint ", indices[i], " is not among its skin's ", joints.size()));
        }
        const Joint& joint = joints[static_cast<size_t>(indices[i])];
        const Eigen::Vector3d moved = joint.mesh_to_character * Eigen::Vector3d(&points[i / 4 * 3]);
        BodyMesh::Vertex& vertex = mesh_.vertices[first + i / 4];
        vertex.position = vertex.position + PlainVector(moved) * weights[i];
        totals[i / 4] += weights[i];
        KeepIfHeavy({joint.bone, static_cast<float>(weights[i])}, vertex.influences);
      }
    }
    for (size_t i = 0; i < count; ++i) {
      if (totals[i] == 0) continue;
      BodyMesh::Vertex& vertex = mesh_.vertices[first + i];
      vertex.position = vertex.position * (1 / totals[i]);
      for (BodyMesh::Influence& influence : vertex.influences) {
        influence.weight = static_cast<float>(influence.weight / totals[i]);
      }
    }
  }

  static void KeepIfHeavy(BodyMesh::Influence influence, std::span<BodyMesh::Influence> heaviest) {
    for (BodyMesh::Influence& kept : heaviest) {
      if (influence.weight > kept.weight) std::swap(influence, kept);
    }
  }

  void CheckFinite(const Property& primitive, size_t first) {
    for (size_t i = first; i < mesh_.vertices.size(); ++i) {
      if (Length(mesh_.vertices[i].position) < 1e15) continue;
      return fields_.Fail(code::kNotFinite, primitive,
                          absl::StrCat("vertex ", i - first,
                                       " is not a number, or is past 1e15 where its bones put it; "
                                       "mend the mesh"));
    }
  }

  void AddTriangles(const Property& primitive, uint32_t first) {
    const std::vector<uint32_t> corners =
        ReadCorners(fields_, buffers_, primitive, mesh_.vertices.size() - first);
    if (!Fits(primitive, mesh_.triangles.size() + corners.size() / 3)) return;
    for (size_t i = 0; i < corners.size(); i += 3) {
      mesh_.triangles.push_back(
          {first + corners[i], first + corners[i + 1], first + corners[i + 2]});
    }
  }

  bool Fits(const Property& primitive, size_t triangles) {
    if (triangles > max_triangles_) {
      fields_.Fail(code::kLimitExceeded, primitive,
                   absl::StrCat("the meshes are over the limit of ", max_triangles_,
                                " triangles; export a simpler level of detail"));
    }
    return fields_.ok();
  }

  const GltfModel& model_;
  uint64_t max_triangles_;
  GltfFields fields_;
  GltfBuffers buffers_;
  RestSkeleton rest_;
  BodyMesh mesh_;
  std::map<const JsonValue*, std::vector<Joint>> skins_;
  size_t primitives_ = 0;
};

}  // namespace

BodyMeshReader GltfBodyReader(GltfDocument document, std::vector<ModelNode> nodes,
                              const ImportedRig& imported) {
  std::map<std::string_view, uint32_t> bones;
  for (const v1::Bone& bone : imported.rig.bones()) {
    bones.emplace(bone.name(), static_cast<uint32_t>(bones.size()));
  }
  std::vector<std::optional<uint32_t>> bones_of_nodes;
  for (const std::string& name : imported.bones_of_nodes) {
    bones_of_nodes.push_back(name.empty() ? std::nullopt : std::optional(bones.at(name)));
  }
  v1::Rig skeleton;
  *skeleton.mutable_bones() = imported.rig.bones();
  return [model = std::make_shared<const GltfModel>(
              GltfModel{std::move(document), imported.file, std::move(nodes),
                        std::move(bones_of_nodes), std::move(skeleton)})](uint64_t max_triangles) {
    return BodyReader(*model, max_triangles).Read();
  };
}

}  // namespace sinew
