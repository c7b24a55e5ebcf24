#include "tools/viewer/file_catalog.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/viewer/assets.h"
#include "tools/viewer/model_files.h"
#include "tools/viewer/output_files.h"

namespace sinew::viewer {
namespace {

std::string StampOf(const std::filesystem::path& path) {
  std::error_code absent;  // Then both numbers have fixed values.
  return absl::StrCat(std::filesystem::last_write_time(path, absent).time_since_epoch().count(),
                      ":", std::filesystem::file_size(path, absent), " ");
}

OpenedFile SpawnOne(ImportedRig imported) {
  const std::filesystem::path path = imported.file.substr(imported.file.rfind(':') + 1);
  const std::string name = Printable(path.stem().string());
  OpenedFile opened{.warnings = std::move(imported.warnings), .is_rig = true};
  v1::Scene& scene = *opened.scenario.mutable_scene();
  if (imported.rig.has_up()) *scene.mutable_up() = imported.rig.up();
  (*scene.mutable_rigs())[name] = std::move(imported.rig);
  v1::Spawn& spawn = *opened.scenario.add_ticks()->add_spawn();
  spawn.set_id(1);
  spawn.set_rig(name);
  if (MayHaveMeshes(imported.file)) opened.models[name] = imported.file;
  return opened;
}

absl::StatusOr<OpenedFile> OpenDocument(Document document) {
  if (auto* rig = std::get_if<ImportedRig>(&document)) return SpawnOne(std::move(*rig));
  absl::StatusOr<ResolvedScenario> resolved =
      ResolveImports(std::get<ScenarioDocument>(std::move(document)));
  if (!resolved.ok()) return resolved.status();
  OpenedFile opened{std::move(resolved->scenario), std::move(resolved->warnings)};
  for (const auto& [rig, import] : resolved->imports) {
    if (MayHaveMeshes(import.file)) opened.models[rig] = import.file;
  }
  return opened;
}

}  // namespace

std::vector<std::string> FileCatalog::Demos() {
  std::vector<std::string> names;
  for (const auto& [name, bytes] : Assets()) {
    if (name.starts_with("demo:")) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> FileCatalog::Files() const {
  std::error_code absent;
  std::vector<std::string> names = {options_.save_to, ScenarioOutput(options_)};
  std::erase_if(names, [&](const auto& name) { return !std::filesystem::exists(name, absent); });
  std::ranges::sort(names, std::greater(), [&](const std::string& name) {
    return std::filesystem::last_write_time(name, absent);
  });
  for (const std::string& name : options_.files) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

bool FileCatalog::IsOutput(const std::string& name) const {
  return !name.empty() && (name == options_.save_to || name == ScenarioOutput(options_));
}

bool FileCatalog::IsUsersFile(const std::string& name) const {
  return !name.starts_with("demo:") &&
         (IsOutput(name) || std::ranges::count(options_.files, name) > 0);
}

std::string FileCatalog::ModelFor(const std::string& name, const std::string& rig_name,
                                  const v1::Rig& rig) const {
  if (!options_.model.empty() || ExtensionOf(name) != ".json") return options_.model;
  for (const std::string& file : options_.files) {
    if (IsOutput(name) && MayHaveMeshes(file) && NamesBonesOf(file, rig)) return file;
  }
  return FindModel(name, rig_name, rig);
}

absl::StatusOr<Document> FileCatalog::Read(const std::string& name) const {
  if (IsUsersFile(name)) {
    // A rig that was saved from a scaled model has that scale already.
    const bool is_model = ExtensionOf(name) != ".json" && ExtensionOf(name) != ".pb";
    return ReadDocument(name, Assume::kScenario, {.scale = is_model ? options_.scale : 1});
  }
  if (std::ranges::count(Demos(), name) > 0) {
    return ParseDocument({name, std::string(Assets().at(name))}, Assume::kScenario);
  }
  return absl::NotFoundError(absl::StrCat("file-access: ", Quoted(name),
                                          " is no demo, and was not given to `sinew view`"));
}

absl::StatusOr<std::shared_ptr<const OpenedFile>> FileCatalog::Open(const std::string& name) {
  const std::string fingerprint = IsOutput(name) ? FingerprintOf(name) : "";
  absl::StatusOr<Document> document = Read(name);
  if (!document.ok()) return document.status();
  absl::StatusOr<OpenedFile> opened = OpenDocument(*std::move(document));
  if (!opened.ok()) return opened.status();
  opened->fingerprint = fingerprint;
  for (const auto& [rig_name, rig] : opened->scenario.scene().rigs()) {
    if (!IsUsersFile(name) || opened->models.contains(rig_name)) continue;
    const std::string model = ModelFor(name, rig_name, rig);
    if (!model.empty()) opened->models[rig_name] = model;
  }
  const std::lock_guard lock(mutex_);
  return opened_[name] = std::make_shared<const OpenedFile>(*std::move(opened));
}

absl::StatusOr<std::shared_ptr<const OpenedFile>> FileCatalog::LastOpened(const std::string& name) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = opened_.find(name); known != opened_.end()) return known->second;
  }
  return Open(name);
}

std::string FileCatalog::Revision(const std::string& name) {
  if (!IsUsersFile(name)) return "";
  std::string revision = StampOf(name);
  const std::lock_guard lock(mutex_);
  Imports& imports = imports_[name];
  if (imports.stamp != revision) {
    imports = {revision, {options_.model}};
    if (IsOutput(name)) std::ranges::copy(options_.files, std::back_inserter(imports.paths));
    const absl::StatusOr<Document> document = Read(name);
    if (const auto* file = document.ok() ? std::get_if<ScenarioDocument>(&*document) : nullptr) {
      for (const v1::Import& import : file->scenario.imports()) {
        imports.paths.push_back(std::filesystem::path(name).parent_path() / import.path());
      }
    }
  }
  for (const std::string& path : imports.paths) revision += StampOf(path);
  return revision;
}

}  // namespace sinew::viewer
