// The unit of an import's lengths.
#pragma once

#include "absl/status/status.h"
#include "tools/importers/model.h"

namespace sinew {

// Whether it has parts that no importer makes, which may hold lengths and directions of any kind.
bool HasIkSettings(const v1::Rig& rig);

// Refuses a factor that is not above 0, or is absurd.
absl::Status CheckImportScale(double scale, const std::string& file);

void ScaleClip(double scale, v1::Clip& clip);
void ScaleHitbox(double scale, v1::Hitbox& hitbox);
// A skin then suits a mesh that has been scaled as much.
absl::Status ScaleRig(double scale, ImportedRig& imported);

// Warns of a body that is far too large or small for `options`' unit.
void CheckUnits(const ImportOptions& options, ImportedRig& imported);

}  // namespace sinew
