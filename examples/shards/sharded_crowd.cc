#include "examples/shards/sharded_crowd.h"

#include <algorithm>
#include <utility>

#include "examples/shards/plaza.h"

namespace sinew::demo {

ShardedCrowd::ShardedCrowd(std::vector<RemoteScene> shards, const v1::Scene& description,
                           bool carry_state)
    : shards_(std::move(shards)),
      output_with_state_(description.output()),
      carry_state_(carry_state) {
  output_with_state_.set_state(true);
}

absl::StatusOr<ShardedCrowd::Results> ShardedCrowd::Step(
    const std::vector<v1::SessionUpdate>& updates) {
  std::vector<v1::Tick> ticks(shards_.size());
  for (const v1::SessionUpdate& update : updates) Route(update, ticks);
  // All are sent before any is awaited, so that the servers work at once.
  for (size_t i = 0; i < shards_.size(); ++i) {
    if (absl::Status sent = shards_[i].Send(ticks[i]); !sent.ok()) return sent;
  }

  Results results;
  for (RemoteScene& shard : shards_) {
    absl::StatusOr<v1::Frame> frame = shard.Receive();
    if (!frame.ok()) return frame.status();
    if (!frame->problems().empty()) return absl::InternalError(frame->problems(0).message());
    for (v1::SessionResult& result : *frame->mutable_sessions()) {
      agents_.at(result.id()).state = result.state();
      result.clear_state();
      const uint64_t id = result.id();
      if (!results.emplace(id, std::move(result)).second) {
        return absl::InternalError("an agent is in two scenes");
      }
    }
  }
  return results;
}

size_t ShardedCrowd::StripOf(const v1::SessionUpdate& update) const {
  const auto strips = static_cast<double>(shards_.size());
  const double strip = update.root().translation().x() / kPlazaWidth * strips;
  return static_cast<size_t>(std::clamp(strip, 0.0, strips - 1));
}

void ShardedCrowd::Route(v1::SessionUpdate update, std::vector<v1::Tick>& ticks) {
  const size_t strip = StripOf(update);
  const auto [entry, is_new] = agents_.try_emplace(update.id(), Agent{strip, strip});
  Agent& agent = entry->second;

  const bool arrives = agent.next_shard != agent.shard;
  if (arrives) {
    ticks[std::exchange(agent.shard, agent.next_shard)].add_despawn(update.id());
    if (carry_state_) update.set_restore(std::move(agent.state));
    ++handovers_;
  }
  if (is_new || arrives) {
    v1::Spawn& spawn = *ticks[agent.shard].add_spawn();
    spawn.set_id(update.id());
    spawn.set_rig(kAgentRig);
  }
  agent.next_shard = strip;
  if (strip != agent.shard) *update.mutable_output() = output_with_state_;
  *ticks[agent.shard].add_updates() = std::move(update);
}

}  // namespace sinew::demo
