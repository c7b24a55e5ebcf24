#include "tools/load/workload/prepared_rig.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "sinew/engine/check.h"
#include "solvers/format/quote.h"

namespace sinew::load {
namespace {

// Returns what it added, in words.
std::string AddSolver(const std::vector<BonePlace>& bones, const Registry& types, v1::Rig& rig) {
  v1::Solver& solver = *rig.add_sets()->add_solvers();
  solver.mutable_humanoid();
  if (CheckRig(rig, types).ok()) return "a humanoid solver";

  constexpr int kMostLinks = 8;
  const BonePlace& tip = *std::ranges::max_element(bones, {}, &BonePlace::depth);
  v1::Chain& chain = *solver.mutable_chain();
  chain.set_tip(tip.name);
  chain.set_bones_above_tip(std::min(tip.depth, kMostLinks));
  chain.set_target("tip");
  if (CheckRig(rig, types).ok()) return "a chain to " + Quoted(tip.name);
  rig.clear_sets();
  return "";
}

// The bone or role that reaches for `slot`. By default a slot has the name of its role.
std::string EffectorOf(const v1::Rig& rig, const std::string& slot) {
  static const std::map<std::string, std::string> kLimbTips = {{"leftArm", "leftHand"},
                                                               {"rightArm", "rightHand"},
                                                               {"leftLeg", "leftFoot"},
                                                               {"rightLeg", "rightFoot"}};
  for (const v1::IkSet& set : rig.sets()) {
    for (const v1::Solver& solver : set.solvers()) {
      if (solver.chain().target() == slot) return solver.chain().tip();
      for (const v1::Chain::Tip& tip : solver.chain().tips()) {
        if (tip.target() == slot) return tip.bone();
      }
      if (solver.limb().target() != slot) continue;
      const auto by_role = kLimbTips.find(solver.limb().role());
      return by_role == kLimbTips.end() ? solver.limb().tip() : by_role->second;
    }
  }
  return slot;
}

std::vector<std::string> GatesOf(const v1::Rig& rig) {
  std::set<std::string> gates;
  for (const v1::IkSet& set : rig.sets()) {
    for (const v1::WeightProcessor& processor : set.processors()) {
      if (processor.has_parameter() && !processor.invert())
        gates.insert(processor.parameter().name());
    }
  }
  std::vector<std::string> declared;
  for (const v1::Parameter& parameter : rig.parameters()) {
    if (gates.contains(parameter.name())) declared.push_back(parameter.name());
  }
  return declared;
}

void AddGrounding(v1::Rig& rig) {
  for (v1::IkSet& set : *rig.mutable_sets()) {
    for (v1::Solver& solver : *set.mutable_solvers()) {
      if (solver.has_humanoid()) solver.mutable_humanoid()->mutable_grounding();
      if (solver.has_whole_body()) solver.mutable_whole_body()->mutable_grounding();
    }
  }
}

// The slots that take a grounded foot elsewhere. Nothing if the rig grounds no feet.
std::optional<std::set<std::string>> SlotsOfGroundedFeet(const v1::Rig& rig) {
  const auto is_foot = [&](const std::string& name) {
    return std::ranges::any_of(std::array{"leftFoot", "rightFoot"}, [&](const char* role) {
      return name == role || (rig.roles().contains(role) && rig.roles().at(role) == name);
    });
  };
  bool grounded = false;
  std::set<std::string> slots = {"leftFoot", "rightFoot"};
  for (const v1::IkSet& set : rig.sets()) {
    for (const v1::Solver& solver : set.solvers()) {
      const v1::HumanoidIk& humanoid = solver.humanoid();
      const v1::WholeBody& body = solver.whole_body();
      if (!humanoid.has_grounding() && !body.has_grounding() && !solver.has_grounder()) continue;
      grounded = true;
      slots.insert({humanoid.left_foot().target(), humanoid.right_foot().target()});
      for (const v1::Grounder::Leg& leg : solver.grounder().legs()) slots.insert(leg.target());
      for (const v1::WholeBody::Effector& effector : body.effectors()) {
        if (is_foot(effector.role()) || is_foot(effector.bone()))
          slots.insert({effector.target(), effector.bone()});
      }
    }
  }
  return grounded ? std::optional(slots) : std::nullopt;
}

Vec3d ToVector(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

// With the defaults of Rig.forward and Rig.up.
void ReadAxes(const v1::Rig& rig, PreparedRig& prepared) {
  if (rig.has_forward()) prepared.forward = Normalized(ToVector(rig.forward()));
  if (rig.has_up()) prepared.up = Normalized(ToVector(rig.up()));
  if (Length(Cross(prepared.forward, prepared.up)) > 1e-3) return;
  if (rig.has_up()) {
    prepared.forward = {0, -1, 0};
  } else {
    prepared.up = {0, 0, 1};
  }
}

}  // namespace

PreparedRig PrepareRig(v1::Rig rig, const Registry& types, bool ground_feet) {
  PreparedRig prepared;
  const std::vector<BonePlace> bones = ListBones(rig);
  if (rig.sets().empty() && !bones.empty()) prepared.added_solver = AddSolver(bones, types, rig);
  if (ground_feet) AddGrounding(rig);
  const std::optional<std::set<std::string>> foot_slots = SlotsOfGroundedFeet(rig);
  prepared.grounded = foot_slots.has_value();
  ReadAxes(rig, prepared);

  std::map<std::string, Vec3d> places;
  Vec3d middle;
  for (const BonePlace& bone : bones) {
    places[bone.name] = ToVector(bone.position);
    middle = middle + ToVector(bone.position) * (1.0 / static_cast<double>(bones.size()));
  }
  double size = 0;
  for (const auto& [name, place] : places) size = std::max(size, Length(place - middle));
  if (size > 0) prepared.size = size;
  for (const auto& [role, bone] : rig.roles()) places.emplace(role, places[bone]);

  // A tip's target is drawn in from where the tip rests, so that it is in reach. Gazes, aims and
  // poles get a point in front.
  const Vec3d in_front = middle + prepared.forward * (3 * prepared.size);
  const v1::CheckRigResponse checked = CheckRig(rig, types);
  for (const std::string& slot : checked.slots()) {
    if (foot_slots && foot_slots->contains(slot)) continue;
    const auto tip = places.find(EffectorOf(rig, slot));
    prepared.slots.push_back(
        {slot, tip == places.end() ? in_front : middle + (tip->second - middle) * 0.8});
  }
  prepared.gates = GatesOf(rig);
  prepared.rig = std::move(rig);
  return prepared;
}

}  // namespace sinew::load
