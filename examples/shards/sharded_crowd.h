// One crowd in several scenes, each for a strip of the plaza.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/client/remote_scene.h"

namespace sinew::demo {

// An agent that crosses a border is solved once more in its old scene, whose frame brings its
// state. On the next tick it leaves that scene, and joins the other with that state. All of this is
// in ticks and frames, so a server that fails meanwhile loses no agent and doubles none.
class ShardedCrowd {
 public:
  using Results = std::map<uint64_t, v1::SessionResult>;

  // `shards` are open scenes of `description`, in the order of their strips. Without `carry_state`
  // an agent starts afresh in each.
  ShardedCrowd(std::vector<RemoteScene> shards, const v1::Scene& description, bool carry_state);

  // One tick, with an update that has a root for each agent. An agent's first update spawns it.
  absl::StatusOr<Results> Step(const std::vector<v1::SessionUpdate>& updates);

  uint64_t handovers() const { return handovers_; }

 private:
  struct Agent {
    size_t shard;
    size_t next_shard;
    std::string state;  // As of the last tick, if it is on its way.
  };

  size_t StripOf(const v1::SessionUpdate& update) const;
  void Route(v1::SessionUpdate update, std::vector<v1::Tick>& ticks);

  std::vector<RemoteScene> shards_;
  v1::Output output_with_state_;
  bool carry_state_;
  std::map<uint64_t, Agent> agents_;
  uint64_t handovers_ = 0;
};

}  // namespace sinew::demo
