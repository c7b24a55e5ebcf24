// One session, saved alone: SessionResult.state and SessionUpdate.restore.
//
// Inside the seal are the skeleton's key, a byte for the Extent, and what SessionCodec writes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/format/seal.h"
#include "solvers/scene/population.h"

namespace sinew {

// Replaces `state`. `solved` is the session's batch, or a copy of it.
void WriteSessionState(const Session& session, const BatchView& solved, std::string& state);

// A state that has been checked, and waits for the rest of its update to be.
class StagedState {
 public:
  void Read(std::string_view state, const Group& group, const Limits& limits, const Path& path,
            Problems& problems);
  // For any number of sessions of that group.
  void Apply(Session& session, Population& population) const;

 private:
  mutable std::vector<CacheLine> batch_;  // Its first lane. A Lane cannot point to const.
  Extent extent_ = Extent::kCarriedOver;
};

// The contents of `bytes`, which must be one whole envelope, or else an error. `noun` is what
// messages call it.
std::optional<std::string_view> OpenSaved(const Format& format, std::string_view noun,
                                          std::string_view bytes, const Path& path,
                                          Problems& problems);

}  // namespace sinew
