#include "sinew/importers/imports.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sinew/engine/limits.h"
#include "solvers/base/names.h"
#include "solvers/format/quote.h"
#include "tools/importers/document.h"
#include "tools/importers/merge.h"

namespace sinew {
namespace {

std::string BesideFile(const std::string& file, const std::string& path) {
  if (IsBuiltInModel(path)) return path;
  const std::string joined = (std::filesystem::path(file).parent_path() / path).string();
  return joined == "-" ? "./-" : joined;
}

ImportOptions OptionsOfImport(const v1::Import& import, const ResolvedScenario& resolved) {
  const v1::Scene& scene = resolved.scenario.scene();
  ImportOptions options{
      .scale = import.has_scale() ? import.scale() : 1,
      .metres_per_unit = scene.has_metres_per_unit() ? scene.metres_per_unit() : 1,
      .in_place = import.in_place(),
      .face_z = import.face_z()};
  if (import.no_clips() || !import.clips().empty()) {
    options.clips.emplace(import.clips().begin(), import.clips().end());
  }
  for (const std::string& path : import.clip_paths()) {
    options.clip_files.push_back(BesideFile(resolved.file, path));
  }
  return options;
}

// Curves or events under a misspelt name would make a clip of their own, in silence.
void WarnOfStrayCurves(const v1::Rig& overlay, const std::string& place, ImportedRig& imported) {
  std::vector<std::string> names;
  for (const v1::Clip& clip : imported.rig.clips()) names.push_back(clip.name());
  for (int i = 0; i < overlay.clips_size(); ++i) {
    const v1::Clip& clip = overlay.clips(i);
    if (!clip.tracks().empty() || std::ranges::count(names, clip.name()) != 0) continue;
    if (const std::string* likeliest = LikeliestName(clip.name(), names)) {
      imported.warnings.push_back(WarningAt(
          code::kUnknownClip, absl::StrCat(place, ".clips[", i, "].name"),
          absl::StrFormat("the import has no clip %s, so this one moves no bone; did you mean %s?",
                          Quoted(clip.name()), Quoted(*likeliest))));
    }
  }
}

// `place` is that of the import itself.
ProblemList AddImport(const v1::Import& import, const std::string& place,
                      ResolvedScenario& resolved) {
  if (import.rig().empty()) {
    return {ErrorAt(code::kMissing, place + ".rig", "give the name that the rig will have")};
  }
  if (!resolved.imports.try_emplace(import.rig()).second) {
    return {ErrorAt(code::kDuplicate, place + ".rig",
                    absl::StrFormat("rig %s is already imported; keep one import, or rename one",
                                    Quoted(import.rig())))};
  }
  if (import.path().empty()) {
    return {ErrorAt(code::kMissing, place + ".path", "name a model or rig file")};
  }
  if (import.no_clips() && (!import.clips().empty() || !import.clip_paths().empty())) {
    return {ErrorAt(code::kConflict, place + ".no_clips",
                    "the import names clips too; remove those, or this")};
  }

  const ImportOptions options = OptionsOfImport(import, resolved);
  absl::StatusOr<ImportedRig> imported = ReadRig(BesideFile(resolved.file, import.path()), options);
  if (!imported.ok()) {
    ProblemList problems = ProblemsOf(imported.status());
    for (v1::Problem& problem : problems) {
      problem.set_path(absl::StrCat(place, ".path: ", problem.path()));
    }
    return problems;
  }
  v1::Rig& rig = (*resolved.scenario.mutable_scene()->mutable_rigs())[import.rig()];
  WarnOfStrayCurves(rig, PlaceInFile(resolved.file, 0, "scene.rigs[" + Quoted(import.rig()) + "]"),
                    *imported);
  resolved.imports[import.rig()] = {imported->file, MergeByNames(rig, imported->rig)};
  rig = std::move(imported->rig);
  return std::move(imported->warnings);
}

}  // namespace

std::string ResolvedScenario::PlaceInRig(const std::string& rig, std::string_view path) const {
  std::string written(path);
  if (const auto import = imports.find(rig); import != imports.end()) {
    const std::optional<std::string> overlay = PathInOverlay(import->second.origins, path);
    if (!overlay) return PlaceInFile(import->second.file, 0, path);
    written = *overlay;
  }
  return PlaceInFile(
      file, 0, absl::StrCat("scene.rigs[", Quoted(rig), "]", written.empty() ? "" : ".", written));
}

absl::StatusOr<ResolvedScenario> ResolveImports(ScenarioDocument document) {
  ResolvedScenario resolved{.file = std::move(document.file),
                            .scenario = std::move(document.scenario)};
  const auto imports = resolved.scenario.imports();
  resolved.scenario.clear_imports();
  if (std::cmp_greater(imports.size(), Limits().rigs)) {
    return Refusal(code::kLimitExceeded, PlaceInFile(resolved.file, 0, "imports"),
                   absl::StrFormat("%d imports are over the limit of %d; split the scenario",
                                   imports.size(), Limits().rigs));
  }

  ProblemList problems = std::move(document.warnings);
  for (int i = 0; i < imports.size(); ++i) {
    const std::string place = PlaceInFile(resolved.file, 0, absl::StrCat("imports[", i, "]"));
    const ProblemList found = AddImport(imports[i], place, resolved);
    problems.insert(problems.end(), found.begin(), found.end());
  }
  if (HasErrors(problems)) return Refusal(problems);
  resolved.warnings = std::move(problems);
  return resolved;
}

absl::StatusOr<ResolvedScenario> ReadScenario(const std::string& path) {
  absl::StatusOr<Document> document = ReadDocument(path, Assume::kScenario);
  if (!document.ok()) return document.status();
  if (const auto* rig = std::get_if<ImportedRig>(&*document)) {
    return Refusal(code::kWrongFormat, PlaceInFile(rig->file),
                   "it is a model or a rig, which has no ticks; name it in a scenario's `imports`");
  }
  return ResolveImports(std::get<ScenarioDocument>(*std::move(document)));
}

}  // namespace sinew
