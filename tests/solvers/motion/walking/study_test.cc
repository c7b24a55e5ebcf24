// What a locomotion state finds in a rig's clips.
#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "sinew/engine/check.h"
#include "sinew/importers/mannequin.h"
#include "sinew/importers/rig.h"
#include "tests/solvers/motion/walking/routes.h"
#include "tests/support/motion/gaits.h"
#include "tests/support/paths.h"
#include "tests/support/puppet.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// The findings of the clips that are used, by name.
std::map<std::string, v1::LocomotionStudy::Finding> Used(const v1::Rig& rig) {
  const v1::CheckRigResponse report = CheckRig(rig);
  EXPECT_THAT(Places(report.problems()), IsEmpty());
  std::map<std::string, v1::LocomotionStudy::Finding> used;
  for (const v1::LocomotionStudy& study : report.locomotion()) {
    for (const auto& finding : study.findings()) {
      if (finding.used()) used[finding.clip()] = finding;
    }
  }
  return used;
}

std::vector<std::string> UsedNames(const v1::Rig& rig) {
  std::vector<std::string> names;
  for (const auto& [name, finding] : Used(rig)) names.push_back(name);
  return names;
}

// The mannequin's walk as a capture might have it: three and a bit laps, along the floor at an
// angle, from somewhere else.
v1::Rig WithCapturedWalk(double degrees) {
  v1::Rig rig = WithClips(Mannequin(), {"walk"});
  const Motion motion = Play(rig, {.seconds = 3.4, .hz = 30, .state = "walk"});
  v1::Clip& clip = *rig.mutable_clips(0);
  clip.clear_tracks();
  clip.clear_seconds();
  const Eigen::Quaterniond heading = Turn(degrees, {0, 1, 0});
  for (int bone = 0; bone < rig.bones_size(); ++bone) {
    v1::Clip::Track& track = *clip.add_tracks();
    track.set_bone(rig.bones(bone).name());
    for (size_t i = 0; i < motion.poses.size(); ++i) {
      const double seconds = static_cast<double>(i) / motion.hz;
      BoneTransform local = motion.poses[i].locals()[bone];
      if (bone == 0) {
        local = {heading * (local.translation + Eigen::Vector3d(3, 0.05, 1.25 * seconds)),
                 heading * local.rotation};
      }
      track.mutable_rotation()->add_times(static_cast<float>(seconds));
      track.mutable_translation()->add_times(static_cast<float>(seconds));
      for (const double x : local.rotation.coeffs())
        track.mutable_rotation()->add_values(static_cast<float>(x));
      for (const double x : local.translation)
        track.mutable_translation()->add_values(static_cast<float>(x));
    }
  }
  return rig;
}

TEST(StudyTest, FindsTheSpeedsAndContactsThatTheMannequinsClipsWereMadeWith) {
  auto used = Used(Walker(Mannequin()));
  ASSERT_EQ(used.size(), 3);
  EXPECT_TRUE(used["idle"].idle());
  EXPECT_NEAR(used["run"].gait().speed(), 3.5, 0.07);
  const v1::Locomotion::Gait& walk = used["walk"].gait();
  EXPECT_NEAR(walk.speed(), 1.25, 0.02);
  EXPECT_NEAR(used["walk"].stride(), 1.25, 0.02);
  EXPECT_EQ(walk.direction_degrees(), 0);
  EXPECT_FALSE(used["walk"].travels());
  EXPECT_EQ(walk.contacts(0).foot(), "leftFoot");
  EXPECT_NEAR(walk.contacts(0).down_seconds(), 0.7, 0.025);
  EXPECT_NEAR(walk.contacts(0).up_seconds(), 0.3, 0.025);
}

TEST(StudyTest, CutsACycleFromALongCaptureAndWalksOnItAsOnTheLoop) {
  for (const double degrees : {0, 70, -160}) {
    SCOPED_TRACE(degrees);
    const v1::Rig rig = Walker(WithCapturedWalk(degrees));
    const v1::LocomotionStudy::Finding walk = Used(rig)["walk"];
    EXPECT_TRUE(walk.travels());
    EXPECT_NEAR(walk.gait().to_seconds() - walk.gait().from_seconds(), 1, 0.01);
    EXPECT_NEAR(walk.gait().speed(), 1.25, 0.03);
    EXPECT_EQ(walk.gait().direction_degrees(), 0);
    const Motion motion = Follow(rig, {.speed = 1.25}).Trimmed(1);
    EXPECT_THAT(Faults(Measure(motion), kWalkingLimits), IsEmpty());
    EXPECT_LT(MeanHipTwist(motion), 6);
    for (const WorldPose& pose : motion.poses) {
      EXPECT_THAT(Eigen::Vector3d(pose.At("hips") - ToEigen(pose.root().translation())),
                  IsAt(0, 0.93, 0, 0.05));
    }
  }
}

TEST(StudyTest, WithNoIdleItStandsWithItsArmsDown) {
  const WorldPose pose = Follow(Walkers()[1].rig, {.seconds = 0.2}).poses.back();
  EXPECT_LT(pose.At("leftHand").y(), 1);
  EXPECT_LT(pose.KneeDegrees(Side::kLeft), 30);
}

TEST(StudyTest, PicksThePlainUprightClipsOfALibrary) {
  if (!HasPublicBodies()) GTEST_SKIP() << "the public models are absent";
  const v1::Rig library =
      ReadRig(AssetPath("quaternius/AnimationLibrary_Godot_Standard.gltf")).value().rig;
  EXPECT_THAT(UsedNames(Walker(library)),
              ElementsAre("Idle_Loop", "Jog_Fwd_Loop", "Sprint_Loop", "Walk_Loop"));
  const char* crouching =
      R"({"clips": ["Idle_Loop", "Crouch_Idle_Loop", "Crouch_Fwd_Loop", "Dance_Loop"]})";
  EXPECT_THAT(UsedNames(Walker(library, crouching)),
              ElementsAre("Crouch_Fwd_Loop", "Crouch_Idle_Loop"));

  auto rogue = Used(Walker(ReadRig(AssetPath("Rogue.glb")).value().rig));
  EXPECT_TRUE(rogue["Idle"].idle());
  EXPECT_EQ(std::abs(rogue["Walking_Backwards"].gait().direction_degrees()), 180);
  EXPECT_NEAR(rogue["Running_Strafe_Left"].gait().direction_degrees(), 60, 5);
}

TEST(StudyTest, SettingsOverruleIt) {
  auto used = Used(Walker(Mannequin(), R"({"clips": ["walk"], "idle": "lean", "gaits": [
      {"clip": "run", "speed": 5, "direction_degrees": 90,
       "contacts": [{"foot": "rightFoot", "down_seconds": 0.2, "up_seconds": 0.5}]}]})"));
  EXPECT_THAT(
      used, UnorderedElementsAre(testing::Key("walk"), testing::Key("lean"), testing::Key("run")));
  const v1::Locomotion::Gait& run = used["run"].gait();
  EXPECT_FLOAT_EQ(run.speed(), 5);
  EXPECT_EQ(run.direction_degrees(), 90);
  EXPECT_NEAR(run.contacts(1).down_seconds(), 0.2, 1e-5);
  EXPECT_NEAR(run.contacts(1).up_seconds(), 0.5, 1e-5);
}

TEST(StudyTest, ARigWithNoGaitIsRefusedWithWhatWasFound) {
  const v1::CheckRigResponse report = CheckRig(Walker(WithClips(Mannequin(), {"idle", "attack"})));
  ASSERT_THAT(Places(report.problems()),
              ElementsAre("animator-invalid @ animator.states[0].locomotion"));
  EXPECT_THAT(report.problems(0).message(),
              HasSubstr(R"(no gait to walk with: "idle" (it stands), "attack")"));
}

TEST(StudyTest, ABadSettingIsReportedAtItsPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"clips": ["wlak"]})", "animator-invalid @ animator.states[0].locomotion.clips[0]"},
      {R"({"feet": ["leftFoot"]})", "missing @ animator.states[0].locomotion.feet"},
      {R"({"feet": ["leftFoot", "hips"]})", "missing @ animator.states[0].locomotion.feet[1]"},
      {R"({"variety": 2})", "out-of-range @ animator.states[0].locomotion.variety"},
      {R"({"gaits": [{"clip": "walk", "speed": 0}]})",
       "out-of-range @ animator.states[0].locomotion.gaits[0].speed"},
      {R"({"gaits": [{"clip": "walk", "from_seconds": 0.5, "to_seconds": 0.5}]})",
       "animator-invalid @ animator.states[0].locomotion.gaits[0]"},
      {R"({"gaits": [{"clip": "walk", "contacts": [{"foot": "head", "up_seconds": 1}]}]})",
       "unknown-bone @ animator.states[0].locomotion.gaits[0].contacts[0].foot"},
      {R"({"gaits": [{"clip": "walk", "contacts": [{"foot": "leftFoot", "up_seconds": 9}]}]})",
       "out-of-range @ animator.states[0].locomotion.gaits[0].contacts[0].up_seconds"},
      {R"({}, "speed": 2)", "animator-invalid @ animator.states[0]"},
  };
  for (const auto& [settings, place] : cases) {
    EXPECT_THAT(Places(CheckRig(Walker(Mannequin(), settings)).problems()), ElementsAre(place))
        << settings;
  }
}

}  // namespace
}  // namespace sinew::test
