// Clips as transforms over time, in double precision.
#pragma once

#include <Eigen/Geometry>
#include <span>
#include <string>
#include <vector>

#include "sinew/v1/rig.pb.h"

namespace sinew {

void AddKey(float time, const Eigen::Vector3d& value, v1::Clip::Keys& keys);
void AddKey(float time, const Eigen::Quaterniond& value, v1::Clip::Keys& keys);

// These change keys of three numbers. A shift leaves a spline's slopes as they are.
void TransformKeys(const Eigen::Matrix3d& matrix, v1::Clip::Keys& keys);
void ShiftKeys(const Eigen::Vector3d& shift, v1::Clip::Keys& keys);

// The keys must be sound.
Eigen::Vector3d VectorAt(const v1::Clip::Keys& keys, double time);
Eigen::Quaterniond RotationAt(const v1::Clip::Keys& keys, double time);

// Along the shortest arc, with no trigonometry.
Eigen::Quaterniond SlerpByHalving(Eigen::Quaterniond from, Eigen::Quaterniond to, double part);

// Bones that hang one from another, as a clip moves them. Keys that are not sound count as none.
class AnimatedChain {
 public:
  // `bones` go from the top down. They and `clip` must outlive it.
  AnimatedChain(std::span<const v1::Bone* const> bones, const v1::Clip& clip);

  // The last bone's frame, in the space that the first hangs in.
  Eigen::Affine3d FrameAt(double time) const;
  // Appends the times of all its keys.
  void ListTimes(std::vector<float>& times) const;

 private:
  struct BoneKeys {
    const v1::Transform* rest;
    const v1::Clip::Keys* translation = nullptr;
    const v1::Clip::Keys* rotation = nullptr;
    const v1::Clip::Keys* scale = nullptr;
  };

  std::vector<BoneKeys> bones_;
};

// The bone called `name` and those that carry it, from the top down. Empty if there is none.
std::vector<const v1::Bone*> PathFromRoot(const v1::Rig& rig, const std::string& name);

}  // namespace sinew
