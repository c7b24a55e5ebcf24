// Checks a Grounding message, and measures a rest pose for what it leaves out.
#pragma once

#include <optional>
#include <vector>

#include "sinew/v1/solvers.pb.h"
#include "solvers/anatomy/legs.h"
#include "solvers/ik/grounding/grounding_shape.h"

namespace sinew {

struct GroundingShape {
  GroundedBody body;  // Without its tilt.
  std::vector<FootShape> feet;
  std::vector<std::optional<Column<float>>> contacts;  // One for each foot.
};

// There is at least one leg. One that has no toe is given any that its ankle has.
GroundingShape ReadGrounding(const v1::Grounding& grounding, BoneIndex pelvis,
                             const std::vector<LegBones>& legs, const Path& path,
                             Compiler& compiler);

}  // namespace sinew
