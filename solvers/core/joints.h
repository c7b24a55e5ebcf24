// Reads Joint messages.
#pragma once

#include <optional>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

// Of a hinge's stops: a hundred turns each way.
inline constexpr Range kHingeDegreesRange = {-36'000, 36'000};

// Reads all but the message's `mimic` and its bone, which is `bone`. Without one, it only checks
// the rest.
Joint ReadJoint(const v1::Joint& message, std::optional<BoneIndex> bone, const Path& path,
                const Compiler& compiler, Problems& problems);

// Whether it has more than a bone.
bool DescribesJoint(const v1::Joint& message);

// Draws a hinge's or a slide's stops in to `low` and `high`, where those are tighter. False, with
// no change, if the two ranges do not meet.
bool NarrowStops(double low, double high, Joint& joint);

// One for each bone: free, unless Rig.joints says otherwise.
std::vector<Joint> ReadRigJoints(const v1::Rig& rig, const Path& path, const Compiler& compiler);

}  // namespace sinew
