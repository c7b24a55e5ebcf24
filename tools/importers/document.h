// The importers turn files into the API's messages, in the client: the server opens no model.
//
// ParseDocument picks a reader by a file's name and first bytes; a new format is added there. Each
// format is parsed once, into a tree that keeps its line numbers, so that a problem has a place. A
// model's reader lists ModelNodes, RigFromNodes makes bones of them, and the reader adds its clips.
// The steps after that are the same for all formats: scale, humanoid roles, hitboxes that fit the
// mesh, clips from further files, the facing, clips in place, and a check of the unit.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "sinew/importers/imports.h"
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

// A glTF, VRM, FBX, BVH or URDF model, a recording, or a Rig or a Scenario as JSON or protobuf.
absl::StatusOr<Document> ParseDocument(const File& file, Assume assume,
                                       const ImportOptions& options = {});

// `path` is a file, "-" for standard input, or a built-in model: "builtin:mannequin".
absl::StatusOr<Document> ReadDocument(const std::string& path, Assume assume,
                                      const ImportOptions& options = {});

// Reads each import, relative to the scenario's file, and merges the scene's rig of that name over
// it. The refusal has the problems of them all.
absl::StatusOr<ResolvedScenario> ResolveImports(ScenarioDocument document);

// With its frames. If the file was cut off, `warnings` gets one that says so.
absl::StatusOr<Recording> OpenRecording(const File& file, ProblemList& warnings);

// Whether it names a glTF, a VRM or an FBX.
bool MayHaveMeshes(const std::string& path);
bool IsBuiltInModel(const std::string& path);

}  // namespace sinew
