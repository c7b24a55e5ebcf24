// The two-bone solve, on lanes.
#pragma once

#include <vector>

#include "solvers/skeleton/joint.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

struct TwistBone {
  BonePath from_mid;    // Below the middle joint, down to the bone.
  BonePath to_tip;      // Below the bone, down to the tip. Empty for a bone beside the chain.
  float own_share = 0;  // Of the tip's roll, less what it inherits from twist bones above it.
};

struct LimbShape {
  BonePath above;  // The root's ancestors.
  BonePath upper;  // From the root down to the middle joint's parent.
  BonePath lower;  // Below the middle joint, down to the tip.
  Joint root;
  Joint mid;
  Joint tip;
  // What a straight limb bends about, anticlockwise, in the middle joint's own space.
  Vec3f straight_axis;
  // A limb bent by less than this sine counts as straight: its plane is noise. This is 0.3 degrees.
  float straight_sine = 0.005F;
  float softness = 0;
  float rotation_weight = 1;
  std::vector<TwistBone> twist_bones;  // Parents first.
};

struct LimbGoal {
  const TargetRows& target;
  const TargetRows* pole;  // May be null.
  const Rows<float>& weight;
};

// Solves the lanes that have a target and a weight above 0, and leaves the others' bits alone.
// Returns where a joint's limit got in the way.
LaneMask SolveLimb(const LimbShape& shape, const LimbGoal& goal, const PoseView& pose);

}  // namespace sinew
