#include "solvers/ik/whole_body/whole_body_kernel.h"

#include <limits>

#define HWY_TARGET_INCLUDE "solvers/ik/whole_body/whole_body_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/whole_body/tree-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// The effectors that bear the body can stray this far before it goes with them.
constexpr float kStride = 0.15F;
// A limb's root and tip are kept this part of its length apart.
constexpr float kTightestFold = 0.25F;
// A standing leg starts to resist at this part of its length.
constexpr float kCrouch = 0.75F;
// The body turns to help a limb that reaches across it by more than this part of its length.
constexpr float kCrossing = 0.4F;

constexpr float kNoPull = 2e-5F;

SINEW_OUTLINE void LoadTether(const Tree& tree, const TreeEffector& effector, const Pose& pose,
                              const Mask& filled, Pull& pull) {
  const Vec3 mid = OffsetOf(tree, effector.joint, effector.tether->to_mid, pose);
  pull.root = OffsetOf(tree, effector.joint, effector.tether->to_root, pose);
  pull.longest = Length(mid - pull.root) + Length(pull.offset - mid);
  pull.shortest =
      Select(tree.placed, 0.0F, Min(pull.longest * kTightestFold, Length(pull.offset - pull.root)));
  pull.inmost =
      Max(Dot(pull.offset - pull.root, Splat(effector.tether->inward)) / pull.longest, kCrossing);
  const Float height =
      Dot(Rotated(tree.nodes[effector.joint].frame, pull.root - pull.offset), tree.up);
  pull.lowest =
      Select(effector.tether->stands ? !filled : NoLanes(), Min(pull.longest * kCrouch, height),
             -std::numeric_limits<float>::infinity());
}

// Fills in an effector's goal. Returns the square of how far it is from that.
SINEW_OUTLINE Float LoadPull(const Tree& tree, size_t index, const Pose& pose, EffectorRows& rows) {
  const TreeShape& shape = tree.shape;
  const TreeEffector& effector = shape.effectors[index];
  const TargetRows& target = *rows.target;
  const Slice slice = pose.slice;
  Pull& pull = tree.pulls[index];
  pull.offset = OffsetOf(tree, effector.joint, effector.path, pose);
  pull.turn = TurnOf(tree, effector.joint, effector.path, pose);
  pull.tension = NoVector();
  if (effector.tether) LoadTether(tree, effector, pose, Load(target.is.filled, slice), pull);

  const Vec3 origin = Translation(pose, shape.joints[0].bone);
  const Vec3 start = PositionOf(tree, index);
  const Vec3 given =
      (PointInto(pose, shape.above, Load(target.position, slice)) - origin) * (1 / shape.size);
  const Vec3 way =
      Select(Load(target.is.filled, slice), (given - start) * effector.position_weight, NoVector());
  pull.position = start + way;
  Store(PointOutOf(pose, shape.above, origin + pull.position * shape.size), rows.goal.position,
        slice);

  const Quat incoming = RotationOf(tree, index);
  const Mask turned = Load(target.is.filled & target.is.has_rotation, slice);
  const Quat whole =
      Select(turned, RotationInto(pose, shape.above, Load(target.rotation, slice)), incoming);
  pull.rotation = Blend(incoming, whole, effector.rotation_weight);
  Store(RotationOutOf(pose, shape.above, whole), rows.goal.rotation, slice);

  pull.force =
      Select(Load(rows.goal.is.filled, slice), effector.strength * effector.position_weight, 0.0F);
  pull.torque = Select(Load(rows.goal.is.has_rotation, slice),
                       effector.strength * effector.rotation_weight * kTorquePerForce, 0.0F);
  const Vec3 turn = TurnLeft(tree, index);
  const Float square = Dot(way, way) + Dot(turn, turn);
  if (!effector.tether || !Any(tree.placed)) return square;
  const Node& node = tree.nodes[effector.joint];
  const Vec3 reach = pull.position - node.position - Rotated(node.frame, pull.root);
  const Float beyond = Max(0.0F, Length(reach) - pull.longest);
  return Select(tree.placed, beyond * beyond, square);
}

// Turns the pelvis about `up` by the mean of the turns that steer it. A turn that tips an effector
// over says little of a heading, and counts for as little.
SINEW_OUTLINE void Steer(const Tree& tree) {
  Float cosine = 0.01F;
  Float sine = 0.0F;
  for (size_t i = 0; i < tree.pulls.size(); ++i) {
    const TreeEffector& effector = tree.shape.effectors[i];
    if (effector.steers == 0) continue;
    const Quat turn = Product(tree.pulls[i].rotation, Inverse(RotationOf(tree, i)));
    const Float about = Dot(turn.v, tree.up);
    const Float say =
        Select(tree.pulls[i].torque > 0.0F, effector.steers * effector.rotation_weight, 0.0F);
    cosine = cosine + say * (turn.w * turn.w - about * about);
    sine = sine + say * 2.0F * turn.w * about;
  }
  Node& pelvis = tree.nodes[0];
  const Float yaw = Select(tree.placed, 0.0F, Atan2(sine, cosine));
  pelvis.home = pelvis.turn = Product(Turned(tree.up, yaw), pelvis.turn);
  Place(tree);
}

// The place for the pelvis nearest to `wanted` from which each pin could still be reached.
SINEW_OUTLINE Vec3 NearPins(const Tree& tree, Vec3 wanted) {
  for (size_t i = 0; i < tree.pulls.size(); ++i) {
    if (!tree.shape.effectors[i].pinned) continue;
    const Pull& pin = tree.pulls[i];
    const Vec3 away = wanted - pin.position;
    const Float distance = Length(away);
    const Float reach = Max(Length(PositionOf(tree, i)), 1.0F);
    wanted = Select((pin.force > 0.0F) & (distance > reach),
                    pin.position + away * (reach / distance), wanted);
  }
  return wanted;
}

// Takes the pelvis along with the effectors that bear it, once they are a stride away.
SINEW_OUTLINE void Follow(Tree& tree) {
  Vec3 sum = NoVector();
  Vec3 sag = NoVector();
  Float total = 1e-6F;
  for (size_t i = 0; i < tree.pulls.size(); ++i) {
    const TreeEffector& effector = tree.shape.effectors[i];
    const Vec3 way = tree.pulls[i].position - PositionOf(tree, i);
    const Float say =
        Select(tree.pulls[i].force > 0.0F, effector.bears * effector.position_weight, 0.0F);
    sum = sum + way * say;
    total = total + say;
    sag = sag + Splat(effector.sag) * Clamp(-Dot(way, tree.up) - kStride, 0.0F, 0.6F);
  }
  Node& pelvis = tree.nodes[0];
  const Vec3 mean = sum * (1.0F / total);
  // It lags less the farther they go, so that a body that is sent far arrives upright.
  const Float lag = kStride / Max(Length(mean), kStride);
  const Vec3 beyond = mean * (1.0F - lag * lag);
  pelvis.position = tree.home =
      Select(tree.placed, NoVector(),
             NearPins(tree, beyond + Rotated(pelvis.frame, sag)) * tree.shape.give);
}

// Starts each joint that comes in straight on its preferred bend. Its spring takes back what is not
// needed.
SINEW_OUTLINE void StartBends(const Tree& tree, const Float& distance) {
  const Float share = Min(Sqrt(distance) * 4.0F, 1.0F);
  for (size_t i = 1; i < tree.nodes.size(); ++i) {
    const std::optional<TreeJoint::Bend>& bend = tree.shape.joints[i].bend;
    if (!bend) continue;
    Node& node = tree.nodes[i];
    const Vec3 next = bend->last ? Rotated(node.frame, tree.pulls[bend->next].offset)
                                 : tree.nodes[bend->next].lever;
    const Float cosine = Dot(node.lever, next) / Max(Length(node.lever) * Length(next), 1e-12F);
    // From straight to 18 degrees.
    const Float straightness = Clamp((cosine - 0.95F) * 20.0F, 0.0F, 1.0F);
    node.turn = Product(node.turn, Turned(Splat(bend->axis), bend->angle * share * straightness));
  }
}

SINEW_OUTLINE void PullSlice(const TreeShape& shape, const TreeTick& tick, Slice slice,
                             TreeReport& report) {
  const Pose pose = {tick.pose, slice};
  const Vec3 up = VectorInto(pose, shape.above, Splat(shape.up));
  Tree tree = {shape,
               Reused<Node>(shape.joints.size()),
               Reused<Pull>(shape.effectors.size()),
               up * (1.0F / Length(up)),
               NoVector(),
               Load(tick.placed, slice)};
  LoadNodes(tree, pose);
  Float square = 0.0F;
  for (size_t i = 0; i < tree.pulls.size(); ++i) {
    square = square + LoadPull(tree, i, pose, tick.effectors[i]);
  }
  // A NaN counts as a pull, so that it comes out in the pose.
  const Mask pulled = Load(tick.lanes, slice) & !(square < kNoPull * kNoPull);
  if (!Any(pulled)) return;
  report.pulled |= ToLanes(pulled, slice);

  if (shape.joints[0].turns) Steer(tree);
  if (shape.give > 0) Follow(tree);
  StartBends(tree, Sqrt(square));
  Sweep(tree, pulled, slice, report);

  StoreNodes(tree, pose, pulled, square);
  for (size_t i = 0; i < tree.pulls.size(); ++i) {
    tick.effectors[i].clamped |=
        ToLanes(pulled & tree.nodes[shape.effectors[i].joint].pressed, slice);
  }
  if (shape.give == 0) return;
  const Vec3 origin = Load(tick.translation, slice);
  Store(Select(pulled, origin + tree.nodes[0].position * shape.size, origin), tick.translation,
        slice);
}

void PullTreeLanes(const TreeShape& shape, const TreeTick& tick, TreeReport& report) {
  for (const Slice slice : kSlices) {
    if (Any(Load(tick.lanes, slice))) PullSlice(shape, tick, slice, report);
  }
}

LaneMask HoldWithinLanes(const JointStops& stops, BoneIndex bone, const Rows<Quatf>& incoming,
                         const PoseView& view, LaneMask lanes) {
  LaneMask held;
  for (const Slice slice : kSlices) {
    const Quat rotation = Rotation({view, slice}, bone);
    const Mask near = Load(lanes, slice) & !WellWithin(stops.range, rotation, 0);
    if (!Any(near)) continue;
    Quat legal = rotation;
    held |=
        ToLanes(near & Confine(stops.range, BoundsOf(stops, Load(incoming, slice)), legal), slice);
    SetRotation({view, slice}, bone, Select(near, legal, rotation));
  }
  return held;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

HWY_EXPORT(PullTreeLanes);
SINEW_EXPORT_KERNEL(HoldWithin, 5);

void PullTree(const TreeShape& shape, const TreeTick& tick, TreeReport& report) {
  report = {};
  for (size_t i = 0; i < tick.effectors.size(); ++i) {
    EffectorRows& rows = tick.effectors[i];
    const SlotFlags& given = rows.target->is;
    const LaneMask held = shape.effectors[i].holds ? tick.lanes : LaneMask();
    rows.goal.is = {.filled = given.filled | held,
                    .has_rotation = (given.filled & given.has_rotation) | held};
    rows.clamped = {};
  }
  HWY_DYNAMIC_DISPATCH(PullTreeLanes)(shape, tick, report);
}

}  // namespace sinew
#endif
