#include "tools/importers/json/suggest.h"

#include "absl/strings/str_join.h"
#include "solvers/base/names.h"
#include "solvers/format/quote.h"

namespace sinew {

std::string SuggestOneOf(std::string_view word, std::span<const std::string> choices) {
  if (choices.empty()) return "remove it";
  const std::string* likeliest = LikeliestName(word, choices);
  return likeliest != nullptr ? "did you mean " + Quoted(*likeliest) + "?"
                              : "use one of " + absl::StrJoin(choices, ", ");
}

}  // namespace sinew
