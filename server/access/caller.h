// Who made a call, as its metadata says.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "server/admission/quota.h"

namespace sinew {

// What one token allows.
struct Grant {
  TenantQuota& quota;
  const bool may_write;
  std::atomic<bool> revoked = false;
};

class Caller {
 public:
  // `route` is the header `sinew-scene`, decoded.
  Caller(std::shared_ptr<const Grant> grant, std::optional<std::string> route, bool needs_route,
         Metrics& metrics);

  TenantQuota& quota() const { return grant_->quota; }
  // For a call that lasts: an error once its token has left the file.
  absl::Status CheckToken() const;
  // An error if a proxy may have sent the call to a server other than the one for `scene`.
  absl::Status CheckRoute(const std::string& scene) const;
  // The scene that the header names. Empty if there is none.
  std::string route() const { return route_.value_or(""); }

 private:
  std::shared_ptr<const Grant> grant_;
  std::optional<std::string> route_;
  bool needs_route_;
  Metrics* metrics_;
};

}  // namespace sinew
