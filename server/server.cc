#include "server/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <climits>
#include <future>
#include <mutex>
#include <utility>

#include "absl/strings/str_format.h"
#include "server/address.h"
#include "server/hang_up.h"
#include "server/health.pb.h"
#include "server/http_endpoint.h"
#include "server/log.h"
#include "server/metrics.h"
#include "server/service.h"
#include "solvers/math/simd.h"
#include "solvers/scene/thread_pool.h"

namespace sinew {
namespace {

void EnableHealthAndReflection() {
  static std::once_flag once;
  std::call_once(once, [] {
    grpc::EnableDefaultHealthCheckService(true);
    // Links health.proto in, for reflection to find.
    grpc::health::v1::HealthCheckRequest::descriptor();
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
}

void ConfigureTransport(const ServerLimits& limits, grpc::ServerBuilder& builder) {
  // Otherwise a second server binds the same port, and scenes are split between the two.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);

  // With room to spare, so that the refusal is ours and names the limit.
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(2 * std::min<uint64_t>(limits.message_bytes, INT_MAX / 2)));
  // gRPC inflates a message whole before it looks at its size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);

  // Clients may ping a quiet connection, and our own pings find the ones that have vanished.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 100);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
}

}  // namespace

class Server::Parts {
 public:
  explicit Parts(ServerOptions options)
      : options_(std::move(options)),
        pool_(std::make_unique<ThreadPool>(options_.threads)),
        service_({.options = options_, .pool = *pool_, .metrics = metrics_}) {}

  ~Parts() {
    if (grpc_ != nullptr) StopGrpc();
    // A worker may still be returning from the task that ended a call.
    pool_.reset();
  }

  absl::Status ServeMetrics() {
    const absl::StatusOr<ListenAddress> address = FindFreeAddress("--metrics", options_.metrics);
    if (!address.ok()) return address.status();
    absl::StatusOr<std::unique_ptr<HttpEndpoint>> http = HttpEndpoint::Start(*address, metrics_);
    if (!http.ok()) return http.status();
    http_ = *std::move(http);
    metrics_address_ = address->WithPort(http_->port()).ToString();
    return absl::OkStatus();
  }

  absl::Status ServeGrpc() {
    const absl::StatusOr<ListenAddress> address = FindFreeAddress("--listen", options_.listen);
    if (!address.ok()) return address.status();

    EnableHealthAndReflection();
    grpc::ServerBuilder builder;
    ConfigureTransport(options_.limits, builder);
    int port = 0;
    builder.AddListeningPort(address->ToUri(), grpc::InsecureServerCredentials(), &port);
    builder.RegisterService(&service_);
    grpc_ = builder.BuildAndStart();
    if (grpc_ == nullptr) return CannotListen("--listen", options_.listen, "gRPC cannot bind it");

    grpc_->GetHealthCheckService()->SetServingStatus(v1::IkService::service_full_name(), true);
    bound_ = address->WithPort(port);
    address_ = bound_.ToString();
    if (!address->IsLocal()) Log("warning: whoever can reach " + address_ + " can use any scene");
    return absl::OkStatus();
  }

  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }

 private:
  void StopGrpc() {
    grpc_->GetHealthCheckService()->Shutdown();
    // Shutdown would wait out the grace for an idle stream, and then cancel it with no reason.
    service_.EndStreams();
    const std::future<void> stopped = std::async(std::launch::async, [this] {
      grpc_->Shutdown(std::chrono::system_clock::now() + options_.stop_grace);
    });
    if (stopped.wait_for(options_.stop_grace) == std::future_status::timeout) HangUp(bound_);
  }

  const ServerOptions options_;
  Metrics metrics_;
  std::unique_ptr<ThreadPool> pool_;
  IkHandlers service_;
  std::unique_ptr<HttpEndpoint> http_;
  std::unique_ptr<grpc::Server> grpc_;
  ListenAddress bound_;
  std::string address_;
  std::string metrics_address_;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  if (options.threads < 1 || options.threads > ServerOptions::kMaxThreads) {
    return absl::InvalidArgumentError(absl::StrFormat("out-of-range: --threads: %d; give 1 to %d",
                                                      options.threads, ServerOptions::kMaxThreads));
  }
  if (absl::Status simd = UseSimdTargetFromEnvironment(); !simd.ok()) return simd;

  auto parts = std::make_unique<Parts>(options);
  if (absl::Status served = parts->ServeMetrics(); !served.ok()) return served;
  if (absl::Status served = parts->ServeGrpc(); !served.ok()) return served;
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Server::~Server() = default;

const std::string& Server::address() const { return parts_->address(); }
const std::string& Server::metrics_address() const { return parts_->metrics_address(); }

}  // namespace sinew
