#pragma once

#include <grpcpp/server_context.h>

#include <functional>
#include <iterator>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/string_view.h"

namespace sinew {

// A header that comes twice has no one meaning, and counts as empty.
inline std::optional<absl::string_view> Header(const grpc::CallbackServerContext& context,
                                               const char* name) {
  const auto [first, end] = context.client_metadata().equal_range(name);
  if (first == end) return std::nullopt;
  if (std::next(first) != end) return "";
  return absl::string_view(first->second.data(), first->second.size());
}

// What a call says of itself before its request. It points into the call.
struct CallHead {
  std::function<std::optional<absl::string_view>(const char* name)> header;
  std::function<std::string()> peer;
};

inline CallHead HeadOf(const grpc::CallbackServerContext& context) {
  return {[&context](const char* name) { return Header(context, name); },
          [&context] { return context.peer(); }};
}

// Tells a proxy that the call's scene now lives on this server.
inline constexpr char kTakenUpHeader[] = "sinew-taken-up";

inline void AddTakenUpHeader(grpc::CallbackServerContext& context) {
  context.AddInitialMetadata(kTakenUpHeader, "1");
}

inline std::string PercentDecoded(absl::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool escape = text.size() >= 3 && text[0] == '%' && absl::ascii_isxdigit(text[1]) &&
                        absl::ascii_isxdigit(text[2]);
    plain += escape ? absl::HexStringToBytes(text.substr(1, 2))[0] : text[0];
    text.remove_prefix(escape ? 3 : 1);
  }
  return plain;
}

}  // namespace sinew
