// A humanoid, freed of all that is arbitrary in its rig.
//
// Body space has +Y up, +Z ahead and +X to the left. Its floor is at height 0, and its unit is the
// length of a leg, so two bodies' places can be compared as they are. The neutral pose is a T: legs
// straight down on flat feet, arms straight out with the palms down, and the eyes ahead. A Body
// knows the rotation that each bone has in that pose, whatever its rest pose is. A bone's "turn" is
// its rotation away from there, which means the same on every body.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/importers/retarget/body/skeleton.h"

namespace sinew::retarget {

// An arm or a leg.
struct Limb {
  std::string side;  // "left" or "right", as its roles have it.
  size_t upper = 0;
  size_t lower = 0;
  size_t tip = 0;
  Vector3d along;  // The way that it points in the neutral pose,
  Vector3d hinge;  // and the axis about which it then bends.
};

// The points of a sole that bear weight: under the ankle, and under the toes' joint.
enum SoleEnd : uint8_t { kHeel, kToe };
using Sole = std::array<Vector3d, 2>;

struct Leg : Limb {
  std::optional<size_t> toes;
  Sole sole;  // From the ankle, in the neutral pose.
};

struct Arm : Limb {
  std::optional<size_t> collar;
  // From the thumb to the little finger, each from the hand outward.
  std::array<std::array<std::optional<size_t>, 3>, 5> fingers;
};

// Bones that bend as one curve, as a spine's do.
struct Column {
  std::vector<size_t> bones;
  std::vector<double> places;  // Of their middles along it: 0 for the first, and 1 for the last.
};

class Body {
 public:
  // The error's message says what the rig lacks, as a clause: "no bone has the role hips".
  static absl::StatusOr<Body> Of(const v1::Rig& rig);

  const Skeleton& skeleton() const { return skeleton_; }
  const Pose& rest() const { return rest_; }
  // Whether the rest pose is a moment of some motion, and no T or A that was built to stand.
  bool posed() const { return posed_; }

  std::optional<size_t> Role(const std::string& role) const;
  size_t hips() const { return spine_.bones.front(); }
  size_t chest() const { return spine_.bones.back(); }
  const Column& spine() const { return spine_; }  // From the hips to the bone with the arms.
  const Column& neck() const { return neck_; }    // From that to the head. Empty if it has none.
  // The first of each pair is on +X.
  const std::array<Leg, 2>& legs() const { return legs_; }
  const std::array<Arm, 2>& arms() const { return arms_; }

  // The rotation that the bone has in the neutral pose.
  const Quaterniond& Neutral(size_t bone) const { return neutral_[bone]; }
  Quaterniond Turn(const Pose& pose, size_t bone) const {
    return pose[bone].rotation * neutral_[bone].conjugate();
  }
  // The points midway between the hip joints, and between the shoulder joints.
  Vector3d Pelvis(const Pose& pose) const { return Midway(pose, legs_[0], legs_[1]); }
  Vector3d Shoulders(const Pose& pose) const { return Midway(pose, arms_[0], arms_[1]); }
  Sole SoleIn(const Pose& pose, size_t side) const;
  double Length(const Limb& limb) const;
  double HipWidth() const { return Between(legs_[0].upper, legs_[1].upper).norm(); }
  // From the ankle to the toes or, failing those, to any joint below it. Zero if there is none.
  Vector3d Instep(const Pose& pose, size_t side) const;
  // The sine of the angle by which that slopes down.
  double Drop(const Pose& pose, size_t side) const { return -Instep(pose, side).normalized().y(); }
  // A captured instep that is steeper has its heel raised.
  static constexpr double kSteepestDrop = 0.72;

  // What motion shows better than a rest pose does. `hinge` is as the rest pose has it.
  void SetHinge(const Limb& limb, const Vector3d& hinge);
  // The foot lies flat in `pose`.
  void SetFlatFoot(const Pose& pose, size_t side);
  // It would lie flat if it were pitched, from `pose`, until its instep had that Drop.
  void SetFootSlope(Pose pose, size_t side, double drop);
  // Moves the sole down from the ankle.
  void LowerSole(size_t side, double distance);

 private:
  explicit Body(const v1::Rig& rig);

  static Vector3d Midway(const Pose& pose, const Limb& a, const Limb& b) {
    return (pose[a.upper].position + pose[b.upper].position) / 2;
  }
  Vector3d Between(size_t from, size_t to) const {
    return rest_[to].position - rest_[from].position;
  }
  Quaterniond RestTurn(size_t bone) const { return Turn(rest_, bone); }
  void SetTurn(const Pose& pose, size_t bone, const Quaterniond& turn) {
    neutral_[bone] = turn.conjugate() * pose[bone].rotation;
  }
  std::optional<size_t> FurthestChild(size_t bone) const;

  absl::Status FindBones();
  absl::Status FindSpace(const v1::Rig& rig);
  bool LooksPosed() const;
  Column ColumnOf(size_t first, size_t last, const Vector3d& start, const Vector3d& end) const;
  void ReadTrunk();
  void ReadLimb(const Limb& limb, const Vector3d& hinge);
  Vector3d RestHinge(const Limb& limb, size_t carrier, bool by_bend) const;
  void ReadHand(const Arm& arm);
  void ReadFeet();
  void StandOnFloor();

  Skeleton skeleton_;
  std::map<std::string, size_t> roles_;
  Pose rest_;
  std::vector<Quaterniond> neutral_;
  bool posed_ = false;
  Column spine_;
  Column neck_;
  std::array<Leg, 2> legs_;
  std::array<Arm, 2> arms_;
};

}  // namespace sinew::retarget
