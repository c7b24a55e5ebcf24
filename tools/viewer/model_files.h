// The files that make up a model, as the page loads them.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "sinew/v1/rig.pb.h"
#include "tools/importers/file.h"

namespace sinew::viewer {

// The buffer or image that the model at `path` calls `uri`. Since a model may be a stranger's, it
// must lie in the model's folder or below.
absl::StatusOr<File> ReadModelPart(const std::string& path, const std::string& uri);

// Whether `model` may be the one that `rig` was imported from.
bool NamesBonesOf(const std::string& model, const v1::Rig& rig);

// The model of a rig that was saved in `file`: the one beside it that has the name `name` or,
// failing that, the only one there that names all of the rig's skinned bones. Empty if there is
// none.
std::string FindModel(const std::string& file, const std::string& name, const v1::Rig& rig);

}  // namespace sinew::viewer
