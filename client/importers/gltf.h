// Skeletons from glTF 2.0. No mesh, buffer or image is read, and no other file is opened.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "client/importers/file.h"
#include "client/importers/json.h"
#include "client/importers/model.h"

namespace sinew {

// The joints of every skin are joints for RigFromNodes. `file` is what problems call the document.
absl::StatusOr<ImportedRig> ImportGltf(const JsonValue& document, std::string_view file);

// The same, from the binary container.
bool IsGlb(const File& file);
absl::StatusOr<ImportedRig> ImportGlb(const File& file);

}  // namespace sinew
