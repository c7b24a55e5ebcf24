// Names, and the numbers that stand for them during a tick.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "sinew/engine/limits.h"
#include "solvers/base/problems.h"

namespace sinew {

// The one of `known` that `name` may be a slip for, or null.
const std::string* LikeliestName(std::string_view name, std::span<const std::string> known);
// `did you mean "hips"?`, or else the first few of `known`.
std::string MendForUnknown(std::string_view name, std::span<const std::string> known);

// Reports that there is no `kind` called `name`, with the likeliest of `known` as the mend.
void ReportUnknown(ProblemCode code, std::string_view kind, std::string_view name,
                   std::span<const std::string> known, const Path& path, Problems& problems);

// Whether `name` is neither empty nor too long; an error if it is.
bool CheckName(const std::string& name, const Limits& limits, const Path& path, Problems& problems);

// The same on every machine and in every run, so that columns can hold it in place of the name.
uint64_t NameHash(std::string_view name);

// Things of one kind, numbered in the order that they were added.
class NameTable {
 public:
  // `kind` is what messages call one: "bone".
  NameTable(std::string_view kind, ProblemCode unknown) : kind_(kind), unknown_(unknown) {}

  // Numbers `name`, even if it is bad or taken, which is an error.
  uint32_t Declare(const std::string& name, const Limits& limits, const Path& path,
                   Problems& problems);
  // Numbers `name`, unless it has a number.
  uint32_t Intern(const std::string& name);
  // Gives `number` a second name, unless that one is taken. Returns whether it did.
  bool Alias(const std::string& name, uint32_t number) {
    return numbers_.emplace(name, number).second;
  }

  std::optional<uint32_t> Find(const std::string& name) const;
  // Find, with an error if there is none.
  std::optional<uint32_t> Resolve(const std::string& name, const Path& path,
                                  Problems& problems) const;

  std::string_view kind() const { return kind_; }
  size_t size() const { return names_.size(); }
  const std::string& operator[](size_t number) const { return names_[number]; }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::string_view kind_;
  ProblemCode unknown_;
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, uint32_t> numbers_;
};

}  // namespace sinew
