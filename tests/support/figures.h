// Bodies, ground and measures for the tests of grounding.
#pragma once

#include <string>

#include "tests/support/puppet.h"

namespace sinew::test {

// Ankles are 0.08 up and 0.1 to each side, toes 0.15 ahead of them, and the legs are 0.84 long. Its
// limbs are perfectly straight, and each bone is named after its role.
v1::Rig Figure();
// The same with one set, which has this solver.
v1::Rig Figure(const std::string& solver_json);
// The same with a humanoid solver that has this Grounding.
v1::Rig GroundedFigure(const std::string& grounding_json = "{}");
// `plain` under an armature with this transform, with every bone's axes turned at random and
// a helper bone inside each thigh and forearm.
v1::Rig Disguised(const v1::Rig& plain, const Eigen::Quaterniond& turn, double scale, double lift);

// Ticks that set the piece of ground called "ground". The plane rises toward +Z, through the
// origin.
std::string SlopeTick(double degrees);
// Height `low` before the line z = 0, and `high` beyond it.
std::string StepTick(double low, double high);
// A level rectangle, as a Ground.Mesh.
std::string Slab(double height, double x0, double x1, double z0, double z1,
                 const std::string& name = "");

std::string RootAt(const Eigen::Vector3d& position, double yaw_degrees = 0);

// The point under `bone` that is at height `floor` at rest, where `pose` has carried it.
Eigen::Vector3d Sole(const v1::Rig& rig, const Oracle& pose, const std::string& bone,
                     double floor = 0);
// From the middle of the line between `root` and `tip` to `mid`, across that line.
Eigen::Vector3d Bend(const Oracle& pose, const std::string& root, const std::string& mid,
                     const std::string& tip);

}  // namespace sinew::test
