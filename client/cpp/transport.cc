#include "client/cpp/transport.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace sinew {
namespace {

struct Destination {
  std::string uri;
  bool local = false;
};

std::string QuotedAddress(const std::string& address) {
  return absl::StrCat("\"", absl::CHexEscape(address.substr(0, 200)), "\"");
}

bool IsLoopback(absl::string_view host) {
  if (absl::EqualsIgnoreCase(host, "localhost") || host == "[::1]") return true;
  return absl::StartsWith(host, "127.") && host.find_first_not_of("0123456789.") == host.npos;
}

// gRPC reads its target as a URI, in which these three have meanings.
std::string EscapePath(absl::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == '%' || c == '?' || c == '#') {
      absl::StrAppend(&escaped, "%", absl::Hex(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

absl::StatusOr<Destination> FindDestination(const std::string& address) {
  if (absl::string_view path = address; absl::ConsumePrefix(&path, "unix:")) {
    if (!path.empty()) return Destination{.uri = "unix:" + EscapePath(path), .local = true};
  } else if (const size_t colon = address.rfind(':'); colon != address.npos && colon > 0) {
    uint32_t port = 0;
    if (absl::SimpleAtoi(address.substr(colon + 1), &port) && port > 0 && port <= UINT16_MAX) {
      return Destination{.uri = "dns:///" + address, .local = IsLoopback(address.substr(0, colon))};
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("bad-address: ", QuotedAddress(address), " is neither HOST:PORT nor unix:PATH"));
}

std::chrono::system_clock::time_point After(std::chrono::milliseconds wait) {
  // Callers say "never" with the largest duration, which would overflow the clock.
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(10);
  return std::chrono::system_clock::now() + std::clamp(wait, -kLongest, kLongest);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Transport>> Transport::Connect(const std::string& address,
                                                                    const ClientOptions& options) {
  const absl::StatusOr<Destination> destination = FindDestination(address);
  if (!destination.ok()) return destination.status();

  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // gRPC sends even loopback calls to $http_proxy.
  if (destination->local) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // A shared connection would pass one client's reconnection delay on to the next.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Retries copy every message, and whether a tick is safe to repeat is for the caller to say.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  std::shared_ptr<const Transport> transport(new Transport(
      grpc::CreateCustomChannel(destination->uri, grpc::InsecureChannelCredentials(), arguments),
      options));

  grpc::ClientContext context;
  context.set_deadline(After(options.connect_timeout));
  v1::GetServerInfoResponse info;
  if (const grpc::Status status = transport->stub().GetServerInfo(&context, {}, &info);
      !status.ok()) {
    return absl::UnavailableError(absl::StrCat("unreachable: no Sinew server answers at ",
                                               QuotedAddress(address), "; is sinewd running? (",
                                               absl::CHexEscape(status.error_message()), ")"));
  }
  return transport;
}

Transport::Transport(std::shared_ptr<grpc::Channel> channel, const ClientOptions& options)
    : channel_(std::move(channel)), stub_(v1::IkService::NewStub(channel_)), options_(options) {}

absl::Status Transport::FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

std::chrono::system_clock::time_point Transport::CallDeadline() const {
  return After(options_.call_timeout);
}

void ShutDownAndDrain(grpc::CompletionQueue& queue) {
  queue.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) {
  }
}

}  // namespace sinew
