#include "server/monitoring/http_endpoint.h"

#include <httplib.h>

#include <utility>

namespace sinew {
namespace {

httplib::Server::Handler ProbeHandler(const std::function<bool()>& is_healthy,
                                      const char* otherwise) {
  return [is_healthy, otherwise](const httplib::Request&, httplib::Response& response) {
    const bool healthy = is_healthy();
    response.status = healthy ? 200 : 503;
    response.set_content(healthy ? "ok\n" : otherwise, "text/plain");
  };
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpEndpoint>> HttpEndpoint::Start(const ListenAddress& address,
                                                                  const Pages& pages) {
  if (!address.path.empty())
    return CannotListen("--metrics", address.ToString(), "write HOST:PORT");

  auto server = std::make_unique<httplib::Server>();
  server->new_task_queue = [] { return new httplib::ThreadPool(4); };
  // The default is SO_REUSEPORT, which lets two servers share the port.
  server->set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  // An open connection holds a thread, and delays stopping.
  server->set_keep_alive_max_count(1);
  server->set_keep_alive_timeout(1);
  server->set_read_timeout(1);
  server->set_payload_max_length(0);
  server->Get("/metrics", [pages](const httplib::Request&, httplib::Response& response) {
    response.set_content(pages.metrics(), "text/plain; version=0.0.4; charset=utf-8");
  });
  server->Get("/livez", ProbeHandler(pages.live, "stuck: the workers have stopped taking tasks\n"));
  const auto readiness = ProbeHandler(pages.ready, "not ready: starting, draining or stuck\n");
  server->Get("/readyz", readiness);
  server->Get("/roomz", [=](const httplib::Request& request, httplib::Response& response) {
    readiness(request, response);
    if (response.status != 200 || pages.has_room()) return;
    // By this status HAProxy keeps a server for the scenes that it has, and gives it no more.
    response.status = 404;
    response.set_content("full: at its limit on scenes, load or memory\n", "text/plain");
  });

  const char* host = address.host.c_str();
  int port = address.port;
  if (port == 0) {
    port = server->bind_to_any_port(host);
  } else if (!server->bind_to_port(host, port)) {
    port = -1;
  }
  if (port < 0) return CannotListen("--metrics", address.ToString(), "it cannot be bound");
  return std::unique_ptr<HttpEndpoint>(new HttpEndpoint(std::move(server), port));
}

HttpEndpoint::HttpEndpoint(std::unique_ptr<httplib::Server> server, int port)
    : server_(std::move(server)), port_(port), thread_([this] {
        server_->listen_after_bind();
        stopped_ = true;
      }) {}

HttpEndpoint::~HttpEndpoint() {
  // A stop that came before the loop began would be lost.
  while (!server_->is_running() && !stopped_) std::this_thread::yield();
  server_->stop();
  thread_.join();
}

}  // namespace sinew
