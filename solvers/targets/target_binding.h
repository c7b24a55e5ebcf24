// How what a session gave becomes a solver's target: held through a fade, defaulted, modified, and
// taken into character space.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "solvers/targets/modifier_kernel.h"
#include "solvers/targets/slot.h"

namespace sinew {

using Modifier = std::variant<SpringModifier, SnapModifier, OffsetModifier, BlendModifier>;

// What a rig says of one slot.
struct SlotRules {
  template <typename Kind>
  bool Has() const {
    for (const Modifier& modifier : modifiers) {
      if (std::holds_alternative<Kind>(modifier)) return true;
    }
    return false;
  }

  std::variant<std::monostate, BoneFrame, AimerReader> when_empty;
  std::vector<Modifier> modifiers;
};

// What a set is doing, as far as its solvers' targets care.
struct SetActivity {
  LaneMask acting;      // The applied weight is above 0.
  LaneMask continuing;  // It was on the tick before, too.
  LaneMask fading_out;  // It is above the final weight.
};

// One solver's use of one slot.
class TargetBinding {
 public:
  struct Source {
    std::optional<SlotColumns> slot;  // Without one, the default is all there is.
    SlotRules rules;
    BonePath tip;  // What a blend starts from. Empty: the blend does nothing.
  };

  // `key` is the prefix of its columns' names.
  TargetBinding(std::string key, Source source, Layout& layout);

  const std::string& key() const { return key_; }
  Scratch<TargetRows> target() const { return target_; }

  // Makes it keep its last target when the slot empties while the set fades out.
  void HoldWhileFading(Layout& layout);

  void Resolve(BatchView& batch, const SetActivity& set) const;

 private:
  // A target of the tick before.
  struct Memory {
    static Memory Declare(Layout& layout, const std::string& key,
                          std::optional<Range> rotation = std::nullopt);

    Column<uint32_t> flags;
    Column<Vec3d> position;
    Column<Quatf> rotation;
  };

  struct SpringColumns {
    Memory last;
    Column<Vec3f> velocity;
    Column<Quatf> spin;
  };

  void FillAndHold(BatchView& batch, const SetActivity& set, const Memory& last,
                   TargetRows& target) const;
  void FillWithDefault(const BatchView& batch, TargetRows& target) const;
  void Modify(const Modifier& modifier, BatchView& batch, const SetActivity& set,
              TargetRows& target) const;
  static void RunSpring(const SpringModifier& spring, const SpringColumns& columns,
                        BatchView& batch, const SetActivity& set, TargetRows& target);

  std::string key_;
  Source source_;
  Scratch<TargetRows> target_;
  std::optional<Memory> last_;
  std::optional<SpringColumns> spring_;
};

}  // namespace sinew
