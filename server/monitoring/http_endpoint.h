// The plain HTTP port.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "server/transport/address.h"

namespace httplib {
class Server;
}  // namespace httplib

namespace sinew {

// prometheus-cpp's own server takes no other pages, and two seconds to stop.
class HttpEndpoint {
 public:
  struct Pages {
    std::function<std::string()> metrics;  // /metrics
    std::function<bool()> live;            // /livez
    std::function<bool()> ready;           // /readyz
    std::function<bool()> has_room;        // /roomz, while it is ready
  };

  static absl::StatusOr<std::unique_ptr<HttpEndpoint>> Start(const ListenAddress& address,
                                                             const Pages& pages);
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
