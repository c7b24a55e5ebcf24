#include "tools/viewer/model_files.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "tools/importers/json/json.h"

namespace sinew::viewer {
namespace {

std::string_view JsonOfModel(std::string_view bytes) {
  constexpr size_t kLengthAt = 12;
  constexpr size_t kJsonAt = 20;
  if (!bytes.starts_with("glTF") || bytes.size() < kJsonAt) return bytes;
  uint32_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], sizeof length);
  return bytes.substr(kJsonAt, length);
}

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
  const absl::StatusOr<JsonValue> json = ParseJsonTree(JsonOfModel(model->bytes), model->name);
  if (!json.ok()) return json.status();

  std::error_code error;
  const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
  const fs::path part = fs::canonical(folder / WithoutPercentEscapes(uri), error);
  const bool listed = ListsUri(json->Find("buffers"), uri) || ListsUri(json->Find("images"), uri);
  if (error || !listed || std::ranges::mismatch(folder, part).in1 != folder.end()) {
    return absl::NotFoundError(absl::StrCat("file-access: ", Quoted(uri),
                                            " is not a buffer or an image in the model's folder"));
  }
  return ReadFile(part);
}

}  // namespace sinew::viewer
