// Users' text in messages.
#pragma once

#include <string>
#include <string_view>

#include "sinew/v1/problem.pb.h"

namespace sinew {

// `text` in double quotes: cut to 80 bytes, with quotes, control characters and bytes that are not
// UTF-8 escaped, so that it stays text in a terminal, a log or a status.
std::string Quoted(std::string_view text);

// One line: `code: path: message`.
std::string ToLine(const v1::Problem& problem);

}  // namespace sinew
