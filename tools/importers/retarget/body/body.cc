// A body's bones and its space. neutral_pose.cc has the rest.
#include "tools/importers/retarget/body/body.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew::retarget {
namespace {

constexpr std::array kLimbParts = {"UpperLeg", "LowerLeg", "Foot", "UpperArm", "LowerArm", "Hand"};
constexpr std::array kFingers = {"Thumb", "Index", "Middle", "Ring", "Little"};
constexpr std::array kThumbBones = {"Metacarpal", "Proximal", "Distal"};
constexpr std::array kFingerBones = {"Proximal", "Intermediate", "Distal"};

}  // namespace

Body::Body(const v1::Rig& rig) : skeleton_(rig), rest_(skeleton_.Rest()) {
  for (const auto& [role, name] : rig.roles()) {
    if (const std::optional<size_t> bone = skeleton_.Find(name)) roles_[role] = *bone;
  }
}

absl::StatusOr<Body> Body::Of(const v1::Rig& rig) {
  Body body(rig);
  if (absl::Status found = body.FindBones(); !found.ok()) return found;
  if (absl::Status found = body.FindSpace(rig); !found.ok()) return found;
  body.posed_ = body.LooksPosed();
  for (const Joint& joint : body.rest_) body.neutral_.push_back(joint.rotation);
  body.ReadTrunk();
  for (const Leg& leg : body.legs_)
    body.ReadLimb(leg, body.RestHinge(leg, body.hips(), body.posed_));
  for (const Arm& arm : body.arms_) {
    body.ReadLimb(arm, body.RestHinge(arm, body.chest(), true));
    body.ReadHand(arm);
  }
  body.ReadFeet();
  body.StandOnFloor();
  return body;
}

std::optional<size_t> Body::Role(const std::string& role) const {
  const auto found = roles_.find(role);
  return found == roles_.end() ? std::nullopt : std::optional(found->second);
}

Sole Body::SoleIn(const Pose& pose, size_t side) const {
  const Leg& leg = legs_[side];
  const Quaterniond turn = Turn(pose, leg.tip);
  return {pose[leg.tip].position + turn * leg.sole[kHeel],
          pose[leg.tip].position + turn * leg.sole[kToe]};
}

double Body::Length(const Limb& limb) const {
  return Between(limb.upper, limb.lower).norm() + Between(limb.lower, limb.tip).norm();
}

Vector3d Body::Instep(const Pose& pose, size_t side) const {
  const Leg& leg = legs_[side];
  return pose[leg.toes.value_or(FurthestChild(leg.tip).value_or(leg.tip))].position -
         pose[leg.tip].position;
}

std::optional<size_t> Body::FurthestChild(size_t bone) const {
  const std::vector<size_t> children = skeleton_.Children(bone);
  const auto distance = [&](size_t child) { return Between(bone, child).norm(); };
  const auto furthest = std::ranges::max_element(children, {}, distance);
  if (furthest == children.end() || distance(*furthest) < 1e-3) return std::nullopt;
  return *furthest;
}

absl::Status Body::FindBones() {
  const auto lacks = [](const std::string& role) {
    return absl::NotFoundError(absl::StrCat("no bone has the role ", role));
  };
  if (!Role("hips")) return lacks("hips");
  const size_t hips = *Role("hips");
  for (const size_t i : {0, 1}) {
    const std::string side = i == 0 ? "left" : "right";
    std::vector<size_t> bones;
    for (const char* part : kLimbParts) {
      const std::optional<size_t> bone = Role(side + part);
      if (!bone) return lacks(side + part);
      const size_t above = bones.size() % 3 == 0 ? hips : bones.back();
      if (*bone == above || !skeleton_.Carries(above, *bone)) {
        return absl::NotFoundError(
            absl::StrCat("its ", side, part, ", ", Quoted(skeleton_.Name(*bone)),
                         ", does not hang from ", Quoted(skeleton_.Name(above))));
      }
      bones.push_back(*bone);
    }
    legs_[i] = {{side, bones[0], bones[1], bones[2]}, Role(side + "Toes")};
    arms_[i] = {{side, bones[3], bones[4], bones[5]}, Role(side + "Shoulder")};
    for (size_t finger = 0; finger < kFingers.size(); ++finger) {
      for (size_t k = 0; k < 3; ++k) {
        arms_[i].fingers[finger][k] =
            Role(side + kFingers[finger] + (finger == 0 ? kThumbBones : kFingerBones)[k]);
      }
    }
  }
  return absl::OkStatus();
}

// A rig file need not state its axes, so the body's own shape overrules axes that are far from it.
absl::Status Body::FindSpace(const v1::Rig& rig) {
  const double leg = (Length(legs_[0]) + Length(legs_[1])) / 2;
  const auto has_length = [&](const Limb& limb) {
    return Between(limb.upper, limb.lower).norm() > 0.01 * leg &&
           Between(limb.lower, limb.tip).norm() > 0.01 * leg && Length(limb) < 100 * leg;
  };
  const Vector3d trunk = Shoulders(rest_) - Pelvis(rest_);
  if (!std::ranges::all_of(legs_, has_length) || !std::ranges::all_of(arms_, has_length) ||
      !(trunk.norm() > 0.01 * leg)) {
    return absl::NotFoundError("its trunk or a limb has no length in the rest pose");
  }

  Vector3d up = UpOf(rig);
  if (!rig.has_up() && Cosine(up, trunk) < kCos50) up = NearestAxis(trunk);
  if (up.isZero()) up = trunk.normalized();
  const Vector3d across =
      Between(legs_[1].upper, legs_[0].upper) + Between(arms_[1].upper, arms_[0].upper);
  Vector3d ahead = UnitAcross(across.cross(up), up);
  // In a mirrored model the bones called left are on its right. What is seen is what is kept.
  const Vector3d stated = UnitAcross(ForwardOf(rig), up);
  const double toes = (Instep(rest_, 0) + Instep(rest_, 1)).dot(ahead) / leg;
  if (stated.dot(ahead) < 0 && (rig.has_forward() || toes < -0.06)) {
    std::swap(legs_[0], legs_[1]);
    std::swap(arms_[0], arms_[1]);
    ahead = -ahead;
  }
  if (stated.dot(ahead) > kCos35) ahead = stated;

  skeleton_.Place({Align(up, ahead, kUp, kAhead), 1 / leg});
  rest_ = skeleton_.Rest();
  for (const size_t i : {0, 1}) {
    const double sign = i == 0 ? 1 : -1;
    legs_[i].along = -kUp;
    legs_[i].hinge = kLeft;
    arms_[i].along = sign * kLeft;
    arms_[i].hinge = -sign * kUp;
  }
  return absl::OkStatus();
}

// A pose that was built is upright, and the same on both sides.
bool Body::LooksPosed() const {
  const auto mirrors = [&](const Limb& left, const Limb& right) {
    const Vector3d mirror(-1, 1, 1);
    return Cosine(Between(left.upper, left.lower).cwiseProduct(mirror),
                  Between(right.upper, right.lower)) > kCos5 &&
           Cosine(Between(left.lower, left.tip).cwiseProduct(mirror),
                  Between(right.lower, right.tip)) > kCos5;
  };
  return !mirrors(legs_[0], legs_[1]) || !mirrors(arms_[0], arms_[1]) ||
         Cosine(Shoulders(rest_) - Pelvis(rest_), kUp) < kCos20;
}

// Puts the floor at height 0, and gives the soles their depth. Most rigs stand on their own 0.
void Body::StandOnFloor() {
  constexpr double kToesOverFloor = 0.025;
  constexpr double kAnkleOverFloor = 0.09;
  const std::array insteps = {Instep(rest_, 0), Instep(rest_, 1)};
  const auto lowest = [&](size_t side) {
    return rest_[legs_[side].tip].position.y() + std::min(0.0, insteps[side].y());
  };
  const size_t side = lowest(0) <= lowest(1) ? 0 : 1;
  const bool ends_at_ankle = insteps[side].isZero();
  const double usual = ends_at_ankle ? kAnkleOverFloor : kToesOverFloor;
  const bool on_zero = lowest(side) > -0.03 && lowest(side) < (ends_at_ankle ? 0.5 : 0.3);
  const double floor = on_zero ? 0 : lowest(side) - usual;

  Placement placement = skeleton_.placement();
  placement.offset = -floor * kUp;
  skeleton_.Place(placement);
  rest_ = skeleton_.Rest();
  for (const size_t i : {0, 1}) {
    // A posed body may be in mid-air.
    LowerSole(i, posed_ ? std::min(lowest(side), usual + 0.035) : SoleIn(rest_, i)[kHeel].y());
  }
}

void Body::LowerSole(size_t side, double distance) {
  for (Vector3d& end : legs_[side].sole) end.y() -= distance;
}

}  // namespace sinew::retarget
