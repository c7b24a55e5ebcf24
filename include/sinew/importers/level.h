// Ground from the meshes of a glTF level.
#pragma once

#include <cstddef>

#include "absl/status/statusor.h"
#include "sinew/importers/file.h"
#include "sinew/v1/ground.pb.h"

namespace sinew {

// Each instance of a mesh counts.
struct LevelLimits {
  size_t triangles = 4'000'000;
  size_t vertices = 12'000'000;
  size_t unpacked_bytes = size_t{2} << 30;
};

struct ImportedLevel {
  v1::Ground ground;
  ProblemList warnings;
};

// One mesh, named for the file, with the triangles of the default scene where its nodes put them,
// times `scale`. Buffers are looked for beside `file.name`.
absl::StatusOr<ImportedLevel> ImportLevel(const File& file, double scale = 1,
                                          const LevelLimits& limits = {});

}  // namespace sinew
