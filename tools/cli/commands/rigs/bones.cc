#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_format.h"
#include "sinew/engine/check.h"
#include "solvers/format/quote.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/document.h"

namespace sinew::cli {
namespace {

// Rounding noise would print as -0.0000.
double WithoutNoise(double coordinate) { return std::abs(coordinate) < 0.00005 ? 0 : coordinate; }

// The names come last, where any length or script leaves the columns straight.
std::string BoneTable(const std::vector<BonePlace>& bones) {
  std::string table = absl::StrFormat("%5s %10s %10s %10s  %s\n", "index", "x", "y", "z", "bone");
  for (const BonePlace& bone : bones) {
    absl::StrAppendFormat(&table, "%5d %10.4f %10.4f %10.4f  %*s%s\n", bone.index,
                          WithoutNoise(bone.position.x()), WithoutNoise(bone.position.y()),
                          WithoutNoise(bone.position.z()), 2 * bone.depth, "",
                          Printable(bone.name));
  }
  return table;
}

std::string ClipTable(const v1::Rig& rig) {
  if (rig.clips().empty()) return "";
  std::string table = "\n  seconds  clip\n";
  for (const v1::Clip& clip : rig.clips()) table += ClipLine(clip) + "\n";
  return table;
}

// `place` turns a path in the rig into a place in a file.
template <typename Place>
absl::Status PrintBones(const v1::Rig& rig, const Registry& types, Place place) {
  const std::vector<BonePlace> bones = ListBones(rig);
  if (!bones.empty()) return Print(BoneTable(bones) + ClipTable(rig));

  v1::Rig skeleton;
  *skeleton.mutable_bones() = rig.bones();
  const v1::CheckRigResponse report = CheckRig(skeleton, types);
  ProblemList problems(report.problems().begin(), report.problems().end());
  for (v1::Problem& problem : problems) problem.set_path(place(problem.path()));
  return Refusal(problems);
}

absl::Status PrintSceneBones(const ResolvedScenario& file, const Registry& types) {
  const auto& rigs = file.scenario.scene().rigs();
  if (rigs.empty()) {
    return Refusal(code::kMissing, PlaceInFile(file.file, 0, "scene.rigs"),
                   "the scene has no rigs; add one there or to `imports`");
  }
  Warn(file.warnings);
  absl::Status status;
  for (const auto& rig : std::map<std::string, v1::Rig>(rigs.begin(), rigs.end())) {
    status.Update(Print(absl::StrFormat("rig %s\n", Quoted(rig.first))));
    status.Update(PrintBones(rig.second, types, [&](const std::string& path) {
      return file.PlaceInRig(rig.first, path);
    }));
  }
  return status;
}

absl::Status Bones(const std::string& path, const Registry& types) {
  absl::StatusOr<Document> document = ReadDocument(path, Assume::kRig);
  if (!document.ok()) return document.status();
  if (const auto* imported = std::get_if<ImportedRig>(&*document)) {
    Warn(imported->warnings);
    return PrintBones(imported->rig, types, [&](const std::string& in_rig) {
      return PlaceInFile(imported->file, 0, in_rig);
    });
  }
  const auto scenario = ResolveImports(std::get<ScenarioDocument>(*std::move(document)));
  return scenario.ok() ? PrintSceneBones(*scenario, types) : scenario.status();
}

}  // namespace

Action DefineBones(CLI::App& command) {
  const auto file = std::make_shared<std::string>();
  command.description("Print the bones as a tree, with indices and rest positions, and the clips");
  command.add_option("FILE", *file, "A model, a rig or a scenario")->required();
  command.footer(R"(Positions are in character space.

Examples:
  sinew bones hero.glb
  sinew bones builtin:mannequin)");
  return [file](const Registry& types) { return Finish(Bones(*file, types)); };
}

}  // namespace sinew::cli
