// One character's chain, as least squares sees it: where its end is, and how its joints can move
// it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "solvers/ik/least_squares/damped_step.h"
#include "solvers/ik/least_squares/least_squares.h"

namespace sinew {

// A joint's rotation from rest: a turn about its axis, then a swing of that axis. A hinge has no
// swing, and a free joint nothing else.
struct JointPosture {
  Quatd swing;
  double coordinate = 0;              // The turn's angle; with a motor, the motor's coordinate.
  std::array<double, 3> travel = {};  // The sum of its steps in this tick, about each axis.
};

using Posture = std::vector<JointPosture>;

// A miss of one radian counts as much as one of this part of the reach.
inline constexpr double kReachPerRadian = 0.3;
inline constexpr double kUnboundedAngle = 1e30;

// How much of a goal's frame the end has to take.
struct Match {
  bool rotation = false;
  std::optional<Vec3d> axis;  // In the end's frame. Only this direction has to match.
};

// The least rotation after which the frame `from` matches `to`.
Quatd TurnToMatch(const Match& match, const Quatd& from, const Quatd& to);

class Linkage {
 public:
  struct End {
    Vec3d position;
    Quatd frame;
  };

  // It keeps its memory from one character to the next.
  void Load(std::span<const LinkRows> rows, size_t lane, Posture& posture);
  void Store(const Posture& posture, size_t lane, std::span<LinkRows> rows) const;

  End ForwardKinematics(const Posture& posture);
  // Sets the Jacobian and the bounds at `posture`, which ForwardKinematics was last given. A hinge
  // has one degree of freedom, a ball three, and all the links of a motor one. None may travel
  // farther than `max_travel`. Turns of the end that `match` leaves free are ignored.
  void Linearise(const Posture& posture, double max_travel, const Match& match);
  std::span<DegreeOfFreedom> dofs() { return dofs_; }
  // Sets steps that bend each joint after the first a little, and twist none.
  void PlanPerturbation();
  // Takes the step of each degree of freedom.
  void Move(const Posture& from, Posture& to) const;

  // Any legal posture. `random` is the state of a generator.
  void Randomise(uint64_t& random, Posture& posture) const;
  bool IsAgainstALimit(const Posture& posture) const;
  double reach() const { return reach_; }

 private:
  // See the Drive of links-inl.h.
  struct Drive {
    const Motor* motor = nullptr;
    bool first = false;
    Vec3d stroke;
    // Only a motor's first link has these.
    double low = 0;
    double high = 0;
    double unit = 0;
    double start = 0;
    double spread = 0;  // Restarts this far from `start` try all that its links can do.
    size_t dof = 0;
  };

  struct Link {
    const Joint* joint;
    Vec3d offset;
    Vec3d axis;
    Quatd zero;
    Quatd cone;  // The widest swing about X: its `x` and `w` are what count.
    Drive drive;
    // Set by ForwardKinematics.
    Vec3d position;
    Quatd at_rest;  // Its frame, if it alone were at rest.
  };

  void LoadDrive(const LinkRows& row, size_t lane);
  Drive& FirstDrive(const Link& link) { return links_[link.drive.motor->first_link].drive; }

  std::vector<Link> links_;
  std::vector<DegreeOfFreedom> dofs_;
  End end_;
  double reach_ = 0;
};

}  // namespace sinew
