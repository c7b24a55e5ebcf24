// For `facing: TRAVEL`: turns a root, from the rotation that it was given, to face the way that it
// goes. One that stops, or leaves the state, keeps its facing in the world.
#pragma once

#include <span>

#include "solvers/ik/walking/walker.h"

namespace sinew {

class Steering {
 public:
  struct Course {
    std::span<const WalkingState> states;
    std::span<const float> shares;  // Empty if none of them plays.
    TrackedMotion motion;           // At the last update, in the body's frame.
    float dt;
  };

  Steering(const std::string& key, Compiler& compiler);

  // Takes a velocity in the given root's frame, and returns it in the body's. If every state
  // steers, the body first turns to face it.
  Planar StartAlong(Planar velocity, std::span<const WalkingState> states, Lane session) const;
  // Makes `move` the body's, and returns the body's angle from the given root. It comes in as the
  // given root's if `is_roots`, and otherwise as the body's without its steering.
  float Steer(const Course& course, bool is_roots, BodyMove& move, Lane session) const;
  void TurnRoot(const Quatd& rotation, Lane session) const {
    session.Set(root_.rotation, rotation.As<float>());
  }

 private:
  RootColumns root_;
  Column<float> angle_;
  Column<float> rate_;
};

}  // namespace sinew
