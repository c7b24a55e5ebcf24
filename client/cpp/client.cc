#include "sinew/client/client.h"

#include <utility>

#include "client/cpp/transport.h"

namespace sinew {

absl::StatusOr<Client> Client::Connect(const std::string& address, const ClientOptions& options) {
  absl::StatusOr<std::shared_ptr<const Transport>> transport = Transport::Connect(address, options);
  if (!transport.ok()) return transport.status();
  return Client(*std::move(transport));
}

Client::Client(std::shared_ptr<const Transport> transport) : transport_(std::move(transport)) {}

absl::StatusOr<v1::SolveResponse> Client::Solve(const v1::Scenario& scenario) const {
  v1::SolveRequest request;
  *request.mutable_scenario() = scenario;
  return transport_->Call(&Transport::Stub::Solve, request);
}

TickStream Client::OpenStream() const { return TickStream(transport_); }

absl::StatusOr<v1::Frame> Client::Step(const v1::Tick& tick) const {
  return transport_->Call(&Transport::Stub::Step, tick, SceneOf(tick));
}

absl::StatusOr<v1::CreateSceneResponse> Client::CreateScene(const v1::Scene& scene) const {
  v1::CreateSceneRequest request;
  *request.mutable_scene() = scene;
  return transport_->Call(&Transport::Stub::CreateScene, request, scene.id());
}

absl::StatusOr<v1::GetSceneResponse> Client::GetScene(const std::string& id) const {
  v1::GetSceneRequest request;
  request.set_id(id);
  return transport_->Call(&Transport::Stub::GetScene, request, id);
}

absl::StatusOr<v1::Frame> Client::InspectScene(const std::string& id, const v1::Output& output,
                                               std::span<const uint64_t> sessions) const {
  v1::InspectSceneRequest request;
  request.set_id(id);
  *request.mutable_output() = output;
  request.mutable_sessions()->Add(sessions.begin(), sessions.end());
  auto response = transport_->Call(&Transport::Stub::InspectScene, request, id);
  if (!response.ok()) return response.status();
  return std::move(*response->mutable_frame());
}

absl::StatusOr<v1::RaycastResponse> Client::Raycast(const v1::RaycastRequest& request) const {
  return transport_->Call(&Transport::Stub::Raycast, request, request.id());
}

WatchStream Client::Watch(const v1::WatchRequest& request) const { return {transport_, request}; }

absl::StatusOr<v1::SnapshotResponse> Client::Snapshot(const std::string& id) const {
  v1::SnapshotRequest request;
  request.set_id(id);
  return transport_->Call(&Transport::Stub::Snapshot, request, id);
}

absl::StatusOr<uint64_t> Client::Restore(const std::string& id, std::string snapshot) const {
  v1::RestoreRequest request;
  request.set_id(id);
  request.set_snapshot(std::move(snapshot));
  const auto response = transport_->Call(&Transport::Stub::Restore, request, id);
  if (!response.ok()) return response.status();
  return response->last_number();
}

absl::StatusOr<std::vector<v1::SceneInfo>> Client::ListScenes() const {
  std::vector<v1::SceneInfo> scenes;
  v1::ListScenesRequest request;
  do {
    const absl::StatusOr<v1::ListScenesResponse> page = ListScenes(request);
    if (!page.ok()) return page.status();
    scenes.insert(scenes.end(), page->scenes().begin(), page->scenes().end());
    request.set_page_token(page->next_page_token());
  } while (!request.page_token().empty());
  return scenes;
}

absl::StatusOr<v1::ListScenesResponse> Client::ListScenes(const v1::ListScenesRequest& page) const {
  return transport_->Call(&Transport::Stub::ListScenes, page);
}

absl::Status Client::DeleteScene(const std::string& id, const std::string& identity) const {
  v1::DeleteSceneRequest request;
  request.set_id(id);
  request.set_identity(identity);
  return transport_->Call(&Transport::Stub::DeleteScene, request, id).status();
}

absl::StatusOr<v1::CheckRigResponse> Client::CheckRig(const v1::Rig& rig) const {
  v1::CheckRigRequest request;
  *request.mutable_rig() = rig;
  return transport_->Call(&Transport::Stub::CheckRig, request);
}

absl::StatusOr<v1::GetServerInfoResponse> Client::GetServerInfo() const {
  return transport_->Call(&Transport::Stub::GetServerInfo, v1::GetServerInfoRequest());
}

}  // namespace sinew
