// Works out a skeleton's humanoid roles and axes from its names, hierarchy and rest pose.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <map>
#include <string>

#include "sinew/v1/rig.pb.h"

namespace sinew {

struct HumanoidGuess {
  std::map<std::string, size_t> roles;  // Indices into Rig.bones. Empty if it is no humanoid.
  Eigen::Vector3d forward = Eigen::Vector3d::UnitZ();
  Eigen::Vector3d up = Eigen::Vector3d::UnitY();
  std::string grounds;       // What the roles went by, or why there are none.
  bool sides_named = false;  // Otherwise left and right follow from `forward`.
  std::string facing_doubt;  // Empty if it is sure of `forward`.
};

// `rig` lists parents before their children.
HumanoidGuess GuessHumanoid(const v1::Rig& rig);

}  // namespace sinew
