// A player's body from a headset, two controllers, and up to seven more trackers.
//
// Each update the stance (stance.h) reads the trackers for what the body is doing, and the feet
// (avatar_feet.h) step under it. The trunk is then hung from the head, and the hands and the feet
// get goals (avatar_kernel.h). The whole body that owns the avatar does the rest: its springs bring
// what is out of reach within it, and its limbs go to the goals.
#pragma once

#include <span>

#include "solvers/ik/avatar/avatar_feet.h"
#include "solvers/ik/avatar/calibration.h"
#include "solvers/locomotion/root_tracker.h"

namespace sinew {

class Avatar {
 public:
  // `trackers` are by TrackerNumber. CanBeAvatar holds, and the rig has a calibration.
  Avatar(std::span<const TrackedBone> trackers, WalkingBody body, const GroundingShape& grounding,
         const Path& path, Compiler& compiler);

  // Poses the trunk in those of `lanes` that have had a head, and returns them. `translation` is
  // that of the hips.
  LaneMask Pose(BatchView& batch, LaneMask lanes, Rows<Vec3f>& translation) const;
  // The lanes will start afresh.
  void Idle(BatchView& batch, LaneMask lanes) const;

  // The rest are for after a Pose that returned some lanes.
  LaneMask Placed(const BatchView& batch) const { return batch[rows_].lanes; }
  // An effector's target. In the other lanes it is the tracker's own.
  const TargetRows& Goal(const BatchView& batch, size_t tracker) const {
    return batch[rows_].goals[tracker];
  }
  // For a knee, before its leg goes to `goal`; for an elbow, after.
  const TargetRows& Pole(BatchView& batch, size_t tracker, const TargetRows& goal) const;
  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const {
    feet_.Explain(batch, batch[rows_], lane, out);
  }

 private:
  AvatarTick TickOf(BatchView& batch) const;
  StanceInput ReadInput(const AvatarTick& tick, const BatchView& batch, size_t lane) const;
  void Decide(const AvatarTick& tick, BatchView& batch, size_t lane) const;

  AvatarShape shape_;
  WalkingBody body_;
  AvatarFeet feet_;
  std::array<Scratch<TargetRows>, kTrackerCount> trackers_;
  std::array<TrackerState<Column>, kTrackerCount> memory_;
  Column<uint32_t> started_;  // 0 or 1.
  Column<StanceState> stance_;
  RootTracker root_;
  CalibrationColumns calibration_;
  Column<uint32_t> airborne_;
  Scratch<AvatarRows> rows_;
  Scratch<Rows<Quatf>> spine_;
};

}  // namespace sinew
