#include "tools/exporter/costume.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "tools/exporter/joint_pose.h"
#include "tools/exporter/mesh_copier.h"
#include "tools/importers/fbx/fbx.h"
#include "tools/importers/gltf/gltf.h"
#include "tools/importers/gltf/gltf_meshes.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

std::map<std::string, size_t> BonesByName(std::span<const TakeJoint> joints) {
  std::map<std::string, size_t> bones;
  for (size_t i = 1; i < joints.size(); ++i) bones.emplace(joints[i].name, i);
  return bones;
}

// The scale that the rig was imported with: the median ratio of its bones' lengths to the model's.
double ImportScale(const v1::Rig& model, std::span<const TakeJoint> joints) {
  const std::map<std::string, size_t> bones = BonesByName(joints);
  std::vector<double> ratios;
  for (const v1::Bone& bone : model.bones()) {
    const auto joint = bones.find(bone.name());
    if (joint == bones.end()) continue;
    const double ratio = VectorOf(joints[joint->second].rest.translation).norm() /
                         VectorOf(bone.rest().translation()).norm();
    if (std::isnormal(ratio)) ratios.push_back(ratio);
  }
  std::ranges::sort(ratios);
  const double median = ratios.empty() ? 1 : ratios[ratios.size() / 2];
  return std::abs(median - 1) < 1e-6 ? 1 : median;
}

// Faults go to `fields_`.
class CostumeReader {
 public:
  CostumeReader(const GltfDocument& document, std::span<const ModelNode> nodes,
                const ImportedRig& model, std::span<const TakeJoint> joints, GlbWriter& glb)
      : nodes_(nodes),
        model_(model),
        bones_(BonesByName(joints)),
        scale_(ImportScale(model.rig, joints)),
        fields_(document.json, model.file),
        copier_(document, fields_, model.file, scale_, glb) {}

  absl::StatusOr<Costume> Read(ProblemList& warnings) && {
    for (const PlacedNode& node : SceneNodes(fields_, nodes_, 1)) {
      if (fields_.ok() && node.source.Member("mesh")) AddMesh(node);
    }
    if (!fields_.ok()) return fields_.status();
    const bool hangs_on_rig = std::ranges::any_of(
        costume_.parts, [](const Costume::Part& part) { return part.skin || !part.bone.empty(); });
    if (!costume_.parts.empty() && !hangs_on_rig) {
      return Refusal(code::kUnknownBone, PlaceInFile(model_.file),
                     "none of its meshes hangs on a bone of the rig; give the rig's own model");
    }
    warnings.insert(warnings.end(), copier_.warnings().begin(), copier_.warnings().end());
    return std::move(costume_);
  }

 private:
  // Empty unless the rig has it.
  std::string BoneOf(size_t node) const {
    const std::string& name = model_.bones_of_nodes[node];
    return bones_.contains(name) ? name : "";
  }

  void AddMesh(const PlacedNode& node) {
    const bool skinned = node.source.Member("skin").has_value();
    const std::optional<size_t> mesh =
        copier_.Mesh(fields_.Follow(node.source, "mesh", "meshes"), skinned);
    if (!mesh) return;
    Costume::Part part = {.node = {{"name", nodes_[node.index].name}, {"mesh", *mesh}}};
    if (skinned) {  // Its own transform has no effect.
      part.skin = SkinOf(fields_.Follow(node.source, "skin", "skins"));
    } else if (part.bone = BoneOf(node.index); part.bone.empty()) {
      costume_.parts[PartOf(node.index)].node["mesh"] = *mesh;
      return;
    }
    if (!BoneOf(node.index).empty()) part.node["name"] = BoneOf(node.index) + "_mesh";
    costume_.parts.push_back(std::move(part));
  }

  // Adds the node, which is no bone, and those between it and its bone.
  size_t PartOf(size_t node) {
    std::vector<size_t> chain;
    for (std::optional<size_t> at = node; at && BoneOf(*at).empty() && !parts_.contains(*at);
         at = nodes_[*at].parent) {
      chain.push_back(*at);
    }
    for (const size_t index : std::views::reverse(chain)) {
      const ModelNode& source = nodes_[index];
      const JointPose pose =
          PoseOf(scale_ * VectorOf(source.rest.translation()), RotationOf(source.rest.rotation()),
                 source.rest.has_scale() ? VectorOf(source.rest.scale()) : Eigen::Vector3d::Ones());
      Costume::Part part = {.node = {{"name", source.name},
                                     {"translation", pose.translation},
                                     {"rotation", pose.rotation},
                                     {"scale", pose.scale}}};
      if (source.parent) part.bone = BoneOf(*source.parent);
      if (source.parent && part.bone.empty()) part.parent = parts_.at(*source.parent);
      parts_[index] = costume_.parts.size();
      costume_.parts.push_back(std::move(part));
    }
    return parts_.at(node);
  }

  size_t SkinOf(const GltfFields::Property& source) {
    const auto [entry, is_new] = skins_.try_emplace(source.json, costume_.skins.size());
    if (!is_new) return entry->second;
    Costume::Skin skin;
    for (const GltfFields::Property& joint : fields_.Items(source, "joints")) {
      const size_t node = fields_.NodeIndex(joint).value_or(0);
      skin.bones.push_back(BoneOf(node));
      if (!skin.bones.back().empty()) continue;
      fields_.Fail(Refusal(
          code::kUnknownBone, PlaceInFile(model_.file),
          "the rig lacks its joint " + Quoted(nodes_[node].name) + "; give the rig's own model"));
    }
    skin.inverse_bind_matrices = copier_.InverseBindMatrices(source, skin.bones.size());
    costume_.skins.push_back(std::move(skin));
    return entry->second;
  }

  std::span<const ModelNode> nodes_;
  const ImportedRig& model_;
  const std::map<std::string, size_t> bones_;
  const double scale_;
  GltfFields fields_;
  MeshCopier copier_;
  Costume costume_;
  std::map<size_t, size_t> parts_;  // By node.
  std::map<const JsonValue*, size_t> skins_;
};

}  // namespace

absl::StatusOr<Costume> Costume::Read(const std::string& path, std::span<const TakeJoint> joints,
                                      GlbWriter& glb, ProblemList& warnings) {
  const absl::StatusOr<File> file = ReadAsGltf(path);
  if (!file.ok()) return file.status();
  const absl::StatusOr<GltfDocument> document = ParseGltf(*file);
  if (!document.ok()) return document.status();
  const absl::StatusOr<std::vector<ModelNode>> nodes = ReadGltfNodes(document->json, file->name);
  if (!nodes.ok()) return nodes.status();
  // For the names that the importer gives the nodes.
  const ImportOptions no_clips = {.clips = std::vector<std::string>()};
  ClipChoice choice(no_clips);
  BodyMeshReader unused;
  const absl::StatusOr<ImportedRig> model = ImportGltf(*document, file->name, choice, unused);
  if (!model.ok()) return model.status();

  GlbWriter draft = glb;
  absl::StatusOr<Costume> costume =
      CostumeReader(*document, *nodes, *model, joints, draft).Read(warnings);
  if (costume.ok()) glb = std::move(draft);
  return costume;
}

bool Costume::Dress(std::span<const TakeJoint> joints, size_t root, GlbWriter& glb) const {
  const std::map<std::string, size_t> bones = BonesByName(joints);
  const auto has = [&](const std::string& bone) { return bone.empty() || bones.contains(bone); };
  // A tick may have replaced the rig with another of the same name.
  const auto fits = [&](const Skin& skin) { return std::ranges::all_of(skin.bones, has); };
  if (!std::ranges::all_of(skins, fits) || !std::ranges::all_of(parts, has, &Part::bone))
    return false;

  std::vector<size_t> added_skins;
  for (const Skin& skin : skins) {
    std::vector<size_t> nodes;
    for (const std::string& bone : skin.bones) nodes.push_back(root + bones.at(bone));
    added_skins.push_back(glb.Add("skins", {{"name", joints[0].name},
                                            {"joints", nodes},
                                            {"inverseBindMatrices", skin.inverse_bind_matrices}}));
  }
  std::vector<size_t> added;
  for (const Part& part : parts) {
    GlbWriter::Json node = part.node;
    std::optional<size_t> parent = part.parent ? added[*part.parent] : root;
    if (!part.bone.empty()) parent = root + bones.at(part.bone);
    if (part.skin) {
      node["skin"] = added_skins[*part.skin];
      parent.reset();
    }
    added.push_back(glb.AddNode(std::move(node), parent));
  }
  return !skins.empty();
}

}  // namespace sinew
