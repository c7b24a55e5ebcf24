// Every call of IkService comes through here.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/caller.h"
#include "server/access/token_file.h"
#include "server/admission/quota.h"
#include "server/transport/header.h"

namespace sinew {

enum class Permission : uint8_t { kRead, kWrite };

// Any thread may use it.
class Authenticator {
 public:
  Authenticator(const ServerOptions& options, ServerQuota& server_quota, Metrics& metrics);

  // Calls that were let in on a token that `entries` drops or changes are told by CheckToken.
  void SetTokens(const std::vector<TokenEntry>& entries);
  absl::StatusOr<Caller> Authenticate(const CallHead& head, Permission permission) const;

 private:
  // Tokens are found by their SHA-256, so that the time of a search says nothing about them.
  using Digest = std::array<unsigned char, 32>;

  static Digest DigestOf(absl::string_view token);
  std::shared_ptr<const Grant> GrantFor(const CallHead& head) const;

  const ServerOptions& options_;
  ServerQuota& server_quota_;
  Metrics& metrics_;
  const std::shared_ptr<const Grant> anonymous_;  // Null if tokens are needed.
  mutable std::mutex mutex_;
  std::map<Digest, std::shared_ptr<Grant>> grants_;
};

}  // namespace sinew
