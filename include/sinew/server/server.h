// A running server.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/server/options.h"

namespace sinew {

class Server {
 public:
  // Once it returns, its addresses are being served.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  // Stops it, and frees every scene.
  virtual ~Server() = default;

  // Turns not-ready, refuses new scenes and streams, and tells the streams that there are to leave.
  virtual void Drain() = 0;
  // True once every ticking client has left since Drain, or the grace is nearly over. The caller
  // should then stop the server.
  virtual bool IsDrained() const = 0;
  // Ends every call. After Drain, it first leaves the scenes that are still here in the store, and
  // is DATA_LOSS if some could not be left there. Only the first call does anything.
  virtual absl::Status Stop() = 0;

  // Numeric, with the ports that were picked.
  virtual const std::string& address() const = 0;
  virtual const std::string& metrics_address() const = 0;
  virtual const std::string& web_address() const = 0;  // Empty if there is no such port.
};

}  // namespace sinew
