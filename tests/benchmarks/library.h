// A real character with its own clips and their key times: Quaternius's animation library.
#pragma once

#include <optional>

#include "tests/benchmarks/cast.h"

namespace sinew::bench {

// With the first `trios` times three of its clips that move, by name. Nothing without the file.
std::optional<Body> LibraryBody(size_t trios);

}  // namespace sinew::bench
