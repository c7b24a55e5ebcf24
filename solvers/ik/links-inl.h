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
#include <vector>

#include "solvers/ik/links.h"
#include "solvers/skeleton/joint-inl.h"
#include "solvers/skeleton/kinematics-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// How a link stands.
struct Stance {
  Quat turn;     // From the frame of the link before it.
  Float angle;   // A hinge's.
  Mask pressed;  // Against a limit.
};

SINEW_INLINE Stance Select(const Mask& mask, const Stance& yes, const Stance& no) {
  return {Select(mask, yes.turn, no.turn), Select(mask, yes.angle, no.angle),
          Select(mask, yes.pressed, no.pressed)};
}

struct Link {
  const Joint* joint;
  Vec3 offset;  // To the next joint, in this link's frame.
  Quat base;    // What the bones between this joint and the one before add to its turn.
  Vec3 scale;   // Of its parent's space.
  bool based;   // Without such bones, `base` is no rotation.
  bool scaled;  // If not, `scale` is 1 in every lane.
  Quat zero;    // A hinge's turn at angle 0,
  Vec3 axis;    // and its axis in the frame before it.

  Stance now;
  Stance best;
  Stance saved;

  // Set by Place.
  Vec3 position;
  Quat outer;  // The frame before it.

  Vec3 goal;  // For a sweep's own use.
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

// Copies one of each link's stances to another, in `lanes`.
SINEW_OUTLINE void CopyStances(Links links, Stance Link::* from, Stance Link::* to,
                               const Mask& lanes) {
  if (!Any(lanes)) return;
  for (Link& link : links) link.*to = Select(lanes, link.*from, link.*to);
}

SINEW_OUTLINE void SetAngle(Link& link, const Float& wanted, const Mask& lanes) {
  const Joint& hinge = *link.joint;
  const Float angle = hinge.limited ? LimitAngle(hinge, wanted) : NearRange(hinge, wanted);
  const Mask pressed =
      hinge.limited ? Abs(angle - hinge.centre) > hinge.half_range - 1e-5F : NoLanes();
  link.now = Select(lanes, {AboutAxis(link.axis, angle) * link.zero, angle, pressed}, link.now);
}

// As near to `wanted` as the joint allows.
SINEW_OUTLINE void SetTurn(Link& link, const Quat& wanted, const Mask& lanes) {
  const Joint& joint = *link.joint;
  if (joint.hinged) {
    SetAngle(link, HingeAngle(joint, ToLocal(link, wanted)), lanes);
  } else if (joint.free()) {
    link.now.turn = Select(lanes, Normalized(wanted), link.now.turn);
  } else {
    const Constrained legal = Constrain(joint, Normalized(ToLocal(link, wanted)));
    link.now = Select(lanes, {ToTurn(link, legal.rotation), 0.0F, legal.clamped}, link.now);
  }
}

// Turns a link by `share` of what would best carry `from` onto `to`. Both are in the frame before
// it, and of a length near 1 or below; one that is too short to have a direction turns nothing.
SINEW_OUTLINE void TurnToward(Link& link, const Vec3& from, const Vec3& to, const Float& share,
                              Mask lanes) {
  constexpr float kShortSquare = 1e-11F;
  const Joint& joint = *link.joint;
  if (joint.hinged) {
    const Vec3 from_across = Cross(link.axis, from);
    const Vec3 to_across = Cross(link.axis, to);
    lanes = lanes & (Min(Dot(from_across, from_across), Dot(to_across, to_across)) > kShortSquare);
    const Float whole = link.now.angle + AngleAbout(link.axis, from, to);
    const Float ideal = joint.limited ? LimitAngle(joint, NearRange(joint, whole)) : whole;
    SetAngle(link, Lerp(ideal, link.now.angle, 1.0F - share), lanes);
    return;
  }
  lanes = lanes & (Min(Dot(from, from), Dot(to, to)) > kShortSquare);
  const Quat arc = ShortestArc(from * (1.0F / Length(from)), to * (1.0F / Length(to)));
  SetTurn(link, Blend(NoRotation(), arc, share) * link.now.turn, lanes);
}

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
SINEW_OUTLINE End Place(Links links) {
  Link& first = links.front();
  PlaceAt(first, Origin());
  End end = {Rotate(first.now.turn, first.offset), first.now.turn};
  for (Link& link : links.subspan(1)) {
    PlaceAt(link, end);
    end = After(link);
  }
  return end;
}

SINEW_INLINE Mask AnyPressed(Links links) {
  Mask pressed = NoLanes();
  for (const Link& link : links) pressed = pressed | link.now.pressed;
  return pressed;
}

// The links of `pose`, not yet made legal. They last until this thread's next call.
SINEW_OUTLINE Links LoadLinks(const LinksShape& shape, const Pose& pose) {
  struct Storage {
    alignas(64) std::byte bytes[sizeof(Link)];
  };
  thread_local std::vector<Storage> storage;
  if (storage.size() < shape.links.size()) storage.resize(shape.links.size());
  const Links links(reinterpret_cast<Link*>(storage.data()), shape.links.size());

  Link& first = links.front();
  first.based = first.scaled = false;
  first.scale = {1.0F, 1.0F, 1.0F};
  for (size_t i = 0; i < links.size(); ++i) {
    Link& link = links[i];
    const Joint& joint = shape.links[i].joint;
    link.joint = &joint;
    link.now = {ToTurn(link, Rotation(pose, joint.bone)), 0.0F, NoLanes()};
    if (joint.hinged) {
      link.zero = ToTurn(link, Splat(joint.rest));
      link.axis = Rotate(link.zero, MirrorAxis(Splat(joint.axis), link.scale));
    }

    const BoneSpan to_next = shape.links[i].to_next;
    const Vec3 scale = Scaled(pose, joint.bone, link.scale);
    link.offset = to_next.empty() ? Origin().position : scale * EndPosition(pose, to_next);
    if (i + 1 == links.size()) break;
    Link& next = links[i + 1];
    const BoneSpan between = to_next.first(to_next.size() - 1);
    next.based = !between.empty();
    if (next.based) next.base = Mirror(EndRotation(pose, between), scale);
    next.scaled = link.scaled || next.based || pose.view.MayBeScaled(joint.bone);
    next.scale = ScaleOutOf(pose, between, scale);
  }
  return links;
}

// Readies the links for sweeps.
SINEW_INLINE void MakeLegal(Links links) {
  for (Link& link : links) {
    link.best = link.saved = link.now;
    if (!link.joint->free()) SetTurn(link, link.now.turn, !NoLanes());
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

// Blends the links into `pose`. `witness` is a number that depends on all that was solved from: if
// it overflowed, the pose must come out as NaN and not as a plausible one.
SINEW_OUTLINE void StoreLinks(Links links, const Pose& pose, const Float& weight,
                              const Float& witness) {
  for (const Link& link : links) {
    const Quat incoming = Rotation(pose, link.joint->bone);
    const Quat solved = Settled(ToLocal(link, link.now.turn), incoming, witness);
    SetRotation(pose, link.joint->bone, BlendJoint(*link.joint, incoming, solved, weight));
  }
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
