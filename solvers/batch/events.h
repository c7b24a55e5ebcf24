// Events: footsteps, and the moments that clips mark. A stage declares its kinds as it compiles,
// and emits them during an update, whose result returns them. So nothing waits between updates,
// and a failed solve, which puts a stage's state back, takes the stage's events back too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "sinew/engine/geometry.h"
#include "solvers/skeleton/pose.h"

namespace sinew {

// An index into Schema::events.
enum class EventKind : uint32_t {};

// What a session's result has room for. A stage should emit no more in one update.
inline constexpr size_t kMostEvents = 64;

struct DeclaredEvent {
  bool operator==(const DeclaredEvent&) const = default;

  std::string name;
  std::optional<BoneIndex> bone;  // Or socket.
};

struct EmittedEvent {
  uint32_t lane;
  EventKind kind;
  float seconds;   // From the session's last update.
  uint32_t order;  // Among the batch's.
  Vec3d position;  // In world space.
};

// One session's, among a batch's that are sorted by lane.
inline std::span<const EmittedEvent> EventsOf(std::span<const EmittedEvent> events, size_t lane) {
  const auto own = std::ranges::equal_range(events, lane, {}, &EmittedEvent::lane);
  return {own.begin(), own.end()};
}

}  // namespace sinew
