// Which requests a browser may have been tricked into. Any page can have its visitor's browser post
// to this port, but the browser then names the page in `Origin`. A page can also point its own name
// at this port (DNS rebinding), but that name is then in `Host`.
#pragma once

#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "server/http/http_server.h"
#include "sinew/server/options.h"

namespace sinew {

class OriginPolicy {
 public:
  static absl::StatusOr<OriginPolicy> From(const ServerOptions& options);

  // The text of an error starts with `unlisted-host` or `unlisted-origin`.
  absl::Status Check(const HttpRequest& request) const;

 private:
  std::string own_scheme_;
  std::set<std::string> hosts_;
  std::set<std::string> origins_;
};

// The headers by which CORS lets a page make a request that has passed, and read its answer.
HttpHead CorsHead(const HttpRequest& request);

}  // namespace sinew
