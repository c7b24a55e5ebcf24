// Reports the events that playing passes.
//
// Clips play on every tick, but a session has a result only when it updates. So each kind of event
// has a count, with the moments of its first and its last, which an update empties. That holds any
// number of them in a few columns, which a snapshot saves and a failed solve leaves alone.
#pragma once

#include <span>
#include <vector>

#include "solvers/animation/passage.h"
#include "solvers/core/compiler.h"

namespace sinew {

class ClipEvents {
 public:
  ClipEvents(std::span<const DeclaredEvent> kinds, Compiler& compiler);

  bool empty() const { return kinds_.empty(); }

  // Counts the events of clips that play in step. A kind that several of them have is the
  // heaviest's alone, and one in `taken` is nobody's. `when` is in the tick that is being advanced.
  void Count(Lane session, std::span<const Passage> passages, TickPart when,
             const ClipEventKinds& taken = {}) const;
  // Emits what has been counted, at the places of the returned pose.
  void Emit(const BatchView& batch) const;

 private:
  struct Kind {
    EventKind declared;
    BonePath path;  // To its bone, if it has one.
    Column<uint32_t> count;
    // Seconds from the session's last update.
    Column<float> first;
    Column<float> last;
  };

  void CountOne(Lane session, const Passage& passage, const Clip::Event& event,
                TickPart when) const;
  Vec3d PlaceOf(const Kind& kind, const BatchView& batch, size_t lane) const;

  const Schema& schema_;
  std::vector<Kind> kinds_;
  Column<uint32_t> any_;  // 0 if every count is.
};

}  // namespace sinew
