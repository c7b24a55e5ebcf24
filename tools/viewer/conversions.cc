#include "tools/viewer/conversions.h"

#include <cstdlib>
#include <filesystem>
#include <utility>
#include <variant>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "sinew/engine/scenario.h"
#include "sinew/importers/level.h"
#include "tools/exporter/glb_export.h"
#include "tools/importers/document.h"

namespace sinew::viewer {
namespace {

// Runs `read` on a copy of `file`, alone in a folder, since importers look beside a file too.
template <typename Read>
auto ReadCopyOf(const File& file, const Read& read) -> decltype(read(file)) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  std::string folder = fs::temp_directory_path(ignored) / "sinew-view-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::UnavailableError("file-access: no temporary folder can be made; set TMPDIR");
  }
  const absl::Cleanup remove_folder = [&] { fs::remove_all(folder, ignored); };
  const File copy = {fs::path(folder) / fs::path(file.name).filename(), file.bytes};
  const absl::Status written = WriteFile(copy.name, copy.bytes);
  auto result = written.ok() ? read(copy) : written;
  if (result.ok()) return result;
  return absl::Status(result.status().code(),
                      absl::StrReplaceAll(result.status().message(), {{folder + "/", ""}}));
}

}  // namespace

absl::StatusOr<v1::Rig> ClipsFor(v1::Rig rig, const File& clip_file) {
  rig.clear_clips();
  return ReadCopyOf(clip_file, [&](const File& copy) -> absl::StatusOr<v1::Rig> {
    absl::StatusOr<Document> document = ParseDocument({"rig.pb", rig.SerializeAsString()},
                                                      Assume::kRig, {.clip_files = {copy.name}});
    if (!document.ok()) return document.status();
    auto* imported = std::get_if<ImportedRig>(&*document);
    if (imported == nullptr) return absl::InvalidArgumentError("missing: the rig has no bones");
    v1::Rig clips;
    clips.mutable_clips()->Swap(imported->rig.mutable_clips());
    return clips;
  });
}

absl::StatusOr<v1::Ground> GroundOf(const File& level) {
  return ReadCopyOf(level, [](const File& copy) -> absl::StatusOr<v1::Ground> {
    absl::StatusOr<ImportedLevel> imported = ImportLevel(copy);
    if (!imported.ok()) return imported.status();
    return std::move(imported->ground);
  });
}

absl::StatusOr<std::string> TakeOf(const v1::Scenario& scenario, const Registry& types,
                                   const std::map<std::string, std::string>& models) {
  if (CountTicks(scenario) > kMostJointPoses) {
    return absl::ResourceExhaustedError(
        absl::StrCat("limit-exceeded: a take has at most ", kMostJointPoses, " ticks; play fewer"));
  }
  const auto scene = StartScene(scenario, {.types = &types});
  if (!scene.ok()) return scene.status();
  TakeRecorder recorder({});
  absl::Status played = ForEachTick(scenario, [&](const v1::Tick& tick) {
    const absl::StatusOr<const v1::Frame*> frame = (*scene)->Step(tick);
    return frame.ok() ? recorder.Add(**scene, tick) : frame.status();
  });
  if (!played.ok()) return played;
  const absl::StatusOr<Take> take = std::move(recorder).Finish();
  if (!take.ok()) return take.status();
  ProblemList warnings;
  return ToGlb(*take, {.name = "take", .models = models}, warnings);
}

}  // namespace sinew::viewer
