#include "solvers/scene/group.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace sinew {
namespace {

// Values are carried over by name, but a session that has sent no rotations must have none.
void RestBonesThatWereSockets(const Schema& schema, Lane session) {
  if ((session.Get(schema.posed) & kRotations) != 0) return;
  for (size_t bone = 0; bone < schema.skeleton.bone_count(); ++bone) {
    const Column<Quatf> rotation = schema.input.rotations[bone];
    session.Set(rotation, rotation.In(schema.layout.initial().data()).Get(0));
  }
}

}  // namespace

Group::Group(std::string name, std::shared_ptr<const Rig> rig, const v1::Output& scene_output)
    : name_(std::move(name)), rig_(std::move(rig)), codec_(rig_->schema) {
  scene_plan_ = PlanFor(scene_output);  // NOLINT(*-prefer-member-initializer): PlanFor reads it.
}

Batch& Group::AddBatch(Cadence cadence) {
  if (spares_.empty()) spares_.push_back(std::make_unique<Batch>(rig_->schema.layout));
  std::vector<std::unique_ptr<Batch>>& batches = cohorts_[cadence];
  assert((batches.empty() || batches.back()->count == kLanes) &&
         "every batch of a cohort but the last is full");
  Batch& batch = *batches.emplace_back(std::move(spares_.back()));
  spares_.pop_back();
  batch.cadence = cadence;
  return batch;
}

void Group::AssignLane(Session& session, Cadence cadence) {
  const std::vector<std::unique_ptr<Batch>>& batches = cohorts_[cadence];
  if (batches.empty() || batches.back()->count == kLanes) {
    // A spare from ClearBatches still holds its sessions.
    if (!spares_.empty() && spares_.back()->count > 0) *spares_.back() = Batch(rig_->schema.layout);
    AddBatch(cadence);
  }
  Batch& batch = *batches.back();
  session.group = this;
  session.batch = &batch;
  session.index = static_cast<uint32_t>(batch.count++);
  batch.sessions[session.index] = &session;
  batch.invalid -= LaneMask::Only(session.index);
  batch.roots_stale = true;
  ++size_;
}

void Group::Add(Session& session) {
  AssignLane(session, {});
  if (session.batch->has_run) rig_->schema.layout.Reset(session.lane());
  session.output = scene_plan_;
}

void Group::Adopt(Session& session) {
  const Group& from = *session.group;
  if (migration_source_ != from.rig_) {
    migration_source_ = from.rig_;
    migration_.emplace(from.rig_->schema.layout, rig_->schema.layout);
  }
  const Lane old_lane = session.lane();
  AssignLane(session, session.batch->cadence);
  if (migration_ && migration_->NeedsWide(old_lane))
    rig_->schema.layout.Widen(session.batch->memory);
  rig_->schema.layout.Reset(session.lane());
  if (migration_) migration_->Carry(old_lane, session.lane());
  RestBonesThatWereSockets(rig_->schema, session.lane());
  session.batch->stale = kWholePose;
  session.batch->cadence_stale = true;
  session.output =
      session.output == from.scene_plan_ ? scene_plan_ : PlanFor(session.output->request);
}

void Group::ForgetMigration() {
  migration_.reset();
  migration_source_.reset();
}

void Group::SetPeriod(Session& session, uint32_t period) {
  Batch& from = *session.batch;
  const size_t index = session.index;
  AssignLane(session, Cadence::Of(session.id, period));
  MoveColumns(from, index, session);
  FreeLane(from, index);
}

void Group::MoveColumns(Batch& from, size_t index, const Session& to) const {
  const Layout& layout = rig_->schema.layout;
  const Lane source = {from.memory.data(), index};
  Batch& batch = *to.batch;
  if (!Layout::IsWide(batch.memory.data()) && layout.UsesRare(source)) layout.Widen(batch.memory);
  layout.Copy(source, to.lane());
  // Only the old batch knows which bones of the output are not the input's.
  batch.stale |= from.stale | (from.turned.empty() ? 0 : kRotations) |
                 (from.shifted.empty() ? 0 : kTranslations) |
                 (from.rescaled.empty() && from.scaled == batch.scaled ? 0 : kScales);
  batch.roots_stale = true;
  batch.cadence_stale = batch.cadence_stale || from.cadence_stale;
  batch.invalid -= LaneMask::Only(to.index);
  if (from.invalid.Has(index)) batch.invalid |= LaneMask::Only(to.index);
}

void Group::FreeLane(Batch& batch, size_t index) {
  constexpr size_t kMostSpares = 16;
  std::vector<std::unique_ptr<Batch>>& batches = cohorts_[batch.cadence];
  Batch& tail = *batches.back();
  assert(index < batch.count && "only a lane that holds a session can be freed");
  assert((&batch == &tail || batch.count == kLanes) &&
         "every batch of a cohort but the last is full");
  const size_t last = --tail.count;
  if (&tail != &batch || index != last) {
    Session& moved = *tail.sessions[last];
    moved.batch = &batch;
    moved.index = static_cast<uint32_t>(index);
    batch.sessions[index] = &moved;
    MoveColumns(tail, last, moved);
  }
  rig_->schema.layout.Reset({tail.memory.data(), last});
  --size_;
  if (last > 0) return;
  if (spares_.size() < kMostSpares && spares_.size() * kLanes < size_) {
    spares_.push_back(std::move(batches.back()));
  }
  batches.pop_back();
  while (spares_.size() * kLanes >= size_ + kLanes) spares_.pop_back();
}

void Group::ClearBatches() {
  for (auto& [cadence, batches] : cohorts_) {
    for (; !batches.empty(); batches.pop_back()) {
      spares_.push_back(std::move(batches.back()));
    }
  }
  size_ = 0;
}

void Group::AddCopy(const Batch& batch) {
  Batch& copy = AddBatch(batch.cadence) = batch;
  for (const size_t lane : copy.live()) copy.sessions[lane]->batch = &copy;
  size_ += copy.count;
}

std::shared_ptr<const OutputPlan> Group::PlanFor(const v1::Output& output) {
  if (plans_.size() >= plans_before_sweep_) SweepPlans();
  v1::Output known = output;
  known.DiscardUnknownFields();
  KnownPlan& entry = plans_[known.SerializeAsString()];
  std::shared_ptr<const OutputPlan> plan = entry.plan.lock();
  if (plan == nullptr) {
    plan = std::make_shared<const OutputPlan>(known, *rig_);
    plan_bytes_ += plan->bytes() - entry.bytes;
    entry = {plan, plan->bytes()};
    if (scene_plan_ != nullptr) {
      own_output_bytes_ = std::max<uint64_t>(own_output_bytes_, plan->request_bytes.size());
    }
  }
  return plan;
}

void Group::SweepPlans() {
  absl::erase_if(plans_, [&](const auto& entry) {
    const bool unused = entry.second.plan.expired();
    if (unused) plan_bytes_ -= entry.second.bytes;
    return unused;
  });
  plans_before_sweep_ = 2 * plans_.size() + 64;
}

}  // namespace sinew
