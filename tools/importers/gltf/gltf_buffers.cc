#include "tools/importers/gltf/gltf_buffers.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/importers/file.h"
#include "tools/importers/gltf/meshopt_v1.h"

namespace sinew {
namespace {

struct ComponentType {
  size_t code;
  size_t bytes;
  double largest;  // What is 1 once normalised.
  double (*read)(const char*);
};

template <typename T>
constexpr ComponentType ComponentTypeOf(size_t code) {
  return {code, sizeof(T), std::numeric_limits<T>::is_integer ? std::numeric_limits<T>::max() : 1.0,
          [](const char* bytes) {
            T value;
            std::memcpy(&value, bytes, sizeof(T));
            return static_cast<double>(value);
          }};
}

constexpr std::array kComponentTypes = {
    ComponentTypeOf<int8_t>(5120),   ComponentTypeOf<uint8_t>(5121),
    ComponentTypeOf<int16_t>(5122),  ComponentTypeOf<uint16_t>(5123),
    ComponentTypeOf<uint32_t>(5125), ComponentTypeOf<float>(5126)};

bool LeadsDown(const std::filesystem::path& path) {
  return !path.empty() && path.is_relative() && *path.lexically_normal().begin() != "..";
}

// The library asserts these.
bool SuitsMeshopt(const std::string& mode, const std::string& filter, size_t count, size_t stride) {
  const bool plain = filter.empty() || filter == "NONE";
  if (mode == "TRIANGLES" || mode == "INDICES") {
    return plain && (stride == 2 || stride == 4) && (mode == "INDICES" || count % 3 == 0);
  }
  if (mode != "ATTRIBUTES" || stride == 0 || stride % 4 != 0 || stride > 256) return false;
  return plain || filter == "EXPONENTIAL" || (filter == "OCTAHEDRAL" && stride <= 8) ||
         (filter == "QUATERNION" && stride == 8);
}

}  // namespace

std::string PathOfUri(const std::string& uri) {
  const auto is_hex = [&](size_t i) {
    return i < uri.size() && absl::ascii_isxdigit(static_cast<unsigned char>(uri[i]));
  };
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    if (uri[i] == '%' && is_hex(i + 1) && is_hex(i + 2) && uri.substr(i, 3) != "%00") {
      path += static_cast<char>(std::stoi(uri.substr(i + 1, 2), nullptr, 16));
      i += 2;
    } else {
      path += uri[i];
    }
  }
  std::ranges::replace(path, '\\', '/');
  return path;
}

GltfBuffers::GltfBuffers(GltfFields& fields, std::string model_path, std::string_view glb_binary,
                         size_t max_bytes)
    : fields_(fields),
      model_path_(std::move(model_path)),
      glb_binary_(glb_binary),
      max_bytes_(max_bytes) {}

std::vector<double> GltfBuffers::Read(const Property& accessor, size_t width) {
  std::string type = absl::StrCat("VEC", width);
  if (width == 1) type = "SCALAR";
  if (width == 16) type = "MAT4";
  if (accessor.Text("type") != type) {
    fields_.Refuse(code::kWrongType, accessor,
                   absl::StrCat("its type must be ", type, " for this use"));
  }
  const Layout layout{.component_type = fields_.Size(accessor, "componentType"),
                      .normalized = accessor.Text("normalized") == "true",
                      .width = width,
                      .count = fields_.Size(accessor, "count")};
  if (!Spend(accessor, uint64_t{layout.count} * width * sizeof(double))) return {};
  std::vector<double> values = accessor.Member("bufferView")
                                   ? ReadElements(accessor, layout)
                                   : std::vector<double>(layout.count * width);
  if (const auto sparse = accessor.Member("sparse")) ApplySparse(*sparse, layout, values);
  if (!fields_.ok()) return {};
  return values;
}

std::vector<double> GltfBuffers::ReadIfGiven(const Property& owner, const std::string& key,
                                             size_t width) {
  if (!owner.Member(key)) return {};
  return Read(fields_.Follow(owner, key, "accessors"), width);
}

std::vector<double> GltfBuffers::ReadElements(const Property& owner, const Layout& layout) {
  // NOLINTNEXTLINE(readability-qualified-auto): libc++'s iterator is no pointer.
  const auto type = std::ranges::find(kComponentTypes, layout.component_type, &ComponentType::code);
  if (type == kComponentTypes.end()) {
    fields_.Refuse(code::kWrongType, owner,
                   absl::StrCat(layout.component_type, " is no componentType"));
    return {};
  }
  const Property view = fields_.Follow(owner, "bufferView", "bufferViews");
  const std::string_view bytes = View(view);
  const size_t size = layout.width * type->bytes;
  const size_t stride = std::max(size, fields_.Size(view, "byteStride", 0));
  const size_t offset = fields_.Size(owner, "byteOffset", 0);
  if (layout.count > 0 && (uint64_t{offset} + size > bytes.size() ||
                           layout.count - 1 > (bytes.size() - offset - size) / stride)) {
    fields_.Refuse(code::kOutOfRange, owner,
                   absl::StrCat("its ", layout.count, " elements run past the ", bytes.size(),
                                " bytes of ", view.path));
  }
  if (!fields_.ok()) return {};

  std::vector<double> values;
  values.reserve(layout.count * layout.width);
  for (size_t i = 0; i < layout.count; ++i) {
    for (size_t k = 0; k < layout.width; ++k) {
      const double value = type->read(&bytes[offset + i * stride + k * type->bytes]);
      values.push_back(layout.normalized ? std::max(value / type->largest, -1.0) : value);
    }
  }
  return values;
}

void GltfBuffers::ApplySparse(const Property& sparse, const Layout& layout,
                              std::vector<double>& values) {
  Layout changed = layout;
  changed.count = fields_.Size(sparse, "count");
  if (!Spend(sparse, uint64_t{changed.count} * (layout.width + 1) * sizeof(double))) return;
  const Property indices = fields_.Required(sparse, "indices");
  const std::vector<double> places =
      ReadElements(indices, {fields_.Size(indices, "componentType"), false, 1, changed.count});
  const std::vector<double> changes = ReadElements(fields_.Required(sparse, "values"), changed);
  for (size_t i = 0; i < places.size() && fields_.ok(); ++i) {
    if (!(places[i] >= 0 && places[i] < static_cast<double>(layout.count))) {
      return fields_.Refuse(code::kOutOfRange, indices,
                            absl::StrCat("index ", places[i], " is not among the accessor's ",
                                         layout.count, " elements"));
    }
    std::copy_n(&changes[i * layout.width], layout.width,
                &values[static_cast<size_t>(places[i]) * layout.width]);
  }
}

std::string GltfBuffers::Image(const Property& image) {
  if (const std::optional<Property> uri = image.Member("uri")) return Load(*uri);
  return std::string(View(fields_.Follow(image, "bufferView", "bufferViews")));
}

std::string_view GltfBuffers::View(const Property& view) {
  std::optional<Property> meshopt = view.Extension("EXT_meshopt_compression");
  if (!meshopt) meshopt = view.Extension("KHR_meshopt_compression");
  if (!meshopt) return Slice(view);
  if (!loaded_.contains(meshopt->json)) loaded_.emplace(meshopt->json, Unpack(*meshopt));
  return loaded_[meshopt->json];
}

std::string_view GltfBuffers::Slice(const Property& range) {
  const std::string_view buffer = Buffer(fields_.Follow(range, "buffer", "buffers"));
  const size_t offset = fields_.Size(range, "byteOffset", 0);
  const size_t length = fields_.Size(range, "byteLength");
  if (uint64_t{offset} + length <= buffer.size()) return buffer.substr(offset, length);
  fields_.Refuse(code::kOutOfRange, range,
                 absl::StrCat("it runs past the ", buffer.size(), " bytes of its buffer"));
  return {};
}

std::string GltfBuffers::Unpack(const Property& meshopt) {
  const std::string_view packed = Slice(meshopt);
  const size_t count = fields_.Size(meshopt, "count");
  const size_t stride = fields_.Size(meshopt, "byteStride");
  const std::string mode = meshopt.Text("mode");
  const std::string filter = meshopt.Text("filter");
  if (!SuitsMeshopt(mode, filter, count, stride)) {
    fields_.Fail(code::kMalformed, meshopt,
                 "its mode, filter, count and byteStride do not go together; pack the model again");
  }
  if (!Spend(meshopt, uint64_t{count} * stride)) return "";

  using Decoder = int (*)(void*, size_t, size_t, const unsigned char*, size_t);
  Decoder decode = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  std::string bytes(count * stride, '\0');
  const auto* data = reinterpret_cast<const unsigned char*>(packed.data());
  if (!(mode == "ATTRIBUTES" && IsMeshoptV1(packed)
            ? DecodeMeshoptV1(packed, stride, bytes)
            : decode(bytes.data(), count, stride, data, packed.size()) == 0)) {
    fields_.Fail(code::kMalformed, meshopt,
                 "its data is damaged, or of a newer meshopt; export the model uncompressed");
    return "";
  }
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  return bytes;
}

std::string_view GltfBuffers::Buffer(const Property& buffer) {
  const size_t length = fields_.Size(buffer, "byteLength");
  if (!fields_.ok()) return {};
  std::string_view bytes = glb_binary_;
  if (const std::optional<Property> uri = buffer.Member("uri")) {
    if (!loaded_.contains(uri->json)) loaded_.emplace(uri->json, Load(*uri));
    bytes = loaded_[uri->json];
  } else if (bytes.empty() || buffer.json != fields_.List("buffers").data()) {
    fields_.Refuse(code::kMissing, buffer, "it has no uri, and is not a GLB's binary chunk");
  }
  if (bytes.size() < length) {
    fields_.Fail(code::kCutOff, buffer,
                 absl::StrCat("it has ", bytes.size(), " bytes, short of ", length,
                              "; copy or export it again"));
  }
  return bytes.substr(0, length);
}

std::string GltfBuffers::Load(const Property& uri) {
  const std::string& text = uri.json->text;
  if (absl::StartsWithIgnoreCase(text, "data:")) {
    std::string bytes;
    if (!absl::Base64Unescape(text.substr(text.find(',') + 1), &bytes)) {
      fields_.Refuse(code::kMalformed, uri, "its data is not base64");
    }
    return bytes;
  }

  const std::string relative = PathOfUri(text);
  const auto refuse_place = [&] {
    fields_.Fail(code::kFileAccess, uri,
                 Quoted(text) +
                     " is not in the model's folder, and nothing else is read; put the "
                     "buffer beside the model, or export a GLB");
    return "";
  };
  if (!LeadsDown(relative) || text.find(':') != std::string::npos) return refuse_place();
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::canonical(
      std::filesystem::absolute(model_path_, error).parent_path(), error);
  const std::filesystem::path path = std::filesystem::canonical(folder / relative, error);
  if (folder.empty() || !std::filesystem::is_regular_file(path, error)) {
    fields_.Fail(code::kFileAccess, uri,
                 absl::StrCat("there is no file ", Quoted(relative), "; copy it beside the model"));
    return "";
  }
  if (!LeadsDown(path.lexically_relative(folder))) return refuse_place();  // A link.
  if (!Spend(uri, std::filesystem::file_size(path, error))) return "";
  absl::StatusOr<File> file = ReadFile(path.string());
  if (file.ok()) return std::move(file->bytes);
  fields_.Fail(code::kFileAccess, uri,
               absl::StrCat(Quoted(relative), ": ", ProblemsOf(file.status())[0].message()));
  return "";
}

bool GltfBuffers::Spend(const Property& property, uint64_t bytes) {
  if (bytes > max_bytes_ - spent_bytes_) {
    fields_.Fail(code::kLimitExceeded, property,
                 absl::StrCat("the data unpacks to over the limit of ", max_bytes_,
                              " bytes; export a simpler mesh, or fewer clips"));
  }
  if (fields_.ok()) spent_bytes_ += bytes;
  return fields_.ok();
}

}  // namespace sinew
