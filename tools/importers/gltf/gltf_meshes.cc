#include "tools/importers/gltf/gltf_meshes.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "absl/strings/str_cat.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

enum PrimitiveMode : size_t { kTriangles = 4, kStrip = 5, kFan = 6 };

Eigen::Affine3d LocalFrame(const ModelNode& node) {
  if (node.matrix.empty()) return AffineOf(node.rest);
  Eigen::Affine3d frame;
  frame.matrix() = Eigen::Map<const Eigen::Matrix4d>(node.matrix.data());
  frame.makeAffine();
  return frame;
}

// Whether the default scene lists each node. With no scenes, it lists all.
std::vector<bool> ListedInScene(GltfFields& fields, size_t node_count) {
  const GltfFields::Property root = fields.Root();
  const std::span<const JsonValue> scenes = fields.List("scenes");
  std::vector<bool> listed(node_count, scenes.empty());
  if (scenes.empty()) return listed;
  const GltfFields::Property scene = root.Member("scene")
                                         ? fields.Follow(root, "scene", "scenes")
                                         : GltfFields::Property{scenes.data(), "scenes[0]"};
  for (const GltfFields::Property& node : fields.Required(scene, "nodes").Elements()) {
    if (const std::optional<size_t> i = fields.NodeIndex(node)) listed[*i] = true;
  }
  return listed;
}

}  // namespace

std::vector<PlacedNode> SceneNodes(GltfFields& fields, std::span<const ModelNode> nodes,
                                   double scale) {
  std::vector<PlacedNode> placed;
  const auto place = [&](size_t i, const Eigen::Affine3d& above) {
    placed.push_back({i, {&fields.List("nodes")[i], nodes[i].path}, above * LocalFrame(nodes[i])});
  };
  const std::vector<bool> listed = ListedInScene(fields, nodes.size());
  std::vector<std::vector<size_t>> children(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].parent) {
      children[*nodes[i].parent].push_back(i);
    } else if (listed[i]) {
      place(i, Eigen::Affine3d(Eigen::Scaling(scale, scale, scale)));
    }
  }
  for (size_t next = 0; next != placed.size();) {
    const size_t parent = next++;
    for (const size_t child : children[placed[parent].index]) place(child, placed[parent].frame);
  }
  return placed;
}

bool HasTriangles(GltfFields& fields, const GltfFields::Property& primitive) {
  const size_t mode = fields.Size(primitive, "mode", kTriangles);
  const GltfFields::Property attributes = fields.Required(primitive, "attributes");
  if (mode < kTriangles || !attributes.Member("POSITION")) return false;
  if (primitive.Extension("KHR_draco_mesh_compression") &&
      !fields.Follow(attributes, "POSITION", "accessors").Member("bufferView")) {
    fields.Fail(code::kWrongFormat, primitive,
                "it is compressed with Draco, which Sinew does not read; export the model "
                "uncompressed, or with meshopt");
  }
  return fields.ok();
}

std::vector<uint32_t> ReadCorners(GltfFields& fields, GltfBuffers& buffers,
                                  const GltfFields::Property& primitive, size_t vertex_count) {
  const size_t mode = fields.Size(primitive, "mode", kTriangles);
  std::vector<double> indices = buffers.ReadIfGiven(primitive, "indices", 1);
  if (!primitive.Member("indices")) {
    indices.resize(vertex_count);
    std::iota(indices.begin(), indices.end(), 0);
  }
  const auto stray = std::ranges::find_if_not(indices, [&](double index) {
    return index >= 0 && index < static_cast<double>(vertex_count);
  });
  if (stray != indices.end()) {
    fields.Refuse(code::kOutOfRange, primitive,
                  absl::StrCat("index ", *stray, " is not among its ", vertex_count, " vertices"));
  }
  if (mode > kFan || (mode == kTriangles && indices.size() % 3 != 0)) {
    fields.Refuse(
        code::kMalformed, primitive,
        absl::StrCat(indices.size(), " corners in mode ", mode, " do not make whole triangles"));
  }
  if (!fields.ok()) return {};

  std::vector<uint32_t> corners;
  for (size_t last = 2; last < indices.size(); last += mode == kTriangles ? 3 : 1) {
    const auto a = static_cast<uint32_t>(indices[mode == kFan ? 0 : last - 2]);
    const auto b = static_cast<uint32_t>(indices[last - 1]);
    const auto c = static_cast<uint32_t>(indices[last]);
    // Strips are joined by triangles that repeat a corner.
    if (a != b && b != c && c != a) corners.insert(corners.end(), {a, b, c});
  }
  return corners;
}

}  // namespace sinew
