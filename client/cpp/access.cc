#include "client/cpp/access.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <initializer_list>
#include <system_error>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "solvers/format/quote.h"

namespace sinew::client_internal {
namespace {

// A file that holds no PEM must not pass: gRPC takes an empty `ca` to mean the system's.
absl::StatusOr<std::string> ReadPem(const std::string& path, const char* what, const char* label) {
  absl::StatusOr<std::string> pem = ReadSmallFile(path);
  if (pem.ok() && absl::StrContains(*pem, absl::StrFormat("%s-----", label))) return pem;
  return absl::InvalidArgumentError(absl::StrFormat(
      "bad-certificate: %s: %s; give a PEM file with %s", InQuotes(path),
      pem.ok() ? absl::StrFormat("it has no %s", label) : pem.status().message(), what));
}

}  // namespace

std::string InQuotes(absl::string_view text) { return JsonString({text.data(), text.size()}, 200); }

absl::StatusOr<std::string> ReadSmallFile(const std::string& path) {
  constexpr size_t kMostBytes = size_t{1} << 20;
  std::ifstream file(path, std::ios::binary);
  std::string bytes(kMostBytes + 1, '\0');
  if (file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    return absl::InvalidArgumentError("it is over 1 MiB");
  }
  if (!file.eof()) {
    return absl::InvalidArgumentError("cannot read it: " + std::generic_category().message(errno));
  }
  return bytes.substr(0, file.gcount());
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> LoadCredentials(const TlsOptions& tls) {
  if (!tls.on()) return grpc::InsecureChannelCredentials();
  if (tls.certificate.empty() != tls.key.empty()) {
    return absl::InvalidArgumentError(
        "bad-certificate: a client's certificate and its key go together; give both --tls-cert and "
        "--tls-key");
  }
  grpc::SslCredentialsOptions pems;
  for (const auto& [path, what, label, pem] :
       {std::tuple{&tls.ca, "the authorities to trust", "CERTIFICATE", &pems.pem_root_certs},
        {&tls.certificate, "the client's certificate", "CERTIFICATE", &pems.pem_cert_chain},
        {&tls.key, "the client's key", "PRIVATE KEY", &pems.pem_private_key}}) {
    if (path->empty()) continue;
    absl::StatusOr<std::string> read = ReadPem(*path, what, label);
    if (!read.ok()) return read.status();
    *pem = *std::move(read);
  }
  return grpc::SslCredentials(pems);
}

absl::Status CheckToken(const ClientOptions& options, const std::string& address, bool local) {
  // gRPC aborts the process on a header with a control character.
  constexpr size_t kMostBytes = 4096;
  if (options.token.size() > kMostBytes ||
      !std::ranges::all_of(options.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "bad-token: a token is one word of up to %d printable ASCII characters; give it alone, "
        "without its tenant and rights",
        kMostBytes));
  }
  if (options.token.empty() || local || options.tls.on() || options.plaintext_token) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "plaintext-token: anyone on the way to %s could read the token; use TLS (--tls or "
      "--tls-ca), or allow it with --plaintext-token",
      InQuotes(address)));
}

// gRPC gives every failure to connect as UNAVAILABLE, and only its text tells them apart.
absl::Status WhyNotConnected(const absl::Status& failure, const std::string& address,
                             const ClientOptions& options) {
  const std::string server = InQuotes(address);
  const auto mentions = [&](std::initializer_list<const char*> phrases) {
    return std::ranges::any_of(
        phrases, [&](const char* phrase) { return absl::StrContains(failure.message(), phrase); });
  };
  const auto explained = [&](absl::StatusCode code, const std::string& words) {
    return absl::Status(
        code, absl::StrFormat("%s (%s)", words, Printable(std::string(failure.message()))));
  };
  using enum absl::StatusCode;

  if (absl::IsResourceExhausted(failure)) return failure;
  if (absl::IsUnauthenticated(failure) || absl::IsPermissionDenied(failure)) {
    return explained(
        failure.code(),
        "unauthenticated: " + server +
            (options.token.empty() ? " wants a token; give one with --token-file or SINEW_TOKEN"
                                   : " does not accept this token; give one that it lists"));
  }
  if (mentions({"empty address list", "Failed to create secure", "Empty update"})) {
    return absl::InvalidArgumentError(
        "bad-certificate: the TLS files do not load; check that they are whole, and that the key "
        "is the certificate's and has no passphrase");
  }
  if (mentions({"is not in peer certificate"})) {
    return explained(kUnauthenticated,
                     "untrusted-server: the certificate of " + server +
                         " is for another name; use that name, or give it with --tls-name");
  }
  if (mentions({"wrong version number"})) {
    return explained(kUnauthenticated,
                     "untrusted-server: " + server + " has no TLS; turn it on there, or off here");
  }
  if (mentions({"certificate verify failed"})) {
    return explained(kUnauthenticated, "untrusted-server: the certificate of " + server +
                                           " has expired or is from another authority; give its "
                                           "authority with --tls-ca");
  }
  if (mentions({"Socket closed", "Connection reset", "Broken pipe", "Handshake read failed",
                "Ssl handshake failed", "Unwrap failed", "Secure read failed"})) {
    const char* guess = !options.tls.on() ? "it may want TLS (--tls or --tls-ca)"
                        : options.tls.certificate.empty()
                            ? "it may want a client certificate (--tls-cert), or have no TLS"
                            : "it may not trust the client's certificate, or have no TLS";
    return explained(kUnavailable, "hung-up: " + server + " took the connection and closed it; " +
                                       std::string(guess));
  }
  return explained(kUnavailable,
                   "unreachable: no Sinew server answers at " + server + "; is sinewd running?");
}

}  // namespace sinew::client_internal
