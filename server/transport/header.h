#pragma once

#include <grpcpp/server_context.h>

#include <iterator>
#include <optional>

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

}  // namespace sinew
