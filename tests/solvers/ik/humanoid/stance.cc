#include "tests/solvers/ik/humanoid/stance.h"

#include "tests/support/figures.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

struct Stance {
  Stance(const v1::Rig& body, double rest_floor)
      : rig(With(body, R"({"sets": [{"solvers": [{"humanoid": {"grounding": {}}}]}]})")),
        rest(rig),
        floor(rest_floor),
        up(rig.has_up() ? ToEigen(rig.up()) : Vector3d::UnitY()),
        forward(rig.has_forward() ? ToEigen(rig.forward()) : Vector3d::UnitZ()),
        height(rest.Position(Bone("head")).dot(up) - floor) {}

  const std::string& Bone(const std::string& role) const { return rig.roles().at(role); }

  // `left` and `right` are the ground's heights at the root, for the plane under each foot.
  double Check(v1::Tick tick, const Vector3d& normal, double left, double right) const {
    const double arm = rest.Distance(Bone("leftUpperArm"), Bone("leftHand"));
    const Vector3d cup = rest.Position(Bone("leftUpperArm")) +
                         up * (std::min(left, right) - floor) +
                         (forward * 0.5 + up.cross(forward) * 0.3) * arm;
    const Vector3d sight = (forward * 3 + up.cross(forward) + up * 1.5) * height;
    v1::SessionUpdate& update = *tick.add_updates();
    update.set_id(1);
    *(*update.mutable_targets())["leftHand"].mutable_position() = ToMessage(cup);
    *(*update.mutable_targets())["look"].mutable_position() = ToMessage(sight);
    Puppet puppet(rig);
    const Oracle pose = puppet.Tick(tick).pose();
    EXPECT_THAT(Places(puppet.frame().problems()), testing::IsEmpty());
    EXPECT_THAT(pose.Position(Bone("leftHand")), IsNear(cup, 1e-4 * height));
    const std::string& head = Bone("head");
    const Vector3d gaze = pose.World(head).linear() * rest.World(head).linear().inverse() * forward;
    EXPECT_LT(Degrees(gaze, sight - pose.Position(head)), 0.1);

    double worst = 0;
    for (const auto& [side, level] :
         {std::pair<std::string, double>("left", left), {"right", right}}) {
      const std::string& foot = Bone(side + "Foot");
      const Vector3d sole = Sole(rig, pose, foot, floor);
      const Vector3d tip = sole + pose.World(foot).linear() * rest.World(foot).linear().inverse() *
                                      forward * (0.1 * height);
      for (const Vector3d& point : {sole, tip}) {
        worst = std::max(worst, std::abs((point - up * level).dot(normal)) / height);
      }
      const Vector3d knee = Bend(pose, Bone(side + "UpperLeg"), Bone(side + "LowerLeg"), foot);
      if (knee.norm() > 0.02 * height) {
        EXPECT_LT(Degrees(knee, forward), 45) << side;
      }
    }
    return worst;
  }

  // A tread on one side of the body.
  void AddTread(double side, double level, v1::Ground& ground) const {
    const Vector3d across = up.cross(forward) * (side * height);
    const Vector3d along = forward * height;
    v1::Ground::Mesh& mesh = *ground.add_meshes();
    const Vector3d middle =
        (rest.Position(Bone("leftFoot")) + rest.Position(Bone("rightFoot"))) / 2;
    *mesh.mutable_origin() = ToMessage(Vector3d(middle + up * (level - middle.dot(up))));
    for (const Vector3d& corner :
         std::vector<Vector3d>{-along, along, along + across, across - along}) {
      for (const double part : corner) mesh.add_vertices(static_cast<float>(part));
    }
    for (const uint32_t index : {0, 1, 2, 0, 2, 3}) mesh.add_triangles(index);
  }

  v1::Rig rig;
  Oracle rest;
  double floor;
  Vector3d up;
  Vector3d forward;
  double height;
};

}  // namespace

double ExpectToReachLookAndStand(const v1::Rig& body, double floor) {
  const Stance stance(body, floor);
  double worst = 0;
  for (const double heading : {0, 90, 180, 225}) {
    SCOPED_TRACE(heading);
    const Vector3d normal = Turn(20, Turn(heading, stance.up) * stance.forward) * stance.up;
    v1::Tick slope;
    *slope.mutable_ground()->add_planes()->mutable_normal() = ToMessage(normal);
    worst = std::max(worst, stance.Check(slope, normal, 0, 0));
  }
  const double riser =
      0.1 * stance.rest.Distance(stance.Bone("leftUpperLeg"), stance.Bone("leftFoot"));
  for (const double left : {riser, -riser}) {
    SCOPED_TRACE("stairs");
    v1::Tick stairs;
    stance.AddTread(1, left, *stairs.mutable_ground());
    stance.AddTread(-1, -left, *stairs.mutable_ground());
    worst = std::max(worst, stance.Check(stairs, stance.up, left, -left));
  }
  EXPECT_LT(worst, 0.003);
  return worst;
}

}  // namespace sinew::test
