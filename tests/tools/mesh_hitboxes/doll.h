// A body of tubes on a skeleton, as a glTF and as the mesh that a judge needs.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/outline/skinned_mesh.h"

namespace sinew::test {

// Closed at both ends, in character space. One bone moves all of it.
struct Tube {
  std::string bone;
  Eigen::Vector3d from;
  Eigen::Vector3d to;
  double radius;
  bool rigid = false;  // It hangs on the bone, with no skin.
};

struct Doll {
  // Stout, with a big head. `skeleton` has the mannequin's roles, in any unit and axes.
  explicit Doll(const v1::Rig& skeleton);

  // Each tube is a mesh of its own. Two skins list the bones in opposite orders.
  nlohmann::json Gltf() const;
  SkinnedMesh Mesh() const;

  v1::Rig rig;
  std::vector<Tube> tubes;
  bool packed = false;  // Skinned tubes are quantised, and compressed with meshopt.
};

}  // namespace sinew::test
