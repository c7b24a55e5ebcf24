#include "server/web/origin_policy.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/transport/status.h"
#include "solvers/format/quote.h"

namespace sinew {
namespace {

// The host of HOST[:PORT], in lower case and with no brackets. Nothing if it is not of that form.
std::optional<std::string> HostIn(absl::string_view authority) {
  const size_t colon = authority.find_last_not_of("0123456789");
  if (colon != authority.npos && authority[colon] == ':') authority = authority.substr(0, colon);
  const bool ipv6 = absl::ConsumePrefix(&authority, "[");
  if (authority.empty() || ipv6 != absl::ConsumeSuffix(&authority, "]")) return std::nullopt;
  const auto belongs = [ipv6](char c) {
    return absl::ascii_isalnum(c) || c == '.' || (ipv6 ? c == ':' : c == '-' || c == '_');
  };
  if (!std::ranges::all_of(authority, belongs)) return std::nullopt;
  return absl::AsciiStrToLower(authority);
}

// As a browser would write it. Nothing if it is not SCHEME://HOST[:PORT].
std::optional<std::string> AsOrigin(absl::string_view text) {
  const std::string lower = absl::AsciiStrToLower(absl::StripSuffix(text, "/"));
  const size_t end = lower.find("://");
  if (end == 0 || end == lower.npos || !HostIn(lower.substr(end + 3))) return std::nullopt;
  const std::string scheme = lower.substr(0, end);
  return std::string(absl::StripSuffix(lower, scheme == "http"    ? ":80"
                                              : scheme == "https" ? ":443"
                                                                  : ""));
}

}  // namespace

absl::StatusOr<OriginPolicy> OriginPolicy::From(const ServerOptions& options) {
  OriginPolicy policy;
  policy.own_scheme_ = options.access.tls_cert.empty() ? "http://" : "https://";
  // No page can point these elsewhere. A forwarded port is called by them.
  policy.hosts_ = {"localhost", "127.0.0.1", "::1"};
  if (const auto own = HostIn(options.web.listen)) policy.hosts_.insert(*own);
  for (const std::string& text : options.web.hosts) {
    const std::optional<std::string> host = HostIn(absl::StripAsciiWhitespace(text));
    if (!host)
      return BadSetting("--web-hosts", text, "give one whole name, such as sinew.example.com");
    policy.hosts_.insert(*host);
  }
  for (const std::string& text : options.web.origins) {
    const std::optional<std::string> origin = AsOrigin(absl::StripAsciiWhitespace(text));
    if (!origin) {
      return BadSetting("--web-origins", text,
                        "give SCHEME://HOST or SCHEME://HOST:PORT, with no path and no wildcard");
    }
    policy.origins_.insert(*origin);
  }
  return policy;
}

absl::Status OriginPolicy::Check(const HttpRequest& request) const {
  const std::string authority(request.Header("host").value_or(""));
  const std::optional<std::string> host = HostIn(authority);
  if (!host || (*host != request.local_host && !hosts_.contains(*host))) {
    return absl::PermissionDeniedError(
        absl::StrCat("unlisted-host: this server is not known as ", Quoted(authority),
                     "; call it by its address, or list that name in --web-hosts"));
  }
  const std::optional<absl::string_view> header = request.Header("origin");
  if (!header) return absl::OkStatus();
  const std::string origin(*header);
  if (origins_.contains(origin) || origin == own_scheme_ + authority) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("unlisted-origin: pages from ", Quoted(origin),
                   " may not call this server; if you trust them, list that in --web-origins"));
}

HttpHead CorsHead(const HttpRequest& request) {
  const std::optional<absl::string_view> origin = request.Header("origin");
  if (!origin) return {};
  HttpHead head = {.headers = {{"vary", "origin"},
                               {"access-control-allow-origin", std::string(*origin)},
                               {"access-control-allow-credentials", "true"}}};
  if (request.method != "OPTIONS") {
    head.headers.emplace_back("access-control-expose-headers",
                              "grpc-status, grpc-message, grpc-status-details-bin");
    return head;
  }
  head.headers.emplace_back("access-control-allow-methods", "POST");
  head.headers.emplace_back("access-control-max-age", "7200");
  if (const auto asked = request.Header("access-control-request-headers")) {
    head.headers.emplace_back("access-control-allow-headers", std::string(*asked));
  }
  if (request.Header("access-control-request-private-network")) {
    head.headers.emplace_back("access-control-allow-private-network", "true");
  }
  return head;
}

}  // namespace sinew
