#include "solvers/locomotion/study/clip_names.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "absl/strings/ascii.h"

namespace sinew {
namespace {

// Each matches the words that start with it.
constexpr auto kStandingStems = std::to_array<std::string_view>({"idl", "stand", "breath", "wait"});
constexpr auto kGoingStems =
    std::to_array<std::string_view>({"walk", "run", "jog", "sprint", "straf", "sidestep", "step",
                                     "trot", "canter", "gallop", "mov"});
constexpr auto kPlainStems = std::to_array<std::string_view>(
    {"forward", "fwd",      "back", "bwd",  "left",  "right",  "side",
     "diag",    "slow",     "fast", "loop", "cycle", "normal", "neutral",
     "default", "standard", "base", "anim", "place", "root",   "motion"});

bool IsAmong(std::span<const std::string_view> stems, const std::string& word) {
  return std::ranges::any_of(stems, [&](std::string_view stem) { return word.starts_with(stem); });
}

// Runs of letters, split before capitals, in lower case. One or two letters are only a label.
std::set<std::string> WordsOf(const std::string& name) {
  std::set<std::string> words;
  std::string word;
  char last = 0;
  for (const char letter : name + " ") {
    if (!absl::ascii_isalpha(letter) ||
        (absl::ascii_isupper(letter) && absl::ascii_islower(last))) {
      if (word.size() > 2) words.insert(word);
      word.clear();
    }
    if (absl::ascii_isalpha(letter)) word += absl::ascii_tolower(letter);
    last = letter;
  }
  return words;
}

}  // namespace

ClipNames::ClipNames(std::span<const std::string> names) {
  std::map<std::string, size_t> counts;
  for (const std::string& name : names) {
    for (const std::string& word : WordsOf(name)) ++counts[word];
  }
  for (const auto& [word, count] : counts) {
    if (4 * count > 3 * names.size()) common_.insert(word);
  }
}

size_t ClipNames::Oddness(const std::string& name, bool stands) const {
  constexpr size_t kNameless = 10;
  size_t odd = 0;
  bool is_named = false;
  for (const std::string& word : WordsOf(name)) {
    const bool names_it = stands ? IsAmong(kStandingStems, word) : IsAmong(kGoingStems, word);
    is_named = is_named || names_it;
    odd += names_it || IsAmong(kPlainStems, word) || common_.contains(word) ? 0 : 1;
  }
  return is_named ? std::min(odd, kNameless - 2) : kNameless;
}

bool ClipNames::AreVariants(const std::string& name, const std::string& other) {
  const std::set<std::string> words = WordsOf(name);
  return words == WordsOf(other) && std::ranges::any_of(words, [](const std::string& word) {
           return IsAmong(kGoingStems, word);
         });
}

bool ClipNames::SaysItStands(const std::string& name) {
  return std::ranges::any_of(WordsOf(name),
                             [](const std::string& word) { return IsAmong(kStandingStems, word); });
}

}  // namespace sinew
