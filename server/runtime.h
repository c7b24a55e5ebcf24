#pragma once

#include "server/metrics.h"
#include "server/options.h"
#include "solvers/scene/scene.h"
#include "solvers/scene/thread_pool.h"

namespace sinew {

// What every part of one server shares. It is cheap to copy.
struct Runtime {
  const ServerOptions& options;
  ThreadPool& pool;
  Metrics& metrics;

  SceneOptions scene_options() const {
    return {.pool = &pool, .types = options.types, .limits = options.engine_limits};
  }
};

}  // namespace sinew
