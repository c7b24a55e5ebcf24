#include "solvers/core/mimics.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "solvers/core/joints.h"

namespace sinew {
namespace {

// Of a mimic's own multiplier, and of the product along a line of mimics.
constexpr Range kMultiplierRange = {-1e9, 1e9};

// A coordinate's unit, for one of the API's.
double UnitOf(const Joint& joint) { return joint.slides ? 1 : kRadiansPerDegree; }

// A Joint.mimic, between coordinates.
struct Tie {
  int entry;
  BoneIndex leader;
  double ratio;
  double offset;
};

std::optional<Tie> ReadTie(const v1::Joint::Mimic& mimic, int entry, const Joint& follower,
                           const Path& path, const Compiler& compiler,
                           const std::vector<Joint>& joints) {
  Problems& problems = compiler.problems();
  const double multiplier = ReadNumber(mimic.has_multiplier() ? mimic.multiplier() : 1,
                                       kMultiplierRange, path.Field("multiplier"), problems);
  const double offset = ReadNumber(mimic.offset(), kPositionRange, path.Field("offset"), problems);
  const std::optional<BoneIndex> leader = compiler.Bone(mimic.leader(), path.Field("leader"));
  if (!follower.hinged) {
    problems.Error(code::kConflict, path, "a ball joint cannot mimic; set `hinge` or `slide`");
    return std::nullopt;
  }
  if (!leader) return std::nullopt;
  if (!joints[Number(*leader)].hinged) {
    problems.Error(code::kConflict, path.Field("leader"),
                   absl::StrCat(compiler.QuotedName(*leader),
                                " is a ball joint; give it a `hinge` or a `slide` in `joints`"));
    return std::nullopt;
  }
  return Tie{entry, *leader, multiplier * UnitOf(follower) / UnitOf(joints[Number(*leader)]),
             offset * UnitOf(follower)};
}

// `tie`, carried on to a joint that follows none. Nothing if the line runs in a circle.
std::optional<Tie> ToFirstLeader(Tie tie, const std::vector<std::optional<Tie>>& ties) {
  for (size_t steps = 0; const std::optional<Tie>& next = ties[Number(tie.leader)]; ++steps) {
    if (steps == ties.size()) return std::nullopt;
    tie = {tie.entry, next->leader, tie.ratio * next->ratio, tie.ratio * next->offset + tie.offset};
  }
  return tie;
}

}  // namespace

bool KeepFollowerLegal(const Joint& follower, Joint& leader) {
  const double ratio = follower.gearing.ratio;
  const double offset = follower.gearing.offset;
  if (ratio == 0) return offset >= follower.low && offset <= follower.high;
  if (follower.max_speed) {
    const double speed = std::min(*follower.max_speed / std::abs(ratio), kFloatRange.max);
    leader.max_speed =
        static_cast<float>(std::min<double>(speed, leader.max_speed.value_or(speed)));
  }
  if (follower.winds() && !follower.wide()) return true;
  const double ends[] = {(follower.low - offset) / ratio, (follower.high - offset) / ratio};
  return NarrowStops(std::ranges::min(ends), std::ranges::max(ends), leader);
}

void ReadMimics(const v1::Rig& rig, const Path& path, const Compiler& compiler,
                std::vector<Joint>& joints) {
  std::vector<std::optional<Tie>> ties(joints.size());
  for (int i = 0; i < rig.joints_size(); ++i) {
    const std::optional<uint32_t> bone = compiler.schema().bone_names.Find(rig.joints(i).bone());
    if (!bone || !rig.joints(i).has_mimic()) continue;
    const Path at = path.Item("joints", i);
    ties[*bone] =
        ReadTie(rig.joints(i).mimic(), i, joints[*bone], at.Field("mimic"), compiler, joints);
  }
  for (Joint& follower : joints) {
    const std::optional<Tie>& own = ties[Number(follower.bone)];
    if (!own) continue;
    const Path at = path.Item("joints", own->entry);
    const auto refuse = [&](ProblemCode code, const std::string& why) {
      compiler.problems().Error(code, at.Field("mimic"), why);
    };
    const std::optional<Tie> tie = ToFirstLeader(*own, ties);
    if (!tie) {
      refuse(code::kBoneCycle, "its leaders follow each other in a circle; remove one `mimic`");
      continue;
    }
    if (!kMultiplierRange.Holds(tie->ratio) || !kPositionRange.Holds(tie->offset)) {
      refuse(code::kOutOfRange, "with its leaders' mimics, it moves too far; lower a multiplier");
      continue;
    }
    Joint& leader = joints[Number(tie->leader)];
    follower.leader = tie->leader;
    follower.gearing = {static_cast<float>(tie->ratio), static_cast<float>(tie->offset)};
    leader.leads = true;
    if (!KeepFollowerLegal(follower, leader)) {
      refuse(code::kConflict,
             absl::StrCat("it is past its own stops wherever ", compiler.QuotedName(tie->leader),
                          " may be; widen its range, or remove the range"));
    }
  }
}

}  // namespace sinew
