// How a program that runs many scenes bounds their memory and shares its cores among them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace sinew {

// In bytes.
struct Footprint {
  Footprint& operator+=(const Footprint& more) {
    held += more.held;
    saved += more.saved;
    frame += more.frame;
    return *this;
  }
  bool operator==(const Footprint&) const = default;

  uint64_t held = 0;   // See Scene::memory_bytes.
  uint64_t saved = 0;  // The most that its snapshot takes, while it is being written or read.
  uint64_t frame = 0;  // The most that a frame takes. Each of the others includes one.
};

// A scene calls its host from the thread that is using it, but for Pause. The host decides whether
// and when work is done, and never its result.
class SceneHost {
 public:
  // It allows everything.
  static SceneHost& None();
  virtual ~SceneHost() = default;

  // Each is asked before the memory is taken. An error becomes the call's, which then has changed
  // nothing. Grow has what the scene may come to in all. Borrow has what the call needs besides,
  // for its answer and that answer's serialised form; a call's borrowings add up.
  virtual absl::Status Grow(const Footprint& /*total*/) { return absl::OkStatus(); }
  virtual absl::Status Borrow(uint64_t /*bytes*/) { return absl::OkStatus(); }

  // Called between short pieces of long work, on any thread that is doing it. It may block.
  virtual void Pause() {}
  // As in ThreadPool. A scene that was given a pool uses that.
  virtual void ParallelFor(size_t count, size_t /*grain*/,
                           absl::FunctionRef<void(size_t, size_t)> body) {
    body(0, count);
  }

  // Any thread may call it. The scene's calls soon end with CANCELLED, even in the middle of a
  // tick, and the scene is then of no further use.
  void Stop() { stopped_ = true; }
  bool stopped() const { return stopped_.load(std::memory_order_relaxed); }

 private:
  std::atomic<bool> stopped_ = false;
};

}  // namespace sinew
