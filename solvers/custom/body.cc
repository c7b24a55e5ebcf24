#include "sinew/engine/body.h"

#include <algorithm>
#include <stdexcept>

#include "solvers/custom/custom_compiler.h"
#include "solvers/ik/limb/limb_shape.h"
#include "solvers/targets/frames.h"

namespace sinew {

BoneId SolverSetup::MovedBone(const std::string& key, const std::string& otherwise) {
  const std::optional<BoneIndex> bone =
      custom().compiler().Bone(Text(key, otherwise), custom().PathOf(key));
  if (bone) custom().compiler().Move(*bone);
  return custom().AddBone(bone);
}

LimbId SolverSetup::Limb(const std::string& root_key, const std::string& mid_key,
                         const std::string& tip_key) {
  v1::Limb limb;
  limb.set_root(Text(root_key));
  limb.set_mid(Text(mid_key));
  limb.set_tip(Text(tip_key));
  // The names are checked first, so that their errors have the settings' own paths.
  Problems& problems = custom().compiler().problems();
  const uint64_t errors = problems.error_count();
  custom().compiler().Bone(limb.root(), custom().PathOf(root_key));
  if (!limb.mid().empty()) custom().compiler().Bone(limb.mid(), custom().PathOf(mid_key));
  custom().compiler().Bone(limb.tip(), custom().PathOf(tip_key));
  std::optional<LimbShape> shape;
  if (problems.error_count() == errors)
    shape = ReadLimbShape(limb, custom().PathOf(tip_key), custom().compiler());
  custom().inputs().limbs.push_back(std::move(shape).value_or(LimbShape()));
  return static_cast<LimbId>(custom().inputs().limbs.size() - 1);
}

void Body::SetLocalRotation(BoneId bone, const Quatd& in_parent) {
  const BonePath& moved = view().inputs.moved;
  const BoneIndex index = view().IndexOf(bone);
  const std::optional<Quatf> unit = UnitRotation(in_parent.As<float>());
  if (!unit) throw std::domain_error("the rotation is not finite");
  if (std::ranges::find(moved, index) == moved.end()) throw std::out_of_range("not a MovedBone");
  view().batch.pose.rotation(index).Set(view().lane, *unit);
}

void Body::SetRotation(BoneId bone, const Quatd& in_character) {
  const Skeleton& skeleton = view().inputs.schema->skeleton;
  const std::optional<BoneIndex> parent = skeleton.parent(view().IndexOf(bone));
  const Transformd above =
      parent ? InCharacter(skeleton, view().batch.pose, *parent, view().lane) : Transformd();
  SetLocalRotation(bone, Relative(above, {.rotation = in_character}).rotation);
}

void Body::SolveLimb(LimbId limb, const CustomTarget& target, const std::optional<Vec3d>& pole) {
  const LaneMask alone = LaneMask::Only(view().lane);
  TargetRows goal{};
  goal.position.Fill(target.position.As<float>());
  goal.rotation.Fill(UnitRotation(target.rotation.value_or(Quatd()).As<float>()).value());
  goal.is = {.filled = alone, .has_rotation = target.rotation ? alone : LaneMask()};
  TargetRows side{};
  side.position.Fill(pole.value_or(Vec3d()).As<float>());
  side.is = {.filled = alone};
  Rows<float> full;
  full.Fill(1);
  sinew::SolveLimb(view().inputs.limbs.at(static_cast<size_t>(limb)),
                   {goal, pole ? &side : nullptr, full}, view().batch.pose);
}

void Body::Report(v1::SolverDiagnostics::Outcome outcome, std::string_view status) {
  internal::CustomReport& report = view().batch[view().inputs.reports[view().lane]];
  report = {outcome};
  std::ranges::transform(status.substr(0, report.status.size() - 1), report.status.begin(),
                         [](char c) { return c >= ' ' && c <= '~' ? c : '?'; });
}

}  // namespace sinew
