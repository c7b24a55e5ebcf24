// Seeded geometry for property tests.
#pragma once

#include <Eigen/Geometry>
#include <random>

#include "sinew/v1/geometry.pb.h"
#include "sinew/v1/rig.pb.h"

namespace sinew::test {

Eigen::Vector3d RandomDirection(std::mt19937& random);
Eigen::Quaterniond RandomRotation(std::mt19937& random);
// A rotation for every bone: its rest rotation, turned by up to `degrees` about any axis.
v1::Pose RandomPose(std::mt19937& random, const v1::Rig& rig, double degrees);

}  // namespace sinew::test
