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
  const Quatd twist = AboutAxis(axis, posture.coordinate);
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

Quatd TurnToMatch(const Match& match, const Quatd& from, const Quatd& to) {
  if (!match.rotation) return {};
  if (!match.axis) return to * Inverse(from);
  const Vec3d axis = Rotate(from, *match.axis);
  const Vec3d between = Normalized(axis) + Normalized(Rotate(to, *match.axis));
  const double square = Dot(between, between);
  return square > 1e-20 ? UnitQuaternion(Cross(axis, between), square / 2)
                        : UnitQuaternion(SwingAxis({}, axis), 0);
}

// For the last of `links_`.
void Linkage::LoadDrive(const LinkRows& row, size_t lane) {
  Link& link = links_.back();
  Drive& drive = link.drive;
  drive = {row.motor, row.motor->first_link + 1 == links_.size(),
           row.stroke.Get(lane).As<double>()};
  if (drive.first) {
    drive.low = row.low.Get(lane);
    drive.high = row.high.Get(lane);
    drive.unit = row.unit.Get(lane);
    drive.start = row.coordinate.Get(lane);
  }
  Drive& first = FirstDrive(link);
  const Gearing& gearing = link.joint->gearing;
  const double useful = link.joint->slides ? 2 / Length(drive.stroke) : 2 * std::numbers::pi;
  first.spread = std::max(first.spread, useful / std::abs(gearing.ratio));
  reach_ += std::max(Length(link.offset + drive.stroke * gearing.Of(first.low)),
                     Length(link.offset + drive.stroke * gearing.Of(first.high)));
}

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
    JointPosture& own = posture.emplace_back();
    if (row.motor != nullptr) {
      LoadDrive(row, lane);
      if (link.drive.first) link.drive.dof = dof_count++;
      own.coordinate = row.coordinate.Get(lane);
      continue;
    }
    reach_ += Length(link.offset);
    dof_count += joint.hinged ? 1 : 3;

    if (!joint.free()) own.coordinate = WithinRange(joint, row.coordinate.Get(lane));
    if (joint.hinged) continue;
    link.cone = joint.coned ? AboutAxis({1, 0, 0}, joint.cone) : Quatd{1, 0, 0, 0};
    const Quatd from_rest = Inverse(link.zero) * row.turn.Get(lane).As<double>();
    own.swing =
        WithinCone(UnitQuaternion(from_rest * AboutAxis(link.axis, -own.coordinate)), link.cone);
  }
  dofs_.resize(dof_count);
}

void Linkage::Store(const Posture& posture, size_t lane, std::span<LinkRows> rows) const {
  for (size_t i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    if (link.drive.motor != nullptr) {
      rows[i].coordinate.Set(lane, static_cast<float>(posture[i].coordinate));
      continue;
    }
    rows[i].turn.Set(lane, (link.zero * FromRest(*link.joint, link.axis, posture[i])).As<float>());
  }
}

Linkage::End Linkage::ForwardKinematics(const Posture& posture) {
  End end;
  for (size_t i = 0; i < links_.size(); ++i) {
    Link& link = links_[i];
    link.position = end.position;
    link.at_rest = end.frame * link.zero;
    Vec3d offset = link.offset;
    if (link.drive.motor == nullptr) {
      end.frame = link.at_rest * FromRest(*link.joint, link.axis, posture[i]);
    } else if (const double own = link.joint->gearing.Of(posture[i].coordinate);
               link.joint->slides) {
      end.frame = link.at_rest;
      offset = offset + link.drive.stroke * own;
    } else {
      end.frame = link.at_rest * AboutAxis(link.axis, own);
    }
    end.position = end.position + Rotate(end.frame, offset);
  }
  end_ = end;
  return end;
}

// A limited ball twists, swings outward and swings round its cone. Each of those meets at most one
// limit, so each limit is a plain bound.
void Linkage::Linearise(const Posture& posture, double max_travel, const Match& match) {
  const Vec3d roll_axis = match.axis ? Rotate(end_.frame, *match.axis) : Vec3d{};
  const auto turning = [&](const Link& link, const Vec3d& axis_at_rest) -> SpatialVector {
    const Vec3d axis = Rotate(link.at_rest, axis_at_rest);
    const Vec3d along = Cross(axis, end_.position - link.position);
    const Vec3d matched = match.axis ? axis - roll_axis * Dot(axis, roll_axis) : axis;
    const Vec3d about = matched * (match.rotation ? kReachPerRadian : 0);
    return {along.x, along.y, along.z, about.x, about.y, about.z};
  };
  DegreeOfFreedom* next = dofs_.data();
  for (size_t i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    const Joint& joint = *link.joint;
    const JointPosture& own = posture[i];
    const double* travel = own.travel.data();
    const auto add_column = [&](const SpatialVector& column, double least, double most) {
      next->jacobian = column;
      next->least = std::min(std::max(least, -max_travel - *travel), 0.0);
      next->most = std::max(std::min(most, max_travel - *travel), 0.0);
      ++next;
      ++travel;
    };
    const auto add = [&](const Vec3d& axis_at_rest, double least, double most) {
      add_column(turning(link, axis_at_rest), least, most);
    };

    if (link.drive.motor != nullptr) {
      const Drive& first = FirstDrive(link);
      if (link.drive.first) {
        add_column({}, (first.low - own.coordinate) / first.unit,
                   (first.high - own.coordinate) / first.unit);
      }
      const Vec3d stroke = Rotate(link.at_rest, link.drive.stroke);
      const SpatialVector column =
          joint.slides ? SpatialVector{stroke.x, stroke.y, stroke.z} : turning(link, link.axis);
      const double rate = joint.gearing.ratio * first.unit;
      for (size_t k = 0; k < column.size(); ++k) dofs_[first.dof].jacobian[k] += column[k] * rate;
      continue;
    }
    if (joint.free()) {
      for (const Vec3d& axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
        add(axis, -kUnboundedAngle, kUnboundedAngle);
      }
      continue;
    }
    const double half_range = joint.limited ? joint.half_range : kUnboundedAngle;
    const double to_centre = joint.centre - own.coordinate;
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
    if (link.drive.motor != nullptr && !link.drive.first) continue;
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
    const Drive& drive = link.drive;
    if (drive.first) {
      own.travel[0] += next->step;
      own.coordinate =
          std::clamp(own.coordinate + next++->step * drive.unit, drive.low, drive.high);
      continue;
    }
    if (drive.motor != nullptr) {
      own.coordinate = to[drive.motor->first_link].coordinate;
      continue;
    }
    std::array<double, 3> steps = {};
    for (size_t k = 0; k < (joint.hinged ? 1 : 3); ++k) own.travel[k] += steps[k] = next++->step;

    if (joint.free()) {
      own.swing = UnitQuaternion(Quatd{steps[0], steps[1], steps[2], 2} * own.swing);
      continue;
    }
    own.coordinate = WithinRange(joint, own.coordinate + steps[0]);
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
    const Drive& drive = link.drive;
    if (drive.first) {
      const double low = std::max(drive.low, drive.start - drive.spread);
      const double high = std::min(drive.high, drive.start + drive.spread);
      own.coordinate = (low + high) / 2 + (high - low) / 2 * NextSigned(random);
      continue;
    }
    if (drive.motor != nullptr) {
      own.coordinate = posture[drive.motor->first_link].coordinate;
      continue;
    }
    const double half_range = joint.limited ? joint.half_range : std::numbers::pi;
    if (!joint.free()) own.coordinate = joint.centre + half_range * NextSigned(random);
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
    if (const Drive& drive = links_[i].drive; drive.motor != nullptr) {
      const double room =
          std::min(posture[i].coordinate - drive.low, drive.high - posture[i].coordinate);
      if (drive.low < drive.high && room < kTouching * drive.unit) return true;
      continue;
    }
    // A joint with no range at all is a fixed part of the arm.
    const bool at_stop =
        joint.limited && joint.half_range > 0 &&
        std::abs(posture[i].coordinate - joint.centre) > joint.half_range - kTouching;
    if (at_stop || (joint.coned && RoomInCone(posture[i].swing, links_[i].cone) < kTouching)) {
      return true;
    }
  }
  return false;
}

}  // namespace sinew
