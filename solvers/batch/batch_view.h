// What a stage sees: up to 16 sessions of one rig, during one tick.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "solvers/batch/anchors.h"
#include "solvers/batch/columns.h"
#include "solvers/batch/events.h"
#include "solvers/batch/finding.h"
#include "solvers/batch/prefetcher.h"
#include "solvers/skeleton/draft.h"

namespace sinew {

class Ground;

struct BatchView {
  template <typename Value>
  Rows<Value>& operator[](Column<Value> column) const {
    return column.In(columns);
  }

  template <typename T>
  T& operator[](Scratch<T> handle) const {
    return handle.In(scratch);
  }

  // The lanes in which a stage or an output needs `bone`. In the others it need not be animated.
  LaneMask Wanting(BoneIndex bone) const { return wanted.empty() ? live : wanted[Number(bone)]; }

  // `seconds` is from the session's last update, and puts its events in order.
  void Emit(size_t lane, EventKind kind, const Vec3d& world_position, double seconds) const {
    events.push_back({static_cast<uint32_t>(lane), kind, static_cast<float>(seconds),
                      static_cast<uint32_t>(events.size()), world_position});
  }

  CacheLine* columns;
  CacheLine* scratch;
  // While stages run, the pose as solved so far; afterwards, the pose that is returned.
  PoseView pose;
  Draft& draft;
  RootView root;
  const Anchors& anchors;
  const Ground& ground;
  const Rows<float>& dt;  // Since each session's last update.
  std::span<const LaneMask> wanted;
  std::vector<Finding>& findings;  // The guard adds to them.
  std::vector<EmittedEvent>& events;
  Prefetcher& ahead;  // A stage that takes long calls Step now and then.

  LaneMask live;       // Hold a session. The others hold harmless numbers.
  LaneMask explained;  // Asked for diagnostics or shapes.
  LaneMask invalid;    // Their solve is undone at the end of the tick. Any stage can add to them.
  uint32_t sets_skipped = 0;
};

}  // namespace sinew
