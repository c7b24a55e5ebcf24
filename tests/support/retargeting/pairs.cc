#include "tests/support/retargeting/pairs.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "tests/support/motion/captures.h"
#include "tests/support/oracle.h"
#include "tests/support/paths.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr double kHz = 30;
constexpr const char* kLibrary = "quaternius/AnimationLibrary_Godot_Standard.gltf";
constexpr const char* kTakes = "fbx/locomotions.fbx";
// The takes' file has no standing rest pose to judge them by. They were made for this model.
constexpr const char* kTakesModel = "fbx/arnaud.fbx";

bool IsCapture(const SourceClip& source) { return source.file.ends_with(".bvh"); }

// `move(i)` is laid over the root of pose i.
template <typename Move>
Motion Moved(const Motion& motion, const Move& move) {
  const auto body = std::make_shared<JudgedBody>(motion.body());
  Motion moved = {.hz = motion.hz};
  for (const WorldPose& pose : motion.poses) {
    const Eigen::Affine3d world = move(moved.poses.size()) * ToEigen(pose.root());
    v1::Transform root;
    *root.mutable_translation() = ToMessage(Vector3d(world.translation()));
    *root.mutable_rotation() = ToMessage(Eigen::Quaterniond(world.linear()));
    moved.poses.emplace_back(body, pose.locals(), root);
  }
  return moved;
}

// Undoes the median velocity of the lowest heel or toe, while that is near the floor.
Motion Travelling(const Motion& motion) {
  std::array<std::vector<double>, 3> moves;
  for (size_t i = 1; i < motion.poses.size(); ++i) {
    double lowest = std::numeric_limits<double>::infinity();
    Vector3d move = Vector3d::Zero();
    for (const Side side : kSides) {
      for (const auto end : {&SolePoints::heel, &SolePoints::toe}) {
        const Vector3d now = motion.poses[i].Sole(side).*end;
        if (now.y() >= lowest) continue;
        lowest = now.y();
        move = motion.poses[i - 1].Sole(side).*end - now;
      }
    }
    if (lowest > 2.5 * motion.body().cm) continue;
    for (const int axis : {0, 2}) moves[axis].push_back(move[axis]);
  }
  Vector3d step = Vector3d::Zero();
  for (const int axis : {0, 2}) {
    std::ranges::sort(moves[axis]);
    if (!moves[axis].empty()) step[axis] = moves[axis][moves[axis].size() / 2];
  }
  return Moved(motion,
               [&](size_t i) { return Eigen::Translation3d(static_cast<double>(i) * step); });
}

}  // namespace

const std::vector<SourceClip>& SourceClips() {
  static const std::vector<SourceClip> kClips = {
      {"ACCAD walk", "accad/Male1_B3_Walk.bvh", "Male1_B3_Walk", &kWalkingLimits},
      {"ACCAD run", "accad/Male1_C03_Run.bvh", "Male1_C03_Run", &kRunningLimits},
      {"ACCAD crouch", "accad/Male1_A7_Crouch.bvh", "Male1_A7_Crouch", &kStandingLimits},
      {"Quaternius walk", kLibrary, "Walk_Loop", &kWalkingLimits},
      {"Quaternius run", kLibrary, "Jog_Fwd_Loop", &kRunningLimits},
      {"Quaternius crouch", kLibrary, "Crouch_Idle_Loop", &kStandingLimits},
      {"FBX walk", kTakes, "walk", &kWalkingLimits},
      {"FBX run", kTakes, "run", &kRunningLimits}};
  return kClips;
}

std::vector<std::string> TargetModels() {
  std::vector<std::string> models = {"builtin:mannequin"};
  for (const char* file :
       {"human-zombie.glb", "cryptovoxels.vrm", "CesiumMan.glb", "RiggedFigure.glb", "Rogue.glb",
        "VRMC_vrm_expressions_isBinary_Overrides.vrm", kLibrary, kTakesModel,
        "fbx/maya_kenney_character_7700_binary.fbx", "test.vrma", "walk.bvh", "131_03.bvh"}) {
    models.push_back(AssetPath(file));
  }
  return models;
}

ImportedRig ImportPair(const std::string& model, const SourceClip& source) {
  ImportOptions options = {.clips = {{source.clip}}, .face_z = true};
  if (model != AssetPath(source.file)) options.clip_files = {AssetPath(source.file)};
  // A model may have a walk of its own, and the take is then "walk_2".
  if (source.file == kTakes) options.clips.reset();
  ImportedRig imported = ReadRig(model, options).value();
  v1::Clip borrowed;
  for (const v1::Clip& clip : imported.rig.clips()) {
    if (clip.name().starts_with(source.clip)) borrowed = clip;
  }
  borrowed.set_name(source.clip);
  imported.rig.clear_clips();
  *imported.rig.add_clips() = borrowed;
  imported.rig.clear_skins();
  return imported;
}

Motion PlaySource(const SourceClip& source) {
  if (IsCapture(source)) {
    // A clip's first tick ends on its second frame.
    return ReadCapture(source.clip.substr(source.clip.find('_') + 1)).Trimmed(0.1 + 1 / kHz, 0.1);
  }
  v1::Rig rig = ImportPair(AssetPath(source.file), source).rig;
  if (source.file == kTakes) {
    const v1::Rig standing = ReadRig(AssetPath(kTakesModel)).value().rig;
    for (v1::Bone& bone : *rig.mutable_bones()) {
      const auto twin = std::ranges::find(standing.bones(), bone.name(), &v1::Bone::name);
      if (twin != standing.bones().end()) *bone.mutable_rest() = twin->rest();
    }
  }
  return PlayCopy(rig, source);
}

Motion PlayCopy(const v1::Rig& rig, const SourceClip& source) {
  const double seconds = rig.clips(0).seconds();
  if (IsCapture(source)) {
    return Play(rig, {.seconds = seconds, .hz = kHz, .state = source.clip}).Trimmed(0.1, 0.1);
  }
  return Travelling(Play(rig, {.seconds = seconds - 1 / kHz, .hz = kHz, .state = source.clip}));
}

Motion FacingAs(const Motion& motion, const Motion& other) {
  double sine = 0;
  double cosine = 0;
  for (size_t i = 0; i < motion.poses.size(); ++i) {
    const auto across = [&](const Motion& of) {
      const Vector3d line = of.poses.at(i).At("leftUpperLeg") - of.poses[i].At("rightUpperLeg");
      return Vector3d(line.x(), 0, line.z()).normalized();
    };
    sine += across(motion).cross(across(other)).y();
    cosine += across(motion).dot(across(other));
  }
  const double radians = std::atan2(sine, cosine);
  return Moved(motion, [&](size_t /*i*/) { return Eigen::AngleAxisd(radians, Vector3d::UnitY()); });
}

LimbError MeasureLimbError(const Motion& source, const Motion& copy) {
  const Motion turned = FacingAs(source, copy);
  LimbError error;
  for (const Side side : kSides) {
    for (const auto& [from, to] : {std::pair("UpperArm", "LowerArm"),
                                   {"LowerArm", "Hand"},
                                   {"UpperLeg", "LowerLeg"},
                                   {"LowerLeg", "Foot"}}) {
      double radians = 0;
      for (size_t i = 0; i < copy.poses.size(); ++i) {
        const Vector3d a =
            turned.poses.at(i).At(RoleOf(side, to)) - turned.poses[i].At(RoleOf(side, from));
        const Vector3d b =
            copy.poses[i].At(RoleOf(side, to)) - copy.poses[i].At(RoleOf(side, from));
        radians += std::atan2(a.cross(b).norm(), a.dot(b));
      }
      const double degrees =
          radians / static_cast<double>(copy.poses.size()) * 180 / std::numbers::pi;
      error.mean += degrees / 8;
      error.worst = std::max(error.worst, degrees);
    }
  }
  return error;
}

std::vector<std::string> NewFaults(const Measures& source, const Measures& copy, Measures limits) {
  constexpr double kAny = std::numeric_limits<double>::infinity();
  const Measures worse = WorseOf(source, limits);
  for (const auto& [name, value, more_is_better] : kNamedMeasures) {
    if (worse.*value != limits.*value) limits.*value = more_is_better ? -kAny : kAny;
  }
  return Faults(copy, limits);
}

}  // namespace sinew::test
