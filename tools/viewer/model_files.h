// The files that make up a model, as the page loads them.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "tools/importers/file.h"

namespace sinew::viewer {

// The buffer or image that the model at `path` calls `uri`. Since a model may be a stranger's, it
// must lie in the model's folder or below.
absl::StatusOr<File> ReadModelPart(const std::string& path, const std::string& uri);

}  // namespace sinew::viewer
