// Hitboxes for a humanoid: those that an importer fitted to its mesh and, for each other part, an
// adult's, sized from the rest pose.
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

// Each of `given` takes the place of the hitbox of its name, or else goes last.
void ReplaceOrAppend(std::vector<BoneHitbox> given, std::vector<BoneHitbox>& hitboxes);

// The head first, then down the trunk, then the limbs. None after an error.
std::vector<BoneHitbox> FitHitboxes(const v1::Hitboxes::Humanoid& humanoid,
                                    std::vector<BoneHitbox> of_mesh, const Path& path,
                                    Compiler& compiler);

}  // namespace sinew
