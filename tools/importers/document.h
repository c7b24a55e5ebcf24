// Reads a file of any format that Sinew knows. A new importer is added here.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "sinew/recording/recording.h"
#include "sinew/v1/scenario.pb.h"
#include "tools/importers/file.h"
#include "tools/importers/model.h"

namespace sinew {

// A scenario as its file has it, with its imports unresolved.
struct ScenarioDocument {
  std::string file;
  v1::Scenario scenario;
  ProblemList warnings;
};

using Document = std::variant<ImportedRig, ScenarioDocument>;

// What to take a file for if its contents do not show which it is.
enum class Assume : uint8_t { kRig, kScenario };

// A glTF, VRM, BVH or URDF model, a recording, or a Rig or a Scenario as JSON or binary protobuf.
absl::StatusOr<Document> ParseDocument(const File& file, Assume assume,
                                       const ImportOptions& options = {});

// `path` is a file, "-" for standard input, or a built-in model: "builtin:mannequin".
absl::StatusOr<Document> ReadDocument(const std::string& path, Assume assume,
                                      const ImportOptions& options = {});
// The same, but a scenario is refused.
absl::StatusOr<ImportedRig> ReadRig(const std::string& path, const ImportOptions& options = {});

// With its frames. If the file was cut off, `warnings` gets one that says so.
absl::StatusOr<Recording> OpenRecording(const File& file, ProblemList& warnings);

bool IsBuiltInModel(const std::string& path);

}  // namespace sinew
