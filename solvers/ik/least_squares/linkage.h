// One character's chain, as least squares sees it: where its end is, and how its joints can move
// it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "solvers/ik/least_squares/damped_step.h"
#include "solvers/ik/least_squares/least_squares.h"

namespace sinew {

// A joint's rotation from rest: a turn about its axis, then a swing of that axis. A hinge has no
// swing, and a free joint nothing else.
struct JointPosture {
  Quatd swing;
  double angle = 0;
  std::array<double, 3> travel = {};  // The sum of its steps in this tick, about each axis.
};

using Posture = std::vector<JointPosture>;

// A miss of one radian counts as much as one of this part of the reach.
inline constexpr double kReachPerRadian = 0.3;
inline constexpr double kUnboundedAngle = 1e30;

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
  // has one degree of freedom, and a ball three. None may travel farther than `max_travel`. Without
  // `match_rotation`, the end's frame is ignored.
  void Linearise(const Posture& posture, double max_travel, bool match_rotation);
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
  struct Link {
    const Joint* joint;
    Vec3d offset;
    Vec3d axis;
    Quatd zero;
    Quatd cone;  // The widest swing about X: its `x` and `w` are what count.
    // Set by ForwardKinematics.
    Vec3d position;
    Quatd at_rest;  // Its frame, if it alone were at rest.
  };

  std::vector<Link> links_;
  std::vector<DegreeOfFreedom> dofs_;
  Vec3d end_;
  double reach_ = 0;
};

}  // namespace sinew
