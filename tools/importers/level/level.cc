#include "sinew/importers/level.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tools/importers/encoding.h"
#include "tools/importers/gltf/gltf.h"
#include "tools/importers/gltf/gltf_buffers.h"
#include "tools/importers/gltf/gltf_meshes.h"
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
    for (const PlacedNode& node : SceneNodes(fields_, nodes, scale)) {
      if (fields_.ok() && node.source.Member("mesh")) AddNode(node.source, node.frame);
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

  std::vector<Eigen::Affine3d> Instances(const Property& node, const Eigen::Affine3d& frame) {
    const std::optional<Property> instancing = node.Extension("EXT_mesh_gpu_instancing");
    if (!instancing) return {frame};
    const Property attributes = fields_.Required(*instancing, "attributes");
    const std::vector<double> moves = buffers_.ReadIfGiven(attributes, "TRANSLATION", 3);
    const std::vector<double> turns = buffers_.ReadIfGiven(attributes, "ROTATION", 4);
    const std::vector<double> scales = buffers_.ReadIfGiven(attributes, "SCALE", 3);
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
    if (!HasTriangles(fields_, primitive)) return;
    const std::vector<double> points =
        buffers_.ReadIfGiven(fields_.Required(primitive, "attributes"), "POSITION", 3);
    const std::vector<uint32_t> corners =
        ReadCorners(fields_, buffers_, primitive, points.size() / 3);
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
      for (const double x : (vertex - origin).eval())
        mesh.add_vertices(static_cast<float>(x) + 0);  // Never -0.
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
