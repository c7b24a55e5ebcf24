#include "tests/support/random_geometry.h"

#include "tests/support/crowd.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

template <int kSize>
Eigen::Matrix<double, kSize, 1> RandomUnit(std::mt19937& random) {
  Eigen::Matrix<double, kSize, 1> v;
  do {
    for (int i = 0; i < kSize; ++i) v[i] = Uniform(random, -1, 1);
  } while (v.norm() > 1 || v.norm() < 0.1);
  return v.normalized();
}

}  // namespace

Eigen::Vector3d RandomDirection(std::mt19937& random) { return RandomUnit<3>(random); }

Eigen::Quaterniond RandomRotation(std::mt19937& random) {
  return Eigen::Quaterniond(RandomUnit<4>(random));
}

v1::Pose RandomPose(std::mt19937& random, const v1::Rig& rig, double degrees) {
  v1::Pose pose;
  for (const v1::Bone& bone : rig.bones()) {
    const double angle = Uniform(random, 0, degrees);
    const Eigen::Quaterniond q =
        ToEigen(bone.rest().rotation()) * Turn(angle, RandomDirection(random));
    for (const double part : q.coeffs()) pose.add_rotations(static_cast<float>(part));
  }
  return pose;
}

}  // namespace sinew::test
