// One character, as a custom processor or solver sees it during a tick.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sinew/engine/geometry.h"

namespace sinew {

namespace internal {
struct LaneView;
}  // namespace internal

// What CustomSetup turns names into. Each means something only to the stage that asked for it.
enum class BoneId : uint32_t {};
enum class SlotId : uint32_t {};
enum class ParameterId : uint32_t {};
enum class TagId : uint32_t {};

// In character space.
struct CustomTarget {
  Vec3d position;
  std::optional<Quatd> rotation;
};

// It lasts for one call. An id that the stage was not given throws std::out_of_range.
class Character {
 public:
  explicit Character(const internal::LaneView& view) : view_(view) {}

  // Seconds since the tick before.
  float dt() const;
  // Character space to world space.
  Transformd root() const;
  // The root's, in world units per second.
  float speed() const;
  float Parameter(ParameterId parameter) const;
  bool HasTag(TagId tag) const;

  // A bone or socket as solved so far: in character space, and in its parent's.
  Transformd Bone(BoneId bone) const;
  Transformd Local(BoneId bone) const;
  // Nothing while the slot is empty. A solver sees it with its default and modifiers, and a
  // processor as the session gave it.
  std::optional<CustomTarget> Target(SlotId slot) const;

  // In character space, and nothing without an aimer. The direction has length 1, or 0 if the
  // target is on the aimer's origin. The point is the target, or one far along the direction.
  std::optional<Vec3d> aim_direction() const;
  std::optional<Vec3d> aim_point() const;
  bool aimer_has_target() const;

  // Each name is empty for none.
  std::string_view state() const;
  std::string_view mode() const;
  std::string_view stance() const;
  int32_t profile() const;
  int32_t ability() const;

 protected:
  const internal::LaneView& view() const { return view_; }

 private:
  const internal::LaneView& view_;
};

}  // namespace sinew
