// Any rig, made ready for a synthetic workload.
#pragma once

#include <string>
#include <vector>

#include "sinew/engine/geometry.h"
#include "sinew/engine/registry.h"
#include "sinew/v1/rig.pb.h"

namespace sinew::load {

struct PreparedRig {
  struct Slot {
    std::string name;
    Vec3d home;  // What its target circles, in character space.
  };

  v1::Rig rig;
  std::string added_solver;  // In words. Empty if the rig had sets of its own.
  double size = 1;           // The farthest that a bone is from the middle of the rest pose.
  Vec3d forward = {0, 0, 1};
  Vec3d up = {0, 1, 0};
  bool grounded = false;           // A solver stands its feet on the ground.
  std::vector<Slot> slots;         // Less those that would take a foot off the ground.
  std::vector<std::string> gates;  // The parameters that must be 1 for sets to act.
};

// A rig with no sets gets a humanoid solver if its roles allow, and else a chain down its longest
// line of bones. Whether the rig is sound is for the server to say, which may know more types.
// With `ground_feet`, its humanoid and whole-body solvers are all given grounding.
PreparedRig PrepareRig(v1::Rig rig, const Registry& types, bool ground_feet = false);

}  // namespace sinew::load
