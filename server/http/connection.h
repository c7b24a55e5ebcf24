// One client's connection, and its requests in turn.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>  // Before Boost, which forgets it.

#define BOOST_ASIO_NO_DEPRECATED

// clang-format off
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/basic_dynamic_body.hpp>
#include <boost/beast/http/parser.hpp>
// clang-format on

#include "server/http/http_server.h"

namespace sinew {

namespace asio = boost::asio;

using SocketProtocol = asio::generic::stream_protocol;
using SocketExecutor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<SocketProtocol, SocketExecutor>;

// The host, the port or the path of a socket's address.
ListenAddress AddressOf(const SocketProtocol::endpoint& endpoint);

// A read is always under way unless the input is full, so a client that hangs up is noticed even
// while its call is running.
class HttpConnection final : public HttpExchange,
                             public std::enable_shared_from_this<HttpConnection> {
 public:
  // What a server's connections share.
  struct Shared {
    const Runtime runtime;
    const HttpServer::Settings settings;
    std::unordered_set<std::shared_ptr<HttpConnection>> open;
  };

  HttpConnection(Shared& shared, Socket socket);
  void Start();

  // Closes it if its client has kept it waiting for too long.
  void Poll(SteadyClock::time_point now);
  // Closes it now, or else once the request that it is serving has been answered.
  void CloseWhenIdle();
  void Abort() override;
  // When it began to wait for a request. The end of time if it has taken one on.
  SteadyClock::time_point idle_since() const { return idle_since_; }

 private:
  using ErrorCode = boost::system::error_code;
  using Parser = boost::beast::http::request_parser<
      boost::beast::http::basic_dynamic_body<boost::beast::flat_buffer>>;

  enum class Phase : uint8_t {
    kHead,
    kBody,
    kServing,   // Input is kept for the next request.
    kDropping,  // Nothing more will be parsed. To close with input unread could lose the response.
    kClosed,
  };

  // The most that a request's head may have, and the size of one read.
  static constexpr size_t kHeadBytes = 16 << 10;

  void ReadBody() override;
  void Respond(const HttpHead& head, HttpBody body) override;
  void StartResponse(const HttpHead& head) override;
  void Write(HttpBody piece, bool last) override;
  void Post(std::function<void()> task) override;

  void AwaitRequest();
  void Read();
  void Parse();
  void TakeHead();
  void TakeBody();
  void Reject(int status, const std::string& why);

  void QueueHead(const HttpHead& head, const std::string& framing);
  void Queue(HttpBody body);
  void Flush();
  void OnFlushed();
  void EndExchange();

  void DropHandler();
  // For what is to be read next.
  void Allow(SteadyClock::duration time);

  const asio::executor_work_guard<SocketExecutor> work_;
  Shared& shared_;
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  ListenAddress peer_;
  ListenAddress local_;
  Phase phase_ = Phase::kHead;
  SteadyClock::time_point idle_since_;
  SteadyClock::time_point read_by_;
  SteadyClock::time_point write_by_ = SteadyClock::time_point::max();

  std::array<char, kHeadBytes> received_;
  std::string input_;  // Received, and not yet parsed.
  bool reading_ = false;
  std::optional<Parser> parser_;
  size_t progress_ = 0;  // The bytes of the head, or those of the body since its deadline moved.
  std::shared_ptr<HttpHandler> handler_;

  HttpBody queued_;
  HttpBody writing_;
  bool keep_alive_ = true;
  bool chunked_ = false;
  bool responding_ = false;
  bool response_ended_ = false;  // The last of it has been queued.
};

}  // namespace sinew
