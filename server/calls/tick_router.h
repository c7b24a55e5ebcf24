// calls/ has one class for each kind of open call: UnaryCall, StreamCall and WatchCall.
// The ports' threads only hand over bytes, and the workers parse, solve and serialise. The
// TickRouter takes a tick from a Step or a Stream to its scene.
#pragma once

#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "server/runtime.h"
#include "server/scenes/scene_directory.h"
#include "server/scenes/tick_source.h"

namespace sinew {

// The scene that a call serves. It is null until the call's first tick has found it.
struct Served {
  ScenePointer scene;
  WriterHold hold;
};

class TickRouter {
 public:
  TickRouter(Runtime runtime, SceneDirectory& scenes) : runtime_(runtime), scenes_(scenes) {}

  // Where to Submit.
  static WorkQueue QueueFor(const RawRequest& raw, const Caller& caller, HostedScene* scene);

  // Parses a tick, steps its scene and answers `source`, perhaps after returning. Call it on a
  // worker, or holding TryRunInline's lock. `served` must last until the answer.
  void Submit(RawRequest& raw, std::shared_ptr<TickSource> source, Served& served);

  // The right to Submit on a thread of gRPC's. It is given for a small tick of a quick scene, and
  // to one thread at a time: so if the tick is slow after all, the others still serve every call.
  std::unique_lock<std::mutex> TryRunInline(const RawRequest& raw, HostedScene* scene);

 private:
  struct TickJob;
  using Job = std::shared_ptr<TickJob>;

  // For a call's first tick.
  void Route(const Job& job, const std::string& id);
  void Dispatch(const Job& job);
  void Run(TickJob& job, HostedScene& scene);

  const Runtime runtime_;
  SceneDirectory& scenes_;
  std::mutex inline_mutex_;  // Never waited for.
};

// The name of the scene that a request gives as `id`, once the call's route has been checked.
absl::StatusOr<SceneName> NameFor(const Caller& caller, const std::string& id,
                                  const std::string& identity = "");

}  // namespace sinew
