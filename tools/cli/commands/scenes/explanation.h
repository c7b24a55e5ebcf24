// A session's diagnostics, laid out for people.
#pragma once

#include <cstdint>
#include <string>

#include "sinew/v1/frame.pb.h"

namespace sinew::cli {

// Lines that are safe in a terminal, whatever the names and sentences in `session` hold.
std::string Explanation(const v1::SessionResult& session, uint64_t tick);

}  // namespace sinew::cli
