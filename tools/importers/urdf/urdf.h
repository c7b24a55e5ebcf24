// Skeletons from URDF. Expat parses the file into a tree of elements (xml.h), and the importer
// reads the links' names and each joint's type, origin, axis, limit and mimic. Nothing else is read
// and no other file is opened, so a fault in a material or an absent mesh does not cost the
// skeleton.
#pragma once

#include "absl/status/statusor.h"
#include "tools/importers/file.h"
#include "tools/importers/model.h"

namespace sinew {

// Each link is a bone, with the origin of the joint above it as its rest transform. Every bone gets
// a slide or a hinge: one that cannot move is a hinge with a range of 0 to 0.
absl::StatusOr<ImportedRig> ImportUrdf(const File& file);

}  // namespace sinew
