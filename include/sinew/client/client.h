// A connection to a Sinew server.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/client/client_options.h"
#include "sinew/client/tick_stream.h"
#include "sinew/client/watch_stream.h"
#include "sinew/columns.h"
#include "sinew/v1/service.pb.h"

namespace sinew {

class Transport;

// Copies share one connection, and any number of threads may use them at once. An error has the
// server's status code and text.
class Client {
 public:
  // `address` is HOST:PORT or unix:PATH. The error is UNAVAILABLE if no Sinew server answers there,
  // and UNAUTHENTICATED if it refuses the token or its certificate is not trusted.
  static absl::StatusOr<Client> Connect(const std::string& address,
                                        const ClientOptions& options = {});

  // Runs a whole scenario, whose imports must have been resolved, in a scene of its own.
  absl::StatusOr<v1::SolveResponse> Solve(const v1::Scenario& scenario) const;

  // The stream starts with its first tick, which names its scene or opens one. It may outlive the
  // client.
  TickStream OpenStream() const;
  // One tick without a stream.
  absl::StatusOr<v1::Frame> Step(const v1::Tick& tick) const;

  absl::StatusOr<v1::CreateSceneResponse> CreateScene(const v1::Scene& scene) const;
  absl::StatusOr<v1::GetSceneResponse> GetScene(const std::string& id) const;
  // The results of the scene's last tick, for `sessions` or else for all. Its writer is not
  // affected.
  absl::StatusOr<v1::Frame> InspectScene(const std::string& id, const v1::Output& output,
                                         std::span<const uint64_t> sessions = {}) const;
  // Casts rays at a scene, now or in its history. Its writer is not affected.
  absl::StatusOr<v1::RaycastResponse> Raycast(const v1::RaycastRequest& request) const;
  // Follows a scene that someone else ticks. The stream may outlive the client.
  WatchStream Watch(const v1::WatchRequest& request) const;
  // The whole scene as of its last tick. Its writer is not affected.
  absl::StatusOr<v1::SnapshotResponse> Snapshot(const std::string& id) const;
  // Creates the scene, or replaces it and ends its stream. Returns the number of its last tick.
  absl::StatusOr<uint64_t> Restore(const std::string& id, std::string snapshot) const;
  // Every scene, by rising id.
  absl::StatusOr<std::vector<v1::SceneInfo>> ListScenes() const;
  // One page of them, or with an `order`, the costliest.
  absl::StatusOr<v1::ListScenesResponse> ListScenes(const v1::ListScenesRequest& page) const;
  // With an identity, as ListScenes gives it, only that scene of the id.
  absl::Status DeleteScene(const std::string& id, const std::string& identity = "") const;

  absl::StatusOr<v1::CheckRigResponse> CheckRig(const v1::Rig& rig) const;
  absl::StatusOr<v1::GetServerInfoResponse> GetServerInfo() const;

 private:
  friend class RawStreams;
  friend class Transport;

  explicit Client(std::shared_ptr<const Transport> transport);

  std::shared_ptr<const Transport> transport_;
};

}  // namespace sinew
