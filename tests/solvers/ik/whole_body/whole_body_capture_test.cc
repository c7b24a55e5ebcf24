// Motion capture, rebuilt from a few of its points.
#include <filesystem>
#include <iostream>
#include <map>
#include <span>

#include "absl/strings/str_format.h"
#include "tests/support/figures.h"
#include "tests/support/paths.h"
#include "tests/support/sanitized.h"
#include "tools/importers/bvh/bvh.h"
#include "tools/importers/document.h"

namespace sinew::test {
namespace {

const std::filesystem::path kCaptures = AssetPath();
constexpr std::array<const char*, 5> kTracked = {"head", "leftHand", "rightHand", "leftFoot",
                                                 "rightFoot"};

// The oracle is slow, so the sanitizers get only the start of each capture.
constexpr size_t kMostFrames = kSanitized ? 12 : 10'000;

// Lengths are parts of the body's height.
struct Likeness {
  int frames = 0;
  int on_target = 0;  // Every effector is within 1%.
  double worst_miss = 0;
  double worst_twist = 0;  // Of an effector, in degrees, as are the next.
  double worst_jump = 0;
  double least_bend = 180;  // Of a knee or an elbow; below 0 it is backward.
  double mean_error = 0;    // Of the other joints.
};

// How far the middle joint of a limb has turned its lower bone toward `way`, which is in the rest
// pose's space. Both files rest with straight limbs.
double BendToward(const v1::Rig& rig, const Oracle& rest, const Oracle& pose,
                  const std::string& mid_role, const std::string& tip_role,
                  const Eigen::Vector3d& way) {
  const std::string& mid = rig.roles().at(mid_role);
  const Eigen::Affine3d joint = rest.World(mid);
  const Eigen::Vector3d lower =
      joint.linear().inverse() * (rest.Position(rig.roles().at(tip_role)) - joint.translation());
  const Eigen::Vector3d bent = rest.LocalRotation(mid).inverse() * pose.LocalRotation(mid) * lower;
  return std::copysign(Degrees(bent, lower), bent.dot(joint.linear().inverse() * way));
}

// `first` is the first frame that is used.
Likeness Rebuild(const std::string& file, size_t first, size_t points) {
  const v1::Rig rig = ReadRig(kCaptures / file).value().rig;
  const BvhMotion motion = ReadBvhMotion(ReadFile(kCaptures / file).value()).value();
  const auto tracked = std::span(kTracked).first(points);
  const Oracle rest(rig);
  double height = 0;
  for (const v1::Bone& bone : rig.bones())
    height = std::max(height, rest.Position(bone.name()).y());

  v1::Rig solved = With(rig, R"({"sets": [{"solvers": [{"whole_body": {}}]}]})");
  solved.clear_clips();
  if (points == 3) {
    solved.mutable_sets(0)->mutable_solvers(0)->mutable_whole_body()->set_preset(
        v1::WholeBody::HEAD_AND_HANDS);
  }
  Puppet puppet(solved);
  Likeness found;
  std::map<std::string, Eigen::Quaterniond> before;
  int others = 0;
  for (size_t i = first; i < std::min(motion.frames.size(), kMostFrames); ++i) {
    const Oracle captured = Oracle(rest).Place(motion.frames[i].root).Lay(motion.frames[i].pose);
    v1::SessionUpdate update;
    *update.mutable_root() = motion.frames[i].root;
    for (const char* role : tracked) {
      const Eigen::Affine3d place = captured.World(rig.roles().at(role));
      v1::Target& target = (*update.mutable_targets())[role];
      *target.mutable_position() = ToMessage(Eigen::Vector3d(place.translation()));
      *target.mutable_rotation() = ToMessage(Eigen::Quaterniond(place.linear()));
    }
    const Oracle pose = puppet.Update(update, motion.frame_seconds).pose();

    double miss = 0;
    for (const auto& [role, bone] : rig.roles()) {
      // Fingers go where their hands do, and would flatter the mean.
      if (role.ends_with("Metacarpal") || role.ends_with("Proximal")) continue;
      const double error = (pose.Position(bone) - captured.Position(bone)).norm() / height;
      if (update.targets().contains(role)) {
        miss = std::max(miss, error);
        const double twist =
            Degrees(pose.Rotation(bone), ToEigen(update.targets().at(role).rotation()));
        found.worst_twist = std::max(found.worst_twist, twist);
        continue;
      }
      found.mean_error += (error - found.mean_error) / ++others;
      const Eigen::Quaterniond local = pose.LocalRotation(bone);
      if (i > first) found.worst_jump = std::max(found.worst_jump, Degrees(local, before.at(role)));
      before[role] = local;
    }
    for (const std::string side : {"left", "right"}) {
      found.least_bend =
          std::min({found.least_bend,
                    BendToward(rig, rest, pose, side + "LowerLeg", side + "Foot", {0, 0, -1}),
                    BendToward(rig, rest, pose, side + "LowerArm", side + "Hand", {0, 0, 1})});
    }
    ++found.frames;
    found.on_target += miss < 0.01 ? 1 : 0;
    found.worst_miss = std::max(found.worst_miss, miss);
  }
  std::cout << absl::StrFormat(
      "%s from %d points: %d of %d frames on target, worst miss %.3f%% and %.1f degrees, worst "
      "jump %.1f degrees, least bend %.2f degrees, mean error of the other joints %.2f%%\n",
      file, points, found.on_target, found.frames, 100 * found.worst_miss, found.worst_twist,
      found.worst_jump, found.least_bend, 100 * found.mean_error);
  return found;
}

void ExpectALikeness(size_t points, double most_jump, double most_error) {
  if (!std::filesystem::exists(kCaptures)) GTEST_SKIP() << "no " << kCaptures;
  // The walk starts with a T-pose.
  for (const auto& [file, first] : {std::pair("walk.bvh", 1), {"131_03.bvh", 0}}) {
    SCOPED_TRACE(file);
    const Likeness found = Rebuild(file, first, points);
    EXPECT_GE(found.on_target, 0.99 * found.frames);
    EXPECT_GT(found.least_bend, -0.01);
    EXPECT_LT(found.worst_jump, most_jump);
    EXPECT_LT(found.mean_error, most_error);
  }
}

TEST(WholeBodyCaptureTest, FivePointsRebuildIt) { ExpectALikeness(5, 25, 0.025); }
TEST(WholeBodyCaptureTest, AHeadAndTwoHandsGiveABodyNearIt) { ExpectALikeness(3, 35, 0.08); }

}  // namespace
}  // namespace sinew::test
