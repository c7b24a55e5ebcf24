// Public clips and public bodies, and how a clip on one body compares with its source.
#pragma once

#include <string>
#include <vector>

#include "sinew/importers/rig.h"
#include "tests/support/motion/measures.h"

namespace sinew::test {

struct SourceClip {
  std::string name;  // Such as "ACCAD walk".
  std::string file;  // Among the public files.
  std::string clip;
  const Measures* limits;
};

// A walk, a run and a crouch from each library that has one.
const std::vector<SourceClip>& SourceClips();
// The mannequin, and every public humanoid model, as paths.
std::vector<std::string> TargetModels();

// The model, facing +Z, with that clip alone.
ImportedRig ImportPair(const std::string& model, const SourceClip& source);

// Both are at 30 Hz, without the first and last 0.1 s of a capture. A gait that is in place is
// moved along as its planted feet say.
Motion PlaySource(const SourceClip& source);
Motion PlayCopy(const v1::Rig& rig, const SourceClip& source);

// `motion`, turned about the vertical to face as `other` does on the whole.
Motion FacingAs(const Motion& motion, const Motion& other);

// The degrees between the two motions' upper arms, forearms, thighs and shins, as a mean over time.
struct LimbError {
  double mean = 0;   // Of the eight bones.
  double worst = 0;  // Of the worst of them.
};
LimbError MeasureLimbError(const Motion& source, const Motion& copy);

// The faults of `copy` in the measures that `source` passes.
std::vector<std::string> NewFaults(const Measures& source, const Measures& copy, Measures limits);

}  // namespace sinew::test
