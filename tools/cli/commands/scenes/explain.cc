#include <algorithm>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "sinew/client/client.h"
#include "sinew/engine/scenario.h"
#include "tools/cli/backend/backend.h"
#include "tools/cli/backend/playback.h"
#include "tools/cli/commands.h"
#include "tools/cli/commands/scenes/explanation.h"
#include "tools/cli/console.h"

namespace sinew::cli {
namespace {

constexpr int kSessionsExplained = 10;  // Unless they are named.

struct ExplainOptions {
  bool Wants(uint64_t session) const {
    return sessions.empty() || std::ranges::count(sessions, session) > 0;
  }

  std::string file;
  std::string scene;
  BackendOptions backend;
  uint64_t tick = 0;  // 0: the last.
  std::vector<uint64_t> sessions;
};

void AskForDiagnostics(v1::Scenario& scenario) {
  scenario.mutable_scene()->mutable_output()->set_diagnostics(true);
  for (v1::Tick& tick : *scenario.mutable_ticks()) {
    for (v1::SessionUpdate& update : *tick.mutable_updates()) {
      if (update.has_output()) update.mutable_output()->set_diagnostics(true);
    }
  }
}

// The frame of the chosen tick. An update that was refused long before may be why a set is idle, so
// it has the problems of every tick up to it.
absl::StatusOr<v1::Frame> PlayUpToTick(const ExplainOptions& options, const Registry& types) {
  absl::StatusOr<ResolvedScenario> file = ReadScenario(options.file);
  if (!file.ok()) return file.status();
  Warn(file->warnings);
  const uint64_t ticks = CountTicks(file->scenario);
  if (ticks == 0) {
    return Refusal(code::kMissing, PlaceInFile(file->file, 0, "ticks"),
                   "it has none; add one that spawns a session");
  }
  if (options.tick > ticks) {
    return Refusal(code::kOutOfRange, PlaceInFile(file->file, 0, "ticks"),
                   absl::StrCat("the last is tick ", ticks, "; give --tick no more than that"));
  }
  AskForDiagnostics(file->scenario);

  const auto backend = OpenBackend(options.backend, types);
  if (!backend.ok()) return backend.status();
  v1::Frame chosen;
  std::set<std::string> seen;
  absl::Status played = PlayFile(**backend, *file, [&](const v1::Frame& frame, int) {
    for (v1::Problem problem : frame.problems()) {
      if (!seen.insert(problem.SerializeAsString()).second) continue;
      const char* colon = problem.path().empty() ? "" : ": ";
      problem.set_path(absl::StrCat("tick ", frame.number(), colon, problem.path()));
      *chosen.add_problems() = problem;
    }
    if (frame.number() < (options.tick == 0 ? ticks : options.tick)) return absl::OkStatus();
    chosen.set_number(frame.number());
    *chosen.mutable_sessions() = frame.sessions();
    return absl::CancelledError("that is the tick");
  });
  if (chosen.number() == 0) return played;
  return chosen;
}

absl::StatusOr<v1::Frame> InspectLiveScene(const ExplainOptions& options) {
  const absl::StatusOr<ClientOptions> access = options.backend.access.Resolve();
  if (!access.ok()) return access.status();
  v1::Output output;
  output.set_bones(v1::Output::NONE);
  output.set_diagnostics(true);
  absl::StatusOr<v1::Frame> frame;
  for (const std::string& server : options.backend.servers) {
    const absl::StatusOr<Client> client = Client::Connect(server, *access);
    frame = client.ok() ? client->InspectScene(options.scene, output, options.sessions)
                        : client.status();
    if (!absl::IsNotFound(frame.status()) && !absl::IsUnavailable(frame.status())) break;
  }
  return frame;
}

absl::Status PrintExplanations(const v1::Frame& frame, const ExplainOptions& options) {
  std::set<uint64_t> missing(options.sessions.begin(), options.sessions.end());
  int shown = 0;
  std::string text;
  for (const v1::SessionResult& session : frame.sessions()) {
    if (!options.Wants(session.id())) continue;
    if (options.sessions.empty() && shown++ == kSessionsExplained) {
      absl::StrAppend(&text, "\nand ", frame.sessions_size() - kSessionsExplained,
                      " more; name any with --session\n");
      break;
    }
    absl::StrAppend(&text, text.empty() ? "" : "\n", Explanation(session, frame.number()));
    missing.erase(session.id());
  }

  for (const v1::Problem& problem : frame.problems()) {
    if (problem.path().starts_with("sessions[")) continue;  // Those are the missing ones.
    if (problem.session() == 0 || options.Wants(problem.session())) Warn({problem});
  }
  if (frame.sessions().empty() && missing.empty()) {
    text = absl::StrCat("no sessions after tick ", frame.number(), "\n");
  }
  if (absl::Status printed = Print(text); !printed.ok() || missing.empty()) return printed;
  return Refusal(code::kUnknownSession, "--session",
                 absl::StrCat("no session ", *missing.begin(), " after tick ", frame.number(),
                              "; leave it out to see those that there are"));
}

absl::Status Explain(const ExplainOptions& options, const Registry& types) {
  if (options.file.empty() && options.scene.empty()) {
    return Refusal(code::kMissing, "",
                   "name a SCENARIO, or a live scene with --server and --scene");
  }
  const absl::StatusOr<v1::Frame> frame =
      options.scene.empty() ? PlayUpToTick(options, types) : InspectLiveScene(options);
  return frame.ok() ? PrintExplanations(*frame, options) : frame.status();
}

// CLI11 would wrap a negative number, and read 010 as octal.
std::string ToCountingNumber(std::string& text) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(text, &number) || number == 0) return "give a whole number from 1";
  text = absl::StrCat(number);
  return "";
}

}  // namespace

Action DefineExplain(CLI::App& command) {
  const auto options = std::make_shared<ExplainOptions>();
  const CLI::Validator counting_number(ToCountingNumber, "");
  command.description("Say why a session's sets and solvers are or are not acting");
  CLI::Option* file = command.add_option("SCENARIO", options->file, "A scenario to play");
  CLI::Option* tick =
      command
          .add_option("--tick", options->tick, "The tick to stop after, from 1. Default: the last")
          ->type_name("N")
          ->transform(counting_number);
  command
      .add_option("--session", options->sessions,
                  "A session to explain; it can be repeated. Default: the first ten")
      ->type_name("ID")
      ->allow_extra_args(false)
      ->transform(counting_number);
  AddServerOptions(command, options->backend);
  command
      .add_option("--scene", options->scene, "A live scene on that server, in place of a scenario")
      ->type_name("ID")
      ->needs("--server")
      ->excludes(file)
      ->excludes(tick);
  command.footer(R"(A live scene is only looked at: its writer and its results are not affected.

Examples:
  sinew explain examples/mannequin_reach.json --tick 2
  sinew explain --server 127.0.0.1:50051 --scene match --session 7)");
  return [options](const Registry& types) { return Finish(Explain(*options, types)); };
}

}  // namespace sinew::cli
