// Gives every reader the same bytes. Each must refuse them by cause, or make something sound.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <set>
#include <string>

#include "sinew/importers/level.h"
#include "tools/importers/bvh/bvh.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/document.h"

namespace sinew {
namespace {

void Require(bool holds, const char* rule) {
  if (holds) return;
  std::cerr << "broken: " << rule << '\n';
  std::abort();
}

bool Accepted(const absl::Status& status) {
  if (status.ok()) return true;
  for (const v1::Problem& problem : ProblemsOf(status)) {
    Require(!problem.code().empty() && !problem.message().empty(), "a refusal has a cause");
  }
  Require(status.message().find('\x1B') == std::string::npos, "a file's text stays text");
  return false;
}

void CheckMotion(const v1::Rig& rig, const std::set<std::string>& bones) {
  std::set<std::string> clips;
  for (const v1::Clip& clip : rig.clips()) {
    Require(!clip.name().empty() && clips.insert(clip.name()).second, "clips' names are unique");
    std::set<std::string> unmoved = bones;
    for (const v1::Clip::Track& track : clip.tracks()) {
      Require(unmoved.erase(track.bone()) == 1, "each track has a bone of its own");
      Require(!track.has_translation() || AreValidKeys(track.translation(), 3), "slides are sound");
      Require(!track.has_rotation() || AreValidKeys(track.rotation(), 4), "turns are sound");
      Require(!track.has_scale() || AreValidKeys(track.scale(), 3), "scales are sound");
    }
  }
  for (const v1::Skin& skin : rig.skins()) {
    Require(skin.inverse_bind_matrices_size() == 16 * skin.bones_size(), "joints have matrices");
    for (const std::string& bone : skin.bones()) Require(bones.contains(bone), "joints are bones");
  }
}

void FuzzDocument(const File& file) {
  const absl::StatusOr<Document> document = ParseDocument(
      file, Assume::kRig,
      {.in_place = file.bytes.size() % 2 == 0, .max_keys = 10'000, .max_triangles = 10'000});
  const auto* imported =
      Accepted(document.status()) ? std::get_if<ImportedRig>(&*document) : nullptr;
  if (imported == nullptr || imported->source == RigSource::kRig) return;
  std::set<std::string> names;
  for (const v1::Bone& bone : imported->rig.bones()) {
    Require(!bone.name().empty() && names.insert(bone.name()).second, "names are unique");
  }
  for (const v1::Bone& bone : imported->rig.bones()) {
    Require(bone.parent().empty() || names.contains(bone.parent()), "parents exist");
  }
  CheckMotion(imported->rig, names);
  for (const auto& [role, bone] : imported->rig.roles()) {
    Require(names.erase(bone) == 1, "each role has a bone of its own");
  }
}

void FuzzMotion(const File& file) {
  const absl::StatusOr<BvhMotion> motion = ReadBvhMotion(file);
  if (!Accepted(motion.status())) return;
  for (const BvhFrame& frame : motion->frames) {
    for (const float x : frame.pose.rotations()) Require(std::isfinite(x), "turns are finite");
  }
}

void FuzzLevel(const File& file) {
  const absl::StatusOr<ImportedLevel> level =
      ImportLevel(file, 1, {.triangles = 1000, .vertices = 1000, .unpacked_bytes = 100'000});
  if (!Accepted(level.status())) return;
  const v1::Ground::Mesh& mesh = level->ground.meshes(0);
  for (const float x : mesh.vertices()) Require(std::isfinite(x), "vertices are finite");
  for (const int64_t corner : mesh.triangles()) {
    Require(corner < mesh.vertices_size() / 3, "corners are vertices");
  }
}

}  // namespace
}  // namespace sinew

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // With no extension the contents pick the reader, and with no folder no buffer is found.
  const sinew::File file{.name = "no such folder/input",
                         .bytes = std::string(reinterpret_cast<const char*>(data), size)};
  sinew::FuzzDocument(file);
  sinew::FuzzMotion(file);
  sinew::FuzzLevel(file);
  return 0;
}
