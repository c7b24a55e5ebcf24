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
};

// A name is one of Options.files or of Demos(); any other is refused. Any thread may use it.
class FileCatalog {
 public:
  explicit FileCatalog(const Options& options) : options_(options) {}

  static std::vector<std::string> Demos();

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

  bool IsUsersFile(const std::string& name) const;
  absl::StatusOr<Document> Read(const std::string& name) const;

  const Options& options_;
  std::mutex mutex_;
  std::map<std::string, Imports> imports_;
  std::map<std::string, std::shared_ptr<const OpenedFile>> opened_;
};

}  // namespace sinew::viewer
