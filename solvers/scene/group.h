// The sessions of one rig, packed into blocks.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "solvers/scene/output_plan.h"

namespace sinew {

struct ResultColumns;

// Where in the frame a session's result goes. Either pointer may be null.
struct ResultPlace {
  v1::SessionResult* readable = nullptr;
  const ResultColumns* columns = nullptr;
  size_t row = 0;
};

// What a session has besides its columns.
struct Session {
  uint64_t id = 0;
  std::shared_ptr<const OutputPlan> output;
  ResultPlace result;
};

struct Block {
  explicit Block(const Layout& layout) : memory(layout.initial()) {}

  std::vector<CacheLine> memory;
  std::array<Session, kLanes> sessions;
  size_t count = 0;  // Sessions fill the first lanes.
  // The parts of the input pose that the output columns have not caught up with.
  uint32_t stale = kWholePose;
  // The same for the world roots.
  bool roots_stale = true;
  std::vector<uint8_t> scaled;  // See PoseView.

  // Stages write to empty lanes too, so once it has run they are no longer as new.
  bool has_run = false;

  // Of the last tick.
  BonePath turned;
  BonePath shifted;
  BonePath rescaled;
  LaneMask invalid;
  uint32_t sets_skipped = 0;
};

// Every block but the last is full, however sessions come and go.
class Group {
 public:
  Group(std::string name, std::shared_ptr<const Rig> rig, const v1::Output& scene_output);

  const std::string& name() const { return name_; }
  const Rig& rig() const { return *rig_; }
  const std::shared_ptr<const Rig>& shared_rig() const { return rig_; }
  const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }
  size_t size() const { return size_; }

  Block& BlockOf(size_t index) const { return *blocks_[index / kLanes]; }
  Lane LaneOf(size_t index) const { return {BlockOf(index).memory.data(), index % kLanes}; }
  Session& SessionAt(size_t index) const { return BlockOf(index).sessions[index % kLanes]; }

  bool Stands(size_t index) const { return LaneOf(index).Get(rig_->schema.standing.wanted) != 0; }

  // Appends a new session, and returns its index.
  size_t Add(uint64_t id);
  // The same, with all that session `index` of `from` has.
  size_t Adopt(const Group& from, size_t index);
  // The last session moves into the gap.
  void Remove(size_t index);

  // Sessions with equal outputs share one plan.
  std::shared_ptr<const OutputPlan> PlanFor(const v1::Output& output);

 private:
  std::string name_;
  std::shared_ptr<const Rig> rig_;
  std::vector<std::unique_ptr<Block>> blocks_;
  size_t size_ = 0;

  absl::flat_hash_map<std::string, std::weak_ptr<const OutputPlan>> plans_;
  size_t plans_before_sweep_ = 64;
  std::shared_ptr<const OutputPlan> scene_plan_;

  // Sessions tend to arrive many at a time from one rig.
  std::shared_ptr<const Rig> migration_source_;
  std::optional<Migration> migration_;
};

}  // namespace sinew
