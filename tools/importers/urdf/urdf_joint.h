// One joint of a URDF, as urdfdom reads it.
#pragma once

#include <urdf_model/joint.h>

#include "absl/status/statusor.h"
#include "tools/importers/urdf/xml.h"

namespace sinew {

// The type, origin, axis and limit of `joint`, which is in the element `robot`. An error has
// urdfdom's reason as its text. Any thread may call it, and nothing is logged.
absl::StatusOr<urdf::Joint> ReadUrdfJoint(const XmlElement& robot, const XmlElement& joint);

}  // namespace sinew
