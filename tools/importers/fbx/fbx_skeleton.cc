#include "tools/importers/fbx/fbx_skeleton.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tools/importers/gltf/matrix.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

Eigen::Affine3d AffineOf(const aiMatrix4x4& matrix) {
  Eigen::Affine3d affine = Eigen::Affine3d::Identity();
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) affine(row, column) = matrix[row][column];
  }
  return affine;
}

FbxTransform Decomposed(const Eigen::Affine3d& matrix) {
  const v1::Transform parts =
      DecomposeMatrix(std::span<const double, 16>(matrix.data(), 16)).transform;
  return {VectorOf(parts.translation()), RotationOf(parts.rotation()), VectorOf(parts.scale())};
}

// The inverses of pivots and of the geometry's transform follow from those, and are passed over.
void TakeFactor(std::string_view factor, const Eigen::Affine3d& matrix, FbxNode& node) {
  const auto rotation = [&] { return Eigen::Quaterniond(matrix.linear()).normalized(); };
  if (factor == "Translation") node.own.translation = matrix.translation();
  if (factor == "Rotation") node.own.rotation = rotation();
  if (factor == "Scaling") node.own.scale = matrix.linear().diagonal();
  if (factor == "RotationOffset") node.pivots.rotation_offset = matrix.translation();
  if (factor == "RotationPivot") node.pivots.rotation_pivot = matrix.translation();
  if (factor == "ScalingOffset") node.pivots.scaling_offset = matrix.translation();
  if (factor == "ScalingPivot") node.pivots.scaling_pivot = matrix.translation();
  if (factor == "PreRotation") node.pivots.pre_rotation = rotation();
  if (factor == "PostRotation") node.pivots.post_rotation_inverse = rotation();
  if (factor.starts_with("Geometric") && !factor.ends_with("Inverse")) {
    node.geometry = node.geometry * matrix;
  }
}

bool IgnoresParentScale(const aiNode& node) {
  constexpr int32_t kInheritRrs = 2;
  int32_t type = 0;
  return node.mMetaData != nullptr && node.mMetaData->Get("InheritType", type) &&
         type == kInheritRrs;
}

// 1 unless it is the same on every axis.
double UniformScale(const Eigen::Vector3d& scale) {
  const double most = scale.cwiseAbs().maxCoeff();
  return most > 1e-9 && scale.cwiseAbs().minCoeff() > most * (1 - 1e-5) ? most : 1;
}

}  // namespace

Eigen::Affine3d FbxTransform::Matrix() const {
  return Eigen::Translation3d(translation) * rotation * Eigen::Scaling(scale);
}

bool FbxTransform::IsFinite() const { return Matrix().matrix().cast<float>().allFinite(); }

FbxTransform FbxTransform::WithSignsOf(const Eigen::Vector3d& like) const {
  const Eigen::Vector3d flips =
      scale.cwiseProduct(like).unaryExpr([](double x) { return x < 0 ? -1.0 : 1.0; });
  if (flips.prod() < 0) return *this;
  return {translation, rotation * Eigen::Quaterniond(Eigen::Matrix3d(flips.asDiagonal())),
          scale.cwiseProduct(flips)};
}

FbxTransform FbxPivots::Fold(const FbxTransform& own) const {
  const Eigen::Quaterniond rotation = pre_rotation * own.rotation * post_rotation_inverse;
  const Eigen::Vector3d scaled_origin =
      scaling_offset + scaling_pivot - own.scale.cwiseProduct(scaling_pivot);
  return {own.translation + rotation_offset + rotation_pivot +
              rotation * (scaled_origin - rotation_pivot),
          rotation, own.scale};
}

bool FbxPivots::OffCentre() const {
  return !rotation_pivot.isZero() || !scaling_offset.isZero() || !scaling_pivot.isZero();
}

FbxName ReadFbxName(const aiString& name) {
  constexpr std::string_view kHelperMark = "_$AssimpFbx$_";
  const std::string_view text(name.data, name.length);
  const size_t mark = text.find(kHelperMark);
  FbxName read;
  if (size_t model = 0; absl::SimpleAtoi(std::string(text.substr(0, mark)), &model)) {
    read.model = model;
  }
  if (mark != std::string_view::npos) read.factor = text.substr(mark + kHelperMark.size());
  return read;
}

double MedianScale(const Eigen::Vector3d& scale) {
  const Eigen::Vector3d sizes = scale.cwiseAbs();
  const auto [least, most] = std::minmax(sizes.x(), sizes.y());
  const double median = std::max(least, std::min(most, sizes.z()));
  return median > 1e-9 ? median : 1;
}

FbxSkeleton::FbxSkeleton(const aiScene& scene, std::span<const FbxModel> models) {
  if (scene.mMetaData != nullptr) ReadUnitAndAxes(*scene.mMetaData);
  ReadNodes(*scene.mRootNode, models);
  for (FbxNode& node : nodes_) {
    node.metres_per_unit = node.parent ? nodes_[*node.parent].metres_per_unit
                                       : metres_per_unit_ * UniformScale(node.own.scale);
    node.rest = Saved(node);
  }
  // A file with takes is saved at whatever frame its author was looking at.
  if (scene.mNumAnimations > 0) RestInBindPose(scene);
}

std::optional<size_t> FbxSkeleton::Find(const aiString& name) const {
  const auto found = nodes_of_models_.find(ReadFbxName(name).model.value_or(SIZE_MAX));
  return found == nodes_of_models_.end() ? std::nullopt : std::optional(found->second);
}

FbxTransform FbxSkeleton::Local(const FbxNode& node, const FbxTransform& own,
                                const Eigen::Vector3d& parent_scale) const {
  FbxTransform local = node.pivots.Fold(own);
  if (node.parent) {
    local.translation *= node.metres_per_unit;
    if (node.ignores_parent_scale) local.scale /= MedianScale(parent_scale);
    return local;
  }
  const double handedness = axes_.determinant();  // Left-handed axes take a mirror.
  return {axes_ * local.translation * metres_per_unit_,
          Eigen::Quaterniond(Eigen::Matrix3d(handedness * axes_)) * local.rotation,
          handedness * local.scale / UniformScale(node.own.scale)};
}

FbxTransform FbxSkeleton::Saved(const FbxNode& node) const {
  return Local(node, node.own,
               node.parent ? nodes_[*node.parent].own.scale : Eigen::Vector3d::Ones());
}

Eigen::Affine3d FbxSkeleton::InverseBind(const FbxNode& node, const FbxNode& joint,
                                         const aiBone& bone) const {
  return Eigen::Scaling(joint.metres_per_unit) * AffineOf(bone.mOffsetMatrix) *
         Eigen::Scaling(1 / node.metres_per_unit);
}

void FbxSkeleton::WriteNodes(GlbWriter& glb) const {
  const auto numbers = [](const auto& vector) {
    std::vector<float> floats;
    for (const double x : vector) floats.push_back(static_cast<float>(x) + 0);
    return floats;
  };
  for (const FbxNode& node : nodes_) {
    GlbWriter::Json json = {{"name", node.name},
                            {"translation", numbers(node.rest.translation)},
                            {"rotation", numbers(node.rest.rotation.coeffs())}};
    if (!node.rest.scale.isOnes(kFbxScaleNoise)) json["scale"] = numbers(node.rest.scale);
    if (node.is_joint) json["extras"]["sinew_joint"] = true;
    glb.AddNode(std::move(json), node.parent);
  }
}

void FbxSkeleton::ReadUnitAndAxes(const aiMetadata& settings) {
  if (float centimetres = 0; settings.Get("UnitScaleFactor", centimetres) && centimetres > 0) {
    metres_per_unit_ = centimetres / 100.0;
  }
  constexpr std::array kAxes = {"CoordAxis", "UpAxis", "FrontAxis"};  // glTF's X, Y and Z.
  Eigen::Matrix3d axes = Eigen::Matrix3d::Zero();
  for (int row = 0; row < 3; ++row) {
    int32_t axis = -1;
    int32_t sign = 1;
    settings.Get(kAxes[row], axis);
    settings.Get(absl::StrCat(kAxes[row], "Sign"), sign);
    if (axis >= 0 && axis < 3) axes(row, axis) = sign < 0 ? -1 : 1;
  }
  if (axes.determinant() != 0) axes_ = axes;
}

void FbxSkeleton::ReadNodes(const aiNode& root, std::span<const FbxModel> models) {
  std::vector<FbxNode> stack;  // Each has the factors of the helper nodes just above its source.
  const auto push_children = [&](const aiNode& source, FbxNode node) {
    for (const aiNode* child :
         std::span(source.mChildren, source.mNumChildren) | std::views::reverse) {
      node.source = child;
      stack.push_back(node);
    }
  };
  push_children(root, {});
  while (!stack.empty()) {
    FbxNode node = std::move(stack.back());
    stack.pop_back();
    const aiNode& source = *node.source;
    const FbxName name = ReadFbxName(source.mName);
    if (!name.model || *name.model >= models.size()) continue;
    const Eigen::Affine3d matrix = AffineOf(source.mTransformation);
    if (!name.factor.empty()) {
      TakeFactor(name.factor, matrix, node);
      push_children(source, node);
      continue;
    }
    const FbxModel& model = models[*name.model];
    if (model.kind == FbxModel::Kind::kCameraOrLight && source.mNumChildren == 0) continue;
    // Below helper nodes, it is the identity.
    if (matrix.matrix() != Eigen::Matrix4d::Identity()) node.own = Decomposed(matrix);
    node.name = model.name;
    node.model = *name.model;
    node.is_joint = model.kind == FbxModel::Kind::kJoint;
    node.ignores_parent_scale = IgnoresParentScale(source);
    nodes_of_models_.emplace(node.model, nodes_.size());
    push_children(source, {.parent = nodes_.size()});
    nodes_.push_back(std::move(node));
  }
}

void FbxSkeleton::RestInBindPose(const aiScene& scene) {
  std::vector<Eigen::Affine3d> saved;
  for (const FbxNode& node : nodes_) {
    saved.push_back(node.parent ? saved[*node.parent] * node.rest.Matrix() : node.rest.Matrix());
  }
  // Meshes may disagree, so each joint goes by the one that has the most joints.
  std::vector<std::optional<Eigen::Affine3d>> bound(nodes_.size());
  std::vector<unsigned> joints_of_source(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    for (const unsigned index :
         std::span(nodes_[i].source->mMeshes, nodes_[i].source->mNumMeshes)) {
      const aiMesh& mesh = *scene.mMeshes[index];
      for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
        const std::optional<size_t> joint = Find(bone->mName);
        if (!joint || joints_of_source[*joint] >= mesh.mNumBones) continue;
        joints_of_source[*joint] = mesh.mNumBones;
        bound[*joint] = saved[i] * InverseBind(nodes_[i], nodes_[*joint], *bone).inverse();
        // A skeleton that was resized after its mesh was bound keeps its size, and so its pose.
        const double size =
            bound[*joint]->linear().determinant() / saved[*joint].linear().determinant();
        if (!(size > 0.9 && size < 1.1)) return;
      }
    }
  }
  constexpr double kSamePose = 1e-4;
  std::vector<Eigen::Affine3d> frames;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    FbxNode& node = nodes_[i];
    const Eigen::Affine3d above = node.parent ? frames[*node.parent] : Eigen::Affine3d::Identity();
    if (bound[i] && !bound[i]->isApprox(above * node.rest.Matrix(), kSamePose)) {
      const FbxTransform local =
          Decomposed(above.inverse() * *bound[i]).WithSignsOf(node.rest.scale);
      node.rest.translation = local.translation;
      node.rest.rotation = local.rotation;
      if (!local.scale.isApprox(node.rest.scale, kSamePose)) node.rest.scale = local.scale;
    }
    frames.push_back(above * node.rest.Matrix());
  }
}

}  // namespace sinew
