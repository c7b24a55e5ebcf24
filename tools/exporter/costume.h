// A model's meshes, for performers in a GLB to wear.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/importers/file.h"
#include "tools/exporter/take.h"
#include "tools/importers/gltf/glb_writer.h"

namespace sinew {

// It goes by bones' names, so the rig may have been scaled, turned or reparented on import.
struct Costume {
  // A node of the model that has a mesh, or carries one, and is no bone.
  struct Part {
    GlbWriter::Json node;
    std::string bone;              // What it hangs from, if that is a bone.
    std::optional<size_t> parent;  // Or else another part; or else the session's root.
    std::optional<size_t> skin;
  };
  struct Skin {
    std::vector<std::string> bones;
    size_t inverse_bind_matrices;  // An accessor.
  };

  // Copies the meshes of the glTF or FBX at `path` into `glb`, at the size of `joints`. A file with
  // no meshes gives no parts. If it fails, `glb` is unchanged.
  static absl::StatusOr<Costume> Read(const std::string& path, std::span<const TakeJoint> joints,
                                      GlbWriter& glb, ProblemList& warnings);

  // `joints` are the nodes from `root` on. Returns whether it has added a skin.
  bool Dress(std::span<const TakeJoint> joints, size_t root, GlbWriter& glb) const;

  std::vector<Part> parts;  // Parents first.
  std::vector<Skin> skins;
};

}  // namespace sinew
