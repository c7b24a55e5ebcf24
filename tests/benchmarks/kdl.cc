#include <chrono>
#include <kdl/chainfksolverpos_recursive.hpp>
#include <kdl/chainiksolverpos_lma.hpp>
#include <kdl/chainiksolverpos_nr_jl.hpp>
#include <kdl/chainiksolvervel_pinv.hpp>
#include <memory>

#include "tests/benchmarks/robots.h"

namespace sinew::bench {
namespace {

KDL::Vector ToKdl(const Vec3d& v) { return {v.x, v.y, v.z}; }

KDL::Frame ToKdl(const Transformd& transform) {
  const Quatd& q = transform.rotation;
  return {KDL::Rotation::Quaternion(q.x, q.y, q.z, q.w), ToKdl(transform.translation)};
}

// One segment for each hinge. The last one carries the tool.
KDL::Chain ToKdl(const RobotArm& arm) {
  KDL::Chain chain;
  for (const RobotArm::Hinge& hinge : arm.hinges) {
    const KDL::Frame rest = ToKdl(hinge.rest);
    const KDL::Joint joint(rest.p, rest.M * ToKdl(hinge.axis), KDL::Joint::RotAxis);
    chain.addSegment(
        KDL::Segment(joint, &hinge == &arm.hinges.back() ? rest * ToKdl(arm.tool) : rest));
  }
  return chain;
}

template <typename Field>
KDL::JntArray AnglesOf(const RobotArm& arm, Field field) {
  KDL::JntArray angles(arm.hinges.size());
  for (unsigned i = 0; i < angles.rows(); ++i) angles(i) = std::invoke(field, arm.hinges[i]);
  return angles;
}

class KdlArm {
 public:
  explicit KdlArm(const RobotArm& arm)
      : chain_(ToKdl(arm)),
        min_(AnglesOf(arm, &RobotArm::Hinge::min)),
        max_(AnglesOf(arm, &RobotArm::Hinge::max)),
        midway_(AnglesOf(arm, &RobotArm::Hinge::midway)) {}

  // As in TRAC-IK's published test: one iteration at a time, until it arrives or 5 ms have passed.
  void ForFiveMilliseconds(const KDL::Frame& pose, KDL::JntArray& angles) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
    angles = midway_;
    do {
      from_ = angles;
    } while (one_iteration_.CartToJnt(from_, pose, angles) < 0 &&
             std::chrono::steady_clock::now() < end);
  }

  // As it comes, which gives up sooner.
  void ForAHundredIterations(const KDL::Frame& pose, KDL::JntArray& angles) {
    a_hundred_iterations_.CartToJnt(midway_, pose, angles);
  }

  // It knows no limits.
  void ByLevenbergMarquardt(const KDL::Frame& pose, KDL::JntArray& angles) {
    lma_.CartToJnt(midway_, pose, angles);
  }

 private:
  const KDL::Chain chain_;
  const KDL::JntArray min_;
  const KDL::JntArray max_;
  const KDL::JntArray midway_;
  KDL::JntArray from_;
  KDL::ChainFkSolverPos_recursive forward_{chain_};
  KDL::ChainIkSolverVel_pinv velocity_{chain_};
  KDL::ChainIkSolverPos_NR_JL one_iteration_{chain_,    min_, max_,          forward_,
                                             velocity_, 1,    kPoseTolerance};
  KDL::ChainIkSolverPos_NR_JL a_hundred_iterations_{chain_,    min_, max_,          forward_,
                                                    velocity_, 100,  kPoseTolerance};
  // Its default weights would accept a rotation that is 100 times as far off.
  KDL::ChainIkSolverPos_LMA lma_{chain_, Eigen::Matrix<double, 6, 1>::Ones().eval(),
                                 kPoseTolerance};
};

}  // namespace

std::map<std::string, ArmSolver> KdlSolvers(const RobotArm& arm) {
  const auto kdl = std::make_shared<KdlArm>(arm);
  const auto solver = [&](auto method) -> ArmSolver {
    return [kdl, method, count = arm.hinges.size()](const std::vector<Transformd>& poses) {
      std::vector<double> all;
      KDL::JntArray angles(count);
      for (const Transformd& pose : poses) {
        std::invoke(method, *kdl, ToKdl(pose), angles);
        all.insert(all.end(), angles.data.begin(), angles.data.end());
      }
      return all;
    };
  };
  return {{"kdl", solver(&KdlArm::ForFiveMilliseconds)},
          {"kdl_100", solver(&KdlArm::ForAHundredIterations)},
          {"lma", solver(&KdlArm::ByLevenbergMarquardt)}};
}

}  // namespace sinew::bench
