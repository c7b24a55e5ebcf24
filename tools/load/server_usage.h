// Where a server's time goes, by its own metrics.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace sinew::load {

// Totals since the server started or, after Since, over a stretch of time.
struct ServerUsage {
  static absl::StatusOr<ServerUsage> Read(const std::string& metrics_address);

  ServerUsage Since(const ServerUsage& before) const;

  double ticks = 0;
  double characters = 0;
  double queue_seconds = 0;
  double decode_seconds = 0;
  double solve_seconds = 0;
  double encode_seconds = 0;
  double cpu_seconds = 0;  // Of the whole process, with gRPC and the kernel.
  double wall_seconds = 0;
};

}  // namespace sinew::load
