#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/guard/learning/learned_bones.h"
#include "solvers/guard/limits/guard_settings.h"

namespace sinew {
namespace {

constexpr double kDefaultMetresPerSecond = 25;
constexpr double kDefaultReach = 1.5;  // Times the limb's length.

// For a target that takes the body with it. The lengths are a player's, in a play area, unless the
// avatar is so large that its own are greater.
constexpr double kCarryingMetresPerSecond = 10;
constexpr double kRoomRadiusMetres = 2.5;
constexpr double kRoomHeightMetres = 2.3;
constexpr double kRoomInHeights = 1.35;
constexpr double kLowestInHeights = 0.05;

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

// The head or the hips, if a solver pulls the whole body by that bone or by a socket on it.
std::optional<BoneIndex> CarriedBy(uint32_t slot, const std::optional<BodyShape>& shape,
                                   const Compiler& compiler) {
  if (!shape) return std::nullopt;
  const Skeleton& skeleton = compiler.skeleton();
  const BoneIndex head = shape->to_head.back();
  for (const auto& [name, pulled] : compiler.pulls) {
    if (name != compiler.schema().slot_names[slot]) continue;
    if (pulled == head || skeleton.IsBelow(pulled, head)) return head;
    const bool is_socket = Number(pulled) >= skeleton.bone_count();
    if ((is_socket ? skeleton.parent(pulled) : pulled) == shape->to_hips.back()) {
      return shape->to_hips.back();
    }
  }
  return std::nullopt;
}

TargetRoom RoomAbout(const BodyShape& shape, const Compiler& compiler) {
  const auto length = [&](double metres) {
    return std::max<double>(compiler.Metres(metres), kRoomInHeights * shape.height);
  };
  return {shape.up, length(kRoomRadiusMetres), shape.floor + kLowestInHeights * shape.height,
          shape.floor + length(kRoomHeightMetres)};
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
                           const GuardRules& rules, const std::optional<BodyShape>& shape,
                           Compiler& compiler) {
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
  if (const std::optional<BoneIndex> carried = CarriedBy(slot, shape, compiler)) {
    limits.speed = compiler.Metres(kCarryingMetresPerSecond);
    limits.room = RoomAbout(*shape, compiler);
    if (listed.has_max_distance()) limits.room->radius = kNoLimit;
    limits.is_head = carried == shape->to_head.back();
  }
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
  if (!rules.Checks(GuardRule::kTargetDistance)) {
    limits.distance = 0;
    limits.room.reset();
  }
  if (limb && shape && !limits.is_head && listed.measured_from().empty()) {
    const double between = LengthOfBones(compiler.skeleton(), shape->to_head.back(), limb->root);
    limits.distance_from_head = static_cast<float>(std::min(limits.distance + between, 1e12));
  }
  if (!rules.Checks(GuardRule::kTargetSpeed)) limits.speed = 0;
  return limits;
}

}  // namespace

std::vector<TargetLimits> ReadTargetLimits(const v1::Guard& message, const Path& path,
                                           const GuardRules& rules,
                                           const std::optional<BodyShape>& shape,
                                           Compiler& compiler) {
  const NameTable& slots = compiler.schema().slot_names;
  std::map<uint32_t, TargetLimits> listed;
  for (int i = 0; i < message.targets_size(); ++i) {
    const v1::Guard::Target& target = message.targets(i);
    const Path at = path.Item("targets", i);
    const auto slot = slots.Resolve(target.slot(), at.Field("slot"), compiler.problems());
    if (slot &&
        !listed.emplace(*slot, ReadOneTarget(*slot, target, at, rules, shape, compiler)).second) {
      compiler.problems().Error(
          code::kDuplicate, at.Field("slot"),
          absl::StrCat(Quoted(target.slot()), " is listed already; merge the two"));
    }
  }
  std::vector<TargetLimits> limits;
  for (uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (listed.contains(slot)) {
      limits.push_back(listed[slot]);
    } else if (LimbReaching(slot, compiler) || CarriedBy(slot, shape, compiler)) {
      limits.push_back(ReadOneTarget(slot, {}, path, rules, shape, compiler));
    }
  }
  std::ranges::sort(limits, {},
                    [](const auto& each) { return std::pair(!each.is_head, each.slot); });
  return limits;
}

}  // namespace sinew
