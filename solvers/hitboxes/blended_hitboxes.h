// One session's hitboxes at one time, which may lie between two ticks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sinew/v1/hitboxes.pb.h"
#include "solvers/ground/ray.h"
#include "solvers/hitboxes/hitbox_kernel.h"

namespace sinew {

// What a rig's placed numbers mean. A history keeps it after the rig has gone.
class HitboxList {
 public:
  struct Entry {
    std::string name;
    std::string bone;
    HitboxKind kind;

    bool operator==(const Entry&) const = default;
  };

  static constexpr uint64_t kEntryBytes = 384;  // Of `bytes`, besides its names.

  void Add(Entry entry);

  const std::vector<Entry>& entries() const { return entries_; }
  size_t number_count() const { return number_count_; }
  // About what it takes in memory, or in a result. It is the same on every machine.
  uint64_t bytes() const { return bytes_; }

  bool operator==(const HitboxList&) const = default;

 private:
  std::vector<Entry> entries_;
  size_t number_count_ = 0;
  uint64_t bytes_ = 0;
};

struct HitboxHit {
  RayHit hit;  // See sweep.h.
  size_t hitbox;
};

// Hitboxes part of the way from one tick to the next. Points and sizes are interpolated linearly,
// so limbs stay joined, and boxes turn along the shortest arc.
struct BlendedHitboxes {
  // Of hitboxes at the same distance, the first. One that is scaled flat is never hit.
  std::optional<HitboxHit> Sweep(const Ray& ray, double radius) const;
  // Overwrites `out`, in world space.
  void Describe(google::protobuf::RepeatedPtrField<v1::Hitbox>& out) const;

  const HitboxList* list;
  const float* from;
  const float* to;
  double fraction = 0;
  // The root is at their sum. Kept apart, they are as exact far from the origin as at it.
  Vec3d root;
  Vec3d moved;
};

// Normalised linear interpolation (nlerp), along the shortest arc.
Quatd BlendRotations(const Quatd& from, const Quatd& to, double fraction);

// Makes `messages` so many, and keeps those that it can, to be overwritten.
template <typename Message>
void ResizeMessages(google::protobuf::RepeatedPtrField<Message>& messages, size_t count) {
  const auto size = static_cast<int>(count);
  if (messages.size() > size) messages.DeleteSubrange(size, messages.size() - size);
  while (messages.size() < size) messages.Add();
}

}  // namespace sinew
