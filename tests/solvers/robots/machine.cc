#include "tests/solvers/robots/machine.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/str_format.h"
#include "tests/support/crowd.h"
#include "tests/support/random_geometry.h"
#include "tools/importers/urdf/urdf.h"

namespace sinew::test {
namespace {

std::string Spaced(const Eigen::Vector3d& v) {
  return absl::StrFormat("%.17g %.17g %.17g", v.x(), v.y(), v.z());
}

}  // namespace

v1::Rig Machine::BareRig() const {
  std::string urdf = "<robot name='machine'><link name='base'/>";
  for (const MachineJoint& joint : joints_) {
    absl::StrAppendFormat(
        &urdf,
        "<link name='%s'/><joint name='to %s' type='%s'><parent link='%s'/><child link='%s'/>"
        "<origin xyz='%s' rpy='%s'/><axis xyz='%s'/><limit lower='%.17g' upper='%.17g' "
        "velocity='%g'/>",
        joint.link, joint.link, joint.type, joint.parent, joint.link, Spaced(joint.xyz),
        Spaced(joint.rpy), Spaced(joint.axis), joint.lower, joint.upper, joint.velocity);
    if (!joint.leader.empty()) {
      absl::StrAppendFormat(&urdf, "<mimic joint='to %s' multiplier='%.17g' offset='%.17g'/>",
                            joint.leader, joint.multiplier, joint.offset);
    }
    urdf += "</joint>";
  }
  const absl::StatusOr<ImportedRig> imported = ImportUrdf({"machine.urdf", urdf + "</robot>"});
  if (!imported.ok()) throw std::runtime_error(imported.status().ToString());
  return imported->rig;
}

v1::Rig Machine::Rig(const std::string& settings) const {
  return With(BareRig(), R"({"sets": [{"name": "s", "solvers": [{"name": "arm", "chain": {)" +
                             settings + R"("tip": "tool", "target": "t"}}]}]})");
}

const MachineJoint& Machine::JointOf(const std::string& link) const {
  return *std::ranges::find(joints_, link, &MachineJoint::link);
}

double Machine::PositionOf(const MachineJoint& joint, const Positions& positions) const {
  if (!joint.leader.empty()) {
    return PositionOf(JointOf(joint.leader), positions) * joint.multiplier + joint.offset;
  }
  return positions.contains(joint.link) ? positions.at(joint.link) : 0;
}

Eigen::Affine3d Machine::Place(const std::string& link, const Positions& positions) const {
  using Eigen::AngleAxisd;
  using Eigen::Vector3d;
  Vector3d at = Vector3d::Zero();
  Eigen::Quaterniond turn = Eigen::Quaterniond::Identity();
  for (const std::string* name = &link; *name != "base"; name = &JointOf(*name).parent) {
    const MachineJoint& joint = JointOf(*name);
    const double position = PositionOf(joint, positions);
    Eigen::Quaterniond local = AngleAxisd(joint.rpy.z(), Vector3d::UnitZ()) *
                               AngleAxisd(joint.rpy.y(), Vector3d::UnitY()) *
                               AngleAxisd(joint.rpy.x(), Vector3d::UnitX());
    if (joint.type == "prismatic") {
      at += joint.axis.normalized() * position;
    } else {
      local = local * AngleAxisd(position, joint.axis.normalized());
    }
    at = joint.xyz + local * at;
    turn = local * turn;
  }
  return Eigen::Affine3d(Eigen::Translation3d(at) * turn);
}

Positions Machine::RandomPositions(std::mt19937& random) const {
  Positions positions;
  for (const MachineJoint& joint : joints_) {
    if (joint.type == "fixed" || !joint.leader.empty()) continue;
    positions[joint.link] = Uniform(random, joint.lower, joint.upper);
  }
  return positions;
}

v1::SessionUpdate Machine::Toward(const Positions& positions) const {
  const Eigen::Affine3d tool = Place("tool", positions);
  v1::SessionUpdate update;
  v1::Target& target = (*update.mutable_targets())["t"];
  *target.mutable_position() = ToMessage(Eigen::Vector3d(tool.translation()));
  *target.mutable_rotation() = ToMessage(Eigen::Quaterniond(tool.linear()));
  return update;
}

double Machine::Breach(const Positions& positions) const {
  double worst = 0;
  for (const auto& [link, position] : positions) {
    if (link == "base") continue;
    const MachineJoint& joint = JointOf(link);
    worst = std::max(worst, std::abs(position - PositionOf(joint, positions)));
    if (joint.type == "fixed") worst = std::max(worst, std::abs(position));
    if (joint.type == "continuous") continue;
    worst = std::max({worst, joint.lower - position, position - joint.upper});
  }
  return worst;
}

void Machine::ExpectPossible(const Puppet& puppet) const {
  const Positions positions = Reported(puppet.solver());
  EXPECT_LT(Breach(positions), 1e-5);
  const Oracle pose = puppet.pose();
  for (const MachineJoint& joint : joints_) {
    EXPECT_LT((pose.World(joint.link).matrix() - Place(joint.link, positions).matrix()).norm(),
              1e-4)
        << joint.link;
  }
}

Positions Reported(const v1::SolverDiagnostics& solver) {
  Positions positions;
  for (const v1::JointAngle& joint : solver.joint_angles()) {
    EXPECT_NE(joint.has_degrees(), joint.has_distance());
    positions[joint.bone()] =
        joint.has_distance() ? joint.distance() : joint.degrees() * kRadiansPerDegree;
  }
  return positions;
}

Machine RandomArmOnALift(std::mt19937& random) {
  const auto tilt = [&] { return Eigen::Vector3d(RandomDirection(random) * 0.3); };
  std::vector<MachineJoint> joints = {{.link = "lift",
                                       .parent = "base",
                                       .type = "prismatic",
                                       .xyz = tilt(),
                                       .lower = 0,
                                       .upper = Uniform(random, 0.3, 1.5),
                                       .rpy = tilt()}};
  for (const char axis : std::string("ZYYYZYZ")) {
    const double range = Uniform(random, 1.5, 3);
    joints.push_back({.link = "j" + std::to_string(joints.size()),
                      .parent = joints.back().link,
                      .type = "revolute",
                      .xyz = {Uniform(random, 0, 0.1), 0, Uniform(random, 0.05, 0.35)},
                      .axis = Eigen::Vector3d::Unit(axis - 'X'),
                      .lower = -range,
                      .upper = range,
                      .rpy = tilt()});
  }
  MachineJoint& follower = joints[3];
  follower.leader = "j2";
  follower.multiplier = Uniform(random, 0.4, 1.5) * (Chance(random, 0.5) ? 1 : -1);
  follower.offset = Uniform(random, -0.3, 0.3);
  follower.lower = -5;
  follower.upper = 5;
  joints.push_back(
      {.link = "tool", .parent = joints.back().link, .xyz = {0, 0.02, 0.1}, .rpy = tilt()});
  return Machine(joints);
}

Machine Wrist(double lower_degrees, double upper_degrees) {
  return Machine({{.link = "wrist",
                   .parent = "base",
                   .type = "revolute",
                   .lower = lower_degrees * kRadiansPerDegree,
                   .upper = upper_degrees * kRadiansPerDegree},
                  {.link = "tool", .parent = "wrist", .xyz = {0.2, 0, 0}}});
}

}  // namespace sinew::test
