#include "server/access/caller.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "solvers/base/text.h"

namespace sinew {

Caller::Caller(std::shared_ptr<const Grant> grant, std::optional<std::string> route,
               bool needs_route, Metrics& metrics)
    : grant_(std::move(grant)),
      route_(std::move(route)),
      needs_route_(needs_route),
      metrics_(&metrics) {}

absl::Status Caller::CheckToken() const {
  if (!grant_->revoked) return absl::OkStatus();
  return absl::UnauthenticatedError(
      "unauthenticated: this call's token has been withdrawn or changed; call again with one that "
      "the server has");
}

absl::Status Caller::CheckRoute(const std::string& scene) const {
  if (route_ ? *route_ == scene : !needs_route_) return absl::OkStatus();
  metrics_->denials("misrouted").Increment();
  return absl::InvalidArgumentError(absl::StrFormat(
      "misrouted: the call is for scene %s, but its header sinew-scene is %s; give the scene's id "
      "in both, percent-encoded in the header",
      Quoted(scene), route_ ? Quoted(*route_) : "missing"));
}

}  // namespace sinew
