// What commands print: results on standard output, and the rest on standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "sinew/v1/service.pb.h"
#include "tools/importers/refusal.h"

namespace sinew::cli {

// Writes a result at once. It fails if the disk is full, or nobody reads any more.
absl::Status Print(std::string_view text);

// `output` is "-" for JSON on standard output, or a .json or .pb file, which a failure leaves as it
// was.
absl::Status CheckOutputName(const std::string& output);
absl::Status WriteMessage(const google::protobuf::Message& message, const std::string& output);

// `1 error`, `2 errors`.
std::string Counted(uint64_t count, const char* noun);

// `fix: PLACE: DESCRIPTION`, and a newline.
std::string FixLine(const v1::Fix& fix);

// `error: CODE: PLACE: MESSAGE` or `warning: ...`, one line each.
std::string ToLines(const ProblemList& problems);

void Warn(const ProblemList& problems);

// Reports `status` if it is an error, and returns the exit code for it.
int Finish(const absl::Status& status);

}  // namespace sinew::cli
