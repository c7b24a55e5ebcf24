#include "tools/importers/refusal.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "sinew/v1/service.pb.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

constexpr const char* kProblemsPayload = "type.googleapis.com/sinew.v1.CheckRigResponse";

// Takes `WORD: ` off the front of `line`, where the word has no spaces but between quotes.
std::string TakeLabel(std::string& line) {
  bool quoted = false;
  for (size_t i = 1; i < line.size(); ++i) {
    if (line[i] == '\\') {
      ++i;
    } else if (line[i] == '"') {
      quoted = !quoted;
    } else if (line[i] == ' ' && !quoted) {
      if (line[i - 1] != ':') break;
      std::string label = line.substr(0, i - 1);
      line.erase(0, i + 1);
      return label;
    }
  }
  return "";
}

}  // namespace

v1::Problem ErrorAt(ProblemCode code, std::string path, std::string message) {
  v1::Problem problem;
  problem.set_code(std::string(code.name));
  problem.set_path(std::move(path));
  problem.set_message(std::move(message));
  problem.set_severity(v1::Problem::SEVERITY_ERROR);
  return problem;
}

v1::Problem WarningAt(ProblemCode code, std::string path, std::string message) {
  v1::Problem problem = ErrorAt(code, std::move(path), std::move(message));
  problem.set_severity(v1::Problem::SEVERITY_WARNING);
  return problem;
}

bool HasErrors(const ProblemList& problems) {
  return std::ranges::any_of(problems, [](const v1::Problem& problem) {
    return problem.severity() == v1::Problem::SEVERITY_ERROR;
  });
}

absl::Status Refusal(const ProblemList& problems) {
  std::vector<std::string> lines;
  v1::CheckRigResponse list;
  for (const v1::Problem& problem : problems) {
    lines.push_back(ToLine(problem));
    *list.add_problems() = problem;
  }
  absl::Status status = absl::InvalidArgumentError(absl::StrJoin(lines, "\n"));
  status.SetPayload(kProblemsPayload, absl::Cord(list.SerializeAsString()));
  return status;
}

absl::Status Refusal(ProblemCode code, std::string path, std::string message) {
  return Refusal({ErrorAt(code, std::move(path), std::move(message))});
}

ProblemList ProblemsOf(const absl::Status& status) {
  if (status.ok()) return {};
  const auto payload = status.GetPayload(kProblemsPayload);
  if (v1::CheckRigResponse list; payload && list.ParseFromString(std::string(*payload))) {
    return {list.problems().begin(), list.problems().end()};
  }

  ProblemList problems;
  std::vector<std::string> lines =
      absl::StrSplit(absl::StripTrailingAsciiWhitespace(status.message()), '\n');
  for (std::string& line : lines) {
    std::string label = TakeLabel(line);
    if (label.empty()) {
      label = absl::AsciiStrToLower(absl::StatusCodeToString(status.code()));
      std::ranges::replace(label, '_', '-');
    }
    std::string path = TakeLabel(line);
    problems.push_back(ErrorAt({label}, std::move(path), std::move(line)));
  }
  return problems;
}

std::string PlaceInFile(std::string_view file, int line, std::string_view path) {
  std::string place = Printable(file);
  if (line > 0) absl::StrAppend(&place, ":", line);
  if (!path.empty()) place.append(": ").append(path);
  return place;
}

}  // namespace sinew
