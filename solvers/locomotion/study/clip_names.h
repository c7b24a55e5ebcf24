// What clips' names say of them.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

namespace sinew {

class ClipNames {
 public:
  // Words that most of `names` have, such as a character's name, say nothing.
  explicit ClipNames(std::span<const std::string> names);

  // How many of its words are not those of plain standing or going: 0 for "Walk_Fwd_Loop", and 2
  // for "WalkWithBox". A name that has none of those counts for more than any that has.
  size_t Oddness(const std::string& name, bool stands) const;
  static bool SaysItStands(const std::string& name);
  // Whether they name one gait, and differ only in a label, as "Walk_A" and "Walk_B" do.
  static bool AreVariants(const std::string& name, const std::string& other);

 private:
  std::set<std::string> common_;
};

}  // namespace sinew
