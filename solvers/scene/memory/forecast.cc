#include "solvers/scene/memory/forecast.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "sinew/v1/saved_scene.pb.h"
#include "solvers/scene/input/input_column.h"

namespace sinew {
namespace {

// The sessions that an update is for: its own, or a block's.
class SessionIds {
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

// It allocates only for a tick that has a rig, a spawn, a move, an output or a new period.
class Forecast {
 public:
  explicit Forecast(const MemorySources& scene)
      : scene_(scene),
        limits_(scene.limits),
        population_(scene.population),
        census_(Census::WithoutCrowds(scene)),
        entities_(scene.anchors.entity_count()),
        cohorts_(population_.periods().cohorts()) {}

  void AddTick(const v1::Tick& tick) {
    if (!tick.rigs().empty()) AddRigs(tick.rigs());
    if (tick.has_ground()) AddGround(tick.ground());
    for (const v1::Spawn& spawn : tick.spawn()) AddSpawns(spawn.rig(), 1);
    for (const auto& [name, transform] : tick.entities()) AddEntity(name);
    for (const auto& [name, vector] : tick.vectors()) {
      if (scene_.anchors.FindVector(NameHash(name)) == nullptr) ++census_.vectors;
    }
    for (const v1::SessionUpdate& update : tick.updates()) AddUpdate(update, SessionIds(update));
    for (const v1::Block& block : tick.blocks()) AddBlock(block);
    if (sets_outputs_) AddOutputs(tick);
    census_.peaks.Include(tick, limits_);
    records_tick_ = scene_.history.past_ticks() > 0 || !tick.rays().empty();
  }

  void AddDescription(const v1::Scene& description) {
    AddRigs(description.rigs());
    AddGround(description.ground());
  }

  void AddContents(const v1::SavedScene& saved) {
    for (const v1::Ground& piece : saved.ground()) AddGround(piece);
    for (const v1::SavedScene::Anchor& entity : saved.entities()) AddEntity(entity.name());
    census_.vectors += static_cast<uint64_t>(saved.vectors_size());
    for (const v1::SavedScene::Session& session : saved.sessions()) {
      const Destination* to = AddSpawns(session.rig(), 1);
      if (to == nullptr || !session.has_output()) continue;
      census_.result_bytes += MostResultBytes(session.output(), to->size);
      census_.bytes += to->size.PlanBytes(session.output());
    }
    cohorts_ = CohortsOfAllPeriods(limits_);  // Only a compiled rig can read a session's period.
    AddHistory(saved.history());
  }

  uint64_t Total() {
    const uint64_t cohorts =
        std::min(cohorts_, std::max<uint64_t>(CohortsOfAllPeriods(limits_), 1));
    for (const auto& [name, group] : population_.groups()) {
      census_.bytes += group->plan_bytes();
      if (!destinations_.contains(name))
        census_.AddCrowd(group->rig_size(), group->size(), cohorts);
    }
    for (const auto& [name, to] : destinations_) {
      census_.AddCrowd(to.size, std::min(to.sessions, limits_.sessions), cohorts);
    }
    census_.peaks.entities = std::max(census_.peaks.entities, entities_);
    if (records_tick_) {
      const uint64_t dropped = scene_.history.bytes_to_evict();
      census_.history_bytes += std::max(census_.record_bytes, dropped) - dropped;
    }
    return census_.Total(limits_);
  }

 private:
  // A rig that sessions may come to.
  struct Destination {
    RigSize size;
    uint64_t sessions = 0;
    uint64_t spawn_result_bytes = 0;
  };

  void Widen(Destination& destination, const RigSize& size) {
    destination.size.Cover(size);
    destination.spawn_result_bytes = MostResultBytes(population_.scene_output(), destination.size);
    widest_.Cover(size);
  }

  // Null if there is no such rig.
  Destination* FindDestination(const std::string& name) {
    if (const auto known = destinations_.find(name); known != destinations_.end()) {
      return &known->second;
    }
    const auto group = population_.groups().find(name);
    if (group == population_.groups().end()) return nullptr;
    Destination& destination = destinations_[name];
    destination.sessions = group->second->size();
    Widen(destination, group->second->rig_size());
    return &destination;
  }

  void AddRigs(const google::protobuf::Map<std::string, v1::Rig>& rigs) {
    if (rigs.size() > limits_.rigs) return;
    for (const auto& [name, rig] : rigs) {
      const bool replaces = FindDestination(name) != nullptr;
      Destination& destination = destinations_[name];
      Widen(destination, RigSize::Foresee(rig, limits_));
      census_.bytes += destination.size.PlanBytes(population_.scene_output());
      if (!replaces) continue;
      // The old rig and its columns last until every session has been copied.
      const Group& old = *population_.groups().at(name);
      census_.bytes += old.rig_size().compiled_bytes() +
                       MostLanes(old.size(), cohorts_) * old.rig_size().session_bytes;
      old.ForEachBatch([&](const Batch& batch) {
        for (const size_t lane : batch.live()) CarryOutput(*batch.sessions[lane], destination);
      });
    }
  }

  void AddGround(const v1::Ground& ground) {
    const auto add_each = [&](const auto& pieces) {
      if (std::cmp_greater(pieces.size(), limits_.ground_pieces)) return;
      for (const auto& piece : pieces) {
        if (TriangleCount(piece) > limits_.ground_triangles) continue;
        census_.bytes += BytesOfPiece(piece, TriangleCount(piece));
        census_.record_bytes += piece.entity().empty() ? 0 : History::kPlatformBytes;
      }
    };
    add_each(ground.planes());
    add_each(ground.meshes());
    add_each(ground.height_fields());
  }

  const Destination* AddSpawns(const std::string& rig, uint64_t count) {
    Destination* destination = FindDestination(rig);
    if (destination == nullptr) return nullptr;
    destination->sessions += count;
    census_.sessions_made += count;
    census_.result_bytes += count * destination->spawn_result_bytes;
    return destination;
  }

  void AddEntity(const std::string& name) {
    if (scene_.anchors.Find({NameHash(name)}) != nullptr) return;
    ++entities_;
    census_.bytes += name.size();
  }

  void AddPeriod(uint32_t period) {
    if (period <= 1 || period > limits_.update_period || population_.periods().Has(period)) return;
    if (new_periods_.insert(period).second) cohorts_ += period;
  }

  void AddBlock(const v1::Block& block) {
    const SessionIds rows(block);
    for (const std::string& name : block.entities().names()) AddEntity(name);
    if (!block.spawn().empty()) AddSpawns(block.spawn(), rows.size());
    if (block.has_shared()) AddUpdate(block.shared(), rows);
    const std::string_view periods = block.update_periods();
    for (size_t row = 0; row < periods.size() / sizeof(uint32_t); ++row) {
      AddPeriod(ItemAt<uint32_t>(periods, row));
    }
  }

  void AddUpdate(const v1::SessionUpdate& update, const SessionIds& ids) {
    sets_outputs_ = sets_outputs_ || update.has_output();
    AddPeriod(update.update_period());
    if (!update.restore().empty()) cohorts_ += limits_.update_period;  // It may bring any one.
    if (!update.rig().empty()) AddMoves(update.rig(), ids);
  }

  void AddMoves(const std::string& rig, const SessionIds& ids) {
    for (size_t row = 0; row < ids.size(); ++row) {
      // Its id may be that of a session which ends, and of another which is spawned.
      const Session* session = population_.Find(ids[row]);
      const bool may_be_new =
          census_.sessions_made > population_.sessions_made() || session == nullptr;
      if (!may_be_new && session->group->name() == rig) continue;
      Destination* destination = FindDestination(rig);
      if (destination == nullptr) return;
      ++destination->sessions;
      if (may_be_new) census_.result_bytes += destination->spawn_result_bytes;
      if (session != nullptr) CarryOutput(*session, *destination);
    }
  }

  void CarryOutput(const Session& session, const Destination& to) {
    const auto [carried, is_new] = carried_.try_emplace({session.output.get(), &to});
    if (is_new) {
      carried->second = MostResultBytes(session.output->request, to.size);
      census_.bytes += to.size.PlanBytes(session.output->request);
    }
    census_.result_bytes += carried->second;
  }

  // These come last, when every rig that a session can end the tick in is known.
  void AddOutputs(const v1::Tick& tick) {
    for (const v1::SessionUpdate& update : tick.updates()) {
      if (update.has_output()) AddOutput(update.output(), SessionIds(update));
    }
    for (const v1::Block& block : tick.blocks()) {
      if (block.shared().has_output()) AddOutput(block.shared().output(), SessionIds(block));
    }
  }

  void AddOutput(const v1::Output& output, const SessionIds& ids) {
    RigSize widest = widest_;
    uint64_t changed = 0;
    absl::flat_hash_map<const OutputPlan*, bool> changes;  // Each plan is of one rig.
    for (size_t row = 0; row < ids.size(); ++row) {
      const Session* session = population_.Find(ids[row]);
      if (session == nullptr) {
        changed += destinations_.empty() ? 0 : 1;
        continue;
      }
      const auto [plan, is_new] = changes.try_emplace(session->output.get());
      if (is_new) {
        plan->second = !destinations_.empty() || !session->output->Is(output);
        if (plan->second) widest.Cover(session->group->rig_size());
      }
      changed += plan->second ? 1 : 0;
    }
    if (changed == 0) return;
    const uint64_t plans =
        std::min<uint64_t>(changed, population_.groups().size() + destinations_.size());
    census_.result_bytes += changed * MostResultBytes(output, widest);
    census_.bytes += plans * widest.PlanBytes(output);
  }

  void AddHistory(const v1::SavedHistory& history) {
    std::vector<uint64_t> list_bytes;
    for (const v1::SavedHistory::List& list : history.lists()) {
      uint64_t& bytes = list_bytes.emplace_back();
      for (const v1::Hitbox& hitbox : list.hitboxes()) {
        bytes += HitboxList::kEntryBytes + hitbox.name().size() + hitbox.bone().size();
      }
    }
    for (const v1::SavedHistory::Record& record : history.records()) {
      census_.history_bytes +=
          History::BytesOf({.bodies = static_cast<size_t>(record.ids_size()),
                            .numbers = static_cast<size_t>(record.numbers_size()),
                            .platforms = static_cast<size_t>(record.platforms_size())});
      for (const uint32_t list : record.lists()) {
        census_.history_bytes += list < list_bytes.size() ? list_bytes[list] : 0;
      }
    }
  }

  const MemorySources& scene_;
  const Limits& limits_;
  const Population& population_;
  Census census_;
  uint64_t entities_;
  uint64_t cohorts_;
  bool sets_outputs_ = false;
  bool records_tick_ = false;
  RigSize widest_;  // Covers every destination.
  std::map<std::string_view, Destination> destinations_;
  std::set<uint32_t> new_periods_;
  std::map<std::pair<const OutputPlan*, const Destination*>, uint64_t> carried_;
};

uint64_t MostBytesOfNew(const v1::Scene& description, const v1::SavedScene* saved,
                        const Limits& limits) {
  Problems unheard(0);
  const Population population(description.output(), {}, limits, unheard);
  const Anchors anchors;
  const Ground ground(anchors, limits, {}, 1);
  const History history(0, 0);
  const Peaks peaks;
  const MemorySources empty = {population, anchors, ground, history, peaks, limits};
  Forecast forecast(empty);
  forecast.AddDescription(description);
  if (saved != nullptr) forecast.AddContents(*saved);
  return forecast.Total();
}

}  // namespace

uint64_t MostBytesAfter(const v1::Tick& tick, const MemorySources& scene) {
  Forecast forecast(scene);
  forecast.AddTick(tick);
  return forecast.Total();
}

uint64_t MostBytesOfCreated(const v1::Scene& description, const Limits& limits) {
  return MostBytesOfNew(description, nullptr, limits);
}

uint64_t MostBytesOfRestored(const v1::SavedScene& saved, const Limits& limits) {
  return MostBytesOfNew(saved.scene(), &saved, limits);
}

}  // namespace sinew
