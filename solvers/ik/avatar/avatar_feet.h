// An avatar's feet on the ground, a session at a time. The footstep planner places them, and this
// finds how high the ground is under each, and takes a swinging foot up or down to its next tread.
#pragma once

#include <array>

#include "sinew/v1/frame.pb.h"
#include "solvers/ik/avatar/stance.h"
#include "solvers/ik/grounding/read_grounding.h"
#include "solvers/locomotion/footstep_planner.h"
#include "solvers/locomotion/walking_body.h"

namespace sinew {

// One session, during one update.
struct AvatarSession {
  Lane columns() const { return {batch.columns, lane}; }

  BatchView& batch;
  size_t lane;
  Transformd space;  // From avatar space to the world.
};

class AvatarFeet {
 public:
  AvatarFeet(const WalkingBody& body, const GroundingShape& grounding, const Path& path,
             Compiler& compiler);

  // Fills in the floor of `input`, as the feet last found it.
  void FindFloor(const AvatarShape& shape, const AvatarSession& session, StanceInput& input) const;
  // Fills in one lane of `rows.feet`, for the stance that `rows` has.
  void Step(const AvatarShape& shape, const StanceInput& input, const StrideCues& cues,
            const AvatarSession& session, AvatarRows& rows) const;
  void Explain(const BatchView& batch, const AvatarRows& rows, size_t lane,
               v1::SolverDiagnostics& out) const;

 private:
  // What a foot carries over, in avatar space.
  struct Tread {
    using Scalar = float;

    float height = 0;
    Planar slope;
    float progress = 0;  // Of its swing.
    float floor = 0;     // What `height` comes to under the support, so a slope takes no climbing.
  };

  struct Foot {
    std::string name;
    FootShape shape;
    float rest_yaw = 0;
    HitColumns hit;
    std::array<EventKind, 2> footsteps;  // Up, and down.
    Column<Tread> tread;
  };

  // The planner's, in avatar space.
  struct Frame {
    Planar Out(Planar place) const { return support + TurnedTo(place * kPersonsLeg, ahead); }

    Planar support;
    Planar ahead;
  };

  class Prober;

  FootstepPlan Plan(const AvatarShape& shape, const StanceInput& input, const StrideCues& cues,
                    const Frame& frame, const AvatarSession& session) const;
  static void Climb(const Prober& prober, const StanceInput& input, const PlannedFoot& foot,
                    const Frame& frame, Planar sole, Tread& tread);

  std::array<Foot, 2> feet_;
  float steepest_;  // As a tangent.
  FootstepPlanner planner_;
};

}  // namespace sinew
