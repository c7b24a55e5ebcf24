// Pulls a tree of joints by its effectors, on lanes.
//
// Each joint is a spring about its incoming rotation, and each effector pulls with a bounded force.
// The solve finds where those balance. Lengths are in TreeShape::size and angles in radians, which
// is all that gives a force or a spring its unit.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/skeleton/rotation_range.h"
#include "solvers/targets/target_kernel.h"

namespace sinew {

struct JointStops {
  RotationRange range;
  // Anatomy is a guess, so it widens to admit the incoming pose. The rig's own joints do not.
  bool anatomical = false;
};

// A bone that turns, or the pelvis.
struct TreeJoint {
  // A joint that comes in straight has no side to bend to, until it is given a start.
  struct Bend {
    size_t next = 0;  // The joint after it or, if it is the last, the effector.
    bool last = false;
    Vec3f axis;  // In its own frame.
    float angle = 0;
  };

  BoneIndex bone{};
  size_t parent = 0;  // The nearest joint above it.
  BonePath path;      // Below that, down to the bone. Empty for the pelvis.
  bool turns = true;  // Only the pelvis may not.
  float spring = 0;
  std::optional<JointStops> stops;
  std::optional<Bend> bend;
};

struct TreeEffector {
  // A limb that is solved in closed form afterwards. The tree only brings its root within reach.
  struct Tether {
    // Both are the start of TreeEffector::path.
    BonePath to_root;
    BonePath to_mid;
    Vec3f inward;    // Toward the middle of the body, in the frame of the joint.
    float sway = 0;  // The spring with which the limb's swing turns the joint that it hangs from.
    // To help it across the body that joint may tilt, as hips do for a leg. If not, it only yaws.
    bool tilts = false;
    bool stands = false;  // While its slot is empty, it holds that joint up out of a deep crouch.
  };

  size_t joint = 0;  // The nearest at or above it.
  BonePath path;     // Below that, down to it.
  float position_weight = 1;
  float rotation_weight = 1;
  float strength = 0;  // The most that it pulls.
  bool pinned = false;
  bool holds = false;  // What its slot does not give, the incoming pose does.
  // Its say in where the body stands, and in which way that faces, before anything bends.
  float bears = 0;
  float steers = 0;
  // How far the pelvis is drawn for each unit that the effector goes far down, in its own frame.
  Vec3f sag;
  std::optional<Tether> tether;
};

struct TreeShape {
  BonePath above;                 // The pelvis's ancestors.
  std::vector<TreeJoint> joints;  // The pelvis, and then parents before their children.
  std::vector<TreeEffector> effectors;
  Vec3f up;        // In character space.
  float size = 1;  // The longest way from the pelvis to an effector, in the units of its parent.
  float give = 1;  // Of the pelvis's place, from 0, where it stays, to 1.
  uint32_t iterations = 0;
};

// One effector, during one tick.
struct EffectorRows {
  const TargetRows* target;
  // Set by PullTree: the place that its weight or its hold makes of the target, and the whole of
  // the rotation.
  TargetRows goal;
  LaneMask clamped;  // A joint above it ended against a stop.
};

struct TreeTick {
  const PoseView& pose;
  LaneMask lanes;
  // The trunk is already posed for its limbs, which pull only if their goals are out of reach.
  LaneMask placed;
  std::span<EffectorRows> effectors;
  Rows<Vec3f>& translation;  // The pelvis's, in `pose`.
};

struct TreeReport {
  Rows<float> sweeps;
  LaneMask pulled;   // Some effector was away from its goal. Other lanes keep their bits.
  LaneMask settled;  // The last sweep hardly moved it.
};

void PullTree(const TreeShape& shape, const TreeTick& tick, TreeReport& report);

// Keeps a bone that came in at `incoming` within `stops`, in `lanes`. Returns where that
// changed it.
LaneMask HoldWithin(const JointStops& stops, BoneIndex bone, const Rows<Quatf>& incoming,
                    const PoseView& pose, LaneMask lanes);

}  // namespace sinew
