// One request to the web port.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "server/http/http_server.h"
#include "server/service/service.h"
#include "server/web/origin_policy.h"
#include "server/web/protocol.h"
#include "server/web/transcode.h"

namespace sinew {

// All its state belongs to the port's thread. What the service tells it is posted there.
class WebCall final : public HttpHandler,
                      public Responder,
                      public std::enable_shared_from_this<WebCall> {
 public:
  WebCall(Runtime runtime, Service& service, const OriginPolicy& origins,
          std::shared_ptr<HttpExchange> exchange)
      : runtime_(runtime), service_(service), origins_(origins), exchange_(std::move(exchange)) {}

 private:
  void OnRequest(const HttpRequest& request) override;
  void OnBody(absl::string_view piece) override;
  void OnBodyEnd() override;
  void OnWritten() override;
  void OnPoll(SteadyClock::time_point now) override;
  void OnOver() override;

  void NoteTakenUp() override;
  void Send(grpc::ByteBuffer& answer) override;
  void Finish(const absl::Status& status) override;
  void Cancel() override;

  // False if it has answered the request: one that is no call of a method, in a known format.
  bool Route(const HttpRequest& request);
  absl::Status Admit(const HttpRequest& request);
  absl::Status CheckSize(uint64_t body_bytes) const;
  void Start(absl::StatusOr<grpc::ByteBuffer> request);
  void Frame(const grpc::ByteBuffer& answer);
  void Write(absl::StatusOr<HttpBody> answer);
  // Sends the last of the response, unless that has been done.
  void End(const absl::Status& status);
  void Refuse(int http_status, const absl::Status& why);
  // Tells the service what it is owed once the response is over.
  void Settle();

  // Calls `then` on the port's thread with the result of `work`, which transcodes so many bytes.
  template <typename Work, typename Then>
  void Transcode(size_t bytes, Work work, Then then);
  void Post(std::function<void()> task);
  bool streams() const { return method_->descriptor.server_streaming(); }

  const Runtime runtime_;
  Service& service_;
  const OriginPolicy& origins_;
  const std::shared_ptr<HttpExchange> exchange_;

  const Service::Method* method_ = nullptr;
  WebFormat format_;
  HttpHead head_;
  std::optional<Caller> caller_;
  Reservation permit_;
  SteadyClock::time_point deadline_ = SteadyClock::time_point::max();
  CountedBody body_;  // The request's, and then each answer's. A worker has it while transcoding.

  std::shared_ptr<WebCall> self_;  // The service's share, from Start until OnDone.
  bool transcoding_ = false;
  bool sending_ = false;    // The service waits for OnSent.
  bool streaming_ = false;  // The head has been sent.
  bool ended_ = false;      // Nothing more will be sent.
  bool over_ = false;
  bool cancelled_ = false;
  bool finished_ = false;
};

}  // namespace sinew
