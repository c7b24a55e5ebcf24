#include "tests/support/motion/world_pose.h"

#include <cmath>
#include <numbers>
#include <stdexcept>
#include <utility>

#include "tests/support/oracle.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr double kMannequinLegMetres = 0.84;
constexpr double kMannequinToeMetres = 0.13;

Eigen::Affine3d MatrixOf(const BoneTransform& transform) {
  return Eigen::Translation3d(transform.translation) * transform.rotation.normalized() *
         Eigen::Scaling(transform.scale);
}

// A rig may list a bone before its parent.
std::vector<Eigen::Affine3d> PlaceBones(const std::vector<int>& parents,
                                        const std::vector<BoneTransform>& locals,
                                        const Eigen::Affine3d& root) {
  std::vector<Eigen::Affine3d> world(parents.size());
  std::vector<bool> placed(parents.size());
  const auto place = [&](const auto& self, int bone) -> const Eigen::Affine3d& {
    if (bone < 0) return root;
    if (!placed[bone]) world[bone] = self(self, parents[bone]) * MatrixOf(locals[bone]);
    placed[bone] = true;
    return world[bone];
  };
  for (int bone = 0; bone < std::ssize(parents); ++bone) place(place, bone);
  return world;
}

void MeasureLegs(JudgedBody& body) {
  const auto at = [&](Side side, const std::string& part) -> Vector3d {
    return body.rest_in_character[body.numbers.at(RoleOf(side, part))].translation();
  };
  const Vector3d knee = at(Side::kLeft, "LowerLeg");
  body.size =
      ((at(Side::kLeft, "UpperLeg") - knee).norm() + (knee - at(Side::kLeft, "Foot")).norm()) /
      kMannequinLegMetres;
  body.cm = body.size / 100;
  for (const Side side : kSides) {
    const Vector3d ankle = at(side, "Foot");
    const Vector3d toes = body.Has(RoleOf(side, "Toes"))
                              ? at(side, "Toes")
                              : Vector3d(ankle + body.forward * kMannequinToeMetres * body.size);
    body.soles[static_cast<size_t>(side)] = {Vector3d(0, -ankle.y(), 0),
                                             Vector3d(toes.x(), 0, toes.z()) - ankle};
  }
}

}  // namespace

std::string RoleOf(Side side, const std::string& part) {
  return (side == Side::kLeft ? "left" : "right") + part;
}

BoneTransform BoneTransform::Of(const v1::Transform& message) {
  return {ToEigen(message.translation()), ToEigen(message.rotation()),
          message.has_scale() ? ToEigen(message.scale()) : Vector3d::Ones()};
}

bool BoneTransform::operator==(const BoneTransform& other) const {
  return translation == other.translation && rotation.coeffs() == other.rotation.coeffs() &&
         scale == other.scale;
}

std::shared_ptr<JudgedBody> JudgedBody::Of(const v1::Rig& rig) {
  auto body = std::make_shared<JudgedBody>();
  for (const v1::Bone& bone : rig.bones()) {
    body->numbers[bone.name()] = body->names.size();
    body->names.push_back(bone.name());
    body->rest.push_back(BoneTransform::Of(bone.rest()));
  }
  for (const v1::Bone& bone : rig.bones()) {
    body->parents.push_back(
        bone.parent().empty() ? -1 : static_cast<int>(body->numbers.at(bone.parent())));
  }
  const std::map<std::string, size_t> by_name = body->numbers;
  body->roles.resize(body->names.size());
  for (const auto& [role, bone] : rig.roles()) {
    body->numbers[role] = by_name.at(bone);
    body->roles[by_name.at(bone)] = role;
  }
  body->rest_in_character = PlaceBones(body->parents, body->rest, Eigen::Affine3d::Identity());
  body->forward = rig.has_forward() ? ToEigen(rig.forward()).normalized() : Vector3d::UnitZ();
  if (body->is_humanoid()) MeasureLegs(*body);
  return body;
}

v1::Transform JudgedBody::Root(const Vector3d& position, double facing_degrees) const {
  const double turn =
      facing_degrees * std::numbers::pi / 180 - std::atan2(forward.x(), forward.z());
  v1::Transform root;
  *root.mutable_translation() = ToMessage(position);
  *root.mutable_rotation() =
      ToMessage(Eigen::Quaterniond(Eigen::AngleAxisd(turn, Vector3d::UnitY())));
  return root;
}

WorldPose::WorldPose(const std::shared_ptr<const JudgedBody>& body, const v1::Transform& root)
    : WorldPose(body, body->rest, root) {}

WorldPose::WorldPose(std::shared_ptr<const JudgedBody> body, std::vector<BoneTransform> locals,
                     const v1::Transform& root)
    : body_(std::move(body)),
      root_(root),
      locals_(std::move(locals)),
      world_(PlaceBones(body_->parents, locals_, ToEigen(root))) {}

size_t WorldPose::Number(const std::string& bone) const {
  const auto found = body_->numbers.find(bone);
  if (found == body_->numbers.end()) throw std::invalid_argument("no bone or role " + bone);
  return found->second;
}

Eigen::Quaterniond WorldPose::Rotation(const std::string& bone) const {
  return Eigen::Quaterniond(world_[Number(bone)].linear().colwise().normalized().eval())
      .normalized();
}

Vector3d WorldPose::Carried(const std::string& bone, const Vector3d& at_rest) const {
  const size_t number = Number(bone);
  return world_[number].linear() * (body_->rest_in_character[number].linear().inverse() * at_rest);
}

SolePoints WorldPose::Sole(Side side) const {
  const std::string foot = RoleOf(side, "Foot");
  const SolePoints& offsets = body_->soles[static_cast<size_t>(side)];
  return {At(foot) + Carried(foot, offsets.heel), At(foot) + Carried(foot, offsets.toe)};
}

double WorldPose::KneeDegrees(Side side) const {
  const Vector3d knee = At(RoleOf(side, "LowerLeg"));
  const Vector3d thigh = knee - At(RoleOf(side, "UpperLeg"));
  const Vector3d shin = At(RoleOf(side, "Foot")) - knee;
  const Vector3d hinge = Carried(RoleOf(side, "UpperLeg"), Vector3d::UnitY().cross(body_->forward));
  return std::atan2(thigh.cross(shin).dot(hinge.normalized()), thigh.dot(shin)) * 180 /
         std::numbers::pi;
}

std::vector<BoneTransform> LocalsOf(const v1::Pose& pose) {
  std::vector<BoneTransform> locals(pose.rotations_size() / 4);
  for (int i = 0; i < std::ssize(locals); ++i) {
    BoneTransform& local = locals[i];
    local.rotation.coeffs() = Eigen::Vector4f(pose.rotations().data() + 4 * i).cast<double>();
    local.translation = Eigen::Vector3f(pose.translations().data() + 3 * i).cast<double>();
    if (!pose.scales().empty())
      local.scale = Eigen::Vector3f(pose.scales().data() + 3 * i).cast<double>();
    if (!MatrixOf(local).matrix().allFinite()) throw std::domain_error("the pose is not finite");
  }
  return locals;
}

v1::Pose PoseOf(const std::vector<BoneTransform>& locals) {
  v1::Pose pose;
  for (const BoneTransform& local : locals) {
    for (const double x : local.rotation.coeffs()) pose.add_rotations(static_cast<float>(x));
    for (const double x : local.translation) pose.add_translations(static_cast<float>(x));
    for (const double x : local.scale) pose.add_scales(static_cast<float>(x));
  }
  return pose;
}

}  // namespace sinew::test
