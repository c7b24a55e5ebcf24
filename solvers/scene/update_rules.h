// What readable updates and blocks share, so that the two forms have one meaning.
#pragma once

#include <span>
#include <string>

#include "sinew/v1/tick.pb.h"
#include "solvers/scene/population.h"

namespace sinew {

// The bones that a pose's arrays cover.
class BoneList {
 public:
  // An empty `listed` is every bone, in order. It must outlive this.
  BoneList(const google::protobuf::RepeatedField<uint32_t>& listed, const Skeleton& skeleton)
      : listed_(listed.data(), static_cast<size_t>(listed.size())), all_(skeleton.bone_count()) {}

  // Whether each is a bone, and is listed once.
  bool Check(const Path& pose, Problems& problems) const;

  size_t size() const { return listed_.empty() ? all_ : listed_.size(); }
  size_t operator[](size_t i) const { return listed_.empty() ? i : listed_[i]; }
  bool covers_all() const { return size() == all_; }

 private:
  std::span<const uint32_t> listed_;
  size_t all_;
};

// The parts of the input pose that an update gives.
struct PoseChange {
  uint32_t some = 0;  // For any bone.
  uint32_t all = 0;   // For every bone.
};

// Puts back the rest pose wherever `change` will not overwrite the last one.
void BeginPose(const Place& place, PoseChange change);

// A slot's `flags` and `anchor` columns.
struct SlotReference {
  uint32_t flags = 0;
  AnchorKey anchor;
};

// `target` is a Target or a Block.Targets.
template <typename Message>
SlotReference ReadSlotReference(const Message& target, bool has_rotation, const Limits& limits,
                                const Path& path, Problems& problems) {
  SlotReference slot = {kSlotFilled | (has_rotation ? kSlotHasRotation : 0)};
  if (target.space() == v1::Target::WORLD) {
    slot.flags |= kSlotInWorld;
  } else {
    CheckEnum(target.space(), v1::Target::Space_descriptor(), path.Field("space"), problems);
  }
  if (target.entity().empty()) return slot;

  CheckName(target.entity(), limits, path.Field("entity"), problems);
  if (target.space() == v1::Target::CHARACTER) {
    problems.Error(code::kConflict, path.Field("space"),
                   "a target on an entity is in that entity's frame; remove `space`");
  }
  return {slot.flags | kSlotAnchored, {NameHash(target.entity())}};
}

// Sets an entity, within the limits.
void SetEntity(const std::string& name, const Transformd& world, const Limits& limits,
               const Path& path, Problems& problems, Anchors& anchors);

}  // namespace sinew
