#include "tools/importers/roles/bone_names.h"

#include <algorithm>
#include <array>
#include <functional>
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
      {"toe", kToes},          {"toes", kToes},
      {"toebase", kToes},      {"ball", kToes},
      {"つま先", kToes},       {"足先", kToes},
      {"foot", kFoot},         {"ankle", kFoot},
      {"足首", kFoot},         {"lowerleg", kLowerLeg},
      {"lowleg", kLowerLeg},   {"loleg", kLowerLeg},
      {"lwrleg", kLowerLeg},   {"leglower", kLowerLeg},
      {"leglow", kLowerLeg},   {"shin", kLowerLeg},
      {"calf", kLowerLeg},     {"knee", kLowerLeg},
      {"tibia", kLowerLeg},    {"ひざ", kLowerLeg},
      {"膝", kLowerLeg},       {"upperleg", kUpperLeg},
      {"upleg", kUpperLeg},    {"legupper", kUpperLeg},
      {"thigh", kUpperLeg},    {"femur", kUpperLeg},
      {"leg", kLeg},           {"足", kLeg},
      {"hand", kHand},         {"wrist", kHand},
      {"手首", kHand},         {"lowerarm", kLowerArm},
      {"lowarm", kLowerArm},   {"loarm", kLowerArm},
      {"lwrarm", kLowerArm},   {"armlower", kLowerArm},
      {"armlow", kLowerArm},   {"forearm", kLowerArm},
      {"elbow", kLowerArm},    {"radius", kLowerArm},
      {"ひじ", kLowerArm},     {"肘", kLowerArm},
      {"upperarm", kUpperArm}, {"uparm", kUpperArm},
      {"humerus", kUpperArm},  {"arm", kUpperArm},
      {"腕", kUpperArm},       {"clavicle", kClavicle},
      {"collar", kClavicle},   {"shoulder", kShoulder},
      {"shldr", kShoulder},    {"肩", kShoulder},
      {"head", kHead},         {"頭", kHead},
      {"neck", kNeck},         {"lowerneck", kNeck},
      {"upperneck", kNeck},    {"首", kNeck},
      {"hips", kHip},          {"hip", kHip},
      {"pelvis", kHip},
  });
}();

struct FingerWord {
  std::string_view word;
  Finger finger;
};

// The first that matches wins: "middle" may be the middle joint of another finger.
constexpr auto kFingerWords = [] {
  using enum Finger;
  return std::to_array<FingerWord>({
      {"thumb", kThumb},      {"親指", kThumb},  {"index", kIndex},   {"pointer", kIndex},
      {"forefinger", kIndex}, {"人指", kIndex},  {"人差", kIndex},    {"pinky", kLittle},
      {"pinkie", kLittle},    {"小指", kLittle}, {"ring", kRing},     {"ringfinger", kRing},
      {"handring", kRing},    {"薬指", kRing},   {"little", kLittle}, {"small", kLittle},
      {"middle", kMiddle},    {"mid", kMiddle},  {"中指", kMiddle},   {"finger", kUnnamed},
      {"digit", kUnnamed},
  });
}();

constexpr auto kHelperWords = std::to_array<std::string_view>(
    {"twist", "roll", "ik", "fk", "pole", "target", "control", "ctrl", "tweak", "mch", "org",
     "helper", "slot", "socket", "捩", "ＩＫ"});
constexpr auto kDigitWords = std::to_array<std::string_view>(
    {"thumb", "index", "middle", "ring", "pinky", "finger", "fingers", "指"});
constexpr auto kMetacarpalWords = std::to_array<std::string_view>(
    {"metacarpal", "meta", "carpal", "palm", "inhand", "middlehand", "fingerbase"});
constexpr auto kFingertipWords =
    std::to_array<std::string_view>({"tip", "fingertip", "null", "先"});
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
      if (std::ranges::count(kPartWords, rest, &PartWord::word) == 0 &&
          std::ranges::count(kFingerWords, rest, &FingerWord::word) == 0) {
        continue;
      }
      words[i] = rest;
      words.emplace_back(side);
      break;
    }
  }
}

// Says whether a name has a word, or two in a row that make it.
class NameWords {
 public:
  explicit NameWords(std::string_view name)
      : name_(name.substr(name.find_last_of(":|") + 1)),  // Less a namespace, if there is one.
        words_(SplitWords(name_)) {
    SplitSides(words_);
    for (size_t i = 1, count = words_.size(); i < count; ++i) {
      words_.push_back(words_[i - 1] + words_[i]);
    }
  }

  bool operator()(std::string_view word) const {
    // Japanese has no spaces to split at.
    if (!IsAscii(word[0])) return name_.find(word) != std::string_view::npos;
    return std::ranges::find(words_, word) != words_.end();
  }

  // Also within a longer word, as in "lefthandindex", unless it is as short as "ring" in "string".
  bool Within(std::string_view part) const {
    const auto holds = [&](const std::string& word) {
      return word.find(part) != std::string::npos;
    };
    return (*this)(part) || (part.size() > 4 && std::ranges::any_of(words_, holds));
  }

 private:
  std::string_view name_;
  std::vector<std::string> words_;
};

}  // namespace

BoneName ReadBoneName(std::string_view name) {
  const NameWords has(name);
  BoneName read{.end = std::ranges::any_of(kEndWords, std::cref(has)),
                .digit = std::ranges::any_of(kDigitWords, std::cref(has))};
  read.helper = read.digit || std::ranges::any_of(kHelperWords, std::cref(has));
  const bool left = has("left") || has("l") || has("左");
  const bool right = has("right") || has("r") || has("右");
  if (left != right) read.side = left ? BodySide::kLeft : BodySide::kRight;
  const auto part = std::ranges::find_if(kPartWords, std::cref(has), &PartWord::word);
  if (part != kPartWords.end()) read.part = part->part;
  return read;
}

std::optional<FingerName> ReadFingerName(std::string_view name) {
  const NameWords has(name);
  const auto any = [&](const auto& words) { return std::ranges::any_of(words, std::cref(has)); };
  const auto named = std::ranges::find_if(
      kFingerWords, [&](const FingerWord& entry) { return has.Within(entry.word); });
  if (named == kFingerWords.end() || any(kHelperWords) || any(kEndWords) || any(kFingertipWords)) {
    return std::nullopt;
  }
  return FingerName{.finger = named->finger, .metacarpal = any(kMetacarpalWords)};
}

}  // namespace sinew
