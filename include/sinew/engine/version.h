#pragma once

#include <string_view>

namespace sinew {

// Such as "0.1.0".
std::string_view Version();

}  // namespace sinew
