#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "sinew/engine/scenario.h"
#include "tools/cli/backend/backend.h"
#include "tools/cli/backend/playback.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/exporter/bvh_export.h"
#include "tools/exporter/glb_export.h"
#include "tools/importers/document.h"

namespace sinew::cli {
namespace {

struct ExportOptions {
  std::string file;
  std::string output;
  std::string model;
  std::vector<uint64_t> sessions;
  BackendOptions backend;
};

absl::Status CheckExportOutput(const ExportOptions& options) {
  const std::string extension = ExtensionOf(options.output);
  if (extension != ".glb" && extension != ".bvh") {
    return Refusal(code::kWrongFormat, PlaceInFile(options.output),
                   "a take is written as a .glb or a .bvh; end its name with one of those");
  }
  if (extension == ".bvh" && !options.model.empty()) {
    return Refusal(code::kConflict, "--model", "a BVH has no mesh; write a .glb, or give no model");
  }
  return absl::OkStatus();
}

// A take may well be given the name of the model or the clip that it is made from.
absl::Status CheckNoInputIsReplaced(const ExportOptions& options, const v1::Scenario& scenario) {
  std::vector<std::filesystem::path> inputs = {options.file, options.model};
  const std::filesystem::path folder = std::filesystem::path(options.file).parent_path();
  for (const v1::Import& import : scenario.imports()) {
    inputs.push_back(folder / import.path());
    for (const std::string& path : import.clip_paths()) inputs.push_back(folder / path);
  }
  for (const std::filesystem::path& input : inputs) {
    if (std::error_code absent; !std::filesystem::equivalent(input, options.output, absent))
      continue;
    return Refusal(code::kConflict, PlaceInFile(options.output),
                   "the take is made from this file, and would replace it; give another name");
  }
  return absl::OkStatus();
}

absl::StatusOr<ResolvedScenario> ReadScenarioToExport(const ExportOptions& options) {
  absl::StatusOr<Document> document = ReadDocument(options.file, Assume::kScenario);
  if (!document.ok()) return document.status();
  auto* written = std::get_if<ScenarioDocument>(&*document);
  if (written == nullptr) {
    return Refusal(code::kWrongFormat, PlaceInFile(options.file),
                   "it is a model or a rig, which has no ticks; name it in a scenario's `imports`");
  }
  if (absl::Status safe = CheckNoInputIsReplaced(options, written->scenario); !safe.ok())
    return safe;
  if (CountTicks(written->scenario) > kMostJointPoses) {
    return Refusal(code::kLimitExceeded, PlaceInFile(options.file, 0, "ticks"),
                   absl::StrCat("they are over the limit of ", kMostJointPoses, "; play fewer"));
  }
  return ResolveImports(std::move(*written));
}

// A refused update would otherwise leave the take wrong in silence.
class TickWarnings {
 public:
  explicit TickWarnings(std::string file) : file_(std::move(file)) {}

  void Add(const v1::Frame& frame, int tick) {
    constexpr size_t kMostShown = 20;
    for (const v1::Problem& problem : frame.problems()) {
      if (shown_.size() == kMostShown || !shown_.insert(problem.message()).second) continue;
      v1::Problem warning = problem;
      warning.set_severity(v1::Problem::SEVERITY_WARNING);
      const char* end = problem.path().empty() ? "]" : "].";
      warning.set_path(PlaceInFile(file_, 0, absl::StrCat("ticks[", tick, end, problem.path())));
      Warn({warning});
    }
  }

 private:
  std::string file_;
  std::set<std::string> shown_;
};

absl::StatusOr<Take> PlayTake(ExportOptions options, const ResolvedScenario& scenario,
                              const Registry& types) {
  TakeRecorder recorder(options.sessions);
  options.backend.after_step = [&](const Scene& scene, const v1::Tick& tick) {
    return recorder.Add(scene, tick);
  };
  const auto backend = OpenBackend(options.backend, types);
  if (!backend.ok()) return backend.status();
  TickWarnings warnings(scenario.file);
  absl::Status played = PlayFile(**backend, scenario, [&](const v1::Frame& frame, int tick) {
    warnings.Add(frame, tick);
    return absl::OkStatus();
  });
  if (!played.ok()) return played;
  return std::move(recorder).Finish();
}

absl::Status Export(const ExportOptions& options, const Registry& types) {
  if (absl::Status output = CheckExportOutput(options); !output.ok()) return output;
  const absl::StatusOr<ResolvedScenario> scenario = ReadScenarioToExport(options);
  if (!scenario.ok()) return scenario.status();
  Warn(scenario->warnings);
  const absl::StatusOr<Take> take = PlayTake(options, *scenario, types);
  if (!take.ok()) return take.status();

  GlbExportOptions glb = {.name = StemOf(options.output), .spare_model = options.model};
  for (const auto& [rig, import] : scenario->imports) {
    if (MayHaveMeshes(import.file)) glb.models[rig] = import.file;
  }
  ProblemList warnings;
  const absl::StatusOr<std::string> bytes =
      ExtensionOf(options.output) == ".bvh" ? ToBvh(*take) : ToGlb(*take, glb, warnings);
  if (!bytes.ok()) return bytes.status();
  Warn(warnings);
  return WriteFile(options.output, *bytes);
}

}  // namespace

Action DefineExport(CLI::App& command) {
  const auto options = std::make_shared<ExportOptions>();
  command.description("Play a scenario or a recording, and write its motion as a .glb or a .bvh");
  command.add_option("SCENARIO", options->file, "A .json or binary .pb scenario, or a recording")
      ->required();
  command.add_option("-o,--output", options->output, "The .glb or .bvh file to write")
      ->type_name("FILE")
      ->required();
  command
      .add_option("--session", options->sessions,
                  "Only this session; repeat it for more. Default: all")
      ->type_name("ID")
      ->allow_extra_args(false);
  command
      .add_option("--model", options->model,
                  "A glTF or FBX model for rigs that come from none to wear")
      ->type_name("FILE");
  AddThreadsOption(command, options->backend.threads);
  command.footer(
      R"(The file is in metres, with +Y up. A failure leaves a file that was there as it was.

Examples:
  sinew export examples/mannequin_reach.json -o reach.glb
  sinew export match.rec --session 7 --model hero.glb -o seven.glb
  sinew export match.rec --session 7 -o seven.bvh)");
  return [options](const Registry& types) { return Finish(Export(*options, types)); };
}

}  // namespace sinew::cli
