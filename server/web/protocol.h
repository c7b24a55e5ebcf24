// The wire formats of gRPC-Web and Connect. Both post to /SERVICE/METHOD, and name the format in
// the content type. Connect's unary calls carry a bare message, and give an error as an HTTP status
// with JSON. All other calls put each message in an envelope, and end with one that has the status.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "server/http/http_server.h"

namespace sinew {

// A byte of flags, and then the message's length in four, the highest first.
inline constexpr size_t kEnvelopeBytes = 5;

struct WebFormat {
  enum class Protocol : uint8_t { kConnectUnary, kConnectStream, kGrpcWeb };

  // Nothing if no protocol uses that type for such a method.
  static std::optional<WebFormat> Of(absl::string_view content_type, bool streams);

  bool enveloped() const { return protocol != Protocol::kConnectUnary; }
  // Whether its messages are protobuf's bytes, as they are.
  bool binary() const { return !json && !base64; }

  absl::string_view content_type = "application/json";
  Protocol protocol = Protocol::kConnectUnary;
  bool json = true;
  bool base64 = false;  // Of the whole body, envelopes included.
};

// Refuses compression, and versions of Connect to come.
absl::Status CheckProtocolHeaders(const HttpRequest& request);
// How long the client will wait, if it says.
absl::StatusOr<std::optional<std::chrono::milliseconds>> TimeoutOf(const HttpRequest& request);

std::string Envelope(uint8_t flags, size_t length);
// `start` is the start of a body of `size` bytes, which must be one plain message in its envelope.
absl::Status CheckEnvelope(absl::string_view start, size_t size);

// Makes `head` that of a call which fails before any answer, and gives its body.
std::string ErrorResponse(const WebFormat& format, const absl::Status& error, HttpHead& head);
// What follows the answers of a call, in a format that has envelopes.
std::string EndOfAnswers(const WebFormat& format, const absl::Status& status);

}  // namespace sinew
