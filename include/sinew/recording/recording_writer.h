// Writes a stream to a file as it goes.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "sinew/v1/frame.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew {

// Each record is with the system when Add returns, so a program that dies loses at most the one
// that it was writing. One thread at a time may use it.
class RecordingWriter {
 public:
  // Replaces the file at `path`.
  static absl::StatusOr<RecordingWriter> Create(const std::string& path);

  // Call one of these first, unless the first tick has `open` or `restore` itself.
  void StartFrom(const v1::Scene& scene) { *start_.mutable_open() = scene; }
  void StartFromSnapshot(std::string snapshot) { start_.set_restore(std::move(snapshot)); }

  // A tick that the scene took, and its answer. Without the frame, the file is smaller and can be
  // played, but not checked. After an error the file ends there, and every later call fails.
  absl::Status Add(const v1::Tick& tick, const v1::Frame& frame) { return Write(tick, &frame); }
  absl::Status Add(const v1::Tick& tick) { return Write(tick, nullptr); }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  RecordingWriter(std::string path, std::FILE* file) : path_(std::move(path)), file_(file) {}

  absl::Status Write(const v1::Tick& tick, const v1::Frame* frame);

  std::string path_;
  std::unique_ptr<std::FILE, Closer> file_;
  v1::Tick start_;
  bool started_ = false;
  absl::Status status_;
};

}  // namespace sinew
