#include "tools/importers/units.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_format.h"
#include "tools/importers/rest_skeleton.h"

namespace sinew {
namespace {

void ScaleVector(double scale, v1::Vec3& v) { v = MessageOf(scale * VectorOf(v)); }

void ScaleKeys(double scale, v1::Clip::Keys& keys) {
  for (float& x : *keys.mutable_values()) x = static_cast<float>(scale * x);
}

void ScaleBindMatrices(double scale, v1::Skin& skin) {
  auto& numbers = *skin.mutable_inverse_bind_matrices();
  for (int last_column = 12; last_column + 4 <= numbers.size(); last_column += 16) {
    for (int i = last_column; i < last_column + 3; ++i)
      numbers[i] = static_cast<float>(scale * numbers[i]);
  }
}

// A slide's position is a length, and a hinge's is not.
void ScaleJoints(double scale, v1::Rig& rig) {
  const auto bone_of = [&](const std::string& name) {
    const auto is_bone = [&](const v1::Bone& bone) { return bone.name() == name; };
    const auto role = rig.roles().find(name);
    return role == rig.roles().end() || std::ranges::any_of(rig.bones(), is_bone) ? name
                                                                                  : role->second;
  };
  std::set<std::string> sliding;
  for (const v1::Joint& joint : rig.joints()) {
    if (joint.has_slide()) sliding.insert(bone_of(joint.bone()));
  }
  const auto scaled = [&](float length) { return static_cast<float>(scale * length); };
  for (v1::Joint& joint : *rig.mutable_joints()) {
    const double own = joint.has_slide() ? scale : 1;
    if (joint.has_mimic()) {
      v1::Joint::Mimic& mimic = *joint.mutable_mimic();
      const double leaders = sliding.contains(bone_of(mimic.leader())) ? scale : 1;
      mimic.set_offset(own * mimic.offset());
      if (own != leaders)
        mimic.set_multiplier((mimic.has_multiplier() ? mimic.multiplier() : 1) * own / leaders);
    }
    if (!joint.has_slide()) continue;
    v1::Joint::Slide& slide = *joint.mutable_slide();
    if (slide.has_min()) slide.set_min(scaled(slide.min()));
    if (slide.has_max()) slide.set_max(scaled(slide.max()));
    if (joint.has_max_speed()) joint.set_max_speed(scaled(joint.max_speed()));
  }
}

}  // namespace

bool HasIkSettings(const v1::Rig& rig) {
  return !rig.sets().empty() || !rig.slots().empty() || rig.has_aimer() || rig.has_guard() ||
         rig.has_hitboxes();
}

absl::Status CheckImportScale(double scale, const std::string& file) {
  if (scale >= 1e-9 && scale <= 1e9) return absl::OkStatus();
  return Refusal(code::kOutOfRange, PlaceInFile(file, 0, "scale"),
                 absl::StrFormat("%g is not from 1e-9 to 1e9; centimetres take 0.01", scale));
}

void ScaleClip(double scale, v1::Clip& clip) {
  for (v1::Clip::Track& track : *clip.mutable_tracks()) {
    if (track.has_translation()) ScaleKeys(scale, *track.mutable_translation());
  }
  if (clip.has_travel()) ScaleKeys(scale, *clip.mutable_travel());
}

void ScaleHitbox(double scale, v1::Hitbox& hitbox) {
  if (hitbox.has_capsule()) {
    v1::Hitbox::Capsule& capsule = *hitbox.mutable_capsule();
    ScaleVector(scale, *capsule.mutable_start());
    ScaleVector(scale, *capsule.mutable_end());
    capsule.set_radius(scale * capsule.radius());
  } else if (hitbox.has_sphere()) {
    ScaleVector(scale, *hitbox.mutable_sphere()->mutable_centre());
    hitbox.mutable_sphere()->set_radius(scale * hitbox.sphere().radius());
  } else if (hitbox.has_box()) {
    ScaleVector(scale, *hitbox.mutable_box()->mutable_centre());
    ScaleVector(scale, *hitbox.mutable_box()->mutable_half_size());
  }
}

absl::Status ScaleRig(double scale, ImportedRig& imported) {
  if (scale == 1) return absl::OkStatus();
  if (absl::Status status = CheckImportScale(scale, imported.file); !status.ok()) return status;
  v1::Rig& rig = imported.rig;
  if (HasIkSettings(rig)) {
    return Refusal(code::kConflict, PlaceInFile(imported.file, 0, "scale"),
                   "its sets, slots, aimer, guard or hitboxes may hold lengths too; scale the "
                   "model that it came "
                   "from, or set the scene's metres_per_unit");
  }
  for (v1::Bone& bone : *rig.mutable_bones()) {
    if (bone.rest().has_translation())
      ScaleVector(scale, *bone.mutable_rest()->mutable_translation());
  }
  for (v1::Socket& socket : *rig.mutable_sockets()) {
    if (socket.offset().has_translation())
      ScaleVector(scale, *socket.mutable_offset()->mutable_translation());
    if (socket.has_front()) ScaleVector(scale, *socket.mutable_front());
    if (socket.has_rear()) ScaleVector(scale, *socket.mutable_rear());
  }
  ScaleJoints(scale, rig);
  for (v1::Clip& clip : *rig.mutable_clips()) ScaleClip(scale, clip);
  for (v1::Skin& skin : *rig.mutable_skins()) ScaleBindMatrices(scale, skin);
  for (v1::Hitbox& hitbox : *rig.mutable_mesh_hitboxes()) ScaleHitbox(scale, hitbox);
  return absl::OkStatus();
}

void CheckUnits(const ImportOptions& options, ImportedRig& imported) {
  if (imported.source == RigSource::kRig || imported.source == RigSource::kRobot) return;
  const double extent = RestSkeleton(imported.rig).extent();
  const double metres = extent * options.metres_per_unit;
  const bool human = !imported.rig.roles().empty();
  if (!std::isfinite(metres) || (human ? metres > 0.1 && metres < 10 : metres < 50)) return;
  constexpr double kPersonMetres = 1.7;
  const std::string mend = human ? absl::StrFormat("a scale of %.3g makes it a person's size",
                                                   options.scale * kPersonMetres / metres)
                                 : "a scale of 0.01 suits centimetres";
  imported.warnings.push_back(WarningAt(
      code::kNotMetres, PlaceInFile(imported.file),
      absl::StrFormat("its bones span %.3g m, so its unit seems wrong; %s (give --scale, or the "
                      "import's `scale`), or set the scene's metres_per_unit",
                      metres, mend)));
}

}  // namespace sinew
