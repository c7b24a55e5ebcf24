// A rig's rest pose, as a tree of points in character space.
#pragma once

#include <Eigen/Geometry>
#include <cstddef>
#include <optional>
#include <vector>

#include "sinew/engine/geometry.h"
#include "sinew/v1/rig.pb.h"

namespace sinew {

Eigen::Vector3d VectorOf(const v1::Vec3& v);
Eigen::Quaterniond RotationOf(const v1::Quat& q);
Eigen::Affine3d AffineOf(const v1::Transform& transform);
v1::Vec3 MessageOf(const Eigen::Vector3d& v);
v1::Quat MessageOf(const Eigen::Quaterniond& q);
inline Vec3d PlainVector(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }
inline Eigen::Vector3d EigenVector(const Vec3d& v) { return {v.x, v.y, v.z}; }

// The rig's axes, or their defaults, as unit vectors.
Eigen::Vector3d UpOf(const v1::Rig& rig);
Eigen::Vector3d ForwardOf(const v1::Rig& rig);

// Bones are indices into Rig.bones. One that comes before its parent counts as a top bone, so it
// suits the importers' rigs, which list parents first.
class RestSkeleton {
 public:
  explicit RestSkeleton(const v1::Rig& rig);

  size_t size() const { return bones_.size(); }
  // The longest side of the box round the bones.
  double extent() const { return extent_; }

  const Eigen::Affine3d& Frame(size_t bone) const { return bones_[bone].frame; }
  Eigen::Vector3d Position(size_t bone) const { return Frame(bone).translation(); }
  Eigen::Vector3d Between(size_t from, size_t to) const { return Position(to) - Position(from); }
  // Whether the two are in one place, as a dummy and its parent are.
  bool Coincide(size_t a, size_t b) const { return Between(a, b).norm() <= 1e-4 * extent_; }

  std::optional<size_t> Parent(size_t bone) const { return bones_[bone].parent; }
  const std::vector<size_t>& Children(size_t bone) const { return bones_[bone].children; }
  // The child under which the bones go on furthest.
  std::optional<size_t> MainChild(size_t bone) const { return bones_[bone].main_child; }

  // Whether `bone` is `top` or hangs from it.
  bool Carries(size_t top, size_t bone) const;
  // The lowest bone that carries both.
  std::optional<size_t> Fork(size_t a, size_t b) const;
  // The bones below `top`, down to and with `bone`. Without `top`, all that carry `bone`.
  std::vector<size_t> Path(std::optional<size_t> top, size_t bone) const;

 private:
  struct Bone {
    Eigen::Affine3d frame;
    std::optional<size_t> parent;
    std::optional<size_t> main_child;
    std::vector<size_t> children;
  };

  std::vector<Bone> bones_;
  double extent_ = 0;
};

}  // namespace sinew
