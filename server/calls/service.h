// The methods of IkService.
#pragma once

#include <atomic>
#include <memory>

#include "server/access/authenticator.h"
#include "server/calls/stream_call.h"
#include "server/calls/tick_router.h"
#include "server/calls/unary_call.h"
#include "server/calls/watch_set.h"
#include "server/runtime.h"
#include "server/scenes/scene_table.h"
#include "sinew/v1/service.grpc.pb.h"

namespace sinew {

// clang-format off
using RawIkService =
    v1::IkService::WithRawCallbackMethod_Solve<
    v1::IkService::WithRawCallbackMethod_Stream<
    v1::IkService::WithRawCallbackMethod_Step<
    v1::IkService::WithRawCallbackMethod_CreateScene<
    v1::IkService::WithRawCallbackMethod_GetScene<
    v1::IkService::WithRawCallbackMethod_InspectScene<
    v1::IkService::WithRawCallbackMethod_Raycast<
    v1::IkService::WithRawCallbackMethod_Watch<
    v1::IkService::WithRawCallbackMethod_Snapshot<
    v1::IkService::WithRawCallbackMethod_Restore<
    v1::IkService::WithRawCallbackMethod_ListScenes<
    v1::IkService::WithRawCallbackMethod_DeleteScene<
    v1::IkService::WithRawCallbackMethod_CheckRig<
    v1::IkService::WithRawCallbackMethod_GetServerInfo<
    v1::IkService::Service>>>>>>>>>>>>>>;
// clang-format on

// gRPC's threads only let calls in and hand bytes over. The workers do the rest.
class IkHandlers final : public RawIkService {
 public:
  IkHandlers(Runtime runtime, const Authenticator& authenticator, SceneTable& scenes,
             StreamSet& streams, WatchSet& watches);

  // When the last Step came.
  SteadyClock::time_point stepped_at() const { return stepped_at_; }

 private:
  using Context = grpc::CallbackServerContext;
  using Bytes = grpc::ByteBuffer;
  using Reactor = grpc::ServerUnaryReactor;

  RawStreamReactor* Stream(Context* context) override;
  Reactor* Step(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* Solve(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* CreateScene(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* GetScene(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* InspectScene(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* Raycast(Context* context, const Bytes* in, Bytes* out) override;
  RawWatchReactor* Watch(Context* context, const Bytes* in) override;
  Reactor* Snapshot(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* Restore(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* ListScenes(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* DeleteScene(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* CheckRig(Context* context, const Bytes* in, Bytes* out) override;
  Reactor* GetServerInfo(Context* context, const Bytes* in, Bytes* out) override;

  // A call that has been let in, and its place among those of its kind.
  struct Admitted {
    Caller caller;
    Reservation permit;
  };

  absl::StatusOr<Admitted> Admit(const Context& context, Permission permission,
                                 Resource kind) const;
  Reactor* StartUnary(Context* context, Permission permission, WorkerClass worker_class,
                      const Bytes* in, Bytes* out, UnaryCall::Handler handler);
  // Parses the request on a worker, and calls `handler(request, call)` there.
  template <typename Request, typename Handler>
  Reactor* Handle(Context* context, Permission permission, WorkerClass worker_class,
                  const Bytes* in, Bytes* out, Handler handler);
  // Answers with `handler(request, scene)`, called in the turn of the scene that the request's id
  // names.
  template <typename Request, typename Handler>
  Reactor* HandleInScene(Context* context, Permission permission, const Bytes* in, Bytes* out,
                         Handler handler);

  const Runtime runtime_;
  const Authenticator& authenticator_;
  SceneTable& scenes_;
  StreamSet& streams_;
  WatchSet& watches_;
  TickRouter router_;
  std::atomic<SteadyClock::time_point> stepped_at_;
};

}  // namespace sinew
