#include "server/http/connection.h"

#include <netdb.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace sinew {
namespace {

namespace http = boost::beast::http;

constexpr SteadyClock::time_point kNever = SteadyClock::time_point::max();
constexpr std::chrono::seconds kHeadTime(10);
constexpr std::chrono::minutes kIdleTime(2);
constexpr std::chrono::seconds kDroppingTime(10);
// So much of a body must come in each write timeout.
constexpr size_t kBodyStepBytes = 64 << 10;

size_t SizeOf(const HttpBody& body) {
  size_t size = 0;
  for (const grpc::Slice& slice : body) size += slice.size();
  return size;
}

// Each slice would else be a system call, or a record of TLS.
HttpBody Joined(HttpBody body) {
  constexpr size_t kMostBytes = 64 << 10;
  if (SizeOf(body) > kMostBytes) return body;
  std::string all;
  for (const grpc::Slice& slice : body) all.append(slice.begin(), slice.end());
  return {grpc::Slice(all)};
}

}  // namespace

ListenAddress AddressOf(const SocketProtocol::endpoint& endpoint) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ListenAddress address;
  if (endpoint.protocol().family() == AF_UNIX ||
      getnameinfo(endpoint.data(), endpoint.size(), host.data(), host.size(), port.data(),
                  port.size(), NI_NUMERICHOST | NI_NUMERICSERV) != 0 ||
      !absl::SimpleAtoi(port.data(), &address.port)) {
    return {.path = "?"};
  }
  address.host = std::string(absl::StripPrefix(host.data(), "::ffff:"));
  return address;
}

HttpConnection::HttpConnection(Shared& shared, Socket socket)
    : work_(socket.get_executor()), shared_(shared), socket_(std::move(socket)) {}

void HttpConnection::Start() {
  shared_.open.insert(shared_from_this());
  shared_.runtime.metrics.web_connections.Increment();
  ErrorCode ignored;
  socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  socket_.set_option(Socket::keep_alive(true), ignored);
  peer_ = AddressOf(socket_.remote_endpoint(ignored));
  local_ = AddressOf(socket_.local_endpoint(ignored));
  AwaitRequest();
  Allow(kHeadTime);
  if (shared_.settings.tls == nullptr) return Read();

  const std::shared_ptr<SSL_CTX> current = shared_.settings.tls->Context();
  SSL_CTX_up_ref(current.get());
  asio::ssl::context context(current.get());
  tls_.emplace(socket_, context)
      .async_handshake(asio::ssl::stream_base::server,
                       [self = shared_from_this()](const ErrorCode& error) {
                         error ? self->Abort() : self->Read();
                       });
}

void HttpConnection::Poll(SteadyClock::time_point now) {
  if (now > std::min(read_by_, write_by_)) return Abort();
  if (handler_ != nullptr) handler_->OnPoll(now);
}

void HttpConnection::CloseWhenIdle() {
  keep_alive_ = false;
  if (handler_ == nullptr) Abort();
}

void HttpConnection::Abort() {
  if (std::exchange(phase_, Phase::kClosed) == Phase::kClosed) return;
  ErrorCode ignored;
  socket_.close(ignored);
  DropHandler();
  shared_.runtime.metrics.web_connections.Decrement();
  shared_.open.erase(shared_from_this());
}

void HttpConnection::DropHandler() {
  if (handler_ != nullptr) Post([handler = std::move(handler_)] { handler->OnOver(); });
}

void HttpConnection::Post(std::function<void()> task) {
  asio::post(work_.get_executor(), [self = shared_from_this(), task = std::move(task)] { task(); });
}

void HttpConnection::Allow(SteadyClock::duration time) {
  read_by_ = shared_.runtime.clock.Now() + time;
}

// ---- Requests

void HttpConnection::AwaitRequest() {
  phase_ = Phase::kHead;
  idle_since_ = shared_.runtime.clock.Now();
  Allow(kIdleTime);
  progress_ = 0;
  parser_.emplace();
  parser_->header_limit(kHeadBytes);
  parser_->body_limit(UINT64_MAX);  // The handler has its own.
}

void HttpConnection::Read() {
  if (reading_ || phase_ == Phase::kClosed || input_.size() >= kHeadBytes) return;
  reading_ = true;
  const auto on_read = [this, self = shared_from_this()](const ErrorCode& error, size_t size) {
    reading_ = false;
    if (error) return Abort();
    if (phase_ == Phase::kHead) {
      read_by_ = std::min(read_by_, shared_.runtime.clock.Now() + kHeadTime);
    }
    input_.append(received_.data(), size);
    Parse();
  };
  const asio::mutable_buffer buffer = asio::buffer(received_);
  tls_ ? tls_->async_read_some(buffer, on_read) : socket_.async_read_some(buffer, on_read);
}

void HttpConnection::Parse() {
  size_t parsed = 0;
  while (parsed < input_.size() && (phase_ == Phase::kHead || phase_ == Phase::kBody)) {
    ErrorCode error;
    const size_t taken = parser_->put(asio::buffer(input_) + parsed, error);
    parsed += taken;
    // Beast's own limit forgets the lines that it has already taken.
    if (phase_ == Phase::kHead) {
      progress_ += taken;
      if (progress_ > kHeadBytes) error = http::error::header_limit;
    }
    if (error == http::error::need_more && input_.size() - parsed < kHeadBytes) break;
    if (error == http::error::need_more || error == http::error::header_limit) {
      Reject(431, "its headers have over 16 KiB");
    } else if (error) {
      Reject(400, error.message());
    } else if (phase_ == Phase::kHead && parser_->is_header_done()) {
      TakeHead();
    }
    if (phase_ == Phase::kBody) TakeBody();
  }
  input_.erase(0, phase_ == Phase::kDropping ? input_.size() : parsed);
  Read();
}

void HttpConnection::TakeHead() {
  const auto& head = parser_->get();
  HttpRequest request = {.method = std::string(head.method_string()),
                         .target = std::string(head.target()),
                         .peer = peer_.ToString(),
                         .local_host = local_.host};
  for (const auto& field : head) {
    const auto [place, first] = request.headers.emplace(
        absl::AsciiStrToLower(std::string(field.name_string())), std::string(field.value()));
    if (!first) place->second.clear();
  }
  // A proxy that read the body's end otherwise would take the rest for another client's request.
  if (const auto coding = request.Header("transfer-encoding");
      coding && (absl::AsciiStrToLower(*coding) != "chunked" || request.Header("content-length"))) {
    return Reject(400, "give either Content-Length or Transfer-Encoding: chunked");
  }
  if (!parser_->chunked()) request.body_bytes = parser_->content_length().value_or(0);
  chunked_ = head.version() >= 11;
  keep_alive_ = chunked_ && head.keep_alive();
  phase_ = Phase::kServing;
  read_by_ = kNever;
  handler_ = shared_.settings.make_handler(shared_from_this());
  handler_->OnRequest(request);
}

void HttpConnection::ReadBody() {
  phase_ = Phase::kBody;
  idle_since_ = kNever;
  progress_ = 0;
  Allow(shared_.runtime.options.write_timeout);
  if (chunked_ && boost::beast::iequals(parser_->get()[http::field::expect], "100-continue")) {
    Queue({grpc::Slice(std::string("HTTP/1.1 100 Continue\r\n\r\n"))});
    Flush();
  }
}

void HttpConnection::TakeBody() {
  boost::beast::flat_buffer& piece = parser_->get().body();
  progress_ += piece.size();
  if (progress_ >= kBodyStepBytes) {
    progress_ = 0;
    Allow(shared_.runtime.options.write_timeout);
  }
  if (piece.size() > 0) {
    handler_->OnBody({static_cast<const char*>(piece.data().data()), piece.size()});
  }
  piece.clear();
  if (phase_ != Phase::kBody || !parser_->is_done()) return;
  phase_ = Phase::kServing;
  read_by_ = kNever;
  handler_->OnBodyEnd();
}

void HttpConnection::Reject(int status, const std::string& why) {
  DropHandler();
  keep_alive_ = false;
  Respond({status, {{"content-type", "text/plain"}}},
          {grpc::Slice(absl::StrCat("malformed: this is not a request of HTTP/1.1: ", why, "\n"))});
}

// ---- Responses

void HttpConnection::Respond(const HttpHead& head, HttpBody body) {
  // The answer to HEAD has no body, and the client would take this one for its next answer.
  if (parser_->get().method() == http::verb::head) keep_alive_ = false;
  QueueHead(head, absl::StrCat("content-length: ", SizeOf(body), "\r\n"));
  chunked_ = false;
  Write(std::move(body), /*last=*/true);
}

void HttpConnection::StartResponse(const HttpHead& head) {
  QueueHead(head, chunked_ ? "transfer-encoding: chunked\r\n" : "");
}

void HttpConnection::QueueHead(const HttpHead& head, const std::string& framing) {
  if (phase_ == Phase::kClosed) return;
  responding_ = true;
  keep_alive_ = keep_alive_ && parser_->is_done();
  phase_ = keep_alive_ ? Phase::kServing : Phase::kDropping;
  read_by_ = kNever;
  const std::string reason(http::obsolete_reason(http::int_to_status(head.status)));
  std::string text = absl::StrCat("HTTP/1.1 ", head.status, " ", reason, "\r\n", framing);
  for (const auto& [name, value] : head.headers) absl::StrAppend(&text, name, ": ", value, "\r\n");
  absl::StrAppend(&text, keep_alive_ ? "" : "connection: close\r\n", "\r\n");
  Queue({grpc::Slice(text)});
}

void HttpConnection::Write(HttpBody piece, bool last) {
  if (chunked_) Queue({grpc::Slice(absl::StrCat(absl::Hex(SizeOf(piece)), "\r\n"))});
  Queue(std::move(piece));
  if (chunked_) Queue({grpc::Slice(std::string(last ? "\r\n0\r\n\r\n" : "\r\n"))});
  response_ended_ = last;
  Flush();
}

void HttpConnection::Queue(HttpBody body) {
  for (grpc::Slice& slice : body) queued_.push_back(std::move(slice));
}

void HttpConnection::Flush() {
  if (!writing_.empty() || phase_ == Phase::kClosed) return;
  writing_ = Joined(std::exchange(queued_, {}));
  std::vector<asio::const_buffer> buffers;
  for (const grpc::Slice& slice : writing_) buffers.emplace_back(slice.begin(), slice.size());
  write_by_ = shared_.runtime.clock.Now() + shared_.runtime.options.write_timeout;
  const auto on_written = [self = shared_from_this()](const ErrorCode& error, size_t /*size*/) {
    self->writing_.clear();
    self->write_by_ = kNever;
    error || self->phase_ == Phase::kClosed ? self->Abort() : self->OnFlushed();
  };
  tls_ ? asio::async_write(*tls_, buffers, on_written)
       : asio::async_write(socket_, buffers, on_written);
}

void HttpConnection::OnFlushed() {
  if (!queued_.empty()) return Flush();
  if (response_ended_) return EndExchange();
  if (responding_) handler_->OnWritten();
}

void HttpConnection::EndExchange() {
  responding_ = response_ended_ = false;
  if (const std::shared_ptr<HttpHandler> handler = std::move(handler_)) handler->OnOver();
  if (keep_alive_) {
    AwaitRequest();
  } else if (parser_->is_done() && input_.empty()) {
    return Abort();
  } else {
    ErrorCode ignored;
    socket_.shutdown(Socket::shutdown_send, ignored);
    phase_ = Phase::kDropping;
    idle_since_ = shared_.runtime.clock.Now();
    Allow(kDroppingTime);
  }
  Parse();
}

}  // namespace sinew
