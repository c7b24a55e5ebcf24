// Forward kinematics with matrices in double precision. It shares no code with the engine, so it
// can judge it.
#pragma once

#include <Eigen/Geometry>
#include <string>
#include <vector>

#include "sinew/v1/geometry.pb.h"
#include "sinew/v1/rig.pb.h"

namespace sinew::test {

Eigen::Vector3d ToEigen(const v1::Vec3& v);
Eigen::Quaterniond ToEigen(const v1::Quat& q);
Eigen::Affine3d ToEigen(const v1::Transform& transform);
v1::Vec3 ToMessage(const Eigen::Vector3d& v);
v1::Quat ToMessage(const Eigen::Quaterniond& q);

// One character, which starts at rest at the origin.
class Oracle {
 public:
  explicit Oracle(const v1::Rig& rig);

  Oracle& Place(const v1::Transform& root);
  // Lays `pose` over the present one: first the input pose, then the corrected bones.
  Oracle& Lay(const v1::Pose& pose);

  // `name` is a bone or a socket.
  Eigen::Affine3d World(const std::string& name) const;
  Eigen::Vector3d Position(const std::string& name) const;
  // Meaningful where no scale mirrors or shears the bone.
  Eigen::Quaterniond Rotation(const std::string& name) const;
  Eigen::Quaterniond LocalRotation(const std::string& name) const;
  double Distance(const std::string& from, const std::string& to) const;

 private:
  struct Node {
    std::string name;
    std::string parent;
    v1::Transform local;
  };

  size_t IndexOf(const std::string& name) const;

  std::vector<Node> nodes_;
  v1::Transform root_;
};

}  // namespace sinew::test
