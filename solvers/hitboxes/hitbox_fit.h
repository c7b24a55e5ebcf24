// Hitboxes for a humanoid, from its roles and its rest pose.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sinew/v1/hitboxes.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/hitboxes/hitbox_kernel.h"

namespace sinew {

struct BoneHitbox {
  std::string name;
  std::optional<BoneIndex> bone;  // Without one, it is fixed in character space.
  HitboxShape shape;
};

// The head first, then down the trunk, then the limbs. None after an error.
std::vector<BoneHitbox> FitHitboxes(const v1::Hitboxes::Humanoid& humanoid, const Path& path,
                                    Compiler& compiler);

}  // namespace sinew
