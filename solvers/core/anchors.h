// The frames in a scene that targets can follow.
#pragma once

#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "solvers/math/geometry.h"

namespace sinew {

// A hash stands for the name, so that a column can refer to an entity that does not exist yet, and
// means the same in any scene.
struct AnchorKey {
  using Scalar = uint64_t;

  uint64_t name = 0;

  bool operator==(const AnchorKey&) const = default;

  template <typename State>
  friend State AbslHashValue(State state, const AnchorKey& key) {
    return State::combine(std::move(state), key.name);
  }
};

// In world space. They do not change while blocks are being solved.
class Anchors {
 public:
  // Null if it does not exist.
  const Transformd* Find(const AnchorKey& key) const {
    const auto entry = entities_.find(key);
    return entry == entities_.end() ? nullptr : &entry->second;
  }

  void SetEntity(const AnchorKey& key, const Transformd& world) { entities_[key] = world; }
  bool RemoveEntity(const AnchorKey& key) { return entities_.erase(key) > 0; }
  size_t entity_count() const { return entities_.size(); }

 private:
  absl::flat_hash_map<AnchorKey, Transformd> entities_;
};

}  // namespace sinew
