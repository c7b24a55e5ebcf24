#include "solvers/ik/chain/chain_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/chain/motors_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/chain/motors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

SINEW_INLINE bool IsWideHinge(const Link& link) {
  return link.driven() && link.drive.motor->direct && !link.slides();
}

SINEW_INLINE Float LegalIncoming(const Motor& motor, const Rows<float>& incoming, Slice slice) {
  return Clamp(Load(incoming, slice), motor.joint.low, motor.joint.high);
}

// Gives the very bits of each end, as Blend does.
SINEW_INLINE Float BlendCoordinate(const Float& from, const Float& to, const Float& weight) {
  return Select(weight > 0.0F, Select(weight < 1.0F, Lerp(from, to, weight), to), from);
}

// How far BlendJoint turns a joint between two local rotations.
SINEW_OUTLINE Float AngleBetween(const Joint& joint, const Quat& from, const Quat& to) {
  if (joint.hinged && joint.limited) return Abs(HingeAngle(joint, to) - HingeAngle(joint, from));
  const Quat change = Inverse(from) * to;
  return 2.0F * Atan2(Length(change.v), Abs(change.w));
}

}  // namespace

void StartMotors(Links links, const LinksShape& shape, const ChainGoal& goal, const Mask& recalled,
                 Slice slice) {
  for (size_t i = 0; i < shape.motors.size(); ++i) {
    const Motor& motor = shape.motors[i];
    Link& link = links[motor.first_link];
    Float coordinate = Load(goal.motors[i], slice);
    if (goal.memory != nullptr) {
      Float last = Load(goal.memory->motors[i], slice);
      // A session that comes from a rig with a narrower range has only the rotation.
      if (IsWideHinge(link)) {
        const Quat rotation = Load(goal.memory->rotations[motor.first_link], slice);
        last = NearestTurn(motor.joint, HingeAngle(motor.joint, rotation), last);
      }
      coordinate = Select(recalled, last, coordinate);
    }
    SetCoordinate(link, coordinate, !NoLanes());
    link.drive.start = link.now.coordinate;
  }
}

Float ReachOfSlides(Links links, const Float& enough) {
  Float reach = 0.0F;
  for (const Link& link : links) {
    if (!link.slides()) continue;
    const Joint& motor = link.drive.motor->joint;
    const Float stroke = Length(link.drive.stroke);
    const Float farthest = Max(Abs(Geared(link, motor.low)), Abs(Geared(link, motor.high)));
    reach =
        reach + Min(farthest * stroke, enough + Abs(Geared(link, link.now.coordinate)) * stroke);
  }
  return reach;
}

void ScaleMotors(Links links, const LinksShape& shape, const Float& factor) {
  for (const Motor& motor : shape.motors) {
    Link& first = links[motor.first_link];
    Float fastest = 1e-20F;
    for (Link* link = &first; link != nullptr; link = link->drive.next) {
      link->drive.home = link->drive.home * factor;
      link->drive.stroke = link->drive.stroke * factor;
      const Float rate = link->slides() ? Length(link->drive.stroke) : Float(1.0F);
      fastest = Max(rate * Abs(link->joint->gearing.ratio), fastest);
    }
    first.drive.unit = 1.0F / fastest;
    SetCoordinate(first, first.now.coordinate, !NoLanes());
  }
}

void LiftWideStops(Links links, const LinksShape& shape, const Mask& lanes) {
  for (const Motor& motor : shape.motors) {
    Link& link = links[motor.first_link];
    if (!IsWideHinge(link)) continue;
    link.drive.low = Select(lanes, -kEndlessTurn, link.drive.low);
    link.drive.high = Select(lanes, kEndlessTurn, link.drive.high);
  }
}

void RestoreWideStops(Links links, const LinksShape& shape, const Mask& lanes) {
  for (const Motor& motor : shape.motors) {
    Link& link = links[motor.first_link];
    if (!IsWideHinge(link)) continue;
    const Joint& hinge = *link.joint;
    link.drive.low = hinge.low;
    link.drive.high = hinge.high;
    SetCoordinate(link, NearestTurn(hinge, link.now.coordinate, link.drive.start), lanes);
  }
}

Mask LimitSpeed(Links links, const LinksShape& shape, const ChainGoal& goal, const Pose& pose,
                const Mask& lanes, const Mask& seeking) {
  const SpeedRows& rows = *goal.speed;
  const Slice slice = pose.slice;
  const Mask started = Load(rows.started, slice) > 0.0F;
  Float part = Select(seeking, 1.0F, 0.0F);
  const auto limit = [&](const Joint& joint, const Float& distance) HWY_ATTR {
    if (!joint.max_speed) return;
    const Float most = Load(goal.dt, slice) * *joint.max_speed;
    part = Select(distance > most, Min(most / distance, part), part);
  };

  // Each link's `saved` becomes where it last stood, with a local rotation as its `turn`.
  for (size_t i = 0; i < links.size(); ++i) {
    Link& link = links[i];
    const Joint& joint = *link.joint;
    if (link.has_motor()) {
      const size_t motor = *shape.links[i].motor;
      link.saved.coordinate = Select(started, Load(rows.motors[motor], slice),
                                     LegalIncoming(*link.drive.motor, goal.motors[motor], slice));
      limit(link.drive.motor->joint, Abs(link.now.coordinate - link.saved.coordinate));
    } else if (!link.driven()) {
      link.saved.turn = Select(started, Load(rows.rotations[i], slice),
                               Constrain(joint, Rotation(pose, joint.bone)).rotation);
      limit(joint, AngleBetween(joint, link.saved.turn, ToLocal(link, link.now.turn)));
    }
  }

  const auto keep = [&](const auto& value, auto& column) HWY_ATTR {
    Store(Select(lanes, value, Load(column, slice)), column, slice);
  };
  for (size_t i = 0; i < links.size(); ++i) {
    Link& link = links[i];
    if (link.has_motor()) {
      SetCoordinate(link, BlendCoordinate(link.saved.coordinate, link.now.coordinate, part), lanes);
      keep(link.now.coordinate, rows.motors[*shape.links[i].motor]);
    } else if (!link.driven()) {
      const Quat solved = Normalized(ToLocal(link, link.now.turn));
      const Quat local = BlendJoint(*link.joint, link.saved.turn, solved, part);
      link.now.turn = ToTurn(link, local);
      keep(local, rows.rotations[i]);
    }
  }
  keep(Float(1.0F), rows.started);
  return seeking & (part < 1.0F);
}

void StoreMotors(Links links, const LinksShape& shape, const ChainGoal& goal, const Float& weight,
                 const Float& witness, Slice slice) {
  for (size_t i = 0; i < shape.motors.size(); ++i) {
    const Motor& motor = shape.motors[i];
    const Float solved = links[motor.first_link].now.coordinate + 0.0F * witness;
    Store(BlendCoordinate(LegalIncoming(motor, goal.motors[i], slice), solved, weight),
          goal.motors[i], slice);
  }
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
