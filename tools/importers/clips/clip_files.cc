#include "tools/importers/clips/clip_files.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/base/names.h"
#include "solvers/format/quote.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/clips/reparent.h"
#include "tools/importers/clips/sampling.h"
#include "tools/importers/clips/skeleton_match.h"
#include "tools/importers/progress.h"
#include "tools/importers/rest_skeleton.h"
#include "tools/importers/retarget/retarget.h"
#include "tools/importers/roles/humanoid.h"
#include "tools/importers/roles/roles.h"
#include "tools/importers/units.h"

namespace sinew {
namespace {

constexpr size_t kMostReparented = 256;

std::map<std::string, std::string> ParentsByBone(const v1::Rig& rig) {
  std::map<std::string, std::string> parents;
  for (const v1::Bone& bone : rig.bones()) parents.emplace(bone.name(), bone.parent());
  return parents;
}

absl::Status MatchParents(const v1::Rig& rig, ClipChoice& choice, ImportedRig& source) {
  const std::map<std::string, std::string> parents = ParentsByBone(source.rig);
  size_t reparented = 0;
  for (const v1::Bone& bone : rig.bones()) {
    const auto own = parents.find(bone.name());
    if (own == parents.end() || own->second == bone.parent() || !parents.contains(bone.parent())) {
      continue;
    }
    if (++reparented > kMostReparented) {
      return Refusal(code::kLimitExceeded, PlaceInFile(source.file),
                     absl::StrFormat("over %d of its bones, such as %s, have other parents in the "
                                     "rig; export it from the same skeleton",
                                     kMostReparented, Quoted(bone.name())));
    }
    if (absl::Status status = Reparent(bone.name(), bone.parent(), choice, source); !status.ok()) {
      return status;
    }
  }
  return absl::OkStatus();
}

std::set<std::string> MovedBones(const v1::Rig& rig) {
  std::set<std::string> moved;
  for (const v1::Clip& clip : rig.clips()) {
    for (const v1::Clip::Track& track : clip.tracks()) moved.insert(track.bone());
  }
  return moved;
}

// An event's bone becomes the rig's that has the same role or name. If there is none, the event
// stays, without a bone.
void MoveEvents(const v1::Rig& from, const v1::Rig& to, v1::Clip& clip) {
  for (v1::Clip::Event& event : *clip.mutable_events()) {
    const std::string name = event.bone();
    const bool is_known = to.roles().contains(name) ||
                          std::ranges::count(to.bones(), name, &v1::Bone::name) > 0 ||
                          std::ranges::count(to.sockets(), name, &v1::Socket::name) > 0;
    if (!is_known) event.clear_bone();
    for (const auto& [role, bone] : from.roles()) {
      if (bone == name && to.roles().contains(role)) event.set_bone(to.roles().at(role));
    }
  }
}

// Leaves out the tracks of bones that the rig lacks.
absl::Status MoveByNames(ImportedRig& source, double scale, ClipChoice& choice,
                         ImportedRig& imported) {
  if (absl::Status status = MatchParents(imported.rig, choice, source); !status.ok()) return status;
  const std::map<std::string, std::string> known = ParentsByBone(imported.rig);
  std::set<std::string> unknown;
  for (v1::Clip& clip : *source.rig.mutable_clips()) {
    clip.set_seconds(ClipSeconds(clip));
    google::protobuf::RepeatedPtrField<v1::Clip::Track> tracks;
    tracks.Swap(clip.mutable_tracks());
    for (v1::Clip::Track& track : tracks) {
      if (known.contains(track.bone())) {
        *clip.add_tracks() = std::move(track);
      } else {
        unknown.insert(track.bone());
      }
    }
    ScaleClip(scale, clip);
    MoveEvents({}, imported.rig, clip);
    *imported.rig.add_clips() = std::move(clip);
  }
  if (!unknown.empty()) {
    imported.warnings.push_back(
        WarningAt(code::kLeftOut, PlaceInFile(source.file),
                  absl::StrFormat("the rig lacks %d of the bones that it moves, such as %s, so "
                                  "their tracks are left out",
                                  unknown.size(), Quoted(*unknown.begin()))));
  }
  return absl::OkStatus();
}

// A bone with no track stays at rest, so it needs a key where the rig's rest pose is another.
void HoldRestPose(const v1::Rig& rig, v1::Rig& source) {
  std::set<std::string> body = {rig.roles().at("hips")};
  const v1::Rig sorted = retarget::SortedBones(rig);
  for (const v1::Bone& bone : sorted.bones()) {
    if (body.contains(bone.parent())) body.insert(bone.name());
    const auto own = std::ranges::find(source.bones(), bone.name(), &v1::Bone::name);
    if (!body.contains(bone.name()) || own == source.bones().end() ||
        own->parent() != bone.parent()) {
      continue;
    }
    const Eigen::Quaterniond rotation = RotationOf(own->rest().rotation());
    if (std::abs(rotation.dot(RotationOf(bone.rest().rotation()))) > 1 - 1e-6) continue;
    for (v1::Clip& clip : *source.mutable_clips()) {
      const auto found =
          std::ranges::find(*clip.mutable_tracks(), bone.name(), &v1::Clip::Track::bone);
      v1::Clip::Track& track = found != clip.mutable_tracks()->end() ? *found : *clip.add_tracks();
      track.set_bone(bone.name());
      if (!track.has_rotation()) AddKey(0, rotation, *track.mutable_rotation());
    }
  }
}

// Moves each translation key so that, once multiplied by `scale`, it starts from the rig's own
// rest.
void FitTranslations(const v1::Rig& rig, double scale, v1::Rig& source) {
  for (v1::Clip& clip : *source.mutable_clips()) {
    for (v1::Clip::Track& track : *clip.mutable_tracks()) {
      const auto own = std::ranges::find(source.bones(), track.bone(), &v1::Bone::name);
      const auto twin = std::ranges::find(rig.bones(), track.bone(), &v1::Bone::name);
      if (!track.has_translation() || own == source.bones().end() || twin == rig.bones().end() ||
          own->parent() != twin->parent()) {
        continue;
      }
      ShiftKeys(VectorOf(twin->rest().translation()) / scale - VectorOf(own->rest().translation()),
                *track.mutable_translation());
    }
  }
}

bool SharesLimbNames(const v1::Rig& source, const v1::Rig& rig) {
  const std::map<std::string, std::string> bones = ParentsByBone(source);
  return std::ranges::all_of(
      std::array{"leftFoot", "rightFoot", "leftHand", "rightHand"}, [&](const char* role) {
        return rig.roles().contains(role) && bones.contains(rig.roles().at(role));
      });
}

// Gives a further file its roles and axes, as it would get them alone. A file whose rest pose is
// too far from standing for that may still be the rig's own skeleton.
absl::Status FindSourceRoles(const v1::Rig& rig, double scale, ClipChoice& choice,
                             ImportedRig& source) {
  ImportedRig bare = {
      .file = source.file, .rig = retarget::SortedBones(source.rig), .source = RigSource::kModel};
  *bare.rig.mutable_roles() = source.rig.roles();
  if (source.source == RigSource::kRobot) return absl::OkStatus();
  if (absl::Status status = AssignRoles({}, choice, bare); !status.ok()) return status;
  *source.rig.mutable_roles() = bare.rig.roles();
  if (bare.rig.has_forward() && !source.rig.has_forward() && !source.rig.has_up()) {
    *source.rig.mutable_forward() = bare.rig.forward();
    *source.rig.mutable_up() = bare.rig.up();
  }
  if (source.rig.roles().empty() && SharesLimbNames(source.rig, rig) &&
      HasSameBody(source.rig, scale, rig)) {
    *source.rig.mutable_roles() = rig.roles();
  }
  // A foot that hung loose is now under its shin.
  for (const v1::Bone& bone : bare.rig.bones()) {
    if (std::ranges::find(source.rig.bones(), bone.name(), &v1::Bone::name)->parent() ==
        bone.parent())
      continue;
    if (absl::Status status = Reparent(bone.name(), bone.parent(), choice, source); !status.ok()) {
      return status;
    }
  }
  for (const v1::Problem& doubt : bare.warnings) {
    if (doubt.code() == code::kRolesUnsure.name) source.notes.push_back(doubt.message());
  }
  return absl::OkStatus();
}

absl::Status RetargetClips(const retarget::Character& from, const retarget::Character& to,
                           const ImportedRig& source, ClipChoice& choice, ImportedRig& imported) {
  for (const v1::Clip& clip : from.rig.clips()) {
    ImportProgress::Report("retargeting " + Quoted(clip.name()));
    absl::StatusOr<v1::Clip> made = Retarget(clip, from, to, source.file, choice);
    if (!made.ok()) return made.status();
    MoveEvents(from.rig, to.rig, *made);
    *imported.rig.add_clips() = *std::move(made);
  }
  imported.notes.push_back(
      absl::StrCat("retargeted from ", Printable(source.file), ", whose skeleton differs"));
  for (const std::string& doubt : source.notes) {
    imported.warnings.push_back(WarningAt(
        code::kRolesUnsure, PlaceInFile(source.file),
        doubt + " (import this file alone with that option, and take the clips from the result)"));
  }
  return absl::OkStatus();
}

// For skeletons that cannot be retargeted, for the reason `why_not`.
absl::Status MoveBetweenAnimals(ImportedRig& source, double scale, const std::string& why_not,
                                ClipChoice& choice, ImportedRig& imported) {
  std::vector<std::string> names;
  for (const v1::Bone& bone : imported.rig.bones()) names.push_back(bone.name());
  std::set<std::string> unknown = MovedBones(source.rig);
  const size_t moved = unknown.size();
  for (const std::string& name : names) unknown.erase(name);
  const size_t known = moved - unknown.size();
  if (known < unknown.size() && 2 * known <= names.size()) {
    const std::string& example = *unknown.begin();
    return Refusal(
        code::kUnknownBone, PlaceInFile(source.file),
        absl::StrFormat(
            "the rig lacks %d of the %d bones that it moves, and it cannot be "
            "retargeted, since %s; export it from the same skeleton; in place of %s, %s",
            unknown.size(), moved, why_not, Quoted(example), MendForUnknown(example, names)));
  }
  const SharedBones shared = CompareSharedBones(source.rig, scale, imported.rig);
  if (shared.misfit) {
    return Refusal(code::kOtherSkeleton, PlaceInFile(source.file),
                   absl::StrFormat("its bone %s has other axes than the rig's, and it cannot be "
                                   "retargeted, since %s; export it from the same skeleton",
                                   Quoted(*shared.misfit), why_not));
  }
  // A person's names on an animal's bones prove nothing.
  if (!shared.same_lengths && (SharesLimbNames(source.rig, imported.rig) ||
                               !GuessHumanoid(retarget::SortedBones(source.rig)).roles.empty())) {
    return Refusal(code::kOtherSkeleton, PlaceInFile(source.file),
                   absl::StrFormat("its bones have other lengths than the rig's, and it cannot be "
                                   "retargeted, since %s; export it from the same skeleton",
                                   why_not));
  }
  if (!shared.same_lengths) {
    FitTranslations(imported.rig, scale * shared.size, source.rig);
    imported.notes.push_back(
        absl::StrFormat("the rig is %.3g times the size of %s, whose "
                        "translations are fitted to it",
                        shared.size, Printable(source.file)));
  }
  return MoveByNames(source, scale * shared.size, choice, imported);
}

}  // namespace

absl::Status MoveClips(ImportedRig source, double scale, ClipChoice& choice,
                       ImportedRig& imported) {
  imported.warnings.insert(imported.warnings.end(), source.warnings.begin(), source.warnings.end());
  if (source.rig.clips().empty()) return absl::OkStatus();
  source.notes.clear();
  const auto as_animals = [&](const char* who, const absl::Status& lack) {
    const std::string why_not = absl::StrCat(who, " is no humanoid (", lack.message(), ")");
    return MoveBetweenAnimals(source, scale, why_not, choice, imported);
  };
  const absl::StatusOr<retarget::Body> body = retarget::Body::Of(imported.rig);
  if (!body.ok()) return as_animals("the rig", body.status());
  if (absl::Status found = FindSourceRoles(imported.rig, scale, choice, source); !found.ok())
    return found;
  const absl::StatusOr<retarget::Body> source_body = retarget::Body::Of(source.rig);
  if (!source_body.ok()) return as_animals("its skeleton", source_body.status());

  const retarget::Character from = {source.rig, *source_body,
                                    source.source == RigSource::kMotionCapture};
  const retarget::Character to = {imported.rig, *body,
                                  imported.source == RigSource::kMotionCapture};
  if (SharesLimbNames(source.rig, imported.rig) && HasSameBody(source.rig, scale, imported.rig) &&
      HaveSameAxes(from, to)) {
    HoldRestPose(imported.rig, source.rig);
    return MoveByNames(source, scale, choice, imported);
  }
  return RetargetClips(from, to, source, choice, imported);
}

}  // namespace sinew
