// What a machine's joints need besides a solver: mimic joints follow their leaders, and hinges that
// can go right round have their turns counted. Both are done to the incoming pose and again after
// each set, so they hold whichever clip, client or solver has moved a joint.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

// Has the turns of a hinge that `winds` counted from now on.
Winding CountTurns(const Joint& hinge, Compiler& compiler);

// Reads a hinge's or a slide's coordinate from a pose. A mimic joint's is read from its leader.
class JointGauge {
 public:
  JointGauge(const Joint& joint, Compiler& compiler);

  void Read(const BatchView& batch, Rows<float>& out) const;

 private:
  Joint measured_;
  std::optional<Gearing> gearing_;
  std::optional<Column<float>> wound_;
};

// Says that a stage calls PlaceJoint for `joint`.
void DeclarePlaced(const Joint& joint, Compiler& compiler);

// Poses a hinge or a slide at `coordinates`, in `lanes`.
void PlaceJoint(const Joint& joint, const Rows<float>& coordinates, LaneMask lanes,
                BatchView& batch);

// The followers of some bones, and the counts of those bones' turns.
class Mechanism {
 public:
  // For all of the rig's bones.
  explicit Mechanism(Compiler& compiler);
  Mechanism(BoneSpan bones, Compiler& compiler);

  bool empty() const { return followers_.empty() && windings_.empty(); }

  // For the incoming pose, before any solver.
  void Begin(BatchView& batch) const;
  // For a solver that knows the angles, with their whole turns, at which it has left `bone`.
  void SetAngles(BoneIndex bone, const Rows<float>& angles, LaneMask lanes, BatchView& batch) const;
  // After a solver that has acted in `lanes`.
  void AfterSolver(BatchView& batch, LaneMask lanes) const;
  // After solvers that may or may not have.
  void AfterSet(BatchView& batch) const;

 private:
  struct Follower {
    Joint joint;
    JointGauge gauge;
  };

  Mechanism(const std::vector<bool>& includes, Compiler& compiler);
  void PlaceFollowers(BatchView& batch, LaneMask lanes) const;

  std::vector<Follower> followers_;
  std::vector<Winding> windings_;
};

// A stage that calls `step` of the whole rig's mechanism, as far as the rig is compiled. Null if
// there is nothing for it to do.
std::unique_ptr<Stage> CompileMechanism(void (Mechanism::*step)(BatchView&) const,
                                        Compiler& compiler);

}  // namespace sinew
