// A running server.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/server/options.h"

namespace sinew {

class Server {
 public:
  // Once it returns, both addresses are being served.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  // Ends every call and frees every scene.
  ~Server();

  // Turns not-ready, refuses new scenes and streams, and tells the streams that there are to leave.
  void Drain();
  // Since Drain, all who were ticking have left, or the grace is nearly over: destroy the server.
  bool IsDrained() const;

  // Numeric, with the ports that were picked.
  const std::string& address() const;
  const std::string& metrics_address() const;

 private:
  class Parts;

  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace sinew
