// Problems as text.
#pragma once

#include <string>

#include "sinew/v1/problem.pb.h"
#include "solvers/format/quote.h"

namespace sinew {

// One line: `code: path: message`.
std::string ToLine(const v1::Problem& problem);

}  // namespace sinew
