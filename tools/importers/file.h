// Writing files, and their names. ReadFile is public.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "sinew/importers/file.h"

namespace sinew {

// If it fails, a file that was at `path` is unchanged.
absl::Status WriteFile(const std::string& path, std::string_view bytes);

// Such as ".glb", in lower case. Empty if there is none.
std::string ExtensionOf(const std::string& path);

// "walk" for "takes/walk.bvh". Empty if that is not UTF-8, which every name in a message must be.
std::string StemOf(const std::string& path);

}  // namespace sinew
