// Where a glTF's meshes are, and their triangles. Faults go to `fields`.
#pragma once

#include <Eigen/Geometry>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tools/importers/gltf/gltf_buffers.h"
#include "tools/importers/gltf/gltf_fields.h"
#include "tools/importers/model.h"

namespace sinew {

struct PlacedNode {
  size_t index;
  GltfFields::Property source;
  Eigen::Affine3d frame;  // In the scene's space.
};

// The nodes of the default scene, parents first, with the whole scene scaled by `scale`.
std::vector<PlacedNode> SceneNodes(GltfFields& fields, std::span<const ModelNode> nodes,
                                   double scale);

// Points and lines have none. Draco is a fault.
bool HasTriangles(GltfFields& fields, const GltfFields::Property& primitive);

// Three vertices for each triangle of a list, a strip or a fan.
std::vector<uint32_t> ReadCorners(GltfFields& fields, GltfBuffers& buffers,
                                  const GltfFields::Property& primitive, size_t vertex_count);

}  // namespace sinew
