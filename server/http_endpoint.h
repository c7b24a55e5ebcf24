// The plain HTTP port.
#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "server/address.h"
#include "server/metrics.h"

namespace httplib {
class Server;
}  // namespace httplib

namespace sinew {

// Serves /metrics. prometheus-cpp's own server takes no other pages, and two seconds to stop.
class HttpEndpoint {
 public:
  static absl::StatusOr<std::unique_ptr<HttpEndpoint>> Start(const ListenAddress& address,
                                                             const Metrics& metrics);
  ~HttpEndpoint();

  int port() const { return port_; }

 private:
  HttpEndpoint(std::unique_ptr<httplib::Server> server, int port);

  std::unique_ptr<httplib::Server> server_;
  int port_;
  std::atomic<bool> stopped_ = false;
  std::thread thread_;
};

}  // namespace sinew
