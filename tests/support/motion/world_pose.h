// The judge of motion. It plays a rig through the engine, places every bone of every frame in the
// world by its own forward kinematics in double precision, and measures what an animator would look
// at: feet that slide or sink, pops, jerk, locked knees and limbs inside the body. The world's up
// is +Y. Lengths are judged in centimetres on a body whose legs are 84 cm long, as the mannequin's
// are, so one limit serves every body, and real captures set those limits.
//
// This file has the bodies and their poses.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sinew/v1/rig.pb.h"

namespace sinew::test {

enum class Side : uint8_t { kLeft, kRight };
inline constexpr std::array kSides = {Side::kLeft, Side::kRight};

// RoleOf(Side::kLeft, "Foot") is "leftFoot".
std::string RoleOf(Side side, const std::string& part);

struct BoneTransform {
  static BoneTransform Of(const v1::Transform& message);
  bool operator==(const BoneTransform& other) const;

  Eigen::Vector3d translation = Eigen::Vector3d::Zero();
  Eigen::Quaterniond rotation = Eigen::Quaterniond::Identity();
  Eigen::Vector3d scale = Eigen::Vector3d::Ones();
};

// The two points of a sole that bear weight: under the ankle, and under the toes' joint.
struct SolePoints {
  Eigen::Vector3d heel;
  Eigen::Vector3d toe;
};

// A rig, and what its rest pose says of it. A bone goes by its name or by its role.
struct JudgedBody {
  // A humanoid's rest pose must stand on height 0.
  static std::shared_ptr<JudgedBody> Of(const v1::Rig& rig);

  bool Has(const std::string& bone) const { return numbers.contains(bone); }
  bool is_humanoid() const { return Has("leftFoot"); }
  // A root at `position` that has the body face so many degrees from +Z toward +X.
  v1::Transform Root(const Eigen::Vector3d& position, double facing_degrees = 0) const;

  std::vector<std::string> names;
  std::vector<std::string> roles;         // Of each bone; empty if it has none.
  std::map<std::string, size_t> numbers;  // By name and by role.
  std::vector<int> parents;               // -1 at the top.
  std::vector<BoneTransform> rest;
  std::vector<Eigen::Affine3d> rest_in_character;
  Eigen::Vector3d forward;
  double size = 1;                  // Its legs over the mannequin's; 1 without legs.
  double cm = 0.01;                 // One of its centimetres, in world units.
  std::array<SolePoints, 2> soles;  // From each ankle at rest, in character space.
};

class WorldPose {
 public:
  // At rest.
  explicit WorldPose(const std::shared_ptr<const JudgedBody>& body, const v1::Transform& root = {});
  WorldPose(std::shared_ptr<const JudgedBody> body, std::vector<BoneTransform> locals,
            const v1::Transform& root);

  const JudgedBody& body() const { return *body_; }
  const v1::Transform& root() const { return root_; }
  const std::vector<BoneTransform>& locals() const { return locals_; }
  const BoneTransform& Local(const std::string& bone) const { return locals_[Number(bone)]; }
  const Eigen::Affine3d& World(size_t bone) const { return world_[bone]; }

  Eigen::Vector3d At(const std::string& bone) const { return world_[Number(bone)].translation(); }
  Eigen::Quaterniond Rotation(const std::string& bone) const;
  // Where `bone` has taken a vector that is `at_rest` in character space.
  Eigen::Vector3d Carried(const std::string& bone, const Eigen::Vector3d& at_rest) const;
  Eigen::Vector3d Facing(const std::string& bone) const { return Carried(bone, body_->forward); }

  SolePoints Sole(Side side) const;
  // From straight. Below 0 the knee bends backward.
  double KneeDegrees(Side side) const;

 private:
  size_t Number(const std::string& bone) const;

  std::shared_ptr<const JudgedBody> body_;
  v1::Transform root_;
  std::vector<BoneTransform> locals_;
  std::vector<Eigen::Affine3d> world_;
};

// Every bone of `pose`, which must have them all and be finite; and the other way.
std::vector<BoneTransform> LocalsOf(const v1::Pose& pose);
v1::Pose PoseOf(const std::vector<BoneTransform>& locals);

}  // namespace sinew::test
