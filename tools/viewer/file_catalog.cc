#include "tools/viewer/file_catalog.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "tools/viewer/assets.h"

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
  OpenedFile opened{.warnings = std::move(imported.warnings)};
  (*opened.scenario.mutable_scene()->mutable_rigs())[name] = std::move(imported.rig);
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

bool FileCatalog::IsUsersFile(const std::string& name) const {
  return !name.starts_with("demo:") && std::ranges::count(options_.files, name) > 0;
}

absl::StatusOr<Document> FileCatalog::Read(const std::string& name) const {
  if (IsUsersFile(name)) return ReadDocument(name, Assume::kScenario);
  if (std::ranges::count(Demos(), name) > 0) {
    return ParseDocument({name, std::string(Assets().at(name))}, Assume::kScenario);
  }
  return absl::NotFoundError(absl::StrCat("file-access: ", Quoted(name),
                                          " is no demo, and was not given to `sinew view`"));
}

absl::StatusOr<std::shared_ptr<const OpenedFile>> FileCatalog::Open(const std::string& name) {
  absl::StatusOr<Document> document = Read(name);
  if (!document.ok()) return document.status();
  absl::StatusOr<OpenedFile> opened = OpenDocument(*std::move(document));
  if (!opened.ok()) return opened.status();
  if (IsUsersFile(name) && !options_.model.empty()) {
    for (const auto& rig : opened->scenario.scene().rigs()) {
      opened->models.emplace(rig.first, options_.model);
    }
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
