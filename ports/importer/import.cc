// The one function of sinew-import.wasm. Its caller shares a file system with it, which is in
// memory.
#include <string>
#include <utility>

#include "sinew/v1/service.pb.h"
#include "tools/importers/document.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

// Returns the warnings.
absl::StatusOr<ProblemList> ResolveRequest() {
  const absl::StatusOr<File> request = ReadFile("/request.pb");
  if (!request.ok()) return request.status();
  ScenarioDocument document;
  if (!document.scenario.ParseFromString(request->bytes)) {
    return Refusal(code::kMalformed, request->name, "it is not a Scenario");
  }
  absl::StatusOr<ResolvedScenario> resolved = ResolveImports(std::move(document));
  if (!resolved.ok()) return resolved.status();
  const absl::Status written =
      WriteFile("/scene.pb", resolved->scenario.scene().SerializeAsString());
  if (!written.ok()) return written;
  return std::move(resolved->warnings);
}

}  // namespace
}  // namespace sinew

// Resolves the imports of the Scenario in /request.pb. Writes its Scene to /scene.pb, unless there
// is an error, and the problems to /problems.pb, as a CheckRigResponse.
extern "C" void sinew_import() {
  const absl::StatusOr<sinew::ProblemList> warnings = sinew::ResolveRequest();
  sinew::v1::CheckRigResponse answer;
  answer.set_ok(warnings.ok());
  for (const auto& problem : warnings.ok() ? *warnings : sinew::ProblemsOf(warnings.status())) {
    *answer.add_problems() = problem;
  }
  sinew::WriteFile("/problems.pb", answer.SerializeAsString()).IgnoreError();
}
