#include "client/importers/imports.h"

#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/core/limits.h"
#include "solvers/core/text.h"

namespace sinew {
namespace {

std::string BesideFile(const std::string& file, const std::string& path) {
  if (IsBuiltInModel(path)) return path;
  const std::string joined = (std::filesystem::path(file).parent_path() / path).string();
  return joined == "-" ? "./-" : joined;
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

  const v1::Scene& scene = resolved.scenario.scene();
  const ImportOptions options{
      .scale = import.has_scale() ? import.scale() : 1,
      .metres_per_unit = scene.has_metres_per_unit() ? scene.metres_per_unit() : 1};
  absl::StatusOr<ImportedRig> imported = ReadRig(BesideFile(resolved.file, import.path()), options);
  if (!imported.ok()) {
    ProblemList problems = ProblemsOf(imported.status());
    for (v1::Problem& problem : problems) {
      problem.set_path(absl::StrCat(place, ".path: ", problem.path()));
    }
    return problems;
  }
  v1::Rig& rig = (*resolved.scenario.mutable_scene()->mutable_rigs())[import.rig()];
  resolved.imports[import.rig()] = {imported->file, MergeByNames(rig, imported->rig)};
  rig = std::move(imported->rig);
  return std::move(imported->warnings);
}

}  // namespace

std::string ResolvedScenario::PlaceInRig(const std::string& rig, std::string_view path) const {
  std::string written(path);
  if (const auto import = imports.find(rig); import != imports.end()) {
    const std::optional<std::string> overlay = import->second.origins.InOverlay(path);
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

  ProblemList problems;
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
