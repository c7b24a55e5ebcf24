// Holds a server's frames against the embedded engine's, which must have the same bits.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <cstdint>
#include <map>
#include <string>

#include "sinew/engine/registry.h"
#include "tools/load/workload/script.h"

namespace sinew::load {

// By the index of the tick that each answers.
using KeptFrames = std::map<uint64_t, grpc::ByteBuffer>;

struct PoseCheck {
  uint64_t checked = 0;
  uint64_t wrong = 0;
  std::string first_wrong;  // Which tick and session.
  std::string obstacle;     // Why this program cannot replay the script, if so.
  double gated_off = 0;     // Sets that did not act, for each character and tick.
};

// Replays `script` up to the last of `frames`, which may have more sessions than it does.
PoseCheck CheckPoses(const Script& script, const KeptFrames& frames, const Registry& types);

}  // namespace sinew::load
