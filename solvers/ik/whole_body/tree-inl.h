// A whole body's joints and effectors on lanes. As with links, loading folds scales, mirrors and
// the bones that do not turn into plain offsets and rotations. The tree's space has the incoming
// pelvis at its origin, the axes of the pelvis's parent, and TreeShape::size for a unit.
#if defined(SINEW_IK_WHOLE_BODY_TREE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_WHOLE_BODY_TREE_INL_H_
#undef SINEW_IK_WHOLE_BODY_TREE_INL_H_
#else
#define SINEW_IK_WHOLE_BODY_TREE_INL_H_
#endif

#include <algorithm>
#include <span>
#include <vector>

#include "solvers/ik/whole_body/springs-inl.h"
#include "solvers/ik/whole_body/whole_body_kernel.h"
#include "solvers/skeleton/kinematics-inl.h"
#include "solvers/skeleton/rotation_range-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

inline constexpr float kTorquePerForce = 0.25F;

// A RotationRange's limits, as they are for each lane.
struct Bounds {
  Vec3 low;
  Vec3 high;
  Float cone;
};

// A joint, and all that is rigid after it.
struct Node {
  Vec3 offset;  // From the parent node, in its frame.
  Quat base;    // What the bones between the two add to its turn.
  Vec3 scale;   // Of its parent bone's space.
  Bounds bounds;

  Quat home;  // The turn that its spring wants,
  Quat turn;  // and the one that it has, from the parent's frame.

  // Set by Place.
  Vec3 lever;  // `offset`, in the tree's axes.
  Vec3 position;
  Quat frame;

  // For a sweep's own use.
  Springs springs;
  Response response;
  Motion motion;
  Vec3 bend;     // The part of that turn which its own joint makes.
  Vec3 tension;  // The force through it.

  Mask pressed;  // It, or a node above it, ended against a stop.
};

struct Pull {
  // In its node's frame, as the pose came in.
  Vec3 offset;
  Quat turn;
  // Only with a tether.
  Vec3 root;
  Float longest;
  Float shortest;
  Float inmost;  // How far across the body it reaches unaided, as a part of its length.
  Float lowest;  // The height of the root above the goal, below which it is held up.

  Vec3 position;
  Quat rotation;
  Float force;  // The most that it pulls toward each. 0 where it does not.
  Float torque;

  // Of the last sweep.
  Vec3 lever;
  Vec3 pulling;
  Symmetric stiffness;
  Vec3 tension;
};

struct Tree {
  const TreeShape& shape;
  std::span<Node> nodes;
  std::span<Pull> pulls;
  Vec3 up;
  Vec3 home;    // Where the pelvis's spring wants it.
  Mask placed;  // See TreeTick.
};

// Room for `count`, which lasts until this thread's next call.
template <typename T>
SINEW_OUTLINE std::span<T> Reused(size_t count) {
  struct Storage {
    alignas(64) std::byte bytes[sizeof(T)];
  };
  thread_local std::vector<Storage> storage;
  if (storage.size() < count) storage.resize(count);
  return {reinterpret_cast<T*>(storage.data()), count};
}

// These three are used so often that their copies would take most of the kernel's size.
SINEW_OUTLINE Quat Product(const Quat& a, const Quat& b) { return a * b; }
SINEW_OUTLINE Vec3 Rotated(const Quat& q, const Vec3& v) { return Rotate(q, v); }
SINEW_OUTLINE Quat Turned(const Vec3& axis, const Float& angle) { return AboutAxis(axis, angle); }

SINEW_OUTLINE Bounds BoundsOf(const JointStops& stops, const Quat& incoming) {
  const RotationRange& range = stops.range;
  const Bounds given = {Splat(range.low), Splat(range.high), range.cone};
  if (!stops.anatomical) return given;
  const Vec3 parts = ToParts(range, incoming);
  return {{Min(given.low.x, parts.x), Min(given.low.y, parts.y), Min(given.low.z, parts.z)},
          {Max(given.high.x, parts.x), Max(given.high.y, parts.y), Max(given.high.z, parts.z)},
          Max(given.cone, SwingOf(parts))};
}

// Where a rotation is sure to be `margin` inside the range, without the work of finding its parts.
SINEW_OUTLINE Mask WellWithin(const RotationRange& range, const Quat& rotation, float margin) {
  const float half = std::min({-range.low.x, -range.low.y, -range.low.z, range.high.x, range.high.y,
                               range.high.z, range.cone}) /
                         2 -
                     margin / 2;
  if (half <= 0) return NoLanes();
  return Abs(Dot(rotation, Splat(range.rest))) > CosineOfSquare(half * half);
}

// Makes `rotation` legal. Returns where a stop was in its way, which a hinge's axis is not.
SINEW_OUTLINE Mask Confine(const RotationRange& range, const Bounds& bounds, Quat& rotation) {
  const Vec3 parts = ToParts(range, rotation);
  Vec3 legal = {Clamp(parts.x, bounds.low.x, bounds.high.x),
                Clamp(parts.y, bounds.low.y, bounds.high.y),
                Clamp(parts.z, bounds.low.z, bounds.high.z)};
  const Float swing = SwingOf(legal);
  const Float share = Select(swing > bounds.cone, bounds.cone / swing, 1.0F);
  legal = {legal.x * share, legal.y * share, legal.z};
  const Vec3 past = parts - legal;
  const Mask outside = Dot(past, past) > 1e-12F;
  if (!Any(outside)) return outside;
  rotation = Select(outside, NearestSign(FromParts(range, legal), rotation), rotation);
  return range.cone == 0 ? Abs(past.z) > 1e-6F : outside;
}

// A node's turn as its bone's local rotation.
SINEW_OUTLINE Quat LocalRotation(const TreeJoint& joint, const Node& node) {
  return Mirror(joint.path.size() > 1 ? Product(Inverse(node.base), node.turn) : node.turn,
                node.scale);
}

// Forward kinematics, from the pelvis's position.
SINEW_OUTLINE void Place(const Tree& tree) {
  tree.nodes[0].frame = tree.nodes[0].turn;
  for (size_t i = 1; i < tree.nodes.size(); ++i) {
    Node& node = tree.nodes[i];
    const Node& parent = tree.nodes[tree.shape.joints[i].parent];
    node.lever = Rotate(parent.frame, node.offset);
    node.position = parent.position + node.lever;
    node.frame = parent.frame * node.turn;
  }
}

// The scale inside a node's bone.
SINEW_OUTLINE Vec3 InnerScale(const Tree& tree, size_t joint, const Pose& pose) {
  return Scaled(pose, tree.shape.joints[joint].bone, tree.nodes[joint].scale);
}

// The end of `path`, in the frame of the node that it starts under.
SINEW_OUTLINE Vec3 OffsetOf(const Tree& tree, size_t joint, BoneSpan path, const Pose& pose) {
  if (path.empty()) return NoVector();
  return InnerScale(tree, joint, pose) * EndPosition(pose, path) * (1 / tree.shape.size);
}

SINEW_OUTLINE Quat TurnOf(const Tree& tree, size_t joint, BoneSpan path, const Pose& pose) {
  if (path.empty()) return NoRotation();
  return Mirror(EndRotation(pose, path), InnerScale(tree, joint, pose));
}

SINEW_OUTLINE void LoadNodes(const Tree& tree, const Pose& pose) {
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const TreeJoint& joint = tree.shape.joints[i];
    Node& node = tree.nodes[i];
    const Quat incoming = Rotation(pose, joint.bone);
    if (joint.stops) node.bounds = BoundsOf(*joint.stops, incoming);
    if (i == 0) {
      node.scale = {1.0F, 1.0F, 1.0F};
      node.position = NoVector();
      node.home = node.turn = incoming;
      continue;
    }
    const BoneSpan between = BoneSpan(joint.path).first(joint.path.size() - 1);
    node.offset = OffsetOf(tree, joint.parent, joint.path, pose);
    node.base = TurnOf(tree, joint.parent, between, pose);
    node.scale = ScaleOutOf(pose, between, InnerScale(tree, joint.parent, pose));
    node.home = node.turn = TurnOf(tree, joint.parent, joint.path, pose);
  }
  Place(tree);
}

SINEW_OUTLINE Vec3 PositionOf(const Tree& tree, size_t effector) {
  const Node& node = tree.nodes[tree.shape.effectors[effector].joint];
  return node.position + Rotate(node.frame, tree.pulls[effector].offset);
}

SINEW_INLINE Quat RotationOf(const Tree& tree, size_t effector) {
  return Product(tree.nodes[tree.shape.effectors[effector].joint].frame, tree.pulls[effector].turn);
}

// The axis of `q` times about its angle.
SINEW_OUTLINE Vec3 TurnVector(const Quat& q) { return q.v * FlipSign(2.0F, q.w); }

SINEW_INLINE Vec3 TurnLeft(const Tree& tree, size_t effector) {
  return TurnVector(Product(tree.pulls[effector].rotation, Inverse(RotationOf(tree, effector))));
}

// Takes steps of Newton's method in the lanes that are `moving`. A lane that has come to rest is
// frozen.
void Sweep(const Tree& tree, Mask moving, Slice slice, TreeReport& report);

// Writes the joints to `pose` in `lanes`, made legal. `witness` is as for Settled.
SINEW_OUTLINE void StoreNodes(const Tree& tree, const Pose& pose, const Mask& lanes,
                              const Float& witness) {
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const TreeJoint& joint = tree.shape.joints[i];
    Node& node = tree.nodes[i];
    node.pressed = i == 0 ? NoLanes() : tree.nodes[joint.parent].pressed;
    if (!joint.turns) continue;
    Quat solved = LocalRotation(joint, node);
    if (joint.stops) node.pressed = node.pressed | Confine(joint.stops->range, node.bounds, solved);
    const Quat incoming = Rotation(pose, joint.bone);
    SetRotation(pose, joint.bone, Select(lanes, Settled(solved, incoming, witness), incoming));
  }
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
