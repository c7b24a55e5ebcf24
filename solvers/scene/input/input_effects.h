// What an update or a block does to a session besides writing its columns.
#pragma once

#include <optional>
#include <string_view>

#include "solvers/scene/population.h"

namespace sinew {

// The parts of the input pose that are given.
struct PoseChange {
  uint32_t some = 0;  // For any bone, with kStreamed unless it clears the pose.
  uint32_t all = 0;   // For every bone.
};

struct InputEffects {
  // Makes `lanes` of `batch` ready for the writes.
  void Prepare(const Schema& schema, LaneMask lanes, Batch& batch) const;

  bool concerns_population() const { return changes_period || gives_velocity || !stands.empty(); }
  // `row` is the session's in a block, and 0 in an update.
  void Tell(Population& population, Session& session, size_t row) const;

  std::optional<PoseChange> pose;
  bool writes_rare_columns = false;
  bool gives_root = false;
  bool gives_velocity = false;
  bool cuts_root = false;  // It goes to its root with no easing.
  bool moves_sockets = false;
  bool changes_period = false;
  std::string_view stands;  // If `stand_on_ground` is given, a byte for each row.
};

}  // namespace sinew
