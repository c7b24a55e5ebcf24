// store/ is where a draining server leaves its scenes, for any other to take up. A Store keeps
// bytes under keys, in a folder or in Redis. Handover is the protocol on top of one, which gives
// each scene to exactly one server.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "sinew/server/options.h"

namespace sinew {

// Keys are short, and safe as the names of files. An empty value is the same as none. Any thread
// may use it, and each call blocks. RESOURCE_EXHAUSTED means that it is full.
class Store {
 public:
  using Lifetime = std::chrono::milliseconds;

  virtual ~Store() = default;

  virtual absl::StatusOr<std::string> Get(const std::string& key) = 0;
  // Readers see all of the value or none of it.
  virtual absl::Status Put(const std::string& key, std::string_view value, Lifetime lifetime) = 0;
  // The same, in one step with a check that the key has the value `expected`. False if it has not.
  // It is true if the key has `value` already, so it can be tried again.
  virtual absl::StatusOr<bool> Swap(const std::string& key, std::string_view expected,
                                    std::string_view value, Lifetime lifetime) = 0;
  // Waits until what this process has written would outlast a loss of power.
  virtual absl::Status Flush() { return absl::OkStatus(); }
  // Frees what has expired.
  virtual void Sweep() {}

  // For the log. It has no password.
  virtual std::string Name() const = 0;
};

// As `options.store` says; null for none. An error with no store chosen means that the default
// folder cannot be written.
absl::StatusOr<std::unique_ptr<Store>> OpenStore(const ServerOptions& options);

absl::StatusOr<std::unique_ptr<Store>> OpenFolderStore(const std::string& path,
                                                       uint64_t most_bytes);
// It connects when it is first used.
absl::StatusOr<std::unique_ptr<Store>> OpenRedisStore(const StoreOptions& options);

// SHA-256, in hexadecimal.
std::string KeyOf(std::string_view text);

}  // namespace sinew
