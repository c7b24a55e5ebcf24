// Real robot arms, from their URDF files to solved poses.
#include <gtest/gtest.h>

#include <array>
#include <iostream>
#include <numbers>
#include <optional>
#include <random>

#include "absl/strings/str_format.h"
#include "tests/support/puppet.h"
#include "tests/support/sanitized.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

constexpr double kQuarterTurn = std::numbers::pi / 2;

constexpr int kRobotTargets = kSanitized ? 100 : 10'000;

struct Robot {
  const char* name;
  const char* file;
  const char* base;
  const char* tip;
  int joints;
  double least_ccd_rate;
};

void PrintTo(const Robot& robot, std::ostream* out) { *out << robot.name; }

constexpr Robot kUr5 = {"Ur5", "ur5_robot.urdf", "base_link", "ee_link", 6, 0.98};
constexpr Robot kPanda = {"Panda", "panda.urdf", "panda_link0", "panda_hand_tcp", 7, 0.90};

// The arm that `sinew chain build` makes of a URDF.
class RobotArm {
 public:
  explicit RobotArm(const Robot& robot)
      : rig_(FromJson<v1::Rig>(Workspace()
                                   .Sinew({"chain", "build", AssetPath() / robot.file, "--root",
                                           robot.base, "--tip", robot.tip, "--target", "t"})
                                   .out)),
        rest_(rig_) {
    for (const v1::Joint& entry : rig_.sets(0).solvers(0).chain().joints()) {
      joints_.push_back(*std::ranges::find(rig_.joints(), entry.bone(), &v1::Joint::bone));
    }
  }

  const v1::Rig& rig() const { return rig_; }
  const std::vector<v1::Joint>& joints() const { return joints_; }
  Oracle Posed(const v1::Pose& pose) const { return Oracle(rest_).Lay(pose); }

  // `degrees_of(joint)` is called for each joint, base first.
  template <typename DegreesOf>
  v1::Pose PoseAt(DegreesOf degrees_of) const {
    v1::Pose pose;
    for (const v1::Joint& joint : joints_) {
      *(*pose.mutable_named())[joint.bone()].mutable_rotation() =
          ToMessage(rest_.LocalRotation(joint.bone()) * Turn(degrees_of(joint), AxisOf(joint)));
    }
    return pose;
  }

  // The most degrees by which a joint of `body` is off its axis or past a stop.
  double WorstBreach(const Oracle& body) const {
    double worst = 0;
    for (const v1::Joint& joint : joints_) {
      const Eigen::Quaterniond turn =
          rest_.LocalRotation(joint.bone()).inverse() * body.LocalRotation(joint.bone());
      const double degrees =
          2 * std::atan2(turn.vec().dot(AxisOf(joint)), turn.w()) * 90 / kQuarterTurn;
      const double min = joint.limit().min_degrees();
      const double max = joint.limit().max_degrees();
      const double past =
          std::abs(std::remainder(degrees - (min + max) / 2, 360)) - (max - min) / 2;
      worst = std::max({worst, past, Degrees(turn, Turn(degrees, AxisOf(joint)))});
    }
    return worst;
  }

 private:
  static Eigen::Vector3d AxisOf(const v1::Joint& joint) {
    if (joint.hinge() == v1::Joint::CUSTOM) return ToEigen(joint.custom_axis()).normalized();
    return Eigen::Vector3d::Unit(joint.hinge() - v1::Joint::X);
  }

  v1::Rig rig_;
  Oracle rest_;
  std::vector<v1::Joint> joints_;
};

class RobotTest : public testing::TestWithParam<Robot> {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(AssetPath() / GetParam().file))
      GTEST_SKIP() << "no " << GetParam().file;
  }
};

v1::Target TargetAt(const Eigen::Affine3d& pose) {
  v1::Target target;
  *target.mutable_position() = ToMessage(Eigen::Vector3d(pose.translation()));
  *target.mutable_rotation() = ToMessage(Eigen::Quaterniond(pose.linear()).normalized());
  return target;
}

// The greater of the misses in metres and in radians.
double PoseMiss(const Eigen::Affine3d& pose, const v1::Target& target) {
  return std::max(
      (pose.translation() - ToEigen(target.position())).norm(),
      Eigen::Quaterniond(pose.linear()).normalized().angularDistance(ToEigen(target.rotation())));
}

v1::Rig WithLeastSquares(v1::Rig rig, v1::Chain::Start start) {
  v1::Chain& chain = *rig.mutable_sets(0)->mutable_solvers(0)->mutable_chain();
  chain.set_method(v1::Chain::DLS);
  chain.set_match_rotation(true);
  chain.set_tolerance(1e-5F);
  chain.set_start_from(start);
  return rig;
}

// Each session starts midway between the limits, with the tip of a random legal pose as its target.
v1::Tick RandomReaches(const RobotArm& arm, const std::string& tip) {
  std::mt19937 random(11);
  const auto any_legal = [&](const v1::Joint& joint) {
    return std::lerp(double{joint.limit().min_degrees()}, double{joint.limit().max_degrees()},
                     static_cast<double>(random()) * 0x1p-32);
  };
  const v1::Pose midway = arm.PoseAt([](const v1::Joint& joint) {
    return (joint.limit().min_degrees() + joint.limit().max_degrees()) / 2;
  });
  v1::Tick tick;
  for (int id = 1; id <= kRobotTargets; ++id) {
    v1::Spawn& spawn = *tick.add_spawn();
    spawn.set_id(id);
    spawn.set_rig("arm");
    v1::SessionUpdate& update = *tick.add_updates();
    update.set_id(id);
    *update.mutable_pose() = midway;
    (*update.mutable_targets())["t"] = TargetAt(arm.Posed(arm.PoseAt(any_legal)).World(tip));
  }
  return tick;
}

TEST_P(RobotTest, AHundredSweepsReachMostTargetsWithinTheLimits) {
  const Robot& robot = GetParam();
  const RobotArm arm(robot);
  ASSERT_EQ(std::ssize(arm.joints()), robot.joints);
  const v1::Tick tick = RandomReaches(arm, robot.tip);

  for (const v1::Chain::Method method : {v1::Chain::CCD, v1::Chain::FABRIK}) {
    auto scene = FromJson<v1::Scene>(R"({"output": {"diagnostics": true}})");
    v1::Rig& rig = (*scene.mutable_rigs())["arm"] = arm.rig();
    v1::Chain& chain = *rig.mutable_sets(0)->mutable_solvers(0)->mutable_chain();
    chain.set_method(method);
    chain.set_iterations(100);
    const v1::Frame frame = Step(*MakeScene(scene), tick);
    ASSERT_THAT(Places(frame.problems()), testing::IsEmpty());

    double arrived = 0;
    double sweeps = 0;
    double breach = 0;
    for (int i = 0; i < kRobotTargets; ++i) {
      const Oracle body = arm.Posed(frame.sessions(i).pose());
      const Eigen::Vector3d target = ToEigen(tick.updates(i).targets().at("t").position());
      arrived += (body.Position(robot.tip) - target).norm() <= 0.001 ? 1 : 0;
      sweeps += frame.sessions(i).sets(0).solvers(0).iterations();
      breach = std::max(breach, arm.WorstBreach(body));
    }
    std::cout << absl::StrFormat("%s, %s: %.2f%% of %d targets, in %.1f sweeps on average\n",
                                 robot.name, v1::Chain::Method_Name(method),
                                 100 * arrived / kRobotTargets, kRobotTargets,
                                 sweeps / kRobotTargets);
    EXPECT_LT(breach, 0.001);
    if (method == v1::Chain::CCD) {
      EXPECT_GE(arrived / kRobotTargets, robot.least_ccd_rate);
    }
  }
}

TEST_P(RobotTest, LeastSquaresSolvesAllButOneInAThousandFullPoses) {
  const Robot& robot = GetParam();
  const RobotArm arm(robot);
  const v1::Tick tick = RandomReaches(arm, robot.tip);
  auto scene = FromJson<v1::Scene>(R"({"output": {"diagnostics": true}})");
  (*scene.mutable_rigs())["arm"] = WithLeastSquares(arm.rig(), v1::Chain::INPUT_POSE);
  const v1::Frame frame = Step(*MakeScene(scene), tick);
  ASSERT_THAT(Places(frame.problems()), testing::IsEmpty());

  int solved = 0;
  int misreported = 0;
  double sweeps = 0;
  double restarts = 0;
  double breach = 0;
  for (int i = 0; i < kRobotTargets; ++i) {
    const Oracle body = arm.Posed(frame.sessions(i).pose());
    const v1::SolverDiagnostics& report = frame.sessions(i).sets(0).solvers(0);
    const bool arrived = PoseMiss(body.World(robot.tip), tick.updates(i).targets().at("t")) <= 1e-5;
    solved += arrived ? 1 : 0;
    misreported += arrived != report.arrived() ? 1 : 0;
    sweeps += report.iterations();
    restarts += report.restarts();
    breach = std::max(breach, arm.WorstBreach(body));
  }
  std::cout << absl::StrFormat(
      "%s, DLS: %d of %d poses, in %.1f sweeps and %.2f restarts on average\n", robot.name, solved,
      kRobotTargets, sweeps / kRobotTargets, restarts / kRobotTargets);
  EXPECT_GE(solved, kRobotTargets * 999 / 1000);
  EXPECT_EQ(misreported, 0);
  EXPECT_LT(breach, 0.001);
}

// Every joint swings at a rate of its own, so the paths cross singularities.
TEST_P(RobotTest, LeastSquaresFollowsAMovingPoseWithoutChangingItsConfiguration) {
  constexpr int kTicks = kRobotTargets / 10;
  const Robot& robot = GetParam();
  const RobotArm arm(robot);
  Puppet follower(WithLeastSquares(arm.rig(), v1::Chain::LAST_SOLUTION));
  std::optional<Oracle> before;
  double widest_turn = 0;
  int close = 0;
  for (int tick = 0; tick < kTicks; ++tick) {
    double rate = 0.004;
    const v1::Pose leader = arm.PoseAt([&](const v1::Joint& joint) {
      const double min = joint.limit().min_degrees();
      const double max = joint.limit().max_degrees();
      rate += 0.0023;
      return (min + max) / 2 + std::min(0.3 * (max - min), 80.0) * std::sin(1 + rate * tick);
    });
    v1::SessionUpdate update;
    if (tick == 0) *update.mutable_pose() = leader;
    const v1::Target& target = (*update.mutable_targets())["t"] =
        TargetAt(arm.Posed(leader).World(robot.tip));
    const Oracle body = follower.Update(update).pose();
    ASSERT_EQ(follower.solver().restarts(), 0);
    close += PoseMiss(body.World(robot.tip), target) <= 1e-5 ? 1 : 0;
    for (const v1::Joint& joint : arm.joints()) {
      widest_turn =
          std::max(widest_turn, Degrees(body.LocalRotation(joint.bone()),
                                        before.value_or(body).LocalRotation(joint.bone())));
    }
    before = body;
  }
  std::cout << absl::StrFormat(
      "%s, DLS: on the pose in %d of %d ticks; the widest turn is %.1f degrees\n", robot.name,
      close, kTicks, widest_turn);
  EXPECT_GE(close, kTicks * 99 / 100);
  EXPECT_LT(widest_turn, 5);
}

INSTANTIATE_TEST_SUITE_P(Arms, RobotTest, testing::Values(kUr5, kPanda),
                         testing::PrintToStringParamName());

// The makers describe their arms by Denavit-Hartenberg parameters, which share nothing with URDF.
struct DhRow {
  double a;
  double d;
  double alpha;
};

constexpr auto kTestDegrees = std::to_array<double>({25, -50, 70, -110, 35, 140, -65});

Eigen::Affine3d AlongAndAbout(const Eigen::Vector3d& axis, double length, double radians) {
  return Eigen::Affine3d(Eigen::Translation3d(length * axis) * Eigen::AngleAxisd(radians, axis));
}

Eigen::Affine3d DhPose(const std::vector<DhRow>& rows, bool modified) {
  Eigen::Affine3d pose = Eigen::Affine3d::Identity();
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto z = AlongAndAbout({0, 0, 1}, rows[i].d, kTestDegrees[i] * kQuarterTurn / 90);
    const auto x = AlongAndAbout({1, 0, 0}, rows[i].a, rows[i].alpha);
    pose = pose * (modified ? x * z : z * x);
  }
  return pose;
}

Eigen::Affine3d ImportedPose(const Robot& robot, const std::string& base,
                             const std::string& flange) {
  const RobotArm arm(robot);
  size_t next = 0;
  const Oracle body =
      arm.Posed(arm.PoseAt([&](const v1::Joint&) { return kTestDegrees.at(next++); }));
  return body.World(base).inverse() * body.World(flange);
}

TEST(RobotKinematicsTest, ImportedArmsAgreeWithTheirDenavitHartenbergParameters) {
  for (const char* file : {kUr5.file, kPanda.file}) {
    if (!std::filesystem::exists(AssetPath() / file)) GTEST_SKIP() << "no " << file;
  }
  constexpr double kQ = kQuarterTurn;
  const Eigen::Affine3d ur5 = DhPose({{0, 0.089159, kQ},
                                      {-0.425, 0, 0},
                                      {-0.39225, 0, 0},
                                      {0, 0.10915, kQ},
                                      {0, 0.09465, -kQ},
                                      {0, 0.0823, 0}},
                                     false);
  EXPECT_LT((ImportedPose(kUr5, "base", "tool0").matrix() - ur5.matrix()).norm(), 1e-5);
  const Eigen::Affine3d panda = DhPose({{0, 0.333, 0},
                                        {0, 0, -kQ},
                                        {0, 0.316, kQ},
                                        {0.0825, 0, kQ},
                                        {-0.0825, 0.384, -kQ},
                                        {0, 0, kQ},
                                        {0.088, 0.107, kQ}},
                                       true);
  EXPECT_LT((ImportedPose(kPanda, "panda_link0", "panda_link8").matrix() - panda.matrix()).norm(),
            1e-5);
}

}  // namespace
}  // namespace sinew::test
