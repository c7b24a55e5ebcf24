#include "solvers/scene/group.h"

#include <utility>

namespace sinew {

Group::Group(std::string name, std::shared_ptr<const Rig> rig, const v1::Output& scene_output)
    : name_(std::move(name)), rig_(std::move(rig)), scene_plan_(PlanFor(scene_output)) {}

size_t Group::Add(uint64_t id) {
  const size_t index = size_++;
  if (index % kLanes == 0) blocks_.push_back(std::make_unique<Block>(rig_->schema.layout));
  Block& block = BlockOf(index);
  if (block.has_run) rig_->schema.layout.Reset(LaneOf(index));
  ++block.count;
  block.stale = kWholePose;
  block.roots_stale = true;
  SessionAt(index) = {id, scene_plan_};
  return index;
}

size_t Group::Adopt(const Group& from, size_t index) {
  if (migration_source_ != from.rig_) {
    migration_source_ = from.rig_;
    migration_.emplace(from.rig_->schema.layout, rig_->schema.layout);
  }
  const Session& session = from.SessionAt(index);
  const size_t adopted = Add(session.id);
  if (migration_) migration_->Carry(from.LaneOf(index), LaneOf(adopted));
  if (session.output != from.scene_plan_) {
    SessionAt(adopted).output = PlanFor(session.output->request);
  }
  return adopted;
}

void Group::Remove(size_t index) {
  const Layout& layout = rig_->schema.layout;
  const size_t last = --size_;
  if (index != last) {
    layout.Copy(LaneOf(last), LaneOf(index));
    SessionAt(index) = SessionAt(last);
    BlockOf(index).stale = kWholePose;
    BlockOf(index).roots_stale = true;
  }
  if (--BlockOf(last).count == 0) {
    blocks_.pop_back();
  } else {
    layout.Reset(LaneOf(last));
    SessionAt(last) = {};
  }
}

std::shared_ptr<const OutputPlan> Group::PlanFor(const v1::Output& output) {
  if (plans_.size() >= plans_before_sweep_) {
    absl::erase_if(plans_, [](const auto& entry) { return entry.second.expired(); });
    plans_before_sweep_ = 2 * plans_.size() + 64;
  }
  v1::Output known = output;
  known.DiscardUnknownFields();
  std::weak_ptr<const OutputPlan>& entry = plans_[known.SerializeAsString()];
  std::shared_ptr<const OutputPlan> plan = entry.lock();
  if (plan == nullptr) {
    plan = std::make_shared<const OutputPlan>(known, *rig_);
    entry = plan;
  }
  return plan;
}

}  // namespace sinew
