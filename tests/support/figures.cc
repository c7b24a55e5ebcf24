#include "tests/support/figures.h"

#include <map>

#include "absl/strings/str_format.h"
#include "tests/support/crowd.h"

namespace sinew::test {

v1::Rig Figure() {
  v1::Rig rig;
  const auto add = [&](const std::string& name, const std::string& parent, double x, double y,
                       double z) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name(name);
    bone.set_parent(parent);
    *bone.mutable_rest()->mutable_translation() = ToMessage(Eigen::Vector3d(x, y, z));
    (*rig.mutable_roles())[name] = name;
  };
  add("hips", "", 0, 0.98, 0);
  add("spine", "hips", 0, 0.2, 0);
  add("head", "spine", 0, 0.4, 0);
  for (const std::string side : {"left", "right"}) {
    const double out = side == "left" ? 1 : -1;
    add(side + "UpperArm", "spine", out * 0.2, 0.25, 0);
    add(side + "LowerArm", side + "UpperArm", out * 0.3, 0, 0);
    add(side + "Hand", side + "LowerArm", out * 0.25, 0, 0);
    add(side + "UpperLeg", "hips", out * 0.1, -0.06, 0);
    add(side + "LowerLeg", side + "UpperLeg", 0, -0.42, 0);
    add(side + "Foot", side + "LowerLeg", 0, -0.42, 0);
    add(side + "Toes", side + "Foot", 0, -0.06, 0.15);
  }
  return rig;
}

v1::Rig Figure(const std::string& solver_json) {
  return With(Figure(), R"({"sets": [{"solvers": [)" + solver_json + "]}]}");
}

v1::Rig GroundedFigure(const std::string& grounding_json) {
  return Figure(R"({"humanoid": {"grounding": )" + grounding_json + "}}");
}

v1::Rig Disguised(const v1::Rig& plain, const Eigen::Quaterniond& turn, double scale, double lift) {
  std::mt19937 random(7);
  v1::Rig rig =
      With({}, R"({"bones": [{"name": "armature", "rest": {"rotation": )" + Json(turn) +
                   R"(, "scale": )" + Json(Eigen::Vector3d(scale, scale, scale)) + "}}]}");
  *rig.mutable_roles() = plain.roles();
  *rig.mutable_up() = ToMessage(Eigen::Vector3d(turn * Eigen::Vector3d::UnitY()));
  *rig.mutable_forward() = ToMessage(Eigen::Vector3d(turn * Eigen::Vector3d::UnitZ()));
  std::map<std::string, Eigen::Isometry3d> frames = {{"armature", Eigen::Isometry3d::Identity()}};
  const auto add = [&](const std::string& name, const std::string& parent,
                       const Eigen::Vector3d& at) {
    frames[name] =
        Eigen::Translation3d(at + Eigen::Vector3d(0, lift, 0)) *
        Turn(Uniform(random, 0, 360), {Uniform(random, -1, 1), Uniform(random, -1, 1), 0.5});
    const Eigen::Isometry3d local = frames.at(parent).inverse() * frames[name];
    v1::Bone& bone = *rig.add_bones();
    bone.set_name(name);
    bone.set_parent(parent);
    *bone.mutable_rest()->mutable_translation() = ToMessage(Eigen::Vector3d(local.translation()));
    *bone.mutable_rest()->mutable_rotation() = ToMessage(Eigen::Quaterniond(local.linear()));
  };
  const Oracle rest(plain);
  for (const v1::Bone& bone : plain.bones()) {
    std::string parent = bone.parent().empty() ? "armature" : bone.parent();
    if (parent.ends_with("UpperLeg") || parent.ends_with("LowerArm")) {
      add(parent + " twist", parent, (rest.Position(parent) + rest.Position(bone.name())) / 2);
      parent += " twist";
    }
    add(bone.name(), parent, rest.Position(bone.name()));
  }
  return rig;
}

std::string SlopeTick(double degrees) {
  const Eigen::Vector3d normal = Turn(-degrees, {1, 0, 0}) * Eigen::Vector3d::UnitY();
  return R"({"ground": {"planes": [{"name": "ground", "normal": )" + Json(normal) + "}]}}";
}

std::string Slab(double height, double x0, double x1, double z0, double z1,
                 const std::string& name) {
  return absl::StrFormat(
      R"({"name": "%s", "origin": {"y": %.17g}, "triangles": [0, 1, 2, 0, 2, 3],
          "vertices": [%g, 0, %g,  %g, 0, %g,  %g, 0, %g,  %g, 0, %g]})",
      name, height, x0, z0, x1, z0, x1, z1, x0, z1);
}

std::string StepTick(double low, double high) {
  return R"({"ground": {"meshes": [)" + Slab(low, -9, 9, -9, 0, "ground") + "," +
         Slab(high, -9, 9, 0, 9, "step") + "]}}";
}

std::string RootAt(const Eigen::Vector3d& position, double yaw_degrees) {
  return R"({"root": {"translation": )" + Json(position) + R"(, "rotation": )" +
         Json(Turn(yaw_degrees, {0, 1, 0})) + "}}";
}

Eigen::Vector3d Sole(const v1::Rig& rig, const Oracle& pose, const std::string& bone,
                     double floor) {
  const Eigen::Affine3d rest = Oracle(rig).World(bone);
  const Eigen::Vector3d up = rig.has_up() ? ToEigen(rig.up()) : Eigen::Vector3d::UnitY();
  const Eigen::Vector3d under = rest.translation() - up * (rest.translation().dot(up) - floor);
  return pose.World(bone) * (rest.inverse() * under);
}

Eigen::Vector3d Bend(const Oracle& pose, const std::string& root, const std::string& mid,
                     const std::string& tip) {
  const Eigen::Vector3d line = (pose.Position(tip) - pose.Position(root)).normalized();
  const Eigen::Vector3d upper = pose.Position(mid) - pose.Position(root);
  return upper - line * line.dot(upper);
}

}  // namespace sinew::test
