// Tries a scene's addresses in turn until one takes it. It is private to the library.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cpp/placement.h"
#include "sinew/client/remote_scene.h"

namespace sinew::client_internal {

// A search lasts from the loss of a server until the scene has made progress on another. Its waits
// grow all that time, however many servers take the scene and lose it again.
class ServerSearch {
 public:
  using Clock = std::chrono::steady_clock;
  // Whether to go on to the next address after this failure.
  using RetryPredicate = absl::FunctionRef<bool(const absl::Status&)>;

  // `options` must outlive it.
  ServerSearch(std::vector<std::string> addresses, const RemoteSceneOptions& options);

  // Starts the clock and the waits again.
  void Reset();
  // Notes why a writer has ended. A connection that broke is tried first; after a silence, a
  // refusal or a drain, whose cause is OK, the other addresses are.
  void Lost(const absl::Status& cause);
  // Tries each address once, while there is time. The error is the last address's. `answered` is as
  // in Claim.
  absl::StatusOr<WriterStream> Round(const v1::Tick& opening, std::optional<uint64_t> answered,
                                     RetryPredicate should_retry);
  // Tries only the address in use.
  absl::StatusOr<WriterStream> Reconnect(const v1::Tick& opening, uint64_t answered) {
    return Attempt(current_, opening, answered);
  }
  // From now on, each attempt has a connection of its own. False if that was so already.
  bool StopSharing() { return std::exchange(shares_, false); }
  // On every server that may have a copy. The error is that of the last one to take the scene.
  absl::Status Delete(const std::string& id) const;
  // How long to wait before the next round. It is random, so that a dead server's scenes spread.
  Clock::duration Backoff();

  bool OutOfTime() const { return Clock::now() >= deadline_; }
  absl::Status GiveUp(const std::string& id, const absl::Status& cause) const;

  // The last that took the scene.
  const std::string& address() const { return addresses_[current_]; }
  // How long an answer may take.
  std::chrono::milliseconds patience() const { return patience_; }

 private:
  using Call = absl::FunctionRef<absl::Status(const std::shared_ptr<const Transport>&)>;

  absl::StatusOr<WriterStream> Attempt(size_t index, const v1::Tick& opening,
                                       std::optional<uint64_t> answered);
  // Makes `call` on a connection to that address. If it gets no answer beside other scenes, it is
  // made again alone: their connection may be dead, or have no stream left.
  absl::Status CallAt(size_t index, std::chrono::milliseconds patience, Call call) const;
  void DoublePatience();

  const std::vector<std::string> addresses_;
  const RemoteSceneOptions& options_;
  std::vector<absl::Status> failures_;  // The last of each address.
  const std::string identity_;
  uint64_t epoch_ = 0;
  bool shares_ = true;
  std::set<size_t> holders_;  // The addresses that may have a copy.
  size_t current_ = 0;
  size_t next_ = 0;
  Clock::time_point deadline_;
  std::chrono::milliseconds patience_{};
  std::chrono::milliseconds backoff_{};
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace sinew::client_internal
