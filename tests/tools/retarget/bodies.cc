#include "tests/tools/retarget/bodies.h"

#include <algorithm>

#include "sinew/importers/mannequin.h"
#include "tests/support/oracle.h"
#include "tests/support/random_geometry.h"
#include "tests/support/workspace.h"

namespace sinew::test {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;

v1::Transform& RestOf(v1::Rig& rig, const std::string& bone) {
  return *std::ranges::find(*rig.mutable_bones(), bone, &v1::Bone::name)->mutable_rest();
}

// Changes a bone's translation and rotation, at rest and in every key.
template <typename Move, typename Turn>
void ChangeBone(v1::Rig& rig, const std::string& bone, const Move& move, const Turn& turn) {
  v1::Transform& rest = RestOf(rig, bone);
  *rest.mutable_translation() = ToMessage(Vector3d(move(ToEigen(rest.translation()))));
  *rest.mutable_rotation() = ToMessage(Quaterniond(turn(ToEigen(rest.rotation()))));
  for (v1::Clip& clip : *rig.mutable_clips()) {
    for (v1::Clip::Track& track : *clip.mutable_tracks()) {
      if (track.bone() != bone) continue;
      for (int i = 0; i < track.translation().values_size(); i += 3) {
        Eigen::Map<Eigen::Vector3f> key(&(*track.mutable_translation()->mutable_values())[i]);
        key = Vector3d(move(key.cast<double>())).cast<float>();
      }
      for (int i = 0; i < track.rotation().values_size(); i += 4) {
        Eigen::Map<Eigen::Quaternionf> key(&(*track.mutable_rotation()->mutable_values())[i]);
        key = Quaterniond(turn(key.cast<double>())).cast<float>();
      }
    }
  }
}

}  // namespace

v1::Rig Doll(const std::string& clip) {
  v1::Rig rig = WithClips(Mannequin(), {clip});
  rig.clear_sockets();
  for (v1::Clip& kept : *rig.mutable_clips()) kept.set_name("borrowed");
  return rig;
}

v1::Rig WithFingers(v1::Rig rig) {
  double ahead = 0.03;
  for (const std::string finger : {"leftIndex", "leftMiddle", "leftLittle"}) {
    std::string parent = "leftHand";
    for (const char* part : {"Proximal", "Intermediate", "Distal"}) {
      v1::Bone& bone = *rig.add_bones();
      bone.set_name(finger + part);
      bone.set_parent(parent);
      *bone.mutable_rest()->mutable_translation() =
          ToMessage(parent == "leftHand" ? Vector3d(0.09, 0, ahead) : Vector3d(0.03, 0, 0));
      parent = (*rig.mutable_roles())[bone.name()] = bone.name();
    }
    ahead -= 0.03;
  }
  return rig;
}

v1::Rig Renamed(v1::Rig rig, const std::string& prefix) {
  for (v1::Bone& bone : *rig.mutable_bones()) {
    bone.set_name(prefix + bone.name());
    if (!bone.parent().empty()) bone.set_parent(prefix + bone.parent());
  }
  for (auto& [role, bone] : *rig.mutable_roles()) bone.insert(0, prefix);
  for (v1::Clip& clip : *rig.mutable_clips()) {
    for (v1::Clip::Track& track : *clip.mutable_tracks()) track.set_bone(prefix + track.bone());
  }
  return rig;
}

v1::Rig WithAxes(v1::Rig rig, const std::map<std::string, Quaterniond>& turns) {
  const auto turn_of = [&](const std::string& bone) {
    return turns.contains(bone) ? turns.at(bone) : Quaterniond::Identity();
  };
  for (const v1::Bone& bone : rig.bones()) {
    const Quaterniond back = turn_of(bone.parent()).inverse();
    ChangeBone(
        rig, bone.name(), [&](const Vector3d& v) { return back * v; },
        [&](const Quaterniond& q) { return back * q * turn_of(bone.name()); });
  }
  return rig;
}

v1::Rig InSpace(v1::Rig rig, double unit, const Quaterniond& turn) {
  for (const v1::Bone& bone : rig.bones()) {
    const Quaterniond own = bone.parent().empty() ? turn : Quaterniond::Identity();
    ChangeBone(
        rig, bone.name(), [&](const Vector3d& v) { return own * (unit * v); },
        [&](const Quaterniond& q) { return own * q; });
  }
  *rig.mutable_forward() = ToMessage(Vector3d(turn * Vector3d::UnitZ()));
  *rig.mutable_up() = ToMessage(Vector3d(turn * Vector3d::UnitY()));
  return rig;
}

v1::Rig Scrambled(const v1::Rig& rig, std::mt19937& random) {
  std::map<std::string, Quaterniond> turns;
  for (const v1::Bone& bone : rig.bones()) turns[bone.name()] = RandomRotation(random);
  const double unit = std::uniform_real_distribution(0.5, 100.0)(random);
  v1::Rig scrambled = InSpace(WithAxes(rig, turns), unit, RandomRotation(random));
  std::shuffle(scrambled.mutable_bones()->begin(), scrambled.mutable_bones()->end(), random);
  return Renamed(scrambled, std::to_string(random()));
}

v1::Rig InAPose(v1::Rig rig) {
  for (const Side side : kSides) {
    const Eigen::AngleAxisd down(side == Side::kLeft ? -0.8 : 0.8, Vector3d::UnitZ());
    *RestOf(rig, RoleOf(side, "UpperArm")).mutable_rotation() = ToMessage(Quaterniond(down));
  }
  return rig;
}

v1::Rig RestingAs(v1::Rig rig, const WorldPose& pose) {
  for (v1::Bone& bone : *rig.mutable_bones()) {
    *bone.mutable_rest()->mutable_translation() = ToMessage(pose.Local(bone.name()).translation);
    *bone.mutable_rest()->mutable_rotation() = ToMessage(pose.Local(bone.name()).rotation);
  }
  return rig;
}

v1::Rig Stretched(v1::Rig rig, const std::map<std::string, double>& factors) {
  const double toes = Oracle(rig).Position("leftToes").y();
  for (v1::Bone& bone : *rig.mutable_bones()) {
    for (const auto& [part, factor] : factors) {
      if (!bone.name().ends_with(part)) continue;
      *bone.mutable_rest()->mutable_translation() =
          ToMessage(Vector3d(factor * ToEigen(bone.rest().translation())));
    }
  }
  const double sunk = toes - Oracle(rig).Position("leftToes").y();
  v1::Vec3& hips = *RestOf(rig, "hips").mutable_translation();
  hips.set_y(hips.y() + sunk);
  return rig;
}

absl::StatusOr<ImportedRig> Borrow(const v1::Rig& model, const v1::Rig& clips,
                                   ImportOptions options) {
  const Workspace folder;
  options.clip_files = {folder.Write("clips.pb", clips.SerializeAsString())};
  return ReadRig(folder.Write("model.pb", model.SerializeAsString()), options);
}

Motion PlayBorrowed(const v1::Rig& rig, double speed) {
  const auto body = JudgedBody::Of(rig);
  return Play(rig, {.seconds = rig.clips(0).seconds(), .hz = 30, .state = "borrowed"},
              [&](double seconds, size_t /*index*/, v1::SessionUpdate& update) {
                *update.mutable_root() = body->Root({0, 0, speed * body->size * seconds});
              });
}

}  // namespace sinew::test
