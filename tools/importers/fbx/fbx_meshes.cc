#include "tools/importers/fbx/fbx_meshes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace sinew {
namespace {

class FbxMeshWriter {
 public:
  using Json = GlbWriter::Json;

  FbxMeshWriter(const aiScene& scene, const FbxSkeleton& skeleton, GlbWriter& glb)
      : scene_(scene), skeleton_(skeleton), glb_(glb) {}

  // assimp makes a mesh of each material's faces. They become the primitives of one.
  void WriteNode(size_t index) {
    const FbxNode& node = skeleton_.nodes()[index];
    Skin skin;
    Json primitives;
    for (const unsigned part : std::span(node.source->mMeshes, node.source->mNumMeshes)) {
      const aiMesh& mesh = *scene_.mMeshes[part];
      if ((mesh.mPrimitiveTypes & aiPrimitiveType_TRIANGLE) == 0) continue;
      std::vector<Vertex> vertices = Vertices(node, mesh);
      Weigh(node, mesh, skin, vertices);
      Json primitive = Primitive(mesh, vertices, !skin.joints.empty());
      if (!primitive.is_null()) primitives.push_back(std::move(primitive));
    }
    if (primitives.empty()) return;
    const size_t mesh = glb_.Add("meshes", {{"name", node.name}, {"primitives", primitives}});
    glb_.json()["nodes"][index]["mesh"] = mesh;
    if (skin.joints.empty()) return;
    const size_t matrices = glb_.AddFloats(skin.inverse_binds, 16);
    const size_t added = glb_.Add(
        "skins", {{"name", node.name}, {"joints", skin.joints}, {"inverseBindMatrices", matrices}});
    glb_.json()["nodes"][index]["skin"] = added;
  }

 private:
  struct Skin {
    std::vector<size_t> joints;
    std::vector<float> inverse_binds;
  };

  struct Vertex {
    std::array<float, 3> position{};
    std::array<float, 3> normal{};
    std::array<float, 2> uv{};
    std::array<uint16_t, 4> joints{};
    std::array<float, 4> weights{};  // The heaviest first.

    bool operator==(const Vertex&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const Vertex& v) {
      return Hash::combine(std::move(hash), v.position, v.normal, v.uv);
    }
  };

  static std::vector<Vertex> Vertices(const FbxNode& node, const aiMesh& mesh) {
    const Eigen::Affine3d placed = Eigen::Scaling(node.metres_per_unit) * node.geometry;
    const Eigen::Matrix3d turned = node.geometry.linear().inverse().transpose();
    const auto vector = [](const aiVector3D& v) { return Eigen::Vector3d(v.x, v.y, v.z); };
    std::vector<Vertex> vertices(mesh.mNumVertices);
    for (size_t i = 0; i < vertices.size(); ++i) {
      Vertex& vertex = vertices[i];
      Eigen::Vector3f::Map(vertex.position.data()) =
          (placed * vector(mesh.mVertices[i])).cast<float>();
      if (mesh.HasNormals()) {
        const Eigen::Vector3d normal = (turned * vector(mesh.mNormals[i])).normalized();
        Eigen::Vector3f::Map(vertex.normal.data()) =
            (normal.norm() > 0.5 ? normal : Eigen::Vector3d::UnitY()).cast<float>();
      }
      if (mesh.HasTextureCoords(0)) {  // glTF counts down from the top.
        vertex.uv = {mesh.mTextureCoords[0][i].x, 1 - mesh.mTextureCoords[0][i].y};
      }
    }
    return vertices;
  }

  void Weigh(const FbxNode& node, const aiMesh& mesh, Skin& skin,
             std::span<Vertex> vertices) const {
    for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
      const std::optional<size_t> joint = skeleton_.Find(bone->mName);
      if (!joint) continue;
      const auto slot =
          static_cast<size_t>(std::ranges::find(skin.joints, *joint) - skin.joints.begin());
      if (slot == skin.joints.size()) {
        skin.joints.push_back(*joint);
        const Eigen::Affine3d bind = skeleton_.InverseBind(node, skeleton_.nodes()[*joint], *bone);
        for (const double x : bind.matrix().reshaped()) {
          skin.inverse_binds.push_back(static_cast<float>(x) + 0);
        }
      }
      for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
        if (weight.mVertexId >= vertices.size()) continue;
        KeepIfHeavy(static_cast<uint16_t>(slot), weight.mWeight, vertices[weight.mVertexId]);
      }
    }
    // glTF has no vertex without a joint, so the first takes those.
    for (Vertex& vertex : vertices) {
      if (vertex.weights[0] == 0) vertex.weights[0] = 1;
      const float total =
          vertex.weights[0] + vertex.weights[1] + vertex.weights[2] + vertex.weights[3];
      for (float& weight : vertex.weights) weight /= total;
    }
  }

  static void KeepIfHeavy(uint16_t joint, float weight, Vertex& vertex) {
    for (size_t i = 0; i < vertex.weights.size(); ++i) {
      if (!(weight > vertex.weights[i])) continue;
      std::swap(weight, vertex.weights[i]);
      std::swap(joint, vertex.joints[i]);
    }
  }

  // assimp gives each corner of each face a vertex, so equal ones are merged here. Null if no
  // triangle is left.
  Json Primitive(const aiMesh& mesh, std::span<const Vertex> vertices, bool skinned) {
    absl::flat_hash_map<Vertex, uint32_t> indices;
    std::vector<const Vertex*> unique;
    std::vector<uint32_t> corners;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      for (const unsigned corner : std::span(face.mIndices, 3)) {
        const auto [entry, is_new] = indices.try_emplace(vertices[corner], unique.size());
        if (is_new) unique.push_back(&vertices[corner]);
        corners.push_back(entry->second);
      }
    }
    if (corners.empty()) return nullptr;
    const auto column =
        [&]<typename Number, size_t kWidth>(std::array<Number, kWidth> Vertex::* part) {
          std::vector<Number> numbers;
          for (const Vertex* vertex : unique) {
            numbers.insert(numbers.end(), (vertex->*part).begin(), (vertex->*part).end());
          }
          return numbers;
        };
    Json attributes;
    attributes["POSITION"] = glb_.AddAttribute(column(&Vertex::position), 3);
    if (mesh.HasNormals()) attributes["NORMAL"] = glb_.AddAttribute(column(&Vertex::normal), 3);
    if (mesh.HasTextureCoords(0))
      attributes["TEXCOORD_0"] = glb_.AddAttribute(column(&Vertex::uv), 2);
    if (skinned) {
      attributes["JOINTS_0"] = glb_.AddJoints(column(&Vertex::joints));
      attributes["WEIGHTS_0"] = glb_.AddAttribute(column(&Vertex::weights), 4);
    }
    const size_t triangles = glb_.AddIndices(corners);
    return {{"attributes", attributes}, {"indices", triangles}, {"material", Material(mesh)}};
  }

  size_t Material(const aiMesh& mesh) {
    const auto [entry, is_new] =
        materials_.try_emplace({mesh.mMaterialIndex, mesh.HasTextureCoords(0)});
    if (!is_new) return entry->second;
    const aiMaterial& material = *scene_.mMaterials[mesh.mMaterialIndex];
    Json surface = {{"metallicFactor", 0}};
    aiColor4D colour(1, 1, 1, 1);
    if (const auto texture = mesh.HasTextureCoords(0) ? Texture(material) : std::nullopt) {
      surface["baseColorTexture"]["index"] = *texture;
    } else if (aiGetMaterialColor(&material, AI_MATKEY_COLOR_DIFFUSE, &colour) == AI_SUCCESS) {
      const auto share = [](float x) { return x > 0 ? std::min(x, 1.0F) : 0; };
      surface["baseColorFactor"] = {share(colour.r), share(colour.g), share(colour.b), 1};
    }
    return entry->second = glb_.Add("materials", {{"name", material.GetName().C_Str()},
                                                  {"doubleSided", true},
                                                  {"pbrMetallicRoughness", surface}});
  }

  std::optional<size_t> Texture(const aiMaterial& material) {
    aiString path;
    if (material.GetTexture(aiTextureType_DIFFUSE, 0, &path) != AI_SUCCESS) return std::nullopt;
    const aiTexture* embedded = scene_.GetEmbeddedTexture(path.C_Str());
    // With a height of 0, it is an image file of `mWidth` bytes.
    if (embedded == nullptr || embedded->mHeight != 0) return std::nullopt;
    const auto [entry, is_new] = textures_.try_emplace(embedded);
    if (!is_new) return entry->second;
    const std::optional<size_t> image =
        glb_.AddImage({reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth});
    if (image) entry->second = glb_.Add("textures", {{"source", *image}});
    return entry->second;
  }

  const aiScene& scene_;
  const FbxSkeleton& skeleton_;
  GlbWriter& glb_;
  std::map<std::pair<unsigned, bool>, size_t> materials_;  // By assimp's, and having coordinates.
  std::map<const aiTexture*, std::optional<size_t>> textures_;
};

}  // namespace

void WriteFbxMeshes(const aiScene& scene, const FbxSkeleton& skeleton, GlbWriter& glb) {
  FbxMeshWriter writer(scene, skeleton, glb);
  for (size_t node = 0; node < skeleton.nodes().size(); ++node) writer.WriteNode(node);
}

}  // namespace sinew
