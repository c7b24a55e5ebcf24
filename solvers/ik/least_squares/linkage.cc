#include "solvers/ik/least_squares/linkage.h"

#include <algorithm>
#include <cassert>

#include "solvers/math/series.h"

namespace sinew {
namespace {

Vec3d VectorPart(const Quatd& q) { return {q.x, q.y, q.z}; }

// At length 1, and with a `w` of 0 or more.
Quatd UnitQuaternion(const Vec3d& v, double w) {
  const double factor = (w < 0 ? -1 : 1) / std::sqrt(Dot(v, v) + w * w);
  return {v.x * factor, v.y * factor, v.z * factor, w * factor};
}

Quatd UnitQuaternion(const Quatd& q) { return UnitQuaternion(VectorPart(q), q.w); }

Quatd FromRest(const Joint& joint, const Vec3d& axis, const JointPosture& posture) {
  if (joint.free()) return posture.swing;
  const Quatd twist = AboutAxis(axis, posture.angle);
  return joint.hinged ? twist : posture.swing * twist;
}

double WithinRange(const Joint& joint, double angle) {
  const double centre = joint.centre;
  return joint.limited ? std::clamp(angle, centre - joint.half_range, centre + joint.half_range)
                       : angle;
}

// The angle from a swing out to its cone, or a little less; below 0 outside.
double RoomInCone(const Quatd& swing, const Quatd& cone) {
  return 2 * (cone.x * swing.w - cone.w * Length(VectorPart(swing)));
}

Quatd WithinCone(const Quatd& swing, const Quatd& cone) {
  if (RoomInCone(swing, cone) >= 0) return swing;
  return UnitQuaternion(Normalized(VectorPart(swing)) * cone.x, cone.w);
}

// What a swing of `axis` is about; for no swing, anything that is square to the axis.
Vec3d SwingAxis(const Quatd& swing, const Vec3d& axis) {
  const Vec3d across = Cross(axis, VectorPart(swing));
  const Vec3d other = std::abs(axis.x) < 0.7 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
  return Normalized(Cross(Dot(across, across) > 1e-18 ? across : other, axis));
}

// From -1 to 1, by SplitMix64.
double NextSigned(uint64_t& state) {
  uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-52 - 1;
}

}  // namespace

void Linkage::Load(std::span<const LinkRows> rows, size_t lane, Posture& posture) {
  links_.clear();
  posture.clear();
  reach_ = 0;
  size_t dof_count = 0;
  for (const LinkRows& row : rows) {
    const Joint& joint = *row.joint;
    Link& link = links_.emplace_back(Link{&joint, row.offset.Get(lane).As<double>(),
                                          Normalized(row.axis.Get(lane).As<double>()),
                                          UnitQuaternion(row.zero.Get(lane).As<double>())});
    reach_ += Length(link.offset);
    dof_count += joint.hinged ? 1 : 3;

    JointPosture& own = posture.emplace_back();
    if (!joint.free()) own.angle = WithinRange(joint, row.angle.Get(lane));
    if (joint.hinged) continue;
    link.cone = joint.coned ? AboutAxis({1, 0, 0}, joint.cone) : Quatd{1, 0, 0, 0};
    const Quatd from_rest = Inverse(link.zero) * row.turn.Get(lane).As<double>();
    own.swing = WithinCone(UnitQuaternion(from_rest * AboutAxis(link.axis, -own.angle)), link.cone);
  }
  dofs_.resize(dof_count);
}

void Linkage::Store(const Posture& posture, size_t lane, std::span<LinkRows> rows) const {
  for (size_t i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    rows[i].turn.Set(lane, (link.zero * FromRest(*link.joint, link.axis, posture[i])).As<float>());
  }
}

Linkage::End Linkage::ForwardKinematics(const Posture& posture) {
  End end;
  for (size_t i = 0; i < links_.size(); ++i) {
    Link& link = links_[i];
    link.position = end.position;
    link.at_rest = end.frame * link.zero;
    end.frame = link.at_rest * FromRest(*link.joint, link.axis, posture[i]);
    end.position = end.position + Rotate(end.frame, link.offset);
  }
  end_ = end.position;
  return end;
}

// A limited ball twists, swings outward and swings round its cone. Each of those meets at most one
// limit, so each limit is a plain bound.
void Linkage::Linearise(const Posture& posture, double max_travel, bool match_rotation) {
  DegreeOfFreedom* next = dofs_.data();
  for (size_t i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    const Joint& joint = *link.joint;
    const JointPosture& own = posture[i];
    const double* travel = own.travel.data();
    const auto add = [&](const Vec3d& axis_at_rest, double least, double most) {
      const Vec3d axis = Rotate(link.at_rest, axis_at_rest);
      const Vec3d along = Cross(axis, end_ - link.position);
      const Vec3d about = axis * (match_rotation ? kReachPerRadian : 0);
      next->jacobian = {along.x, along.y, along.z, about.x, about.y, about.z};
      next->least = std::min(std::max(least, -max_travel - *travel), 0.0);
      next->most = std::max(std::min(most, max_travel - *travel), 0.0);
      ++next;
      ++travel;
    };

    if (joint.free()) {
      for (const Vec3d& axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
        add(axis, -kUnboundedAngle, kUnboundedAngle);
      }
      continue;
    }
    const double half_range = joint.limited ? joint.half_range : kUnboundedAngle;
    const double to_centre = joint.centre - own.angle;
    add(joint.hinged ? link.axis : Rotate(own.swing, link.axis), to_centre - half_range,
        to_centre + half_range);
    if (joint.hinged) continue;
    const Vec3d outward = SwingAxis(own.swing, link.axis);
    const Vec3d round = Cross(outward, link.axis);
    add(outward, -kUnboundedAngle,
        joint.coned ? RoomInCone(own.swing, link.cone) : kUnboundedAngle);
    add(round * own.swing.w + Cross(VectorPart(own.swing), round), -kUnboundedAngle,
        kUnboundedAngle);
  }
  assert(next == dofs_.data() + dofs_.size() && "Load counted every degree of freedom");
}

void Linkage::PlanPerturbation() {
  DegreeOfFreedom* next = dofs_.data();
  const auto plan = [&](double step) {
    next->step = std::clamp(step, next->least, next->most);
    ++next;
  };
  for (const Link& link : links_) {
    const double bend = &link == &links_.front() ? 0 : 0.3 / static_cast<double>(links_.size());
    if (link.joint->hinged) {
      plan(next->most >= -next->least ? bend : -bend);
      continue;
    }
    const Vec3d steps =
        link.joint->free() ? SwingAxis({}, Normalized(link.offset)) : Vec3d{0, 1, 0};
    for (const double step : {steps.x, steps.y, steps.z}) plan(step * bend);
  }
}

void Linkage::Move(const Posture& from, Posture& to) const {
  to = from;
  const DegreeOfFreedom* next = dofs_.data();
  for (size_t i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    const Joint& joint = *link.joint;
    JointPosture& own = to[i];
    std::array<double, 3> steps = {};
    for (size_t k = 0; k < (joint.hinged ? 1 : 3); ++k) own.travel[k] += steps[k] = next++->step;

    if (joint.free()) {
      own.swing = UnitQuaternion(Quatd{steps[0], steps[1], steps[2], 2} * own.swing);
      continue;
    }
    own.angle = WithinRange(joint, own.angle + steps[0]);
    if (joint.hinged) continue;
    const Vec3d outward = SwingAxis(own.swing, link.axis);
    const Quatd swung = AboutAxis(outward, steps[1]) * own.swing;
    const Vec3d aside = Cross(outward, link.axis) * (steps[2] / 2);
    own.swing = WithinCone(UnitQuaternion(VectorPart(swung) + aside, swung.w), link.cone);
  }
}

void Linkage::Randomise(uint64_t& random, Posture& posture) const {
  for (size_t i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    const Joint& joint = *link.joint;
    JointPosture& own = posture[i] = {};
    const double half_range = joint.limited ? joint.half_range : std::numbers::pi;
    if (!joint.free()) own.angle = joint.centre + half_range * NextSigned(random);
    if (joint.hinged) continue;
    // A free joint's `axis` is 0, so its swing can be about any.
    const Vec3d any = {NextSigned(random), NextSigned(random), NextSigned(random)};
    const double cone = joint.coned ? joint.cone : std::numbers::pi;
    own.swing = UnitQuaternion(
        AboutAxis(Normalized(any - link.axis * Dot(any, link.axis)), cone * NextSigned(random)));
  }
}

bool Linkage::IsAgainstALimit(const Posture& posture) const {
  constexpr double kTouching = 1e-5;
  for (size_t i = 0; i < links_.size(); ++i) {
    const Joint& joint = *links_[i].joint;
    // A joint with no range at all is a fixed part of the arm.
    const bool at_stop = joint.limited && joint.half_range > 0 &&
                         std::abs(posture[i].angle - joint.centre) > joint.half_range - kTouching;
    if (at_stop || (joint.coned && RoomInCone(posture[i].swing, links_[i].cone) < kTouching)) {
      return true;
    }
  }
  return false;
}

}  // namespace sinew
