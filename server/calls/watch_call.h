// One call of Watch.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "server/runtime.h"
#include "server/scenes/scene_directory.h"
#include "server/transport/responder.h"

namespace sinew {

class WatchSet;

// A tick does nothing for its watchers. They poll the scene's revision, and sample the scene on its
// strand, between ticks. The next sample starts only when the last answer has been sent, so nothing
// queues up behind a slow watcher.
class WatchCall final : public Responder::Listener, public std::enable_shared_from_this<WatchCall> {
 public:
  WatchCall(Runtime runtime, WatchSet& watches, Responder& responder, Caller caller,
            Reservation permit);
  void Start(SceneDirectory& scenes, grpc::ByteBuffer& request);

  // Starts a sample if one is due. Ends the call if its token is withdrawn, and cancels it if an
  // answer has been stuck for too long.
  void Poll();
  // An answer that is on its way is still sent, and then `reason`.
  void End(absl::Status reason);

 private:
  enum class Phase : uint8_t { kSampling, kWriting, kIdle, kFinished };

  void Open(SceneDirectory& scenes);
  absl::StatusOr<SceneName> ReadRequest();
  void Sample();
  void Send(absl::StatusOr<Reply> answer);
  // Goes idle, unless the call is to end.
  void IdleOrFinish();

  void OnSent(bool ok) override;
  void OnCancel() override;
  void OnDone() override;

  const Runtime runtime_;
  WatchSet& watches_;
  Responder& responder_;             // Gone once the call is finished.
  std::shared_ptr<WatchCall> self_;  // The responder's share, until OnDone.
  const Caller caller_;
  Reservation permit_;

  // These belong to the sample or the write that is running, and otherwise to Poll.
  RawRequest raw_request_;
  std::shared_ptr<const v1::WatchRequest> request_;
  std::shared_ptr<HostedScene> scene_;
  uint64_t revision_seen_ = 0;
  uint64_t description_seen_ = 0;
  SteadyClock::duration period_{};
  SteadyClock::time_point next_sample_;
  Room outgoing_room_;

  // Recursive, because cancelling may call the reactions at once.
  std::recursive_mutex mutex_;
  Phase phase_ = Phase::kSampling;
  SteadyClock::time_point writing_since_;
  std::optional<absl::Status> end_;
};

}  // namespace sinew
