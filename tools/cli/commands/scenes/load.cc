#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "tools/cli/commands.h"
#include "tools/cli/commands/scenes/load_plan.h"
#include "tools/cli/console.h"
#include "tools/cli/interruption.h"
#include "tools/cli/progress.h"
#include "tools/importers/file.h"
#include "tools/load/experiment.h"
#include "tools/load/report/plot.h"

namespace sinew::cli {
namespace {

// Prints the text as it comes, unless JSON is wanted.
absl::Status Measure(const load::Experiment& experiment, bool json, const Registry& types,
                     load::Report& report) {
  absl::Status printed;
  const auto print = [&](const std::string& text) {
    if (!json) printed.Update(Print(text));
  };
  const Interruption interruption;
  ProgressDisplay display;
  load::Observer observer = {.interrupted = [&] { return interruption.Requested(); }};
  observer.show = [&](const load::Progress& progress) {
    display.Show([&] { return load::ProgressLine(progress); });
  };

  print(load::Heading(report) + (experiment.IsSeries() ? load::TableHeader() : ""));
  const auto on_trial = [&](const load::Outcome& outcome) {
    display.Clear();
    print(experiment.IsSeries() ? load::TableRow(outcome) : load::Details(outcome));
  };
  absl::Status status = load::RunExperiment(experiment, types, observer, on_trial, report);
  display.Clear();
  if (experiment.IsSeries() && !report.trials.empty()) print(load::Conclusion(report));
  status.Update(printed);
  return status;
}

absl::Status Load(LoadFlags flags, const Registry& types) {
  const absl::StatusOr<ClientOptions> access = flags.access.Resolve();
  if (!access.ok()) return access.status();
  flags.trial.client = *access;
  const absl::StatusOr<LoadPlan> plan = PlanLoad(flags, types);
  if (!plan.ok()) return plan.status();
  const load::TrialOptions& trial = plan->experiment.trial;
  const absl::StatusOr<Client> client = load::ConnectFor(trial);
  if (!client.ok()) return client.status();
  absl::StatusOr<v1::GetServerInfoResponse> server = client->GetServerInfo();
  if (!server.ok()) return server.status();
  if (!trial.metrics.empty()) {
    if (const auto usage = load::ServerUsage::Read(trial.metrics); !usage.ok())
      return usage.status();
  }

  load::Report report = {.workload = plan->description, .server = *std::move(server)};
  absl::Status status = Measure(plan->experiment, flags.json, types, report);
  if (report.trials.empty()) return status;
  if (flags.json) status.Update(Print(load::ToJsonText(report)));
  if (!flags.plot.empty()) status.Update(WriteFile(flags.plot, load::PlotLatency(report)));
  return status;
}

template <typename Number>
CLI::Option* AddNumber(CLI::App& command, const char* name, Number& value, double least,
                       double most, const char* help) {
  return command.add_option(name, value, help)->type_name("N")->check(Within(least, most));
}

void AddChoice(CLI::App& command, const char* name, std::string& value,
               const std::vector<std::string>& choices, const char* help) {
  command.add_option(name, value, help)
      ->type_name(absl::StrJoin(choices, "|"))
      ->check(CLI::IsMember(choices).description(""));
}

}  // namespace

Action DefineLoad(CLI::App& command) {
  constexpr double kMostCharacters = 1e8;
  const auto flags = std::make_shared<LoadFlags>();
  load::TrialOptions& trial = flags->trial;
  command.description("Measure a running server's latency and capacity");
  command.add_option(
      "FILE", flags->file,
      "A model or a rig to make up ticks for, or a scenario to replay. Default: builtin:mannequin");
  command.add_option("--server", trial.server, "The sinewd at HOST:PORT or unix:PATH")
      ->type_name("ADDR")
      ->required();
  command
      .add_option("--metrics", trial.metrics,
                  "Its metrics, at HOST:PORT, for its own split of the time")
      ->type_name("ADDR");
  command.add_option("--rig", flags->rig, "Make up ticks for this rig of the scenario")
      ->type_name("NAME");
  AddChoice(command, "--preset", flags->preset, {"shooter", "crowd"},
            "200 scenes of 10 at 60 Hz with poses, or one of 10,000 at 30 Hz with clips");
  AddNumber(command, "--scenes", flags->scenes, 1, load::kMostScenes, "Default: 1");
  AddNumber(command, "--characters", flags->characters, 1, kMostCharacters,
            "In each scene. Default: 1000");
  AddNumber(command, "--rate", flags->rate, kLeastLoadRate, kMostLoadRate,
            "Ticks a second. Default: 60, or the scenario's");
  AddNumber(command, "--seconds", flags->seconds, 0.01, kMostLoadSeconds,
            "Of each run. Default: 10; 3 in a series; or the whole scenario");
  AddNumber(command, "--warm-up", trial.warm_up_seconds, 0, 60,
            "Seconds of made-up ticks that are not timed. Default: 0.5")
      ->type_name("SECONDS");
  AddChoice(command, "--motion", flags->motion, {"poses", "clips"},
            "Stream every bone's rotation (default), or have the server play clips");
  AddChoice(command, "--bones", flags->bones, {"corrected", "moving", "all"},
            "The bones in each frame. Default: corrected");
  AddChoice(command, "--rotations", flags->rotations, {"float", "48", "32"},
            "Floats (default), or so many bits for a rotation, both ways");
  command.add_flag("--ground", flags->ground,
                   "Turn the rig's grounding on. A grounded rig is always given uneven ground");
  AddNumber(command, "--sweep", flags->sweep, 1, kMostCharacters,
            "Run with each of these numbers of characters in all")
      ->type_name("N,N,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--find-capacity", flags->find_capacity,
                   "Search for the most characters whose p99 stays inside the tick");
  AddChoice(command, "--vary", flags->vary, {"scenes", "characters"},
            "What a series changes. Default: characters if there is one scene");
  AddNumber(command, "--max-characters", flags->max_characters, 1, kMostCharacters,
            "Never run more. Default: 1000000");
  command.add_option("--plot", flags->plot, "Draw latency against load")->type_name("FILE.svg");
  command.add_flag("--json", flags->json, "Print one JSON object");
  AddNumber(command, "--connections", trial.connections, 1, load::kMostScenes,
            "Default: one for 100 small scenes, or for each large one up to 256");
  AddNumber(command, "--threads", trial.drivers, 1, 256,
            "Threads that send, each with one that receives. Default: 1");
  AddNumber(command, "--timeout", trial.timeout_seconds, 0.1, 3600,
            "Seconds that the server may be silent or behind. Default: 10")
      ->type_name("SECONDS");
  AddAccessFlags(command, flags->access);
  command.footer(
      R"(Ticks are sent when they are due, whether or not the last was answered, and latency counts from
then. It exits 1 if the server fails or returns a wrong pose, and 0 however slow it is.

Examples:
  sinew load --server 127.0.0.1:50051 --metrics 127.0.0.1:9464 --preset shooter
  sinew load --server 127.0.0.1:50051 hero.glb --find-capacity --plot latency.svg)");
  return [flags](const Registry& types) { return Finish(Load(*flags, types)); };
}

}  // namespace sinew::cli
