#include "sinew/engine/character.h"

#include "solvers/targets/frames.h"

namespace sinew {

void CustomInputs::ForEach(BlockView& block, LaneMask lanes,
                           absl::FunctionRef<void(const Character&, size_t lane)> body) const {
  if (lanes.none()) return;
  for (const Slot& slot : slots) {
    if (!slot.as_given) continue;
    slot.as_given->Read(block, block[slot.target]);
    ToCharacterSpace(block.root, block[slot.target]);
  }
  AimRows aim;
  aimer.Read(block, aim);
  ToCharacterSpace(block.root, aim.point);

  for (const size_t lane : lanes) {
    try {
      body(Character(*this, block, aim, lane), lane);
    } catch (...) {
      block.invalid |= LaneMask::Only(lane);
    }
  }
}

void CustomInputs::Show(const BlockView& block, size_t lane,
                        absl::FunctionRef<void(const Character&)> body) const {
  BlockView copy = block;
  ForEach(copy, LaneMask::Only(lane), [&](const Character& character, size_t) { body(character); });
}

float Character::Parameter(ParameterId parameter) const {
  return block_[inputs_.parameters.at(static_cast<size_t>(parameter))].Get(lane_);
}

bool Character::HasTag(TagId tag) const {
  return block_[inputs_.tags.at(static_cast<size_t>(tag))].Get(lane_) != 0;
}

Transformd Character::Bone(BoneId bone) const {
  return InCharacter(inputs_.schema->skeleton, block_.pose, IndexOf(bone), lane_);
}

Transformd Character::Local(BoneId bone) const {
  return LocalTransform(block_.pose, IndexOf(bone), lane_);
}

std::optional<CustomTarget> Character::Target(SlotId slot) const {
  const TargetRows& rows = block_[inputs_.slots.at(static_cast<size_t>(slot)).target];
  if (!rows.is.filled.Has(lane_)) return std::nullopt;
  CustomTarget target = {rows.position.Get(lane_).As<double>()};
  if (rows.is.has_rotation.Has(lane_)) target.rotation = rows.rotation.Get(lane_).As<double>();
  return target;
}

std::optional<Vec3d> Character::aim_direction() const {
  if (!aim_.point.is.filled.Has(lane_)) return std::nullopt;
  Transformd axes = root();
  axes.translation = {};
  return Normalized(Relative(axes, {aim_.direction.Get(lane_).As<double>()}).translation);
}

std::optional<Vec3d> Character::aim_point() const {
  if (!aim_.point.is.filled.Has(lane_)) return std::nullopt;
  return aim_.point.position.Get(lane_).As<double>();
}

bool Character::aimer_has_target() const { return aim_.has_target.Has(lane_); }

std::string_view Character::state() const {
  return NameIn(inputs_.schema->controller.state, inputs_.schema->controller_names.states);
}

std::string_view Character::mode() const {
  return NameIn(inputs_.schema->controller.mode, inputs_.schema->controller_names.modes);
}

std::string_view Character::stance() const {
  return NameIn(inputs_.schema->controller.stance, inputs_.schema->controller_names.stances);
}

std::string_view Character::NameIn(Column<NameBits> column, const NameTable& names) const {
  const std::optional<size_t> number = block_[column].Get(lane_).First();
  return number ? std::string_view(names[*number]) : std::string_view();
}

}  // namespace sinew
