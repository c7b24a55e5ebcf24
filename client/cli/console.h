// What commands print: results on standard output, and the rest on standard error.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/importers/refusal.h"

namespace sinew::cli {

// Writes a result at once. It fails if the disk is full, or nobody reads any more.
absl::Status Print(std::string_view text);

// `error: CODE: PLACE: MESSAGE` or `warning: ...`, one line each.
std::string ToLines(const ProblemList& problems);

void Warn(const ProblemList& problems);

// Reports `status` if it is an error, and returns the exit code for it.
int Finish(const absl::Status& status);

}  // namespace sinew::cli
