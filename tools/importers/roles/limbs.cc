#include "tools/importers/roles/limbs.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace sinew {
namespace {

double CosineBetween(const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
  return a.normalized().dot(b.normalized());
}

// ---- By name

class NamedSide {
 public:
  NamedSide(const RestSkeleton& skeleton, std::span<const BoneName> names, BodySide side)
      : figure_(skeleton), names_(names), side_(side) {}

  std::optional<LimbBones> Arm() const {
    for (size_t hand = 0; hand < figure_.size(); ++hand) {
      if (!Is(hand, BodyPart::kHand)) continue;
      const auto lower = Highest(BodyPart::kLowerArm, hand);
      if (!lower) continue;
      if (const auto upper = UpperArm(*lower)) return LimbBones{*upper, *lower, hand};
    }
    for (size_t lower = 0; lower < figure_.size(); ++lower) {
      if (!Is(lower, BodyPart::kLowerArm)) continue;
      if (const auto upper = UpperArm(lower)) return WithUnnamedTip(*upper, lower);
    }
    return std::nullopt;
  }

  std::optional<LimbBones> Leg() const {
    for (size_t foot = 0; foot < figure_.size(); ++foot) {
      if (!Is(foot, BodyPart::kFoot)) continue;
      auto lower = Highest(BodyPart::kLowerLeg, foot);
      if (!lower) lower = Nearest(BodyPart::kLeg, foot);
      if (!lower) continue;
      if (const auto upper = Thigh(*lower)) return LimbBones{*upper, *lower, foot};
    }
    if (const auto leg = LegWithLooseFoot()) return leg;
    for (size_t shin = 0; shin < figure_.size(); ++shin) {
      std::optional<size_t> thigh;
      if (Is(shin, BodyPart::kLowerLeg)) thigh = Thigh(shin);
      if (Is(shin, BodyPart::kLeg)) thigh = Highest(BodyPart::kUpperLeg, shin);
      if (thigh) return WithUnnamedTip(*thigh, shin);
    }
    return std::nullopt;
  }

 private:
  bool Is(size_t bone, BodyPart part) const {
    const BoneName& name = names_[bone];
    return name.part == part && name.side == side_ && !name.helper && !name.end;
  }

  // Above `bone` and apart from it. Where a part is cut in pieces, the highest is the joint.
  std::optional<size_t> Highest(BodyPart part, size_t bone) const {
    std::optional<size_t> highest;
    for (auto above = Nearest(part, bone); above; above = Nearest(part, *above)) highest = above;
    return highest;
  }

  std::optional<size_t> Nearest(BodyPart part, size_t bone) const {
    for (auto above = figure_.Parent(bone); above; above = figure_.Parent(*above)) {
      if (Is(*above, part) && !figure_.Coincide(*above, bone)) return above;
    }
    return std::nullopt;
  }

  std::optional<size_t> UpperArm(size_t forearm) const {
    if (const auto upper = Highest(BodyPart::kUpperArm, forearm)) return upper;
    return Nearest(BodyPart::kShoulder, forearm);
  }

  // No name says "hand" or "foot", so the tip is the first bone past `lower` that is no piece of it
  // and lies far enough off, be it only an end's marker. There may be none.
  LimbBones WithUnnamedTip(size_t upper, size_t lower) const {
    const double least = 0.4 * figure_.Between(upper, lower).norm();
    for (auto bone = figure_.MainChild(lower); bone; bone = figure_.MainChild(*bone)) {
      const BoneName& name = names_[*bone];
      if (name.digit) break;
      const bool is_piece = !name.end && (name.helper || name.part == names_[lower].part);
      if (!is_piece && figure_.Between(lower, *bone).norm() > least) return {upper, lower, *bone};
    }
    return {upper, lower, lower};
  }

  std::optional<size_t> Thigh(size_t shin) const {
    if (const auto thigh = Highest(BodyPart::kUpperLeg, shin)) return thigh;
    if (const auto leg = Nearest(BodyPart::kLeg, shin)) return leg;
    return Nearest(BodyPart::kHip, shin);
  }

  // Rigs that are animated by IK may hang the foot from its control. It is the one that lies where
  // a shin as long as the thigh would end.
  std::optional<LimbBones> LegWithLooseFoot() const {
    for (size_t shin = 0; shin < figure_.size(); ++shin) {
      if (!Is(shin, BodyPart::kLowerLeg) && !Is(shin, BodyPart::kLeg)) continue;
      const auto thigh = Thigh(shin);
      if (!thigh) continue;
      const Eigen::Vector3d step = figure_.Between(*thigh, shin);
      std::optional<LimbBones> leg;
      double least_miss = 0.9 * step.norm();
      for (size_t foot = 0; foot < figure_.size(); ++foot) {
        if (!Is(foot, BodyPart::kFoot)) continue;
        const double miss = (figure_.Between(shin, foot) - step).norm();
        if (miss >= least_miss || figure_.Carries(foot, shin)) continue;
        least_miss = miss;
        leg = LimbBones{*thigh, shin, foot};
      }
      return leg;
    }
    return std::nullopt;
  }

  const RestSkeleton& figure_;
  std::span<const BoneName> names_;
  BodySide side_;
};

// ---- By shape

// The joints along a branch, without dummies. A limb ends well within the first dozen.
std::vector<size_t> JointsOfBranch(const RestSkeleton& skeleton, size_t fork, size_t first) {
  constexpr size_t kEnough = 12;
  std::vector<size_t> joints;
  for (std::optional<size_t> bone = first; bone && joints.size() < kEnough;
       bone = skeleton.MainChild(*bone)) {
    if (!skeleton.Coincide(*bone, joints.empty() ? fork : joints.back())) joints.push_back(*bone);
  }
  return joints;
}

// From 0 to 1: how well `joints` pass for one bone. Twist bones lie on it, near its middle.
double OneBoneLikeness(const RestSkeleton& skeleton, std::span<const size_t> joints) {
  const Eigen::Vector3d bone = skeleton.Between(joints.front(), joints.back());
  double likeness = 1;
  for (const size_t inner : joints.subspan(1, joints.size() - 2)) {
    const Eigen::Vector3d offset = skeleton.Between(joints.front(), inner);
    const double along = offset.dot(bone) / bone.squaredNorm();
    if (!((offset - along * bone).norm() < 0.08 * bone.norm())) return 0;
    likeness *= along > 0.3 && along < 0.7 ? 0.95 : 0.6;
  }
  return likeness;
}

// A length, which is greatest for two long, like bones in line with little before or after them.
double LimbLikeness(const RestSkeleton& skeleton, std::span<const size_t> joints, size_t upper,
                    size_t lower, size_t tip) {
  const Eigen::Vector3d first = skeleton.Between(joints[upper], joints[lower]);
  const Eigen::Vector3d second = skeleton.Between(joints[lower], joints[tip]);
  const double shorter = std::min(first.norm(), second.norm());
  const double balance = shorter / std::max(first.norm(), second.norm());
  const double before = skeleton.Between(joints[0], joints[upper]).norm();
  const Eigen::Vector3d next =
      skeleton.Between(joints[tip], joints[std::min(tip + 1, joints.size() - 1)]);
  const auto in_line = [&](const Eigen::Vector3d& other) {
    return std::pow(std::max(CosineBetween(second, other), 0.0), 2);
  };
  return shorter * balance * in_line(first) *
             OneBoneLikeness(skeleton, joints.subspan(upper, lower - upper + 1)) *
             OneBoneLikeness(skeleton, joints.subspan(lower, tip - lower + 1)) -
         0.3 * before - 0.5 * next.norm() * in_line(next);
}

template <typename Bones>
struct Candidate {
  Bones bones;
  double likeness = 0;
};

Candidate<LimbBones> LikeliestLimb(const RestSkeleton& skeleton, std::span<const BoneName> names,
                                   std::span<const size_t> joints) {
  const auto is = [&](size_t bone, BodyPart part) {
    return names[bone].part == part && !names[bone].helper && !names[bone].end;
  };
  // A limb ends at a bone that is called a hand or a foot, and in any case before fingers and toes.
  size_t first_tip = 2;
  size_t end = 0;
  while (end < joints.size() && !names[joints[end]].digit && !is(joints[end], BodyPart::kToes)) {
    const size_t bone = joints[end++];
    if (end > 2 && (is(bone, BodyPart::kHand) || is(bone, BodyPart::kFoot))) {
      first_tip = end - 1;
      break;
    }
  }

  Candidate<LimbBones> best;
  for (size_t tip = first_tip; tip < end; ++tip) {
    // An end bone is the tip only of a limb that has no hand or foot.
    const bool follows_joint = names[joints[tip]].end && !names[joints[tip - 1]].helper;
    for (size_t lower = follows_joint ? tip - 1 : 1; lower < tip; ++lower) {
      for (size_t upper = 0; upper < lower; ++upper) {
        if (is(joints[upper], BodyPart::kClavicle)) continue;
        const double likeness = LimbLikeness(skeleton, joints, upper, lower, tip);
        if (likeness > best.likeness)
          best = {{joints[upper], joints[lower], joints[tip]}, likeness};
      }
    }
  }
  return best;
}

double LengthOf(const RestSkeleton& skeleton, const LimbBones& limb) {
  return skeleton.Between(limb.upper, limb.lower).norm() +
         skeleton.Between(limb.lower, limb.tip).norm();
}

Eigen::Vector3d Across(const RestSkeleton& skeleton, const LimbPair& pair) {
  return skeleton.Between(pair[1].upper, pair[0].upper);
}

bool AreMirrored(const RestSkeleton& skeleton, const LimbPair& pair) {
  const auto& [a, b] = pair;
  if (skeleton.Coincide(a.upper, b.upper)) return false;
  const Eigen::Vector3d normal = Across(skeleton, pair).normalized();
  const auto miss = [&](size_t of_a, size_t of_b) {
    const Eigen::Vector3d offset = skeleton.Between(a.upper, of_a);
    return (offset - 2 * offset.dot(normal) * normal - skeleton.Between(b.upper, of_b)).norm();
  };
  const double length = std::min(LengthOf(skeleton, a), LengthOf(skeleton, b));
  return miss(a.lower, b.lower) < 0.2 * length && miss(a.tip, b.tip) < 0.35 * length;
}

template <typename Bones>
void KeepLikeliest(std::vector<Candidate<Bones>>& candidates) {
  constexpr size_t kEnough = 32;
  std::ranges::stable_sort(candidates, std::greater(), &Candidate<Bones>::likeness);
  if (candidates.size() > kEnough) candidates.resize(kEnough);
}

std::vector<Candidate<LimbPair>> MirroredPairs(const RestSkeleton& skeleton,
                                               std::span<const BoneName> names) {
  std::vector<Candidate<LimbPair>> pairs;
  for (size_t fork = 0; fork < skeleton.size(); ++fork) {
    if (skeleton.Children(fork).size() < 2) continue;
    std::vector<Candidate<LimbBones>> limbs;
    for (const size_t child : skeleton.Children(fork)) {
      const auto limb = LikeliestLimb(skeleton, names, JointsOfBranch(skeleton, fork, child));
      if (limb.likeness > 0) limbs.push_back(limb);
    }
    KeepLikeliest(limbs);
    for (size_t b = 1; b < limbs.size(); ++b) {
      for (size_t a = 0; a < b; ++a) {
        const LimbPair pair = {limbs[a].bones, limbs[b].bones};
        if (AreMirrored(skeleton, pair)) pairs.push_back({pair, limbs[b].likeness});
      }
    }
  }
  KeepLikeliest(pairs);
  return pairs;
}

bool MakeOneBody(const RestSkeleton& skeleton, const FourLimbs& limbs) {
  for (const LimbBones& arm : limbs.arms) {
    for (const LimbBones& leg : limbs.legs) {
      const std::optional<size_t> fork = skeleton.Fork(arm.upper, leg.upper);
      if (!fork || fork == arm.upper || fork == leg.upper) return false;
    }
  }
  const double leg = LengthOf(skeleton, limbs.legs[0]);
  const auto in_proportion = [&](double length) { return length > leg / 4 && length < leg * 4; };
  return in_proportion(LengthOf(skeleton, limbs.arms[0])) &&
         in_proportion(TrunkOf(skeleton, limbs).norm()) &&
         CosineBetween(Across(skeleton, limbs.arms), Across(skeleton, limbs.legs)) > 0.8 &&
         StandsUpright(skeleton, limbs);
}

}  // namespace

std::optional<FourLimbs> LimbsByName(const RestSkeleton& skeleton,
                                     std::span<const BoneName> names) {
  FourLimbs limbs;
  for (const size_t i : {0, 1}) {
    const NamedSide side(skeleton, names, i == 0 ? BodySide::kLeft : BodySide::kRight);
    const std::optional<LimbBones> arm = side.Arm();
    const std::optional<LimbBones> leg = side.Leg();
    if (!arm || !leg) return std::nullopt;
    limbs.arms[i] = *arm;
    limbs.legs[i] = *leg;
  }
  return limbs;
}

std::optional<FourLimbs> LimbsByShape(const RestSkeleton& skeleton,
                                      std::span<const BoneName> names) {
  const std::vector<Candidate<LimbPair>> pairs = MirroredPairs(skeleton, names);
  std::optional<FourLimbs> best;
  double most = 0;
  for (const Candidate<LimbPair>& legs : pairs) {
    for (const Candidate<LimbPair>& arms : pairs) {
      FourLimbs limbs{.arms = arms.bones, .legs = legs.bones};
      if (Across(skeleton, limbs.arms).dot(Across(skeleton, limbs.legs)) < 0) {
        std::swap(limbs.arms[0], limbs.arms[1]);
      }
      if (arms.likeness + legs.likeness <= most || !MakeOneBody(skeleton, limbs)) continue;
      most = arms.likeness + legs.likeness;
      best = limbs;
    }
  }
  return best;
}

Eigen::Vector3d TrunkOf(const RestSkeleton& skeleton, const FourLimbs& limbs) {
  return (skeleton.Between(limbs.legs[0].upper, limbs.arms[0].upper) +
          skeleton.Between(limbs.legs[1].upper, limbs.arms[1].upper)) /
         2;
}

bool StandsUpright(const RestSkeleton& skeleton, const FourLimbs& limbs) {
  constexpr double kCosineOf50Degrees = 0.643;
  return std::ranges::all_of(limbs.legs, [&](const LimbBones& leg) {
    return CosineBetween(skeleton.Between(leg.tip, leg.upper), TrunkOf(skeleton, limbs)) >
           kCosineOf50Degrees;
  });
}

}  // namespace sinew
