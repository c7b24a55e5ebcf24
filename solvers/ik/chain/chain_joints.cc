#include "solvers/ik/chain/chain_joints.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/core/joints.h"

namespace sinew {
namespace {

// The bones that `root` or `bones_above_tip` name; with neither, all of the tip's ancestors.
BonePath NamedAncestors(const v1::Chain& chain, BoneIndex tip, const Path& path,
                        const Path& tip_path, const Compiler& compiler) {
  BonePath bones = compiler.skeleton().PathTo(tip);
  bones.pop_back();
  if (!chain.root().empty()) {
    const std::optional<uint32_t> number = compiler.schema().bone_names.Find(chain.root());
    if (!number || !compiler.RequireBelow(tip, BoneIndex{*number}, tip_path)) return {};
    return {std::ranges::find(bones, BoneIndex{*number}), bones.end()};
  }
  if (bones.empty()) {
    compiler.problems().Error(
        code::kMissing, tip_path,
        absl::StrCat(compiler.QuotedName(tip), " has no parent to turn; name a tip farther down"));
  } else if (chain.bones_above_tip() > bones.size()) {
    compiler.problems().Error(code::kOutOfRange, path.Field("bones_above_tip"),
                              absl::StrCat(compiler.QuotedName(tip), " has only ", bones.size(),
                                           " ancestors; give no more than that"));
    return {};
  }
  if (chain.bones_above_tip() == 0 || bones.empty()) return bones;
  return {bones.end() - chain.bones_above_tip(), bones.end()};
}

// A mimic joint and its leader move together in every solver, so a chain's `own` entry for either
// can only tighten the stops and the speed.
Joint Narrowed(Joint joint, const Joint& own, const Path& path, const Compiler& compiler) {
  const bool same_axis = Length(joint.axis.As<double>() - own.axis.As<double>()) < 1e-6;
  if (!own.hinged || own.slides != joint.slides || !same_axis ||
      !NarrowStops(own.low, own.high, joint)) {
    compiler.problems().Error(
        code::kConflict, path,
        absl::StrCat(compiler.QuotedName(joint.bone),
                     " is a mimic joint or leads one; keep the rig's axis and a part of its range, "
                     "or change the rig's `joints`"));
  }
  if (own.max_speed)
    joint.max_speed = std::min(*own.max_speed, joint.max_speed.value_or(*own.max_speed));
  return joint;
}

}  // namespace

std::vector<ChainFault> FindChainFaults(const v1::Chain& chain, const Schema& schema) {
  const std::optional<uint32_t> tip = schema.point_names.Find(chain.tip());
  std::vector<ChainFault> faults;
  std::vector<bool> listed(schema.skeleton.bone_count());
  std::optional<BoneIndex> previous;
  bool in_order = true;
  for (int i = 0; i < chain.joints_size(); ++i) {
    const std::string& name = chain.joints(i).bone();
    const std::optional<uint32_t> number = schema.bone_names.Find(name);
    if (!number) {
      faults.push_back({code::kJointHasNoBone, i,
                        name.empty() ? "it names no bone" : "no bone " + Quoted(name)});
      continue;
    }
    const BoneIndex bone{*number};
    if (listed[*number]) {
      faults.push_back({code::kJointRepeated, i, Quoted(name) + " is listed already"});
    } else if (number == tip) {
      faults.push_back({code::kJointIsTip, i, Quoted(name) + " is the tip, which is not a joint"});
    } else if (tip && !schema.skeleton.IsBelow(BoneIndex{*tip}, bone)) {
      faults.push_back({code::kJointNotAboveTip, i,
                        absl::StrCat(Quoted(name), " is no ancestor of ", Quoted(chain.tip()),
                                     ", so it cannot move it")});
    } else if (in_order && previous && schema.skeleton.IsBelow(*previous, bone)) {
      faults.push_back({code::kJointsOutOfOrder, i, Quoted(name) + " comes after a bone below it"});
      in_order = false;
    } else {
      previous = bone;
    }
    listed[*number] = true;
  }
  return faults;
}

std::string MendOf(const ChainFault& fault) {
  return fault.code.name == code::kJointsOutOfOrder.name
             ? "put the joints in order, base first"
             : absl::StrCat("remove joints[", fault.joint, "]");
}

bool CheckChainEntries(const v1::Chain& chain, const Path& path, const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const uint64_t errors = problems.error_count();
  if (!problems.WithinLimit(static_cast<uint64_t>(chain.joints_size()),
                            compiler.limits().chain_joints, "chain_joints", path.Field("joints"))) {
    return false;
  }
  for (const ChainFault& fault : FindChainFaults(chain, compiler.schema())) {
    const Path at = path.Item("joints", fault.joint);
    const std::string& name = chain.joints(fault.joint).bone();
    if (fault.code.name == code::kJointHasNoBone.name && !name.empty()) {
      ReportUnknown(fault.code, "bone", name, compiler.schema().bone_names.names(),
                    at.Field("bone"), problems);
    } else {
      problems.Error(fault.code, at.Field("bone"), absl::StrCat(fault.cause, "; ", MendOf(fault)));
    }
  }
  for (int i = 0; i < chain.joints_size(); ++i) {
    const Path at = path.Item("joints", i);
    ReadJoint(chain.joints(i), std::nullopt, at, compiler, problems);
    if (chain.joints(i).has_mimic()) {
      problems.Error(
          code::kConflict, at.Field("mimic"),
          "a joint follows its leader in every solver; describe both in the rig's `joints`");
    }
  }
  return problems.error_count() == errors;
}

std::vector<Joint> ReadChainJoints(const v1::Chain& chain, BoneIndex tip, const Path& path,
                                   const Path& tip_path, Compiler& compiler) {
  const auto bone_of = [&](const v1::Joint& entry) {
    return BoneIndex{compiler.schema().bone_names.Find(entry.bone()).value_or(0)};
  };
  BonePath bones;
  if (chain.root().empty() && chain.bones_above_tip() == 0) {
    for (const v1::Joint& entry : chain.joints()) bones.push_back(bone_of(entry));
  }
  if (bones.empty()) bones = NamedAncestors(chain, tip, path, tip_path, compiler);
  std::vector<Joint> joints;
  for (const BoneIndex bone : bones) joints.push_back(compiler.joints[Number(bone)]);

  Problems reported_already(0);
  for (int i = 0; i < chain.joints_size() && !joints.empty(); ++i) {
    const v1::Joint& entry = chain.joints(i);
    const Path at = path.Item("joints", i);
    const auto joint = std::ranges::find(joints, bone_of(entry), &Joint::bone);
    if (joint == joints.end()) {
      compiler.problems().Error(
          code::kConflict, at.Field("bone"),
          absl::StrCat(Quoted(entry.bone()), " is above the chain's first joint, ",
                       compiler.QuotedName(joints.front().bone),
                       "; remove it, or start the chain there"));
    } else if (DescribesJoint(entry)) {
      const Joint own = ReadJoint(entry, joint->bone, at, compiler, reported_already);
      *joint = joint->leader || joint->leads ? Narrowed(*joint, own, at, compiler) : own;
    }
  }
  return joints;
}

}  // namespace sinew
