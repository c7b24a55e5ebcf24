// Makes a scenario whole, so that the engine can run it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "sinew/importers/rig.h"
#include "sinew/v1/scenario.pb.h"

namespace sinew {

struct ResolvedScenario {
  struct Import {
    std::string file;
    // For each part of the rig that the scenario wrote: its path in the rig, and in the scenario's.
    std::map<std::string, std::string, std::less<>> origins;
  };

  // The file and the path at which someone wrote what the rig `rig` has at `path`.
  std::string PlaceInRig(const std::string& rig, std::string_view path) const;

  std::string file;
  v1::Scenario scenario;                  // With no imports left.
  std::map<std::string, Import> imports;  // By rig.
  ProblemList warnings;                   // The importers'.
};

// Reads a scenario or a recording. Each import is read relative to that file, and the scene's rig
// of the same name is merged over it. A model or a rig is refused.
absl::StatusOr<ResolvedScenario> ReadScenario(const std::string& path);

}  // namespace sinew
