// One session's clock and feet, taken out of their columns for an update of the footstep planner.
#pragma once

#include "absl/container/inlined_vector.h"
#include "solvers/locomotion/footstep_planner.h"

namespace sinew {

class StrideUpdate {
 public:
  // Of every number that is carried over.
  static constexpr Range kRange = {-1e5, 1e5};

  StrideUpdate(const FootstepPlanner& planner, const PlanRequest& request, Lane session);

  FootstepPlan Plan();
  float Coast();
  // False if a number has left its range.
  bool Save() const;

 private:
  struct Footprint {
    Planar place;
    float yaw;
  };

  // A body at this speed has its gait's stance, and not its standing one.
  static constexpr float kGaitSpeed = 0.25F;
  // A foot lands, and should leave, within this part of the span from its home.
  static constexpr float kTrailShare = 0.56F;
  static constexpr Planar kUnsurveyed = {0, 100};

  size_t leg_count() const { return steps_.size(); }

  void ElapseInParts(const BodyMove& move, float dt);
  void Elapse(const BodyMove& move, float dt);
  void Carry(const BodyMove& move, Planar facing);
  void BlendGaits(float closed);
  void FollowBody(float dt);
  void PlaceNewFeet();

  // Where a foot's home will be after `seconds`.
  Footprint HomeAfter(size_t leg, float seconds) const;
  // Above 1, a foot is far enough from home to be worth a step.
  float Unrest(size_t leg) const;
  bool IsStrained(size_t leg) const;
  std::optional<size_t> FootToStartWith(float least_unrest) const;
  void StartOrStop();
  void StartWith(size_t leg);

  float WantedHurry(float dt);
  void AdvanceClock(float dt);
  void GiveWay(size_t leg);
  void Stand(size_t leg, float cycles);
  void Swing(size_t leg, float cycles, float dt);
  void Report(size_t leg, bool lands) const;

  // These are in stride_aiming.cc.
  float SecondsToLand(size_t leg) const;
  Footprint Landing(size_t leg) const;
  void ForeseeClimb(size_t leg);
  // See ShiftOntoTread for `headed`.
  Planar Foothold(size_t leg, const Footprint& aim, float headed) const;
  // The same, but the ground is looked at only once the aim has moved.
  Planar OnTread(size_t leg, const Footprint& aim, float headed);
  void Aim(size_t leg, float closed);
  Planar ExcuseFor(size_t leg);
  // The place of `own`, moved out to its own side as far as its partner's print asks.
  Planar ClearOfPartner(size_t leg, const Footprint& own) const;
  // How far the middle of a swing must be off the straight line, to pass its partner.
  Planar BowRoundPartner(size_t leg) const;

  // And these in stride_posing.cc.
  float RunningLift(float progress) const;
  float Advance(size_t leg) const;
  PlannedFoot Describe(size_t leg);

  const FootstepPlanner& planner_;
  const PlanRequest& request_;
  Lane session_;
  TrackedMotion motion_;
  StrideState stride_;
  absl::InlinedVector<StepState, kMostWalkingLegs> steps_;
  GaitBlend blend_;
  float rate_ = 0;  // Of the clock, but for its hurry onto a tread.
  float elapsed_ = 0;
  float advanced_ = 0;
};

}  // namespace sinew
