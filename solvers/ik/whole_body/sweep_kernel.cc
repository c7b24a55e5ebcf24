// Balances a tree's springs by Newton's method. Each step is solved as in Featherstone's
// articulated-body algorithm: one pass from the effectors to the pelvis, and one back.
#include "solvers/ik/whole_body/whole_body_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/whole_body/sweep_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/whole_body/tree-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Effectors and stops are springs too. They start soft, so that the first sweeps find the shape of
// the answer, and stiffen on each one. Floats could not hold a joint's spring beside a stiffer one.
constexpr float kFirstGrip = 15;
constexpr float kGripGrowth = 4;
constexpr float kLastGrip = 6e4F;
constexpr float kStopStrength = 1000;
// A stop starts to be felt where this force would push a joint into it.
constexpr float kStopWarning = 0.1F;

// The pelvis crouches more readily than it leaves its feet.
constexpr float kSwaySpring = 45;
constexpr float kCrouchSpring = 2;
// One that has been placed is balanced and clear of the floor, and hardly gives.
constexpr float kPlacedSpring = 200;
// A standing leg resists a deep crouch as the cube of its depth.
constexpr float kCrouchResistance = 500;
constexpr float kCrossingResistance = 30;

constexpr float kLongestStep = 0.5F;
constexpr float kSettledStep = 2e-3F;
constexpr float kLastStep = 2e-5F;

// The stiffness of a spring of `grip` that pulls no harder than `strength`, at this stretch.
SINEW_INLINE Float Bounded(float grip, const Float& strength, const Float& stretch) {
  return Min(strength / Max(stretch, 1e-9F), grip);
}

// The same for one that is slack until it is `past` its length. It fades in just before that, so
// that a sweep is continuous in what it starts from.
SINEW_OUTLINE Float OneSided(float grip, const Float& strength, const Float& past) {
  return Bounded(grip, strength, past) * Clamp(1.0F + past * (grip / kStopWarning), 0.0F, 1.0F);
}

// A lever under tension resists turning, which its end's spring alone does not show. Without this,
// a body that is pulled taut would swing further on every sweep.
SINEW_INLINE void AttachTaut(Springs& springs, const Vec3& lever, const Vec3& tension, Node& node) {
  const Float taut = Sqrt(Dot(lever, lever) * Dot(tension, tension));
  springs.turning.diagonal = springs.turning.diagonal + Vec3{taut, taut, taut};
  Attach(springs, lever, node.springs);
  node.tension = node.tension + tension;
}

SINEW_OUTLINE void PullDirectly(const Tree& tree, size_t index, float grip, Springs& springs) {
  Pull& pull = tree.pulls[index];
  const Node& node = tree.nodes[tree.shape.effectors[index].joint];
  pull.lever = Rotated(node.frame, pull.offset);
  const Vec3 way = pull.position - node.position - pull.lever;
  const Float moving = Bounded(grip, pull.force, Length(way));
  const Vec3 turn = TurnLeft(tree, index);
  const Float turning = Bounded(grip * kTorquePerForce, pull.torque, Length(turn));
  springs = {turn * turning, way * moving, Isotropic(turning), NoMatrix(), Isotropic(moving)};
}

// Turns a node a little with the limb that hangs from it, and more if that would cross the body.
// `reach` is from the limb's root to its goal, as a part of its length.
SINEW_OUTLINE void Sway(const Tree& tree, const TreeEffector::Tether& tether, const Pull& pull,
                        const Node& node, const Vec3& reach, Springs& springs) {
  const Mask pulls = (pull.force > 0.0F) & (pull.longest > 1e-6F) & !tree.placed;
  const Vec3 came = Rotated(node.frame, pull.offset - pull.root);
  const Vec3 inward = Rotated(node.frame, Splat(tether.inward));
  Vec3 relief = Cross(reach, inward);
  if (!tether.tilts) relief = tree.up * Dot(relief, tree.up);
  const Float across = Select(pulls, Max(Dot(reach, inward) - pull.inmost, 0.0F), 0.0F);
  const Float resistance = across * kCrossingResistance;
  springs.torque = Cross(came, reach) * Select(pulls, tether.sway / pull.longest, 0.0F) +
                   relief * (resistance * across);
  springs.turning = Isotropic(Select(pulls, tether.sway, 0.0F) + resistance * across) +
                    Along(relief, resistance * 2.0F);
}

SINEW_OUTLINE void HoldUp(const Vec3& up, const Float& too_low, Springs& springs) {
  const Float sunk = Max(too_low, 0.0F);
  const Float resistance = sunk * sunk * kCrouchResistance;
  springs.force = springs.force + up * (resistance * sunk);
  springs.moving = springs.moving + Along(up, resistance * 3.0F);
}

SINEW_OUTLINE void PullByTether(const Tree& tree, size_t index, float grip, Springs& springs) {
  const TreeEffector& effector = tree.shape.effectors[index];
  Pull& pull = tree.pulls[index];
  const Node& node = tree.nodes[effector.joint];
  pull.lever = Rotated(node.frame, pull.root);
  const Vec3 way = pull.position - node.position - pull.lever;
  const Float distance = Max(Length(way), 1e-6F);
  const Vec3 direction = way * (1.0F / distance);
  const Float too_far = distance - pull.longest;
  const Float too_near = pull.shortest - distance;
  const Float stiffness = OneSided(grip, pull.force, Max(too_far, too_near));
  const Float tension = stiffness * Max(too_far, 0.0F);
  springs = {NoVector(), direction * (tension - stiffness * Max(too_near, 0.0F)), Isotropic(0.0F),
             NoMatrix(), Along(direction, stiffness) + Isotropic(tension / distance)};
  Sway(tree, *effector.tether, pull, node, way * (1.0F / Max(distance, pull.longest)), springs);
  if (effector.tether->stands) HoldUp(tree.up, pull.lowest + Dot(way, tree.up), springs);
}

// Adds the stops at either end of one angle, which turns about `axis`.
SINEW_OUTLINE void AddStops(const Vec3& axis, const Float& above, const Float& below, float grip,
                            const Mask& lanes, JointSpring& spring) {
  const Float stiffness = OneSided(grip, kStopStrength, Max(above, below));
  const Mask felt = lanes & (stiffness > 0.0F);
  if (!Any(felt)) return;
  const Vec3 torque = spring.torque + axis * (stiffness * (Max(below, 0.0F) - Max(above, 0.0F)));
  const Symmetric sum = spring.stiffness + Along(axis, stiffness);
  spring = {Select(felt, torque, spring.torque),
            {Select(felt, sum.diagonal, spring.stiffness.diagonal),
             Select(felt, sum.across, spring.stiffness.across)}};
}

SINEW_OUTLINE void AddStops(const TreeJoint& joint, const Node& node, float grip,
                            JointSpring& spring) {
  const RotationRange& range = joint.stops->range;
  const Quat local = LocalRotation(joint, node);
  const Mask near = !WellWithin(range, local, kStopWarning / kFirstGrip);
  if (!Any(near)) return;
  const Vec3 parts = ToParts(range, local);
  // The axes of the three angles go with the swing, and not with the twist.
  const Quat swung =
      Product(node.frame, Mirror(Turned(Splat(range.twist_axis), -parts.z), node.scale));
  const Vec3 bend = Rotated(swung, MirrorAxis(Splat(range.bend_axis), node.scale));
  const Vec3 side = Rotated(swung, MirrorAxis(Splat(range.side_axis), node.scale));
  const Vec3 above = parts - node.bounds.high;
  const Vec3 below = node.bounds.low - parts;
  AddStops(Cross(bend, side), above.z, below.z, grip, near, spring);
  AddStops(bend, above.x, below.x, grip, near, spring);
  AddStops(side, above.y, below.y, grip, near, spring);
  if (range.cone == 0) return;
  const Float swing = Max(SwingOf(parts), 1e-6F);
  AddStops((bend * parts.x + side * parts.y) * (1.0F / swing), swing - node.bounds.cone, -kPi, grip,
           near, spring);
}

// From the effectors to the pelvis, gathers what each node feels of all that is after it.
SINEW_OUTLINE void GatherSprings(const Tree& tree, float grip) {
  for (Node& node : tree.nodes) {
    node.springs = {NoVector(), NoVector(), Isotropic(0.0F), NoMatrix(), Isotropic(0.0F)};
    node.tension = NoVector();
  }
  for (size_t i = 0; i < tree.pulls.size(); ++i) {
    const TreeEffector& effector = tree.shape.effectors[i];
    Pull& pull = tree.pulls[i];
    Springs springs;
    (effector.tether ? PullByTether : PullDirectly)(tree, i, grip, springs);
    pull.pulling = springs.force;
    pull.stiffness = springs.moving;
    AttachTaut(springs, pull.lever, pull.tension, tree.nodes[effector.joint]);
  }
  for (size_t i = tree.nodes.size(); i-- > 0;) {
    const TreeJoint& joint = tree.shape.joints[i];
    Node& node = tree.nodes[i];
    if (!joint.turns) continue;
    const Vec3 to_home = Rotated(node.frame, TurnVector(Product(Inverse(node.turn), node.home)));
    JointSpring spring = {to_home * joint.spring, Isotropic(joint.spring)};
    if (joint.stops) AddStops(joint, node, grip, spring);
    PassThrough(spring, joint.spring, node.springs, node.response);
    if (i > 0) AttachTaut(node.springs, node.lever, node.tension, tree.nodes[joint.parent]);
  }
}

SINEW_OUTLINE Vec3 PelvisMove(const Tree& tree) {
  if (tree.shape.give == 0) return NoVector();
  const Node& pelvis = tree.nodes[0];
  const float firmness = 1 / (tree.shape.give * tree.shape.give);
  const Float level = Select(tree.placed, kPlacedSpring, kSwaySpring);
  const Float upward = Select(tree.placed, kPlacedSpring, kCrouchSpring);
  const Symmetric spring =
      Isotropic(level * firmness) - Along(tree.up, (level - upward) * firmness);
  return Solve(Factor(pelvis.springs.moving + spring, kCrouchSpring),
               pelvis.springs.force + Columns(spring) * (tree.home - pelvis.position));
}

// From the pelvis to the effectors, finds the motion that balances the springs. Each node is left
// with its joint's own turn. Returns the size of the largest.
SINEW_OUTLINE Float SpreadMotion(const Tree& tree) {
  const Motion shift = {NoVector(), PelvisMove(tree)};
  Float largest = Dot(shift.move, shift.move);
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const TreeJoint& joint = tree.shape.joints[i];
    Node& node = tree.nodes[i];
    const Motion& parent = tree.nodes[joint.parent].motion;
    const Motion before = i == 0 ? shift : Motion{parent.turn, MoveAt(parent, node.lever)};
    node.motion = {joint.turns ? TurnAfter(node.response, before) : before.turn, before.move};
    node.bend = node.motion.turn - before.turn;
    largest = Max(largest, Dot(node.bend, node.bend));
  }
  for (size_t i = 0; i < tree.pulls.size(); ++i) {
    Pull& pull = tree.pulls[i];
    const Motion& motion = tree.nodes[tree.shape.effectors[i].joint].motion;
    pull.tension = pull.pulling - Columns(pull.stiffness) * MoveAt(motion, pull.lever);
  }
  return Sqrt(largest);
}

// Takes `share` of that motion, in `lanes`.
SINEW_OUTLINE void Advance(const Tree& tree, const Float& share, const Mask& lanes) {
  for (Node& node : tree.nodes) {
    const Vec3 half = Rotated(Inverse(node.frame), node.bend) * (share * 0.5F);
    node.turn = Select(lanes, Normalized(Product(node.turn, {half, 1.0F})), node.turn);
  }
  Node& pelvis = tree.nodes[0];
  pelvis.position = Select(lanes, pelvis.position + pelvis.motion.move * share, pelvis.position);
}

}  // namespace

void Sweep(const Tree& tree, Mask moving, Slice slice, TreeReport& report) {
  Float sweeps = 0.0F;
  Mask settled = NoLanes();
  float grip = kFirstGrip;
  for (uint32_t i = 0; i < tree.shape.iterations && Any(moving); ++i) {
    Place(tree);
    GatherSprings(tree, grip);
    const Float step = SpreadMotion(tree);
    Advance(tree, kLongestStep / Max(step, kLongestStep), moving);
    sweeps = Select(moving, sweeps + 1.0F, sweeps);
    settled = Select(moving, step < kSettledStep, settled);
    if (grip == kLastGrip) moving = moving & (step > kLastStep);
    grip = std::min(grip * kGripGrowth, kLastGrip);
  }
  Store(sweeps, report.sweeps, slice);
  report.settled |= ToLanes(settled, slice);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
