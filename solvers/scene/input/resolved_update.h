// A SessionUpdate, checked and resolved into writes, so that it applies whole or not at all.
#pragma once

#include <vector>

#include "solvers/scene/input/input_readers.h"
#include "solvers/scene/saving/session_state.h"

namespace sinew {

// What one update counts for against the limit `tick_work`. However short its message, it can reset
// or copy every column.
inline uint64_t UpdateWork(const Schema& schema) { return schema.layout.session_bytes() / 16; }

// Whether a guard will act on `session`, once `update` has moved it to `group`.
bool IsGuarded(const Session& session, const v1::SessionUpdate& update, const Group& group);

// One is reused for every update, so that it stops allocating.
class ResolvedUpdate {
 public:
  ResolvedUpdate(Population& population, const Limits& limits, Problems& problems)
      : population_(population), limits_(limits), problems_(problems) {}

  // Reads all of `update`, which must outlive the calls to Apply, but its `id` and `rig`. False
  // after an error. `guarded` is what IsGuarded says of its sessions.
  bool Read(const v1::SessionUpdate& update, const Group& group, bool guarded, const Path& path);
  // For any number of sessions of that group.
  void Apply(Session& session) const;
  // What each of those counts for against the limit `tick_work`, besides UpdateWork.
  uint64_t Work() const;

 private:
  Population& population_;
  const Limits& limits_;
  Problems& problems_;
  const v1::SessionUpdate* update_ = nullptr;
  StagedState restored_;
  std::vector<ScalarWrite> writes_;
  InputEffects effects_;
  BadNumbers bad_numbers_;
};

}  // namespace sinew
