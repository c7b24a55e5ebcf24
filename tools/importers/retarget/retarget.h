// Remakes one humanoid's clips for another.
//
// body/ reads each rig into a space and a neutral pose that all bodies share, and samples a
// clip there. Each bone of the target then gets the turn of the source's bone with the same role,
// so limbs point and roll as the source's do, and keep their lengths. Spines and necks are matched
// as curves. Other proportions put hands and feet elsewhere, which legs.h and arms.h mend.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/retarget/body/body.h"

namespace sinew::retarget {

// A rig, and its body.
struct Character {
  const v1::Rig& rig;
  const Body& body;
  bool captured = false;  // It is from a file of motion capture.
};

// `clip` is one of `source`'s, from `file`. The result has linear keys: the rotations of the bones
// that have roles, and the hips' translation.
absl::StatusOr<v1::Clip> Retarget(const v1::Clip& clip, const Character& source,
                                  const Character& target, const std::string& file,
                                  ClipChoice& choice);

// Whether bones with the same roles have the same axes, so that one's rotations suit the other.
bool HaveSameAxes(const Character& source, const Character& target);

}  // namespace sinew::retarget
