#include "sinew/client/access_flags.h"

#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "client/cpp/access.h"

namespace sinew {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The error leaves the path out, since that may be a token which was given in its place.
absl::StatusOr<std::string> FindToken(const std::string& file) {
  absl::StatusOr<std::string> token =
      file.empty() ? Variable("SINEW_TOKEN") : client_internal::ReadSmallFile(file);
  if (token.ok()) absl::StripAsciiWhitespace(&*token);
  if (token.ok() && (file.empty() || !token->empty())) return token;
  return absl::InvalidArgumentError(
      absl::StrFormat("bad-token: --token-file: %s; name a file that holds one token",
                      token.ok() ? "it is empty" : token.status().message()));
}

}  // namespace

absl::StatusOr<ClientOptions> AccessFlags::Resolve() const {
  AccessFlags all = *this;
  for (const AccessFlag& flag : kAccessFlags) {
    const std::string value = Variable(flag.variable);
    if (flag.value != nullptr) {
      if ((all.*flag.text).empty()) all.*flag.text = value;
    } else if (!(all.*flag.on) && !value.empty() && !absl::SimpleAtob(value, &(all.*flag.on))) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "malformed: %s: it is neither true nor false; set it to 1 or 0", flag.variable));
    }
  }
  absl::StatusOr<std::string> token = FindToken(all.token_file);
  if (!token.ok()) return token.status();
  return ClientOptions{.tls = {.enabled = all.tls,
                               .ca = all.tls_ca,
                               .certificate = all.tls_cert,
                               .key = all.tls_key,
                               .server_name = all.tls_name},
                       .token = *std::move(token),
                       .plaintext_token = all.plaintext_token};
}

}  // namespace sinew
