#include "tests/support/motion/captures.h"

#include <algorithm>
#include <cmath>

#include "sinew/importers.h"
#include "tests/support/oracle.h"
#include "tests/support/paths.h"
#include "tools/importers/bvh/bvh.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr double kMetresPerUnit = 0.01;
// The toes' joint is about this far above the floor.
constexpr double kToeJointMetres = 0.02;

std::string CapturePath(const std::string& name) {
  return AssetPath("accad/Male1_" + name + ".bvh");
}

BvhMotion ReadFrames(const std::string& name) {
  return ReadBvhMotion(ReadFile(CapturePath(name)).value(), kMetresPerUnit).value();
}

// Where one end of a foot is while it stands still: the slowest eighth of its frames, or more.
std::vector<Vector3d> Footprints(const Motion& motion, Side side, Vector3d SolePoints::* end) {
  const auto span = static_cast<size_t>(std::lround(motion.hz / 30));
  std::vector<std::pair<double, Vector3d>> moves;
  for (size_t i = span; i < motion.poses.size(); ++i) {
    const Vector3d now = motion.poses[i].Sole(side).*end;
    moves.emplace_back((now - motion.poses[i - span].Sole(side).*end).norm(), now);
  }
  std::ranges::sort(moves, {}, &std::pair<double, Vector3d>::first);
  const double still = std::max(0.008, moves[moves.size() / 8].first);
  std::vector<Vector3d> prints;
  for (const auto& [move, place] : moves) {
    if (move <= still) prints.push_back(place);
  }
  return prints;
}

// The studio's floor tilts by half a degree. This is the root that levels a plane fitted to the
// toes' prints, by ridge regression, since a straight walk says nothing of the tilt across it.
v1::Transform LevellingRoot(const Motion& motion) {
  std::vector<Vector3d> prints;
  for (const Side side : kSides) {
    for (const Vector3d& print : Footprints(motion, side, &SolePoints::toe))
      prints.push_back(print);
  }
  const auto count = static_cast<double>(prints.size());
  Vector3d middle = Vector3d::Zero();
  for (const Vector3d& print : prints) middle += print / count;
  Eigen::Matrix2d spread = Eigen::Matrix2d::Identity() * 0.05 * count;
  Eigen::Vector2d rise = Eigen::Vector2d::Zero();
  for (const Vector3d& print : prints) {
    const Eigen::Vector2d level(print.x() - middle.x(), print.z() - middle.z());
    spread += level * level.transpose();
    rise += level * (print.y() - middle.y());
  }
  const Eigen::Vector2d grade = spread.inverse() * rise;
  const Vector3d axis(grade.y(), 0, -grade.x());
  const Eigen::Quaterniond tilt(Eigen::AngleAxisd(std::atan(axis.norm()), axis.normalized()));
  v1::Transform root;
  *root.mutable_rotation() = ToMessage(tilt);
  root.mutable_translation()->set_y(-(tilt * middle).y());
  return root;
}

// Markers shift between takes, so each end of each sole is moved to where it is seen to stand.
void FitSoles(const Motion& motion, JudgedBody& body) {
  for (const Side side : kSides) {
    for (const auto end : {&SolePoints::heel, &SolePoints::toe}) {
      std::vector<double> heights;
      for (const Vector3d& print : Footprints(motion, side, end)) heights.push_back(print.y());
      std::ranges::sort(heights);
      (body.soles[static_cast<size_t>(side)].*end).y() -=
          std::min(0.02, heights[heights.size() / 3]);
    }
  }
}

v1::Rig StandingRig() {
  v1::Rig rig = ReadRig(CapturePath("A1_Stand"), {.scale = kMetresPerUnit}).value().rig;
  rig.clear_clips();
  rig.clear_forward();
  std::vector<BoneTransform> locals = LocalsOf(ReadFrames("A1_Stand").frames[0].pose);
  const WorldPose stood(JudgedBody::Of(rig), locals, {});
  const Vector3d ahead =
      (stood.At("leftUpperLeg") - stood.At("rightUpperLeg")).cross(Vector3d::UnitY());
  locals[0].rotation =
      Eigen::AngleAxisd(-std::atan2(ahead.x(), ahead.z()), Vector3d::UnitY()) * locals[0].rotation;
  locals[0].translation.y() +=
      kToeJointMetres - std::min(stood.At("leftToes").y(), stood.At("rightToes").y());
  for (int i = 0; i < rig.bones_size(); ++i) {
    v1::Transform& rest = *rig.mutable_bones(i)->mutable_rest();
    *rest.mutable_translation() = ToMessage(locals[i].translation);
    *rest.mutable_rotation() = ToMessage(locals[i].rotation);
  }
  return rig;
}

}  // namespace

bool HasCaptures() { return std::filesystem::exists(CapturePath("A1_Stand")); }

const v1::Rig& CapturedRig() {
  static const v1::Rig kRig = StandingRig();
  return kRig;
}

Motion ReadCapture(const std::string& name) {
  const BvhMotion captured = ReadFrames(name);
  const std::shared_ptr<JudgedBody> body = JudgedBody::Of(CapturedRig());
  const auto under = [&](const v1::Transform& root) {
    Motion motion = {.hz = std::round(1 / captured.frame_seconds)};
    for (const BvhFrame& frame : captured.frames) {
      std::vector<BoneTransform> locals = LocalsOf(frame.pose);
      locals[0].translation += ToEigen(frame.root.translation());
      motion.poses.emplace_back(body, std::move(locals), root);
    }
    return motion;
  };
  Motion motion = under(LevellingRoot(under({})));
  FitSoles(motion, *body);
  return motion;
}

Measures MeasureCapture(const std::string& name) {
  return Measure(ReadCapture(name).Trimmed(0.1, 0.1));
}

const std::vector<CaptureKind>& CaptureKinds() {
  static const std::vector<CaptureKind> kKinds = {
      {"standing", &kStandingLimits, {"A1_Stand", "A2_Sway", "A7_Crouch"}},
      {"walking",
       &kWalkingLimits,
       {"B1_StandToWalk", "B2_WalkToStand", "B3_Walk", "B6_WalkBackwards", "B9_WalkToTurnLeft90",
        "B11_WalkTurnLeft135", "B13_WalkTurnRight45", "B15_WalkTurnAround", "B22_SideStepLeft",
        "B23_SideStepRight"}},
      {"running",
       &kRunningLimits,
       {"C01_StandToRun", "C02_RunToStand", "C03_Run", "C05_WalkToRun", "C07_RunBack",
        "C11_RunTurnLeft90"}}};
  return kKinds;
}

}  // namespace sinew::test
