// One session's stance, during one update. Its parts are in stance.cc, floor_posture.cc and
// gait_cues.cc. Lengths are in metres of avatar space, times in seconds and angles in radians.
#pragma once

#include <utility>

#include "solvers/ik/avatar/stance.h"

namespace sinew {

class StanceUpdate {
 public:
  StanceUpdate(const AvatarShape& shape, const StanceInput& input, StanceState& state)
      : shape_(shape),
        input_(input),
        state_(state),
        head_(*input.trackers[kHeadTracker]),
        hands_(Pair(kHandTrackers)),
        feet_(Pair(kFootTrackers)),
        dt_(input.dt) {}

  StrideCues Run(size_t lane, StanceRows& rows);

 private:
  // The head is this much of the trunk's lean ahead of the feet, and the hips the rest behind.
  static constexpr float kHeadShare = 0.5F;
  // Of what is read from the hands, so that one that drops out causes no pop.
  static constexpr float kCueLag = 0.05F;

  struct SightedPair {
    Planar middle() const { return (left.level() + right.level()) * 0.5F; }
    float higher() const { return std::max(left.place.y, right.place.y); }

    Sighting left;
    Sighting right;
  };

  std::optional<SightedPair> Pair(size_t first) const {
    if (!input_.trackers[first] || !input_.trackers[first + 1]) return std::nullopt;
    return SightedPair{*input_.trackers[first], *input_.trackers[first + 1]};
  }

  // As Closed. What is younger than its lag is a plain mean.
  float Closing(float lag) const {
    if (input_.fresh) return 1;
    return dt_ > 0 ? Closed(dt_, std::clamp(state_.age - dt_, 0.0F, lag)) : 0;
  }
  Planar InBody(Planar a) const { return SeenFrom(a, ahead_); }
  Planar OutOfBody(Planar a) const { return TurnedTo(a, ahead_); }
  float ArmLength() const { return shape_.arms[0].upper + shape_.arms[0].lower; }

  // stance.cc
  void Carry();
  void FollowHead();
  std::optional<Planar> HeadHeading() const;
  Planar Witness(float walks) const;
  void Face();
  bool IsOffBalance(Planar strayed) const;
  float UsualLean() const;
  Planar Lead() const;
  void FollowWithSupport(Planar slack);
  float OverHands(float guess);
  void Lean(Planar strayed);
  void Balance();
  void WriteTrunk(size_t lane, StanceRows& rows) const;

  // floor_posture.cc
  float Jumping() const;
  bool IsOnHands() const;
  bool IsTooLowToCrouch() const;
  void BeginToGetDown(bool sits);
  float ThighAngle() const;
  void GoUpOrDown();
  void WriteLegs(size_t lane, StanceRows& rows) const;

  // gait_cues.cc
  StrideCues ReadGait();

  const AvatarShape& shape_;
  const StanceInput& input_;
  StanceState& state_;
  const Sighting& head_;
  std::optional<SightedPair> hands_;
  std::optional<SightedPair> feet_;
  float dt_;

  Planar ahead_;      // The way that the body faces.
  float speed_ = 0;   // The head's, along the floor.
  float height_ = 0;  // The head's, over the floor.
  float drop_ = 0;    // How far that is under its standing height.
  Vec3f crown_ = {0, 1, 0};
  float pitch_ = 0;   // The head's. Above 0 it is bowed.
  float glance_ = 0;  // The sine of its turn from the body.
  Course course_;
};

}  // namespace sinew
