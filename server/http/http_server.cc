#include "server/http/http_server.h"

// clang-format off
#include "server/http/connection.h"
// clang-format on

#include <algorithm>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <filesystem>
#include <thread>

namespace sinew {
namespace {

class AsioServer final : public HttpServer {
 public:
  AsioServer(Runtime runtime, Settings settings)
      : shared_{runtime, std::move(settings)}, address_(shared_.settings.address) {}

  ~AsioServer() override {
    if (!thread_.joinable()) return;
    Stop({});
    Wait();
  }

  absl::Status Listen() {
    ErrorCode error;
    const SocketProtocol::endpoint endpoint =
        address_.path.empty()
            ? SocketProtocol::endpoint(asio::ip::tcp::endpoint(
                  asio::ip::make_address(address_.host, error), address_.port))
            : SocketProtocol::endpoint(asio::local::stream_protocol::endpoint(address_.path));
    if (!error) acceptor_.open(endpoint.protocol(), error);
    if (!error) acceptor_.set_option(Socket::reuse_address(true), error);
    if (!error) acceptor_.bind(endpoint, error);
    if (!error) acceptor_.listen(Socket::max_listen_connections, error);
    if (error) return absl::UnavailableError(error.message());
    address_ = address_.WithPort(AddressOf(acceptor_.local_endpoint(error)).port);

    Accept();
    thread_ = std::thread([this] { context_.run(); });
    return absl::OkStatus();
  }

  const ListenAddress& address() const override { return address_; }

  void Poll(SteadyClock::time_point now) override {
    asio::post(context_, [this, now] {
      for (const auto& connection : Connections()) connection->Poll(now);
    });
  }

  void Stop(std::chrono::milliseconds grace) override {
    asio::post(context_, [this, end = SteadyClock::now() + grace] {
      ErrorCode ignored;
      acceptor_.close(ignored);
      for (const auto& connection : Connections()) connection->CloseWhenIdle();
      CloseAllBy(end);
    });
  }

  void Wait() override {
    thread_.join();
    std::error_code ignored;
    if (!address_.path.empty()) std::filesystem::remove(address_.path, ignored);
  }

 private:
  using ErrorCode = boost::system::error_code;

  static constexpr std::chrono::milliseconds kPause{5};

  // A copy, because a connection removes itself as it closes.
  std::vector<std::shared_ptr<HttpConnection>> Connections() const {
    return {shared_.open.begin(), shared_.open.end()};
  }

  void Accept() {
    if (!acceptor_.is_open()) return;
    acceptor_.async_accept([this](const ErrorCode& error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error || shared_.open.size() >= shared_.settings.most_connections) MakeRoom();
      // The process has run out of files.
      if (error) return AfterAPause([this] { Accept(); });
      std::make_shared<HttpConnection>(shared_, std::move(socket))->Start();
      Accept();
    });
  }

  void MakeRoom() {
    const auto idlest = std::ranges::min_element(shared_.open, {}, &HttpConnection::idle_since);
    if (idlest != shared_.open.end() && (*idlest)->idle_since() != SteadyClock::time_point::max()) {
      (*idlest)->Abort();
    }
  }

  void CloseAllBy(SteadyClock::time_point end) {
    if (!shared_.open.empty() && SteadyClock::now() < end) {
      return AfterAPause([this, end] { CloseAllBy(end); });
    }
    for (const auto& connection : Connections()) connection->Abort();
  }

  void AfterAPause(std::function<void()> task) {
    pause_.expires_after(kPause);
    pause_.async_wait([task = std::move(task)](const ErrorCode& /*error*/) { task(); });
  }

  asio::io_context context_{1};
  HttpConnection::Shared shared_;
  ListenAddress address_;
  asio::basic_socket_acceptor<SocketProtocol, SocketExecutor> acceptor_{context_};
  asio::basic_waitable_timer<SteadyClock, asio::wait_traits<SteadyClock>, SocketExecutor> pause_{
      context_};
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(Runtime runtime, Settings settings) {
  auto server = std::make_unique<AsioServer>(runtime, std::move(settings));
  if (absl::Status listening = server->Listen(); !listening.ok()) return listening;
  return server;
}

}  // namespace sinew
