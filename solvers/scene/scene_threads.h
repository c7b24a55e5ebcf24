// The threads that a scene works on: its pool's, or else its host's.
#pragma once

#include "sinew/engine/scene_host.h"
#include "sinew/engine/thread_pool.h"
#include "solvers/base/host.h"
#include "solvers/math/float_mode.h"

namespace sinew {

struct SceneThreads {
  // Calls `body(i, has_next)` with each number below `count`, until the host stops the scene. A
  // thread takes `grain` of them at a time, and `has_next` says that it has the next one too.
  template <typename Body>
  void ForEach(size_t count, size_t grain, const Body& body) const {
    const auto run = [&](size_t begin, size_t end) {
      const StandardFloatMode float_mode;
      for (size_t i = begin; i < end && Proceed(host); ++i) body(i, i + 1 < end);
    };
    if (pool != nullptr) return pool->ParallelFor(count, grain, run);
    host.ParallelFor(count, grain, run);
  }

  ThreadPool* pool;
  SceneHost& host;
};

}  // namespace sinew
