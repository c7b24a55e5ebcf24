// A take's poses as Eigen's types, in double precision.
#pragma once

#include <Eigen/Geometry>
#include <span>
#include <vector>

#include "tools/exporter/take.h"

namespace sinew {

inline Eigen::Vector3d VectorOf(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }

inline Eigen::Quaterniond RotationOf(const std::array<float, 4>& q) {
  return Eigen::Quaterniond(q[3], q[0], q[1], q[2]).normalized();
}

inline JointPose PoseOf(const Eigen::Vector3d& translation, const Eigen::Quaterniond& rotation,
                        const Eigen::Vector3d& scale) {
  JointPose pose;
  Eigen::Vector3f::Map(pose.translation.data()) = translation.cast<float>();
  Eigen::Vector4f::Map(pose.rotation.data()) = rotation.normalized().coeffs().cast<float>();
  Eigen::Vector3f::Map(pose.scale.data()) = scale.cast<float>();
  return pose;
}

inline std::vector<JointPose> RestPose(std::span<const TakeJoint> joints) {
  std::vector<JointPose> pose;
  for (const TakeJoint& joint : joints) pose.push_back(joint.rest);
  return pose;
}

// Forward kinematics.
inline std::vector<Eigen::Affine3d> WorldFrames(std::span<const TakeJoint> joints,
                                                std::span<const JointPose> pose) {
  std::vector<Eigen::Affine3d> frames(joints.size());
  for (size_t i = 0; i < joints.size(); ++i) {
    frames[i].fromPositionOrientationScale(VectorOf(pose[i].translation),
                                           RotationOf(pose[i].rotation), VectorOf(pose[i].scale));
    if (joints[i].parent) frames[i] = frames[*joints[i].parent] * frames[i];
  }
  return frames;
}

}  // namespace sinew
