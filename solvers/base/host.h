// The engine's side of a SceneHost.
#pragma once

#include "sinew/engine/scene_host.h"

namespace sinew {

// Gives the host its turn. False if the work is to stop.
inline bool Proceed(SceneHost& host) {
  host.Pause();
  return !host.stopped();
}

// The error of a call that was stopped.
absl::Status SceneStopped();

// Counts the heap that one thread takes and keeps while the meter lasts. A library cannot see the
// heap, so it reads 0 unless the program's allocator reports to it, as the server's does.
class HeapMeter {
 public:
  HeapMeter();
  HeapMeter(const HeapMeter&) = delete;
  HeapMeter& operator=(const HeapMeter&) = delete;
  ~HeapMeter();

  // The calling thread's, or null.
  static HeapMeter* Running() { return running; }
  void Count(int64_t bytes) { bytes_ += bytes; }
  uint64_t bytes() const { return bytes_ > 0 ? static_cast<uint64_t>(bytes_) : 0; }

 private:
  static constinit thread_local HeapMeter* running;

  HeapMeter* outer_;
  int64_t bytes_ = 0;
};

}  // namespace sinew
