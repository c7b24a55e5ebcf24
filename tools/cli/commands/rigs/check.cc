#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/format/quote.h"
#include "tools/cli/backend/backend.h"
#include "tools/cli/backend/playback.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/importers/document.h"
#include "tools/importers/json/message_writer.h"

namespace sinew::cli {
namespace {

struct CheckOptions {
  std::string file;
  BackendOptions backend;
  bool json = false;
};

absl::StatusOr<v1::CheckRigResponse> CheckPath(Backend& backend, const std::string& path) {
  absl::StatusOr<Document> document = ReadDocument(path, Assume::kRig);
  if (!document.ok()) return ToReport(ProblemsOf(document.status()));
  if (const auto* rig = std::get_if<ImportedRig>(&*document)) return CheckFile(backend, *rig);

  const auto scenario = ResolveImports(std::get<ScenarioDocument>(*std::move(document)));
  if (!scenario.ok()) return ToReport(ProblemsOf(scenario.status()));
  return CheckFile(backend, *scenario);
}

std::string FindingText(const v1::LocomotionStudy::Finding& finding) {
  const v1::Locomotion::Gait& gait = finding.gait();
  if (!finding.has_gait()) return finding.used() ? "the idle" : "not used: " + finding.reason();
  std::string text = absl::StrFormat(
      "a gait %s, at %.3g a second toward %.0f degrees, with a stride of %.3g from %.2f to %.2f s",
      finding.travels() ? "that travels" : "in place", gait.speed(), gait.direction_degrees(),
      finding.stride(), gait.from_seconds(), gait.to_seconds());
  if (!finding.used()) return absl::StrCat(text, "; not used: ", finding.reason());
  for (const v1::Locomotion::Contact& contact : gait.contacts()) {
    absl::StrAppendFormat(&text, "; %s is down from %.2f to %.2f s", Quoted(contact.foot()),
                          contact.down_seconds(), contact.up_seconds());
  }
  return text;
}

// The clips that are used come first.
std::string StudyText(const v1::LocomotionStudy& study) {
  std::string text = absl::StrCat("locomotion: state ", Quoted(study.state()), "\n");
  for (const bool used : {true, false}) {
    for (const v1::LocomotionStudy::Finding& finding : study.findings()) {
      if (finding.used() != used) continue;
      absl::StrAppend(&text, "  ", Quoted(finding.clip()), ": ", FindingText(finding), "\n");
    }
  }
  return text;
}

std::string ReportText(const v1::CheckRigResponse& report) {
  const ProblemList problems(report.problems().begin(), report.problems().end());
  const auto warnings =
      std::ranges::count(problems, v1::Problem::SEVERITY_WARNING, &v1::Problem::severity);
  std::string text = ToLines(problems);
  for (const v1::Fix& fix : report.fixes()) text += FixLine(fix);
  if (!report.fixes().empty()) text += "`sinew chain check --fix` applies the fixes\n";
  for (const v1::Facing& facing : report.facings()) {
    absl::StrAppend(&text, "facing: ", facing.path(), ": the ", facing.axis(), " axis of ",
                    Quoted(facing.bone()), " faces forward at rest\n");
  }
  for (const v1::LocomotionStudy& study : report.locomotion()) text += StudyText(study);
  return absl::StrCat(
      text, report.ok() ? "ok: " : "failed: ", Counted(std::ssize(problems) - warnings, "error"),
      ", ", Counted(warnings, "warning"), "\n");
}

int Check(const CheckOptions& options, const Registry& types) {
  const auto backend = OpenBackend(options.backend, types);
  if (!backend.ok()) return Finish(backend.status());
  const absl::StatusOr<v1::CheckRigResponse> report = CheckPath(**backend, options.file);
  if (!report.ok()) return Finish(report.status());

  const absl::StatusOr<std::string> text =
      options.json ? ToJson(*report, JsonLayout::kIndented) : ReportText(*report);
  const int printed = Finish(text.ok() ? Print(*text) : text.status());
  return report->ok() ? printed : EXIT_FAILURE;
}

}  // namespace

Action DefineCheck(CLI::App& command) {
  const auto options = std::make_shared<CheckOptions>();
  command.description("List every problem of a file, each with its place and its mend");
  command.add_option("FILE", options->file, "A model, a rig or a scenario")->required();
  AddServerOptions(command, options->backend);
  command.add_flag("--json", options->json, "Print a CheckRigResponse as JSON");
  command.footer(R"(A scenario's ticks are played, to find the updates that would be refused.
It exits 1 if there is an error, and 0 if there are only warnings.

Examples:
  sinew check hero.json
  sinew check examples/arm.json --json)");
  return [options](const Registry& types) { return Check(*options, types); };
}

}  // namespace sinew::cli
