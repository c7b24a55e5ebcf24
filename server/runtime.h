#pragma once

#include "server/drain.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/stream_ends.h"
#include "server/workers.h"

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
