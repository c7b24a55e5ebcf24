#include "server/web/protocol.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "server/transport/status.h"
#include "sinew/v1/service.pb.h"
#include "solvers/format/quote.h"

namespace sinew {
namespace {

using enum WebFormat::Protocol;

constexpr uint8_t kCompressedFlag = 0x01;
constexpr uint8_t kConnectEndFlag = 0x02;
constexpr uint8_t kGrpcTrailersFlag = 0x80;

constexpr auto kFormats = std::to_array<WebFormat>({
    {"application/proto", kConnectUnary, false, false},
    {"application/json", kConnectUnary, true, false},
    {"application/connect+proto", kConnectStream, false, false},
    {"application/connect+json", kConnectStream, true, false},
    {"application/grpc-web", kGrpcWeb, false, false},
    {"application/grpc-web+proto", kGrpcWeb, false, false},
    {"application/grpc-web+json", kGrpcWeb, true, false},
    {"application/grpc-web-text", kGrpcWeb, false, true},
    {"application/grpc-web-text+proto", kGrpcWeb, false, true},
});

struct ConnectCode {
  const char* name;
  int http_status;
};

// By gRPC's number.
constexpr auto kConnectCodes = std::to_array<ConnectCode>({
    {"", 200},
    {"canceled", 499},
    {"unknown", 500},
    {"invalid_argument", 400},
    {"deadline_exceeded", 504},
    {"not_found", 404},
    {"already_exists", 409},
    {"permission_denied", 403},
    {"resource_exhausted", 429},
    {"failed_precondition", 400},
    {"aborted", 409},
    {"out_of_range", 400},
    {"unimplemented", 501},
    {"internal", 500},
    {"unavailable", 503},
    {"data_loss", 500},
    {"unauthenticated", 401},
});

absl::Status Compressed() {
  return absl::UnimplementedError(
      "compressed: this server inflates nothing; send the message as it is, with the encoding "
      "`identity`");
}

std::string UnpaddedBase64(const std::string& bytes) {
  std::string text = absl::Base64Escape(bytes);
  return text.erase(text.find_last_not_of('=') + 1);
}

std::string PercentEncoded(absl::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '%';
    encoded += plain ? std::string(1, c) : absl::StrFormat("%%%02X", static_cast<uint8_t>(c));
  }
  return encoded;
}

std::vector<std::pair<std::string, std::string>> GrpcTrailers(const absl::Status& status) {
  if (status.ok()) return {{"grpc-status", "0"}};
  const grpc::Status error = ToGrpc(status);
  return {{"grpc-status", absl::StrCat(error.error_code())},
          {"grpc-message", PercentEncoded(error.error_message())},
          {"grpc-status-details-bin", UnpaddedBase64(error.error_details())}};
}

std::string ConnectError(const absl::Status& status) {
  v1::ErrorDetails error;
  error.ParseFromString(ToGrpc(status).error_details());
  const std::string info =
      error.details().empty() ? "" : error.details(0).value().SerializeAsString();
  return absl::StrFormat(
      R"({"code":"%s","message":%s,"details":[{"type":"google.rpc.ErrorInfo","value":"%s"}]})",
      kConnectCodes.at(status.raw_code()).name, JsonString(error.message()), UnpaddedBase64(info));
}

// Up to `digits` of them, and nothing else.
std::optional<int64_t> Digits(absl::string_view text, size_t digits) {
  int64_t number = 0;
  if (text.size() > digits || !std::ranges::all_of(text, absl::ascii_isdigit) ||
      !absl::SimpleAtoi(text, &number)) {
    return std::nullopt;
  }
  return number;
}

}  // namespace

std::optional<WebFormat> WebFormat::Of(absl::string_view content_type, bool streams) {
  const std::string type = absl::AsciiStrToLower(
      absl::StripAsciiWhitespace(content_type.substr(0, content_type.find(';'))));
  for (const WebFormat& format : kFormats) {
    const bool suits = format.protocol != (streams ? kConnectUnary : kConnectStream);
    if (suits && format.content_type == type) return format;
  }
  return std::nullopt;
}

absl::Status CheckProtocolHeaders(const HttpRequest& request) {
  for (const char* name : {"content-encoding", "connect-content-encoding", "grpc-encoding"}) {
    if (!absl::EqualsIgnoreCase(request.Header(name).value_or("identity"), "identity")) {
      return Compressed();
    }
  }
  if (request.Header("connect-protocol-version").value_or("1") == "1") return absl::OkStatus();
  return absl::InvalidArgumentError("malformed: connect-protocol-version: this server speaks 1");
}

absl::StatusOr<std::optional<std::chrono::milliseconds>> TimeoutOf(const HttpRequest& request) {
  if (const auto text = request.Header("connect-timeout-ms")) {
    if (const auto count = Digits(*text, 10)) return std::chrono::milliseconds(*count);
    return absl::InvalidArgumentError("malformed: connect-timeout-ms: give up to 10 digits");
  }
  const std::optional<absl::string_view> text = request.Header("grpc-timeout");
  if (!text) return std::nullopt;
  constexpr absl::string_view kUnits = "HMSmun";
  constexpr std::array kMillisecondsInUnit = {3.6e6, 6e4, 1e3, 1.0, 1e-3, 1e-6};
  constexpr double kLongest = 1e10;  // As in Connect. The clock could not count to gRPC's.
  const size_t unit = text->empty() ? kUnits.npos : kUnits.find(text->back());
  const std::optional<int64_t> count = Digits(text->substr(0, text->size() - 1), 8);
  if (unit == kUnits.npos || !count) {
    return absl::InvalidArgumentError(
        "malformed: grpc-timeout: give up to 8 digits, and then one of H, M, S, m, u and n");
  }
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double, std::milli>(
      std::min(static_cast<double>(*count) * kMillisecondsInUnit[unit], kLongest)));
}

std::string Envelope(uint8_t flags, size_t length) {
  std::string envelope(1, static_cast<char>(flags));
  for (const int shift : {24, 16, 8, 0}) envelope += static_cast<char>(length >> shift);
  return envelope;
}

absl::Status CheckEnvelope(absl::string_view start, size_t size) {
  if (size >= kEnvelopeBytes) {
    const std::string envelope(start.substr(0, kEnvelopeBytes));
    if (envelope == Envelope(0, size - kEnvelopeBytes)) return absl::OkStatus();
    if (envelope[0] == kCompressedFlag) return Compressed();
  }
  return absl::InvalidArgumentError(
      "malformed: the body is not one message in its envelope: a byte 0, the message's length in 4 "
      "bytes with the highest first, and the message");
}

std::string ErrorResponse(const WebFormat& format, const absl::Status& error, HttpHead& head) {
  if (absl::IsUnauthenticated(error)) head.headers.emplace_back("www-authenticate", "Bearer");
  if (format.protocol == kConnectUnary) {
    head.status = kConnectCodes.at(error.raw_code()).http_status;
    head.headers.emplace_back("content-type", "application/json");
    return ConnectError(error);
  }
  head.headers.emplace_back("content-type", std::string(format.content_type));
  if (format.protocol == kConnectStream) return EndOfAnswers(format, error);
  // By a status among the headers, a proxy knows that the call has given its scene no home.
  for (auto& trailer : GrpcTrailers(error)) head.headers.push_back(std::move(trailer));
  return "";
}

std::string EndOfAnswers(const WebFormat& format, const absl::Status& status) {
  if (format.protocol == kConnectStream) {
    const std::string end =
        status.ok() ? "{}" : absl::StrCat(R"({"error":)", ConnectError(status), "}");
    return Envelope(kConnectEndFlag, end.size()) + end;
  }
  std::string trailers;
  for (const auto& [name, value] : GrpcTrailers(status)) {
    absl::StrAppend(&trailers, name, ": ", value, "\r\n");
  }
  const std::string end = Envelope(kGrpcTrailersFlag, trailers.size()) + trailers;
  return format.base64 ? absl::Base64Escape(end) : end;
}

}  // namespace sinew
