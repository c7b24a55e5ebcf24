#include "server/web/web_port.h"

#include <algorithm>
#include <string>
#include <utility>

#include "server/web/origin_policy.h"
#include "server/web/web_call.h"

namespace sinew {

absl::StatusOr<std::unique_ptr<HttpServer>> OpenWebPort(Runtime runtime, const Access& access,
                                                        Service& service) {
  const ServerOptions& options = runtime.options;
  if (options.web.listen.empty()) return std::unique_ptr<HttpServer>();
  const absl::StatusOr<ListenAddress> address = FindFreeAddress("--web", options.web.listen);
  if (!address.ok()) return address.status();
  if (absl::Status safe = CheckWebExposure(*address, options); !safe.ok()) return safe;
  absl::StatusOr<OriginPolicy> origins = OriginPolicy::From(options);
  if (!origins.ok()) return origins.status();

  // There are more connections than calls, so that one call too many can be told why.
  constexpr uint64_t kLeastSpareConnections = 64;
  const uint64_t calls = options.limits.web_calls;
  absl::StatusOr<std::unique_ptr<HttpServer>> server = HttpServer::Start(
      runtime, {.address = *address,
                .tls = access.tls(),
                .most_connections = calls + std::max(calls, kLeastSpareConnections),
                .make_handler = [runtime, &service, policy = *std::move(origins)](auto exchange) {
                  return std::make_shared<WebCall>(runtime, service, policy, std::move(exchange));
                }});
  if (server.ok()) return server;
  return CannotListen("--web", options.web.listen, std::string(server.status().message()));
}

}  // namespace sinew
