#include "server/transport/status.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "sinew/v1/service.pb.h"
#include "solvers/base/limits.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

// Clients accept 8 KiB of metadata by default. The details repeat the text, in base64, and proxies
// add headers of their own.
constexpr size_t kStatusTextBytes = 2560;

// How much of `text` fits once it is percent-encoded.
size_t FittingBytes(absl::string_view text) {
  size_t encoded = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool plain = text[i] >= ' ' && text[i] <= '~' && text[i] != '%';
    encoded += plain ? 1 : 3;
    if (encoded > kStatusTextBytes) return i;
  }
  return text.size();
}

bool ContinuesACharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string CutToFit(absl::string_view text) {
  size_t fit = FittingBytes(text);
  if (fit == text.size()) return std::string(text);

  std::string kept;
  if (const size_t line_end = text.rfind('\n', fit); line_end != text.npos) {
    fit = line_end;
    kept = std::string(text.substr(0, fit));
  } else {
    while (fit > 0 && ContinuesACharacter(text[fit])) --fit;
    kept = std::string(text.substr(0, fit)) + "...";
  }
  const auto more = std::ranges::count(absl::StripSuffix(text.substr(fit), "\n"), '\n');
  if (more > 0) {
    absl::StrAppendFormat(&kept, "\nmore-problems: %d more did not fit here; CheckRig lists them",
                          more);
  }
  return kept;
}

std::string DetailsOf(const absl::Status& status, const std::string& text) {
  v1::ErrorDetails details;
  details.set_code(static_cast<int>(status.code()));
  details.set_message(text);
  v1::ErrorDetails::Detail& detail = *details.add_details();
  detail.set_type_url("type.googleapis.com/google.rpc.ErrorInfo");
  v1::ErrorInfo& info = *detail.mutable_value();
  info.set_reason(text.substr(0, text.find(':')));
  info.set_domain("sinew");
  if (info.reason() == "limit-exceeded") {
    const std::string_view limit = LimitNamedIn(std::string_view(text).substr(0, text.find('\n')));
    if (!limit.empty()) (*info.mutable_metadata())["limit"] = std::string(limit);
  }
  return details.SerializeAsString();
}

}  // namespace

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return {};
  const std::string text = CutToFit(status.message());
  return {static_cast<grpc::StatusCode>(status.code()), text, DetailsOf(status, text)};
}

absl::Status BadSetting(const std::string& flag, const std::string& value, const std::string& why) {
  return absl::InvalidArgumentError(
      absl::StrFormat("bad-setting: %s %s: %s", flag, Quoted(value), why));
}

absl::Status ServerDraining() {
  return absl::UnavailableError(
      "draining: this server is about to stop, and takes nothing new; call another");
}

absl::Status ServerStopping() {
  return absl::UnavailableError(
      "stopping: the server is stopping; send the call again, to another");
}

absl::Status CallEnded() { return absl::CancelledError("cancelled: the call has ended"); }

}  // namespace sinew
