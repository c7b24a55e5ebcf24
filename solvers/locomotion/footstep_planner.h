// Plans footsteps for a body with any number of legs, from how the body moves.
//
// A clock runs through the gait's cycle, and each foot lifts and lands at its own places in it. A
// planted foot stays on its print. A swinging foot is aimed, on every tick, at where its home will
// be in the middle of its next stance, and then at a tread. The clock hurries if a planted foot
// would be left behind, starts when a foot is too far from home, and stops when none is.
//
// The planner is branches and a few floats, so it runs one character at a time. It works on the
// floor, in the body's own frame and in legs' lengths, and leaves heights to grounding.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/locomotion/foothold.h"
#include "solvers/locomotion/gait_blend.h"

namespace sinew {

struct PlannerSettings {
  float variety = 0;    // 0 to 1: how much seeds change the tempo.
  float lean = 0;       // 0 to 1.
  float max_twist = 0;  // How far the hips turn toward a way that no gait goes, in radians.
};

// One update of one session.
struct PlanRequest {
  BodyMove move;  // Since the last update.
  float dt = 0;
  PlannerSettings settings;
  uint64_t seed = 0;
  std::span<const float> shares;  // Of each set, adding up to 1. Default: the first alone.
  float reach = 1;                // See TempoAsked.
  // A phase that the clock is drawn to, and how strongly: 1 is gentle. The first leg is in the
  // middle of its stance at phase 0.
  float phase_hint = 0;
  float phase_pull = 0;
  // What to plan by, in place of what `move` suggests, for a body that sways as it goes.
  std::optional<Course> course;
  std::optional<FloorProbe> floor;  // Without it, feet land anywhere.
  // A bit for each leg that is not where it is planned to be. It counts as lifted.
  uint32_t elsewhere = 0;
  // Called with the leg, whether it lands or lifts, where, and the seconds into the update. For
  // each leg the two come in turn.
  std::optional<absl::FunctionRef<void(size_t, bool, Planar, float)>> on_footstep;
};

// See gait_style.h for what these measure.
struct PlannedFoot {
  Planar place;
  float yaw;
  float lift;
  float pitch;
  bool swings;
  float progress;  // Through its swing or its stance, from 0 to 1.
  float home_yaw;  // The yaw that its gait's own legs have.
  Planar print;    // The one that it is on, or is aimed at.
};

struct FootstepPlan {
  std::array<PlannedFoot, kMostWalkingLegs> feet;
  float phase;     // For clips, from 0 to 1. It never jumps while a gait shows.
  float advanced;  // How far that went in this update.
  float rate;      // Of the clock, in cycles a second. 0 while it stands.
  bool is_new;     // The feet have only now been placed.
  float twist;     // Of the hips.
  Planar lean;     // Of the body: a tangent.
  Planar sway;     // Of the hips, over a foot that bears the body alone.
};

// What a session's body carries over. It plays on through a teleport, as clips do.
struct StrideState {
  using Scalar = float;

  float stepping = 0;  // 0 or 1.
  float phase = 0;
  float clip_lag = 0;  // How far the clips' phase is ahead of the clock's.
  float owed = 0;      // Cycles that it has yet to gain or lose, to be out of step with others.
  float hurry = 1;     // A factor of the gaits' rate.
  float astray = 0;
  float running = 0;
  float twist = 0;
  Planar push;  // The lean, smoothed once and twice.
  Planar lean;
};

// What a foot carries over.
struct StepState {
  using Scalar = float;
  static constexpr float kUnplaced = 0;
  static constexpr float kPlanted = 1;
  static constexpr float kSwinging = 2;

  float mode = kUnplaced;
  float cycle = 0;  // From the middle of its last stance.
  float progress = 0;
  float pitch = 0;
  Planar from;  // The print that it has left.
  float from_yaw = 0;
  Planar print;  // The one that it is on, or is aimed at.
  float yaw = 0;
  Planar bow;  // Of its swing, from the straight line.
  // Where the ground was last looked at for this swing, and how far from there its tread is.
  Planar surveyed;
  Planar to_tread;
  float delay = 0;  // Seconds after its usual landing at which the body is as far from that tread.
  Planar excuse;    // How far from its home a planted foot has had to stay.
};

class FootstepPlanner {
 public:
  // The columns' names start with `key`. There are up to GaitBlend::kMostSets sets.
  FootstepPlanner(std::vector<SteppingLeg> legs, std::vector<WeighedGaits> sets,
                  const std::string& key, Layout& layout);

  // Feet that have not been placed start as if the body had always moved as it does now.
  FootstepPlan Plan(const PlanRequest& request, Lane session) const;
  // Only follows the body's motion, for a session whose feet are doing something else. Returns the
  // rate that its clock would have.
  float Coast(const PlanRequest& request, Lane session) const;

  // Each is for before a Plan. This one says that the body already moves so.
  void SetVelocity(Planar velocity, Lane session) const;
  void SetPhase(float phase, Lane session) const;
  // The session starts again, standing still.
  void Reset(Lane session) const;

  TrackedMotion MotionOf(Lane session) const { return session.Get(motion_); }

 private:
  friend class StrideUpdate;

  std::vector<SteppingLeg> legs_;
  std::vector<WeighedGaits> sets_;
  float top_speed_ = 0;
  Column<TrackedMotion> motion_;
  Column<StrideState> stride_;
  Column<StepState> steps_;  // One for each leg.
  Column<uint32_t> lifted_;  // A bit for each leg whose last report was that.
};

}  // namespace sinew
