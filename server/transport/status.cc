#include "server/transport/status.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

// Half of what clients accept by default. Proxies add metadata of their own.
constexpr size_t kStatusTextBytes = 4096;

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

}  // namespace

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), CutToFit(status.message())};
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
  return absl::UnavailableError("stopping: the server is stopping, and its scenes go with it");
}

absl::Status CallEnded() { return absl::CancelledError("cancelled: the call has ended"); }

}  // namespace sinew
