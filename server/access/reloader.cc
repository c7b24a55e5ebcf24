#include "server/access/reloader.h"

#include <filesystem>
#include <fstream>
#include <utility>

#include "server/monitoring/log.h"
#include "server/transport/status.h"

namespace sinew {
namespace {

absl::StatusOr<std::string> ReadSettingsFile(const Reloader::File& file) {
  constexpr uintmax_t kMostBytes = 16 << 20;
  std::error_code error;
  // This fails for a pipe too, whose reader could wait for ever.
  const uintmax_t size = std::filesystem::file_size(file.path, error);
  if (error) return BadSetting(file.flag, file.path, error.message() + "; name a plain file");
  if (size > kMostBytes) return BadSetting(file.flag, file.path, "it is over 16 MiB; shorten it");

  std::string contents(size, '\0');
  if (!std::ifstream(file.path, std::ios::binary).read(contents.data(), std::ssize(contents))) {
    return BadSetting(file.flag, file.path, "it cannot be read; check its owner and its mode");
  }
  return contents;
}

}  // namespace

absl::Status Reloader::Load() {
  tried_ = seen_ = Read();
  return tried_.ok() ? apply_(*tried_) : tried_.status();
}

absl::Status Reloader::Poll() {
  const Contents before = std::exchange(seen_, Read());
  if (seen_ != before || seen_ == tried_) return absl::OkStatus();
  tried_ = seen_;
  absl::Status applied = tried_.ok() ? apply_(*tried_) : tried_.status();
  if (applied.ok()) Log(LogLevel::kInfo, "reloaded", {{"flag", files_.front().flag}});
  return applied;
}

Reloader::Contents Reloader::Read() const {
  std::vector<std::string> all;
  for (const File& file : files_) {
    absl::StatusOr<std::string> contents = ReadSettingsFile(file);
    if (!contents.ok()) return contents.status();
    all.push_back(*std::move(contents));
  }
  return all;
}

}  // namespace sinew
