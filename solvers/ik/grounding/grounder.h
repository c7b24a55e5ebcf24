// The grounder: stands any number of legs on the ground.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solvers/ik/grounding/foot.h"
#include "solvers/ik/limb/limb.h"

namespace sinew {

struct GroundedLeg {
  std::string name;  // For diagnostics.
  LimbShape shape;
  std::optional<BoneIndex> toe;
  std::optional<Scratch<TargetRows>> pole;
  FootInputs inputs;  // Without the contact.
};

struct BodyTilt {
  float share = 0;
  float most = 0;  // In radians.
};

// `path` is the solver's. Null after an error.
std::unique_ptr<Solver> MakeGrounder(const v1::Grounding& grounding, BoneIndex pelvis,
                                     const BodyTilt& tilt, std::vector<GroundedLeg> legs,
                                     const Path& path, Compiler& compiler);

SolverFactory CompileGrounder;

}  // namespace sinew
