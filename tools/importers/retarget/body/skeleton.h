// The bones of a rig that bear on its roles, and their poses.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "tools/importers/retarget/rotations.h"

namespace sinew::retarget {

// A bone in body space. Its scale is left out of `rotation`, and a mirror counts as a half turn.
struct Joint {
  Vector3d position = Vector3d::Zero();
  Quaterniond rotation = Quaterniond::Identity();
};

// One joint for each bone of a Skeleton.
using Pose = std::vector<Joint>;

// From character space to body space.
struct Placement {
  Eigen::Affine3d Affine() const {
    return Eigen::Translation3d(offset) * rotation * Eigen::Scaling(scale);
  }

  Quaterniond rotation = Quaterniond::Identity();
  double scale = 1;
  Vector3d offset = Vector3d::Zero();
};

// The bones that have roles, those above them and their children. Parents come first, whatever the
// rig's order.
class Skeleton {
 public:
  explicit Skeleton(const v1::Rig& rig);

  size_t size() const { return bones_.size(); }
  const std::string& Name(size_t bone) const { return bones_[bone].name; }
  std::optional<size_t> Parent(size_t bone) const { return bones_[bone].parent; }
  std::optional<size_t> Find(const std::string& name) const;
  std::vector<size_t> Children(size_t bone) const;
  // Whether `bone` is `top` or hangs from it.
  bool Carries(size_t top, size_t bone) const;
  // The bones below `top`, down to and with `bone`, which it carries.
  std::vector<size_t> Path(size_t top, size_t bone) const;

  const Placement& placement() const { return placement_; }
  void Place(const Placement& placement) { placement_ = placement; }

  Pose Rest() const;
  // One pose for each time. Keys that are not sound count as none.
  std::vector<Pose> Sample(const v1::Clip& clip, std::span<const float> times) const;
  // Keeps the rotations of the bones that are `driven`, and works out the rest of `pose` from them.
  void Settle(const std::vector<bool>& driven, Pose& pose) const;

  // What a track must hold for the bone to be as `pose` has it.
  Quaterniond LocalRotation(const Pose& pose, size_t bone) const;
  // The same, for a bone whose parent is at rest.
  Vector3d LocalTranslation(const Pose& pose, size_t bone) const;

 private:
  struct Local {
    Vector3d translation;
    Quaterniond rotation;
    Vector3d scale;
  };
  struct Bone {
    std::string name;
    std::optional<size_t> parent;
    Local rest;
  };

  // `local_of(bone)` is asked for each bone in turn, once `pose` has its parent.
  template <typename LocalOf>
  void Walk(const LocalOf& local_of, Pose& pose) const;

  std::vector<Bone> bones_;
  Placement placement_;
};

// The rig's bones alone, with parents first. Those in or below a cycle are left out.
v1::Rig SortedBones(const v1::Rig& rig);

}  // namespace sinew::retarget
