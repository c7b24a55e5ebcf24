#include <algorithm>
#include <memory>
#include <string>
#include <thread>

#include "client/cli/backend.h"
#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/playback.h"
#include "client/importers/imports.h"
#include "client/importers/message_writer.h"

namespace sinew::cli {
namespace {

constexpr int kMaxThreads = 1024;

struct RunOptions {
  std::string file;
  BackendOptions backend;
};

absl::Status Run(const RunOptions& options, const Registry& types) {
  const absl::StatusOr<ResolvedScenario> scenario = ReadScenario(options.file);
  if (!scenario.ok()) return scenario.status();
  Warn(scenario->warnings);

  const auto backend = OpenBackend(options.backend, types);
  if (!backend.ok()) return backend.status();
  return PlayFile(**backend, *scenario, [](const v1::Frame& frame, int) {
    const absl::StatusOr<std::string> line = ToJson(frame, JsonLayout::kOneLine);
    return line.ok() ? Print(*line) : line.status();
  });
}

}  // namespace

Action DefineRun(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  options->backend.threads =
      std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kMaxThreads);
  command.description("Play a scenario, and print one frame as JSON on each line");
  command.add_option("SCENARIO", options->file, "A .json or binary .pb scenario")->required();
  AddServerOption(command, options->backend.server);
  command
      .add_option("--threads", options->backend.threads,
                  "How many threads solve in this process. Default: one for each core")
      ->type_name("N")
      ->check(CLI::Range(1, kMaxThreads).description(""));
  command.footer(R"(The output is the same, byte for byte, in this process and through a server.
It exits 0 if every tick was answered. A refused update is a problem in its frame.

Examples:
  sinew run examples/arm.json
  sinew run examples/mannequin_reach.json --server unix:sinew.sock)");
  return [options](const Registry& types) { return Finish(Run(*options, types)); };
}

}  // namespace sinew::cli
