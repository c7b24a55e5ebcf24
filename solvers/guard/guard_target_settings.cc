#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/guard/guard_anatomy.h"
#include "solvers/guard/guard_settings.h"

namespace sinew {
namespace {

constexpr double kDefaultMetresPerSecond = 25;
constexpr double kDefaultReach = 1.5;  // Times the limb's length.

struct GuardedLimb {
  BoneIndex root;
  BoneIndex tip;
};

// The first arm or leg that a solver brings to the slot.
std::optional<GuardedLimb> LimbReaching(uint32_t slot, const Compiler& compiler) {
  for (const BoneIndex tip : compiler.TipsOf(slot)) {
    for (const LimbRoles& limb : AllLimbRoles()) {
      const std::optional<BoneIndex> root = compiler.roles.Find(limb.root);
      if (root && compiler.roles.Find(limb.tip) == tip) return GuardedLimb{*root, tip};
    }
  }
  return std::nullopt;
}

// Along the bones between the two, at rest.
double LengthOfBones(const Skeleton& skeleton, BoneIndex from, BoneIndex to) {
  const std::vector<double> units = ParentUnits(skeleton);
  const BonePath up = skeleton.PathTo(from);
  const BonePath down = skeleton.PathTo(to);
  const auto [from_up, from_down] = std::ranges::mismatch(up, down);
  double length = 0;
  for (const BoneSpan part : {BoneSpan(from_up, up.end()), BoneSpan(from_down, down.end())}) {
    for (const BoneIndex bone : part) {
      length += Length(skeleton.rest(bone).translation) * units[Number(bone)];
    }
  }
  return length;
}

TargetLimits ReadOneTarget(uint32_t slot, const v1::Guard::Target& listed, const Path& path,
                           const GuardRules& rules, Compiler& compiler) {
  Problems& problems = compiler.problems();
  const std::optional<GuardedLimb> limb = LimbReaching(slot, compiler);
  BonePath to_origin;
  if (listed.measured_from().empty()) {
    if (limb) to_origin = compiler.Read(limb->root);
  } else if (const auto from =
                 compiler.BoneOrSocket(listed.measured_from(), path.Field("measured_from"))) {
    to_origin = compiler.Read(*from);
  }

  TargetLimits limits = {slot, to_origin, 0, compiler.Metres(kDefaultMetresPerSecond)};
  if (listed.has_max_distance()) {
    limits.distance =
        ReadFloat(listed.max_distance(), kExtentRange, path.Field("max_distance"), problems);
  } else if (limb && !to_origin.empty()) {
    limits.distance = static_cast<float>(std::min(
        kDefaultReach * LengthOfBones(compiler.skeleton(), to_origin.back(), limb->tip), 1e12));
  }
  if (listed.has_max_speed()) {
    limits.speed = ReadFloat(listed.max_speed(), kExtentRange, path.Field("max_speed"), problems);
  }
  if (!rules.Checks(GuardRule::kTargetDistance)) limits.distance = 0;
  if (!rules.Checks(GuardRule::kTargetSpeed)) limits.speed = 0;
  return limits;
}

}  // namespace

std::vector<TargetLimits> ReadTargetLimits(const v1::Guard& message, const Path& path,
                                           const GuardRules& rules, Compiler& compiler) {
  const NameTable& slots = compiler.schema().slot_names;
  std::map<uint32_t, TargetLimits> listed;
  for (int i = 0; i < message.targets_size(); ++i) {
    const v1::Guard::Target& target = message.targets(i);
    const Path at = path.Item("targets", i);
    const auto slot = slots.Resolve(target.slot(), at.Field("slot"), compiler.problems());
    if (slot && !listed.emplace(*slot, ReadOneTarget(*slot, target, at, rules, compiler)).second) {
      compiler.problems().Error(
          code::kDuplicate, at.Field("slot"),
          absl::StrCat(Quoted(target.slot()), " is listed already; merge the two"));
    }
  }
  std::vector<TargetLimits> limits;
  for (uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (listed.contains(slot)) {
      limits.push_back(listed[slot]);
    } else if (LimbReaching(slot, compiler)) {
      limits.push_back(ReadOneTarget(slot, {}, path, rules, compiler));
    }
  }
  std::erase_if(limits, [](const auto& each) { return each.distance == 0 && each.speed == 0; });
  return limits;
}

}  // namespace sinew
