// A model's meshes, as a format's reader hands them over for fitting hitboxes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/engine/geometry.h"
#include "sinew/v1/rig.pb.h"

namespace sinew {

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

  v1::Rig skeleton;  // The bones as the file has them, before any scale or reparenting.
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;
};

// Only a humanoid's meshes are needed, so they are read once the roles are known.
using BodyMeshReader = std::function<absl::StatusOr<BodyMesh>(uint64_t max_triangles)>;

}  // namespace sinew
