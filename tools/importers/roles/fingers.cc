#include "tools/importers/roles/fingers.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "sinew/engine/limits.h"
#include "tools/importers/roles/bone_names.h"

namespace sinew {
namespace {

constexpr std::array kFingerRoles = {"Thumb", "Index", "Middle", "Ring", "Little"};
constexpr std::array kThumbJoints = {"Metacarpal", "Proximal", "Distal"};
constexpr std::array kFingerJoints = {"Proximal", "Intermediate", "Distal"};

// Bones of one finger's name that hang one from another, from the palm outward.
struct FingerChain {
  Finger finger;
  std::vector<size_t> bones;
};

class HandReader {
 public:
  HandReader(const v1::Rig& rig, const RestSkeleton& skeleton, size_t hand)
      : rig_(rig), skeleton_(skeleton), hand_(hand), names_(skeleton.size()) {
    for (size_t bone = hand + 1; bone < skeleton.size(); ++bone) {
      if (skeleton.Carries(hand, bone)) names_[bone] = ReadFingerName(NameOf(bone));
    }
  }

  std::map<std::string, size_t> Read() const {
    std::array<std::vector<size_t>, kFingerRoles.size()> fingers;
    std::vector<std::vector<size_t>> unnamed;
    for (FingerChain& chain : Chains()) {
      if (chain.finger == Finger::kUnnamed) {
        unnamed.push_back(std::move(chain.bones));
      } else if (auto& known = fingers[static_cast<size_t>(chain.finger)];
                 chain.bones.size() > known.size()) {
        known = std::move(chain.bones);
      }
    }
    // Numbers count from the thumb's side, so each takes the next finger that no name has claimed.
    std::ranges::sort(unnamed, {},
                      [&](const std::vector<size_t>& bones) { return NameOf(bones[0]); });
    auto next = unnamed.begin();
    for (size_t i = StartsWithThumb(unnamed) ? 0 : 1; i < fingers.size(); ++i) {
      if (fingers[i].empty() && next != unnamed.end()) fingers[i] = std::move(*next++);
    }

    std::map<std::string, size_t> roles;
    for (size_t i = 0; i < fingers.size(); ++i) {
      const auto& joints = i == 0 ? kThumbJoints : kFingerJoints;
      const size_t first = i == 0 ? RootOfThumb(fingers[i]) : Knuckle(fingers[i]);
      for (size_t k = 0; k < joints.size() && first + k < fingers[i].size(); ++k) {
        roles[absl::StrCat(kFingerRoles[i], joints[k])] = fingers[i][first + k];
      }
    }
    return roles;
  }

 private:
  std::string_view NameOf(size_t bone) const {
    return std::string_view(rig_.bones(static_cast<int>(bone)).name())
        .substr(0, Limits().name_bytes);
  }
  double FromWrist(size_t bone) const { return skeleton_.Between(hand_, bone).norm(); }

  // Where a finger forks, as at a corrective bone, its chain takes the branch that goes on
  // furthest.
  std::vector<FingerChain> Chains() const {
    std::vector<FingerChain> chains;
    std::vector<bool> in_finger(skeleton_.size());
    for (size_t bone = hand_ + 1; bone < skeleton_.size(); ++bone) {
      const std::optional<size_t> parent = skeleton_.Parent(bone);
      // What a finger carries is no other finger, though it be called a ring.
      in_finger[bone] = parent && in_finger[*parent];
      if (in_finger[bone] || !names_[bone] || IsPalm(bone)) continue;
      in_finger[bone] = true;
      FingerChain& chain = chains.emplace_back(FingerChain{names_[bone]->finger, {bone}});
      for (auto on = skeleton_.MainChild(bone); on; on = skeleton_.MainChild(*on)) {
        if (names_[*on] && names_[*on]->finger == chain.finger) chain.bones.push_back(*on);
      }
    }
    return chains;
  }

  // Whether it leads to a finger of another name, or to several, as "FingerBase" may.
  bool IsPalm(size_t bone) const {
    const auto is_other = [&](size_t child) {
      return names_[child] && names_[child]->finger != names_[bone]->finger;
    };
    const auto is_unnamed = [&](size_t child) {
      return names_[child] && names_[child]->finger == Finger::kUnnamed;
    };
    const std::vector<size_t>& children = skeleton_.Children(bone);
    const bool may_be_palm = names_[bone]->metacarpal || names_[bone]->finger == Finger::kUnnamed;
    return may_be_palm && (std::ranges::any_of(children, is_other) ||
                           std::ranges::count_if(children, is_unnamed) > 1);
  }

  // Biped's thumb is "Finger0". Others count from 1, and a thumb starts nearer the wrist.
  bool StartsWithThumb(const std::vector<std::vector<size_t>>& fingers) const {
    if (fingers.size() < 2) return false;
    const std::string name = absl::AsciiStrToLower(std::string(NameOf(fingers[0][0])));
    if (fingers.size() >= kFingerRoles.size() || name.ends_with("finger0")) return true;
    const auto knuckle = [&](const std::vector<size_t>& bones) {
      return FromWrist(bones[std::min(Knuckle(bones), bones.size() - 1)]);
    };
    return knuckle(fingers[0]) < 0.75 * knuckle(fingers[1]);
  }

  // A fourth bone is either a fingertip or a metacarpal, which is longer than its way from the
  // wrist.
  size_t Knuckle(const std::vector<size_t>& bones) const {
    if (bones.empty()) return 0;
    const bool starts_in_palm =
        names_[bones[0]]->metacarpal ||
        (bones.size() > 3 && skeleton_.Between(bones[0], bones[1]).norm() > FromWrist(bones[0]));
    return starts_in_palm ? 1 : 0;
  }

  // A thumb's metacarpal has a role. Only a fourth bone before it, at the wrist, has none.
  size_t RootOfThumb(const std::vector<size_t>& bones) const {
    return bones.size() > 3 && FromWrist(bones[0]) < 0.25 * FromWrist(bones[1]) ? 1 : 0;
  }

  const v1::Rig& rig_;
  const RestSkeleton& skeleton_;
  size_t hand_;
  std::vector<std::optional<FingerName>> names_;  // For each bone below the hand.
};

}  // namespace

std::map<std::string, size_t> FindFingers(const v1::Rig& rig, const RestSkeleton& skeleton,
                                          size_t hand) {
  return HandReader(rig, skeleton, hand).Read();
}

}  // namespace sinew
