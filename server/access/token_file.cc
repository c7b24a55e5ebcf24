#include "server/access/token_file.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace sinew {
namespace {

bool IsWord(const std::string& text, size_t least, size_t most) {
  return text.size() >= least && text.size() <= most &&
         std::ranges::all_of(text, absl::ascii_isgraph);
}

// Null if there is none.
const char* FaultOf(const std::vector<std::string>& words) {
  if (words.size() != 3) return "write three words: TOKEN TENANT read-only, or read-write";
  if (!IsWord(words[0], 16, 1024)) {
    return "a token is 16 to 1,024 printable ASCII characters; `openssl rand -hex 32` makes one";
  }
  if (!IsWord(words[1], 1, 64)) return "a tenant's name is 1 to 64 printable ASCII characters";
  if (words[2] != "read-only" && words[2] != "read-write") {
    return "the third word must be read-only or read-write";
  }
  return nullptr;
}

}  // namespace

absl::StatusOr<std::vector<TokenEntry>> ParseTokenFile(absl::string_view text) {
  if (absl::ConsumePrefix(&text, "\xFF\xFE") || absl::ConsumePrefix(&text, "\xFE\xFF")) {
    return absl::InvalidArgumentError("it is in UTF-16; save it as UTF-8");
  }
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");

  std::vector<TokenEntry> entries;
  std::set<std::string> tokens;
  int number = 0;
  const std::string lines = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    ++number;
    std::vector<std::string> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    const auto starts_a_comment = [](const std::string& word) { return word.starts_with('#'); };
    words.erase(std::ranges::find_if(words, starts_a_comment), words.end());
    if (words.empty()) continue;

    const char* fault = FaultOf(words);
    if (fault == nullptr && !tokens.insert(words[0]).second) {
      fault = "an earlier line has the same token; remove one";
    }
    if (fault != nullptr) {
      return absl::InvalidArgumentError(absl::StrCat("line ", number, ": ", fault));
    }
    entries.push_back({std::move(words[0]), std::move(words[1]), words[2] == "read-write"});
  }
  return entries;
}

}  // namespace sinew
