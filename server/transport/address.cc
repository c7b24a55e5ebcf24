#include "server/transport/address.h"

#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

constexpr absl::string_view kUnixScheme = "unix:";

absl::Status FromErrno() {
  if (errno == EADDRINUSE) {
    return absl::UnavailableError("it is in use; stop its owner or choose another address");
  }
  return absl::UnavailableError(std::generic_category().message(errno));
}

absl::StatusOr<ListenAddress> FindFreePath(const std::string& path) {
  sockaddr_un place{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof place.sun_path) {
    return absl::InvalidArgumentError(
        absl::StrFormat("a socket's path has 1 to %d bytes", sizeof place.sun_path - 1));
  }
  path.copy(place.sun_path, path.size());
  const auto* address = reinterpret_cast<const sockaddr*>(&place);

  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (probe < 0) return FromErrno();
  const absl::Cleanup closer = [probe] { close(probe); };

  std::error_code absent;
  if (std::filesystem::is_socket(path, absent)) {
    // One that refuses connections was left by a server that died.
    if (connect(probe, address, sizeof place) != 0 && errno == ECONNREFUSED) unlink(path.c_str());
  } else if (std::filesystem::exists(path, absent)) {
    return absl::UnavailableError("a file that is not a socket is there; choose another path");
  }
  if (bind(probe, address, sizeof place) != 0) return FromErrno();
  unlink(path.c_str());
  return ListenAddress{.path = path};
}

const addrinfo* PreferIpv4(const addrinfo* first) {
  for (const addrinfo* next = first; next != nullptr; next = next->ai_next) {
    if (next->ai_family == AF_INET) return next;
  }
  return first;
}

absl::StatusOr<ListenAddress> FindFreePort(absl::string_view text) {
  const size_t colon = text.rfind(':');
  int port = 0;
  if (colon == text.npos || colon == 0 || !absl::SimpleAtoi(text.substr(colon + 1), &port) ||
      port < 0 || port > UINT16_MAX) {
    return absl::InvalidArgumentError("write HOST:PORT, with a port from 0 to 65535");
  }
  const std::string name(absl::StripSuffix(absl::StripPrefix(text.substr(0, colon), "["), "]"));

  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(name.c_str(), absl::StrCat(port).c_str(), &hints, &found)) {
    return absl::InvalidArgumentError(gai_strerror(error));
  }
  const absl::Cleanup freer = [found] { freeaddrinfo(found); };
  const addrinfo& place = *PreferIpv4(found);

  const int probe = socket(place.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return FromErrno();
  const absl::Cleanup closer = [probe] { close(probe); };
  const int yes = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(probe, place.ai_addr, place.ai_addrlen) != 0) return FromErrno();

  std::array<char, NI_MAXHOST> host{};
  getnameinfo(place.ai_addr, place.ai_addrlen, host.data(), host.size(), nullptr, 0,
              NI_NUMERICHOST);
  return ListenAddress{.host = host.data(), .port = port};
}

bool IsBoundTo(int socket, const ListenAddress& address) {
  sockaddr_storage storage{};
  auto* local = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  if (getsockname(socket, local, &size) != 0) return false;
  if (local->sa_family == AF_UNIX) {
    return !address.path.empty() && address.path == reinterpret_cast<sockaddr_un*>(local)->sun_path;
  }

  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (getnameinfo(local, size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return false;
  }
  const bool any_host = address.host == "0.0.0.0" || address.host == "::";
  // gRPC serves IPv4 through IPv6 sockets.
  return port.data() == absl::StrCat(address.port) &&
         (any_host || absl::StripPrefix(host.data(), "::ffff:") == address.host);
}

}  // namespace

bool ListenAddress::IsLocal() const {
  return !path.empty() || host.starts_with("127.") || host == "::1";
}

std::string ListenAddress::ToString() const {
  if (!path.empty()) return absl::StrCat(kUnixScheme, path);
  const bool ipv6 = host.find(':') != std::string::npos;
  return ipv6 ? absl::StrCat("[", host, "]:", port) : absl::StrCat(host, ":", port);
}

std::string ListenAddress::ToUri() const { return absl::StrReplaceAll(ToString(), {{"%", "%25"}}); }

absl::StatusOr<ListenAddress> FindFreeAddress(const std::string& flag, const std::string& text) {
  absl::string_view rest = text;
  absl::StatusOr<ListenAddress> address = absl::ConsumePrefix(&rest, kUnixScheme)
                                              ? FindFreePath(std::string(rest))
                                              : FindFreePort(rest);
  if (!address.ok()) return CannotListen(flag, text, std::string(address.status().message()));
  return address;
}

// gRPC does not give out its sockets, so they are found among the process's own.
void CloseConnections(const ListenAddress& address) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    int number = 0;
    if (!entry.is_socket(ignored) || !absl::SimpleAtoi(entry.path().filename().string(), &number)) {
      continue;
    }
    // Unlike the original, a copy cannot be closed and reused between the check and the shutdown.
    const int copy = fcntl(number, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) continue;
    if (IsBoundTo(copy, address)) shutdown(copy, SHUT_RDWR);
    close(copy);
  }
}

absl::Status CannotListen(const std::string& flag, const std::string& text,
                          const std::string& why) {
  return absl::UnavailableError(
      absl::StrFormat("cannot-listen: %s %s: %s", flag, Quoted(text), why));
}

}  // namespace sinew
