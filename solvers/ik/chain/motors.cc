#include "solvers/ik/chain/motors.h"

#include <algorithm>

#include "solvers/core/mimics.h"

namespace sinew {
namespace {

BoneIndex MotorBone(const Joint& joint) { return joint.leader.value_or(joint.bone); }

// The chain's own description of a joint, if it has one.
const Joint& JointOf(BoneIndex bone, const LinksShape& shape, const Compiler& compiler) {
  const auto link =
      std::ranges::find(shape.links, bone, [](const LinkShape& own) { return own.joint.bone; });
  return link != shape.links.end() ? link->joint : compiler.joints[Number(bone)];
}

}  // namespace

std::vector<Joint> JointsThatMove(std::vector<Joint> named, BoneIndex tip,
                                  const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  BonePath line = skeleton.PathTo(tip);
  if (Number(tip) >= skeleton.bone_count()) {
    line.pop_back();
  } else if (compiler.joints[Number(tip)].slides) {
    named.push_back(compiler.joints[Number(tip)]);
  }
  std::vector<bool> moves(skeleton.bone_count());
  for (const Joint& joint : named) {
    const bool held =
        joint.leader && (joint.gearing.ratio == 0 || skeleton.IsBelow(tip, *joint.leader));
    if (!held) moves[Number(MotorBone(joint))] = true;
  }

  std::vector<Joint> joints;
  auto next = named.begin();
  for (const BoneIndex bone : line) {
    const bool is_named = next != named.end() && next->bone == bone;
    const Joint& joint = is_named ? *next++ : compiler.joints[Number(bone)];
    if (moves[Number(MotorBone(joint))] && joint.gearing.ratio != 0) joints.push_back(joint);
  }
  return joints;
}

void AddMotors(bool remembers, LinksShape& shape, const Compiler& compiler) {
  for (size_t i = 0; i < shape.links.size(); ++i) {
    const Joint& joint = shape.links[i].joint;
    const BoneIndex bone = MotorBone(joint);
    const bool direct = std::ranges::none_of(
        shape.links, [&](const LinkShape& link) { return link.joint.leader == bone; });
    if (direct && !joint.slides && !(remembers && joint.wide())) continue;

    auto motor =
        std::ranges::find(shape.motors, bone, [](const Motor& own) { return own.joint.bone; });
    if (motor == shape.motors.end()) {
      motor = shape.motors.insert(motor, {JointOf(bone, shape, compiler), i, direct});
    }
    // The chain's own entry for a follower may be tighter than the rig's.
    if (joint.leader) KeepFollowerLegal(joint, motor->joint);
    shape.links[i].motor = motor - shape.motors.begin();
    shape.coupled = shape.coupled || !direct;
  }
}

ChainMotors::ChainMotors(const LinksShape& shape, bool remembers, Compiler& compiler)
    : coordinates_(compiler.AddScratch<Rows<float>>(shape.motors.size())) {
  BonePath bones;
  for (const LinkShape& link : shape.links) {
    if (link.motor) continue;
    bones.push_back(compiler.Move(link.joint.bone).bone);
    if (link.joint.wide() || (remembers && link.joint.winds())) CountTurns(link.joint, compiler);
  }
  for (const Motor& motor : shape.motors) {
    bones.push_back(motor.joint.bone);
    joints_.push_back(motor.joint);
    gauges_.emplace_back(motor.joint, compiler);
    DeclarePlaced(motor.joint, compiler);
  }
  mechanism_.emplace(bones, compiler);
}

Rows<float>* ChainMotors::Read(BatchView& batch) const {
  for (size_t i = 0; i < gauges_.size(); ++i) gauges_[i].Read(batch, batch[coordinates_[i]]);
  return gauges_.empty() ? nullptr : &batch[coordinates_];
}

void ChainMotors::Place(BatchView& batch, LaneMask lanes) const {
  for (size_t i = 0; i < joints_.size(); ++i) {
    PlaceJoint(joints_[i], batch[coordinates_[i]], lanes, batch);
    mechanism_->SetAngles(joints_[i].bone, batch[coordinates_[i]], lanes, batch);
  }
  mechanism_->AfterSolver(batch, lanes);
}

}  // namespace sinew
