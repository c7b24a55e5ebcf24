// A limb that is being moved away from where its rotations alone have put it.
#pragma once

#include "tools/importers/retarget/body/body.h"

namespace sinew::retarget {

class TwoBones {
 public:
  TwoBones(const Body& body, const Limb& limb, const Pose& pose);

  const Vector3d& root() const { return root_; }
  const Vector3d& joint() const { return joint_; }
  const Vector3d& end() const { return end_; }
  // The furthest that Reach will go: 10 degrees short of straight, unless it came straighter.
  double longest() const { return longest_; }
  // The cosine of the angle by which either bone has turned, whichever is greater.
  double Likeness() const;

  // Brings the end as near to `goal` as it can. The limb keeps the plane that it bends in, and any
  // further bend is about its hinge. One that is a little past straight is bent the right way.
  void Reach(const Vector3d& goal);
  // Turns it whole about its root.
  void Turn(const Quaterniond& turn);
  // Gives `pose` the rotations of its two bones.
  void Write(Pose& pose) const;

 private:
  const Limb* limb_;
  Vector3d root_;
  Vector3d joint_;
  Vector3d end_;
  Vector3d hinge_;
  Vector3d first_upper_;  // The bones as they came.
  Vector3d first_lower_;
  double longest_;
  Quaterniond swung_ = Quaterniond::Identity();  // All that it has been turned as a whole.
};

}  // namespace sinew::retarget
