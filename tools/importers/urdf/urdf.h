// Skeletons from URDF. No mesh is read, and no other file is opened.
#pragma once

#include "absl/status/statusor.h"
#include "tools/importers/file.h"
#include "tools/importers/model.h"

namespace sinew {

// Each link is a bone, with the origin of the joint above it as its rest transform. Every bone gets
// a hinge: one that cannot turn has a range of 0 to 0.
absl::StatusOr<ImportedRig> ImportUrdf(const File& file);

}  // namespace sinew
