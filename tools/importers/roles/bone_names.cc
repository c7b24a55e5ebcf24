#include "tools/importers/roles/bone_names.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"

namespace sinew {
namespace {

struct PartWord {
  std::string_view word;
  BodyPart part;
};

// The first that matches wins, so the more exact come first.
constexpr auto kPartWords = [] {
  using enum BodyPart;
  return std::to_array<PartWord>({
      {"toe", kToes},
      {"toes", kToes},
      {"toebase", kToes},
      {"ball", kToes},
      {"つま先", kToes},
      {"足先", kToes},
      {"foot", kFoot},
      {"ankle", kFoot},
      {"足首", kFoot},
      {"lowerleg", kLowerLeg},
      {"lowleg", kLowerLeg},
      {"leglower", kLowerLeg},
      {"shin", kLowerLeg},
      {"calf", kLowerLeg},
      {"knee", kLowerLeg},
      {"tibia", kLowerLeg},
      {"ひざ", kLowerLeg},
      {"膝", kLowerLeg},
      {"upperleg", kUpperLeg},
      {"upleg", kUpperLeg},
      {"legupper", kUpperLeg},
      {"thigh", kUpperLeg},
      {"femur", kUpperLeg},
      {"leg", kLeg},
      {"足", kLeg},
      {"hand", kHand},
      {"wrist", kHand},
      {"手首", kHand},
      {"lowerarm", kLowerArm},
      {"lowarm", kLowerArm},
      {"armlower", kLowerArm},
      {"forearm", kLowerArm},
      {"elbow", kLowerArm},
      {"radius", kLowerArm},
      {"ひじ", kLowerArm},
      {"肘", kLowerArm},
      {"upperarm", kUpperArm},
      {"uparm", kUpperArm},
      {"humerus", kUpperArm},
      {"arm", kUpperArm},
      {"腕", kUpperArm},
      {"clavicle", kClavicle},
      {"collar", kClavicle},
      {"shoulder", kShoulder},
      {"shldr", kShoulder},
      {"肩", kShoulder},
      {"head", kHead},
      {"頭", kHead},
      {"neck", kNeck},
      {"lowerneck", kNeck},
      {"upperneck", kNeck},
      {"首", kNeck},
      {"hips", kHip},
      {"hip", kHip},
      {"pelvis", kHip},
  });
}();

constexpr auto kHelperWords = std::to_array<std::string_view>(
    {"twist",  "roll", "ik",    "fk",     "pole", "target", "control", "ctrl",
     "tweak",  "mch",  "org",   "helper", "slot", "socket", "thumb",   "index",
     "middle", "ring", "pinky", "finger", "捩",   "ＩＫ"});
constexpr auto kEndWords = std::to_array<std::string_view>({"end", "nub", "leaf", "top", "site"});

bool IsAscii(char c) { return absl::ascii_isascii(static_cast<unsigned char>(c)); }
bool IsUpper(char c) { return absl::ascii_isupper(static_cast<unsigned char>(c)); }
bool IsLower(char c) { return absl::ascii_islower(static_cast<unsigned char>(c)); }

// "LHipJoint_02" has "l", "hip" and "joint".
std::vector<std::string> SplitWords(std::string_view name) {
  std::vector<std::string> words;
  for (size_t i = 0; i < name.size(); ++i) {
    if (!IsUpper(name[i]) && !IsLower(name[i])) continue;
    const char before = i > 0 ? name[i - 1] : ' ';
    const char after = i + 1 < name.size() ? name[i + 1] : ' ';
    const bool goes_on =
        IsLower(name[i]) ? IsLower(before) || IsUpper(before) : IsUpper(before) && !IsLower(after);
    if (!goes_on) words.emplace_back();
    words.back() += absl::ascii_tolower(static_cast<unsigned char>(name[i]));
  }
  return words;
}

// Parts "lfemur" and "leftarm" from their sides, but leaves "leg" and "radius" whole.
void SplitSides(std::vector<std::string>& words) {
  for (size_t i = 0, count = words.size(); i < count; ++i) {
    for (const std::string_view side : {"left", "right", "l", "r"}) {
      if (!words[i].starts_with(side)) continue;
      const std::string rest = words[i].substr(side.size());
      if (std::ranges::find(kPartWords, rest, &PartWord::word) == kPartWords.end()) continue;
      words[i] = rest;
      words.emplace_back(side);
      break;
    }
  }
}

}  // namespace

BoneName ReadBoneName(std::string_view name) {
  name.remove_prefix(name.find_last_of(":|") + 1);  // A namespace, if there is one.
  std::vector<std::string> words = SplitWords(name);
  SplitSides(words);
  for (size_t i = 1, count = words.size(); i < count; ++i) words.push_back(words[i - 1] + words[i]);

  const auto has = [&](std::string_view word) {
    // Japanese has no spaces to split at.
    if (!IsAscii(word[0])) return name.find(word) != std::string_view::npos;
    return std::ranges::find(words, word) != words.end();
  };
  BoneName read{.helper = std::ranges::any_of(kHelperWords, has),
                .end = std::ranges::any_of(kEndWords, has)};
  const bool left = has("left") || has("l") || has("左");
  const bool right = has("right") || has("r") || has("右");
  if (left != right) read.side = left ? BodySide::kLeft : BodySide::kRight;
  const auto part = std::ranges::find_if(kPartWords, has, &PartWord::word);
  if (part != kPartWords.end()) read.part = part->part;
  return read;
}

}  // namespace sinew
