#include "tests/server_fixture/web_transport.h"

#include <google/protobuf/struct.pb.h>

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "server/transport/header.h"
#include "tests/support/messages.h"

namespace sinew::test {
namespace {

using google::protobuf::Struct;

absl::Status StatusIn(const Struct& error) {
  const std::string name = absl::AsciiStrToUpper(error.fields().at("code").string_value());
  auto code = absl::StatusCode::kUnauthenticated;  // The highest. The lowest is spelled otherwise.
  while (code != absl::StatusCode::kCancelled && absl::StatusCodeToString(code) != name) {
    code = static_cast<absl::StatusCode>(static_cast<int>(code) - 1);
  }
  return {code, error.fields().at("message").string_value()};
}

absl::Status StatusIn(std::map<std::string, std::string> trailers) {
  return {static_cast<absl::StatusCode>(std::stoi(trailers.at("grpc-status"))),
          PercentDecoded(trailers["grpc-message"])};
}

class WebTransport final : public RawCall::Transport {
 public:
  WebTransport(const Endpoint& endpoint, std::string method, const CallSettings& settings)
      : socket_(endpoint.web, settings.tls),
        method_(std::move(method)),
        headers_(settings.headers),
        grpc_(endpoint.protocol == Protocol::kGrpcWeb),
        enveloped_(grpc_ || method_.ends_with("/Watch")) {}

  bool Write(const std::string& bytes) override {
    headers_.emplace("content-type", grpc_        ? "application/grpc-web+proto"
                                     : enveloped_ ? "application/connect+proto"
                                                  : "application/proto");
    const std::string body = enveloped_ ? InEnvelope(bytes) : bytes;
    return socket_.Send(PostHead(method_, headers_, body.size()) + body);
  }

  std::optional<std::string> Read() override {
    if (!std::exchange(has_head_, true)) ReadHead();
    if (end_) return std::nullopt;
    if (enveloped_) return ReadEnvelope();
    end_ = absl::OkStatus();
    return socket_.ReadBody();
  }

  absl::Status Finish() override {
    while (Read()) {
    }
    return *end_;
  }

 private:
  void ReadHead() {
    const HttpResponse head = socket_.ReadHead();
    if (head.status == 0) {
      end_ = absl::UnavailableError("the connection has ended");
    } else if (head.status != 200) {
      end_ = FromConnectError(socket_.ReadBody());
    } else if (head.headers.contains("grpc-status")) {
      end_ = StatusIn(head.headers);
    }
  }

  std::optional<std::string> ReadEnvelope() {
    const std::string envelope = socket_.ReadBody(5);
    size_t length = 0;
    for (size_t i = 1; i < envelope.size(); ++i)
      length = length * 256 + static_cast<uint8_t>(envelope[i]);
    std::string message = socket_.ReadBody(length);
    if (envelope.size() < 5 || message.size() < length) {
      end_ = absl::CancelledError("the response was broken off");
    } else if (envelope[0] == 0) {
      return message;
    } else if (grpc_) {
      EXPECT_EQ(envelope[0], '\x80');
      std::map<std::string, std::string> trailers;
      for (const absl::string_view line : absl::StrSplit(message, "\r\n", absl::SkipEmpty())) {
        trailers.insert(
            std::pair<std::string, std::string>(absl::StrSplit(line, absl::MaxSplits(": ", 1))));
      }
      end_ = StatusIn(trailers);
    } else {
      EXPECT_EQ(envelope[0], 2);
      const auto end = FromJson<Struct>(message);
      end_ = end.fields().empty() ? absl::OkStatus()
                                  : StatusIn(end.fields().at("error").struct_value());
    }
    return std::nullopt;
  }

  HttpSocket socket_;
  const std::string method_;
  HttpHeaders headers_;
  const bool grpc_;
  const bool enveloped_;
  bool has_head_ = false;
  std::optional<absl::Status> end_;
};

}  // namespace

std::unique_ptr<RawCall::Transport> MakeWebTransport(const Endpoint& endpoint,
                                                     const std::string& method,
                                                     const CallSettings& settings) {
  return std::make_unique<WebTransport>(endpoint, method, settings);
}

absl::Status FromConnectError(const std::string& json) { return StatusIn(FromJson<Struct>(json)); }

}  // namespace sinew::test
