// One character, as a custom processor or solver sees it during a tick.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "solvers/core/schema.h"

namespace sinew {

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

class Character;

// For the engine: what one custom stage asked for when it compiled.
struct CustomInputs {
  struct Slot {
    Scratch<TargetRows> target;
    std::optional<SlotColumns> as_given;  // Set if no TargetBinding fills `target`.
  };

  // Calls `body` for each of `lanes`. An exception makes that lane's solve invalid.
  void ForEach(BlockView& block, LaneMask lanes,
               absl::FunctionRef<void(const Character&, size_t lane)> body) const;
  // Calls `body` for one lane after the tick, when an exception can no longer undo anything.
  void Show(const BlockView& block, size_t lane,
            absl::FunctionRef<void(const Character&)> body) const;

  const Schema* schema = nullptr;
  AimerReader aimer;
  Column<float> speed;
  std::vector<BoneIndex> bones;
  std::vector<Slot> slots;
  std::vector<Column<float>> parameters;
  std::vector<Column<uint32_t>> tags;
};

// It lasts for one call. An id that the stage was not given throws std::out_of_range.
class Character {
 public:
  Character(const CustomInputs& inputs, const BlockView& block, const AimRows& aim, size_t lane)
      : inputs_(inputs), block_(block), aim_(aim), lane_(lane) {}

  // Seconds since the tick before.
  float dt() const { return block_.dt.Get(lane_); }
  // Character space to world space.
  Transformd root() const { return block_.root.Get(lane_); }
  // The root's, in world units per second.
  float speed() const { return block_[inputs_.speed].Get(lane_); }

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
  int32_t profile() const { return block_[inputs_.schema->controller.profile].Get(lane_); }
  int32_t ability() const { return block_[inputs_.schema->controller.ability].Get(lane_); }

 protected:
  BoneIndex IndexOf(BoneId bone) const { return inputs_.bones.at(static_cast<size_t>(bone)); }
  const BlockView& block() const { return block_; }
  size_t lane() const { return lane_; }

 private:
  std::string_view NameIn(Column<NameBits> column, const NameTable& names) const;

  const CustomInputs& inputs_;
  const BlockView& block_;
  const AimRows& aim_;
  size_t lane_;
};

}  // namespace sinew
