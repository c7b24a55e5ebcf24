#include "tools/viewer/model_files.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/importers/document.h"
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

// glTF and FBX both keep names as plain text, so this need not import the model.
bool NamesBonesOf(const std::string& model, const v1::Rig& rig) {
  constexpr size_t kMostBytes = size_t{64} << 20;
  const absl::StatusOr<File> file = ReadFile(model, kMostBytes);
  return file.ok() && std::ranges::all_of(rig.skins(), [&](const v1::Skin& skin) {
           return std::ranges::all_of(skin.bones(), [&](const std::string& bone) {
             return file->bytes.find(bone) != std::string::npos;
           });
         });
}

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

std::string FindModel(const std::string& file, const std::string& name, const v1::Rig& rig) {
  namespace fs = std::filesystem;
  constexpr size_t kMostModels = 32;
  if (rig.skins().empty()) return "";
  std::error_code error;
  std::vector<std::string> models;
  for (fs::directory_iterator entry(fs::absolute(file, error).parent_path(), error);
       entry != fs::directory_iterator(); entry.increment(error)) {
    if (MayHaveMeshes(entry->path()) && entry->is_regular_file(error))
      models.push_back(entry->path());
  }
  std::ranges::sort(models);
  for (const std::string& model : models) {
    if (StemOf(model) == name && NamesBonesOf(model, rig)) return model;
  }
  if (models.size() > kMostModels) return "";
  std::erase_if(models, [&](const std::string& model) { return !NamesBonesOf(model, rig); });
  return models.size() == 1 ? models.front() : "";
}

}  // namespace sinew::viewer
