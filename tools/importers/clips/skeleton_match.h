// Compares two rigs' bones of the same names. Equal names are no proof of equal skeletons.
#pragma once

#include <optional>
#include <string>

#include "sinew/v1/rig.pb.h"

namespace sinew {

// Whether `source`'s clips, with their lengths multiplied by `scale`, put the bones of `rig` that
// have roles where they put its own. It goes by the bones' offsets from their parents, which no
// pose changes, so it cannot see a bone that is only rolled about its length.
bool HasSameBody(const v1::Rig& source, double scale, const v1::Rig& rig);

// How the bones that any two rigs share compare.
struct SharedBones {
  // One whose axes differ, so that its rotations would be wrong.
  std::optional<std::string> misfit;
  bool same_lengths = true;
  double size = 1;  // Their lengths in `rig`, over those in `source` once scaled.
};
SharedBones CompareSharedBones(const v1::Rig& source, double scale, const v1::Rig& rig);

}  // namespace sinew
