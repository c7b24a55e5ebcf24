// Files of settings that are followed while the server runs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace sinew {

class Reloader {
 public:
  struct File {
    std::string flag;
    std::string path;
  };
  // It gets the files' contents, and must change nothing if it fails.
  using Apply = std::function<absl::Status(const std::vector<std::string>&)>;

  Reloader(std::vector<File> files, Apply apply)
      : files_(std::move(files)), apply_(std::move(apply)) {}

  absl::Status Load();
  // Applies a change once two polls in a row have seen it, so never one that is half written. A
  // change that fails is returned once.
  absl::Status Poll();

 private:
  using Contents = absl::StatusOr<std::vector<std::string>>;

  Contents Read() const;

  const std::vector<File> files_;
  const Apply apply_;
  Contents seen_;
  Contents tried_;
};

}  // namespace sinew
