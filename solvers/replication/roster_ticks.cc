// What a roster takes from a tick, in the order that the engine applies it.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/sorted_map.h"
#include "solvers/format/seal.h"
#include "solvers/replication/roster.h"
#include "solvers/replication/rows.h"

namespace sinew::replication {
namespace {

void SetOutput(const v1::Output& output, Character& character) {
  character.has_whole_pose =
      output.bones() == v1::Output::MOVING || output.bones() == v1::Output::ALL;
  character.changed_only = output.changed_only();
}

}  // namespace

// The parts of a tick that its frame has errors about.
class Roster::Refusals {
 public:
  explicit Refusals(const v1::Frame& frame) {
    for (const v1::Problem& problem : frame.problems()) {
      if (problem.severity() != v1::Problem::SEVERITY_ERROR) continue;
      paths_[problem.session()].emplace_back(problem.path());
    }
  }

  // Whether an error about `session` is at or below `path`, other than below `spared`.
  bool Has(const Path& path, uint64_t session = 0, const Path* spared = nullptr) const {
    const auto found = paths_.find(session);
    if (found == paths_.end()) return false;
    const std::string wanted = path.ToString();
    return std::ranges::any_of(found->second, [&](std::string_view at) {
      return at.starts_with(wanted) && (spared == nullptr || !at.starts_with(spared->ToString()));
    });
  }

 private:
  absl::flat_hash_map<uint64_t, std::vector<std::string_view>> paths_;
};

absl::Status Roster::SetRig(const std::string& name, const v1::Rig& rig, const Path& path) {
  absl::StatusOr<Precision> precision = Precision::ForRig(name, rig, path, tolerance_, metre_);
  if (!precision.ok()) return precision.status();
  const std::string bytes = SortedBytes(precision->message());
  const auto same = std::ranges::find_if(skeletons_, [&](const Precision& old) {
    return old.message().rig() == name && SortedBytes(old.message()) == bytes;
  });
  skeleton_of_rig_[name] = static_cast<uint32_t>(same - skeletons_.begin());
  if (same != skeletons_.end()) {
    *same = *std::move(precision);  // Its sockets may differ.
  } else {
    skeletons_.push_back(*std::move(precision));
  }
  return absl::OkStatus();
}

void Roster::ReadTick(const v1::Tick& tick, const v1::Frame& frame) {
  const Refusals refusals(frame);
  const Path top;
  ForEachSorted(tick.rigs(), [&](const std::string& name, const v1::Rig& rig) {
    const Path path = top.Entry("rigs", name);
    if (!refusals.Has(path)) SetRig(name, rig, path).IgnoreError();
  });
  for (const uint64_t id : tick.despawn()) characters_.erase(id);
  for (const v1::Spawn& spawn : tick.spawn()) Spawn(spawn.id(), spawn.rig());
  for (const std::string& name : tick.remove_entities()) entities_.erase(name);
  for (const auto& [name, transform] : tick.entities()) {
    if (!refusals.Has(top.Entry("entities", name))) entities_[name] = TransformOf(transform);
  }
  for (int i = 0; i < tick.updates_size(); ++i) {
    const v1::SessionUpdate& update = tick.updates(i);
    const auto found = characters_.find(update.id());
    if (found == characters_.end() || refusals.Has(top.Item("updates", i), update.id())) continue;
    Update(update, found->second);
  }
  for (int i = 0; i < tick.blocks_size(); ++i) {
    ReadBlock(tick.blocks(i), top.Item("blocks", i), refusals);
  }

  for (auto& [id, character] : characters_) {
    if (character.root_entity.empty()) {
      character.world_root = character.root;
    } else if (const auto entity = entities_.find(character.root_entity);
               entity != entities_.end()) {
      character.world_root = Compose(entity->second, character.root);
    }
  }
}

void Roster::ReadBlock(const v1::Block& block, const Path& path, const Refusals& refusals) {
  const v1::Block::Entities& entities = block.entities();
  const Path entities_path = path.Field("entities");
  for (int i = 0; i < entities.names_size(); ++i) {
    const auto is_refused = [&](const char* column) {
      return refusals.Has(entities_path.Item(column, i));
    };
    if (std::ranges::any_of(std::array{"names", "positions", "rotations", "scales"}, is_refused))
      continue;
    entities_[entities.names(i)] =
        TransformInRow(entities.positions(), entities.rotations(), entities.scales(), i);
  }

  const bool is_refused = refusals.Has(path, 0, &entities_path);
  const bool has_roots = !block.root_positions().empty() || !block.root_rotations().empty() ||
                         !block.root_scales().empty();
  const v1::Block::Names& riding = block.root_entities();
  for (size_t row = 0; row < block.ids().size() / sizeof(uint64_t); ++row) {
    const uint64_t id = ItemOr(block.ids(), row, uint64_t{0});
    if (!block.spawn().empty()) Spawn(id, block.spawn());
    const auto found = characters_.find(id);
    if (is_refused || found == characters_.end() || refusals.Has(path, id)) continue;
    Character& character = found->second;
    Update(block.shared(), character);
    character.update_period = ItemOr(block.update_periods(), row, character.update_period);
    if (has_roots) {
      character.root =
          TransformInRow(block.root_positions(), block.root_rotations(), block.root_scales(), row);
    }
    const uint32_t entity = ItemOr(riding.indices(), row, UINT32_MAX);
    if (std::cmp_less(entity, riding.names_size())) {
      character.root_entity = riding.names(static_cast<int>(entity));
    }
  }
}

// A spawn that the engine refuses never has a result, so it does no harm here.
void Roster::Spawn(uint64_t id, const std::string& rig) {
  if (id == 0 || !skeleton_of_rig_.contains(rig)) return;
  Character& character = characters_[id];
  if (character.tick != 0 || character.spawned_at == tick_) return;
  character = {.spawned_at = tick_, .rig = rig};
  SetOutput(output_, character);
}

void Roster::Update(const v1::SessionUpdate& update, Character& character) {
  if (skeleton_of_rig_.contains(update.rig())) character.rig = update.rig();
  if (update.has_output()) {
    SetOutput(update.output(), character);
    character.is_left_out = update.output().bones() == v1::Output::NONE;
  }
  if (update.has_update_period()) character.update_period = update.update_period();
  if (update.has_root()) character.root = TransformOf(update.root());
  if (update.has_root_entity()) character.root_entity = update.root_entity();
  character.teleported |= update.teleport() || !update.restore().empty();
}

}  // namespace sinew::replication
