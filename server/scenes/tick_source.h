#pragma once

#include "absl/status/statusor.h"
#include "server/access/caller.h"
#include "server/transport/wire.h"

namespace sinew {

// A stream or a Step call, as a scene sees it. Any thread may call it, and nothing here blocks.
class TickSource {
 public:
  virtual ~TickSource() = default;

  // Called exactly once for each tick, with its serialised frame or the reason that it has none.
  virtual void Answer(absl::StatusOr<Reply> answer) = 0;
  // Its ticks that are still waiting will not apply. The first reason stands.
  virtual void End(absl::Status reason) = 0;
  virtual bool HasEnded() const = 0;

  virtual const Caller& caller() const = 0;
  virtual bool is_stream() const = 0;
  // Whether its frames now say that the server is draining.
  virtual bool AnnouncesDrain() const = 0;
  // Its scene has just come from the store, which a proxy must learn even if the call then fails.
  virtual void NoteTakenUp() = 0;
};

}  // namespace sinew
