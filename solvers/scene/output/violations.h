// Gathers what the guards found in each batch into the frame.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sinew/v1/frame.pb.h"
#include "solvers/scene/batch.h"

namespace sinew {

// How many there were of each Violation.Rule.
using ViolationCounts = std::array<uint64_t, kGuardRuleSlots>;

// It keeps its memory from tick to tick.
class ViolationList {
 public:
  // The batch must stay as it is until Write.
  void Add(const Rig& rig, const Batch& batch);
  // Replaces the frame's violations with those added since the last call: by session, and then in
  // the order that they were found. The counts include those past the limit.
  ViolationCounts Write(const Limits& limits, Problems& problems, v1::Frame& frame);

 private:
  struct ViolatingSession {
    uint64_t id;
    size_t lane;
    const Schema* schema;
    const Batch* batch;
  };

  std::vector<ViolatingSession> sessions_;
  ViolationCounts counts_{};
};

}  // namespace sinew
