#include "sinew/client/remote_scene.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/cpp/access.h"
#include "client/cpp/failover_stream.h"
#include "client/cpp/transport.h"
#include "solvers/format/quote.h"

namespace sinew {
namespace {

using client_internal::FailoverStream;
using client_internal::InQuotes;
using client_internal::kLongestSetting;

absl::Status CheckSettings(const std::vector<std::string>& addresses,
                           const RemoteSceneOptions& options) {
  if (addresses.empty()) return absl::InvalidArgumentError("bad-address: give at least one");
  // A mistake in a spare address must not wait for the day that it is needed.
  for (const std::string& address : addresses) {
    if (absl::Status usable = Transport::Check(address, options.client); !usable.ok()) {
      return usable;
    }
  }
  const auto [shortest, longest] =
      std::minmax({options.heartbeat, options.silence, options.give_up});
  if (shortest.count() < 1 || longest > kLongestSetting ||
      std::min({options.snapshot_ticks, options.snapshot_bytes, options.ticks_ahead}) == 0) {
    return absl::InvalidArgumentError(
        "out-of-range: RemoteSceneOptions: durations are from 1 ms to a year, and counts from 1");
  }
  return absl::OkStatus();
}

}  // namespace

std::string ToText(const SceneMove& move) {
  return absl::StrFormat("%s at %s after a pause of %.0f ms, with %d ticks replayed; %s %s",
                         move.took_over ? "taken over" : "restored", InQuotes(move.to),
                         1000 * move.pause.count(), move.replayed, InQuotes(move.from),
                         move.cause.ok()
                             ? "was draining"
                             : "was lost: " + Printable(std::string(move.cause.message())));
}

absl::StatusOr<RemoteScene> RemoteScene::Open(std::vector<std::string> addresses, v1::Scene scene,
                                              RemoteSceneOptions options) {
  v1::Tick opening;
  opening.set_scene(scene.id());
  *opening.mutable_open() = std::move(scene);
  return Start(std::move(addresses), std::move(opening), std::move(options));
}

absl::StatusOr<RemoteScene> RemoteScene::Restore(std::vector<std::string> addresses, std::string id,
                                                 std::string snapshot, RemoteSceneOptions options) {
  if (snapshot.empty()) return absl::InvalidArgumentError("missing: snapshot: it is empty");
  v1::Tick opening;
  opening.set_scene(std::move(id));
  opening.set_restore(std::move(snapshot));
  return Start(std::move(addresses), std::move(opening), std::move(options));
}

absl::StatusOr<RemoteScene> RemoteScene::Start(std::vector<std::string> addresses, v1::Tick opening,
                                               RemoteSceneOptions options) {
  if (absl::Status checked = CheckSettings(addresses, options); !checked.ok()) return checked;
  if (opening.scene().empty()) opening.set_scene("scene-" + RandomName());
  opening.set_heartbeat(true);
  auto failover = std::make_unique<FailoverStream>(std::move(addresses), std::move(opening),
                                                   std::move(options));
  if (absl::Status started = failover->Start(); !started.ok()) return started;
  return RemoteScene(std::move(failover));
}

RemoteScene::RemoteScene(std::unique_ptr<FailoverStream> failover)
    : failover_(std::move(failover)) {}
RemoteScene::RemoteScene(RemoteScene&&) noexcept = default;
RemoteScene& RemoteScene::operator=(RemoteScene&&) noexcept = default;
RemoteScene::~RemoteScene() = default;

absl::StatusOr<v1::Frame> RemoteScene::Step(const v1::Tick& tick) {
  if (absl::Status sent = Send(tick); !sent.ok()) return sent;
  return Receive();
}

absl::Status RemoteScene::Send(const v1::Tick& tick) { return failover_->Send(tick); }
absl::StatusOr<v1::Frame> RemoteScene::Receive() { return failover_->Receive(); }
bool RemoteScene::Ready(std::chrono::milliseconds patience) const {
  return failover_->Ready(patience);
}
uint64_t RemoteScene::pending() const { return failover_->pending(); }
absl::Status RemoteScene::Close() { return failover_->Close(); }
const std::string& RemoteScene::id() const { return failover_->id(); }
std::string RemoteScene::address() const { return failover_->address(); }

}  // namespace sinew
