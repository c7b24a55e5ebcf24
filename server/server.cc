#include "server/server.h"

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
#include <random>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/access/access.h"
#include "server/admission/quota.h"
#include "server/health.pb.h"
#include "server/maintenance.h"
#include "server/monitoring/http_endpoint.h"
#include "server/monitoring/log.h"
#include "server/monitoring/metrics.h"
#include "server/scenes/departure.h"
#include "server/service/grpc_service.h"
#include "server/transport/address.h"
#include "server/transport/status.h"
#include "server/web/web_port.h"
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

void ConfigureTransport(const ServerLimits& limits, grpc::ResourceQuota& quota,
                        grpc::ServerBuilder& builder) {
  // Otherwise a second server binds the same port, and scenes are split between the two.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);

  // For what gRPC holds before we see it, and for reflection, whose every call takes a thread.
  constexpr int kMostReflectionThreads = 32;
  builder.SetResourceQuota(
      quota.Resize(TransportBytes(limits, 0)).SetMaxThreads(kMostReflectionThreads));

  // With room for any snapshot, and so that a refusal is ours and names the limit.
  builder.SetMaxReceiveMessageSize(static_cast<int>(
      std::min<uint64_t>(2 * limits.message_bytes + limits.memory_bytes, INT_MAX)));
  // gRPC inflates a message whole before it looks at its size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);

  // Clients may ping a quiet connection, and our own pings find the ones that have vanished.
  // gRPC never forgives a ping that comes too soon, and even steady ones bunch up now and then.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 100);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
}

uint64_t RandomInstance() {
  std::random_device random;
  return std::uniform_int_distribution<uint64_t>(1)(random);
}

class GrpcServer final : public Server {
 public:
  GrpcServer(ServerOptions options, ServerClock& clock)
      : options_(std::move(options)), clock_(clock) {}

  ~GrpcServer() override {
    Stop().IgnoreError();
    // A worker may still be returning from the task that ended a call.
    workers_.Stop();
  }

  absl::Status Serve() {
    absl::Status status = access_.Load();
    if (status.ok()) status = OpenHandover();
    if (status.ok()) status = ServeHttp();
    if (status.ok()) status = ServeGrpc();
    if (status.ok()) status = ServeWeb();
    if (!status.ok()) return status;
    maintenance_.emplace(runtime_, Maintenance::Parts{access_, server_quota_, scenes_, streams_,
                                                      *transport_, handover_.get(), web_.get()});
    ready_ = true;
    return absl::OkStatus();
  }

  void Drain() override {
    if (!drain_.Begin(clock_.Now())) return;
    ready_ = false;
    grpc_->GetHealthCheckService()->SetServingStatus(false);
    streams_.Refuse(ServerDraining());
    departure_->Announce();
    const std::vector<std::shared_ptr<StreamCall>> streams = streams_.All();
    for (size_t i = 0; i < streams.size(); ++i) {
      streams[i]->AnnounceDrainAt(drain_.NoticeTime(i, streams.size()));
    }
  }

  bool IsDrained() const override {
    if (!drain_.begun()) return false;
    const SteadyClock::time_point now = clock_.Now();
    const bool stepping = server_quota_.Held(Resource::kScenes) > 0 && drain_.AwaitsSteps(now);
    const bool calling =
        server_quota_.Held(Resource::kStreams) + server_quota_.Held(Resource::kCalls) > 0;
    return (!stepping && !calling) || now >= drain_.Deadline(handover_ != nullptr);
  }

  absl::Status Stop() override {
    // A supervisor waits a little longer than the grace.
    constexpr std::chrono::seconds kOvertime(2);
    ready_ = false;
    if (grpc_ == nullptr || std::exchange(stopped_, true)) return absl::OkStatus();
    grpc_->GetHealthCheckService()->Shutdown();
    departure_->NoteMoves();
    // Shutdown would wait out the grace for an idle stream, and then cancel it with no reason.
    streams_.Close(ServerStopping());
    watches_.Close();
    maintenance_.reset();
    // Before the ports close, since a proxy then sends the scenes' calls elsewhere.
    const uint64_t lost = drain_.begun()
                              ? departure_->Complete(std::chrono::ceil<std::chrono::milliseconds>(
                                    drain_.End() - clock_.Now() + kOvertime))
                              : 0;
    ClosePorts();
    if (lost == 0 || options_.store.place == "none") return absl::OkStatus();
    return absl::DataLossError(absl::StrCat("store-failed: ", lost, " scenes could not be stored"));
  }

  const std::string& address() const override { return address_; }
  const std::string& metrics_address() const override { return metrics_address_; }
  const std::string& web_address() const override { return web_address_; }

 private:
  bool IsLive() const { return workers_.AreMakingProgress(clock_.Now() - options_.stuck_after); }
  bool IsReady() const { return ready_ && IsLive(); }

  std::string Scrape() {
    server_quota_.Report();
    metrics_.ready.Set(IsReady() ? 1 : 0);
    return metrics_.ToText();
  }

  // A store that was asked for must be usable, or at least well named: Redis may start later.
  absl::Status OpenHandover() {
    absl::StatusOr<std::unique_ptr<Store>> store = OpenStore(options_);
    if (!store.ok() && !options_.store.place.empty()) return store.status();
    if (store.ok() && *store != nullptr) {
      handover_ = std::make_unique<Handover>(*std::move(store), runtime_.instance, metrics_);
      Log(LogLevel::kInfo, "store", {{"store", handover_->name()}});
      handover_->Probe();
    } else {
      metrics_.store_up.Set(store.ok() ? -1 : 0);
      const std::string why =
          store.ok() ? "--store is none" : std::string(store.status().message());
      Log(LogLevel::kWarning, "no-store",
          {{"text", why + ", so a drain loses the scenes that their clients do not move"}});
    }
    directory_.emplace(runtime_, scenes_, handover_.get());
    departure_.emplace(runtime_, scenes_, handover_.get());
    service_.emplace(runtime_, access_.authenticator(), *directory_, streams_, watches_);
    return absl::OkStatus();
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
    ConfigureTransport(options_.limits, transport_.emplace(), builder);
    int port = 0;
    builder.AddListeningPort(address->ToUri(), access_.Credentials(), &port);
    grpc_service_ = MakeGrpcService(*service_);
    builder.RegisterService(grpc_service_.get());
    grpc_ = builder.BuildAndStart();
    if (grpc_ == nullptr) return CannotListen("--listen", options_.listen, "gRPC cannot bind it");

    grpc_->GetHealthCheckService()->SetServingStatus("sinew.v1.IkService", true);
    bound_ = address->WithPort(port);
    address_ = bound_.ToString();
    return absl::OkStatus();
  }

  absl::Status ServeWeb() {
    absl::StatusOr<std::unique_ptr<HttpServer>> web = OpenWebPort(runtime_, access_, *service_);
    if (!web.ok()) return web.status();
    web_ = *std::move(web);
    if (web_ != nullptr) web_address_ = web_->address().ToString();
    return absl::OkStatus();
  }

  void ClosePorts() {
    const auto grace = drain_.begun() ? drain_.StopGrace() : options_.stop_grace;
    if (web_ != nullptr) web_->Stop(grace);
    const std::future<void> stopped = std::async(
        std::launch::async, [&] { grpc_->Shutdown(std::chrono::system_clock::now() + grace); });
    if (stopped.wait_for(grace) == std::future_status::timeout) CloseConnections(bound_);
    if (web_ != nullptr) web_->Wait();
  }

  const ServerOptions options_;
  ServerClock& clock_;
  Metrics metrics_{options_};
  ServerQuota server_quota_{options_, metrics_};
  Access access_{options_, server_quota_, metrics_};
  DrainSchedule drain_{options_};
  Workers workers_{options_.threads, clock_};
  StreamErrors stream_errors_;
  const Runtime runtime_ = {options_, clock_,         workers_,        metrics_,
                            drain_,   stream_errors_, RandomInstance()};
  std::unique_ptr<Handover> handover_;
  SceneTable scenes_{runtime_};
  std::optional<SceneDirectory> directory_;
  std::optional<Departure> departure_;
  StreamSet streams_;
  WatchSet watches_;
  std::optional<Service> service_;
  std::unique_ptr<grpc::Service> grpc_service_;
  std::optional<grpc::ResourceQuota> transport_;
  std::optional<Maintenance> maintenance_;
  std::atomic<bool> ready_ = false;
  bool stopped_ = false;
  std::unique_ptr<HttpEndpoint> http_;
  std::unique_ptr<grpc::Server> grpc_;
  std::unique_ptr<HttpServer> web_;
  ListenAddress bound_;
  std::string address_;
  std::string metrics_address_;
  std::string web_address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> StartServer(const ServerOptions& options,
                                                    ServerClock& clock) {
  if (absl::Status sound = CheckOptions(options); !sound.ok()) return sound;
  if (absl::Status simd = UseSimdTargetFromEnvironment(); !simd.ok()) return simd;

  auto server = std::make_unique<GrpcServer>(options, clock);
  if (absl::Status serving = server->Serve(); !serving.ok()) return serving;
  return server;
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  return StartServer(options, ServerClock::Real());
}

}  // namespace sinew
