// The addresses that the server listens at, and their sockets.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace sinew {

// A numeric host and a port, or the path of a Unix socket.
struct ListenAddress {
  std::string host;
  int port = 0;
  std::string path;

  ListenAddress WithPort(int picked) const { return {.host = host, .port = picked, .path = path}; }
  // Only this machine can reach it.
  bool IsLocal() const;
  std::string ToString() const;
  // As gRPC reads it.
  std::string ToUri() const;
};

// Reads HOST:PORT or unix:PATH, which `flag` gave, and checks that it can be bound. Left to itself,
// gRPC takes a Unix socket from a live server, and is content with any one of a name's addresses.
absl::StatusOr<ListenAddress> FindFreeAddress(const std::string& flag, const std::string& text);

// Breaks every connection that this process has accepted at `address`. gRPC closes none while a
// write is under way, and a write to a frozen client never ends.
void CloseConnections(const ListenAddress& address);

absl::Status CannotListen(const std::string& flag, const std::string& text, const std::string& why);

}  // namespace sinew
