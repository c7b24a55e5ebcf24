#include "sinew/importers/level.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/importers/encoding.h"
#include "tools/importers/gltf/gltf.h"
#include "tools/importers/gltf/gltf_buffers.h"
#include "tools/importers/refusal.h"
#include "tools/importers/rest_skeleton.h"
#include "tools/importers/units.h"

namespace sinew {
namespace {

class LevelReader {
 public:
  LevelReader(const JsonValue& document, const std::string& file, std::string_view binary,
              const LevelLimits& limits)
      : fields_(document, file),
        buffers_(fields_, file, binary, limits.unpacked_bytes),
        file_(file),
        limits_(limits) {}

  absl::StatusOr<ImportedLevel> Read(std::span<const ModelNode> nodes, double scale) && {
    std::vector<std::vector<size_t>> children(nodes.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].parent) children[*nodes[i].parent].push_back(i);
    }
    std::vector<std::pair<size_t, Eigen::Affine3d>> queue;
    for (const size_t top : TopNodes(nodes))
      queue.emplace_back(top, Eigen::Scaling(scale, scale, scale));
    for (size_t next = 0; next < queue.size() && fields_.ok(); ++next) {
      const size_t i = queue[next].first;
      const Property node{&fields_.List("nodes")[i], nodes[i].path};
      const Eigen::Affine3d frame = queue[next].second * LocalFrame(nodes[i]);
      if (node.Member("mesh")) AddNode(node, frame);
      for (const size_t child : children[i]) queue.emplace_back(child, frame);
    }
    if (triangles_.empty()) {
      fields_.Fail(code::kMissing, fields_.Root(),
                   "its scene has no triangles to stand on; export the level with its meshes");
    }
    if (!fields_.ok()) return fields_.status();

    ImportedLevel level;
    *level.ground.add_meshes() = ToMesh();
    if (skinned_ > 0) {
      level.warnings.push_back(WarningAt(
          code::kLeftOut, PlaceInFile(file_),
          absl::StrCat(skinned_, " skinned meshes are not ground; unbind any that should be")));
    }
    return level;
  }

 private:
  using Property = GltfFields::Property;

  enum Mode : size_t { kTriangles = 4, kStrip = 5, kFan = 6 };

  static Eigen::Affine3d LocalFrame(const ModelNode& node) {
    if (node.matrix.empty()) return AffineOf(node.rest);
    Eigen::Affine3d frame;
    frame.matrix() = Eigen::Map<const Eigen::Matrix4d>(node.matrix.data());
    frame.makeAffine();
    return frame;
  }

  std::vector<size_t> TopNodes(std::span<const ModelNode> nodes) {
    const Property root = fields_.Root();
    const std::span<const JsonValue> scenes = fields_.List("scenes");
    std::vector<bool> shown(nodes.size(), scenes.empty());
    if (!scenes.empty()) {
      const Property scene = root.Member("scene") ? fields_.Follow(root, "scene", "scenes")
                                                  : Property{scenes.data(), "scenes[0]"};
      for (const Property& node : fields_.Required(scene, "nodes").Elements()) {
        if (const std::optional<size_t> i = fields_.NodeIndex(node)) shown[*i] = true;
      }
    }
    std::vector<size_t> tops;
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (shown[i] && !nodes[i].parent) tops.push_back(i);
    }
    return tops;
  }

  std::vector<double> ReadAccessor(const Property& owner, const std::string& key, size_t width) {
    if (!owner.Member(key)) return {};
    return buffers_.Read(fields_.Follow(owner, key, "accessors"), width);
  }

  std::vector<Eigen::Affine3d> Instances(const Property& node, const Eigen::Affine3d& frame) {
    const std::optional<Property> instancing = node.Extension("EXT_mesh_gpu_instancing");
    if (!instancing) return {frame};
    const Property attributes = fields_.Required(*instancing, "attributes");
    const std::vector<double> moves = ReadAccessor(attributes, "TRANSLATION", 3);
    const std::vector<double> turns = ReadAccessor(attributes, "ROTATION", 4);
    const std::vector<double> scales = ReadAccessor(attributes, "SCALE", 3);
    const size_t count = std::max({moves.size() / 3, turns.size() / 4, scales.size() / 3});
    for (const size_t size : {moves.size() / 3, turns.size() / 4, scales.size() / 3}) {
      if (size == 0 || size == count) continue;
      fields_.Fail(code::kConflict, attributes, "their counts differ; export the level again");
    }
    if (!Fits(attributes, count, limits_.triangles, "triangles")) return {};

    std::vector<Eigen::Affine3d> frames(count, frame);
    for (size_t i = 0; i < count; ++i) {
      if (!moves.empty()) frames[i].translate(Eigen::Vector3d(&moves[3 * i]));
      if (!turns.empty()) frames[i].rotate(Eigen::Quaterniond(&turns[4 * i]).normalized());
      if (!scales.empty()) frames[i].scale(Eigen::Vector3d(&scales[3 * i]));
    }
    return frames;
  }

  void AddNode(const Property& node, const Eigen::Affine3d& frame) {
    if (node.Member("skin")) {
      ++skinned_;
      return;
    }
    const Property primitives =
        fields_.Required(fields_.Follow(node, "mesh", "meshes"), "primitives");
    const std::vector<Eigen::Affine3d> frames = Instances(node, frame);
    for (size_t i = 0; i < primitives.json->items.size() && fields_.ok(); ++i) {
      const Property primitive{&primitives.json->items[i],
                               absl::StrCat(primitives.path, "[", i, "]")};
      if (Fits(primitive, ++primitives_, limits_.triangles, "primitives"))
        AddPrimitive(primitive, frames);
    }
  }

  void AddPrimitive(const Property& primitive, std::span<const Eigen::Affine3d> frames) {
    const size_t mode = fields_.Size(primitive, "mode", kTriangles);
    const Property attributes = fields_.Required(primitive, "attributes");
    if (mode < kTriangles || !attributes.Member("POSITION")) return;  // Points and lines.
    if (primitive.Extension("KHR_draco_mesh_compression") &&
        !fields_.Follow(attributes, "POSITION", "accessors").Member("bufferView")) {
      return fields_.Fail(
          code::kWrongFormat, primitive,
          "it is compressed with Draco, which Sinew does not read; export the level "
          "uncompressed, or with meshopt");
    }
    const std::vector<double> points = ReadAccessor(attributes, "POSITION", 3);
    const std::vector<uint32_t> corners = Corners(primitive, mode, points.size() / 3);
    if (corners.empty()) return;
    for (const Eigen::Affine3d& frame : frames) {
      const size_t first = vertices_.size();
      if (!Fits(primitive, first + points.size() / 3, limits_.vertices, "vertices") ||
          !Fits(primitive, (triangles_.size() + corners.size()) / 3, limits_.triangles,
                "triangles")) {
        return;
      }
      for (const uint32_t corner : corners) triangles_.push_back(first + corner);
      for (size_t i = 0; i < points.size(); i += 3) {
        vertices_.push_back(frame * Eigen::Vector3d(&points[i]));
        if (vertices_.back().norm() < 1e15) continue;
        return fields_.Fail(code::kNotFinite, primitive,
                            absl::StrCat("vertex ", i / 3,
                                         " is not a number, or is past 1e15 where "
                                         "its node puts it; mend the mesh"));
      }
    }
  }

  // Three for each triangle.
  std::vector<uint32_t> Corners(const Property& primitive, size_t mode, size_t vertex_count) {
    std::vector<double> indices = ReadAccessor(primitive, "indices", 1);
    if (!primitive.Member("indices")) {
      indices.resize(vertex_count);
      std::iota(indices.begin(), indices.end(), 0);
    }
    const auto stray = std::ranges::find_if_not(indices, [&](double index) {
      return index >= 0 && index < static_cast<double>(vertex_count);
    });
    if (stray != indices.end()) {
      fields_.Fail(code::kOutOfRange, primitive,
                   absl::StrCat("index ", *stray, " is not among its ", vertex_count,
                                " vertices; export the level again"));
    }
    if (mode > kFan || (mode == kTriangles && indices.size() % 3 != 0)) {
      fields_.Fail(code::kMalformed, primitive,
                   absl::StrCat(indices.size(), " corners in mode ", mode,
                                " do not make whole triangles; export the level again"));
    }
    if (!fields_.ok()) return {};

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

  bool Fits(const Property& property, size_t count, size_t limit, const char* what) {
    if (count > limit) {
      fields_.Fail(code::kLimitExceeded, property,
                   absl::StrCat("the level is over the limit of ", limit, " ", what,
                                "; export a simpler collision mesh"));
    }
    return fields_.ok();
  }

  v1::Ground::Mesh ToMesh() const {
    // Floats are exact enough near an origin, and a level near the world's keeps that one.
    constexpr double kOriginStep = 1024;
    Eigen::AlignedBox3d box;
    for (const Eigen::Vector3d& vertex : vertices_) box.extend(vertex);
    const Eigen::Vector3d origin = (box.center() / kOriginStep).array().round() * kOriginStep;

    v1::Ground::Mesh mesh;
    mesh.set_name(StemOf(file_));
    if (!origin.isZero()) *mesh.mutable_origin() = MessageOf(origin);
    for (const Eigen::Vector3d& vertex : vertices_) {
      for (const double x : (vertex - origin).eval()) mesh.add_vertices(static_cast<float>(x));
    }
    mesh.mutable_triangles()->Add(triangles_.begin(), triangles_.end());
    return mesh;
  }

  GltfFields fields_;
  GltfBuffers buffers_;
  const std::string& file_;
  const LevelLimits& limits_;
  std::vector<Eigen::Vector3d> vertices_;
  std::vector<uint32_t> triangles_;
  size_t primitives_ = 0;
  size_t skinned_ = 0;
};

}  // namespace

absl::StatusOr<ImportedLevel> ImportLevel(const File& file, double scale,
                                          const LevelLimits& limits) {
  if (absl::Status status = CheckImportScale(scale, file.name); !status.ok()) return status;
  const std::string_view start = SkipLeadingSpace(file.bytes);
  if (!IsGlb(file) && !HasUtf16Mark(start) && !start.empty() && start[0] != '{') {
    return Refusal(code::kWrongFormat, PlaceInFile(file.name),
                   "it is neither glTF nor GLB; export the level as one of those");
  }
  const absl::StatusOr<GltfDocument> document = ParseGltf(file);
  if (!document.ok()) return document.status();
  const absl::StatusOr<std::vector<ModelNode>> nodes = ReadGltfNodes(document->json, file.name);
  if (!nodes.ok()) return nodes.status();
  return LevelReader(document->json, file.name, document->binary, limits).Read(*nodes, scale);
}

}  // namespace sinew
