// The longer functions of links-inl.h, compiled once for all the solvers that use them.
#include <utility>
#include <vector>

#define HWY_TARGET_INCLUDE "solvers/ik/links_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

SINEW_INLINE void UpdateOffset(Link& slide) {
  slide.offset = slide.drive.home + slide.drive.stroke * Geared(slide, slide.now.coordinate);
}

SINEW_OUTLINE void SetMotor(Link& first, const Float& wanted, const Mask& lanes) {
  const Float coordinate = Clamp(wanted, first.drive.low, first.drive.high);
  const Mask pressed = (coordinate <= first.drive.low) | (coordinate >= first.drive.high);
  for (Link* link = &first; link != nullptr; link = link->drive.next) {
    const Quat turn =
        link->slides() ? link->zero : AboutAxis(link->axis, Geared(*link, coordinate)) * link->zero;
    link->now = Select(lanes, {turn, coordinate, pressed}, link->now);
    if (link->slides()) UpdateOffset(*link);
  }
}

// A vector in the space of the link's parent bone, in the frame of the link at rest.
SINEW_INLINE Vec3 IntoRestFrame(const Link& link, const Vec3& vector) {
  const Vec3 scaled = link.scale * vector;
  return Unrotate(link.zero, link.based ? Rotate(link.base, scaled) : scaled);
}

SINEW_OUTLINE void LoadDrives(const LinksShape& shape, const Pose& pose, Links links) {
  for (size_t i = 0; i < links.size(); ++i) {
    if (!shape.links[i].motor) continue;
    const Motor& motor = shape.motors[*shape.links[i].motor];
    Link& link = links[i];
    Drive& drive = link.drive;
    drive.motor = &motor;
    drive.first = i == motor.first_link;
    drive.next = drive.first ? nullptr : std::exchange(links[motor.first_link].drive.next, &link);
    drive.low = motor.joint.low;
    drive.high = motor.joint.high;
    drive.home = drive.stroke = NoVector();
    if (!link.slides()) continue;
    const Joint& slide = *link.joint;
    // The link before it ends where the slide came in.
    drive.home =
        link.offset + IntoRestFrame(link, Splat(slide.origin) - Translation(pose, slide.bone));
    drive.stroke = IntoRestFrame(link, Splat(slide.rail));
  }
}

}  // namespace

void CopyStates(Links links, JointState Link::* from, JointState Link::* to, const Mask& lanes) {
  if (!Any(lanes)) return;
  for (Link& link : links) {
    link.*to = Select(lanes, link.*from, link.*to);
    if (link.slides()) UpdateOffset(link);
  }
}

void SetCoordinate(Link& link, const Float& wanted, const Mask& lanes) {
  if (link.driven()) {
    if (link.drive.first) SetMotor(link, wanted, lanes);
    return;
  }
  const Joint& hinge = *link.joint;
  const Float angle = hinge.limited ? LimitAngle(hinge, wanted) : NearRange(hinge, wanted);
  const Mask pressed =
      hinge.limited ? Abs(angle - hinge.centre) > hinge.half_range - 1e-5F : NoLanes();
  link.now = Select(lanes, {AboutAxis(link.axis, angle) * link.zero, angle, pressed}, link.now);
}

void SetTurn(Link& link, const Quat& wanted, const Mask& lanes) {
  const Joint& joint = *link.joint;
  if (link.driven()) {
    if (link.slides() || !link.drive.motor->direct) return;
    const Float turn = WrapAngle(HingeAngle(joint, ToLocal(link, wanted)) - link.now.coordinate);
    SetCoordinate(link, link.now.coordinate + turn, lanes);
  } else if (joint.hinged) {
    SetCoordinate(link, HingeAngle(joint, ToLocal(link, wanted)), lanes);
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
  if (link.driven() && !link.drive.motor->direct) return;
  if (link.slides()) {
    const Vec3 stroke = Rotate(link.zero, link.drive.stroke);
    const Float ideal = link.now.coordinate + Dot(to - from, stroke) / Dot(stroke, stroke);
    const Float legal = Clamp(ideal, link.drive.low, link.drive.high);
    SetCoordinate(link, Lerp(legal, link.now.coordinate, 1.0F - share), lanes);
    return;
  }
  if (joint.hinged) {
    const Vec3 from_across = Cross(link.axis, from);
    const Vec3 to_across = Cross(link.axis, to);
    lanes = lanes & (Min(Dot(from_across, from_across), Dot(to_across, to_across)) > kShortSquare);
    const Float whole = link.now.coordinate + AngleAbout(link.axis, from, to);
    const Float ideal = joint.limited ? LimitAngle(joint, NearRange(joint, whole)) : whole;
    SetCoordinate(link, Lerp(ideal, link.now.coordinate, 1.0F - share), lanes);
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
    link.drive.motor = nullptr;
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
  if (!shape.motors.empty()) LoadDrives(shape, pose, links);
  return links;
}

void StoreLinks(Links links, const Pose& pose, const Float& weight, const Float& witness) {
  for (const Link& link : links) {
    if (link.driven()) continue;
    const Quat incoming = Rotation(pose, link.joint->bone);
    const Quat solved = Settled(ToLocal(link, link.now.turn), incoming, witness);
    SetRotation(pose, link.joint->bone, BlendJoint(*link.joint, incoming, solved, weight));
  }
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
