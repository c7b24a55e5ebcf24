// Edits that tools make to a chain's joint list; chain_fixes.h has the check. `chain` may be one of
// the rig's own. Only the rig's skeleton has to be sound. A refusal is INVALID_ARGUMENT with one
// line for each cause, and changes nothing.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/engine/geometry.h"
#include "sinew/engine/limits.h"
#include "sinew/v1/rig.pb.h"

namespace sinew {

// Makes `chain` a list of the joints from `root` down to `tip`, leaving out those that the rig
// holds at 0. An empty `root` is the top of the tree. Entries keep their settings. One that falls
// outside the new list moves to Rig.joints, and is returned; if its settings would be lost, it is
// refused.
absl::StatusOr<std::vector<std::string>> BuildChain(v1::Rig& rig, v1::Chain& chain,
                                                    const std::string& root, const std::string& tip,
                                                    const Limits& limits = {});

// Appends those of `bones` that are not listed yet, and returns them.
absl::StatusOr<std::vector<std::string>> AddJoints(const v1::Rig& rig, v1::Chain& chain,
                                                   std::span<const std::string> bones,
                                                   const Limits& limits = {});

struct SuggestedHinge {
  enum class Basis : uint8_t {
    kOwnBend,         // The rest pose bends at this joint, and positive angles bend it further.
    kNeighboursBend,  // It is straight or the base, and bends like the nearest joint that is not.
    kForward,         // The chain is straight, and positive angles swing it forward, or else up.
  };

  std::string bone;
  Vec3d axis;  // In the bone's own space.
  Basis basis;
};

// Makes a hinge of each joint that has no hinge, cone or twist, and does not rest on the tip. The
// hinges go in the chain's entries or, if it has several `tips`, in Rig.joints.
absl::StatusOr<std::vector<SuggestedHinge>> SuggestHinges(v1::Rig& rig, v1::Chain& chain,
                                                          const Limits& limits = {});

// Makes `joint` a hinge: X, Y or Z if `axis` points exactly that way, and otherwise CUSTOM.
void SetHingeAxis(const Vec3d& axis, v1::Joint& joint);

}  // namespace sinew
