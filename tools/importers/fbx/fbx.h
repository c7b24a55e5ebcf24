// Skeletons, skins, takes and meshes from FBX 7, binary or ASCII, through assimp.
//
// An FBX is converted to a GLB in memory, in metres and with +Y up. So the glTF importer makes its
// rig, and the viewer and the exporter need know only one kind of mesh. The steps:
//
// 1. fbx_outline.h checks that the file is whole, and lists its models.
// 2. child_process.h gives assimp a process of its own, since a damaged file can crash or hang it.
// 3. There, fbx_skeleton.h folds assimp's helper nodes into one transform for each model, and
//    fbx_meshes.h and fbx_takes.h write what hangs on those.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "tools/importers/clips/clip_choice.h"
#include "tools/importers/file.h"
#include "tools/importers/hitboxes/body_mesh.h"
#include "tools/importers/model.h"

namespace sinew {

struct FbxLimits {
  size_t file_bytes = size_t{256} << 20;
  size_t memory_bytes = size_t{4} << 30;
  std::chrono::seconds cpu_time{10};  // And a second more for each MiB of the file.
};

// By its first bytes, or else by its extension.
bool IsFbx(const File& file);

// The GLB has the name of `file`. Appends to `warnings` what it could not keep.
absl::StatusOr<File> FbxToGlb(const File& file, ProblemList& warnings,
                              const FbxLimits& limits = {});

// The file at `path`, or its GLB if it is an FBX.
absl::StatusOr<File> ReadAsGltf(const std::string& path);

// If it has meshes, `read_mesh` is set.
absl::StatusOr<ImportedRig> ImportFbx(const File& file, ClipChoice& choice,
                                      BodyMeshReader& read_mesh);

}  // namespace sinew
