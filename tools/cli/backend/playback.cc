#include "tools/cli/backend/playback.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "sinew/engine/scenario.h"
#include "solvers/format/quote.h"
#include "tools/cli/progress.h"

namespace sinew::cli {
namespace {

// `problem`, whose path starts inside `part` of `file`.
v1::Problem Located(v1::Problem problem, const std::string& file, const std::string& part) {
  const char* dot = part.empty() || problem.path().empty() ? "" : ".";
  problem.set_path(PlaceInFile(file, 0, absl::StrCat(part, dot, problem.path())));
  return problem;
}

std::string TickPath(int index) { return absl::StrCat("ticks[", index, "]"); }

// Why `scene` is refused or, if it is not, the warnings that its first frame will have.
absl::StatusOr<ProblemList> TryScene(Backend& backend, const v1::Scene& scene) {
  v1::Scenario trial;
  *trial.mutable_scene() = scene;
  trial.add_ticks();
  ProblemList warnings;
  absl::Status status = backend.Play(trial, [&](const v1::Frame& frame) {
    warnings.assign(frame.problems().begin(), frame.problems().end());
    return absl::OkStatus();
  });
  if (absl::IsInvalidArgument(status)) return ProblemsOf(status);
  if (!status.ok()) return status;
  return warnings;
}

// Adds the fixes, facings and studies of `report` to `notes`. `place` turns a path into a place in
// a file.
template <typename Place>
void AddNotes(const v1::CheckRigResponse& report, Place place, v1::CheckRigResponse& notes) {
  for (const v1::Fix& fix : report.fixes()) (*notes.add_fixes() = fix).set_path(place(fix.path()));
  for (const v1::Facing& facing : report.facings()) {
    (*notes.add_facings() = facing).set_path(place(facing.path()));
  }
  notes.mutable_locomotion()->MergeFrom(report.locomotion());
}

// A server cuts a long refusal short. So ask about each rig alone, and then about the scene with a
// stand-in for each broken one.
absl::StatusOr<ProblemList> SceneProblems(Backend& backend, const ResolvedScenario& file,
                                          v1::CheckRigResponse& notes) {
  v1::Scene scene = file.scenario.scene();
  std::map<std::string, v1::Rig*> rigs;
  for (auto& [name, rig] : *scene.mutable_rigs()) rigs[name] = &rig;

  ProblemList problems;
  for (const auto& [name, rig] : rigs) {
    absl::StatusOr<v1::CheckRigResponse> report = backend.CheckRig(*rig);
    if (!report.ok()) return report.status();
    const auto place = std::bind_front(&ResolvedScenario::PlaceInRig, &file, name);
    AddNotes(*report, place, notes);
    for (v1::Problem& problem : *report->mutable_problems()) {
      problem.set_path(place(problem.path()));
      problems.push_back(std::move(problem));
    }
    if (!report->ok()) {
      rig->Clear();
      rig->add_bones()->set_name("stand-in");
      scene.mutable_output()->clear_world();
    }
  }

  const absl::StatusOr<ProblemList> rest = TryScene(backend, scene);
  if (!rest.ok()) return rest.status();
  for (const v1::Problem& problem : *rest) {
    const bool inside_a_rig = std::ranges::any_of(rigs, [&](const auto& rig) {
      return problem.path().starts_with(absl::StrCat("rigs[", Quoted(rig.first), "]."));
    });
    if (!inside_a_rig) problems.push_back(Located(problem, file.file, "scene"));
  }
  return problems;
}

// Appends the problems of the ticks to `problems`, each once however often its tick repeats.
absl::Status AddTickProblems(Backend& backend, const ResolvedScenario& file,
                             ProblemList& problems) {
  const absl::StatusOr<ProblemList> scene_warnings = TryScene(backend, file.scenario.scene());
  if (!scene_warnings.ok()) return scene_warnings.status();
  std::set<std::pair<int, std::string>> seen;
  for (const v1::Problem& warning : *scene_warnings) seen.emplace(0, warning.SerializeAsString());

  absl::Status status = PlayFile(backend, file, [&](const v1::Frame& frame, int tick) {
    for (const v1::Problem& problem : frame.problems()) {
      if (seen.emplace(tick, problem.SerializeAsString()).second) {
        problems.push_back(Located(problem, file.file, TickPath(tick)));
      }
    }
    return absl::OkStatus();
  });
  if (!absl::IsInvalidArgument(status)) return status;
  for (v1::Problem& problem : ProblemsOf(status)) problems.push_back(std::move(problem));
  return absl::OkStatus();
}

}  // namespace

absl::Status PlayFile(Backend& backend, const ResolvedScenario& file,
                      absl::FunctionRef<absl::Status(const v1::Frame&, int tick)> handle) {
  int tick = 0;
  uint32_t answers = 0;  // To that tick and its repeats.
  uint64_t played = 0;
  const uint64_t total = CountTicks(file.scenario);
  ProgressDisplay display;
  absl::Status status = backend.Play(file.scenario, [&](const v1::Frame& frame) {
    absl::Status handled = handle(frame, tick);
    ++played;
    display.Show([&] { return absl::StrCat("tick ", played, " of ", total); });
    if (++answers >= file.scenario.ticks(tick).repeat()) {
      ++tick;
      answers = 0;
    }
    return handled;
  });

  const bool wrong_number = absl::IsFailedPrecondition(status);
  if (!wrong_number && !absl::IsInvalidArgument(status)) return status;
  if (!wrong_number) {
    v1::CheckRigResponse notes;
    const absl::StatusOr<ProblemList> problems = SceneProblems(backend, file, notes);
    if (problems.ok() && HasErrors(*problems)) return Refusal(*problems);
  }
  ProblemList problems = ProblemsOf(status);
  for (v1::Problem& problem : problems) {
    problem = Located(problem, file.file, wrong_number ? TickPath(tick) : "");
  }
  return Refusal(problems);
}

absl::StatusOr<v1::CheckRigResponse> CheckFile(Backend& backend, const ImportedRig& file) {
  absl::StatusOr<v1::CheckRigResponse> report = backend.CheckRig(file.rig);
  if (!report.ok()) return report;
  for (v1::Problem& problem : *report->mutable_problems()) {
    problem = Located(problem, file.file, "");
  }
  const auto locate = [&](auto& note) { note.set_path(PlaceInFile(file.file, 0, note.path())); };
  std::ranges::for_each(*report->mutable_fixes(), locate);
  std::ranges::for_each(*report->mutable_facings(), locate);
  report->mutable_problems()->Add(file.warnings.begin(), file.warnings.end());
  return report;
}

absl::StatusOr<v1::CheckRigResponse> CheckFile(Backend& backend, const ResolvedScenario& file) {
  v1::CheckRigResponse report;
  absl::StatusOr<ProblemList> problems = SceneProblems(backend, file, report);
  if (!problems.ok()) return problems.status();
  problems->insert(problems->begin(), file.warnings.begin(), file.warnings.end());
  if (!HasErrors(*problems)) {
    if (absl::Status played = AddTickProblems(backend, file, *problems); !played.ok()) {
      return played;
    }
  }
  report.MergeFrom(ToReport(*problems));
  return report;
}

v1::CheckRigResponse ToReport(const ProblemList& problems) {
  v1::CheckRigResponse report;
  report.set_ok(!HasErrors(problems));
  report.mutable_problems()->Add(problems.begin(), problems.end());
  return report;
}

}  // namespace sinew::cli
