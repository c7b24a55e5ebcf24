#include "tools/viewer/model_files.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/importers/gltf/gltf.h"

namespace sinew::viewer {
namespace {

bool ListsUri(const JsonValue* list, const std::string& uri) {
  return list != nullptr && std::ranges::any_of(list->items, [&](const JsonValue& item) {
           const JsonValue* own = item.Find("uri");
           return own != nullptr && own->text == uri;
         });
}

std::string WithoutPercentEscapes(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    const std::string_view digits = uri.substr(i + 1, 2);
    uint8_t byte = 0;
    const bool escape = uri[i] == '%' && digits.size() == 2 &&
                        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    text += escape && byte != 0 ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return text;
}

}  // namespace

bool IsGltfPath(const std::string& path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".glb" || extension == ".gltf" || extension == ".vrm";
}

absl::StatusOr<File> ReadModelPart(const std::string& path, const std::string& uri) {
  namespace fs = std::filesystem;
  const absl::StatusOr<File> model = ReadFile(path);
  if (!model.ok()) return model.status();
  const absl::StatusOr<GltfDocument> gltf = ParseGltf(*model);
  if (!gltf.ok()) return gltf.status();

  std::error_code error;
  const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
  const fs::path part = fs::canonical(folder / WithoutPercentEscapes(uri), error);
  const bool listed =
      ListsUri(gltf->json.Find("buffers"), uri) || ListsUri(gltf->json.Find("images"), uri);
  if (error || !listed || std::ranges::mismatch(folder, part).in1 != folder.end()) {
    return absl::NotFoundError(absl::StrCat("file-access: ", Quoted(uri),
                                            " is not a buffer or an image in the model's folder"));
  }
  return ReadFile(part);
}

}  // namespace sinew::viewer
