#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sinew/engine/scenario.h"
#include "sinew/recording/difference.h"
#include "solvers/format/quote.h"
#include "solvers/scene/scene_internals.h"
#include "tools/cli/backend/backend.h"
#include "tools/cli/backend/playback.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/importers/document.h"

namespace sinew::cli {
namespace {

struct ReplayOptions {
  std::string file;
  BackendOptions backend;
};

// Frames number their bones, and only a scene knows which rig a session has by then.
std::optional<std::string> BoneNameAt(const v1::Scenario& scenario, int last_tick, uint64_t session,
                                      uint32_t bone, const Registry& types) {
  const auto scene = StartScene(scenario, {.types = &types});
  if (!scene.ok()) return std::nullopt;
  for (int i = 0; i <= last_tick; ++i) {
    if (!(*scene)->Step(scenario.ticks(i)).ok()) return std::nullopt;
  }
  const v1::Tick inputs = SceneInternals::DescribeInputs(**scene, {&session, 1}).value();
  if (inputs.spawn().empty()) return std::nullopt;
  const v1::Scene description = (*scene)->Describe();
  const v1::Rig& rig = description.rigs().at(inputs.spawn(0).rig());
  if (std::cmp_greater_equal(bone, rig.bones_size())) return std::nullopt;
  return rig.bones(static_cast<int>(bone)).name();
}

std::string DifferenceInWords(const Difference& found, uint64_t number,
                              const std::optional<std::string>& bone_name) {
  std::string words = absl::StrCat("tick ", number);
  if (found.session != 0) absl::StrAppend(&words, ", session ", found.session);
  if (found.bone) {
    absl::StrAppend(&words, ", bone ", bone_name ? Quoted(*bone_name) : absl::StrCat(*found.bone));
  }
  absl::StrAppend(&words, ": the replay differs in its ", found.part);
  if (!found.recorded.empty() && !found.replayed.empty()) {
    absl::StrAppend(&words, ": recorded ", found.recorded, ", replayed ", found.replayed);
  }
  if (found.part == "checksum") words += "; to learn which bone, record with all bones as output";
  return words;
}

// Empty if the recording's version is the one that replays it.
std::string NoteOnVersions(const std::string& recorded, Backend& backend) {
  const std::string replaying = backend.EngineVersion().value_or(recorded);
  if (replaying == recorded) return "";
  return absl::StrCat("; Sinew ", Printable(recorded), " recorded it and ", Printable(replaying),
                      " replays it, and results differ between versions: see the changelog, or "
                      "replay it with the version that recorded it");
}

absl::Status Replay(const ReplayOptions& options, const Registry& types) {
  const absl::StatusOr<File> file = ReadFile(options.file);
  if (!file.ok()) return file.status();
  ResolvedScenario played = {.file = file->name};
  absl::StatusOr<Recording> recording = OpenRecording(*file, played.warnings);
  if (!recording.ok()) return recording.status();
  Warn(played.warnings);
  played.scenario = std::move(recording->scenario);
  const auto backend = OpenBackend(options.backend, types);
  if (!backend.ok()) return backend.status();

  RunChecksum checksum;
  uint64_t compared = 0;
  absl::Status status = PlayFile(**backend, played, [&](const v1::Frame& frame, int tick) {
    checksum.Add(frame);
    const std::optional<v1::Frame>& recorded = recording->frames[tick];
    if (!recorded) return absl::OkStatus();
    ++compared;
    const std::optional<Difference> found = FirstDifference(*recorded, frame);
    if (!found) return absl::OkStatus();
    const std::optional<std::string> bone =
        found->bone ? BoneNameAt(played.scenario, tick, found->session, *found->bone, types)
                    : std::nullopt;
    return absl::DataLossError(absl::StrCat("differs: ", PlaceInFile(played.file), ": ",
                                            DifferenceInWords(*found, frame.number(), bone),
                                            NoteOnVersions(recording->version, **backend)));
  });
  if (!status.ok()) return status;
  if (compared == 0) {
    return Refusal(code::kMissing, PlaceInFile(played.file),
                   "it has no frames to compare with; record them too, or use `sinew run`");
  }
  return Print(absl::StrFormat("%s played, %s the same, checksum %s\n",
                               Counted(recording->frames.size(), "tick"),
                               Counted(compared, "frame"), checksum.ToString()));
}

}  // namespace

Action DefineReplay(CLI::App& command) {
  const auto options = std::make_shared<ReplayOptions>();
  command.description("Play a recording again, and check that every frame has the same bits");
  command.add_option("RECORDING", options->file, "From `sinew run --record` or a client")
      ->required();
  AddServerOptions(command, options->backend);
  AddThreadsOption(command, options->backend.threads);
  command.footer(R"(If a frame differs, it names the first tick, session and bone, and exits 1.

Examples:
  sinew run examples/mannequin_reach.json --record reach.rec
  sinew replay reach.rec --server unix:sinew.sock)");
  return [options](const Registry& types) { return Finish(Replay(*options, types)); };
}

}  // namespace sinew::cli
