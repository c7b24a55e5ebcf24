#include "sinew/engine/character.h"

#include "solvers/custom/lane_view.h"
#include "solvers/targets/frames.h"

namespace sinew {

namespace internal {

void CustomInputs::ForEach(BatchView& batch, LaneMask lanes, Call call) const {
  if (lanes.none()) return;
  for (const Slot& slot : slots) {
    if (!slot.as_given) continue;
    slot.as_given->Read(batch, batch[slot.target]);
    ToCharacterSpace(batch.root, batch[slot.target]);
  }
  AimRows aim;
  aimer.Read(batch, aim);
  ToCharacterSpace(batch.root, aim.point);

  for (const size_t lane : lanes) {
    StateWords words;
    for (size_t i = 0; i < state_words; ++i) words[i] = batch[state[i]].Get(lane);
    try {
      call({*this, batch, aim, lane}, words);
      for (size_t i = 0; i < state_words; ++i) batch[state[i]].Set(lane, words[i]);
    } catch (...) {
      batch.invalid |= LaneMask::Only(lane);
    }
  }
}

void CustomInputs::Show(const BatchView& batch, size_t lane, Call call) const {
  BatchView copy = batch;
  ForEach(copy, LaneMask::Only(lane), call);
}

}  // namespace internal
namespace {

std::string_view NameIn(const internal::LaneView& view, Column<NameBits> column,
                        const NameTable& names) {
  const std::optional<size_t> number = view.Get(column).First();
  return number ? std::string_view(names[*number]) : std::string_view();
}

}  // namespace

float Character::dt() const { return view_.batch.dt.Get(view_.lane); }
Transformd Character::root() const { return view_.batch.root.Get(view_.lane); }
float Character::speed() const { return view_.Get(view_.inputs.speed); }

float Character::Parameter(ParameterId parameter) const {
  return view_.Get(view_.inputs.parameters.at(static_cast<size_t>(parameter)));
}

bool Character::HasTag(TagId tag) const {
  return view_.Get(view_.inputs.tags.at(static_cast<size_t>(tag))) != 0;
}

Transformd Character::Bone(BoneId bone) const {
  return InCharacter(view_.inputs.schema->skeleton, view_.batch.pose, view_.IndexOf(bone),
                     view_.lane);
}

Transformd Character::Local(BoneId bone) const {
  return LocalTransform(view_.batch.pose, view_.IndexOf(bone), view_.lane);
}

std::optional<CustomTarget> Character::Target(SlotId slot) const {
  const TargetRows& rows = view_.batch[view_.inputs.slots.at(static_cast<size_t>(slot)).target];
  if (!rows.is.filled.Has(view_.lane)) return std::nullopt;
  CustomTarget target = {rows.position.Get(view_.lane).As<double>()};
  if (rows.is.has_rotation.Has(view_.lane))
    target.rotation = rows.rotation.Get(view_.lane).As<double>();
  return target;
}

std::optional<Vec3d> Character::aim_direction() const {
  if (!view_.aim.point.is.filled.Has(view_.lane)) return std::nullopt;
  Transformd axes = root();
  axes.translation = {};
  return Normalized(Relative(axes, {view_.aim.direction.Get(view_.lane).As<double>()}).translation);
}

std::optional<Vec3d> Character::aim_point() const {
  if (!view_.aim.point.is.filled.Has(view_.lane)) return std::nullopt;
  return view_.aim.point.position.Get(view_.lane).As<double>();
}

bool Character::aimer_has_target() const { return view_.aim.has_target.Has(view_.lane); }

std::string_view Character::state() const {
  return NameIn(view_, view_.inputs.schema->controller.state,
                view_.inputs.schema->controller_names.states);
}

std::string_view Character::mode() const {
  return NameIn(view_, view_.inputs.schema->controller.mode,
                view_.inputs.schema->controller_names.modes);
}

std::string_view Character::stance() const {
  return NameIn(view_, view_.inputs.schema->controller.stance,
                view_.inputs.schema->controller_names.stances);
}

int32_t Character::profile() const { return view_.Get(view_.inputs.schema->controller.profile); }
int32_t Character::ability() const { return view_.Get(view_.inputs.schema->controller.ability); }

}  // namespace sinew
