#include "tests/support/oracle.h"

#include <stdexcept>

namespace sinew::test {
namespace {

v1::Transform OffsetOf(const v1::Socket& socket) {
  if (!socket.has_front()) return socket.offset();
  const Eigen::Vector3d way = ToEigen(socket.front()) - ToEigen(socket.rear());
  const Eigen::Vector3d across = Eigen::Vector3d::UnitZ().cross(way);
  const Eigen::AngleAxisd turn(std::atan2(across.norm(), way.z()),
                               across.norm() > 0 ? across.normalized() : Eigen::Vector3d::UnitY());
  v1::Transform offset;
  *offset.mutable_translation() = socket.front();
  *offset.mutable_rotation() = ToMessage(Eigen::Quaterniond(turn));
  return offset;
}

}  // namespace

Eigen::Vector3d ToEigen(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

Eigen::Quaterniond ToEigen(const v1::Quat& q) {
  const Eigen::Quaterniond raw(q.w(), q.x(), q.y(), q.z());
  return raw.norm() == 0 ? Eigen::Quaterniond::Identity() : raw.normalized();
}

Eigen::Affine3d ToEigen(const v1::Transform& transform) {
  Eigen::Affine3d affine = Eigen::Affine3d::Identity();
  affine.translate(ToEigen(transform.translation())).rotate(ToEigen(transform.rotation()));
  if (transform.has_scale()) affine.scale(ToEigen(transform.scale()));
  return affine;
}

v1::Vec3 ToMessage(const Eigen::Vector3d& v) {
  v1::Vec3 message;
  message.set_x(v.x());
  message.set_y(v.y());
  message.set_z(v.z());
  return message;
}

v1::Quat ToMessage(const Eigen::Quaterniond& q) {
  v1::Quat message;
  message.set_x(static_cast<float>(q.x()));
  message.set_y(static_cast<float>(q.y()));
  message.set_z(static_cast<float>(q.z()));
  message.set_w(static_cast<float>(q.w()));
  return message;
}

Oracle::Oracle(const v1::Rig& rig) {
  for (const v1::Bone& bone : rig.bones()) {
    nodes_.push_back({bone.name(), bone.parent(), bone.rest()});
  }
  for (const v1::Socket& socket : rig.sockets()) {
    nodes_.push_back({socket.name(), socket.bone(), OffsetOf(socket)});
  }
}

Oracle& Oracle::Place(const v1::Transform& root) {
  root_ = root;
  return *this;
}

Oracle& Oracle::Lay(const v1::Pose& pose) {
  const auto local = [&](int i) -> v1::Transform& {
    return nodes_.at(pose.bones().empty() ? static_cast<size_t>(i) : pose.bones(i)).local;
  };
  const auto vector = [](const auto& values, int i) {
    return ToMessage(Eigen::Vector3d(values[3 * i], values[3 * i + 1], values[3 * i + 2]));
  };
  for (int i = 0; 4 * i < pose.rotations_size(); ++i) {
    const auto& q = pose.rotations();
    *local(i).mutable_rotation() =
        ToMessage(Eigen::Quaterniond(q[4 * i + 3], q[4 * i], q[4 * i + 1], q[4 * i + 2]));
  }
  for (int i = 0; 3 * i < pose.translations_size(); ++i) {
    *local(i).mutable_translation() = vector(pose.translations(), i);
  }
  for (int i = 0; 3 * i < pose.scales_size(); ++i) {
    *local(i).mutable_scale() = vector(pose.scales(), i);
  }
  for (const auto& [name, given] : pose.named()) {
    v1::Transform& transform = nodes_[IndexOf(name)].local;
    if (given.has_translation()) *transform.mutable_translation() = given.translation();
    if (given.has_rotation()) *transform.mutable_rotation() = given.rotation();
    if (given.has_scale()) *transform.mutable_scale() = given.scale();
  }
  return *this;
}

Eigen::Affine3d Oracle::World(const std::string& name) const {
  const Node& node = nodes_[IndexOf(name)];
  return (node.parent.empty() ? ToEigen(root_) : World(node.parent)) * ToEigen(node.local);
}

Eigen::Vector3d Oracle::Position(const std::string& name) const {
  return World(name).translation();
}

Eigen::Quaterniond Oracle::Rotation(const std::string& name) const {
  const Eigen::Matrix3d axes = World(name).linear().colwise().normalized();
  return Eigen::Quaterniond(axes).normalized();
}

Eigen::Quaterniond Oracle::LocalRotation(const std::string& name) const {
  return ToEigen(nodes_[IndexOf(name)].local.rotation());
}

double Oracle::Distance(const std::string& from, const std::string& to) const {
  return (Position(to) - Position(from)).norm();
}

size_t Oracle::IndexOf(const std::string& name) const {
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].name == name) return i;
  }
  throw std::invalid_argument("no bone or socket " + name);
}

}  // namespace sinew::test
