// The IK of ozz's two-bone and look-at samples, less all that local rotations can do without: model
// matrices are made once, for only the joints that the jobs read, and are not updated afterwards.
#include "tests/benchmarks/ozz/body.h"

#include <ozz/animation/offline/raw_skeleton.h>
#include <ozz/animation/offline/skeleton_builder.h>
#include <ozz/animation/runtime/ik_aim_job.h>
#include <ozz/animation/runtime/ik_two_bone_job.h>
#include <ozz/animation/runtime/local_to_model_job.h>

namespace sinew::bench {
namespace {

using ozz::animation::offline::RawSkeleton;

void AddChildren(const Body& body, int parent, RawSkeleton::Joint::Children& children) {
  for (int i = parent + 1; i < std::ssize(body.bones); ++i) {
    const Body::Bone& bone = body.bones[i];
    if (bone.parent != parent) continue;
    RawSkeleton::Joint& joint = children.emplace_back();
    joint.name = bone.name.c_str();
    joint.transform = ozz::math::Transform::identity();
    joint.transform.translation = {bone.offset.x, bone.offset.y, bone.offset.z};
    joint.transform.rotation = {bone.rotation.x, bone.rotation.y, bone.rotation.z, bone.rotation.w};
    AddChildren(body, i, joint.children);
  }
}

}  // namespace

OzzBody::OzzBody(const Body& body)
    : limbs_(body.limbs), head_(body.head), gaze_(body.gaze), models_(body.bones.size()) {
  RawSkeleton raw;
  AddChildren(body, -1, raw.roots);
  skeleton_ = ozz::animation::offline::SkeletonBuilder()(raw);
  if (skeleton_ == nullptr) throw std::runtime_error("ozz refused the skeleton");
  for (const Body::Limb& limb : limbs_) turned_.insert(turned_.end(), {limb.root, limb.root + 1});
  turned_.insert(turned_.end(), {head_, head_ - 1, head_ - 2});
  FindRanges();
}

// One job covers a run of joints in one subtree. Starting another costs more than a joint or two.
void OzzBody::FindRanges() {
  const auto parents = skeleton_->joint_parents();
  std::vector<bool> read(parents.size());
  const auto read_down_to = [&](int joint) {
    for (; joint >= 0; joint = parents[joint]) read[joint] = true;
  };
  for (const Body::Limb& limb : limbs_) read_down_to(limb.root + 2);
  read_down_to(head_);
  for (int joint = 0; joint < std::ssize(read); ++joint) {
    if (!read[joint]) continue;
    if (ranges_.empty() || joint > ranges_.back().to + 3 || parents[joint] < ranges_.back().from) {
      ranges_.push_back({joint, joint});
    }
    ranges_.back().to = joint;
  }
}

void OzzBody::Solve(const Character& character, ozz::span<const SoaTransform> locals,
                    Solved& solved) {
  ozz::animation::LocalToModelJob job;
  job.skeleton = skeleton_.get();
  job.input = locals;
  job.output = ozz::make_span(models_);
  for (const Range& range : ranges_) {
    job.from = range.from;
    job.to = range.to;
    RunJob(job);
  }

  solved.fill(SimdQuaternion::identity());
  for (size_t i = 0; i < limbs_.size(); ++i) {
    if (character.gates[GateOfLimb(i)] > 0) Reach(limbs_[i], character.reach[i], &solved[2 * i]);
  }
  if (character.gates[kLookGate] > 0) Look(character.look, &solved[2 * limbs_.size()]);
  for (size_t i = 0; i < solved.size(); ++i) {
    solved[i] = RotationOf(locals.data(), turned_[i]) * solved[i];
  }
}

void OzzBody::Reach(const Body::Limb& limb, const Vec3f& target,
                    SimdQuaternion* corrections) const {
  ozz::animation::IKTwoBoneJob job;
  job.target = ToOzz(target);
  job.pole_vector = ToOzz(limb.pole) - models_[limb.root].cols[3];
  job.mid_axis = -ToOzz(limb.hinge);
  job.start_joint = &models_[limb.root];
  job.mid_joint = &models_[limb.root + 1];
  job.end_joint = &models_[limb.root + 2];
  job.start_joint_correction = &corrections[0];
  job.mid_joint_correction = &corrections[1];
  RunJob(job);
}

// From the head down. Each joint takes half of what is left, and the last all of it.
void OzzBody::Look(const Vec3f& target, SimdQuaternion* corrections) const {
  ozz::animation::IKAimJob job;
  job.target = ToOzz(target);
  job.forward = ToOzz(gaze_);
  for (int i = 0; i < 3; ++i) {
    job.joint = &models_[head_ - i];
    if (i > 0) {
      const Float4x4& child = models_[head_ - i + 1];
      const Float4x4 into_joint = Invert(*job.joint);
      const SimdFloat4 forward = TransformVector(corrections[i - 1], job.forward);
      const SimdFloat4 eye = TransformVector(corrections[i - 1], job.offset);
      job.forward = TransformVector(into_joint, TransformVector(child, forward));
      job.offset = TransformPoint(into_joint, TransformPoint(child, eye));
    }
    job.weight = i == 2 ? 1.0F : 0.5F;
    job.joint_correction = &corrections[i];
    RunJob(job);
  }
}

void OzzBody::Apply(const Solved& solved, SoaTransform* locals) const {
  for (size_t i = 0; i < solved.size(); ++i) SetRotationOf(locals, turned_[i], FromOzz(solved[i]));
}

void OzzBody::AppendRotations(const SoaTransform* locals, Rotations& rotations) const {
  for (int joint = 0; joint < skeleton_->num_joints(); ++joint) {
    rotations.push_back(FromOzz(RotationOf(locals, joint)));
  }
}

}  // namespace sinew::bench
