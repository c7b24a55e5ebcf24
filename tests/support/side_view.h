// A weapon's muzzle as seen from its character's side, for a character that faces +Z with +Y up.
#pragma once

#include <numbers>

#include "tests/support/puppet.h"

namespace sinew::test {

inline Eigen::Vector3d Barrel(const Oracle& pose) {
  return pose.World("muzzle").linear().col(2).normalized();
}

inline double Pitch(const Eigen::Vector3d& way) {
  return std::atan2(way.y(), way.z()) * 180 / std::numbers::pi;
}

// Degrees to the left of the plane that is seen from the side.
inline double Heading(const Eigen::Vector3d& way) {
  return std::asin(way.normalized().x()) * 180 / std::numbers::pi;
}

// Both are in degrees.
inline double MissFromSide(const Oracle& pose, const Eigen::Vector3d& target) {
  return std::abs(
      std::remainder(Pitch(Barrel(pose)) - Pitch(target - pose.Position("muzzle")), 360));
}
inline double Miss(const Oracle& pose, const Eigen::Vector3d& target) {
  return Degrees(Barrel(pose), target - pose.Position("muzzle"));
}

// The point `distance` from `from`, at a pitch of `degrees`.
inline Eigen::Vector3d AtPitch(const Eigen::Vector3d& from, double degrees, double distance) {
  return from + Turn(-degrees, {1, 0, 0}) * Eigen::Vector3d(0, 0, distance);
}

}  // namespace sinew::test
