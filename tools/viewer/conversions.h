// What the page has the importers and the exporter do. A file that the user picks comes as bytes,
// and what is read from it goes back whole, so nothing of it is kept here.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/engine/registry.h"
#include "sinew/importers/file.h"
#include "sinew/v1/scenario.pb.h"

namespace sinew::viewer {

// A rig with only the clips of `clip_file`, retargeted to the bones of `rig` if need be.
absl::StatusOr<v1::Rig> ClipsFor(v1::Rig rig, const File& clip_file);

absl::StatusOr<v1::Ground> GroundOf(const File& level);

// The scenario's motion as a GLB. `models` is by rig.
absl::StatusOr<std::string> TakeOf(const v1::Scenario& scenario, const Registry& types,
                                   const std::map<std::string, std::string>& models);

}  // namespace sinew::viewer
