// The server's certificate and key, and the authorities that it takes clients from.
#pragma once

#include <grpcpp/security/server_credentials.h>
#include <openssl/ssl.h>

#include <ctime>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/reloader.h"

namespace sinew {

// gRPC can follow files, but it takes whatever they hold, and after a bad renewal it refuses every
// connection. So it follows copies in memory, which change only once the new contents are checked.
class Tls {
 public:
  // The certificate, the key and, for mutual TLS, the authorities.
  explicit Tls(std::vector<Reloader::File> files) : files_(std::move(files)) {}

  // Takes up new contents of those files, and gives the time at which the certificate expires.
  absl::StatusOr<std::time_t> Set(const std::vector<std::string>& contents);
  // Call it after the first Set. They follow later ones within a second or two.
  std::shared_ptr<grpc::ServerCredentials> Credentials() const;
  // The same for OpenSSL, as of the last Set. Any thread may ask.
  std::shared_ptr<SSL_CTX> Context() const;

 private:
  // A file that has no place on any disk.
  class MemoryFile {
   public:
    explicit MemoryFile(const std::string& contents);
    MemoryFile(MemoryFile&& other) noexcept;
    ~MemoryFile();

    std::string path() const;
    // In one step, and under the same path.
    void ReplaceWith(const MemoryFile& other);

   private:
    int descriptor_;
  };

  const std::vector<Reloader::File> files_;
  std::vector<MemoryFile> copies_;
  mutable std::mutex mutex_;
  std::shared_ptr<SSL_CTX> context_;
};

}  // namespace sinew
