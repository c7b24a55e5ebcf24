#include "tools/importers/clips/clip_files.h"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "solvers/base/names.h"
#include "solvers/format/quote.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/clips/reparent.h"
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
  if (source.rig.clips().empty()) return absl::OkStatus();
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

}  // namespace

absl::Status MoveClips(ImportedRig source, double scale, ClipChoice& choice,
                       ImportedRig& imported) {
  if (absl::Status status = MatchParents(imported.rig, choice, source); !status.ok()) return status;

  const std::map<std::string, std::string> known = ParentsByBone(imported.rig);
  std::set<std::string> unknown;
  bool any_known = false;
  for (v1::Clip& clip : *source.rig.mutable_clips()) {
    clip.set_seconds(ClipSeconds(clip));
    google::protobuf::RepeatedPtrField<v1::Clip::Track> tracks;
    tracks.Swap(clip.mutable_tracks());
    for (v1::Clip::Track& track : tracks) {
      if (known.contains(track.bone())) {
        *clip.add_tracks() = std::move(track);
        any_known = true;
      } else {
        unknown.insert(track.bone());
      }
    }
    ScaleClip(scale, clip);
    *imported.rig.add_clips() = std::move(clip);
  }
  imported.warnings.insert(imported.warnings.end(), source.warnings.begin(), source.warnings.end());
  if (unknown.empty()) return absl::OkStatus();

  const std::string& example = *unknown.begin();
  if (any_known) {
    imported.warnings.push_back(
        WarningAt(code::kLeftOut, PlaceInFile(source.file),
                  absl::StrFormat("the rig lacks %d of the bones that it moves, such as %s, so "
                                  "their tracks are left out",
                                  unknown.size(), Quoted(example))));
    return absl::OkStatus();
  }
  std::vector<std::string> names;
  for (const v1::Bone& bone : imported.rig.bones()) names.push_back(bone.name());
  return Refusal(code::kUnknownBone, PlaceInFile(source.file),
                 absl::StrFormat("the rig has none of the bones that it moves, so export it from "
                                 "the same skeleton; in place of %s, %s",
                                 Quoted(example), MendForUnknown(example, names)));
}

}  // namespace sinew
