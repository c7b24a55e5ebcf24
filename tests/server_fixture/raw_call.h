// A call made of bytes, for what the client library would never do.
#pragma once

#include <grpcpp/support/channel_arguments.h>
#include <gtest/gtest.h>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/v1/service.pb.h"
#include "tests/server_fixture/http_socket.h"

namespace sinew::test {

inline constexpr char kStreamMethod[] = "/sinew.v1.IkService/Stream";

enum class Protocol : uint8_t { kGrpc, kGrpcWeb, kConnect };

// For a suite that runs once by each protocol.
inline auto EveryProtocol() {
  return testing::Values(Protocol::kGrpc, Protocol::kGrpcWeb, Protocol::kConnect);
}
std::string ProtocolName(const testing::TestParamInfo<Protocol>& info);

// Where calls go. Those that only gRPC has go by it, whatever `protocol` says.
struct Endpoint {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Endpoint(std::string grpc_address, std::string web_address = "", Protocol by = Protocol::kGrpc)
      : grpc(std::move(grpc_address)), web(std::move(web_address)), protocol(by) {}

  std::string grpc;
  std::string web;
  Protocol protocol;
};

struct CallSettings {
  std::multimap<std::string, std::string> headers;
  grpc::ChannelArguments arguments;
  std::optional<ClientTls> tls;
  std::chrono::microseconds deadline = std::chrono::minutes(2);
};

// It has a connection to itself, with gRPC's default limits, and reads only when told to.
class RawCall {
 public:
  class Transport {
   public:
    virtual ~Transport() = default;
    virtual bool Write(const std::string& bytes) = 0;
    virtual std::optional<std::string> Read() = 0;
    virtual absl::Status Finish() = 0;
  };

  RawCall(const Endpoint& endpoint, const std::string& method, CallSettings settings = {});

  bool Write(const std::string& bytes) { return transport_->Write(bytes); }
  std::optional<std::string> Read() { return transport_->Read(); }
  // Closes its side, drops what is left to read, and gives the status.
  absl::Status Finish() { return transport_->Finish(); }

 private:
  std::unique_ptr<Transport> transport_;
};

// The methods of Client that a test of any protocol needs.
class RawClient {
 public:
  explicit RawClient(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  absl::StatusOr<v1::Frame> Step(const v1::Tick& tick) const;
  absl::StatusOr<v1::SolveResponse> Solve(const v1::Scenario& scenario) const;
  absl::Status CreateScene(const v1::Scene& scene) const;
  absl::Status DeleteScene(const std::string& id) const;
  absl::Status GetServerInfo() const;

 private:
  template <typename Response>
  absl::StatusOr<Response> Call(const char* method, const google::protobuf::Message& request) const;

  Endpoint endpoint_;
};

// The status of a call that sends one message.
absl::Status SendRaw(const Endpoint& endpoint, const std::string& method, const std::string& bytes,
                     const CallSettings& settings = {});

struct MethodCall {
  std::string name;
  std::string path;
  std::string request;
  bool names_a_scene = false;
};

// For each method of the service, a sound request. Those that name a scene name `id`, and those
// that create one give it no rigs. DeleteScene comes last.
std::vector<MethodCall> EveryMethod(const std::string& id);
// Sends the request, takes the first answer if there is one, and hangs up.
absl::Status Try(const Endpoint& endpoint, const MethodCall& method,
                 const CallSettings& settings = {});

}  // namespace sinew::test
