#include "tools/importers/facing.h"

#include <set>
#include <string>

#include "tools/importers/clips/sampling.h"
#include "tools/importers/rest_skeleton.h"
#include "tools/importers/retarget/rotations.h"
#include "tools/importers/units.h"

namespace sinew {
namespace {

void TurnVector(const Eigen::Quaterniond& turn, v1::Vec3& v) { v = MessageOf(turn * VectorOf(v)); }

void TurnTransform(const Eigen::Quaterniond& turn, v1::Transform& transform) {
  if (transform.has_translation()) TurnVector(turn, *transform.mutable_translation());
  *transform.mutable_rotation() = MessageOf(turn * RotationOf(transform.rotation()));
}

// A product is linear, so it serves a spline's slopes too.
void TurnRotationKeys(const Eigen::Quaterniond& turn, v1::Clip::Keys& keys) {
  for (int i = 0; i + 4 <= keys.values_size(); i += 4) {
    Eigen::Map<Eigen::Quaternionf> value(&(*keys.mutable_values())[i]);
    value.coeffs() = (turn * value.cast<double>()).coeffs().cast<float>().array() + 0;
  }
}

void TurnClip(const Eigen::Quaterniond& turn, const std::set<std::string>& tops, v1::Clip& clip) {
  for (v1::Clip::Track& track : *clip.mutable_tracks()) {
    if (!tops.contains(track.bone())) continue;
    if (track.has_translation()) TransformKeys(turn.matrix(), *track.mutable_translation());
    if (track.has_rotation()) TurnRotationKeys(turn, *track.mutable_rotation());
  }
  if (clip.has_travel()) TransformKeys(turn.matrix(), *clip.mutable_travel());
}

}  // namespace

absl::Status TurnToFaceZ(ImportedRig& imported) {
  v1::Rig& rig = imported.rig;
  const Eigen::Quaterniond turn =
      retarget::Align(UpOf(rig), ForwardOf(rig), retarget::kUp, retarget::kAhead);
  if (turn.vec().isZero()) return absl::OkStatus();
  if (HasIkSettings(rig)) {
    return Refusal(code::kConflict, PlaceInFile(imported.file, 0, "face_z"),
                   "its sets, slots, aimer, guard or hitboxes may hold directions too; turn the "
                   "model that it came from");
  }
  std::set<std::string> tops;
  for (v1::Bone& bone : *rig.mutable_bones()) {
    if (!bone.parent().empty()) continue;
    tops.insert(bone.name());
    TurnTransform(turn, *bone.mutable_rest());
  }
  for (v1::Socket& socket : *rig.mutable_sockets()) {
    if (!socket.bone().empty()) continue;
    if (socket.has_rear()) TurnVector(turn, *socket.mutable_rear());
    if (socket.has_front()) {
      TurnVector(turn, *socket.mutable_front());
    } else {
      TurnTransform(turn, *socket.mutable_offset());
    }
  }
  for (v1::Clip& clip : *rig.mutable_clips()) TurnClip(turn, tops, clip);
  *rig.mutable_forward() = MessageOf(retarget::kAhead);
  *rig.mutable_up() = MessageOf(retarget::kUp);
  imported.notes.emplace_back("turned to forward +Z, up +Y");
  return absl::OkStatus();
}

}  // namespace sinew
