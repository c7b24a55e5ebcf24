// Checks and plays files on a backend, and says where in those files each problem lies.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tools/cli/backend/backend.h"
#include "tools/importers/document.h"

namespace sinew::cli {

// `handle` gets each frame with the index in Scenario.ticks of the tick that it answers. If the
// scenario is at fault, the error is a Refusal with all its reasons.
absl::Status PlayFile(Backend& backend, const ResolvedScenario& file,
                      absl::FunctionRef<absl::Status(const v1::Frame&, int tick)> handle);

// Errors here mean that the check could not be made.
absl::StatusOr<v1::CheckRigResponse> CheckFile(Backend& backend, const ImportedRig& file);
// The problems of the scene and, unless those keep it from starting, of every tick.
absl::StatusOr<v1::CheckRigResponse> CheckFile(Backend& backend, const ResolvedScenario& file);

v1::CheckRigResponse ToReport(const ProblemList& problems);

}  // namespace sinew::cli
