// The way back to the client of a call that has one request, whichever port it came by.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include "absl/status/status.h"

namespace sinew {

// Any thread may use it, until it has been finished. Nothing here blocks.
class Responder {
 public:
  class Listener {
   public:
    // For a method that streams: the last answer has left, or never will.
    virtual void OnSent(bool /*ok*/) {}
    // The client has given up. The call must still be finished.
    virtual void OnCancel() = 0;
    // The last of these. The responder is gone once it returns.
    virtual void OnDone() = 0;

   protected:
    ~Listener() = default;
  };

  // Call it first, if at all.
  void ReportTo(Listener& listener) { listener_ = &listener; }

  // Tells a proxy that the call's scene now lives on this server. It goes before any answer.
  virtual void NoteTakenUp() = 0;
  // Empties `answer`. A method that streams waits for OnSent before it sends again or finishes.
  virtual void Send(grpc::ByteBuffer& answer) = 0;
  virtual void Finish(const absl::Status& status) = 0;
  // Breaks the call off, for a client that does not read.
  virtual void Cancel() = 0;

 protected:
  ~Responder() = default;

  Listener* listener_ = nullptr;
};

}  // namespace sinew
