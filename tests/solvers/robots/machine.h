// Robots that are described as a URDF describes them, with kinematics of their own that share
// nothing with the importer or the engine.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "sinew/engine/geometry.h"
#include "tests/support/puppet.h"

namespace sinew::test {

// A joint, named for its child link. Its numbers are in radians and metres.
struct MachineJoint {
  std::string link;
  std::string parent;
  std::string type = "fixed";
  Eigen::Vector3d xyz = {0, 0, 0};
  Eigen::Vector3d axis = {0, 0, 1};
  double lower = -3;
  double upper = 3;
  std::string leader;
  double multiplier = 1;
  double offset = 0;
  double velocity = 1;
  Eigen::Vector3d rpy = {0, 0, 0};
};

// By link. A joint that is left out is at 0, and one that mimics is where its leader puts it.
using Positions = std::map<std::string, double>;

// It stands on the link "base", and its tip is the link "tool".
class Machine {
 public:
  explicit Machine(std::vector<MachineJoint> joints) : joints_(std::move(joints)) {}

  // With one chain to "tool", for the slot "t". `settings` end in a comma.
  v1::Rig Rig(const std::string& settings) const;
  v1::Rig BareRig() const;

  Eigen::Affine3d Place(const std::string& link, const Positions& positions) const;
  Positions RandomPositions(std::mt19937& random) const;
  // With the tool's pose at `positions` as its target.
  v1::SessionUpdate Toward(const Positions& positions) const;
  // The most by which a joint is past a stop, or a mimic joint is out of step.
  double Breach(const Positions& positions) const;
  // Expects the solver's `joint_angles` to be legal, and every link to be where they put it.
  void ExpectPossible(const Puppet& puppet) const;

 private:
  const MachineJoint& JointOf(const std::string& link) const;
  double PositionOf(const MachineJoint& joint, const Positions& positions) const;

  std::vector<MachineJoint> joints_;
};

Positions Reported(const v1::SolverDiagnostics& solver);

// A lift, and six hinges with a seventh that mimics the one before it. Its sizes, tilts, ranges and
// gearing are random.
Machine RandomArmOnALift(std::mt19937& random);

// One hinge about Z, "wrist", with the tool 0.2 m out along X.
Machine Wrist(double lower_degrees, double upper_degrees);

}  // namespace sinew::test
