// One node for each of an FBX's models, from assimp's scene.
//
// A model's transform is its translation T, rotation R and scale S, among fixed offsets and pivots:
//
//   T * Roff * Rp * Rpre * R * Rpost^-1 * Rp^-1 * Soff * Sp * S * Sp^-1
//
// If a model has any of those, assimp gives each factor a helper node above it. The product is
// again a translation, a rotation and a scale, so here they are folded back into one.
#pragma once

#include <assimp/scene.h>

#include <Eigen/Geometry>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/importers/fbx/fbx_outline.h"
#include "tools/importers/gltf/glb_writer.h"

namespace sinew {

// assimp works in floats, so a scale of 1 comes back from its matrices this far off.
inline constexpr double kFbxScaleNoise = 2e-6;

struct FbxTransform {
  Eigen::Affine3d Matrix() const;
  bool IsFinite() const;
  // The same transform, with the signs of `like` on its scale if a half turn can make up for that.
  FbxTransform WithSignsOf(const Eigen::Vector3d& like) const;

  Eigen::Vector3d translation = Eigen::Vector3d::Zero();
  Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
  Eigen::Vector3d scale = Eigen::Vector3d::Ones();
};

struct FbxPivots {
  // `own` is T, R and S.
  FbxTransform Fold(const FbxTransform& own) const;
  // Whether the model's origin swings as it turns.
  bool OffCentre() const;

  Eigen::Vector3d rotation_offset = Eigen::Vector3d::Zero();
  Eigen::Vector3d rotation_pivot = Eigen::Vector3d::Zero();
  Eigen::Vector3d scaling_offset = Eigen::Vector3d::Zero();
  Eigen::Vector3d scaling_pivot = Eigen::Vector3d::Zero();
  Eigen::Quaterniond pre_rotation = Eigen::Quaterniond::Identity();
  Eigen::Quaterniond post_rotation_inverse = Eigen::Quaterniond::Identity();
};

struct FbxNode {
  std::string name;
  size_t model = 0;
  std::optional<size_t> parent;
  const aiNode* source = nullptr;
  bool is_joint = false;
  bool ignores_parent_scale = false;  // Maya's "segment scale compensate".
  FbxTransform own;                   // T, R and S, as the file was saved.
  FbxPivots pivots;
  Eigen::Affine3d geometry = Eigen::Affine3d::Identity();  // It moves the meshes, and no child.
  double metres_per_unit = 1;                              // Of the lengths in the node's space.
  FbxTransform rest;                                       // As the GLB has it.
};

// What a name in assimp's scene stands for.
struct FbxName {
  std::optional<size_t> model;
  std::string_view factor;  // Such as "PreRotation", if it is a helper node.
};
FbxName ReadFbxName(const aiString& name);

// The part of a scale that is the same on every axis, and so is all that a child bone can undo: the
// middle one of its three sizes, or 1 if that is 0.
double MedianScale(const Eigen::Vector3d& scale);

// In the GLB, lengths are in metres and +Y is up. Exporters often convert units by a scale on the
// top nodes, so that scale goes into the lengths too.
class FbxSkeleton {
 public:
  FbxSkeleton(const aiScene& scene, std::span<const FbxModel> models);

  // Parents first. Each has the same index in the GLB.
  const std::vector<FbxNode>& nodes() const { return nodes_; }
  // The first node of the model that is so named.
  std::optional<size_t> Find(const aiString& name) const;

  // The node's transform in the GLB, given its T, R and S, and its parent's S.
  FbxTransform Local(const FbxNode& node, const FbxTransform& own,
                     const Eigen::Vector3d& parent_scale) const;
  // The same, as the file was saved.
  FbxTransform Saved(const FbxNode& node) const;
  // From the GLB's mesh of `node` to the GLB's node `joint`, when the mesh was bound to it.
  Eigen::Affine3d InverseBind(const FbxNode& node, const FbxNode& joint, const aiBone& bone) const;

  void WriteNodes(GlbWriter& glb) const;

 private:
  void ReadUnitAndAxes(const aiMetadata& settings);
  void ReadNodes(const aiNode& root, std::span<const FbxModel> models);
  void RestInBindPose(const aiScene& scene);

  double metres_per_unit_ = 0.01;
  Eigen::Matrix3d axes_ = Eigen::Matrix3d::Identity();  // From the file's to glTF's.
  std::vector<FbxNode> nodes_;
  std::map<size_t, size_t> nodes_of_models_;
};

}  // namespace sinew
