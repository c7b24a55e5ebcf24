#include "tools/cli/rig_file.h"

#include <algorithm>
#include <set>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "solvers/base/names.h"
#include "solvers/format/quote.h"
#include "solvers/format/seal.h"
#include "tools/cli/console.h"
#include "tools/importers/json/message_writer.h"
#include "tools/importers/merge.h"

namespace sinew::cli {

absl::StatusOr<std::string> PickRigName(const ResolvedScenario& file, const std::string& name) {
  const auto& rigs = file.scenario.scene().rigs();
  if (name.empty() && rigs.size() == 1) return rigs.begin()->first;
  if (rigs.contains(name)) return name;
  std::vector<std::string> names;
  for (const auto& rig : rigs) names.push_back(rig.first);
  std::ranges::sort(names);
  return Refusal(code::kUnknownRig, PlaceInFile(file.file, 0, "scene.rigs"),
                 absl::StrCat(name.empty() ? "--rig is not given" : "no rig " + Quoted(name), "; ",
                              MendForUnknown(name, names)));
}

absl::Status NotAScenario(const std::string& file) {
  return Refusal(code::kConflict, PlaceInFile(file),
                 "it is one rig, not a scenario; leave out --rig");
}

absl::StatusOr<RigFile> RigFile::Read(const std::string& path, const std::string& name) {
  absl::StatusOr<Document> document = ReadDocument(path, Assume::kRig);
  if (!document.ok()) return document.status();
  RigFile file;
  if (auto* imported = std::get_if<ImportedRig>(&*document)) {
    if (!name.empty()) return NotAScenario(imported->file);
    file.file_ = imported->file;
    file.rig_ = std::move(imported->rig);
    file.warnings_ = std::move(imported->warnings);
    return file;
  }

  const ScenarioDocument& written = std::get<ScenarioDocument>(*document);
  const absl::StatusOr<ResolvedScenario> resolved = ResolveImports(written);
  if (!resolved.ok()) return resolved.status();
  file.file_ = written.file;
  file.scenario_ = written.scenario;
  const absl::StatusOr<std::string> picked = PickRigName(*resolved, name);
  if (!picked.ok()) return picked.status();
  file.name_ = *picked;
  file.rig_ = resolved->scenario.scene().rigs().at(*picked);
  if (resolved->imports.contains(file.name_)) {
    const v1::Rig& overlay = (*file.scenario_->mutable_scene()->mutable_rigs())[file.name_];
    if (absl::Status kept = file.KeepOwnSets(overlay); !kept.ok()) return kept;
  }
  return file;
}

// Merging by names can neither remove nor reorder, so a chain can be edited only where it is whole.
absl::Status RigFile::KeepOwnSets(const v1::Rig& overlay) {
  std::set<std::string> merged;
  for (const v1::IkSet& set : rig_.sets()) {
    for (const v1::Solver& solver : set.solvers()) merged.insert(SortedBytes(solver.chain()));
  }
  for (const v1::IkSet& set : overlay.sets()) {
    for (const v1::Solver& solver : set.solvers()) {
      if (!solver.has_chain() || merged.contains(SortedBytes(solver.chain()))) continue;
      return Refusal(code::kConflict, Place(),
                     absl::StrCat("the chain ", Quoted(solver.name()),
                                  " is written partly here and partly in the imported file; edit "
                                  "that file, or keep the chain in one place"));
    }
  }
  *rig_.mutable_sets() = overlay.sets();
  imported_ = rig_;
  return absl::OkStatus();
}

std::string RigFile::Place(const std::string& path) const {
  if (!scenario_) return PlaceInFile(file_, 0, path);
  return PlaceInFile(
      file_, 0, absl::StrCat("scene.rigs[", Quoted(name_), "]", path.empty() ? "" : ".", path));
}

absl::Status RigFile::Write(const std::string& output) const {
  if (!scenario_) return WriteMessage(rig_, output);
  v1::Scenario scenario = *scenario_;
  v1::Rig& written = (*scenario.mutable_scene()->mutable_rigs())[name_];
  if (!imported_) {
    written = rig_;
    return WriteMessage(scenario, output);
  }

  // Edits change a rig's joints in place, or append to them.
  v1::Rig changes;
  for (int i = 0; i < rig_.joints_size(); ++i) {
    if (i >= imported_->joints_size() ||
        SortedBytes(rig_.joints(i)) != SortedBytes(imported_->joints(i))) {
      *changes.add_joints() = rig_.joints(i);
    }
  }
  MergeByNames(changes, written);
  *written.mutable_sets() = rig_.sets();
  if (SortedBytes(rig_.guard()) != SortedBytes(imported_->guard())) {
    v1::Guard& guard = *written.mutable_guard();
    *guard.mutable_bones() = rig_.guard().bones();
    if (rig_.guard().has_body()) *guard.mutable_body() = rig_.guard().body();
    if (guard.stances_size() == rig_.guard().stances_size()) {
      *guard.mutable_stances() = rig_.guard().stances();
    }
  }
  return WriteMessage(scenario, output);
}

}  // namespace sinew::cli
