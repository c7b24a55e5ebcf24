// The longer functions of links-inl.h, compiled once for all the solvers that use them.
#include <vector>

#define HWY_TARGET_INCLUDE "solvers/ik/links_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

void CopyStates(Links links, JointState Link::* from, JointState Link::* to, const Mask& lanes) {
  if (!Any(lanes)) return;
  for (Link& link : links) link.*to = Select(lanes, link.*from, link.*to);
}

void SetAngle(Link& link, const Float& wanted, const Mask& lanes) {
  const Joint& hinge = *link.joint;
  const Float angle = hinge.limited ? LimitAngle(hinge, wanted) : NearRange(hinge, wanted);
  const Mask pressed =
      hinge.limited ? Abs(angle - hinge.centre) > hinge.half_range - 1e-5F : NoLanes();
  link.now = Select(lanes, {AboutAxis(link.axis, angle) * link.zero, angle, pressed}, link.now);
}

void SetTurn(Link& link, const Quat& wanted, const Mask& lanes) {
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

void TurnToward(Link& link, const Vec3& from, const Vec3& to, const Float& share, Mask lanes) {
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

End Place(Links links) {
  Link& first = links.front();
  PlaceAt(first, Origin());
  End end = {Rotate(first.now.turn, first.offset), first.now.turn};
  for (Link& link : links.subspan(1)) {
    PlaceAt(link, end);
    end = After(link);
  }
  return end;
}

Links LoadLinks(const LinksShape& shape, const Pose& pose) {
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

void StoreLinks(Links links, const Pose& pose, const Float& weight, const Float& witness) {
  for (const Link& link : links) {
    const Quat incoming = Rotation(pose, link.joint->bone);
    const Quat solved = Settled(ToLocal(link, link.now.turn), incoming, witness);
    SetRotation(pose, link.joint->bone, BlendJoint(*link.joint, incoming, solved, weight));
  }
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
