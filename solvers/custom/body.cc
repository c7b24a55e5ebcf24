#include "sinew/engine/body.h"

#include <algorithm>
#include <stdexcept>

#include "solvers/targets/frames.h"
#include "solvers/ik/limb/limb_shape.h"

namespace sinew {

BoneId SolverSetup::MovedBone(const std::string& key, const std::string& otherwise) {
  const std::optional<BoneIndex> bone = compiler().Bone(Text(key, otherwise), PathOf(key));
  if (bone) compiler().Move(*bone);
  return AddBone(bone);
}

LimbId SolverSetup::Limb(const std::string& root_key, const std::string& mid_key,
                         const std::string& tip_key) {
  v1::Limb limb;
  limb.set_root(Text(root_key));
  limb.set_mid(Text(mid_key));
  limb.set_tip(Text(tip_key));
  // The names are checked first, so that their errors have the settings' own paths.
  Problems& problems = compiler().problems();
  const uint64_t errors = problems.error_count();
  compiler().Bone(limb.root(), PathOf(root_key));
  if (!limb.mid().empty()) compiler().Bone(limb.mid(), PathOf(mid_key));
  compiler().Bone(limb.tip(), PathOf(tip_key));
  std::optional<LimbShape> shape;
  if (problems.error_count() == errors) shape = ReadLimbShape(limb, PathOf(tip_key), compiler());
  limbs_.push_back(std::move(shape).value_or(LimbShape()));
  return static_cast<LimbId>(limbs_.size() - 1);
}

void Body::SetLocalRotation(BoneId bone, const Quatd& in_parent) {
  const BoneIndex index = IndexOf(bone);
  const std::optional<Quatf> unit = UnitRotation(in_parent.As<float>());
  if (!unit) throw std::domain_error("the rotation is not finite");
  if (std::ranges::find(moved_, index) == moved_.end()) throw std::out_of_range("not a MovedBone");
  block().pose.rotation(index).Set(lane(), *unit);
}

void Body::SetRotation(BoneId bone, const Quatd& in_character) {
  const std::optional<BoneIndex> parent = skeleton_.parent(IndexOf(bone));
  const Transformd above =
      parent ? InCharacter(skeleton_, block().pose, *parent, lane()) : Transformd();
  SetLocalRotation(bone, Relative(above, {.rotation = in_character}).rotation);
}

void Body::SolveLimb(LimbId limb, const CustomTarget& target, const std::optional<Vec3d>& pole) {
  const LaneMask alone = LaneMask::Only(lane());
  TargetRows goal{};
  goal.position.Fill(target.position.As<float>());
  goal.rotation.Fill(UnitRotation(target.rotation.value_or(Quatd()).As<float>()).value());
  goal.is = {.filled = alone, .has_rotation = target.rotation ? alone : LaneMask()};
  TargetRows side{};
  side.position.Fill(pole.value_or(Vec3d()).As<float>());
  side.is = {.filled = alone};
  Rows<float> full;
  full.Fill(1);
  sinew::SolveLimb(limbs_.at(static_cast<size_t>(limb)), {goal, pole ? &side : nullptr, full},
                   block().pose);
}

void Body::Report(v1::SolverDiagnostics::Outcome outcome, std::string_view status) {
  report_ = {outcome};
  std::ranges::transform(status.substr(0, report_.status.size() - 1), report_.status.begin(),
                         [](char c) { return c >= ' ' && c <= '~' ? c : '?'; });
}

}  // namespace sinew
