#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sinew/engine/check.h"
#include "sinew/engine/scene.h"
#include "solvers/authoring/guard_fit.h"
#include "solvers/base/names.h"
#include "solvers/format/quote.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/progress.h"
#include "tools/cli/rig_file.h"

namespace sinew::cli {
namespace {

constexpr double kTrialTickSeconds = 1.0 / 60;
constexpr uint64_t kMostTrialFrames = 60 * 60 * 60;  // Of one clip: an hour.

struct GuardOptions {
  std::string file;
  std::string output = "-";
  std::string rig;
  GuardFit fit;
  bool no_clips = false;
};

// A refusal with the errors among `problems`, each at its place in the file.
template <typename Problems>
absl::Status RefuseErrors(const Problems& problems, const RigFile& file) {
  ProblemList errors;
  for (const v1::Problem& problem : problems) {
    if (problem.severity() != v1::Problem::SEVERITY_ERROR) continue;
    errors.emplace_back(problem).set_path(file.Place(problem.path()));
  }
  return Refusal(errors);
}

// Those that --clips names, or else all.
absl::StatusOr<std::vector<std::string>> ChosenClips(const v1::Rig& rig,
                                                     const std::vector<std::string>& named) {
  std::vector<std::string> all;
  for (const v1::Clip& clip : rig.clips()) all.push_back(clip.name());
  for (const std::string& name : named) {
    if (std::ranges::find(all, name) != all.end()) continue;
    return Refusal(code::kMissing, "--clips",
                   absl::StrCat("no clip ", Quoted(name), "; ", MendForUnknown(name, all)));
  }
  return named.empty() ? all : named;
}

absl::Status FitGuardOfFile(const GuardOptions& options) {
  if (absl::Status name = CheckOutputName(options.output); !name.ok()) return name;
  absl::StatusOr<RigFile> file = RigFile::Read(options.file, options.rig);
  if (!file.ok()) return file.status();
  Warn(file->warnings());
  v1::Rig rig = file->rig();
  if (options.no_clips) rig.clear_clips();
  const auto clips = ChosenClips(rig, options.fit.clips);
  if (!clips.ok()) return clips.status();

  const Limits limits;
  Problems problems(limits.problems);
  std::optional<v1::Guard> guard = FitGuard(rig, options.fit, limits, problems);
  if (!guard) return RefuseErrors(problems.Take(), *file);
  const auto unlimited = std::ranges::count_if(
      guard->bones(), [](const v1::Guard::Bone& bone) { return !bone.rotation().has_bend(); });
  std::cerr << "limits for " << Counted(static_cast<uint64_t>(guard->bones_size()), "bone")
            << ", from "
            << (!clips->empty()       ? Counted(clips->size(), "clip")
                : rig.roles().empty() ? "the rest pose alone"
                                      : "human anatomy")
            << "; " << unlimited << " with no range of rotation\n";
  *file->rig().mutable_guard() = *std::move(guard);
  return file->Write(options.output);
}

struct ViolationCounts {
  std::string ToLine(const std::string& name) const {
    return absl::StrFormat("%7d %8d %5.1f%%  %s", frames, flagged,
                           100.0 * static_cast<double>(flagged) / static_cast<double>(frames),
                           name);
  }

  uint64_t frames = 0;
  uint64_t flagged = 0;
};

// Session 1 plays a clip, and session 2 is sent its poses, as a client would send them.
class GuardCheck {
 public:
  static v1::Scene SceneFor(v1::Rig rig) {
    rig.clear_sets();
    rig.clear_slots();
    rig.clear_animator();
    rig.mutable_guard()->clear_targets();
    rig.mutable_guard()->clear_interpolation_seconds();
    v1::Scene scene;
    (*scene.mutable_rigs())["rig"] = std::move(rig);
    scene.mutable_output()->set_bones(v1::Output::ALL);
    scene.mutable_output()->set_playing(true);
    return scene;
  }

  explicit GuardCheck(std::unique_ptr<Scene> scene) : scene_(std::move(scene)) {
    for (const uint64_t id : {1, 2}) {
      v1::Spawn& spawn = *tick_.add_spawn();
      spawn.set_id(id);
      spawn.set_rig("rig");
    }
  }

  // Returns the clip's line of the table.
  std::string Run(const std::string& clip) {
    tick_.set_dt(0);
    v1::SessionUpdate& command = *tick_.add_updates();
    command.set_id(1);
    command.add_play()->set_state(clip);
    command.mutable_play(0)->set_once(true);
    const v1::Frame* frame = Step();

    ViolationCounts counts;
    std::map<std::string, uint64_t> causes;
    for (float before = -1; ClipSeconds(*frame) > before && counts.frames < kMostTrialFrames;) {
      before = ClipSeconds(*frame);
      tick_.set_dt(kTrialTickSeconds);
      v1::SessionUpdate& update = *tick_.add_updates();
      update.set_id(2);
      update.set_teleport(counts.frames++ == 0);
      *update.mutable_pose() = frame->sessions(0).pose();
      frame = Step();
      counts.flagged += frame->violations().empty() ? 0 : 1;
      for (const v1::Violation& violation : frame->violations()) ++causes[InWords(violation)];
    }
    total_.frames += counts.frames;
    total_.flagged += counts.flagged;
    const auto most = std::ranges::max_element(causes, {}, [](const auto& c) { return c.second; });
    return counts.ToLine(Printable(clip)) + (causes.empty() ? "" : ": mostly " + most->first) +
           "\n";
  }

  const ViolationCounts& total() const { return total_; }

 private:
  static float ClipSeconds(const v1::Frame& frame) {
    const auto& playing = frame.sessions(0).playing();
    return playing.empty() ? 0 : playing[playing.size() - 1].seconds();
  }

  static std::string InWords(const v1::Violation& violation) {
    return absl::StrCat(absl::AsciiStrToLower(v1::Violation::Rule_Name(violation.rule())), " of ",
                        Quoted(violation.bone()));
  }

  // A tick with no number and no repeat is never refused.
  const v1::Frame* Step() {
    const v1::Frame* frame = scene_->Step(tick_).value();
    tick_.Clear();
    return frame;
  }

  std::unique_ptr<Scene> scene_;
  v1::Tick tick_;
  ViolationCounts total_;
};

absl::StatusOr<ViolationCounts> TryGuardOfFile(const GuardOptions& options, const Registry& types) {
  absl::StatusOr<RigFile> file = RigFile::Read(options.file, options.rig);
  if (!file.ok()) return file.status();
  Warn(file->warnings());
  if (const v1::CheckRigResponse report = CheckRig(file->rig(), types); !report.ok()) {
    return RefuseErrors(report.problems(), *file);
  }
  const auto clips = ChosenClips(file->rig(), options.fit.clips);
  if (!clips.ok()) return clips.status();
  if (clips->empty()) {
    return Refusal(code::kMissing, file->Place(), "it has no clips to try; import it with some");
  }
  if (!file->rig().has_guard()) std::cerr << "it has no guard, so the default one is tried\n";

  auto scene = Scene::Create(GuardCheck::SceneFor(file->rig()), {.types = &types});
  if (!scene.ok()) return scene.status();
  GuardCheck check(*std::move(scene));
  std::string table = " frames  flagged  share  clip\n";
  ProgressDisplay display;
  for (size_t i = 0; i < clips->size(); ++i) {
    display.Show([&] { return absl::StrCat("clip ", i + 1, " of ", clips->size()); });
    table += check.Run((*clips)[i]);
  }
  display.Clear();
  table += check.total().ToLine("in all") + "\n";
  if (absl::Status printed = Print(table); !printed.ok()) return printed;
  return check.total();
}

CLI::App& AddGuardCommand(CLI::App& parent, const char* name, const char* description,
                          GuardOptions& options) {
  CLI::App& command = *parent.add_subcommand(name, description);
  command.add_option("FILE", options.file, "A model, a rig or a scenario")->required();
  AddRigOption(command, options.rig);
  command.add_option("--clips", options.fit.clips, "Use only these clips. Default: all")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  return command;
}

}  // namespace

Action DefineGuard(CLI::App& command) {
  const auto options = std::make_shared<GuardOptions>();
  command.description("Fit a pose guard's limits to a rig's clips, and try clips against them");
  command.footer(R"(Examples:
  sinew guard fit hero.glb -o hero.pb
  sinew guard fit hero.glb --clips Idle,Walk,Run --margin-degrees 15 -o hero.pb
  sinew guard check hero.pb
  sinew guard fit builtin:mannequin --no-clips)");
  command.require_subcommand(1);

  CLI::App& fit = AddGuardCommand(
      command, "fit", "Write the rig with limits from its clips or, without any, its anatomy",
      *options);
  AddOutputOption(fit, options->output);
  fit.add_flag("--no-clips", options->no_clips, "Write the default limits, whatever clips it has")
      ->excludes("--clips");
  fit.add_option("--margin-degrees", options->fit.margin_degrees,
                 "Added at both ends of each angle's range. Default 10, or 60 for a bone that has "
                 "no anatomy")
      ->check(CLI::Range(0.0, 180.0));
  fit.add_option("--margin-share", options->fit.margin_share,
                 "Added at both ends of each translation's range, as a part of the bone's length "
                 "or of its travel. Default 0.05 of the length, or 0.25 of the travel")
      ->check(CLI::Range(0.0, 1000.0));
  fit.add_option("--speed-factor", options->fit.speed_factor,
                 "How many times the speed of its fastest half second a bone or a body is allowed. "
                 "Default 1.5")
      ->check(CLI::Range(1.0, 1000.0));
  AddGuardCommand(command, "check",
                  "Stream clips at 60 Hz, and count the frames flagged. It fails if any is",
                  *options);

  return [options, &command](const Registry& types) {
    if (command.got_subcommand("fit")) return Finish(FitGuardOfFile(*options));
    const absl::StatusOr<ViolationCounts> total = TryGuardOfFile(*options, types);
    if (!total.ok()) return Finish(total.status());
    return total->flagged == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  };
}

}  // namespace sinew::cli
