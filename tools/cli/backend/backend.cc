#include "tools/cli/backend/backend.h"

#include <chrono>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "sinew/client/client.h"
#include "sinew/client/remote_scene.h"
#include "sinew/engine/check.h"
#include "sinew/engine/scenario.h"
#include "sinew/engine/scene.h"
#include "sinew/engine/thread_pool.h"
#include "sinew/engine/version.h"
#include "solvers/math/simd.h"
#include "tools/cli/interruption.h"

namespace sinew::cli {
namespace {

v1::Scene SceneWithoutId(const v1::Scenario& scenario) {
  v1::Scene scene = scenario.scene();
  scene.clear_id();
  return scene;
}

class LocalBackend final : public Backend {
 public:
  LocalBackend(const Registry& types, const BackendOptions& options)
      : types_(types), pool_(options.threads - 1), after_step_(options.after_step) {}

  absl::StatusOr<std::string> EngineVersion() override { return std::string(Version()); }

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
      if (!frame.ok()) return frame.status();
      const absl::Status seen = after_step_ ? after_step_(**scene, tick) : absl::OkStatus();
      return seen.ok() ? handle(**frame) : seen;
    });
  }

 private:
  const Registry& types_;
  ThreadPool pool_;
  decltype(BackendOptions::after_step) after_step_;
};

class RemoteBackend final : public Backend {
 public:
  RemoteBackend(Client client, std::vector<std::string> servers, RemoteSceneOptions options)
      : client_(std::move(client)), servers_(std::move(servers)), options_(std::move(options)) {}

  absl::StatusOr<std::string> EngineVersion() override {
    const absl::StatusOr<v1::GetServerInfoResponse> info = client_.GetServerInfo();
    if (!info.ok()) return info.status();
    return info->version();
  }

  absl::StatusOr<v1::CheckRigResponse> CheckRig(const v1::Rig& rig) override {
    return client_.CheckRig(rig);
  }

  absl::Status Play(const v1::Scenario& scenario, FrameHandler handle) override {
    const Interruption interruption;
    const std::string& snapshot = SnapshotOf(scenario);
    absl::StatusOr<RemoteScene> scene =
        snapshot.empty() ? RemoteScene::Open(servers_, SceneWithoutId(scenario), options_)
                         : RemoteScene::Restore(servers_, "", snapshot, options_);
    if (!scene.ok()) return scene.status();

    absl::Status received;
    const auto receive_down_to = [&](uint64_t pending) {
      while (received.ok() && scene->pending() > pending) {
        if (interruption.Requested()) {
          received = absl::CancelledError("cancelled: stopped by a signal");
        } else if (scene->Ready(std::chrono::milliseconds(100))) {
          const absl::StatusOr<v1::Frame> frame = scene->Receive();
          received = frame.ok() ? handle(*frame) : frame.status();
        }
      }
      return received;
    };
    const absl::Status sent = ForEachTick(scenario, [&](const v1::Tick& tick) -> absl::Status {
      // A scenario may have neither, and the engine has the words for that.
      if (tick.heartbeat() || tick.snapshot()) return (*Scene::Create({}))->Step(tick).status();
      const absl::Status status = scene->Send(tick);
      return status.ok() ? receive_down_to(kTicksInFlight) : status;
    });
    // A scene that has failed still holds the frames that came before.
    return receive_down_to(0).ok() ? sent : received;
  }

 private:
  // Enough to hide the round trip. It also bounds the frames that wait to be handled.
  static constexpr uint64_t kTicksInFlight = 16;

  Client client_;
  std::vector<std::string> servers_;
  RemoteSceneOptions options_;
};

// It fails at once if no server answers, where a scene would wait for one.
absl::StatusOr<std::unique_ptr<Backend>> OpenRemoteBackend(const BackendOptions& options) {
  const absl::StatusOr<ClientOptions> access = options.access.Resolve();
  if (!access.ok()) return access.status();
  const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::duration<double>(options.timeout_seconds));
  const RemoteSceneOptions scene = {.client = *access,
                                    .silence = timeout,
                                    .give_up = timeout,
                                    .on_move = [](const SceneMove& move) {
                                      std::cerr << "warning: scene-moved: " + ToText(move) + "\n";
                                    }};

  std::string failures;
  for (const std::string& server : options.servers) {
    absl::StatusOr<Client> client = Client::Connect(server, *access);
    if (client.ok()) {
      return std::make_unique<RemoteBackend>(*std::move(client), options.servers, scene);
    }
    if (!absl::IsUnavailable(client.status())) return client.status();
    absl::StrAppend(&failures, failures.empty() ? "" : "\n", client.status().message());
  }
  return absl::UnavailableError(failures);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> OpenBackend(const BackendOptions& options,
                                                     const Registry& types) {
  if (!options.servers.empty()) return OpenRemoteBackend(options);
  if (absl::Status simd = UseSimdTargetFromEnvironment(); !simd.ok()) return simd;
  return std::make_unique<LocalBackend>(types, options);
}

}  // namespace sinew::cli
