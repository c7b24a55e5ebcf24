#include "solvers/base/names.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

constexpr size_t kComparedBytes = 48;
constexpr size_t kNamesListed = 8;

// Levenshtein's distance between the ends of two names, ignoring case. Exporters put their prefixes
// in front, so the end is what tells names apart.
size_t EditDistance(std::string_view a, std::string_view b) {
  a.remove_prefix(a.size() - std::min(a.size(), kComparedBytes));
  b.remove_prefix(b.size() - std::min(b.size(), kComparedBytes));
  std::array<size_t, kComparedBytes + 1> row{};
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char from : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool same = absl::ascii_tolower(static_cast<unsigned char>(from)) ==
                        absl::ascii_tolower(static_cast<unsigned char>(b[j - 1]));
      const size_t cost = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], cost);
    }
  }
  return row[b.size()];
}

}  // namespace

const std::string* LikeliestName(std::string_view name, std::span<const std::string> known) {
  const std::string* best = nullptr;
  size_t best_distance = std::max<size_t>(name.size(), 3) * 2 / 3 + 1;
  for (const std::string& candidate : known) {
    if (candidate == name) continue;
    size_t distance = EditDistance(name, candidate);
    if (name.size() >= 3 && candidate.ends_with(name)) distance = std::min<size_t>(distance, 1);
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string MendForUnknown(std::string_view name, std::span<const std::string> known) {
  if (const std::string* likeliest = LikeliestName(name, known)) {
    return absl::StrCat("did you mean ", Quoted(*likeliest), "?");
  }
  if (known.empty()) return "there are none, so declare it first";
  std::string mend = "use one of ";
  for (size_t i = 0; i < std::min(known.size(), kNamesListed); ++i) {
    absl::StrAppend(&mend, i == 0 ? "" : ", ", Quoted(known[i]));
  }
  if (known.size() > kNamesListed) {
    absl::StrAppend(&mend, " and ", known.size() - kNamesListed, " more");
  }
  return mend;
}

void ReportUnknown(ProblemCode code, std::string_view kind, std::string_view name,
                   std::span<const std::string> known, const Path& path, Problems& problems) {
  const std::string mend =
      problems.wants_suggestions() ? MendForUnknown(name, known) : "check its spelling";
  if (name.empty()) {
    problems.Error(code::kMissing, path,
                   absl::StrCat("no ", std::string(kind), " is named; ", mend));
  } else {
    problems.Error(code, path,
                   absl::StrCat("no ", std::string(kind), " ", Quoted(name), "; ", mend));
  }
}

bool CheckName(const std::string& name, const Limits& limits, const Path& path,
               Problems& problems) {
  if (name.empty()) {
    problems.Error(code::kMissing, path, "the name is empty; give one");
    return false;
  }
  return problems.WithinLimit(name.size(), limits.name_bytes, "name_bytes", path);
}

uint64_t NameHash(std::string_view name) {
  uint64_t hash = 0xCBF29CE484222325;  // FNV-1a.
  for (const char byte : name) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
  return hash;
}

uint32_t NameTable::Declare(const std::string& name, const Limits& limits, const Path& path,
                            Problems& problems) {
  const auto number = static_cast<uint32_t>(names_.size());
  // A name past the limit is cut, so that what is derived from it stays small.
  names_.push_back(name.substr(0, limits.name_bytes));
  if (CheckName(name, limits, path, problems) && !numbers_.emplace(name, number).second) {
    problems.Error(code::kDuplicate, path,
                   absl::StrCat("there is already a ", std::string(kind_), " called ", Quoted(name),
                                "; rename or remove one"));
  }
  return number;
}

uint32_t NameTable::Intern(const std::string& name) {
  const auto [entry, added] = numbers_.emplace(name, static_cast<uint32_t>(names_.size()));
  if (added) names_.push_back(name);
  return entry->second;
}

std::optional<uint32_t> NameTable::Find(const std::string& name) const {
  const auto entry = numbers_.find(name);
  return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
}

std::optional<uint32_t> NameTable::Resolve(const std::string& name, const Path& path,
                                           Problems& problems) const {
  const std::optional<uint32_t> number = Find(name);
  if (!number) ReportUnknown(unknown_, kind_, name, names_, path, problems);
  return number;
}

}  // namespace sinew
