// A rig that a command edits, and the file that it goes back into.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "tools/importers/document.h"

namespace sinew::cli {

// The rig that --rig names. It may be empty if the scenario has only one.
absl::StatusOr<std::string> PickRigName(const ResolvedScenario& file, const std::string& name);
// The refusal of --rig for a file that is a model or a rig.
absl::Status NotAScenario(const std::string& file);

class RigFile {
 public:
  // `path` is a model, a rig or a scenario. `name` picks one of a scenario's rigs, and may be empty
  // if it has only one.
  static absl::StatusOr<RigFile> Read(const std::string& path, const std::string& name);

  // An imported rig has the import's bones and joints, but only the scenario's own sets.
  v1::Rig& rig() { return rig_; }
  const ProblemList& warnings() const { return warnings_; }
  // Where the file has what `rig()` has at `path`.
  std::string Place(const std::string& path = "") const;

  // A rig, or the scenario with its imports still unresolved. See WriteMessage for `output`.
  absl::Status Write(const std::string& output) const;

 private:
  absl::Status KeepOwnSets(const v1::Rig& overlay);

  std::string file_;
  v1::Rig rig_;
  ProblemList warnings_;

  std::optional<v1::Scenario> scenario_;  // As its file has it.
  std::string name_;
  std::optional<v1::Rig> imported_;  // What `rig_` was at first, if the scenario imports it.
};

}  // namespace sinew::cli
