#include "sinew/engine/chain_fixes.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "solvers/ik/chain/chain_joints.h"
#include "solvers/rig/read_skeleton.h"

namespace sinew {
namespace {

// The skeleton and its names. Nothing if it is broken, since a fix could then remove a good joint.
std::optional<Schema> ValidSkeleton(const v1::Rig& rig, const Limits& limits) {
  if (std::cmp_greater(rig.bones_size(), limits.bones) ||
      std::cmp_greater(rig.sockets_size(), limits.sockets)) {
    return std::nullopt;
  }
  std::optional<Schema> schema(std::in_place);
  Problems problems(0);
  if (!ReadSkeleton(rig, Path(), limits, problems, *schema).empty()) return std::nullopt;
  return schema;
}

void SortJoints(const Schema& schema, v1::Chain& chain) {
  const auto depth = [&](const v1::Joint* joint) {
    const std::optional<uint32_t> bone = schema.bone_names.Find(joint->bone());
    return bone ? schema.skeleton.PathTo(BoneIndex{*bone}).size() : SIZE_MAX;
  };
  std::stable_sort(chain.mutable_joints()->pointer_begin(), chain.mutable_joints()->pointer_end(),
                   [&](const v1::Joint* a, const v1::Joint* b) { return depth(a) < depth(b); });
}

v1::Chain* ChainOf(const v1::Fix& fix, v1::Rig& rig) {
  if (std::cmp_greater_equal(fix.set(), rig.sets_size())) return nullptr;
  v1::IkSet& set = *rig.mutable_sets(static_cast<int>(fix.set()));
  if (std::cmp_greater_equal(fix.solver(), set.solvers_size())) return nullptr;
  v1::Solver& solver = *set.mutable_solvers(static_cast<int>(fix.solver()));
  return std::cmp_less(fix.joint(), solver.chain().joints_size()) ? solver.mutable_chain()
                                                                  : nullptr;
}

v1::Fix FixFor(const ChainFault& fault, int set, int solver) {
  v1::Fix fix;
  fix.set_code(std::string(fault.code.name));
  fix.set_path(
      absl::StrFormat("sets[%d].solvers[%d].chain.joints[%d].bone", set, solver, fault.joint));
  fix.set_description(MendOf(fault));
  fix.set_action(fault.code.name == code::kJointsOutOfOrder.name ? v1::Fix::SORT_JOINTS
                                                                 : v1::Fix::REMOVE_JOINT);
  fix.set_set(static_cast<uint32_t>(set));
  fix.set_solver(static_cast<uint32_t>(solver));
  fix.set_joint(static_cast<uint32_t>(fault.joint));
  return fix;
}

}  // namespace

std::vector<v1::Fix> FindFixes(const v1::Rig& rig, const Limits& limits) {
  std::vector<v1::Fix> fixes;
  const std::optional<Schema> schema = ValidSkeleton(rig, limits);
  if (!schema || std::cmp_greater(rig.sets_size(), limits.sets)) return fixes;
  for (int set = 0; set < rig.sets_size(); ++set) {
    if (std::cmp_greater(rig.sets(set).solvers_size(), limits.solvers_per_set)) continue;
    for (int solver = 0; solver < rig.sets(set).solvers_size(); ++solver) {
      const v1::Chain& chain = rig.sets(set).solvers(solver).chain();
      if (std::cmp_greater(chain.joints_size(), limits.chain_joints)) continue;
      if (fixes.size() >= limits.problems) return fixes;
      for (const ChainFault& fault : FindChainFaults(chain, *schema)) {
        fixes.push_back(FixFor(fault, set, solver));
      }
    }
  }
  return fixes;
}

absl::Status ApplyFix(const v1::Fix& fix, v1::Rig& rig, const Limits& limits) {
  v1::Chain* chain = ChainOf(fix, rig);
  const std::optional<Schema> schema = ValidSkeleton(rig, limits);
  if (chain == nullptr || !schema || fix.action() == v1::Fix::ACTION_UNSPECIFIED) {
    return absl::InvalidArgumentError(
        "conflict: the fix does not fit this rig; check the rig again");
  }
  if (fix.action() == v1::Fix::SORT_JOINTS) {
    SortJoints(*schema, *chain);
  } else {
    chain->mutable_joints()->DeleteSubrange(static_cast<int>(fix.joint()), 1);
  }
  return absl::OkStatus();
}

std::vector<v1::Fix> ApplyAllFixes(v1::Rig& rig, const Limits& limits) {
  std::vector<v1::Fix> fixes = FindFixes(rig, limits);
  const std::optional<Schema> schema = ValidSkeleton(rig, limits);
  // Removals go from the end, and sorting comes last, so that every index still holds.
  std::vector<v1::Chain*> to_sort;
  for (size_t i = fixes.size(); i-- > 0;) {
    const v1::Fix& fix = fixes[i];
    v1::Chain* chain = ChainOf(fix, rig);
    if (fix.action() == v1::Fix::SORT_JOINTS) {
      to_sort.push_back(chain);
    } else {
      chain->mutable_joints()->DeleteSubrange(static_cast<int>(fix.joint()), 1);
    }
  }
  for (v1::Chain* chain : to_sort) SortJoints(*schema, *chain);
  return fixes;
}

}  // namespace sinew
