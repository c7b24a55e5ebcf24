#include "client/cli/backend.h"

#include <utility>

#include "client/cli/interruption.h"
#include "client/cpp/client.h"
#include "solvers/math/simd.h"
#include "solvers/rig/check.h"
#include "solvers/scene/scenario.h"
#include "solvers/scene/scene.h"
#include "solvers/scene/thread_pool.h"

namespace sinew::cli {
namespace {

v1::Scene SceneWithoutId(const v1::Scenario& scenario) {
  v1::Scene scene = scenario.scene();
  scene.clear_id();
  return scene;
}

class LocalBackend final : public Backend {
 public:
  LocalBackend(const Registry& types, int threads) : types_(types), pool_(threads - 1) {}

  absl::StatusOr<v1::CheckRigResponse> CheckRig(const v1::Rig& rig) override {
    return sinew::CheckRig(rig, types_);
  }

  absl::Status Play(const v1::Scenario& scenario, FrameHandler handle) override {
    const SceneOptions options = {.pool = &pool_, .types = &types_};
    const auto scene = SnapshotOf(scenario).empty()
                           ? Scene::Create(SceneWithoutId(scenario), options)
                           : Scene::Restore(SnapshotOf(scenario), options);
    if (!scene.ok()) return scene.status();
    return ForEachTick(scenario, [&](const v1::Tick& tick) {
      const absl::StatusOr<const v1::Frame*> frame = (*scene)->Step(tick);
      return frame.ok() ? handle(**frame) : frame.status();
    });
  }

 private:
  const Registry& types_;
  ThreadPool pool_;
};

class RemoteBackend final : public Backend {
 public:
  explicit RemoteBackend(Client client) : client_(std::move(client)) {}

  absl::StatusOr<v1::CheckRigResponse> CheckRig(const v1::Rig& rig) override {
    return client_.CheckRig(rig);
  }

  absl::Status Play(const v1::Scenario& scenario, FrameHandler handle) override {
    const Interruption interruption;
    // For a snapshot too, so that the server picks an id that is free.
    const std::string& snapshot = SnapshotOf(scenario);
    const auto created =
        client_.CreateScene(snapshot.empty() ? SceneWithoutId(scenario) : v1::Scene());
    if (!created.ok()) return created.status();

    const std::string& id = created->info().id();
    absl::Status played =
        snapshot.empty() ? absl::OkStatus() : client_.Restore(id, snapshot).status();
    if (played.ok())
      played = Stream(id, scenario, [&](const v1::Frame& frame) {
        return interruption.Requested() ? absl::CancelledError("cancelled: stopped by a signal")
                                        : handle(frame);
      });
    // A server that goes away after the last frame has taken the scene with it.
    client_.DeleteScene(id).IgnoreError();
    return played;
  }

 private:
  // Enough to hide the round trip. It also bounds the frames that wait to be handled.
  static constexpr uint64_t kTicksInFlight = 16;

  absl::Status Stream(const std::string& id, const v1::Scenario& scenario, FrameHandler handle) {
    TickStream stream = client_.OpenStream();
    absl::Status received;
    const auto receive_down_to = [&](uint64_t pending) {
      while (received.ok() && stream.pending() > pending) {
        const absl::StatusOr<v1::Frame> frame = stream.Receive();
        received = frame.ok() ? handle(*frame) : frame.status();
      }
      return received;
    };
    const absl::Status sent = ForEachTick(scenario, [&](v1::Tick tick) {
      tick.set_scene(id);
      const absl::Status status = stream.Send(tick);
      return status.ok() ? receive_down_to(kTicksInFlight) : status;
    });
    // A stream that has failed still holds the frames that came before.
    return receive_down_to(0).ok() ? sent : received;
  }

  Client client_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> OpenBackend(const BackendOptions& options,
                                                     const Registry& types) {
  if (options.server.empty()) {
    if (absl::Status simd = UseSimdTargetFromEnvironment(); !simd.ok()) return simd;
    return std::make_unique<LocalBackend>(types, options.threads);
  }
  absl::StatusOr<Client> client = Client::Connect(options.server);
  if (!client.ok()) return client.status();
  return std::make_unique<RemoteBackend>(*std::move(client));
}

}  // namespace sinew::cli
