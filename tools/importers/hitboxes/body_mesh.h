// A model's meshes, as a format's reader hands them over for fitting hitboxes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/engine/geometry.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {

// The fit does its sums on the engine's vectors, which are quick in an unoptimised build too.
inline Vec3d PlainVector(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }
inline Eigen::Vector3d EigenVector(const Vec3d& v) { return {v.x, v.y, v.z}; }

// In character space, in the rest pose, and in the file's own unit.
struct BodyMesh {
  struct Influence {
    uint32_t bone = 0;
    float weight = 0;
  };
  struct Vertex {
    Vec3d position;
    std::array<Influence, 4> influences;  // The heaviest first. All are 0 if no bone carries it.
    bool rigid = false;                   // Its mesh hangs on a bone, and has no skin.
  };
  using Triangle = std::array<uint32_t, 3>;

  RestSkeleton skeleton;  // As the file has it, before any scale or reparenting.
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;
};

// Only a humanoid's meshes are needed, so they are read once the roles are known.
using BodyMeshReader = std::function<absl::StatusOr<BodyMesh>(uint64_t max_triangles)>;

}  // namespace sinew
