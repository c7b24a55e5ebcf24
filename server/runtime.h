#pragma once

#include "server/admission/drain.h"
#include "server/admission/workers.h"
#include "server/calls/stream_ends.h"
#include "server/process/metrics.h"
#include "sinew/server/options.h"

namespace sinew {

// What every part of one server shares. It is cheap to copy.
struct Runtime {
  const ServerOptions& options;
  Workers& workers;
  Metrics& metrics;
  const Drain& drain;
  StreamEnds& stream_ends;
};

}  // namespace sinew
