// What the page can open: the user's files, and the demos.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/importers/document.h"
#include "tools/viewer/options.h"

namespace sinew::viewer {

struct OpenedFile {
  v1::Scenario scenario;  // A rig or a model becomes one that spawns it.
  ProblemList warnings;
  std::map<std::string, std::string> models;  // The path of a glTF or an FBX, by rig.
  bool is_rig = false;                        // The file is a rig or a model.
  std::string fingerprint;                    // Of an output file, from just before it was read.
};

// A name is one of Options.files, an output file or one of Demos(); any other is refused. Any
// thread may use it.
class FileCatalog {
 public:
  explicit FileCatalog(const Options& options) : options_(options) {}

  static std::vector<std::string> Demos();
  // The output files that exist, the newer first, and then Options.files.
  std::vector<std::string> Files() const;

  // Reads the file anew.
  absl::StatusOr<std::shared_ptr<const OpenedFile>> Open(const std::string& name);
  // The file as it was last opened, which is what a page has. It opens one that never was.
  absl::StatusOr<std::shared_ptr<const OpenedFile>> LastOpened(const std::string& name);
  // It changes whenever the file, or one that it imports, is saved.
  std::string Revision(const std::string& name);

 private:
  struct Imports {
    std::string stamp;  // Of the file, when these were read from it.
    std::vector<std::string> paths;
  };

  bool IsOutput(const std::string& name) const;
  bool IsUsersFile(const std::string& name) const;
  absl::StatusOr<Document> Read(const std::string& name) const;
  std::string ModelFor(const std::string& name, const std::string& rig_name,
                       const v1::Rig& rig) const;

  const Options& options_;
  std::mutex mutex_;
  std::map<std::string, Imports> imports_;
  std::map<std::string, std::shared_ptr<const OpenedFile>> opened_;
};

}  // namespace sinew::viewer
