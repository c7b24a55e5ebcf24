#include "tools/importers/roles/humanoid.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "sinew/engine/limits.h"
#include "tools/importers/roles/limbs.h"

namespace sinew {
namespace {

// No rest pose stands quite straight, so within 25° an axis is what was meant.
Eigen::Vector3d SnapToAxis(const Eigen::Vector3d& direction) {
  Eigen::Index axis = 0;
  if (direction.normalized().cwiseAbs().maxCoeff(&axis) < 0.906) return direction.normalized();
  return Eigen::Vector3d::Unit(axis) * (direction[axis] < 0 ? -1 : 1);
}

// Builds the rest of a body round its limbs.
class BodyReader {
 public:
  BodyReader(const RestSkeleton& skeleton, std::span<const BoneName> names, const FourLimbs& limbs)
      : figure_(skeleton), names_(names), limbs_(limbs) {}

  HumanoidGuess Read(std::string grounds) && {
    const auto leg_fork = figure_.Fork(limbs_.legs[0].upper, limbs_.legs[1].upper);
    const auto arm_fork = figure_.Fork(limbs_.arms[0].upper, limbs_.arms[1].upper);
    const auto pelvis = leg_fork && arm_fork ? figure_.Fork(*leg_fork, *arm_fork) : std::nullopt;
    if (!pelvis) return {.grounds = "no one bone carries its arms and legs"};

    guess_.grounds = std::move(grounds);
    ReadAxes();
    ReadTrunk(*pelvis, *arm_fork);
    ReadSide("left", limbs_.arms[0], limbs_.legs[0], *arm_fork);
    ReadSide("right", limbs_.arms[1], limbs_.legs[1], *arm_fork);
    return std::move(guess_);
  }

 private:
  bool Is(size_t bone, BodyPart part) const {
    return names_[bone].part == part && !names_[bone].helper && !names_[bone].end;
  }
  double LegLength() const {
    return figure_.Between(limbs_.legs[0].upper, limbs_.legs[0].tip).norm();
  }

  // 1 if names put the first limbs on the left, -1 if on the right, 0 if they do not say.
  int NamedSide() const {
    int votes = 0;
    for (const LimbPair& pair : {limbs_.arms, limbs_.legs}) {
      for (const size_t i : {0, 1}) {
        for (const size_t bone : {pair[i].upper, pair[i].lower, pair[i].tip}) {
          if (names_[bone].side == BodySide::kNone) continue;
          votes += (names_[bone].side == BodySide::kLeft) == (i == 0) ? 1 : -1;
        }
      }
    }
    return std::abs(votes) < 4 ? 0 : votes / std::abs(votes);
  }

  // Each of these is 1 if the body faces along `ahead`, -1 if against it, and 0 if it cannot tell.
  int Verdict(double lead, double least) const {
    if (!(std::abs(lead) > least * LegLength())) return 0;
    return lead > 0 ? 1 : -1;
  }
  int ByToes(const Eigen::Vector3d& ahead) const {
    double lead = 0;
    for (const LimbBones& leg : limbs_.legs) {
      if (!leg.has_tip()) continue;
      size_t end = leg.tip;
      while (const auto child = figure_.MainChild(end)) end = *child;
      lead += figure_.Between(leg.tip, Toes(leg.tip).value_or(end)).dot(ahead);
    }
    return Verdict(lead, 0.06);
  }
  int ByBend(const LimbPair& pair, const Eigen::Vector3d& ahead) const {
    double lead = 0;
    for (const LimbBones& limb : pair) {
      const Eigen::Vector3d line = figure_.Between(limb.upper, limb.tip).normalized();
      const Eigen::Vector3d joint = figure_.Between(limb.upper, limb.lower);
      lead += (joint - joint.dot(line) * line).dot(ahead);
    }
    return Verdict(lead, 0.01);
  }

  // Also puts the left limbs first.
  void ReadAxes() {
    const auto& [arms, legs] = limbs_;
    guess_.up = SnapToAxis(figure_.Between(legs[0].tip, arms[0].upper) +
                           figure_.Between(legs[1].tip, arms[1].upper));
    const Eigen::Vector3d across = figure_.Between(legs[1].upper, legs[0].upper) +
                                   figure_.Between(arms[1].upper, arms[0].upper);
    // Where it faces if the first limbs are its left, and its space is right-handed.
    Eigen::Vector3d ahead = SnapToAxis(across.cross(guess_.up));
    ahead = (ahead - ahead.dot(guess_.up) * guess_.up).normalized();
    if (ahead.isZero()) ahead = guess_.up.unitOrthogonal();

    const int named = NamedSide();
    guess_.sides_named = named != 0;
    int facing = ByToes(ahead);
    if (facing * named < 0) {
      guess_.facing_doubt =
          "its toes point against the way that its left and right imply, as in a mirrored or "
          "left-handed model; forward follows the toes, so give --forward if that is wrong";
    }
    if (facing == 0) facing = named;
    if (facing == 0) facing = ByBend(legs, ahead);
    if (facing == 0) facing = -ByBend(arms, ahead);
    if (facing == 0) {
      facing = ahead.dot(Eigen::Vector3d(0.5, -1, 1)) < 0 ? -1 : 1;
      guess_.facing_doubt =
          "no toes, bend or side name shows which way it faces, so forward, left and right are "
          "guesses; give --forward if they are wrong";
    }
    guess_.forward = facing * ahead;
    if ((named != 0 ? named : facing) < 0) {
      std::swap(limbs_.arms[0], limbs_.arms[1]);
      std::swap(limbs_.legs[0], limbs_.legs[1]);
    }
  }

  void ReadTrunk(size_t pelvis, size_t arm_fork) {
    // Some rigs hang the thighs from the first bone of the spine.
    size_t hips = pelvis;
    const auto parent = figure_.Parent(pelvis);
    if (parent && !Is(pelvis, BodyPart::kHip) && Is(*parent, BodyPart::kHip)) hips = *parent;
    guess_.roles["hips"] = hips;

    std::optional<size_t> head = HeadByName(hips);
    if (!head) head = HeadByShape(arm_fork);

    // Others hang the clavicles from the neck.
    std::vector<size_t> spine =
        figure_.Path(hips, figure_.Fork(arm_fork, head.value_or(arm_fork)).value_or(arm_fork));
    while (!spine.empty() &&
           (names_[spine.back()].part == BodyPart::kNeck || spine.back() == head)) {
      spine.pop_back();
    }
    if (!spine.empty()) guess_.roles["spine"] = spine.front();
    if (spine.size() > 1) guess_.roles["chest"] = spine[spine.size() / 2];
    if (spine.size() > 2) guess_.roles["upperChest"] = spine.back();
    if (!head) return;

    guess_.roles["head"] = *head;
    std::vector<size_t> neck = figure_.Path(spine.empty() ? hips : spine.back(), *head);
    neck.pop_back();
    const auto named = std::ranges::find_if(
        neck, [&](size_t bone) { return names_[bone].part == BodyPart::kNeck; });
    if (!neck.empty()) guess_.roles["neck"] = named != neck.end() ? *named : neck.front();
  }

  bool InLimb(size_t bone) const {
    const auto touches = [&](const LimbBones& limb) {
      return figure_.Carries(bone, limb.upper) || figure_.Carries(limb.upper, bone);
    };
    return std::ranges::any_of(limbs_.arms, touches) || std::ranges::any_of(limbs_.legs, touches);
  }

  std::optional<size_t> HeadByName(size_t hips) const {
    for (size_t bone = hips + 1; bone < figure_.size(); ++bone) {
      if (Is(bone, BodyPart::kHead) && figure_.Carries(hips, bone) && !InLimb(bone)) return bone;
    }
    return std::nullopt;
  }

  // The child that leads most nearly straight up, on the body's midline.
  std::optional<size_t> NextUp(size_t bone) const {
    const Eigen::Vector3d side = guess_.up.cross(guess_.forward);
    std::optional<size_t> best;
    double steepest = 0.3;
    for (const size_t child : figure_.Children(bone)) {
      size_t apart = child;
      while (figure_.Coincide(bone, apart) && figure_.MainChild(apart)) {
        apart = *figure_.MainChild(apart);
      }
      if (figure_.Coincide(bone, apart) || names_[child].end || InLimb(child)) continue;
      const Eigen::Vector3d step = figure_.Between(bone, apart).normalized();
      // A neck carries something, and an ornament beside it seldom does.
      const double rise = step.dot(guess_.up) + (figure_.Children(child).empty() ? 0 : 0.25);
      if (std::abs(step.dot(side)) > 0.25 || rise <= steepest) continue;
      steepest = rise;
      best = child;
    }
    return best;
  }

  std::optional<size_t> HeadByShape(size_t chest) const {
    std::vector<size_t> column;
    for (auto bone = NextUp(chest); bone; bone = NextUp(*bone)) column.push_back(*bone);
    if (column.empty()) return std::nullopt;

    // Eyes, jaw and hair branch from the head.
    const auto branches = [&](size_t bone) { return figure_.Children(bone).size(); };
    const size_t busiest = std::ranges::max(std::views::reverse(column), {}, branches);
    if (branches(busiest) > 1) return busiest;

    // A skull is longer than a bone of the neck, so a long step ends at the crown.
    for (size_t i = 2; i < column.size(); ++i) {
      const double neck = figure_.Between(column[i - 2], column[i - 1]).norm();
      if (!figure_.Coincide(column[i - 2], column[i - 1]) &&
          figure_.Between(column[i - 1], column[i]).norm() > 1.4 * neck) {
        return column[i - 1];
      }
    }
    // So does a neck of several bones that would otherwise be too long for the legs.
    const double rise = figure_.Between(limbs_.arms[0].upper, column.back()).dot(guess_.up);
    return column.size() > 2 && rise > 0.22 * LegLength() ? column.end()[-2] : column.back();
  }

  std::optional<size_t> Toes(size_t foot) const {
    for (size_t bone = foot + 1; bone < figure_.size(); ++bone) {
      if (Is(bone, BodyPart::kToes) && figure_.Carries(foot, bone)) return bone;
    }
    const std::optional<size_t> next = figure_.MainChild(foot);
    if (!next || names_[*next].end || names_[*next].helper || figure_.Coincide(foot, *next)) {
      return std::nullopt;
    }
    return next;
  }

  void ReadSide(const std::string& side, const LimbBones& arm, const LimbBones& leg, size_t chest) {
    const std::vector<size_t> to_arm = figure_.Path(chest, arm.upper);
    if (to_arm.size() > 1) {
      const auto named = std::find_if(to_arm.begin(), to_arm.end() - 1, [&](size_t bone) {
        return Is(bone, BodyPart::kClavicle) || Is(bone, BodyPart::kShoulder);
      });
      guess_.roles[side + "Shoulder"] = *named != arm.upper ? *named : to_arm.front();
    }
    guess_.roles[side + "UpperArm"] = arm.upper;
    guess_.roles[side + "LowerArm"] = arm.lower;
    if (arm.has_tip()) guess_.roles[side + "Hand"] = arm.tip;
    guess_.roles[side + "UpperLeg"] = leg.upper;
    guess_.roles[side + "LowerLeg"] = leg.lower;
    if (!leg.has_tip()) return;
    guess_.roles[side + "Foot"] = leg.tip;
    if (const auto toes = Toes(leg.tip)) guess_.roles[side + "Toes"] = *toes;
  }

  const RestSkeleton& figure_;
  std::span<const BoneName> names_;
  FourLimbs limbs_;
  HumanoidGuess guess_;
};

}  // namespace

HumanoidGuess GuessHumanoid(const v1::Rig& rig) {
  if (std::cmp_greater(rig.bones_size(), Limits().bones)) {
    return {.grounds = "it has more bones than a rig may"};
  }
  const RestSkeleton skeleton(rig);
  std::vector<BoneName> names;
  for (size_t bone = 0; bone < skeleton.size(); ++bone) {
    if (!(skeleton.Position(bone).norm() < 1e30)) return {.grounds = "its bones are out of range"};
    const std::string_view name = rig.bones(static_cast<int>(bone)).name();
    names.push_back(ReadBoneName(name.substr(0, Limits().name_bytes)));
  }

  if (const std::optional<FourLimbs> limbs = LimbsByName(skeleton, names)) {
    if (!StandsUpright(skeleton, *limbs)) {
      return {.grounds = "it has the names of arms and legs, but does not stand upright on two"};
    }
    return BodyReader(skeleton, names, *limbs).Read("names and hierarchy");
  }
  if (const std::optional<FourLimbs> limbs = LimbsByShape(skeleton, names)) {
    return BodyReader(skeleton, names, *limbs).Read("shape, since the names do not tell all");
  }
  return {.grounds = "neither names nor shape show two arms and two legs on an upright trunk"};
}

}  // namespace sinew
