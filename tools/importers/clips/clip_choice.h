// Which of an import's clips come in, and under what names. The rest of this folder edits clips as
// keys, without the engine: it moves them between rigs, and keeps a bone on its path if reparented.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/importers/model.h"

namespace sinew {

// One of these serves all the files of an import, so that names are unique and limits hold over
// them all. A clip's name does not depend on which clips are chosen.
class ClipChoice {
 public:
  explicit ClipChoice(const ImportOptions& options) : options_(options) {}

  struct Chosen {
    size_t index;  // Among the file's clips.
    std::string name;
  };

  // `own` are the names that `imported`'s file has for its clips, which may be empty or repeated.
  std::vector<Chosen> Choose(std::span<const std::string> own, ImportedRig& imported);
  // Removes the clips of a rig file that are not chosen. The first file's names stay as they are
  // written, for the engine to judge.
  void ChooseAmongWritten(ImportedRig& imported);

  // Counts keys before they are read or made, and refuses those past the limit.
  absl::Status Spend(uint64_t keys, const std::string& place);
  // After the last file: refuses a chosen name that none had, and too many clips.
  absl::Status Finish(const ImportedRig& imported) const;

  uint64_t max_keys() const { return options_.max_keys; }
  bool by_name() const { return options_.clips && !options_.clips->empty(); }
  size_t offered() const { return offered_.size(); }

 private:
  bool Wants(const std::string& name) const;

  const ImportOptions& options_;
  std::set<std::string> taken_;
  std::vector<std::string> offered_;
  uint64_t keys_ = 0;
};

// Its StemOf, or nothing for standard input.
std::string ClipNameOfFile(const std::string& file);

}  // namespace sinew
