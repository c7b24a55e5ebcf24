// Ticks out, frames back.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "sinew/v1/frame.pb.h"
#include "sinew/v1/tick.pb.h"

namespace sinew {

class Transport;

// One scene's stream, from Client::OpenStream. One thread at a time may use it, and that thread
// does its work. Once the stream has ended, Receive hands out the frames that had arrived, and then
// every method gives the reason.
class TickStream {
 public:
  TickStream(TickStream&&) noexcept;
  TickStream& operator=(TickStream&&) noexcept;
  // Cancels the stream if it is still open. The scene stays on the server.
  ~TickStream();

  // Send, then Receive.
  absl::StatusOr<v1::Frame> Step(const v1::Tick& tick);

  // Sends without waiting for the frame. It keeps the frames that arrive meanwhile, so any number
  // of ticks may be sent before the first Receive.
  absl::Status Send(const v1::Tick& tick);
  // Waits for the next frame. FAILED_PRECONDITION if none is due.
  absl::StatusOr<v1::Frame> Receive();
  // How many ticks were sent whose frames Receive has not returned.
  uint64_t pending() const;

  // Ends the stream, and waits. OK means that every tick was answered. The scene stays.
  absl::Status Close();
  // Ends the stream at once. Unlike the rest, it may be called while another thread uses the
  // stream.
  void Cancel();

 private:
  friend class Client;
  class Call;

  explicit TickStream(std::shared_ptr<const Transport> transport);

  std::unique_ptr<Call> call_;
};

}  // namespace sinew
