// Skeletons of people, under any convention of names.
#pragma once

#include <map>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/support/oracle.h"
#include "tools/importers/roles/roles.h"

namespace sinew::test {

using RoleMap = std::map<std::string, std::string>;

// Chains are bones between commas. In limbs, @ stands for `left` or `right`. A chain's bones that
// have the chain's roles are marked with *, in order; the others lie between those, or past the
// end.
struct Convention {
  std::string prefix, left, right;
  std::string trunk;  // *hips, *the arms' fork, *head
  std::string arm;    // *upper, *lower, *hand
  std::string leg;    // *upper, *lower, *foot
};

inline Convention Unreal() {
  return {"",
          "l",
          "r",
          "*pelvis,spine_01,spine_02,*spine_03,neck_01,*head",
          "clavicle_@,*upperarm_@,*lowerarm_@,*hand_@",
          "*thigh_@,*calf_@,*foot_@,ball_@"};
}

// A person of 1.75 m, drawn with +Y up and facing +Z, and then put through `space`.
class Person {
 public:
  explicit Person(const Convention& names,
                  const Eigen::Matrix3d& space = Eigen::Matrix3d::Identity(),
                  double arm_drop_degrees = 0)
      : space_(space) {
    Chain(names.prefix, names.trunk, "", {"hips", "fork", "head"},
          {{0, 0.98, 0}, {0, 1.35, 0}, {0, 1.59, 0.01}}, {0, 0.18, 0});
    const std::string fork = roles.extract("fork").mapped();
    const double drop = arm_drop_degrees * std::numbers::pi / 180;
    for (const double x : {1, -1}) {
      const std::string side = x > 0 ? "left" : "right";
      const auto sided = [&](const std::string& chain) {
        return absl::StrReplaceAll(chain, {{"@", x > 0 ? names.left : names.right}});
      };
      const Eigen::Vector3d shoulder(0.18 * x, 1.44, 0);
      const Eigen::Vector3d out(x * std::cos(drop), -std::sin(drop), 0);
      Chain(names.prefix, sided(names.arm), fork,
            {side + "UpperArm", side + "LowerArm", side + "Hand"},
            {shoulder, shoulder + 0.29 * out, shoulder + 0.55 * out}, 0.08 * out);
      Chain(names.prefix, sided(names.leg), roles["hips"],
            {side + "UpperLeg", side + "LowerLeg", side + "Foot"},
            {{0.09 * x, 0.92, 0}, {0.09 * x, 0.5, 0.02}, {0.09 * x, 0.08, 0}}, {0, -0.035, 0.1});
    }
  }

  void Add(const std::string& name, const std::string& parent, const Eigen::Vector3d& position) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name(name);
    bone.set_parent(parent);
    *bone.mutable_rest()->mutable_translation() =
        ToMessage(Eigen::Vector3d(space_ * (position - at_[parent])));
    at_[name] = position;
  }

  void Reparent(const std::string& name, const std::string& parent) {
    for (v1::Bone& bone : *rig.mutable_bones()) {
      if (bone.name() != name) continue;
      bone.set_parent(parent);
      *bone.mutable_rest()->mutable_translation() =
          ToMessage(Eigen::Vector3d(space_ * (at_[name] - at_[parent])));
    }
  }

  v1::Rig rig;
  RoleMap roles;

 private:
  void Chain(const std::string& prefix, const std::string& chain, std::string parent,
             const std::vector<std::string>& its_roles, const std::vector<Eigen::Vector3d>& joints,
             const Eigen::Vector3d& past_end) {
    const std::vector<std::string> bones = absl::StrSplit(chain, ',');
    size_t joint = 0;
    for (size_t i = 0; i < bones.size(); ++i) {
      size_t steps = 1;
      while (i + steps <= bones.size() && bones[i + steps - 1][0] != '*') ++steps;
      const Eigen::Vector3d from = at_[parent];
      const std::string name = prefix + bones[i].substr(steps == 1 ? 1 : 0);
      Add(name, parent,
          from + (joint < 3 ? Eigen::Vector3d((joints[joint] - from) / steps) : past_end));
      if (steps == 1) roles[its_roles[joint++]] = name;
      parent = name;
    }
  }

  Eigen::Matrix3d space_;
  std::map<std::string, Eigen::Vector3d> at_ = {{"", Eigen::Vector3d::Zero()}};
};

inline ImportedRig WithRoles(const v1::Rig& rig, const ImportOptions& options = {}) {
  ImportedRig imported{.file = "m", .rig = rig, .source = RigSource::kModel};
  ClipChoice choice(options);
  const absl::Status status = AssignRoles(options, choice, imported);
  if (!status.ok()) throw std::invalid_argument(std::string(status.message()));
  return imported;
}

inline RoleMap RolesOf(const v1::Rig& rig) { return {rig.roles().begin(), rig.roles().end()}; }

}  // namespace sinew::test
