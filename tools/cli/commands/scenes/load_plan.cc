#include "tools/cli/commands/scenes/load_plan.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "sinew/importers/imports.h"
#include "solvers/format/quote.h"
#include "tools/cli/console.h"
#include "tools/cli/rig_file.h"
#include "tools/load/workload/recorded_workload.h"
#include "tools/load/workload/synthetic_workload.h"

namespace sinew::cli {
namespace {

struct LoadPreset {
  uint64_t scenes;
  uint64_t characters;
  double rate;
  const char* motion;
};

LoadPreset PresetNamed(const std::string& name) {
  if (name == "shooter") return {200, 10, 60, "poses"};
  if (name == "crowd") return {1, 10'000, 30, "clips"};
  return {1, 1000, 60, "poses"};
}

template <typename T>
T GivenOr(const T& flag, const std::type_identity_t<T>& otherwise) {
  return flag == T() ? otherwise : flag;
}

absl::Status CheckPlotName(const std::string& plot) {
  if (plot.empty()) return absl::OkStatus();
  if (ExtensionOf(plot) != ".svg") {
    return Refusal(code::kWrongFormat, PlaceInFile(plot), "the plot's name must end in .svg");
  }
  const std::filesystem::path folder = std::filesystem::path(plot).parent_path();
  if (std::error_code ignored; folder.empty() || is_directory(folder, ignored))
    return absl::OkStatus();
  return Refusal(code::kFileAccess, PlaceInFile(plot), "its folder does not exist");
}

load::Experiment ExperimentOf(const LoadFlags& flags) {
  return {.trial = flags.trial,
          .sweep = flags.sweep,
          .find_capacity = flags.find_capacity,
          .max_characters = flags.max_characters};
}

absl::StatusOr<LoadPlan> PlanCrowd(const LoadFlags& flags, const std::string& name, v1::Rig rig,
                                   const Registry& types) {
  const LoadPreset preset = PresetNamed(flags.preset);
  load::Experiment experiment = ExperimentOf(flags);
  experiment.characters = GivenOr(flags.characters, preset.characters);
  experiment.trial.scenes = GivenOr(flags.scenes, preset.scenes);
  experiment.trial.rate = GivenOr(flags.rate, preset.rate);
  experiment.trial.seconds = GivenOr(flags.seconds, experiment.IsSeries() ? 3 : 10);
  experiment.vary_scenes =
      flags.vary.empty() ? experiment.trial.scenes > 1 : flags.vary == "scenes";

  const bool clips = GivenOr(flags.motion, preset.motion) == "clips";
  const bool floats = GivenOr(flags.rotations, "float") == "float";
  load::CrowdStyle style = {.rate = experiment.trial.rate};
  if (clips) style.motion = load::Motion::kClips;
  if (flags.bones == "all") style.bones = v1::Output::ALL;
  if (flags.bones == "moving") style.bones = v1::Output::MOVING;
  if (!floats)
    style.rotations = flags.rotations == "32" ? v1::SMALLEST_THREE_32 : v1::SMALLEST_THREE_48;

  load::PreparedRig prepared = load::PrepareRig(std::move(rig), types, flags.ground);
  if (flags.ground && !prepared.grounded) {
    return Refusal(code::kConflict, "--ground",
                   "the rig has no humanoid or whole-body solver; give it a grounder instead");
  }
  std::string description = absl::StrCat(
      name, prepared.added_solver.empty() ? "" : " with ", prepared.added_solver, ": ",
      Counted(prepared.rig.bones_size(), "bone"), ", ", Counted(prepared.slots.size(), "target"),
      ", ", clips ? "server-side clips" : "streamed poses",
      prepared.grounded ? ", on uneven ground" : "",
      floats ? "" : ", " + flags.rotations + "-bit rotations",
      style.bones == v1::Output::CORRECTED ? "" : ", " + flags.bones + " bones out");
  experiment.make_workload = [prepared = std::move(prepared), style](uint64_t characters,
                                                                     uint64_t max_bytes) {
    return load::SyntheticWorkload(prepared, style, characters, max_bytes);
  };
  return LoadPlan{std::move(description), std::move(experiment)};
}

absl::StatusOr<LoadPlan> PlanReplay(const LoadFlags& flags, const ResolvedScenario& file,
                                    const Registry& types) {
  for (const auto& [name, given] : {std::pair{"--preset", !flags.preset.empty()},
                                    {"--characters", flags.characters > 0},
                                    {"--motion", !flags.motion.empty()},
                                    {"--bones", !flags.bones.empty()},
                                    {"--rotations", !flags.rotations.empty()},
                                    {"--ground", flags.ground},
                                    {"--vary characters", flags.vary == "characters"}}) {
    if (!given) continue;
    return Refusal(code::kConflict, PlaceInFile(file.file),
                   absl::StrCat("a scenario is replayed as it is; leave out ", name,
                                ", or make up ticks for one of its rigs with --rig"));
  }
  load::Experiment experiment = ExperimentOf(flags);
  experiment.vary_scenes = true;
  experiment.trial.scenes = GivenOr(flags.scenes, 1);
  experiment.trial.rate = GivenOr(
      flags.rate, std::clamp(load::RecordedRate(file.scenario), kLeastLoadRate, kMostLoadRate));
  const double ticks = GivenOr(flags.seconds, kMostLoadSeconds) * experiment.trial.rate;
  absl::StatusOr<load::Workload> workload =
      load::RecordedWorkload(file.scenario, std::max(std::llround(ticks), 1LL), types);
  if (!workload.ok()) return workload.status();

  experiment.characters = workload->script.characters;
  std::string description = absl::StrCat(Printable(file.file), ": ",
                                         Counted(workload->script.ticks.size(), "recorded tick"));
  experiment.make_workload = [workload = std::move(workload)](uint64_t, uint64_t) {
    return workload;
  };
  return LoadPlan{std::move(description), std::move(experiment)};
}

}  // namespace

absl::StatusOr<LoadPlan> PlanLoad(const LoadFlags& flags, const Registry& types) {
  if (absl::Status plot = CheckPlotName(flags.plot); !plot.ok()) return plot;
  absl::StatusOr<Document> document =
      ReadDocument(GivenOr(flags.file, "builtin:mannequin"), Assume::kRig);
  if (!document.ok()) return document.status();
  if (auto* imported = std::get_if<ImportedRig>(&*document)) {
    if (!flags.rig.empty()) return NotAScenario(imported->file);
    Warn(imported->warnings);
    return PlanCrowd(flags, Printable(imported->file), std::move(imported->rig), types);
  }

  const absl::StatusOr<ResolvedScenario> file =
      ResolveImports(std::get<ScenarioDocument>(*std::move(document)));
  if (!file.ok()) return file.status();
  Warn(file->warnings);
  if (flags.rig.empty()) return PlanReplay(flags, *file, types);
  const absl::StatusOr<std::string> name = PickRigName(*file, flags.rig);
  if (!name.ok()) return name.status();
  return PlanCrowd(flags, absl::StrCat("rig ", Quoted(*name), " of ", Printable(file->file)),
                   file->scenario.scene().rigs().at(*name), types);
}

}  // namespace sinew::cli
