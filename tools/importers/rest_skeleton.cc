#include "tools/importers/rest_skeleton.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace sinew {

Eigen::Vector3d VectorOf(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

Eigen::Quaterniond RotationOf(const v1::Quat& q) {
  const Eigen::Quaterniond rotation(q.w(), q.x(), q.y(), q.z());
  return rotation.norm() == 0 ? Eigen::Quaterniond::Identity() : rotation.normalized();
}

Eigen::Affine3d AffineOf(const v1::Transform& transform) {
  Eigen::Affine3d affine(RotationOf(transform.rotation()));
  if (transform.has_scale()) affine.scale(VectorOf(transform.scale()));
  affine.translation() = VectorOf(transform.translation());
  return affine;
}

// Adding 0 turns -0, which would be written out, into 0.
v1::Vec3 MessageOf(const Eigen::Vector3d& v) {
  v1::Vec3 message;
  message.set_x(v.x() + 0);
  message.set_y(v.y() + 0);
  message.set_z(v.z() + 0);
  return message;
}

v1::Quat MessageOf(const Eigen::Quaterniond& q) {
  v1::Quat message;
  message.set_x(static_cast<float>(q.x()) + 0);
  message.set_y(static_cast<float>(q.y()) + 0);
  message.set_z(static_cast<float>(q.z()) + 0);
  message.set_w(static_cast<float>(q.w()) + 0);
  return message;
}

Eigen::Vector3d UpOf(const v1::Rig& rig) {
  if (rig.has_up()) return VectorOf(rig.up()).normalized();
  const bool faces_y = rig.forward().y() != 0 && rig.forward().x() == 0 && rig.forward().z() == 0;
  return Eigen::Vector3d::Unit(faces_y ? 2 : 1);
}

Eigen::Vector3d ForwardOf(const v1::Rig& rig) {
  if (rig.has_forward()) return VectorOf(rig.forward()).normalized();
  const bool z_up = rig.up().z() != 0 && rig.up().x() == 0 && rig.up().y() == 0;
  return z_up ? Eigen::Vector3d(0, -1, 0) : Eigen::Vector3d(0, 0, 1);
}

RestSkeleton::RestSkeleton(const v1::Rig& rig) {
  std::unordered_map<std::string_view, size_t> earlier;
  Eigen::AlignedBox3d box;
  for (const v1::Bone& source : rig.bones()) {
    Bone bone{.frame = AffineOf(source.rest())};
    if (const auto parent = earlier.find(source.parent()); parent != earlier.end()) {
      bone.parent = parent->second;
      bone.frame = Frame(parent->second) * bone.frame;
      bones_[parent->second].children.push_back(size());
    }
    box.extend(bone.frame.translation());
    earlier.emplace(source.name(), size());
    bones_.push_back(std::move(bone));
  }
  if (!bones_.empty()) extent_ = box.sizes().maxCoeff();

  std::vector<double> reach(size());
  for (size_t bone = size(); bone-- > 0;) {
    const std::optional<size_t> parent = Parent(bone);
    if (!parent) continue;
    const double through = reach[bone] + Between(*parent, bone).norm();
    if (through >= reach[*parent]) {
      reach[*parent] = through;
      bones_[*parent].main_child = bone;
    }
  }
}

bool RestSkeleton::Carries(size_t top, size_t bone) const {
  std::optional<size_t> above = bone;
  while (above && *above > top) above = Parent(*above);
  return above == top;
}

std::optional<size_t> RestSkeleton::Fork(size_t a, size_t b) const {
  while (a != b) {
    size_t& later = a > b ? a : b;
    const std::optional<size_t> parent = Parent(later);
    if (!parent) return std::nullopt;
    later = *parent;
  }
  return a;
}

std::vector<size_t> RestSkeleton::Path(std::optional<size_t> top, size_t bone) const {
  std::vector<size_t> path;
  for (std::optional<size_t> i = bone; i && i != top; i = Parent(*i)) path.push_back(*i);
  std::ranges::reverse(path);
  return path;
}

}  // namespace sinew
