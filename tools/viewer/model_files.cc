#include "tools/viewer/model_files.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/importers/gltf/gltf.h"
#include "tools/importers/gltf/gltf_buffers.h"

namespace sinew::viewer {
namespace {

bool ListsUri(const JsonValue* list, const std::string& uri) {
  return list != nullptr && std::ranges::any_of(list->items, [&](const JsonValue& item) {
           const JsonValue* own = item.Find("uri");
           return own != nullptr && own->text == uri;
         });
}

}  // namespace

absl::StatusOr<File> ReadModelPart(const std::string& path, const std::string& uri) {
  namespace fs = std::filesystem;
  const absl::StatusOr<File> model = ReadFile(path);
  if (!model.ok()) return model.status();
  const absl::StatusOr<GltfDocument> gltf = ParseGltf(*model);
  if (!gltf.ok()) return gltf.status();

  std::error_code error;
  const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
  const fs::path part = fs::canonical(folder / PathOfUri(uri), error);
  const bool listed =
      ListsUri(gltf->json.Find("buffers"), uri) || ListsUri(gltf->json.Find("images"), uri);
  if (error || !listed || std::ranges::mismatch(folder, part).in1 != folder.end()) {
    return absl::NotFoundError(absl::StrCat("file-access: ", Quoted(uri),
                                            " is not a buffer or an image in the model's folder"));
  }
  return ReadFile(part);
}

}  // namespace sinew::viewer
