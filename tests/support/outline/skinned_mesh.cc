#include "tests/support/outline/skinned_mesh.h"

#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

template <typename T>
T NumberAt(const std::string& bytes, size_t offset) {
  T value;
  std::memcpy(&value, &bytes.at(offset), sizeof(T));
  return value;
}

class PlainGltf {
 public:
  explicit PlainGltf(const std::filesystem::path& path) : buffer_(Contents(path)) {
    if (buffer_.starts_with("glTF")) {
      const size_t length = NumberAt<uint32_t>(buffer_, 12);
      json = nlohmann::json::parse(buffer_.substr(20, length));
      buffer_.erase(0, 28 + length);
    } else {
      json = nlohmann::json::parse(buffer_);
      buffer_ = Contents(path.parent_path() / json["buffers"][0]["uri"].get<std::string>());
    }
  }

  std::vector<double> Read(size_t index, size_t width) const {
    const nlohmann::json& accessor = json["accessors"][index];
    const nlohmann::json& view = json["bufferViews"][accessor["bufferView"].get<size_t>()];
    const int type = accessor["componentType"];
    const size_t size = type == 5121 ? 1 : type == 5123 ? 2 : 4;
    const size_t start = view.value("byteOffset", 0U) + accessor.value("byteOffset", 0U);
    const size_t stride = view.value("byteStride", size * width);
    std::vector<double> numbers(accessor["count"].get<size_t>() * width);
    for (size_t i = 0; i < numbers.size(); ++i) {
      const size_t at = start + i / width * stride + i % width * size;
      if (type == 5121) numbers[i] = NumberAt<uint8_t>(buffer_, at);
      if (type == 5123) numbers[i] = NumberAt<uint16_t>(buffer_, at);
      if (type == 5125) numbers[i] = NumberAt<uint32_t>(buffer_, at);
      if (type == 5126) numbers[i] = NumberAt<float>(buffer_, at);
    }
    return numbers;
  }

  nlohmann::json json;

 private:
  std::string buffer_;
};

void AddPrimitive(const PlainGltf& gltf, const nlohmann::json& primitive, size_t first_joint,
                  SkinnedMesh& mesh) {
  const nlohmann::json& attributes = primitive["attributes"];
  const std::vector<double> points = gltf.Read(attributes["POSITION"], 3);
  const std::vector<double> joints = gltf.Read(attributes["JOINTS_0"], 4);
  const std::vector<double> weights = gltf.Read(attributes["WEIGHTS_0"], 4);
  const std::vector<double> corners = gltf.Read(primitive["indices"], 1);
  const auto corner = [&](size_t i) {
    return mesh.vertices.size() + static_cast<size_t>(corners[i]);
  };
  for (size_t i = 0; i < corners.size(); i += 3) {
    mesh.triangles.push_back({corner(i), corner(i + 1), corner(i + 2)});
  }
  for (size_t v = 0; v < points.size() / 3; ++v) {
    SkinnedMesh::Vertex& vertex = mesh.vertices.emplace_back();
    vertex.point = Eigen::Vector3d(&points[3 * v]);
    const double total = Eigen::Vector4d(&weights[4 * v]).sum();
    for (size_t i = 4 * v; i < 4 * v + 4; ++i) {
      if (weights[i] == 0) continue;
      vertex.weights.emplace_back(first_joint + static_cast<size_t>(joints[i]), weights[i] / total);
    }
  }
}

}  // namespace

std::vector<Eigen::Vector3d> SkinnedMesh::Points(const Oracle& pose) const {
  std::vector<Eigen::Affine3d> matrices;
  for (const Joint& joint : joints) matrices.push_back(pose.World(joint.bone) * joint.mesh_to_bone);
  std::vector<Eigen::Vector3d> points;
  for (const Vertex& vertex : vertices) {
    Eigen::Vector3d& point = points.emplace_back(0, 0, 0);
    for (const auto& [joint, weight] : vertex.weights) {
      point += weight * (matrices[joint] * vertex.point);
    }
  }
  return points;
}

SkinnedMesh ReadSkinnedMesh(const std::filesystem::path& path) {
  const PlainGltf gltf(path);
  const nlohmann::json& nodes = gltf.json["nodes"];
  SkinnedMesh mesh;
  for (const nlohmann::json& node : nodes) {
    if (!node.contains("skin")) continue;
    const nlohmann::json& skin = gltf.json["skins"][node["skin"].get<size_t>()];
    const std::vector<double> matrices = gltf.Read(skin["inverseBindMatrices"], 16);
    const size_t first = mesh.joints.size();
    for (const size_t joint : skin["joints"]) {
      const Eigen::Matrix4d matrix(&matrices[16 * (mesh.joints.size() - first)]);
      mesh.joints.push_back({nodes[joint]["name"].get<std::string>(), Eigen::Affine3d(matrix)});
    }
    for (const auto& primitive : gltf.json["meshes"][node["mesh"].get<size_t>()]["primitives"]) {
      AddPrimitive(gltf, primitive, first, mesh);
    }
  }
  return mesh;
}

}  // namespace sinew::test
