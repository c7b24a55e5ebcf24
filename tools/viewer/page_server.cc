#include "tools/viewer/page_server.h"

#include <httplib.h>

#include <atomic>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/strings/str_format.h"
#include "tools/viewer/assets.h"
#include "tools/viewer/calls.h"

namespace sinew::viewer {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::string_view kCallPrefix = "/api/";
constexpr size_t kMostBodyBytes = size_t{256} << 20;
constexpr size_t kConnections = 16;
// A browser keeps unsaved edits and settings by port, so each run tries the same few first.
constexpr int kUsualPort = 28470;
constexpr int kUsualPorts = 10;

// Another site reaches loopback under its own name (DNS rebinding) or from its own origin. The port
// is free to differ, as it does through a tunnel.
bool IsFromOurPage(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.rfind(':'));
  if (name != kLoopback && name != "localhost") return false;
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
    return false;
  }
  // A link from elsewhere may open the page, and no more.
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  if (request.path != "/" && !site.empty() && site != "same-origin" && site != "none") return false;
  // No form can send either of these.
  const std::string type = request.get_header_value("Content-Type");
  return request.method != "POST" || type == "application/json" ||
         type == "application/octet-stream";
}

// From a provider, because set_content would compress, which on loopback only costs time.
void Reply(httplib::Response& response, std::string bytes, const char* type) {
  const size_t size = bytes.size();
  if (size == 0) return;
  response.set_content_provider(
      size, type, [body = std::move(bytes)](size_t from, size_t length, httplib::DataSink& sink) {
        return from < body.size() && sink.write(&body[from], std::min(length, body.size() - from));
      });
}

void Refuse(httplib::Response& response, int status, const char* why) {
  response.status = status;
  Reply(response, why, "text/plain");
}

const char* MediaTypeOf(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript";
  return path.ends_with(".css") ? "text/css" : "text/html; charset=utf-8";
}

void Configure(httplib::Server& http) {
  http.new_task_queue = [] { return new httplib::ThreadPool(kConnections); };
  // The default is SO_REUSEPORT, which lets two servers share the port.
  http.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  http.set_tcp_nodelay(true);
  // An idle connection holds a thread, and delays stopping.
  http.set_keep_alive_timeout(1);
  http.set_keep_alive_max_count(100);
  http.set_payload_max_length(kMostBodyBytes);
  http.set_default_headers({
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; "
       "img-src 'self' blob: data:; connect-src 'self' blob: data:; frame-ancestors 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
  });
}

// Returns the port, or -1.
int Bind(httplib::Server& http, int wanted) {
  if (wanted != 0) return http.bind_to_port(kLoopback, wanted) ? wanted : -1;
  for (int port = kUsualPort; port < kUsualPort + kUsualPorts; ++port) {
    if (http.bind_to_port(kLoopback, port)) return port;
  }
  return http.bind_to_any_port(kLoopback);
}

}  // namespace

struct PageServer::Parts {
  Parts(Options given, const Registry& types) : options(std::move(given)), calls(options, types) {}

  void Handle(const httplib::Request& request, httplib::Response& response) {
    if (!IsFromOurPage(request)) return Refuse(response, 403, "Only the viewer's page may ask.\n");
    const std::string_view path = request.path;
    if (!path.starts_with(kCallPrefix)) {
      const auto asset = path.starts_with('/') ? Assets().find(path) : Assets().end();
      if (asset == Assets().end()) return Refuse(response, 404, "No such page.\n");
      return Reply(response, std::string(asset->second), MediaTypeOf(path));
    }
    const std::string_view call = path.substr(kCallPrefix.size());
    const Request asked = {request.params, request.body};
    if (call == "watch") return Relay(asked["scene"], response);
    Calls::Answer answer =
        request.method == "POST" ? calls.Post(call, asked) : calls.Get(call, asked);
    const bool is_binary = answer.ok() && (call == "model" || call == "crowd" || call == "take");
    const char* type = is_binary ? "application/octet-stream" : "application/json";
    Reply(response, answer.ok() ? *std::move(answer) : ToErrorJson(answer.status()), type);
  }

  void Relay(const std::string& scene, httplib::Response& response) {
    response.set_chunked_content_provider(
        "application/x-ndjson", [this, scene](size_t /*offset*/, httplib::DataSink& sink) {
          const auto send = [&](const std::string& line) {
            return !stopping && sink.write(line.data(), line.size());
          };
          if (const absl::Status end = calls.Watch(scene, send); !end.ok()) send(ToErrorJson(end));
          sink.done();
          return true;
        });
  }

  const Options options;
  Calls calls;
  httplib::Server http;
  int port = 0;
  std::atomic<bool> stopping = false;
  std::atomic<bool> stopped = false;
  std::thread listener;
};

absl::StatusOr<std::unique_ptr<PageServer>> PageServer::Start(Options options,
                                                              const Registry& types) {
  if (Assets().empty()) {
    return absl::FailedPreconditionError(
        "missing: this sinew was built without the viewer's page; run `./dev view`, or install "
        "Node.js 18 or later with npm and build again");
  }
  auto parts = std::make_unique<Parts>(std::move(options), types);
  Configure(parts->http);
  // Not a pre-routing handler: that would leave a refused body unread, to pass for the next
  // request.
  const httplib::Server::Handler handle = [&all = *parts](const auto& request, auto& response) {
    all.Handle(request, response);
  };
  parts->http.Get(".*", handle).Post(".*", handle);

  const int wanted = parts->options.port;
  parts->port = Bind(parts->http, wanted);
  if (parts->port < 0) {
    return absl::UnavailableError(absl::StrFormat(
        "cannot-listen: --port: %s:%d cannot be bound; choose another, or 0", kLoopback, wanted));
  }
  return std::unique_ptr<PageServer>(new PageServer(std::move(parts)));
}

PageServer::PageServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {
  parts_->listener = std::thread([&all = *parts_] {
    all.http.listen_after_bind();
    all.stopped = true;
  });
}

PageServer::~PageServer() {
  parts_->stopping = true;
  // A stop that came before the loop began would be lost.
  while (!parts_->http.is_running() && !parts_->stopped) std::this_thread::yield();
  parts_->http.stop();
  parts_->listener.join();
}

std::string PageServer::url() const {
  return absl::StrFormat("http://%s:%d/", kLoopback, parts_->port);
}

}  // namespace sinew::viewer
