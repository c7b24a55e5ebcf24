#include "solvers/scene/memory/tick_growth.h"

#include <algorithm>

#include "solvers/base/host.h"
#include "solvers/rig/shared_rig.h"
#include "solvers/scene/input/input_column.h"

namespace sinew {

// The sessions that an update is for: its own, or a block's.
class TickGrowth::SessionIds {
 public:
  explicit SessionIds(const v1::SessionUpdate& update) : id_(update.id()), size_(1) {}
  explicit SessionIds(const v1::Block& block)
      : ids_(block.ids()), size_(ids_.size() / sizeof(uint64_t)) {}

  size_t size() const { return size_; }
  uint64_t operator[](size_t row) const { return ids_.empty() ? id_ : ItemAt<uint64_t>(ids_, row); }

 private:
  uint64_t id_ = 0;
  std::string_view ids_;
  size_t size_;
};

TickGrowth::TickGrowth(const SceneParts& scene)
    : scene_(scene),
      limits_(scene.options.limits),
      population_(scene.population),
      tally_(scene.TallyWithoutGroups()),
      cohorts_(population_.periods().cohorts()) {}

absl::Status TickGrowth::AskFor(const Rigs& rigs, const v1::Ground& ground) {
  if (absl::Status compiled = AddRigs(rigs); !compiled.ok()) return compiled;
  AddGround(ground);
  grows_ = true;
  return Ask();
}

absl::Status TickGrowth::AskFor(const v1::Tick& tick) {
  if (absl::Status compiled = AddRigs(tick.rigs()); !compiled.ok()) return compiled;
  if (tick.has_ground()) AddGround(tick.ground());
  for (const v1::Spawn& spawn : tick.spawn()) AddSpawns(spawn.rig(), 1);
  for (const auto& [name, transform] : tick.entities()) AddEntity(name);
  for (const auto& [name, vector] : tick.vectors()) AddVector(name);
  for (const v1::SessionUpdate& update : tick.updates()) AddUpdate(update, SessionIds(update));
  for (const v1::Block& block : tick.blocks()) AddBlock(block);
  // These come last, when every rig that a session can end the tick in is known.
  for (const v1::SessionUpdate& update : tick.updates()) {
    if (update.has_output()) AddOutput(update.output(), SessionIds(update));
  }
  for (const v1::Block& block : tick.blocks()) {
    if (block.shared().has_output()) AddOutput(block.shared().output(), SessionIds(block));
  }
  const uint64_t hitbox_bytes = tick.rays().empty() ? 0 : TallyWithGroups().hitbox_bytes();
  if (const uint64_t scratch = scene_.ScratchBytes(tick, hitbox_bytes);
      scratch > scene_.scratch_bytes) {
    tally_.Add({scratch - scene_.scratch_bytes, scratch - scene_.scratch_bytes});
    grows_ = true;
  }
  return Ask();
}

absl::Status TickGrowth::AddRigs(const Rigs& rigs) {
  if (rigs.size() > limits_.rigs) return absl::OkStatus();
  for (const auto& [name, message] : rigs) {
    if (!Proceed(scene_.host)) return SceneStopped();
    Tally compiling = TallyWithGroups();
    compiling.Add({.held = BytesToCompile(message, limits_)});
    if (absl::Status room = scene_.host.Grow(compiling.Total(scene_.rewind.history()));
        !room.ok()) {
      return room;
    }
    Problems unheard(0);  // The tick reports them.
    std::shared_ptr<const Rig> rig = CompileOrShareRig(message, Path(), scene_.options, unheard);
    if (rig == nullptr) continue;
    grows_ = true;
    Destination& to = destinations_[name] = {
        std::make_shared<Group>(name, std::move(rig), population_.scene_output())};
    const auto old = population_.groups().find(name);
    if (old == population_.groups().end()) continue;
    // The old rig and its columns last until every session has been copied.
    tally_.AddGroup(*old->second, old->second->size(), cohorts_);
    to.sessions = old->second->size();
    old->second->ForEachBatch([&](const Batch& batch) {
      for (const size_t lane : batch.live()) CarryOutput(*batch.sessions[lane], *to.group);
    });
  }
  return absl::OkStatus();
}

void TickGrowth::AddGround(const v1::Ground& ground) {
  const auto add_each = [&](const auto& pieces) {
    if (std::cmp_greater(pieces.size(), limits_.ground_pieces)) return;
    for (const auto& piece : pieces) {
      if (TriangleCount(piece) > limits_.ground_triangles) continue;
      tally_.Add(FootprintOfPiece(piece, TriangleCount(piece)));
      tally_.AddPlatforms(piece.entity().empty() ? 0 : 1);
      grows_ = true;
    }
  };
  add_each(ground.planes());
  add_each(ground.meshes());
  add_each(ground.height_fields());
}

void TickGrowth::AddEntity(const std::string& name) {
  if (scene_.anchors.Find({NameHash(name)}) != nullptr) return;
  tally_.AddEntities(1, name.size());
  grows_ = true;
}

void TickGrowth::AddVector(const std::string& name) {
  if (scene_.anchors.FindVector(NameHash(name)) != nullptr) return;
  tally_.AddEntities(1, 0);
  grows_ = true;
}

void TickGrowth::AddBlock(const v1::Block& block) {
  const SessionIds rows(block);
  for (const std::string& name : block.entities().names()) AddEntity(name);
  if (!block.spawn().empty()) AddSpawns(block.spawn(), rows.size());
  if (block.has_shared()) AddUpdate(block.shared(), rows);
  const std::string_view periods = block.update_periods();
  for (size_t row = 0; row < periods.size() / sizeof(uint32_t); ++row) {
    AddPeriod(ItemAt<uint32_t>(periods, row));
  }
}

void TickGrowth::AddUpdate(const v1::SessionUpdate& update, const SessionIds& ids) {
  AddPeriod(update.update_period());
  if (!update.restore().empty()) {
    cohorts_ += limits_.update_period;  // It may bring any one period.
    grows_ = true;
  }
  if (!update.rig().empty()) AddMoves(update.rig(), ids);
}

void TickGrowth::AddSpawns(const std::string& rig, uint64_t count) {
  Destination* to = FindDestination(rig);
  if (to == nullptr) return;
  to->sessions += count;
  tally_.AddResults(count * to->group->scene_plan().frame_bytes);
  spawns_ = true;
}

void TickGrowth::AddMoves(const std::string& rig, const SessionIds& ids) {
  for (size_t row = 0; row < ids.size(); ++row) {
    // Its id may be that of a session which ends, and of another which is spawned.
    const Session* session = population_.Find(ids[row]);
    const bool may_be_new = spawns_ || session == nullptr;
    if (!may_be_new && session->group->name() == rig) continue;
    Destination* to = FindDestination(rig);
    if (to == nullptr) return;
    ++to->sessions;
    if (may_be_new) tally_.AddResults(to->group->scene_plan().frame_bytes);
    if (session != nullptr) CarryOutput(*session, *to->group);
  }
}

void TickGrowth::AddPeriod(uint32_t period) {
  if (period <= 1 || period > limits_.update_period || population_.periods().Has(period)) return;
  if (new_periods_.insert(period).second) cohorts_ += period;
  grows_ = true;
}

void TickGrowth::AddOutput(const v1::Output& output, const SessionIds& ids) {
  if (std::cmp_greater(output.world_size(), limits_.bones + limits_.sockets)) return;
  uint64_t elsewhere = 0;
  for (const auto& [name, to] : destinations_) {
    elsewhere = std::max(elsewhere, AddPlan(output, *to.group));
  }
  std::map<const Group*, uint64_t> at_home;
  const OutputPlan* unchanged = nullptr;
  for (size_t row = 0; row < ids.size(); ++row) {
    uint64_t bytes = elsewhere;
    const Session* session = population_.Find(ids[row]);
    if (session != nullptr && session->output.get() != unchanged) {
      if (session->output->Is(output)) {
        unchanged = session->output.get();
      } else {
        const auto [known, is_new] = at_home.try_emplace(session->group);
        if (is_new) known->second = AddPlan(output, *session->group);
        bytes = std::max(bytes, known->second);
      }
    }
    tally_.AddResults(bytes);
  }
}

TickGrowth::Destination* TickGrowth::FindDestination(const std::string& name) {
  if (const auto known = destinations_.find(name); known != destinations_.end()) {
    return &known->second;
  }
  const auto group = population_.groups().find(name);
  if (group == population_.groups().end()) return nullptr;
  grows_ = true;
  return &(destinations_[name] = {group->second, group->second->size()});
}

void TickGrowth::CarryOutput(const Session& session, const Group& to) {
  const auto [carried, is_new] = carried_.try_emplace({session.output.get(), &to});
  if (is_new) carried->second = AddPlan(session.output->request, to);
  tally_.AddResults(carried->second);
}

uint64_t TickGrowth::AddPlan(const v1::Output& output, const Group& group) {
  const OutputPlan plan(output, group.rig());
  longest_output_ = std::max<uint64_t>(longest_output_, plan.request_bytes.size());
  tally_.Add({.held = plan.bytes()});
  grows_ = true;
  return plan.frame_bytes;
}

Tally TickGrowth::TallyWithGroups() const {
  const uint64_t cohorts = std::min(cohorts_, std::max<uint64_t>(CohortsOfAllPeriods(limits_), 1));
  Tally tally = tally_;
  const auto add = [&](const Group& group, uint64_t sessions) {
    tally.AddGroup(group, sessions, cohorts);
    const uint64_t counted = group.own_output_bytes();
    tally.Add({.saved = sessions * (std::max(longest_output_, counted) - counted)});
  };
  for (const auto& [name, group] : population_.groups()) {
    if (!destinations_.contains(name)) add(*group, group->size());
  }
  for (const auto& [name, to] : destinations_)
    add(*to.group, std::min(to.sessions, limits_.sessions));
  return tally;
}

absl::Status TickGrowth::Ask() const {
  if (!grows_) return absl::OkStatus();
  return scene_.host.Grow(TallyWithGroups().Total(scene_.rewind.history()));
}

}  // namespace sinew
