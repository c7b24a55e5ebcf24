// The grounder stands any number of legs on the ground. Each foot is placed as it was animated, or
// where its lock holds it, and probes under its heel and its toe; a swinging foot probes ahead too,
// and is taken over any steps (steps.h). The body then decides whether it has left the ground. If
// it has not, each sole is laid on the ground with the lift that the animation gave it, the pelvis
// tilts and sinks smoothly so that the feet can get there, and each leg is solved as a limb.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solvers/ik/grounding/foot.h"
#include "solvers/ik/limb/limb.h"

namespace sinew {

// A knee within 20 degrees of straight, whose sine this is, bends the way that it does at rest. An
// animation may pass it through straight, and grounding may then bend it far.
inline constexpr float kStraightKneeSine = 0.35F;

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
