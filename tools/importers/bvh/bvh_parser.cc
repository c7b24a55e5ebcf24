#include "tools/importers/bvh/bvh_parser.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "solvers/format/quote.h"
#include "tools/importers/encoding.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

// After the first fault, every word is empty and every number 0.
class BvhParser {
 public:
  explicit BvhParser(const File& file) : file_(file.name), text_(file.bytes) {
    if (file.bytes.starts_with(kUtf8Mark)) text_.remove_prefix(kUtf8Mark.size());
    // A writer that follows its locale does so for Frame Time and all the frames.
    const absl::string_view motion = text_.substr(text_.rfind(':') + 1);
    decimal_commas_ = !absl::StrContains(motion, '.');
  }

  absl::StatusOr<BvhFile> Parse() && {
    if (!Accept("HIERARCHY")) {
      return Refusal(code::kWrongFormat, PlaceInFile(file_),
                     "it does not start with HIERARCHY, as BVH does; export the motion again");
    }
    Expect("ROOT");
    do {
      ReadTree();
    } while (Accept("ROOT"));
    if (!Peek().empty()) ReadMotion();
    if (!status_.ok()) return status_;
    return std::move(bvh_);
  }

 private:
  void ReadTree() {
    std::optional<size_t> open = Open(ReadName(), std::nullopt);
    while (open && status_.ok()) {
      if (Accept("JOINT")) {
        open = Open(ReadName(), open);
      } else if (Accept("EndSite") || (Accept("End") && Expect("Site"))) {
        ReadName();
        open = Open(bvh_.joints[*open].name + "_end", open);
      } else if (Accept("OFFSET")) {
        for (double& value : bvh_.joints[*open].offset) value = Number();
      } else if (Accept("CHANNELS")) {
        ReadChannels(bvh_.joints[*open].channels);
      } else if (Accept("}")) {
        open = bvh_.joints[*open].parent;
      } else {
        Unexpected("OFFSET, CHANNELS, JOINT, End Site or }");
      }
    }
  }

  size_t Open(std::string name, std::optional<size_t> parent) {
    constexpr size_t kMaxNameBytes = 1024;
    if (bvh_.joints.size() == kMaxBvhJoints || name.size() > kMaxNameBytes) {
      Fail(code::kLimitExceeded, absl::StrCat("the limits are ", kMaxBvhJoints, " joints and ",
                                              kMaxNameBytes, " bytes in a name; export less"));
    }
    bvh_.joints.push_back({.name = std::move(name), .line = line_, .parent = parent});
    Expect("{");
    return bvh_.joints.size() - 1;
  }

  // The rest of the line, since a name may have spaces.
  std::string ReadName() {
    const absl::string_view name = text_.substr(0, text_.find_first_of("{\r\n"));
    text_.remove_prefix(name.size());
    return std::string(absl::StripAsciiWhitespace(name));
  }

  void ReadChannels(std::vector<BvhChannel>& channels) {
    constexpr size_t kMaxChannels = 9;
    constexpr std::array kKinds = {"position", "rotation", "scale"};
    const size_t count = Count();
    if (count > kMaxChannels - channels.size()) {
      Fail(code::kMalformed, "a joint has at most 9 channels; export the motion again");
    }
    for (size_t i = 0; i < count && status_.ok(); ++i) {
      const std::string word = absl::AsciiStrToLower(Peek());
      const size_t axis = word.empty() ? std::string::npos : std::string_view("xyz").find(word[0]);
      // NOLINTNEXTLINE(readability-qualified-auto): libc++'s iterator is no pointer.
      const auto kind =
          axis == std::string::npos ? kKinds.end() : std::ranges::find(kKinds, word.substr(1));
      if (kind == kKinds.end()) return Unexpected("a channel such as Xposition or Zrotation");
      text_.remove_prefix(word.size());
      channels.push_back({.kind = static_cast<BvhChannel::Kind>(kind - kKinds.begin()),
                          .axis = static_cast<uint8_t>(axis),
                          .column = bvh_.columns++});
    }
  }

  void ReadMotion() {
    Expect("MOTION");
    Expect("Frames");
    Accept(":");
    const size_t declared = Count();
    const std::string count_place = PlaceInFile(file_, line_);
    CheckFrameCount(declared);
    Expect("Frame");
    Expect("Time");
    Accept(":");
    bvh_.frame_seconds = Number();
    CheckFrameTime(declared);
    while (bvh_.frames < declared && status_.ok()) ReadFrame(declared);

    // Some writers give the last frame's number for the count. More values than that make frames
    // only if the lines show that it is not CHANNELS that is wrong.
    while (!Peek().empty() && frames_end_lines_ && bvh_.columns > 0) {
      CheckFrameCount(bvh_.frames + 1);
      CheckFrameTime(bvh_.frames + 1);
      ReadFrame(bvh_.frames + 1);
    }
    if (!Peek().empty()) {
      Fail(code::kMalformed, absl::StrCat("there is more after its ", declared, " frames of ",
                                          bvh_.columns, " values; correct Frames or CHANNELS"));
    }
    if (bvh_.frames == declared) return;
    bvh_.warnings.push_back(
        WarningAt(code::kWrongLength, count_place,
                  absl::StrCat("it declares ", declared, " frames but has ", bvh_.frames,
                               ", and all are read; correct Frames")));
  }

  void CheckFrameCount(size_t frames) {
    if (frames <= kMaxBvhJointFrames / bvh_.joints.size()) return;
    Fail(code::kLimitExceeded, absl::StrCat("joints times frames is over the limit of ",
                                            kMaxBvhJointFrames, "; split the motion"));
  }

  void CheckFrameTime(size_t frames) {
    if (bvh_.frame_seconds < 0 || (bvh_.frame_seconds == 0 && frames > 1)) {
      Fail(code::kOutOfRange, "Frame Time must be more than 0; give the seconds between frames");
    }
  }

  void ReadFrame(size_t frames) {
    ++bvh_.frames;
    for (size_t column = 0; column < bvh_.columns; ++column) {
      if (Peek().empty()) {
        return Fail(code::kCutOff, absl::StrCat("it ends in frame ", bvh_.frames, " of ", frames,
                                                "; copy it again, or correct Frames"));
      }
      bvh_.values.push_back(Number());
    }
    const int last_line = line_;
    if (!Peek().empty() && line_ == last_line) frames_end_lines_ = false;
  }

  // Skips to the next word and returns it.
  absl::string_view Peek() {
    const auto is_blank = [](char c) {
      return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1A' || c == '\0';
    };
    const auto is_mark = [](char c) { return c == '{' || c == '}' || c == ':'; };
    for (; !text_.empty() && is_blank(text_[0]); text_.remove_prefix(1)) {
      if (text_[0] == '\n' || (text_[0] == '\r' && !absl::StartsWith(text_, "\r\n"))) ++line_;
    }
    size_t size = 0;
    while (size < text_.size() && !is_blank(text_[size]) && !is_mark(text_[size])) ++size;
    return text_.substr(0, std::max<size_t>(size, 1));
  }

  bool Accept(absl::string_view keyword) {
    if (!absl::EqualsIgnoreCase(Peek(), keyword)) return false;
    text_.remove_prefix(keyword.size());
    return true;
  }

  bool Expect(absl::string_view keyword) {
    if (!Accept(keyword)) Unexpected(keyword);
    return status_.ok();
  }

  double Number() {
    const absl::string_view word = Peek();
    double value = 0;
    const bool is_number =
        absl::SimpleAtod(word, &value) ||
        (decimal_commas_ && absl::SimpleAtod(absl::StrReplaceAll(word, {{",", "."}}), &value));
    if (!is_number || !(std::abs(value) <= 1e15)) {
      Unexpected("a number, with a point for decimals and at most 1e15,");
      return 0;
    }
    text_.remove_prefix(word.size());
    return value;
  }

  size_t Count() {
    const absl::string_view word = Peek();
    size_t count = 0;
    if (!absl::SimpleAtoi(word, &count)) {
      Unexpected("a count");
      return 0;
    }
    text_.remove_prefix(word.size());
    return count;
  }

  void Unexpected(absl::string_view wanted) {
    const absl::string_view word = Peek();
    if (word.size() == text_.size()) {
      Fail(code::kCutOff, absl::StrCat("it ends where ", wanted, " should be; copy it again"));
    } else {
      Fail(code::kMalformed, absl::StrCat("found ", Quoted({word.data(), word.size()}), " where ",
                                          wanted, " should be; mend it, or export it again"));
    }
  }

  void Fail(ProblemCode code, std::string message) {
    if (status_.ok()) status_ = Refusal(code, PlaceInFile(file_, line_), std::move(message));
    text_ = {};
  }

  std::string_view file_;
  absl::string_view text_;
  int line_ = 1;
  bool decimal_commas_ = false;
  bool frames_end_lines_ = true;
  BvhFile bvh_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<BvhFile> ParseBvh(const File& file) {
  const absl::StatusOr<File> utf8 = DecodeText(file);
  if (!utf8.ok()) return utf8.status();
  return BvhParser(*utf8).Parse();
}

}  // namespace sinew
