// service/ implements the methods of IkService, for both ports. A port finds a call's method, has
// its caller authenticated, and hands over the request as raw bytes. The service counts the call
// against a limit, and starts one of the calls in calls/.
#pragma once

#include <google/protobuf/descriptor.h>

#include <map>
#include <string>

#include "server/access/authenticator.h"
#include "server/calls/stream_call.h"
#include "server/calls/unary_call.h"
#include "server/calls/watch_set.h"

namespace sinew {

// Any thread may use it.
class Service {
 public:
  // What a call needs, where it is parsed, and how soon it is refused as memory fills.
  struct Kind {
    Permission permission;
    WorkerClass worker_class;
    Priority priority;
  };

  // Any but Stream: so one that has one request.
  struct Method {
    const google::protobuf::MethodDescriptor& descriptor;
    Kind kind;
    UnaryCall::Handler handler;  // Null for Watch.
  };

  Service(Runtime runtime, const Authenticator& authenticator, SceneDirectory& scenes,
          StreamSet& streams, WatchSet& watches);

  static const google::protobuf::ServiceDescriptor& Descriptor();
  // Null if there is no such method.
  const Method* Find(const std::string& name) const;
  absl::StatusOr<Caller> Authenticate(const Method& method, const CallHead& head) const {
    return authenticator_.Authenticate(head, method.kind.permission);
  }
  // It may empty `request`. It sees that `responder` is finished, then or later.
  void Start(const Method& method, Caller caller, grpc::ByteBuffer& request, Responder& responder);

  // Only gRPC has streams that go both ways.
  RawStreamReactor* StartStream(grpc::CallbackServerContext& context);

 private:
  void Add(const std::string& name, const Kind& kind, UnaryCall::Handler handler);
  void AddMethodsThatWrite();
  void AddMethodsThatRead();

  const Runtime runtime_;
  const Authenticator& authenticator_;
  SceneDirectory& scenes_;
  StreamSet& streams_;
  WatchSet& watches_;
  TickRouter router_;
  std::map<std::string, Method> methods_;
};

}  // namespace sinew
