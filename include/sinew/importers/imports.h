// Makes a scenario whole, so that the engine can run it.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "sinew/v1/scenario.pb.h"
#include "tools/importers/document.h"
#include "tools/importers/merge.h"
#include "tools/importers/refusal.h"

namespace sinew {

struct ResolvedScenario {
  struct Import {
    std::string file;
    MergeOrigins origins;
  };

  // The file and the path at which someone wrote what the rig `rig` has at `path`.
  std::string PlaceInRig(const std::string& rig, std::string_view path) const;

  std::string file;
  v1::Scenario scenario;                  // With no imports left.
  std::map<std::string, Import> imports;  // By rig.
  ProblemList warnings;                   // The importers'.
};

// Reads each import, relative to the scenario's file, and merges the scene's rig of that name over
// it. The refusal has the problems of them all.
absl::StatusOr<ResolvedScenario> ResolveImports(ScenarioDocument document);

// ReadDocument, then ResolveImports. A model or a rig is refused.
absl::StatusOr<ResolvedScenario> ReadScenario(const std::string& path);

}  // namespace sinew
