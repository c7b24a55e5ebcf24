#pragma once

#include "server/admission/drain_schedule.h"
#include "server/calls/stream_errors.h"
#include "server/monitoring/metrics.h"
#include "server/scheduling/workers.h"
#include "sinew/server/options.h"

namespace sinew {

// What every part of one server shares. It is cheap to copy.
struct Runtime {
  const ServerOptions& options;
  ServerClock& clock;
  Workers& workers;
  Metrics& metrics;
  DrainSchedule& drain;
  StreamErrors& stream_errors;
  uint64_t instance;  // Made up as the server starts.
};

}  // namespace sinew
