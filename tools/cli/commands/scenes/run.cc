#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "sinew/importers/imports.h"
#include "sinew/recording/recording_writer.h"
#include "tools/cli/backend/backend.h"
#include "tools/cli/backend/playback.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/importers/json/message_writer.h"

namespace sinew::cli {
namespace {

struct RunOptions {
  std::string file;
  std::string record;
  BackendOptions backend;
};

// Records a scenario as it is played. The file is not touched until a tick has been answered.
class ScenarioRecorder {
 public:
  ScenarioRecorder(std::string path, const v1::Scenario& scenario)
      : path_(std::move(path)), scenario_(scenario) {}

  // `index` is that of the tick in the scenario, which comes again for each of its repeats.
  absl::Status Add(int index, const v1::Frame& frame) {
    if (!writer_) {
      absl::StatusOr<RecordingWriter> created = RecordingWriter::Create(path_);
      if (!created.ok()) return created.status();
      writer_.emplace(*std::move(created)).StartFrom(scenario_.scene());
    }
    const v1::Tick& written = scenario_.ticks(index);
    v1::Tick tick = std::exchange(last_index_, index) == index ? v1::Tick() : written;
    if (written.has_dt()) tick.set_dt(written.dt());
    tick.clear_repeat();
    return writer_->Add(tick, frame);
  }

 private:
  std::string path_;
  const v1::Scenario& scenario_;
  std::optional<RecordingWriter> writer_;
  int last_index_ = -1;
};

absl::Status Run(const RunOptions& options, const Registry& types) {
  if (std::error_code no_such_file;
      std::filesystem::equivalent(options.file, options.record, no_such_file)) {
    return Refusal(code::kConflict, PlaceInFile(options.record),
                   "--record would overwrite the scenario; give another name");
  }
  const absl::StatusOr<ResolvedScenario> scenario = ReadScenario(options.file);
  if (!scenario.ok()) return scenario.status();
  Warn(scenario->warnings);

  const auto backend = OpenBackend(options.backend, types);
  if (!backend.ok()) return backend.status();
  ScenarioRecorder recorder(options.record, scenario->scenario);
  return PlayFile(**backend, *scenario, [&](const v1::Frame& frame, int tick) {
    if (!options.record.empty()) {
      if (absl::Status recorded = recorder.Add(tick, frame); !recorded.ok()) return recorded;
    }
    const absl::StatusOr<std::string> line = ToJson(frame, JsonLayout::kOneLine);
    return line.ok() ? Print(*line) : line.status();
  });
}

}  // namespace

Action DefineRun(CLI::App& command) {
  const auto options = std::make_shared<RunOptions>();
  command.description("Play a scenario, and print one frame as JSON on each line");
  command.add_option("SCENARIO", options->file, "A .json or binary .pb scenario, or a recording")
      ->required();
  AddServerOptions(command, options->backend);
  AddThreadsOption(command, options->backend.threads);
  command
      .add_option("--record", options->record,
                  "Also write the ticks and their frames to a file, for `sinew replay`")
      ->type_name("FILE");
  command.footer(R"(The output is the same, byte for byte, in this process and through a server.
It exits 0 if every tick was answered. A refused update is a problem in its frame.

Examples:
  sinew run examples/arm.json
  sinew run examples/mannequin_reach.json --server unix:sinew.sock)");
  return [options](const Registry& types) { return Finish(Run(*options, types)); };
}

}  // namespace sinew::cli
