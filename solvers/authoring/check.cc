// Authoring: the functions that check and edit a Rig message without a scene. They serve the
// command line and CheckRig, and never run in a tick.
//
// This file checks a rig by compiling it and returning every problem. chain_fixes.cc repairs the
// joint lists of chains, chain_authoring.cc builds them, and hinge_guess.h infers hinge axes from
// the rest pose. guard_fit.h derives a guard's limits from clips. The tools that edit read only the
// part of a rig that they need, so they work on a rig that does not compile yet.

#include "sinew/engine/check.h"

#include "sinew/engine/chain_fixes.h"
#include "solvers/rig/read_skeleton.h"
#include "solvers/rig/rig.h"

namespace sinew {

v1::CheckRigResponse CheckRig(const v1::Rig& rig, const Registry& types, const Limits& limits) {
  Problems problems(limits.problems);
  std::vector<FacingNote> facings;
  const std::shared_ptr<const Rig> compiled =
      CompileRig(rig, Path(), {.types = &types, .limits = limits, .facings = &facings}, problems);
  v1::CheckRigResponse response;
  response.set_ok(compiled != nullptr);
  for (v1::Problem& problem : problems.Take()) *response.add_problems() = std::move(problem);
  if (compiled != nullptr) {
    for (const std::string& slot : compiled->schema.slot_names.names()) response.add_slots(slot);
    response.mutable_locomotion()->Add(compiled->locomotion.begin(), compiled->locomotion.end());
  }
  for (const FacingNote& note : facings) {
    v1::Facing& facing = *response.add_facings();
    facing.set_path(note.path);
    facing.set_bone(note.bone);
    facing.set_axis(note.axis);
  }
  if (compiled == nullptr && !FindFixes(rig, limits).empty()) {
    for (v1::Fix& fix : ApplyAllFixes(*response.mutable_fixed_rig() = rig, limits)) {
      *response.add_fixes() = std::move(fix);
    }
  }
  return response;
}

std::vector<BonePlace> ListBones(const v1::Rig& rig, const Limits& limits) {
  if (static_cast<uint64_t>(rig.bones_size()) > limits.bones) return {};
  v1::Rig bones_alone;
  *bones_alone.mutable_bones() = rig.bones();
  Problems problems(0);
  Schema schema;
  ReadSkeleton(bones_alone, Path(), limits, problems, schema);
  if (problems.error_count() > 0) return {};

  std::vector<BonePlace> places;
  for (const BoneIndex bone : schema.skeleton.tree_order()) {
    const BonePath path = schema.skeleton.PathTo(bone);
    BonePlace& place = places.emplace_back();
    place.index = static_cast<int>(Number(bone));
    place.name = rig.bones(place.index).name();
    place.parent = rig.bones(place.index).parent();
    place.depth = static_cast<int>(path.size()) - 1;
    Write(schema.skeleton.RestAlong(path).translation, place.position);
  }
  return places;
}

}  // namespace sinew
