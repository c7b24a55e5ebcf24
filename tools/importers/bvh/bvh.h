// Skeletons and motion from BVH. bvh_parser.h reads the joints and the table of channel values, and
// bvh_sampler.h makes transforms of them. The file's zero pose is often no pose that a person could
// stand in, and solvers learn a body from its rest pose, so the importer picks an upright frame if
// it must, and stands the body on the floor. Every frame then becomes a key of one clip.
#pragma once

#include "absl/status/statusor.h"
#include "sinew/importers/motion.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/file.h"
#include "tools/importers/model.h"

namespace sinew {

// By its name, or else by how it starts.
bool IsBvh(const File& file);

// The bones keep BVH's frames, so the file's rotations are their local rotations as they are. The
// End Site of "Head" becomes a bone "Head_end". At rest a humanoid stands on height 0 with its legs
// straight down; anything else is in the zero pose. The motion is a clip, named for the file.
absl::StatusOr<ImportedRig> ImportBvh(const File& file, ClipChoice& choice);

}  // namespace sinew
