#include "solvers/core/block_view.h"

#include "solvers/skeleton/pose_kernel.h"

namespace sinew {

Vec3d BlockView::OffsetFromRoot(BoneSpan path, size_t lane) const {
  TransformRows in_character;
  Locate(pose, path, in_character);
  const Transformd placed = root.Get(lane);
  return Rotate(placed.rotation, placed.scale * in_character.Get(lane).translation);
}

}  // namespace sinew
