// Linear blend skinning on the oracle, with none of the importers' code.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/oracle.h"

namespace sinew::test {

struct SkinnedMesh {
  struct Joint {
    std::string bone;
    Eigen::Affine3d mesh_to_bone;
  };
  struct Vertex {
    Eigen::Vector3d point;
    std::vector<std::pair<size_t, double>> weights;  // By joint. They add up to 1.
  };

  std::vector<Eigen::Vector3d> Points(const Oracle& pose) const;

  std::vector<Joint> joints;
  std::vector<Vertex> vertices;
  std::vector<std::array<size_t, 3>> triangles;
};

// All the skinned meshes of a glTF or GLB, which are indexed and not compressed.
SkinnedMesh ReadSkinnedMesh(const std::filesystem::path& path);

}  // namespace sinew::test
