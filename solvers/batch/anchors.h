// The frames and directions in a scene that sessions can follow.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "sinew/engine/geometry.h"

namespace sinew {

// A hash stands for the name, so that a column can refer to something that does not exist yet, and
// means the same in any scene.
struct AnchorKey {
  uint64_t name = 0;     // Of an entity, or of the session's bone or socket. 0: its root.
  uint64_t session = 0;  // 0 for an entity.

  bool operator==(const AnchorKey&) const = default;

  template <typename State>
  friend State AbslHashValue(State state, const AnchorKey& key) {
    return State::combine(std::move(state), key.name, key.session);
  }
};

// In world space. They do not change while batches are being solved.
class Anchors {
 public:
  // Both are null if it does not exist.
  const Transformd* Find(const AnchorKey& key) const {
    return FindIn(key.session == 0 ? entities_ : session_points_, key);
  }
  const Vec3d* FindVector(uint64_t name) const { return FindIn(vectors_, name); }

  void SetEntity(const AnchorKey& key, const std::string& name, const Transformd& world) {
    if (!entities_.insert_or_assign(key, world).second) return;
    entity_names_[key] = name;
    name_bytes_ += name.size();
  }
  bool RemoveEntity(const AnchorKey& key) {
    if (const auto name = entity_names_.extract(key)) name_bytes_ -= name.mapped().size();
    return entities_.erase(key) > 0;
  }
  const std::string* FindEntityName(const AnchorKey& key) const {
    return FindIn(entity_names_, key);
  }
  size_t entity_count() const { return entities_.size(); }
  size_t name_bytes() const { return name_bytes_; }  // Of all the entities.

  void SetVector(uint64_t name, const Vec3d& direction) { vectors_[name] = direction; }
  size_t vector_count() const { return vectors_.size(); }

  void SetSessionPoint(const AnchorKey& key, const Transformd& world) {
    session_points_[key] = world;
    leaders_.insert(key.session);
  }
  // Some target follows the session.
  bool Leads(uint64_t session) const { return leaders_.contains(session); }
  // Unlike clear(), this keeps the memory for the next tick.
  void ForgetSessionPoints() {
    session_points_.erase(session_points_.begin(), session_points_.end());
    leaders_.erase(leaders_.begin(), leaders_.end());
  }

  // Each is in no order.
  const auto& entities() const { return entities_; }
  const auto& session_points() const { return session_points_; }
  const auto& vectors() const { return vectors_; }

 private:
  template <typename Key, typename Value>
  static const Value* FindIn(const absl::flat_hash_map<Key, Value>& map, const Key& key) {
    const auto entry = map.find(key);
    return entry == map.end() ? nullptr : &entry->second;
  }

  absl::flat_hash_map<AnchorKey, Transformd> entities_;
  absl::flat_hash_map<AnchorKey, std::string> entity_names_;
  absl::flat_hash_map<AnchorKey, Transformd> session_points_;
  absl::flat_hash_set<uint64_t> leaders_;
  absl::flat_hash_map<uint64_t, Vec3d> vectors_;
  size_t name_bytes_ = 0;
};

}  // namespace sinew
