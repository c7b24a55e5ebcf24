#include "client/importers/suggest.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "solvers/core/text.h"

namespace sinew {
namespace {

std::string FoldSpelling(std::string_view word) {
  constexpr size_t kLongerThanAnyChoice = 128;
  std::string folded = absl::AsciiStrToLower(std::string(word.substr(0, kLongerThanAnyChoice)));
  std::erase(folded, '_');
  return folded;
}

size_t EditDistance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t changed = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({changed, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string SuggestOneOf(std::string_view word, std::span<const std::string> choices) {
  if (choices.empty()) return "remove it";
  const std::string folded = FoldSpelling(word);
  const auto distance = [&](const std::string& choice) {
    return EditDistance(folded, FoldSpelling(choice));
  };
  const std::string& nearest = *std::ranges::min_element(choices, {}, distance);
  if (distance(nearest) <= (folded.size() + 1) / 3) return "did you mean " + Quoted(nearest) + "?";
  return "use one of " + absl::StrJoin(choices, ", ");
}

}  // namespace sinew
