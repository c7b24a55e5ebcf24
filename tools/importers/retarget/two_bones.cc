#include "tools/importers/retarget/two_bones.h"

#include <algorithm>
#include <cmath>

namespace sinew::retarget {

TwoBones::TwoBones(const Body& body, const Limb& limb, const Pose& pose)
    : limb_(&limb),
      root_(pose[limb.upper].position),
      joint_(pose[limb.lower].position),
      end_(pose[limb.tip].position),
      hinge_(body.Turn(pose, limb.upper) * limb.hinge),
      first_upper_(joint_ - root_),
      first_lower_(end_ - joint_) {
  const double a = (joint_ - root_).norm();
  const double b = (end_ - joint_).norm();
  longest_ = std::max((end_ - root_).norm(), std::sqrt(a * a + b * b + 2 * a * b * kCos10));
}

double TwoBones::Likeness() const {
  return std::min(Cosine(first_upper_, joint_ - root_), Cosine(first_lower_, end_ - joint_));
}

void TwoBones::Reach(const Vector3d& goal) {
  Turn(Swing(end_ - root_, goal - root_));
  const double a = (joint_ - root_).norm();
  const double b = (end_ - joint_).norm();
  const double shortest = std::min(std::abs(a - b) + 0.05 * (a + b), (end_ - root_).norm());
  const double span = std::min(std::max((goal - root_).norm(), shortest), longest_);
  if (span < 1e-9) return;
  const Vector3d axis = (end_ - root_).normalized();
  const double along = (a * a - b * b + span * span) / (2 * span);
  const double radius = std::sqrt(std::max(0.0, a * a - along * along));

  // The joint stands off from the axis: partly the way that the hinge takes it, and partly aside.
  const Vector3d out = UnitAcross(axis.cross(hinge_), axis);
  const Vector3d off = Across(joint_ - root_, axis);
  const Vector3d aside = Across(off, out) * (off.norm() > radius ? radius / off.norm() : 1);
  const double way = off.dot(out) < -0.08 * (a + b) ? -1 : 1;
  joint_ = root_ + along * axis + aside +
           way * std::sqrt(std::max(0.0, radius * radius - aside.squaredNorm())) * out;
  end_ = root_ + span * axis;
}

void TwoBones::Turn(const Quaterniond& turn) {
  joint_ = root_ + turn * (joint_ - root_);
  end_ = root_ + turn * (end_ - root_);
  hinge_ = turn * hinge_;
  swung_ = turn * swung_;
}

void TwoBones::Write(Pose& pose) const {
  const auto aim = [&](size_t bone, const Vector3d& first, const Vector3d& now) {
    pose[bone].rotation = Swing(swung_ * first, now) * swung_ * pose[bone].rotation;
  };
  aim(limb_->upper, first_upper_, joint_ - root_);
  aim(limb_->lower, first_lower_, end_ - joint_);
}

}  // namespace sinew::retarget
