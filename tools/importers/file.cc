#include "tools/importers/file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "tools/importers/encoding.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

absl::Status AccessError(const char* verb, const std::string& name, int error) {
  return Refusal(code::kFileAccess, PlaceInFile(name),
                 absl::StrFormat("cannot %s it: %s", verb, std::generic_category().message(error)));
}

absl::Status TooLarge(const std::string& name, size_t max_bytes) {
  return Refusal(code::kLimitExceeded, PlaceInFile(name),
                 absl::StrFormat("it is over the limit of %d bytes; export the skeleton without "
                                 "its meshes, or split the scenario",
                                 max_bytes));
}

absl::StatusOr<File> ReadStream(std::FILE* stream, const std::string& name, size_t max_bytes) {
  File file{.name = name};
  std::string chunk(size_t{1} << 16, '\0');
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), stream)) {
    if (file.bytes.size() + count > max_bytes) return TooLarge(name, max_bytes);
    file.bytes.append(chunk, 0, count);
  }
  if (std::ferror(stream) != 0) return AccessError("read", name, errno);
  return file;
}

// Sets errno if it fails.
bool WriteInPlace(const std::string& path, std::string_view bytes) {
  std::FILE* stream = std::fopen(path.c_str(), "wb");
  if (stream == nullptr) return false;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
  return std::fclose(stream) == 0 && written;
}

}  // namespace

absl::StatusOr<File> ReadFile(const std::string& path, size_t max_bytes) {
  if (path == "-") return ReadStream(stdin, "<stdin>", max_bytes);
  if (path.find('\0') != std::string::npos) return AccessError("read", path, ENOENT);

  std::error_code size_unknown;
  if (std::filesystem::file_size(path, size_unknown) > max_bytes && !size_unknown) {
    return TooLarge(path, max_bytes);
  }
  std::FILE* stream = std::fopen(path.c_str(), "rb");
  if (stream == nullptr) return AccessError("read", path, errno);
  absl::StatusOr<File> file = ReadStream(stream, path, max_bytes);
  std::fclose(stream);
  return file;
}

absl::Status WriteFile(const std::string& path, std::string_view bytes) {
  // Follow a link, rather than put a file in its place.
  std::error_code absent;
  const std::filesystem::path existing = std::filesystem::canonical(path, absent);
  const std::string target = absent ? path : existing.string();

  const std::string draft = absl::StrFormat("%s.%d.tmp", target, getpid());
  if (WriteInPlace(draft, bytes) && std::rename(draft.c_str(), target.c_str()) == 0) {
    return absl::OkStatus();
  }
  const int error = errno;
  std::remove(draft.c_str());
  return AccessError("write", path, error);
}

std::string ExtensionOf(const std::string& path) {
  return absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
}

std::string StemOf(const std::string& path) {
  const absl::StatusOr<File> stem = DecodeText({path, std::filesystem::path(path).stem().string()});
  return stem.ok() ? stem->bytes : "";
}

}  // namespace sinew
