#include <filesystem>
#include <iostream>

#include "sinew/importers/imports.h"
#include "tests/support/figures.h"
#include "tests/support/paths.h"
#include "tests/support/sanitized.h"
#include "tests/support/side_view.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

const std::filesystem::path kRogueFile = AssetPath("Rogue.glb");

struct Shot {
  std::string clip;
  int frames;  // At 30 a second.
};

std::string PlayFrom(const std::string& clip, double seconds) {
  return R"({"play": [{"state": ")" + clip + R"(", "atSeconds": )" + std::to_string(seconds) +
         "}]}";
}

// The muzzle lies along the file's mesh "2H_Crossbow", from its origin to its far end. The foregrip
// is where the left hand is 0.6 s into the aiming clip.
v1::Rig ArmedRogue() {
  v1::Rig rig =
      ReadRig(kRogueFile, {.clips = {{"2H_Ranged_Aiming", "2H_Ranged_Shoot"}}}).value().rig;
  (*rig.mutable_roles())["leftHand"] = "hand.l";  // The importer takes the wrists above them.
  (*rig.mutable_roles())["rightHand"] = "hand.r";
  const Oracle aiming = Puppet(rig).Update(PlayFrom("2H_Ranged_Aiming", 0.6), 0).pose();
  const Vector3d foregrip = aiming.World("hand.r").inverse() * aiming.Position("hand.l");
  return With(rig, R"({"sockets": [
      {"name": "muzzle", "bone": "handslot.r", "rear": {"x": -0.105, "y": -0.01}, "front": {"x": 1.059, "y": -0.01}},
      {"name": "foregrip", "bone": "hand.r", "offset": {"translation": )" +
                       Json(foregrip) + "}}]}");
}

v1::Rig WithWeaponAim(const v1::Rig& rig, const std::string& settings = "") {
  return With(rig, R"({"sets": [{"solvers": [{"weaponAim": {)" + settings +
                       R"("target": "t", "muzzle": "muzzle", "foregrip": "foregrip"}}]}]})");
}

Vector3d ElbowSide(const v1::Rig& rig, const Oracle& pose, const std::string& side) {
  const auto bone = [&](const char* role) { return rig.roles().at(side + role); };
  return pose.Rotation("muzzle").inverse() *
         Bend(pose, bone("UpperArm"), bone("LowerArm"), bone("Hand"));
}

struct Marksmanship {
  int frames = 0;
  int gripped = 0;        // Within 1 mm.
  double worst_miss = 0;  // From the side, inside the limits.
  double worst_hold = 0;  // From the limit, beyond them.
  double worst_grip = 0;
  double worst_elbow = 0;  // Degrees from the side that the clip has it on, as the weapon sees it.
};

constexpr double kPitches[3][3] = {{-120, -15, 35}, {-60, 0, 60}, {-35, 15, 120}};

// Plays the shots. In each frame, a target 5 m from the right shoulder takes three of the pitches.
Marksmanship Shoot(const v1::Rig& rig, const std::vector<Shot>& shots) {
  const v1::Rig aimed = WithWeaponAim(rig);
  std::vector<std::string> arms;
  for (const auto& [role, bone] : rig.roles()) {
    if (role.ends_with("Arm") || role.ends_with("Hand")) arms.push_back(bone);
  }
  Puppet bare(rig);
  Puppet guard(aimed);
  Marksmanship marks;
  for (const Shot& shot : shots) {
    const std::string play = PlayFrom(shot.clip, 0);
    bare.Update(play, 0);
    guard.Update(play, 0);
    for (int frame = 0; frame < shot.frames; ++frame) {
      const Oracle animated = bare.Update("{}", 1.0 / 30).pose();
      guard.Update("{}", 1.0 / 30);
      for (const double pitch : kPitches[frame % 3]) {
        const Vector3d target =
            AtPitch(animated.Position(rig.roles().at("rightUpperArm")), pitch, 5);
        const Oracle pose = guard.Aim("t", target, 0).pose();
        if (std::abs(pitch) < 45) {
          marks.worst_miss = std::max(marks.worst_miss, MissFromSide(pose, target));
        } else {
          const double off = Pitch(Barrel(pose)) - std::copysign(45, pitch);
          marks.worst_hold = std::max(marks.worst_hold, std::abs(off));
        }
        const double grip = pose.Distance(rig.roles().at("leftHand"), "foregrip");
        ++marks.frames;
        marks.gripped += grip <= 0.001 ? 1 : 0;
        marks.worst_grip = std::max(marks.worst_grip, grip);
        for (const char* side : {"left", "right"}) {
          const Vector3d now = ElbowSide(rig, pose, side);
          if (now.norm() < 1e-3) continue;  // The arm is straight.
          marks.worst_elbow =
              std::max(marks.worst_elbow, Degrees(now, ElbowSide(rig, animated, side)));
        }
        for (const v1::Bone& bone : rig.bones()) {
          if (std::ranges::count(arms, bone.name()) > 0) continue;
          EXPECT_EQ(pose.LocalRotation(bone.name()).coeffs(),
                    animated.LocalRotation(bone.name()).coeffs());
        }
      }
    }
  }
  std::cout << "worst miss " << marks.worst_miss << " degrees, worst hold " << marks.worst_hold
            << " degrees; " << marks.gripped << " of " << marks.frames << " gripped, worst "
            << marks.worst_grip << " m; worst elbow " << marks.worst_elbow << " degrees\n";
  return marks;
}

TEST(CrossbowTest, TheRogueAimsWhileItPlaysAndOnlyItsArmsChange) {
  if (!std::filesystem::exists(kRogueFile)) GTEST_SKIP() << "no " << kRogueFile;
  const Marksmanship marks = Shoot(ArmedRogue(), {{"2H_Ranged_Aiming", kSanitized ? 6 : 48},
                                                  {"2H_Ranged_Shoot", kSanitized ? 3 : 32}});
  EXPECT_LT(marks.worst_miss, 0.1);
  EXPECT_LT(marks.worst_hold, 0.01);
  // In the first frames it is still raising the weapon.
  EXPECT_GE(marks.gripped, kSanitized ? 1 : 0.8 * marks.frames);
  EXPECT_LT(marks.worst_elbow, 90);
}

TEST(CrossbowTest, WithYawTheRoguesRayMeetsATargetDeadAhead) {
  if (!std::filesystem::exists(kRogueFile)) GTEST_SKIP() << "no " << kRogueFile;
  const v1::Rig rig = ArmedRogue();
  const Vector3d target(0, 1.5, 5);
  for (const char* clip : {"2H_Ranged_Aiming", "2H_Ranged_Shoot"}) {
    Puppet pitching(WithWeaponAim(rig));
    const double without =
        Miss(pitching.Update(PlayFrom(clip, 0.6), 0).Aim("t", target, 0).pose(), target);
    EXPECT_GT(without, 1);

    Puppet yawing(WithWeaponAim(rig, R"("maxYawDegrees": 60,)"));
    yawing.Update(PlayFrom(clip, 0), 0);
    double worst = 0;
    for (int frame = 0; frame < 32; ++frame) {
      worst = std::max(worst, Miss(yawing.Aim("t", target, 1.0 / 30).pose(), target));
    }
    std::cout << clip << ": " << without << " degrees off without yaw, and " << worst << " with\n";
    EXPECT_LT(worst, 0.1);
  }
}

TEST(CrossbowTest, TheMannequinNeedsNoSettings) {
  const Marksmanship marks =
      Shoot(ReadRig("builtin:mannequin").value().rig, {{"attack", kSanitized ? 6 : 36}});
  EXPECT_LT(marks.worst_miss, 0.1);
  EXPECT_LT(marks.worst_hold, 0.01);
  EXPECT_EQ(marks.gripped, marks.frames);
  EXPECT_LT(marks.worst_elbow, 90);
}

}  // namespace
}  // namespace sinew::test
