#include "server/access/authenticator.h"

#include <openssl/sha.h>

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "server/monitoring/log.h"

namespace sinew {

Authenticator::Authenticator(const ServerOptions& options, ServerQuota& server_quota,
                             Metrics& metrics)
    : options_(options),
      server_quota_(server_quota),
      metrics_(metrics),
      anonymous_(options.access.tokens.empty() ? new Grant{server_quota.QuotaOf(""), true}
                                               : nullptr) {}

void Authenticator::SetTokens(const std::vector<TokenEntry>& entries) {
  std::map<Digest, std::shared_ptr<Grant>> grants;
  std::set<std::string> tenants;
  const std::lock_guard lock(mutex_);
  for (const TokenEntry& entry : entries) {
    tenants.insert(entry.tenant);
    TenantQuota& quota = server_quota_.QuotaOf(entry.tenant);
    const Digest digest = DigestOf(entry.token);
    const auto old = grants_.find(digest);
    if (old != grants_.end() && &old->second->quota == &quota &&
        old->second->may_write == entry.may_write) {
      grants.insert(grants_.extract(old));
    } else {
      grants[digest].reset(new Grant{quota, entry.may_write});
    }
  }
  for (const auto& [digest, dropped] : grants_) dropped->revoked = true;
  grants_ = std::move(grants);
  server_quota_.SetTenantCount(tenants.size());
}

absl::StatusOr<Caller> Authenticator::Authenticate(const CallHead& head,
                                                   Permission permission) const {
  const auto deny = [&](const char* reason) {
    metrics_.denials(reason).Increment();
    Log(LogLevel::kWarning, "denied", {{"reason", reason}, {"peer", head.peer()}});
  };
  std::shared_ptr<const Grant> grant = GrantFor(head);
  if (grant == nullptr) {
    deny("unauthenticated");
    return absl::UnauthenticatedError(
        "unauthenticated: the call has no token that this server knows; send the header "
        "`authorization: Bearer TOKEN`");
  }
  if (permission == Permission::kWrite && !grant->may_write) {
    deny("read-only");
    return absl::PermissionDeniedError(
        "read-only: this token cannot tick, solve, create or delete; use a read-write one");
  }
  std::optional<std::string> route;
  if (const auto header = head.header("sinew-scene")) route = PercentDecoded(*header);
  return Caller(std::move(grant), std::move(route), options_.require_scene_header, metrics_);
}

Authenticator::Digest Authenticator::DigestOf(absl::string_view token) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

std::shared_ptr<const Grant> Authenticator::GrantFor(const CallHead& head) const {
  if (anonymous_ != nullptr) return anonymous_;
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header = head.header("authorization").value_or("");
  if (!absl::StartsWithIgnoreCase(header, kScheme)) return nullptr;
  const Digest digest = DigestOf(absl::StripAsciiWhitespace(header.substr(kScheme.size())));
  const std::lock_guard lock(mutex_);
  const auto found = grants_.find(digest);
  return found == grants_.end() ? nullptr : found->second;
}

}  // namespace sinew
