// Certificates and tokens: reading them, and saying what is wrong with them. It is private to the
// library.
#pragma once

#include <grpcpp/security/credentials.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/client/client_options.h"

namespace sinew::client_internal {

// For a user's text in an error.
std::string InQuotes(absl::string_view text);

// The error is only the cause, and leaves the path to the caller.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path);

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> LoadCredentials(const TlsOptions& tls);

// `local` says that `address` is loopback or a Unix socket.
absl::Status CheckToken(const ClientOptions& options, const std::string& address, bool local);

// Puts the failure of a connection's first call into words that name its cause.
absl::Status WhyNotConnected(const absl::Status& failure, const std::string& address,
                             const ClientOptions& options);

}  // namespace sinew::client_internal
