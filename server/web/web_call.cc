#include "server/web/web_call.h"

#include <algorithm>
#include <climits>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/monitoring/log.h"
#include "server/transport/status.h"
#include "solvers/format/quote.h"

namespace sinew {

void WebCall::Post(std::function<void()> task) {
  exchange_->Post([self = shared_from_this(), task = std::move(task)] { task(); });
}

template <typename Work, typename Then>
void WebCall::Transcode(size_t bytes, Work work, Then then) {
  // JSON takes about twenty times as long as protobuf's bytes do.
  constexpr size_t kMostLightBytes = kSmallMessageBytes / 16;
  if (format_.binary()) return (this->*then)(work());
  transcoding_ = true;
  const WorkerClass worker_class =
      bytes > kMostLightBytes ? WorkerClass::kHeavy : WorkerClass::kLight;
  runtime_.workers.Post(WorkQueue::For(&caller_->quota(), worker_class),
                        [this, self = shared_from_this(), work = std::move(work), then] {
                          Post([this, then, result = work()] {
                            transcoding_ = false;
                            (this->*then)(result);
                            Settle();
                          });
                        });
}

// ---- The request

void WebCall::OnRequest(const HttpRequest& request) {
  if (!Route(request)) return;
  if (absl::Status admitted = Admit(request); !admitted.ok()) return End(admitted);
  exchange_->ReadBody();
}

bool WebCall::Route(const HttpRequest& request) {
  if (absl::Status allowed = origins_.Check(request); !allowed.ok()) {
    const std::string reason(allowed.message().substr(0, allowed.message().find(':')));
    runtime_.metrics.denials(reason).Increment();
    Log(LogLevel::kWarning, "denied",
        {{"reason", reason}, {"peer", request.peer}, {"text", std::string(allowed.message())}});
    End(allowed);
    return false;
  }
  head_ = CorsHead(request);
  head_.headers.emplace_back("x-content-type-options", "nosniff");

  const std::string prefix = absl::StrCat("/", Service::Descriptor().full_name(), "/");
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (path.starts_with(prefix)) method_ = service_.Find(path.substr(prefix.size()));
  const absl::string_view type = request.Header("content-type").value_or("");
  if (request.method != "POST") head_.headers.emplace_back("allow", "OPTIONS, POST");

  if (request.method == "OPTIONS") {
    ended_ = true;
    exchange_->Respond(head_, {});
  } else if (method_ == nullptr) {
    Refuse(404, absl::UnimplementedError(absl::StrCat(
                    "unknown-method: ", Quoted(path), " is not served here; post to ", prefix,
                    "METHOD, and use Step in place of Stream, which needs gRPC")));
  } else if (request.method != "POST") {
    Refuse(405, absl::UnimplementedError("unknown-method: every call is a POST"));
  } else if (const std::optional<WebFormat> format = WebFormat::Of(type, streams())) {
    format_ = *format;
  } else {
    const char* connect = streams() ? "application/connect+" : "application/";
    Refuse(415, absl::UnimplementedError(absl::StrCat(
                    "unknown-format: the content type is ", Quoted(std::string(type)), "; give ",
                    connect, "json, ", connect, "proto or application/grpc-web")));
  }
  return !ended_;
}

absl::Status WebCall::Admit(const HttpRequest& request) {
  absl::StatusOr<Caller> caller = service_.Authenticate(
      *method_,
      {[&](const char* name) { return request.Header(name); }, [&] { return request.peer; }});
  if (!caller.ok()) return caller.status();
  caller_ = *std::move(caller);

  if (absl::Status known = CheckProtocolHeaders(request); !known.ok()) return known;
  const auto timeout = TimeoutOf(request);
  if (!timeout.ok()) return timeout.status();
  if (*timeout) deadline_ = runtime_.clock.Now() + **timeout;
  if (absl::Status fits = CheckSize(request.body_bytes.value_or(0)); !fits.ok()) return fits;

  absl::StatusOr<Reservation> permit = Reservation::Take(caller_->quota(), Resource::kWebCalls);
  if (!permit.ok()) return permit.status();
  permit_ = *std::move(permit);
  body_ = CountedBody(caller_->quota(), method_->kind.priority);
  return absl::OkStatus();
}

// The limit leaves out a snapshot, but only the whole message shows how much of it that is.
absl::Status WebCall::CheckSize(uint64_t body_bytes) const {
  const TenantQuota& quota = caller_->quota();
  uint64_t most = quota.limits().message_bytes;
  if (!format_.json && SnapshotFieldOf(*method_->descriptor.input_type()) != nullptr) {
    most = std::min<uint64_t>(most + quota.MemoryShare(), INT_MAX);
  }
  if (format_.enveloped()) most += kEnvelopeBytes;
  if (format_.base64) most = (most / 3 + 2) * 4;
  if (body_bytes <= most) return absl::OkStatus();
  return quota.Refuse(&ServerLimits::message_bytes,
                      absl::StrCat("this message has at least ", body_bytes, ", so split it up"));
}

// Memory is taken as the bytes come, so a client that sends none holds none.
void WebCall::OnBody(absl::string_view piece) {
  absl::Status taken = CheckSize(body_.size() + piece.size());
  if (taken.ok()) taken = body_.Append(piece);
  if (!taken.ok()) End(taken);
}

void WebCall::OnBodyEnd() {
  if (absl::Status token = caller_->CheckToken(); !token.ok()) return End(token);
  const auto parse = [this] {
    return RequestIn(format_, *method_->descriptor.input_type(), body_);
  };
  Transcode(body_.size(), parse, &WebCall::Start);
}

void WebCall::Start(absl::StatusOr<grpc::ByteBuffer> request) {
  body_ = {};
  if (!request.ok()) End(request.status());
  if (ended_) return;
  self_ = shared_from_this();
  service_.Start(*method_, *caller_, *request, *this);
}

// ---- The answers

void WebCall::NoteTakenUp() {
  Post([this] { head_.headers.emplace_back(kTakenUpHeader, "1"); });
}

void WebCall::Send(grpc::ByteBuffer& answer) {
  Post([this, answer] { Frame(answer); });
  answer.Clear();
}

void WebCall::Finish(const absl::Status& status) {
  Post([this, status] {
    finished_ = true;
    // The one answer of a unary call ends it.
    if (streams() || !status.ok()) End(status);
    Settle();
  });
}

void WebCall::Cancel() {
  Post([this] {
    if (!over_) exchange_->Abort();
  });
}

void WebCall::Frame(const grpc::ByteBuffer& answer) {
  sending_ = true;
  if (ended_) return Settle();
  body_ = CountedBody(caller_->quota(), Priority::kRunning);
  const auto print = [this, answer] {
    return AnswerIn(format_, *method_->descriptor.output_type(), answer, body_);
  };
  Transcode(answer.Length(), print, &WebCall::Write);
}

void WebCall::Write(absl::StatusOr<HttpBody> answer) {
  if (!answer.ok()) End(answer.status());
  if (ended_) return;
  if (!streaming_) head_.headers.emplace_back("content-type", std::string(format_.content_type));
  if (streams()) {
    if (!std::exchange(streaming_, true)) exchange_->StartResponse(head_);
    return exchange_->Write(*std::move(answer), /*last=*/false);
  }
  ended_ = true;
  if (format_.enveloped()) answer->emplace_back(EndOfAnswers(format_, absl::OkStatus()));
  exchange_->Respond(head_, *std::move(answer));
}

void WebCall::OnWritten() {
  body_ = {};
  sending_ = false;
  listener_->OnSent(true);
}

void WebCall::End(const absl::Status& status) {
  if (std::exchange(ended_, true)) return;
  if (streaming_)
    return exchange_->Write({grpc::Slice(EndOfAnswers(format_, status))}, /*last=*/true);
  const std::string body = ErrorResponse(format_, status, head_);
  exchange_->Respond(head_, {grpc::Slice(body)});
}

void WebCall::Refuse(int http_status, const absl::Status& why) {
  ended_ = true;
  const std::string body = ErrorResponse(format_, why, head_);
  head_.status = http_status;
  exchange_->Respond(head_, {grpc::Slice(body)});
}

// ---- The end

void WebCall::OnPoll(SteadyClock::time_point now) {
  if (now < deadline_) return;
  End(absl::DeadlineExceededError(
      "timeout: the call has had all the time that its client gave it"));
}

void WebCall::OnOver() {
  ended_ = over_ = true;
  permit_.Set(0);
  Settle();
}

void WebCall::Settle() {
  if (!over_ || transcoding_) return;
  body_ = {};
  if (self_ == nullptr) return;
  if (listener_ != nullptr) {
    if (!finished_ && !std::exchange(cancelled_, true)) listener_->OnCancel();
    if (std::exchange(sending_, false) && streams()) listener_->OnSent(false);
    if (finished_) listener_->OnDone();
  }
  if (finished_) self_.reset();
}

}  // namespace sinew
