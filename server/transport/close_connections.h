#pragma once

#include "server/transport/address.h"

namespace sinew {

// Breaks every connection that this process has accepted at `address`. gRPC closes none while a
// write is under way, and a write to a frozen client never ends.
void CloseConnections(const ListenAddress& address);

}  // namespace sinew
