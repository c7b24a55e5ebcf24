// Joints on lanes, as rigid links. Loading folds scales, mirrors and the bones between joints into
// plain offsets and rotations, so that solvers need only think of a chain in a right-handed space.
// That space has the first joint at its origin, and the axes and units of that joint's parent.
#if defined(SINEW_IK_LINKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LINKS_INL_H_
#undef SINEW_IK_LINKS_INL_H_
#else
#define SINEW_IK_LINKS_INL_H_
#endif

#include <span>

#include "solvers/ik/links.h"
#include "solvers/skeleton/joint-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// How a joint stands.
struct JointState {
  Quat turn;         // From the frame of the link before it.
  Float coordinate;  // A hinge's angle; with a motor, the motor's coordinate.
  Mask pressed;      // Against a limit.
};

SINEW_INLINE JointState Select(const Mask& mask, const JointState& yes, const JointState& no) {
  return {Select(mask, yes.turn, no.turn), Select(mask, yes.coordinate, no.coordinate),
          Select(mask, yes.pressed, no.pressed)};
}

struct Link;

// What a link has if a motor drives it.
struct Drive {
  const Motor* motor;  // If it is null, the rest is garbage.
  bool first;          // Of its motor's links. That one alone is set, and the others follow.
  Link* next;          // Of its motor's links, or null.
  // A slide's `offset` is `home` plus its own coordinate times `stroke`.
  Vec3 home;
  Vec3 stroke;

  // These are the motor's, and only its first link has them.
  Float low;
  Float high;
  Float start;  // The legal coordinate that a search began with.
  Float unit;   // The change that moves the fastest of its links by a radian or a reach.
};

struct Link {
  const Joint* joint;
  Vec3 offset;  // To the next joint, in this link's frame.
  Quat base;    // What the bones between this joint and the one before add to its turn.
  Vec3 scale;   // Of its parent's space.
  bool based;   // Without such bones, `base` is no rotation.
  bool scaled;  // If not, `scale` is 1 in every lane.
  Quat zero;    // A hinge's turn at angle 0,
  Vec3 axis;    // and its axis in the frame before it.

  Quat start;  // The legal turn that a search began with.
  JointState now;
  JointState best;
  JointState saved;

  // Set by Place.
  Vec3 position;
  Quat outer;  // The frame before it.

  Vec3 goal;  // For a sweep's own use.

  Drive drive;

  bool driven() const { return drive.motor != nullptr; }
  bool slides() const { return driven() && joint->slides; }
  // It has no say in its own coordinate.
  bool follows() const { return driven() && !drive.first; }
  bool has_motor() const { return driven() && drive.first; }
};

using Links = std::span<Link>;

SINEW_INLINE Quat ToTurn(const Link& link, const Quat& local) {
  const Quat mirrored = link.scaled ? Mirror(local, link.scale) : local;
  return link.based ? link.base * mirrored : mirrored;
}

SINEW_INLINE Quat ToLocal(const Link& link, const Quat& turn) {
  const Quat mirrored = link.based ? Inverse(link.base) * turn : turn;
  return link.scaled ? Mirror(mirrored, link.scale) : mirrored;
}

// Copies one of each link's states to another, in `lanes`.
void CopyStates(Links links, JointState Link::* from, JointState Link::* to, const Mask& lanes);

// A driven link's own coordinate, when its motor is at `coordinate`.
SINEW_INLINE Float Geared(const Link& link, const Float& coordinate) {
  return coordinate * link.joint->gearing.ratio + link.joint->gearing.offset;
}

// The part of a link's offset that no slide changes.
SINEW_INLINE Vec3& FixedOffset(Link& link) { return link.slides() ? link.drive.home : link.offset; }

// How a slide moves what it carries, in the links' space. Place must be up to date for it.
SINEW_INLINE Vec3 PlacedStroke(const Link& link) {
  return Rotate(link.outer * link.zero, link.drive.stroke);
}

// For a hinge or a slide: as near to `wanted` as its stops allow. One that follows stays as it is.
void SetCoordinate(Link& link, const Float& wanted, const Mask& lanes);

// As near to `wanted` as the joint allows.
void SetTurn(Link& link, const Quat& wanted, const Mask& lanes);

// Turns a link by `share` of what would best carry `from` onto `to`. Both are in the frame before
// it, and of a length near 1 or below; one that is too short to have a direction turns nothing. A
// slide shifts instead. Links that share a motor have no such closed form, and stay as they are.
void TurnToward(Link& link, const Vec3& from, const Vec3& to, const Float& share, Mask lanes);

// Turns a link by a rotation of the whole chain's space. Place must be up to date for it.
SINEW_INLINE void TurnBy(Link& link, const Quat& rotation, const Mask& lanes) {
  SetTurn(link, Quat{Unrotate(link.outer, rotation.v), rotation.w} * link.now.turn, lanes);
}

struct End {
  Vec3 position;
  Quat frame;  // The last link's.
};

// Places the link after `link`, or the end.
SINEW_INLINE End After(const Link& link) {
  const Quat frame = link.outer * link.now.turn;
  return {link.position + Rotate(frame, link.offset), frame};
}

SINEW_INLINE void PlaceAt(Link& link, const End& end) {
  link.position = end.position;
  link.outer = end.frame;
}

SINEW_INLINE End Origin() { return {{0.0F, 0.0F, 0.0F}, NoRotation()}; }

// Forward kinematics.
End Place(Links links);

SINEW_INLINE Mask AnyPressed(Links links) {
  Mask pressed = NoLanes();
  for (const Link& link : links) pressed = pressed | link.now.pressed;
  return pressed;
}

// The links of `pose`, not yet made legal, and with no motor's coordinate set. They last until this
// thread's next call.
Links LoadLinks(const LinksShape& shape, const Pose& pose);

// Readies the links for sweeps.
SINEW_INLINE void MakeLegal(Links links) {
  for (Link& link : links) {
    link.best = link.saved = link.now;
    if (!link.joint->free() && !link.driven()) SetTurn(link, link.now.turn, !NoLanes());
    link.start = link.now.turn;
  }
}

// A point of character space in the links' space.
SINEW_INLINE Vec3 PointInLinks(const LinksShape& shape, const Pose& pose, const Vec3& point) {
  return PointInto(pose, shape.above, point) - Translation(pose, shape.links.front().joint.bone);
}

// The scale inside the last joint.
SINEW_INLINE Vec3 EndScale(Links links, const Pose& pose) {
  return Scaled(pose, links.back().joint->bone, links.back().scale);
}

// A direction in the end's own space, in the last link's frame.
SINEW_INLINE Vec3 EndDirection(const LinksShape& shape, Links links, const Pose& pose,
                               const Vec3f& direction) {
  const Vec3 vector = VectorOutOf(pose, shape.links.back().to_next, Splat(direction));
  return NormalizedOr(EndScale(links, pose) * vector, Splat(direction));
}

// Blends the links that no motor drives into `pose`. `witness` is a number that depends on all that
// was solved from: if it overflowed, the pose must come out as NaN and not as a plausible one.
void StoreLinks(Links links, const Pose& pose, const Float& weight, const Float& witness);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
