// A scene's rigs and sessions.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "solvers/scene/group.h"

namespace sinew {

// Where a session is now. It changes as others leave.
struct Place {
  Block& block() const { return group->BlockOf(index); }
  Lane lane() const { return group->LaneOf(index); }
  Session& session() const { return group->SessionAt(index); }

  Group* group;
  size_t index;
};

// A change that is refused reports why, and leaves everything as it was.
class Population {
 public:
  using Groups = std::map<std::string, std::unique_ptr<Group>>;

  Population(v1::Output scene_output, const Limits& limits, Problems& problems)
      : scene_output_(std::move(scene_output)), limits_(limits), problems_(problems) {}

  const Groups& groups() const { return groups_; }
  size_t size() const { return places_.size(); }
  // Whether sessions, their rigs or their outputs have changed since the last call.
  bool TakeChanged() { return std::exchange(changed_, false); }

  // Both report what they cannot find. A Place* lasts until the next spawn or despawn.
  Group* FindGroup(const std::string& rig, const Path& path) const;
  Place* FindSession(uint64_t id, const Path& path);

  // Null, in silence, if there is none.
  const Place* Find(uint64_t id) const;

  // Adds a rig, or replaces one and moves its sessions over.
  void SetRig(const std::string& name, std::shared_ptr<const Rig> rig, const Path& path);
  void Spawn(uint64_t id, Group& group, const Path& path);
  void Despawn(uint64_t id, const Path& path);
  bool Move(Place& place, Group& to, const Path& path);
  void SetOutput(const Place& place, const v1::Output& output);
  // A standing root is returned, so this changes the frame's shape too.
  void SetStanding(const Place& place, bool stands) {
    place.block().roots_stale = true;
    changed_ = changed_ || place.group->Stands(place.index) != stands;
    place.lane().Set(place.group->rig().schema.standing.wanted, stands ? 1 : 0);
  }

  // Set when a target names a session. While it is false, no tick looks for those that do.
  bool may_have_followers = false;

 private:
  // Accounts for `count` sessions that go from one rig to another, either of which may be null.
  bool Reserve(uint64_t count, const Rig* from, const Rig* to, const Path& path);
  void Vacate(const Place& place);

  v1::Output scene_output_;
  const Limits& limits_;
  Problems& problems_;
  Groups groups_;
  absl::flat_hash_map<uint64_t, Place> places_;
  uint64_t bytes_ = 0;
  bool changed_ = false;
};

}  // namespace sinew
