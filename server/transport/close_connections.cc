#include "server/transport/close_connections.h"

#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace sinew {
namespace {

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

// gRPC does not give out its sockets, so they are found among the process's own.
void CloseConnections(const ListenAddress& address) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    int number = 0;
    if (!entry.is_socket(ignored) || !absl::SimpleAtoi(entry.path().filename().string(), &number)) {
      continue;
    }
    // Unlike the original, a copy cannot be closed and reused between the look and the shutdown.
    const int copy = fcntl(number, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) continue;
    if (IsBoundTo(copy, address)) shutdown(copy, SHUT_RDWR);
    close(copy);
  }
}

}  // namespace sinew
