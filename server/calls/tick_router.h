// calls/ has one gRPC reactor for each kind of open call: UnaryCall, StreamCall and WatchCall.
// gRPC's threads only hand over bytes, and the workers parse, solve and serialise. The TickRouter
// takes a tick from a Step or a Stream to its scene.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "server/runtime.h"
#include "server/scenes/scene_table.h"
#include "server/scenes/tick_source.h"

namespace sinew {

// A request as it came off the wire.
struct RawRequest {
  grpc::ByteBuffer bytes;
  Stopwatch waiting;
  bool on_transport = false;  // It is being submitted by the gRPC thread that read it.
};

class TickRouter {
 public:
  TickRouter(Runtime runtime, SceneTable& scenes) : runtime_(runtime), scenes_(scenes) {}

  // The workers to Submit on.
  static WorkerClass WorkerClassFor(const grpc::ByteBuffer& bytes, HostedScene* scene);

  // Parses a tick, steps its scene and answers `source`, perhaps after returning. Call it on a
  // worker, or holding TryRunInline's lock. `scene` is the one that `source` serves: null until its
  // first tick sets it. It must last until the answer.
  void Submit(RawRequest& raw, std::shared_ptr<TickSource> source,
              std::shared_ptr<HostedScene>& scene);

  // The right to Submit on a thread of gRPC's. It is given for a small tick of a quick scene, and
  // to one thread at a time: so if the tick is slow after all, the others still serve every call.
  std::unique_lock<std::mutex> TryRunInline(const RawRequest& raw, HostedScene* scene);

 private:
  struct TickJob;

  // Sets `scene` to the one that the tick is for, and runs the tick there.
  void RouteAndDispatch(TickJob job, std::shared_ptr<HostedScene>& scene);
  void Run(TickJob& job, HostedScene& scene);
  absl::StatusOr<std::shared_ptr<HostedScene>> Route(const Caller& caller, const v1::Tick& tick,
                                                     const std::shared_ptr<HostedScene>& served);
  absl::StatusOr<std::shared_ptr<HostedScene>> Open(const Caller& caller, const std::string& id,
                                                    const v1::Tick& tick);

  const Runtime runtime_;
  SceneTable& scenes_;
  std::mutex inline_mutex_;  // Never waited for.
};

}  // namespace sinew
