// http/ is an HTTP/1.1 server that knows nothing of Sinew's calls. Boost.Beast parses, and one
// thread serves every connection without blocking, so a slow client holds only its own connection.
// A handler sees a request's head before any of its body is taken, and then gets the body piece by
// piece. No header but connection.h includes Boost.
#pragma once

#include <grpcpp/support/slice.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/tls.h"
#include "server/runtime.h"
#include "server/transport/address.h"

namespace sinew {

struct HttpRequest {
  // By its name in lower case. One that comes twice has no one meaning, and counts as empty.
  std::optional<absl::string_view> Header(const char* name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::nullopt : std::optional<absl::string_view>(found->second);
  }

  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;
  std::optional<uint64_t> body_bytes;  // Nothing if it comes in chunks.
  std::string peer;
  std::string local_host;  // The numeric address that was connected to.
};

struct HttpHead {
  int status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
};

using HttpBody = std::vector<grpc::Slice>;

// What serves one request. It is called on the server's thread, and never from inside its own call.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // It must either respond or ask for the body.
  virtual void OnRequest(const HttpRequest& request) = 0;
  virtual void OnBody(absl::string_view piece) = 0;
  virtual void OnBodyEnd() = 0;
  // A piece of a response that streams has left.
  virtual void OnWritten() = 0;
  // A few times a second.
  virtual void OnPoll(SteadyClock::time_point now) = 0;
  // The last of these: the response has left whole, or the connection is gone.
  virtual void OnOver() = 0;
};

// A handler's connection, for use on the server's thread until OnOver. The server does not stop
// while anything holds one.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;

  // Takes the request on: from here to OnOver, its connection is never closed to make room.
  virtual void ReadBody() = 0;
  // If the request has not come whole, the rest is dropped and the connection closed.
  virtual void Respond(const HttpHead& head, HttpBody body) = 0;
  // For a response that streams. Each Write but the last waits for OnWritten.
  virtual void StartResponse(const HttpHead& head) = 0;
  virtual void Write(HttpBody piece, bool last) = 0;
  virtual void Abort() = 0;

  // Runs `task` on the server's thread. Any thread may call it, even after OnOver.
  virtual void Post(std::function<void()> task) = 0;
};

class HttpServer {
 public:
  struct Settings {
    ListenAddress address;
    const Tls* tls;  // Null for none.
    // Past this, a new one takes the place of that which has gone longest without a request.
    size_t most_connections;
    std::function<std::shared_ptr<HttpHandler>(std::shared_ptr<HttpExchange>)> make_handler;
  };

  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Runtime runtime, Settings settings);
  virtual ~HttpServer() = default;

  // With the port that was picked.
  virtual const ListenAddress& address() const = 0;
  // Ends what has taken too long. Any thread may call it, a few times a second.
  virtual void Poll(SteadyClock::time_point now) = 0;
  // Takes no more requests, and closes after `grace` the connections that are still serving one.
  virtual void Stop(std::chrono::milliseconds grace) = 0;
  // Call it after Stop. It returns once every handler is gone.
  virtual void Wait() = 0;
};

}  // namespace sinew
