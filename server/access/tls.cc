#include "server/access/tls.h"

#include <fcntl.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <openssl/err.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "server/transport/status.h"

namespace sinew {
namespace {

enum TlsFile : uint8_t { kCertificate, kKey, kAuthorities };

std::shared_ptr<SSL_CTX> NewContext(bool mutual) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  // Otherwise OpenSSL asks the terminal for a password.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  // Sessions resume by tickets, which cost the server no memory. With no name for them, OpenSSL
  // fails a client that has a certificate and tries to.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  constexpr unsigned char kName[] = "sinewd";
  SSL_CTX_set_session_id_context(context.get(), kName, sizeof kName);
  if (mutual) {
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  return context;
}

}  // namespace

// If this fails, so does the check that reads the file.
Tls::MemoryFile::MemoryFile(const std::string& contents)
    : descriptor_(memfd_create("sinew-tls", MFD_CLOEXEC)) {
  if (write(descriptor_, contents.data(), contents.size()) != std::ssize(contents)) {
    close(std::exchange(descriptor_, -1));
  }
}

Tls::MemoryFile::MemoryFile(MemoryFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)) {}

Tls::MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string Tls::MemoryFile::path() const { return absl::StrCat("/proc/self/fd/", descriptor_); }

void Tls::MemoryFile::ReplaceWith(const MemoryFile& other) {
  dup3(other.descriptor_, descriptor_, O_CLOEXEC);
}

absl::StatusOr<std::time_t> Tls::Set(const std::vector<std::string>& contents) {
  std::vector<MemoryFile> fresh(contents.begin(), contents.end());
  const auto bad = [&](TlsFile file, const std::string& why) {
    ERR_clear_error();
    return BadSetting(files_[file].flag, files_[file].path, why);
  };

  const std::shared_ptr<SSL_CTX> trial = NewContext(/*mutual=*/fresh.size() > kAuthorities);
  if (SSL_CTX_use_certificate_chain_file(trial.get(), fresh[kCertificate].path().c_str()) != 1) {
    return bad(kCertificate, "it has no usable certificate; give the chain as PEM, leaf first");
  }
  std::tm expiry{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(trial.get())), &expiry);
  if (SSL_CTX_use_PrivateKey_file(trial.get(), fresh[kKey].path().c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(trial.get()) != 1) {
    return bad(kKey, "it is not the certificate's key; give that, as PEM with no password");
  }
  if (fresh.size() > kAuthorities &&
      SSL_CTX_load_verify_locations(trial.get(), fresh[kAuthorities].path().c_str(), nullptr) !=
          1) {
    return bad(kAuthorities, "it has no certificates; give the authorities' as PEM");
  }

  if (copies_.empty()) {
    copies_ = std::move(fresh);
  } else {
    for (size_t i = 0; i < fresh.size(); ++i) copies_[i].ReplaceWith(fresh[i]);
  }
  const std::lock_guard lock(mutex_);
  context_ = trial;
  return timegm(&expiry);
}

std::shared_ptr<SSL_CTX> Tls::Context() const {
  const std::lock_guard lock(mutex_);
  return context_;
}

std::shared_ptr<grpc::ServerCredentials> Tls::Credentials() const {
  namespace tls = grpc::experimental;
  const bool mutual = copies_.size() > kAuthorities;
  tls::TlsServerCredentialsOptions options(std::make_shared<tls::FileWatcherCertificateProvider>(
      copies_[kKey].path(), copies_[kCertificate].path(),
      mutual ? copies_[kAuthorities].path() : "", /*refresh_interval_sec=*/1));
  options.watch_identity_key_cert_pairs();
  if (mutual) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(options);
}

}  // namespace sinew
