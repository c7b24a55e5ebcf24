// Works out how far each bone of a rest pose has turned from the neutral pose.
#include <algorithm>
#include <cmath>

#include "tools/importers/clips/sampling.h"
#include "tools/importers/retarget/body/body.h"

namespace sinew::retarget {

Column Body::ColumnOf(size_t first, size_t last, const Vector3d& start, const Vector3d& end) const {
  Column column = {skeleton_.Path(first, last)};
  column.bones.insert(column.bones.begin(), first);
  Vector3d from = start;
  double gone = 0;
  for (size_t i = 0; i < column.bones.size(); ++i) {
    const Vector3d to = i + 1 < column.bones.size() ? rest_[column.bones[i + 1]].position : end;
    // No two bones may share a place.
    const double length = (to - from).norm() + 1e-4;
    column.places.push_back(gone + length / 2);
    gone += length;
    from = to;
  }
  const double low = column.places.front();
  const double span = column.places.back() - low;
  for (double& place : column.places) place = span > 0 ? (place - low) / span : 1;
  return column;
}

// Spines and collar bones are placed as each rigger likes, so where they point says little. A built
// trunk is taken to be neutral as it is. A posed one is judged by the hip and shoulder joints.
void Body::ReadTrunk() {
  const size_t hips = *Role("hips");
  std::optional<size_t> head = Role("head");
  if (head && (head == hips || !skeleton_.Carries(hips, *head))) head.reset();
  size_t chest = *skeleton_.Parent(arms_[0].upper);
  while (chest != hips && (!skeleton_.Carries(chest, arms_[1].upper) || chest == Role("neck") ||
                           chest == head || !skeleton_.Carries(chest, head.value_or(chest)))) {
    chest = *skeleton_.Parent(chest);
  }
  spine_ = ColumnOf(hips, chest, Pelvis(rest_), Shoulders(rest_));
  if (head) {
    const Vector3d base = rest_[skeleton_.Path(chest, *head).front()].position;
    neck_ = ColumnOf(chest, *head, base, rest_[*head].position);
  }
  if (!posed_) return;

  const Vector3d trunk = Shoulders(rest_) - Pelvis(rest_);
  const Quaterniond low = Align(kLeft, kUp, Between(legs_[1].upper, legs_[0].upper), trunk);
  const Quaterniond high = Align(kLeft, kUp, Between(arms_[1].upper, arms_[0].upper), trunk);
  const auto bend = [&](const Column& column, const Quaterniond& from, const Quaterniond& to) {
    for (size_t i = 0; i < column.bones.size(); ++i) {
      SetTurn(rest_, column.bones[i], SlerpByHalving(from, to, column.places[i]));
    }
  };
  bend(spine_, low, high);
  for (const Arm& arm : arms_) {
    if (arm.collar) SetTurn(rest_, *arm.collar, high);
  }
  if (!head) return;

  // People keep their gaze about level. But if the rigger laid an axis across the hips, the head
  // has one across it too, and its crown is along the axis that the neck lies along.
  Vector3d ears = high * kLeft;
  Vector3d crown = Cosine(trunk, kUp) > kCos35 ? kUp : trunk;
  const auto own = [&](size_t bone, const Vector3d& v) -> Vector3d {
    return rest_[bone].rotation.conjugate() * v;
  };
  if (const Vector3d across = own(hips, low * kLeft); Cosine(across, NearestAxis(across)) > kCos5) {
    const size_t neck = *skeleton_.Parent(*head);
    const Vector3d top = rest_[*head].rotation * NearestAxis(own(neck, Between(neck, *head)));
    ears = rest_[*head].rotation * NearestAxis(own(*head, ears));
    if (std::abs(top.dot(ears)) < 0.5 && Cosine(top, Between(neck, *head)) > 0.3) crown = top;
  }
  const Quaterniond gaze = Align(kLeft, kUp, ears, crown);
  bend(neck_, high, gaze);
  for (const char* role : {"leftEye", "rightEye", "jaw"}) {
    if (const std::optional<size_t> bone = Role(role)) SetTurn(rest_, *bone, gaze);
  }
}

// A limb that is clearly bent shows its hinge. A straight one is taken to have swung from the
// neutral pose by the shortest way, as an A-pose's arms have.
Vector3d Body::RestHinge(const Limb& limb, size_t carrier, bool by_bend) const {
  const Vector3d upper = Between(limb.upper, limb.lower);
  const Vector3d lower = Between(limb.lower, limb.tip);
  if (by_bend && Cosine(upper, lower) < kCos20) return upper.cross(lower);
  const Quaterniond carried = RestTurn(carrier);
  return Swing(carried * limb.along, upper) * (carried * limb.hinge);
}

void Body::ReadLimb(const Limb& limb, const Vector3d& hinge) {
  const Vector3d upper = Between(limb.upper, limb.lower);
  const Quaterniond turn = Align(limb.along, limb.hinge, upper, hinge);
  SetTurn(rest_, limb.upper, turn);
  SetTurn(rest_, limb.lower, Swing(upper, Between(limb.lower, limb.tip)) * turn);
}

void Body::SetHinge(const Limb& limb, const Vector3d& hinge) {
  // A built pose has its palms where they belong, whichever way its elbows bend.
  const Quaterniond lower = neutral_[limb.lower];
  ReadLimb(limb, hinge);
  if (!posed_) neutral_[limb.lower] = lower;
  for (const Arm& arm : arms_) {
    if (arm.tip == limb.tip) ReadHand(arm);
  }
}

// The knuckles show how a hand lies. Without them it is taken to go straight on from the forearm.
void Body::ReadHand(const Arm& arm) {
  std::vector<size_t> knuckles;
  Vector3d along = Vector3d::Zero();
  for (size_t finger = 1; finger < arm.fingers.size(); ++finger) {
    if (!arm.fingers[finger][0]) continue;
    knuckles.push_back(*arm.fingers[finger][0]);
    along += Between(arm.tip, knuckles.back());
  }
  Quaterniond hand = RestTurn(arm.lower);
  if (knuckles.size() > 2) {
    hand = Align(arm.along, kAhead, along, Between(knuckles.back(), knuckles.front()));
  } else if (const std::optional<size_t> end = FurthestChild(arm.tip); end && posed_) {
    hand = Swing(hand * arm.along, Between(arm.tip, *end)) * hand;
  }
  SetTurn(rest_, arm.tip, hand);

  for (const auto& finger : arm.fingers) {
    Quaterniond turn = hand;
    for (size_t k = 0; k < finger.size(); ++k) {
      if (!finger[k]) continue;
      const bool goes_on = k + 1 < finger.size() && finger[k + 1];
      if (const std::optional<size_t> next = goes_on ? finger[k + 1] : FurthestChild(*finger[k])) {
        turn = Swing(turn * arm.along, Between(*finger[k], *next)) * turn;
      }
      SetTurn(rest_, *finger[k], turn);
    }
  }
}

void Body::SetFlatFoot(const Pose& pose, size_t side) {
  constexpr double kShortestInstep = 0.04;
  constexpr double kUsualInstep = 0.155;
  Leg& leg = legs_[side];
  const Vector3d instep = Instep(pose, side);
  const Vector3d level = Across(instep, kUp);
  const bool shows_heading = level.norm() > kShortestInstep;
  const Vector3d knee = posed_ ? (Turn(pose, leg.lower) * kLeft).cross(kUp) : kAhead;
  const Quaterniond turn = Align(kUp, kAhead, kUp, shows_heading ? level : knee);
  SetTurn(pose, leg.tip, turn);
  if (leg.toes) SetTurn(pose, *leg.toes, turn);
  const Vector3d heel = std::min(0.0, instep.y()) * kUp;
  leg.sole = {heel, heel + (leg.toes ? level.norm() : kUsualInstep) * kAhead};
}

void Body::SetFootSlope(Pose pose, size_t side, double drop) {
  const Vector3d instep = Instep(pose, side);
  const Vector3d flat(0, -drop, std::sqrt(1 - drop * drop));
  const Quaterniond shin = Turn(pose, legs_[side].lower);
  const Quaterniond back =
      (instep.isZero() ? shin : Align(flat, kLeft, instep, shin * kLeft)).conjugate();
  for (Joint& joint : pose) joint = {back * joint.position, back * joint.rotation};
  SetFlatFoot(pose, side);
}

// A built pose stands on flat feet. In a posed one only a low foot under an upright shin does. Any
// other gets the slope of that one's instep, or failing that a usual one.
void Body::ReadFeet() {
  constexpr double kUsualDrop = 0.45;
  const auto height = [&](size_t side) { return rest_[legs_[side].tip].position.y(); };
  const auto is_flat = [&](size_t side) {
    return !posed_ || (height(side) < height(1 - side) + 0.025 && Drop(rest_, side) >= 0 &&
                       Drop(rest_, side) < kSteepestDrop &&
                       Cosine(Between(legs_[side].tip, legs_[side].lower), kUp) > kCos35);
  };
  for (const size_t side : {0, 1}) {
    if (is_flat(side)) {
      SetFlatFoot(rest_, side);
    } else {
      SetFootSlope(rest_, side, is_flat(1 - side) ? Drop(rest_, 1 - side) : kUsualDrop);
    }
  }
}

}  // namespace sinew::retarget
