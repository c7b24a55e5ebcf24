#include "tests/tools/mesh_hitboxes/doll.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using nlohmann::json;

constexpr uint16_t kSides = 12;

// Round both rims in turn.
std::vector<Eigen::Vector3d> PointsOf(const Tube& tube) {
  const Eigen::Vector3d way = (tube.to - tube.from).normalized();
  std::vector<Eigen::Vector3d> points;
  for (int i = 0; i < kSides; ++i) {
    const Eigen::Vector3d out = Turn(360.0 * i / kSides, way) * way.unitOrthogonal() * tube.radius;
    points.insert(points.end(), {tube.from + out, tube.to + out});
  }
  return points;
}

std::vector<uint16_t> TubeCorners() {
  std::vector<uint16_t> corners;
  for (int i = 0; i < 2 * kSides; ++i) {
    for (const int corner : {i, i + 1, i + 2, i % 2, i, i + 2}) {  // The wall, and an end.
      corners.push_back(static_cast<uint16_t>(corner % (2 * kSides)));
    }
  }
  return corners;
}

class GltfWriter {
 public:
  // Returns the accessor's index. An element takes `stride` of `numbers`.
  template <typename T>
  size_t Add(const std::vector<T>& numbers, int component_type, const char* type, size_t stride,
             bool packed = false) {
    const size_t count = numbers.size() / stride;
    const size_t bytes = stride * sizeof(T);
    std::string data(reinterpret_cast<const char*>(numbers.data()), count * bytes);
    if (packed) {
      data.resize(meshopt_encodeVertexBufferBound(count, bytes));
      data.resize(meshopt_encodeVertexBuffer(reinterpret_cast<unsigned char*>(data.data()),
                                             data.size(), numbers.data(), count, bytes));
    }
    json view = {{"buffer", 0},
                 {"byteOffset", buffer_.size()},
                 {"byteLength", data.size()},
                 {"byteStride", bytes}};
    if (packed) {
      json meshopt = view;
      meshopt["mode"] = "ATTRIBUTES";
      meshopt["count"] = count;
      view["extensions"]["EXT_meshopt_compression"] = meshopt;
    }
    buffer_ += data;
    gltf["bufferViews"].push_back(view);
    gltf["accessors"].push_back({{"bufferView", gltf["accessors"].size()},
                                 {"componentType", component_type},
                                 {"count", count},
                                 {"type", type}});
    return gltf["accessors"].size() - 1;
  }

  json Finish() {
    gltf["asset"]["version"] = "2.0";
    gltf["buffers"][0] = {
        {"byteLength", buffer_.size()},
        {"uri", "data:application/octet-stream;base64," + absl::Base64Escape(buffer_)}};
    return gltf;
  }

  json gltf = {{"accessors", json::array()}, {"meshes", json::array()}};

 private:
  std::string buffer_;
};

template <typename T>
std::vector<T> Coordinates(const Tube& tube, const Eigen::Affine3d& into) {
  std::vector<T> numbers;
  for (const Eigen::Vector3d& point : PointsOf(tube)) {
    for (const double x : (into * point).eval()) numbers.push_back(static_cast<T>(x));
    numbers.push_back(0);
  }
  return numbers;
}

}  // namespace

Doll::Doll(const v1::Rig& skeleton) : rig(skeleton) {
  const Oracle rest(rig);
  const auto at = [&](const std::string& role) { return rest.Position(rig.roles().at(role)); };
  const Eigen::Vector3d trunk = at("head") - at("hips");
  const auto add = [&](const std::string& role, const Eigen::Vector3d& from,
                       const Eigen::Vector3d& to, double radius) {
    tubes.push_back({rig.roles().at(role), from, to, radius * trunk.norm()});
  };
  add("head", at("head"), at("head") + 0.7 * trunk, 0.35);
  add("neck", at("neck"), at("head"), 0.12);
  add("upperChest", at("upperChest"), at("neck"), 0.3);
  add("chest", at("chest"), at("upperChest"), 0.36);
  add("spine", at("spine"), at("chest"), 0.4);
  add("hips", at("hips") - 0.2 * trunk, at("spine"), 0.35);
  for (const std::string side : {"left", "right"}) {
    add(side + "UpperArm", at(side + "UpperArm"), at(side + "LowerArm"), 0.14);
    add(side + "LowerArm", at(side + "LowerArm"), at(side + "Hand"), 0.12);
    add(side + "Hand", at(side + "Hand"), 1.7 * at(side + "Hand") - 0.7 * at(side + "LowerArm"),
        0.1);
    add(side + "UpperLeg", at(side + "UpperLeg"), at(side + "LowerLeg"), 0.15);
    add(side + "LowerLeg", at(side + "LowerLeg"), at(side + "Foot"), 0.12);
    add(side + "Foot", at(side + "Foot"), at(side + "Foot") - 0.13 * trunk, 0.14);
  }
}

json Doll::Gltf() const {
  const Oracle rest(rig);
  const auto bones = static_cast<size_t>(rig.bones_size());
  const auto index_of = [&](const std::string& name) {
    return static_cast<size_t>(std::ranges::find(rig.bones(), name, &v1::Bone::name) -
                               rig.bones().begin());
  };
  GltfWriter writer;
  json& nodes = writer.gltf["nodes"];
  for (const v1::Bone& bone : rig.bones()) {
    if (!bone.parent().empty()) nodes[index_of(bone.parent())]["children"].push_back(nodes.size());
    const Eigen::Matrix4d local = ToEigen(bone.rest()).matrix();
    nodes.push_back(
        {{"name", bone.name()}, {"matrix", std::vector(local.data(), local.data() + 16)}});
  }

  const Eigen::Affine3d quantise(
      Eigen::Scaling(packed ? 1e4 : 1, packed ? 1e4 : 1, packed ? 1e4 : 1));
  for (size_t skin = 0; skin < 2; ++skin) {
    std::vector<float> matrices;
    for (size_t i = 0; i < bones; ++i) {
      const size_t bone = skin == 0 ? i : bones - 1 - i;
      writer.gltf["skins"][skin]["joints"].push_back(bone);
      const Eigen::Matrix4f bind = (quantise * rest.World(rig.bones(static_cast<int>(bone)).name()))
                                       .inverse()
                                       .matrix()
                                       .cast<float>();
      matrices.insert(matrices.end(), bind.data(), bind.data() + 16);
    }
    const size_t accessor = writer.Add(matrices, 5126, "MAT4", 16);
    writer.gltf["skins"][skin]["inverseBindMatrices"] = accessor;
  }

  const size_t corners = writer.Add(TubeCorners(), 5123, "SCALAR", 1);
  for (size_t i = 0; i < tubes.size(); ++i) {
    const Tube& tube = tubes[i];
    const size_t bone = index_of(tube.bone);
    json attributes;
    json node = {{"mesh", i}};
    if (tube.rigid) {
      attributes["POSITION"] =
          writer.Add(Coordinates<float>(tube, rest.World(tube.bone).inverse()), 5126, "VEC3", 4);
      nodes[bone]["children"].push_back(nodes.size());
    } else {
      node["skin"] = i % 2;
      attributes["POSITION"] =
          packed ? writer.Add(Coordinates<int16_t>(tube, quantise), 5122, "VEC3", 4, true)
                 : writer.Add(Coordinates<float>(tube, quantise), 5126, "VEC3", 4);
      const auto joint = static_cast<uint8_t>(i % 2 == 0 ? bone : bones - 1 - bone);
      attributes["JOINTS_0"] = writer.Add(std::vector(8 * kSides, joint), 5121, "VEC4", 4, packed);
      const size_t weights =
          writer.Add(std::vector<uint8_t>(8 * kSides, 64), 5121, "VEC4", 4, packed);
      writer.gltf["accessors"][weights]["normalized"] = true;
      attributes["WEIGHTS_0"] = weights;
    }
    writer.gltf["meshes"][i]["primitives"][0] = {{"attributes", attributes}, {"indices", corners}};
    nodes.push_back(node);
  }
  return writer.Finish();
}

SkinnedMesh Doll::Mesh() const {
  const Oracle rest(rig);
  const std::vector<uint16_t> corners = TubeCorners();
  SkinnedMesh mesh;
  for (const Tube& tube : tubes) {
    const size_t first = mesh.vertices.size();
    for (size_t i = 0; i < corners.size(); i += 3) {
      mesh.triangles.push_back(
          {first + corners[i], first + corners[i + 1], first + corners[i + 2]});
    }
    for (const Eigen::Vector3d& point : PointsOf(tube)) {
      mesh.vertices.push_back({point, {{mesh.joints.size(), 1}}});
    }
    mesh.joints.push_back({tube.bone, rest.World(tube.bone).inverse()});
  }
  return mesh;
}

}  // namespace sinew::test
