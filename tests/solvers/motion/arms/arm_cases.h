// The bodies and solvers that every rule of an arm is checked on.
#pragma once

#include <functional>
#include <optional>

#include "tests/support/motion/arms.h"
#include "tests/support/motion/measures.h"
#include "tests/support/puppet.h"

namespace sinew::test {

struct ArmCase {
  // Holds the hand's target still for one tick of the body's idle.
  WorldPose Reach(const Eigen::Vector3d& place,
                  const std::optional<Eigen::Quaterniond>& rotation = std::nullopt) const;
  void Aim(v1::SessionUpdate& update, const Eigen::Vector3d& place,
           const std::optional<Eigen::Quaterniond>& rotation = std::nullopt) const;
  // A distance, in centimetres of an arm that is 55 cm long, as the mannequin's is.
  double Cm(const Eigen::Vector3d& a, const Eigen::Vector3d& b) const {
    return (a - b).norm() / arm.length * 55;
  }
  double LongestElbowMove(const Motion& motion) const {
    return LongestMove(motion, {arm.elbow}) * motion.body().cm / arm.length * 55;
  }

  std::string body;
  std::string solver;  // "humanoid" or "whole_body".
  v1::Rig plain;       // Without the solver.
  v1::Rig rig;
  std::string idle;  // Clips. Empty is the rest pose.
  std::string walk;
  JudgedArm arm;
};

// `body` with one solver, which has these settings.
v1::Rig WithSolver(const v1::Rig& body, const std::string& solver, const std::string& json = "");

// Each body, with each solver, on one side or the other. Public models are left out if they are
// absent.
void ForEachArm(const std::function<void(const ArmCase&)>& check);

}  // namespace sinew::test
