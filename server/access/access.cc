#include "server/access/access.h"

#include "server/access/token_file.h"
#include "server/monitoring/log.h"
#include "server/transport/status.h"

namespace sinew {

absl::Status CheckExposure(const ListenAddress& address, const ServerOptions& options) {
  const AccessOptions& access = options.access;
  const bool authenticates = !access.tokens.empty() || !access.tls_client_ca.empty();
  if (address.IsLocal() || (!access.tls_cert.empty() && authenticates)) return absl::OkStatus();
  if (!options.insecure) {
    return BadSetting("--listen", options.listen,
                      "other machines can reach it; give --tls-cert and --tls-key, with --tokens "
                      "or --tls-client-ca, or else --insecure");
  }
  Log(LogLevel::kWarning, "insecure", {{"listen", address.ToString()}});
  return absl::OkStatus();
}

absl::Status CheckWebExposure(const ListenAddress& address, const ServerOptions& options) {
  const AccessOptions& access = options.access;
  if (address.IsLocal() || (!access.tls_cert.empty() && !access.tokens.empty()))
    return absl::OkStatus();
  if (!options.insecure) {
    return BadSetting(
        "--web", options.web.listen,
        "other machines can reach it; give --tls-cert, --tls-key and --tokens, or else --insecure");
  }
  Log(LogLevel::kWarning, "insecure", {{"web", address.ToString()}});
  return absl::OkStatus();
}

Access::Access(const ServerOptions& options, ServerQuota& server_quota, Metrics& metrics)
    : options_(options.access), metrics_(metrics), authenticator_(options, server_quota, metrics) {}

absl::Status Access::Load() {
  if (!options_.tls_cert.empty() && !options_.tls_key.empty()) {
    FollowTls();
  } else if (!options_.tls_cert.empty() || !options_.tls_key.empty() ||
             !options_.tls_client_ca.empty()) {
    return absl::InvalidArgumentError("bad-setting: TLS needs both --tls-cert and --tls-key");
  }
  if (!options_.tokens.empty()) FollowTokens();
  for (Reloader& reloader : reloaders_) {
    if (absl::Status loaded = reloader.Load(); !loaded.ok()) return loaded;
  }
  return absl::OkStatus();
}

void Access::Reload() {
  for (Reloader& reloader : reloaders_) {
    if (const absl::Status reloaded = reloader.Poll(); !reloaded.ok()) {
      metrics_.reload_failures.Increment();
      Log(LogLevel::kError, "reload-failed", {{"text", std::string(reloaded.message())}});
    }
  }
}

std::shared_ptr<grpc::ServerCredentials> Access::Credentials() const {
  return tls_ ? tls_->Credentials() : grpc::InsecureServerCredentials();
}

void Access::FollowTls() {
  std::vector<Reloader::File> files = {{"--tls-cert", options_.tls_cert},
                                       {"--tls-key", options_.tls_key}};
  if (!options_.tls_client_ca.empty()) files.push_back({"--tls-client-ca", options_.tls_client_ca});
  tls_.emplace(files);
  reloaders_.emplace_back(files, [this](const std::vector<std::string>& contents) {
    const absl::StatusOr<std::time_t> expiry = tls_->Set(contents);
    if (expiry.ok()) metrics_.certificate_expiry.Set(static_cast<double>(*expiry));
    return expiry.status();
  });
}

void Access::FollowTokens() {
  const Reloader::File file = {"--tokens", options_.tokens};
  reloaders_.emplace_back(std::vector{file}, [this, file](const std::vector<std::string>& text) {
    const absl::StatusOr<std::vector<TokenEntry>> entries = ParseTokenFile(text.front());
    if (!entries.ok()) {
      return BadSetting(file.flag, file.path, std::string(entries.status().message()));
    }
    authenticator_.SetTokens(*entries);
    return absl::OkStatus();
  });
}

}  // namespace sinew
