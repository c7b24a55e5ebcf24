// Gives a scene a home on one server, and a stream to it. It is private to the library.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/client/client.h"
#include "sinew/client/raw_streams.h"

namespace sinew::client_internal {

// A stream that is a scene's writer, and is owed nothing yet.
struct Link {
  Client client;
  std::unique_ptr<RawStreams> stream;
  uint64_t number = 0;     // Of the scene's last tick.
  bool took_over = false;  // The scene was found as it had been left. Otherwise it is the opening.
};

// The numbers of the last ticks that a scene's writer knows of.
struct Standing {
  uint64_t opening;   // Which its opening has applied.
  uint64_t answered;  // Whose frame it has.
  uint64_t sent;      // Which any server can have had from it.
};

// Each attempt has a connection of its own: the last one's may be what has failed.
class Placement {
 public:
  // `opening` is as in TickLog, and must outlive this. Each wait lasts up to `call_timeout`.
  static absl::StatusOr<Placement> Connect(const std::string& address, const ClientOptions& options,
                                           const v1::Tick& opening);

  // ALREADY_EXISTS unless the server has no scene of this id.
  absl::Status CheckFree() const;
  absl::StatusOr<Link> Create() const;
  // Creates the scene, takes it over or replaces it. ABORTED if someone else has ticked it.
  absl::StatusOr<Link> Resume(const Standing& standing) const;

 private:
  Placement(Client client, std::chrono::milliseconds patience, const v1::Tick& opening);

  absl::StatusOr<uint64_t> LastNumber() const;
  absl::StatusOr<Link> Reclaim(const Standing& standing) const;
  absl::StatusOr<Link> TakeOver() const;
  absl::StatusOr<Link> Greet(const v1::Tick& heartbeat) const;

  Client client_;
  std::chrono::milliseconds patience_;
  const v1::Tick* opening_;
};

// Whether `failure` is of the way to a server, or of that server, and so no fault of the caller's.
bool MayPass(const absl::Status& failure);

absl::Status Silence(std::chrono::milliseconds patience);
absl::Status NotAFrame();

}  // namespace sinew::client_internal
