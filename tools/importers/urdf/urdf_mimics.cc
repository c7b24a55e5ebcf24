#include "tools/importers/urdf/urdf_mimics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "absl/strings/str_format.h"
#include "sinew/engine/range.h"
#include "solvers/base/names.h"
#include "solvers/skeleton/joint.h"

namespace sinew {
namespace {

constexpr Range kGearingRange = {-1e6, 1e6};

// A joint's position in the API, for one radian or metre.
double ApiUnits(const v1::Joint& joint) { return joint.has_slide() ? 1 : 1 / kRadiansPerDegree; }

bool HasStops(const v1::Joint& joint) {
  return joint.has_limit() || joint.slide().has_min() || joint.slide().has_max();
}

// In radians or metres.
Range StopsOf(const v1::Joint& joint) {
  if (joint.has_slide()) {
    return {joint.slide().has_min() ? joint.slide().min() : -kEndlessSlide,
            joint.slide().has_max() ? joint.slide().max() : kEndlessSlide};
  }
  if (!joint.has_limit()) return {-kEndlessTurn, kEndlessTurn};
  return {joint.limit().min_degrees() * kRadiansPerDegree,
          joint.limit().max_degrees() * kRadiansPerDegree};
}

class MimicTies {
 public:
  explicit MimicTies(UrdfProblems& problems) : problems_(problems) {}

  void TieAll(std::span<UrdfJoint> joints) {
    for (UrdfJoint& joint : joints) {
      names_.push_back(joint.element->Attribute("name"));
      by_name_.emplace(names_.back(), &joint);
    }
    for (UrdfJoint& joint : joints) {
      if (joint.mimic && !problems_.full()) Tie(joint);
    }
    for (UrdfJoint& joint : joints) {
      if (leaders_.contains(&joint) && !problems_.full()) Check(joint);
    }
  }

 private:
  void Tie(UrdfJoint& follower) {
    const UrdfJoint::Mimic& mimic = *follower.mimic;
    const size_t namesakes = by_name_.count(mimic.joint);
    if (namesakes == 0) {
      return problems_.Warn(
          code::kMimicIgnored, *follower.element,
          absl::StrFormat("it mimics %s, which is no joint, so it moves by itself; %s",
                          Quoted(mimic.joint), MendForUnknown(mimic.joint, names_)));
    }
    if (namesakes > 1) {
      return problems_.Error(
          code::kAmbiguous, *follower.element,
          absl::StrFormat("it mimics %s, and %d joints have that name; rename all but one",
                          Quoted(mimic.joint), namesakes));
    }
    const UrdfJoint& leader = *(leaders_[&follower] = by_name_.find(mimic.joint)->second);
    v1::Joint::Mimic& out = *follower.motion.mutable_mimic();
    out.set_leader(leader.motion.bone());
    const double multiplier =
        mimic.multiplier * (ApiUnits(follower.motion) / ApiUnits(leader.motion));
    if (multiplier != 1) out.set_multiplier(multiplier + 0.0);  // Adding 0 turns -0 into 0.
    out.set_offset(mimic.offset * ApiUnits(follower.motion) + 0.0);
  }

  void Check(UrdfJoint& follower) {
    const UrdfJoint* leader = &follower;
    double multiplier = 1;
    double offset = 0;
    for (size_t steps = 0; leaders_.contains(leader); leader = leaders_.at(leader)) {
      if (++steps > leaders_.size()) {
        return problems_.Error(
            code::kBoneCycle, *follower.element,
            "the joints that it mimics follow each other in a circle; remove one mimic");
      }
      offset += multiplier * leader->mimic->offset;
      multiplier *= leader->mimic->multiplier;
      if (!kGearingRange.Holds(multiplier) || !kGearingRange.Holds(offset)) {
        return problems_.Error(
            code::kOutOfRange, *follower.element,
            absl::StrFormat("its mimic's multiplier or offset comes to over %g; lower it",
                            kGearingRange.max));
      }
    }
    if (HasStops(follower.motion)) CheckStops(follower, *leader, multiplier, offset);
  }

  // A follower's stops hold its leader back. But robots' own tools never look at them, so in many a
  // gripper's file they have the wrong sign, and would hold it shut.
  void CheckStops(UrdfJoint& follower, const UrdfJoint& leader, double multiplier, double offset) {
    const Range own = StopsOf(follower.motion);
    Range& travel = travels_.try_emplace(&leader, StopsOf(leader.motion)).first->second;
    Range left = travel;
    if (multiplier != 0) {
      const double ends[] = {(own.min - offset) / multiplier, (own.max - offset) / multiplier};
      left = {std::max(travel.min, std::ranges::min(ends)),
              std::min(travel.max, std::ranges::max(ends))};
    }
    const double width = travel.max - travel.min;
    const std::string name = Quoted(leader.element->Attribute("name"));
    if (left.max - left.min < 0.1 * std::min(width, 1.0) ||
        (multiplier == 0 && !own.Holds(offset))) {
      follower.motion.clear_limit();
      if (follower.motion.has_slide()) {
        follower.motion.mutable_slide()->clear_min();
        follower.motion.mutable_slide()->clear_max();
      }
      return problems_.Warn(
          code::kRangeChanged, *follower.element,
          absl::StrFormat(
              "its limit would leave joint %s, which it mimics, next to no room, so it is left out",
              name));
    }
    if (HasStops(leader.motion) && left.max - left.min < 0.99 * width) {
      problems_.Warn(code::kRangeChanged, *follower.element,
                     absl::StrFormat("its limit keeps joint %s, which it mimics, within %g to %g; "
                                     "widen it if that is not meant",
                                     name, left.min, left.max));
    }
    travel = left;
  }

  UrdfProblems& problems_;
  std::vector<std::string> names_;
  std::multimap<std::string, const UrdfJoint*> by_name_;
  std::map<const UrdfJoint*, const UrdfJoint*> leaders_;
  std::map<const UrdfJoint*, Range> travels_;  // What its followers so far leave of each leader's.
};

}  // namespace

void TieMimics(std::span<UrdfJoint> joints, UrdfProblems& problems) {
  MimicTies(problems).TieAll(joints);
}

}  // namespace sinew
