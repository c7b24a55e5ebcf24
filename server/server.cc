#include "sinew/server/server.h"

#include <grpc/grpc.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <future>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>

#include "server/access/access.h"
#include "server/admission/quota.h"
#include "server/calls/service.h"
#include "server/health.pb.h"
#include "server/maintenance.h"
#include "server/monitoring/http_endpoint.h"
#include "server/monitoring/metrics.h"
#include "server/transport/address.h"
#include "server/transport/close_connections.h"
#include "server/transport/status.h"
#include "solvers/math/simd.h"

namespace sinew {
namespace {

void PrepareGrpc() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Never undone: once a write has filled a socket, gRPC 1.51 can take 10 s to shut itself down.
    grpc_init();
    grpc::EnableDefaultHealthCheckService(true);
    // Links health.proto in, for reflection to find.
    std::ignore = grpc::health::v1::HealthCheckRequest::descriptor();
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
}

void ConfigureTransport(const ServerLimits& limits, grpc::ServerBuilder& builder) {
  // Otherwise a second server binds the same port, and scenes are split between the two.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);

  // For what gRPC holds before we see it, and for reflection, whose every call takes a thread.
  constexpr uint64_t kLeastTransportBytes = 256 << 20;
  constexpr int kMostReflectionThreads = 32;
  grpc::ResourceQuota quota;
  quota.Resize(std::max(limits.memory_bytes / 4, kLeastTransportBytes + 2 * limits.message_bytes));
  builder.SetResourceQuota(quota.SetMaxThreads(kMostReflectionThreads));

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
  explicit Parts(ServerOptions options) : options_(std::move(options)) {}

  ~Parts() {
    ready_ = false;
    if (grpc_ != nullptr) StopGrpc();
    maintenance_.reset();
    // A worker may still be returning from the task that ended a call.
    workers_.Stop();
  }

  absl::Status Start() {
    absl::Status status = access_.Load();
    if (status.ok()) status = ServeHttp();
    if (status.ok()) status = ServeGrpc();
    if (!status.ok()) return status;
    maintenance_.emplace(runtime_, access_, scenes_, streams_);
    ready_ = true;
    return absl::OkStatus();
  }

  void BeginDrain() {
    if (!drain_.Begin()) return;
    ready_ = false;
    grpc_->GetHealthCheckService()->SetServingStatus(false);
    streams_.Refuse(ServerDraining());
    const std::vector<std::shared_ptr<StreamCall>> streams = streams_.All();
    for (size_t i = 0; i < streams.size(); ++i) {
      streams[i]->AnnounceDrainAt(drain_.NoticeTime(i, streams.size()));
    }
  }

  bool IsDrained() const {
    // A client of Step cannot be seen to leave, only to fall silent.
    constexpr std::chrono::seconds kSilence(1);
    if (!drain_.begun()) return false;
    const SteadyClock::time_point now = SteadyClock::now();
    const bool untold = now < drain_.NoticeTime(0, 1) || now - service_.stepped_at() < kSilence;
    const bool stepping = server_quota_.Held(Resource::kScenes) > 0 && untold;
    const bool calling =
        server_quota_.Held(Resource::kStreams) + server_quota_.Held(Resource::kCalls) > 0;
    return (!stepping && !calling) || now >= drain_.Deadline();
  }

  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }

 private:
  bool IsLive() const {
    return workers_.AreMakingProgress(SteadyClock::now() - options_.stuck_after);
  }
  bool IsReady() const { return ready_ && IsLive(); }

  std::string Scrape() {
    server_quota_.Report();
    metrics_.ready.Set(IsReady() ? 1 : 0);
    return metrics_.ToText();
  }

  absl::Status ServeHttp() {
    const absl::StatusOr<ListenAddress> address = FindFreeAddress("--metrics", options_.metrics);
    if (!address.ok()) return address.status();
    absl::StatusOr<std::unique_ptr<HttpEndpoint>> http =
        HttpEndpoint::Start(*address, {.metrics = [this] { return Scrape(); },
                                       .live = [this] { return IsLive(); },
                                       .ready = [this] { return IsReady(); },
                                       .has_room = [this] { return server_quota_.HasRoom(); }});
    if (!http.ok()) return http.status();
    http_ = *std::move(http);
    metrics_address_ = address->WithPort(http_->port()).ToString();
    return absl::OkStatus();
  }

  absl::Status ServeGrpc() {
    const absl::StatusOr<ListenAddress> address = FindFreeAddress("--listen", options_.listen);
    if (!address.ok()) return address.status();
    if (absl::Status safe = CheckExposure(*address, options_); !safe.ok()) return safe;

    PrepareGrpc();
    grpc::ServerBuilder builder;
    ConfigureTransport(options_.limits, builder);
    int port = 0;
    builder.AddListeningPort(address->ToUri(), access_.Credentials(), &port);
    builder.RegisterService(&service_);
    grpc_ = builder.BuildAndStart();
    if (grpc_ == nullptr) return CannotListen("--listen", options_.listen, "gRPC cannot bind it");

    grpc_->GetHealthCheckService()->SetServingStatus(v1::IkService::service_full_name(), true);
    bound_ = address->WithPort(port);
    address_ = bound_.ToString();
    return absl::OkStatus();
  }

  void StopGrpc() {
    grpc_->GetHealthCheckService()->Shutdown();
    // Shutdown would wait out the grace for an idle stream, and then cancel it with no reason.
    streams_.Close(ServerStopping());
    watches_.Close();
    const auto grace = drain_.begun() ? drain_.StopGrace() : options_.stop_grace;
    const std::future<void> stopped = std::async(
        std::launch::async, [&] { grpc_->Shutdown(std::chrono::system_clock::now() + grace); });
    if (stopped.wait_for(grace) == std::future_status::timeout) CloseConnections(bound_);
  }

  const ServerOptions options_;
  Metrics metrics_{options_};
  ServerQuota server_quota_{options_, metrics_};
  Access access_{options_, server_quota_, metrics_};
  DrainSchedule drain_{options_};
  Workers workers_{options_.threads};
  StreamErrors stream_errors_;
  const Runtime runtime_ = {options_, workers_, metrics_, drain_, stream_errors_};
  SceneTable scenes_{runtime_};
  StreamSet streams_;
  WatchSet watches_;
  IkHandlers service_{runtime_, access_.authenticator(), scenes_, streams_, watches_};
  std::optional<Maintenance> maintenance_;
  std::atomic<bool> ready_ = false;
  std::unique_ptr<HttpEndpoint> http_;
  std::unique_ptr<grpc::Server> grpc_;
  ListenAddress bound_;
  std::string address_;
  std::string metrics_address_;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  if (absl::Status sound = CheckOptions(options); !sound.ok()) return sound;
  if (absl::Status simd = UseSimdTargetFromEnvironment(); !simd.ok()) return simd;

  auto parts = std::make_unique<Parts>(options);
  if (absl::Status started = parts->Start(); !started.ok()) return started;
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Server::~Server() = default;

void Server::Drain() { parts_->BeginDrain(); }
bool Server::IsDrained() const { return parts_->IsDrained(); }

const std::string& Server::address() const { return parts_->address(); }
const std::string& Server::metrics_address() const { return parts_->metrics_address(); }

}  // namespace sinew
