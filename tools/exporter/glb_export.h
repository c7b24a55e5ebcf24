// A take as a binary glTF, with one animation.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/importers/file.h"
#include "tools/exporter/take.h"

namespace sinew {

struct GlbExportOptions {
  std::string name;                           // The animation's.
  std::map<std::string, std::string> models;  // The paths that rigs were imported from.
  std::string spare_model;                    // For the other rigs that it fits. May be empty.
};

// Each performer is a node that has its root motion, with a node for each bone below it. While it
// is absent, its scale is 0. A model that cannot be worn draws a warning, but a spare model that no
// rig can wear is refused.
absl::StatusOr<std::string> ToGlb(const Take& take, const GlbExportOptions& options,
                                  ProblemList& warnings);

}  // namespace sinew
