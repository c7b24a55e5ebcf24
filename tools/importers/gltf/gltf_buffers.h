// The numbers in a glTF's buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/importers/gltf/gltf_fields.h"

namespace sinew {

// Undoes percent escapes, and Windows' separators.
std::string PathOfUri(const std::string& uri);

// Faults go to `fields`. A buffer is read when it is first needed: from the GLB, a data URI, or a
// file in or below the model's folder, and from nowhere else.
class GltfBuffers {
 public:
  // `max_bytes` bounds the sum of all that is loaded, unpacked and returned.
  GltfBuffers(GltfFields& fields, std::string model_path, std::string_view glb_binary,
              size_t max_bytes);

  // The accessor's elements, of `width` numbers each, one after another. It may be strided, sparse,
  // quantised or packed by meshopt. Empty after a fault.
  std::vector<double> Read(const GltfFields::Property& accessor, size_t width);
  // The same, for the accessor whose index `owner` gives as `key`. Empty if it gives none.
  std::vector<double> ReadIfGiven(const GltfFields::Property& owner, const std::string& key,
                                  size_t width);
  // The bytes of an image's file. Empty after a fault.
  std::string Image(const GltfFields::Property& image);

 private:
  using Property = GltfFields::Property;

  struct Layout {
    size_t component_type;
    bool normalized;
    size_t width;
    size_t count;
  };

  std::vector<double> ReadElements(const Property& owner, const Layout& layout);
  void ApplySparse(const Property& sparse, const Layout& layout, std::vector<double>& values);
  std::string_view View(const Property& view);
  std::string_view Slice(const Property& range);
  std::string Unpack(const Property& meshopt);
  std::string_view Buffer(const Property& buffer);
  std::string Load(const Property& uri);
  bool Spend(const Property& property, uint64_t bytes);  // A 32-bit size_t could wrap.

  GltfFields& fields_;
  std::string model_path_;
  std::string_view glb_binary_;
  size_t max_bytes_;
  size_t spent_bytes_ = 0;
  std::map<const JsonValue*, std::string> loaded_;  // Buffers, and unpacked views.
};

}  // namespace sinew
