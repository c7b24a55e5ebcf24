// The sessions of one rig, packed into batches.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "solvers/scene/batch.h"
#include "solvers/scene/saving/session_codec.h"

namespace sinew {

// The sessions that update on the same ticks are a cohort, and share batches. Every batch of a
// cohort but the last is full, however sessions come and go.
class Group {
 public:
  Group(std::string name, std::shared_ptr<const Rig> rig, const v1::Output& scene_output);

  const std::string& name() const { return name_; }
  const Rig& rig() const { return *rig_; }
  const SessionCodec& codec() const { return codec_; }
  size_t size() const { return size_; }

  template <typename Visit>
  void ForEachBatch(const Visit& visit) const {
    for (const auto& [cadence, batches] : cohorts_) {
      for (const std::unique_ptr<Batch>& batch : batches) visit(*batch);
    }
  }

  // Gives a new session a lane.
  void Add(Session& session);
  // Copies a session of another group, which still has its old lane, and makes it this one's.
  void Adopt(Session& session);
  // Lets go of the rig that Adopt last copied from.
  void ForgetMigration();
  // Moves one of its sessions among those that update on every `period` ticks.
  void SetPeriod(Session& session, uint32_t period);
  // Frees a lane. The last session of the same cadence moves into the gap.
  void FreeLane(Batch& batch, size_t index);

  // Takes every batch away, and then gives it copies of those that it once had, in their order.
  // Their sessions are pointed at them.
  void ClearBatches();
  void AddCopy(const Batch& batch);

  // Sessions with equal outputs share one plan.
  std::shared_ptr<const OutputPlan> PlanFor(const v1::Output& output);
  const OutputPlan& scene_plan() const { return *scene_plan_; }
  bool IsScenePlan(const OutputPlan& plan) const { return &plan == scene_plan_.get(); }
  // Forgets the plans that nobody has.
  void SweepPlans();
  // Of the longest output that one of its sessions may have in place of the scene's, serialised.
  uint64_t own_output_bytes() const { return own_output_bytes_; }
  // Of its plans and its codec.
  uint64_t table_bytes() const { return plan_bytes_ + codec_.table_bytes(); }

  size_t tally = 0;  // For whoever is sorting sessions by group.

 private:
  struct KnownPlan {
    std::weak_ptr<const OutputPlan> plan;
    uint64_t bytes = 0;
  };

  // The lane is left as it was.
  void AssignLane(Session& session, Cadence cadence);
  Batch& AddBatch(Cadence cadence);
  void MoveColumns(Batch& from, size_t index, const Session& to) const;

  std::string name_;
  std::shared_ptr<const Rig> rig_;
  SessionCodec codec_;
  std::map<Cadence, std::vector<std::unique_ptr<Batch>>> cohorts_;
  std::vector<std::unique_ptr<Batch>> spares_;  // So that changes of level stop allocating.
  size_t size_ = 0;

  absl::flat_hash_map<std::string, KnownPlan> plans_;
  uint64_t plan_bytes_ = 0;
  uint64_t own_output_bytes_ = 0;
  size_t plans_before_sweep_ = 64;
  std::shared_ptr<const OutputPlan> scene_plan_;

  // Sessions tend to arrive many at a time from one rig.
  std::shared_ptr<const Rig> migration_source_;
  std::optional<Migration> migration_;
};

}  // namespace sinew
