#pragma once

#include <string>

namespace sinew {

// One line on standard error, after the time. Users' text in it must be Quoted.
void Log(const std::string& line);

}  // namespace sinew
