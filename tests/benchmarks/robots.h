// A robot arm as plain numbers, and Orocos KDL's ways to bring its tool to a pose.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sinew/engine/geometry.h"

namespace sinew::bench {

// In metres and in radians.
inline constexpr double kPoseTolerance = 1e-5;

// Its fixed joints are folded into the others.
struct RobotArm {
  struct Hinge {
    double midway() const { return (min + max) / 2; }

    Transformd rest;  // In the frame of the hinge before it.
    Vec3d axis;
    double min = 0;  // In radians.
    double max = 0;
  };

  std::vector<Hinge> hinges;
  Transformd tool;  // In the last hinge's frame.
};

// Starts midway between the limits for each pose, and returns all the angles that it ended on.
using ArmSolver = std::function<std::vector<double>(const std::vector<Transformd>& poses)>;

// By name. There are none in a build without KDL.
std::map<std::string, ArmSolver> KdlSolvers(const RobotArm& arm);

}  // namespace sinew::bench
