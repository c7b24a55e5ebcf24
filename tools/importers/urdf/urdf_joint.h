// One joint of a URDF: where its child link rests, and how that moves.
#pragma once

#include <optional>
#include <string>

#include "sinew/v1/geometry.pb.h"
#include "sinew/v1/solvers.pb.h"
#include "tools/importers/urdf/urdf_problems.h"

namespace sinew {

struct UrdfJoint {
  // In the file's units, which are radians and metres.
  struct Mimic {
    std::string joint;
    double multiplier = 1;
    double offset = 0;
  };

  const XmlElement* element = nullptr;
  v1::Transform rest;
  v1::Joint motion;  // Without its `bone` and `mimic`.
  std::optional<Mimic> mimic;
};

// A hinge that cannot turn.
v1::Joint FixedJoint();

// Reads all but the joint's links. `version` is the file's.
UrdfJoint ReadUrdfJoint(const XmlElement& element, double version, UrdfProblems& problems);

}  // namespace sinew
