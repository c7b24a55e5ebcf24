#include "solvers/base/host.h"

#include <utility>

namespace sinew {

SceneHost& SceneHost::None() {
  static auto& none = *new SceneHost;  // A scene may outlive main.
  return none;
}

absl::Status SceneStopped() {
  return absl::CancelledError("cancelled: the scene's host has stopped it");
}

constinit thread_local HeapMeter* HeapMeter::running = nullptr;

HeapMeter::HeapMeter() : outer_(std::exchange(running, this)) {}

HeapMeter::~HeapMeter() {
  running = outer_;
  if (outer_ != nullptr) outer_->Count(bytes_);
}

}  // namespace sinew
