// Copies meshes, with their materials and textures, from a glTF into a new GLB.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "tools/importers/gltf/glb_writer.h"
#include "tools/importers/gltf/gltf.h"
#include "tools/importers/gltf/gltf_buffers.h"

namespace sinew {

// Vertices are unpacked to floats, so the copy needs no extension and no other file. Each thing is
// copied once. Faults go to `fields`, but an image that cannot be copied only draws a warning.
class MeshCopier {
 public:
  using Property = GltfFields::Property;

  // Every length is multiplied by `scale`.
  MeshCopier(const GltfDocument& document, GltfFields& fields, const std::string& path,
             double scale, GlbWriter& glb);

  // These return indices in the GLB. A mesh with no triangles has none.
  std::optional<size_t> Mesh(const Property& mesh, bool skinned);
  size_t InverseBindMatrices(const Property& skin, size_t joints);

  const ProblemList& warnings() const { return warnings_; }

 private:
  using Json = GlbWriter::Json;

  Json Primitive(const Property& primitive, bool skinned);
  Json Attributes(const Property& attributes, size_t count, bool is_morph);
  void AddInfluences(const Property& attributes, size_t count, Json& copy);
  size_t Material(const Property& material);
  void RemapTextures(Json& object);
  std::optional<size_t> Texture(size_t index);
  std::optional<size_t> Image(const Property& image);

  const GltfDocument& document_;
  GltfFields& fields_;
  std::string path_;
  double scale_;
  GlbWriter& glb_;
  GltfBuffers buffers_;
  std::map<std::pair<const JsonValue*, bool>, std::optional<size_t>> meshes_;
  std::map<const JsonValue*, std::optional<size_t>> copied_;  // Materials, textures and images.
  std::map<std::string, Json> attributes_;  // Primitives often share them. By their text.
  ProblemList warnings_;
};

}  // namespace sinew
