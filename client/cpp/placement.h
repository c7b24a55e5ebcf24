// Places a scene on one server, and opens the stream that ticks it. It is private to the library.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/client/client.h"
#include "sinew/raw_streams.h"

namespace sinew::client_internal {

// The stream that ticks a scene. It starts with no tick in flight.
struct WriterStream {
  Client client;
  std::unique_ptr<RawStreams> stream;
  uint64_t number = 0;     // Of the scene's last tick.
  bool took_over = false;  // The scene was found as it had been left. Otherwise it is the opening.
};

// How far the client has got, as tick numbers.
struct TickWatermarks {
  uint64_t opening;   // The last tick that the opening already includes.
  uint64_t answered;  // The last tick whose frame has arrived.
  uint64_t sent;      // The last tick that was sent to any server.
};

// Each attempt has a connection of its own: the last one's may be what has failed.
class Placement {
 public:
  // `opening` is as in TickLog, and must outlive this. Each wait lasts up to `call_timeout`.
  static absl::StatusOr<Placement> Connect(const std::string& address, const ClientOptions& options,
                                           const v1::Tick& opening);

  // ALREADY_EXISTS unless the server has no scene of this id.
  absl::Status CheckFree() const;
  absl::StatusOr<WriterStream> Create() const;
  // Creates the scene, takes it over or replaces it. ABORTED if someone else has ticked it.
  absl::StatusOr<WriterStream> Resume(const TickWatermarks& watermarks) const;

 private:
  Placement(Client client, std::chrono::milliseconds patience, const v1::Tick& opening);

  absl::StatusOr<uint64_t> LastNumber() const;
  absl::StatusOr<WriterStream> Reclaim(const TickWatermarks& watermarks) const;
  absl::StatusOr<WriterStream> TakeOver() const;
  absl::StatusOr<WriterStream> Handshake(const v1::Tick& heartbeat) const;

  Client client_;
  std::chrono::milliseconds patience_;
  const v1::Tick* opening_;
};

// Whether the network or the server caused `failure`, so that another attempt may succeed.
bool IsTransient(const absl::Status& failure);

absl::Status Silence(std::chrono::milliseconds patience);
absl::Status NotAFrame();

}  // namespace sinew::client_internal
