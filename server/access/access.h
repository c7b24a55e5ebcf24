// access/ decides who may call. Tls holds the server's certificate, and the Authenticator turns a
// call's bearer token into a Caller, with a tenant and a permission. A Reloader polls the files of
// each, and applies a change only if it is valid. Access owns them all.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/access/authenticator.h"
#include "server/access/reloader.h"
#include "server/access/tls.h"
#include "server/transport/address.h"

namespace sinew {

// Refuses to serve other machines without TLS and authentication, unless `options.insecure`.
absl::Status CheckExposure(const ListenAddress& address, const ServerOptions& options);
// The same for the web port, where only tokens will do: a browser shows its certificate unasked.
absl::Status CheckWebExposure(const ListenAddress& address, const ServerOptions& options);

class Access {
 public:
  Access(const ServerOptions& options, ServerQuota& server_quota, Metrics& metrics);

  // Reads the files for the first time.
  absl::Status Load();
  // Takes up those that have changed. A bad one is logged, and the last good one stays.
  void Reload();

  const Authenticator& authenticator() const { return authenticator_; }
  std::shared_ptr<grpc::ServerCredentials> Credentials() const;
  const Tls* tls() const { return tls_ ? &*tls_ : nullptr; }

 private:
  void FollowTls();
  void FollowTokens();

  const AccessOptions& options_;
  Metrics& metrics_;
  Authenticator authenticator_;
  std::optional<Tls> tls_;
  std::vector<Reloader> reloaders_;
};

}  // namespace sinew
