// What to offer for a misspelt word.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sinew {

// `did you mean "weight"?` if one of `choices` is near `word`. Otherwise `use one of a, b, c`,
// with all of them.
std::string SuggestOneOf(std::string_view word, std::span<const std::string> choices);

}  // namespace sinew
