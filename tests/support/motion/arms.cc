#include "tests/support/motion/arms.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "tests/support/motion/captures.h"
#include "tests/support/oracle.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

WorldPose StandingAtRest(const v1::Rig& rig) {
  const std::shared_ptr<const JudgedBody> body = JudgedBody::Of(rig);
  return WorldPose(body, body->Root(Vector3d::Zero()));
}

void AddElbowErrors(const Motion& real, bool with_rotations, std::vector<double>& errors) {
  v1::Rig rig = CapturedRig();
  rig.add_sets()->add_solvers()->mutable_humanoid();
  const JudgedBody& body = real.body();
  const auto direct = [&](double, size_t index, v1::SessionUpdate& update) {
    const WorldPose& pose = real.poses[index];
    std::vector<BoneTransform> locals = pose.locals();
    for (const Side side : kSides) {
      for (const char* part : {"Shoulder", "UpperArm", "LowerArm", "Hand"}) {
        const size_t bone = body.numbers.at(RoleOf(side, part));
        locals[bone].rotation = body.rest[bone].rotation;
      }
      const std::string hand = RoleOf(side, "Hand");
      v1::Target& target = (*update.mutable_targets())[hand];
      *target.mutable_position() = ToMessage(pose.At(hand));
      if (with_rotations) *target.mutable_rotation() = ToMessage(pose.Rotation(hand));
    }
    *update.mutable_root() = pose.root();
    *update.mutable_pose() = PoseOf(locals);
  };
  const Motion solved = Play(
      rig, {.seconds = static_cast<double>(real.poses.size()) / real.hz, .hz = real.hz}, direct);
  for (size_t i = 0; i < real.poses.size(); ++i) {
    for (const Side side : kSides) {
      const std::string elbow = RoleOf(side, "LowerArm");
      errors.push_back(100 * (solved.poses[i].At(elbow) - real.poses[i].At(elbow)).norm());
    }
  }
}

}  // namespace

JudgedArm::JudgedArm(const v1::Rig& rig, Side which)
    : side(which),
      shoulder(RoleOf(side, "UpperArm")),
      elbow(RoleOf(side, "LowerArm")),
      hand(RoleOf(side, "Hand")),
      rest(StandingAtRest(rig)),
      length((rest.At(elbow) - rest.At(shoulder)).norm() +
             (rest.At(hand) - rest.At(elbow)).norm()) {}

Vector3d JudgedArm::Place(const Vector3d& offset) const {
  return rest.At(shoulder) +
         offset.cwiseProduct(Vector3d(side == Side::kLeft ? 1 : -1, 1, 1)) * length;
}

Eigen::Quaterniond JudgedArm::Pointing(double roll_degrees) const {
  // An arm that rests out to the side has its palm down.
  const double radians = (roll_degrees - 90) * std::numbers::pi / 180;
  const Vector3d outward = Vector3d::UnitX() * (side == Side::kLeft ? 1 : -1);
  const auto arc = [](const Vector3d& from, const Vector3d& to) {
    const Vector3d halfway = (from + to).normalized();
    const Vector3d axis = from.cross(halfway);
    return Eigen::Quaterniond(from.dot(halfway), axis.x(), axis.y(), axis.z());
  };
  return Eigen::AngleAxisd(radians * outward.x(), Vector3d::UnitZ()) *
         arc(outward, Vector3d::UnitZ()) *
         arc((rest.At(hand) - rest.At(elbow)).normalized(), outward) * rest.Rotation(hand);
}

Vector3d ReachTour(double part) {
  static const std::vector<Vector3d> kPoints = {
      {0.1, -0.95, 0.1},    {0.1, -0.6, 0.65},   {0.05, -0.1, 1.0}, {-0.6, -0.5, 0.55},
      {-0.75, -0.05, 0.45}, {-0.25, 0.25, 0.45}, {0, 0.75, 0.6},    {-0.05, 1.1, 0.05},
      {-0.2, 0.5, -0.3},    {0.55, 0.7, -0.2},   {1.05, 0.05, 0.1}, {0.65, -0.25, -0.6},
      {0.1, -0.6, -0.75},   {-0.3, -0.7, -0.45}, {0.2, -0.8, -0.25}};
  // A closed cubic B-spline.
  const double along = part * static_cast<double>(kPoints.size());
  const auto first = static_cast<size_t>(along);
  const auto point = [&](size_t step) {
    return kPoints[(first + step + kPoints.size() - 1) % kPoints.size()];
  };
  const double t = along - static_cast<double>(first);
  const double s = 1 - t;
  return (point(0) * (s * s * s) + point(1) * (3 * t * t * t - 6 * t * t + 4) +
          point(2) * (3 * s * s * s - 6 * s * s + 4) + point(3) * (t * t * t)) /
         6;
}

Motion SweepReach(const v1::Rig& rig, Side side, const PlayOptions& options) {
  const JudgedArm arm(rig, side);
  return Play(rig, options, [&](double seconds, size_t, v1::SessionUpdate& update) {
    *(*update.mutable_targets())[arm.hand].mutable_position() =
        ToMessage(arm.Place(ReachTour(seconds / options.seconds)));
  });
}

const std::vector<std::string>& FittedCaptures() {
  static const std::vector<std::string> kNames = {"A1_Stand",
                                                  "A2_Sway",
                                                  "A8_CrouchToLie",
                                                  "A11_CrawlForward",
                                                  "B1_StandToWalk",
                                                  "B2_WalkToStand",
                                                  "B6_WalkBackwards",
                                                  "B9_WalkToTurnLeft90",
                                                  "B11_WalkTurnLeft135",
                                                  "B13_WalkTurnRight45",
                                                  "B15_WalkTurnAround",
                                                  "B17_Walk2Hop2Walk",
                                                  "B22_SideStepLeft",
                                                  "B23_SideStepRight",
                                                  "B24_WalkToCrouch",
                                                  "C01_StandToRun",
                                                  "C02_RunToStand",
                                                  "C03_Run",
                                                  "C07_RunBack",
                                                  "C11_RunTurnLeft90",
                                                  "C20_Run2Jump2Walk"};
  return kNames;
}

const std::vector<std::string>& HeldOutCaptures() {
  static const std::vector<std::string> kNames = {
      "A3_SwingArms", "A5_PickUpBox", "A7_Crouch", "B3_Walk", "B20_WalkWithBox", "C05_WalkToRun"};
  return kNames;
}

ElbowError MeasureElbowError(const std::vector<std::string>& captures, bool with_rotations) {
  std::vector<double> errors;
  for (const std::string& name : captures)
    AddElbowErrors(ReadCapture(name), with_rotations, errors);
  std::ranges::sort(errors);
  return {std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size()),
          errors[errors.size() * 95 / 100]};
}

}  // namespace sinew::test
