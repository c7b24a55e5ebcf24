// Problems with files, in the same form as the engine's problems with messages.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "sinew/importers/file.h"
#include "sinew/v1/problem.pb.h"
#include "solvers/base/problem_code.h"
#include "solvers/format/quote.h"

namespace sinew {

// Only files can have these.
namespace code {
inline constexpr ProblemCode kCutOff{"cut-off"};
inline constexpr ProblemCode kFileAccess{"file-access"};
inline constexpr ProblemCode kJointHeld{"joint-held"};
inline constexpr ProblemCode kLeftOut{"left-out"};
inline constexpr ProblemCode kMalformed{"malformed"};
inline constexpr ProblemCode kMimicIgnored{"mimic-ignored"};
inline constexpr ProblemCode kNotMetres{"not-metres"};
inline constexpr ProblemCode kOtherSkeleton{"other-skeleton"};
inline constexpr ProblemCode kRangeChanged{"range-changed"};
inline constexpr ProblemCode kRenamed{"renamed"};
inline constexpr ProblemCode kReparented{"reparented"};
inline constexpr ProblemCode kRestOutsideLimit{"rest-outside-limit"};
inline constexpr ProblemCode kRolesUnsure{"roles-unsure"};
inline constexpr ProblemCode kShearDropped{"shear-dropped"};
inline constexpr ProblemCode kUnknownClip{"unknown-clip"};
inline constexpr ProblemCode kWrongFormat{"wrong-format"};
}  // namespace code

v1::Problem ErrorAt(ProblemCode code, std::string path, std::string message);
v1::Problem WarningAt(ProblemCode code, std::string path, std::string message);
bool HasErrors(const ProblemList& problems);

// INVALID_ARGUMENT, with one line for each problem.
absl::Status Refusal(const ProblemList& problems);
absl::Status Refusal(ProblemCode code, std::string path, std::string message);

// The problems that a Refusal was made from. For an error of the engine or a server, its lines.
ProblemList ProblemsOf(const absl::Status& status);

// `FILE:LINE: PATH`, less a line of 0 or an empty path.
std::string PlaceInFile(std::string_view file, int line = 0, std::string_view path = {});

}  // namespace sinew
