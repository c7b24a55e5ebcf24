#include "client/cpp/transport.h"

#include <arpa/inet.h>
#include <grpc/grpc.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/support/channel_arguments.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <random>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/cpp/access.h"

namespace sinew {
namespace {

using client_internal::Connection;

struct Destination {
  std::string uri;
  bool local = false;
};

bool IsLoopback(const std::string& host) {
  if (absl::EqualsIgnoreCase(host, "localhost") || host == "[::1]") return true;
  // A name such as 127.0.0.1.2 would be looked up, and could lead anywhere.
  in_addr parsed = {};
  return absl::StartsWith(host, "127.") && inet_pton(AF_INET, host.c_str(), &parsed) == 1;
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
  return absl::InvalidArgumentError(absl::StrCat(
      "bad-address: ", client_internal::InQuotes(address), " is neither HOST:PORT nor unix:PATH"));
}

std::string PercentEncoded(const std::string& text) {
  std::string encoded;
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || absl::StrContains("-._~", c)) {
      encoded += c;
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

grpc::ChannelArguments ArgumentsFor(const Destination& destination, const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // gRPC sends even loopback calls to $http_proxy.
  if (destination.local) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // gRPC's own sharing would pass one client's reconnection delay on to the next.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Retries copy every message, and whether a tick is safe to repeat is for the caller to say.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // Neither a deadline nor a cancel ends a call whose write is stuck in a full socket. Only
  // TCP_USER_TIMEOUT does, which gRPC sets to the keepalive timeout if there are pings at all.
  constexpr int kHourMs = 3'600'000;
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 2 * kHourMs);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS,
                   std::clamp<int64_t>(options.call_timeout.count(), 1000, kHourMs));
  if (!options.tls.server_name.empty()) arguments.SetSslTargetNameOverride(options.tls.server_name);
  return arguments;
}

// What those who share a connection must agree on.
std::string KeyOf(const std::string& address, const ClientOptions& options) {
  const TlsOptions& tls = options.tls;
  return absl::StrJoin(std::tuple(address, options.token, tls.on(), tls.ca, tls.certificate,
                                  tls.key, tls.server_name, options.connect_timeout.count()),
                       absl::string_view("\0", 1));
}

// gRPC 1.51 takes locks between connect() and reading errno. The first time that a process waits
// for one, Abseil counts the CPUs, and where there is no /sys that leaves ENOENT.
bool MayBeStrayErrno(const absl::Status& failure) {
  return absl::IsUnavailable(failure) &&
         absl::StrContains(failure.message(), "No such file or directory");
}

// Otherwise gRPC shuts down with its last channel. Once a write has filled a socket, that can hold
// the caller's thread for 10 s.
void KeepGrpcRunning() {
  static std::once_flag once;
  std::call_once(once, grpc_init);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Transport>> Transport::Connect(const std::string& address,
                                                                    const ClientOptions& options,
                                                                    bool share) {
  if (absl::Status usable = Check(address, options); !usable.ok()) return usable;
  KeepGrpcRunning();
  const auto credentials = client_internal::LoadCredentials(options.tls);
  if (!credentials.ok()) return credentials.status();
  const Destination destination = *FindDestination(address);
  const grpc::ChannelArguments arguments = ArgumentsFor(destination, options);
  const auto open = [&] {
    return grpc::CreateCustomChannel(destination.uri, *credentials, arguments);
  };
  // Nothing ends a write that is stuck in a Unix socket, and many small scenes would soon fill one.
  share = share && !absl::StartsWith(address, "unix:");
  for (bool first = true;; first = false) {
    std::shared_ptr<const Transport> transport(
        new Transport(share ? Connection::Join(KeyOf(address, options), open)
                            : std::make_shared<Connection>(open()),
                      options));
    const absl::Status status = transport->Greet();
    if (status.ok()) return transport;
    transport->connection().Retire();
    // Others may have taken all the streams that the connection is allowed.
    if (transport->connection().answered()) {
      share = false;
    } else if (!first || !MayBeStrayErrno(status)) {
      return client_internal::WhyNotConnected(status, address, options);
    }
  }
}

absl::Status Transport::Greet() const {
  if (connection_->answered()) return absl::OkStatus();
  grpc::ClientContext context;
  Label(context, "");
  context.set_deadline(DeadlineAfter(options_.connect_timeout));
  v1::GetServerInfoResponse info;
  const grpc::Status status = stub().GetServerInfo(&context, {}, &info);
  if (status.ok()) connection_->NoteAnswer();
  return FromGrpc(status);
}

absl::Status Transport::Check(const std::string& address, const ClientOptions& options) {
  const absl::StatusOr<Destination> destination = FindDestination(address);
  return destination.ok() ? client_internal::CheckToken(options, address, destination->local)
                          : destination.status();
}

Transport::Transport(std::shared_ptr<Connection> connection, const ClientOptions& options)
    : connection_(std::move(connection)),
      stub_(v1::IkService::NewStub(connection_->channel())),
      options_(options) {}

void Transport::Label(grpc::ClientContext& context, const std::string& scene) const {
  if (!options_.token.empty()) context.AddMetadata("authorization", "Bearer " + options_.token);
  // A longer id could overflow the metadata, and the server's reason for refusing it would be lost.
  constexpr size_t kMostIdBytes = 1024;
  if (!scene.empty() && scene.size() <= kMostIdBytes) {
    context.AddMetadata("sinew-scene", PercentEncoded(scene));
  }
}

Transport::StreamName Transport::LabelStream(grpc::ClientContext& context,
                                             const std::string& scene) const {
  StreamName name = {.scene = scene, .own = RandomName()};
  Label(context, scene);
  context.AddMetadata("sinew-stream", name.own);
  return name;
}

absl::Status Transport::WhyEnded(const StreamName& stream, const grpc::Status& end) const {
  if (!absl::StrContains(end.error_message(), "RST_STREAM")) return FromGrpc(end);
  grpc::ClientContext context;
  Label(context, stream.scene);
  context.AddMetadata("sinew-recall", stream.own);
  context.set_deadline(DeadlineAfter(options_.connect_timeout));
  // A call that is closed from its first byte gives the proxy nothing to reset.
  context.set_initial_metadata_corked(true);
  const auto call = stub().Stream(&context);
  call->WriteLast({}, {});
  const absl::Status recalled = FromGrpc(call->Finish());
  return CodeOf(recalled).empty() ? FromGrpc(end) : recalled;
}

std::chrono::system_clock::time_point Transport::CallDeadline() const {
  return DeadlineAfter(options_.call_timeout);
}

const std::string& SceneOf(const v1::Tick& tick) {
  return tick.scene().empty() ? tick.open().id() : tick.scene();
}

std::string RandomName() {
  std::random_device random;
  return absl::StrFormat("%08x%08x", random(), random());
}

absl::Status NoFrameDue() {
  return absl::FailedPreconditionError("no-frame-due: send a tick before receiving its frame");
}

std::chrono::system_clock::time_point DeadlineAfter(std::chrono::milliseconds wait) {
  // Callers say "never" with the largest duration, which would overflow the clock.
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(10);
  return std::chrono::system_clock::now() + std::clamp(wait, -kLongest, kLongest);
}

void ShutDownAndDrain(grpc::CompletionQueue& queue) {
  queue.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) {
  }
}

}  // namespace sinew
