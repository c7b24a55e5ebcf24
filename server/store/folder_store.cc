// A store in a folder. Each key is a file, whose time of modification is when it expires. A file is
// written under another name and then renamed, and a swap holds a lock on the folder.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/store/store.h"
#include "solvers/base/limits.h"

namespace sinew {
namespace {

namespace fs = std::filesystem;
using FileClock = fs::file_time_type::clock;

// The folder may hold the user's own files too, and only these are ever removed.
constexpr char kExtension[] = ".sinew";

absl::Status FolderError(const std::string& action,
                         std::error_code error = {errno, std::generic_category()}) {
  const bool full = error.value() == ENOSPC || error.value() == EDQUOT;
  return {full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kUnavailable,
          absl::StrCat("cannot ", action, ": ", error.message())};
}

absl::Status MakeFolder(const fs::path& folder) {
  std::error_code error;
  fs::path part;
  for (const fs::path& step : folder) {
    part /= step;
    if (mkdir(part.c_str(), 0700) != 0 && errno != EEXIST && !fs::is_directory(part, error)) {
      return FolderError("create " + part.string());
    }
  }
  return absl::OkStatus();
}

class File {
 public:
  File(const fs::path& path, int flags) : number_(open(path.c_str(), flags | O_CLOEXEC, 0600)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }
  bool Sync() const { return fsync(number_) == 0; }

  bool Write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(number_, bytes.data(), bytes.size());
      if (written < 0) return false;
      bytes.remove_prefix(written);
    }
    return true;
  }

  // Whoever has the lock may be frozen.
  bool Lock() const {
    for (int tries = 0; flock(number_, LOCK_EX | LOCK_NB) != 0; ++tries) {
      if (errno != EWOULDBLOCK || tries == 1000) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
  }

 private:
  int number_;
};

class FolderStore final : public Store {
 public:
  FolderStore(fs::path folder, uint64_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  absl::StatusOr<std::string> Get(const std::string& key) override {
    const File file(PathOf(key), O_RDONLY);
    struct stat status = {};
    if (!file.is_open() && errno == ENOENT) return "";
    if (!file.is_open() || fstat(file.number(), &status) != 0) return FolderError("read a file");
    const auto expiry = std::chrono::seconds(status.st_mtim.tv_sec) +
                        std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    if (expiry < std::chrono::system_clock::now().time_since_epoch()) return "";
    std::string value(status.st_size, '\0');
    if (read(file.number(), value.data(), value.size()) != status.st_size)
      return FolderError("read a file");
    return value;
  }

  absl::Status Put(const std::string& key, std::string_view value, Lifetime lifetime) override {
    if (absl::Status room = value.empty() ? absl::OkStatus() : Count(value.size()); !room.ok())
      return room;
    return Replace(key, value, lifetime);
  }

  // Entries are small, and a full store must still let scenes be taken out, so none is refused.
  absl::StatusOr<bool> Swap(const std::string& key, std::string_view expected,
                            std::string_view value, Lifetime lifetime) override {
    const File folder(folder_, O_RDONLY | O_DIRECTORY);
    if (!folder.is_open() || !folder.Lock()) return FolderError("lock the folder");
    const absl::StatusOr<std::string> present = Get(key);
    if (!present.ok()) return present.status();
    if (*present != expected) return *present == value;
    if (absl::Status replaced = Replace(key, value, lifetime); !replaced.ok()) return replaced;
    return true;
  }

  absl::Status Flush() override {
    std::unique_lock lock(mutex_);
    const std::set<fs::path> written = std::exchange(unflushed_, {});
    lock.unlock();
    for (const fs::path& path : written) {
      const File file(path, O_RDONLY);
      if (file.is_open() && !file.Sync()) return FolderError("flush a file");
    }
    return File(folder_, O_RDONLY | O_DIRECTORY).Sync() ? absl::OkStatus()
                                                        : FolderError("flush the folder");
  }

  void Sweep() override {
    MakeFolder(folder_)
        .IgnoreError();  // It may have been removed. The next write reports a failure.
    const std::lock_guard lock(mutex_);
    Recount();
  }

  std::string Name() const override { return folder_; }

 private:
  fs::path PathOf(const std::string& key) const { return folder_ / (key + kExtension); }

  absl::Status Replace(const std::string& key, std::string_view value, Lifetime lifetime) {
    const fs::path path = PathOf(key);
    std::error_code error;
    if (value.empty()) {
      fs::remove(path, error);
      return error ? FolderError("remove a file", error) : absl::OkStatus();
    }
    std::string partial = PathOf(key + ".partial-XXXXXX");
    const int made = mkostemps(partial.data(), sizeof(kExtension) - 1, O_CLOEXEC);
    if (made < 0) return FolderError("write a file");
    close(made);
    if (!File(partial, O_WRONLY).Write(value)) error = {errno, std::generic_category()};
    if (!error) fs::last_write_time(partial, FileClock::now() + lifetime, error);
    if (!error) fs::rename(partial, path, error);
    if (error) {
      unlink(partial.c_str());
      return FolderError("write a file", error);
    }
    const std::lock_guard lock(mutex_);
    unflushed_.insert(path);
    return absl::OkStatus();
  }

  absl::Status Count(uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    // Other servers put scenes in, and take them out.
    if (bytes_ + bytes > most_bytes_ || FileClock::now() - counted_at_ > std::chrono::seconds(1))
      Recount();
    if (bytes_ + bytes > most_bytes_) {
      return absl::ResourceExhaustedError("it has reached " +
                                          DescribeLimit("store_bytes", most_bytes_));
    }
    bytes_ += bytes;
    return absl::OkStatus();
  }

  // It removes what has expired. A file that is being written looks as if it just had.
  void Recount() {
    constexpr std::chrono::seconds kLongestWrite(10);
    counted_at_ = FileClock::now();
    bytes_ = 0;
    std::error_code error;
    for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator();
         file.increment(error)) {
      if (file->path().extension() != kExtension) continue;
      std::error_code gone;
      const fs::file_time_type expiry = file->last_write_time(gone);
      const uint64_t size = file->file_size(gone);
      const bool partial = file->path().stem().extension().string().starts_with(".partial");
      if (gone) continue;
      if (expiry < counted_at_ - (partial ? kLongestWrite : std::chrono::seconds())) {
        RemoveIfExpired(file->path());
      } else {
        bytes_ += size;
      }
    }
    std::erase_if(unflushed_, [&](const fs::path& path) { return !fs::exists(path, error); });
  }

  // A swap may be putting a new file in its place.
  void RemoveIfExpired(const fs::path& path) const {
    const File folder(folder_, O_RDONLY | O_DIRECTORY);
    std::error_code gone;
    if (flock(folder.number(), LOCK_EX | LOCK_NB) == 0 &&
        fs::last_write_time(path, gone) < FileClock::now()) {
      fs::remove(path, gone);
    }
  }

  const fs::path folder_;
  const uint64_t most_bytes_;
  std::mutex mutex_;
  uint64_t bytes_ = 0;
  fs::file_time_type counted_at_ = FileClock::now();
  std::set<fs::path> unflushed_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenFolderStore(const std::string& path,
                                                       uint64_t most_bytes) {
  std::error_code error;
  const fs::path folder = fs::absolute(path, error);
  if (absl::Status made = MakeFolder(folder); !made.ok()) return made;
  if (access((folder / ".").c_str(), R_OK | W_OK | X_OK) != 0)
    return FolderError("write in " + folder.string());
  auto store = std::make_unique<FolderStore>(folder, most_bytes);
  store->Sweep();
  return store;
}

}  // namespace sinew
