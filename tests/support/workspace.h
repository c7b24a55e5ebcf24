// A folder of one test's own, in which it runs the real `sinew`.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "sinew/v1/frame.pb.h"
#include "tests/support/messages.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace sinew::test {

inline std::string Contents(const std::filesystem::path& path) {
  const std::ifstream stream(path, std::ios::binary);
  if (!stream) throw std::invalid_argument("cannot read " + path.string());
  std::ostringstream contents;
  contents << stream.rdbuf();
  return contents.str();
}

// What `sinew run` printed.
inline std::vector<v1::Frame> FramesOf(const std::string& output) {
  std::vector<v1::Frame> frames;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) frames.push_back(FromJson<v1::Frame>(line));
  return frames;
}

class Workspace {
 public:
  Workspace() : folder_(std::filesystem::temp_directory_path() / "sinew-test-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  }
  ~Workspace() { std::filesystem::remove_all(folder_); }

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::string PathOf(const std::string& name) const { return folder_ + "/" + name; }

  std::string Write(const std::string& name, const std::string& bytes) const {
    const std::filesystem::path path = PathOf(name);
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  ProcessResult Sinew(std::vector<std::string> arguments, ProcessOptions options = {}) const {
    arguments.insert(arguments.begin(), ProgramPath("sinew"));
    options.directory = folder_;
    return RunProcess(arguments, options);
  }

 private:
  std::string folder_;
};

}  // namespace sinew::test
