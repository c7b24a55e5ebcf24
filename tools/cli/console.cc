#include "tools/cli/console.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/format/seal.h"
#include "tools/importers/file.h"
#include "tools/importers/json/message_writer.h"

namespace sinew::cli {

absl::Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  return absl::DataLossError("file-access: <stdout>: cannot write it: " +
                             std::generic_category().message(errno));
}

absl::Status CheckOutputName(const std::string& output) {
  const std::string extension = ExtensionOf(output);
  if (output == "-" || extension == ".json" || extension == ".pb") return absl::OkStatus();
  return Refusal(code::kWrongFormat, PlaceInFile(output),
                 "the output's name must end in .json or .pb");
}

absl::Status WriteMessage(const google::protobuf::Message& message, const std::string& output) {
  const absl::StatusOr<std::string> bytes =
      ExtensionOf(output) == ".pb" ? SortedBytes(message) : ToJson(message, JsonLayout::kIndented);
  if (!bytes.ok()) return bytes.status();
  return output == "-" ? Print(*bytes) : WriteFile(output, *bytes);
}

std::string Counted(uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string FixLine(const v1::Fix& fix) {
  return absl::StrCat("fix: ", fix.path(), ": ", fix.description(), "\n");
}

std::string ToLines(const ProblemList& problems) {
  std::string lines;
  for (const v1::Problem& problem : problems) {
    const bool warning = problem.severity() == v1::Problem::SEVERITY_WARNING;
    absl::StrAppend(&lines, warning ? "warning: " : "error: ", ToLine(problem), "\n");
  }
  return lines;
}

void Warn(const ProblemList& problems) { std::cerr << ToLines(problems); }

int Finish(const absl::Status& status) {
  Warn(ProblemsOf(status));
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace sinew::cli
