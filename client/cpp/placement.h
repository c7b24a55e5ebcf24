// Places a scene on one server, and opens the stream that ticks it. It is private to the library.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "client/cpp/transport.h"
#include "sinew/raw_streams.h"

namespace sinew::client_internal {

// The stream that ticks a scene. It starts with no tick in flight.
struct WriterStream {
  std::shared_ptr<const Transport> transport;
  std::unique_ptr<RawStreams> stream;
  uint64_t number = 0;  // Of the scene's last tick.
  v1::Placement placement;
};

// The server decides, by `claim`, whether to use `opening` or a copy that it has.
absl::StatusOr<WriterStream> Place(const std::shared_ptr<const Transport>& transport,
                                   const v1::Tick& opening, const v1::Claim& claim,
                                   std::chrono::milliseconds patience);

}  // namespace sinew::client_internal
