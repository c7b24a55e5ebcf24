#include "tools/importers/urdf/unread_parts.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"

namespace sinew {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// An element that the importer reads.
struct ReadElement {
  std::string_view parent;
  std::string_view name;
  std::array<std::string_view, 3> attributes;
};

constexpr auto kReadElements = std::to_array<ReadElement>({
    {"", "robot", {"version"}},
    {"robot", "link", {"name"}},
    {"robot", "joint", {"name", "type"}},
    {"joint", "parent", {"link"}},
    {"joint", "child", {"link"}},
    {"joint", "origin", {"xyz", "rpy", "quat_xyzw"}},
    {"joint", "axis", {"xyz"}},
    {"joint", "limit", {"lower", "upper", "velocity"}},
    {"joint", "mimic", {"joint", "multiplier", "offset"}},
});

bool IsNameByte(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return absl::ascii_isalnum(code) || code >= 0x80 ||
         std::string_view("_:.-").find(byte) != kNowhere;
}

class Blanker {
 public:
  explicit Blanker(std::string& text) : text_(text), view_(text) {}

  std::string Run() {
    for (size_t at = 0; at < view_.size();) {
      const size_t markup = std::min(view_.find('<', at), view_.size());
      if (started_) Blank(at, markup);
      at = markup < view_.size() ? PassMarkup(markup) : kNowhere;
    }
    return encoding_;
  }

 private:
  struct Attribute {
    std::string_view key;
    std::string_view value;
    size_t begin;
    size_t end;
  };

  struct StartTag {
    std::vector<Attribute> attributes;
    size_t end = kNowhere;  // If it is cut off or garbled.
    bool has_content = false;
  };

  // Returns `end`. Like all the functions here, it passes kNowhere on.
  size_t Blank(size_t begin, size_t end) {
    for (size_t i = begin; end != kNowhere && i < end; ++i) {
      if (text_[i] != '\n' && text_[i] != '\r') text_[i] = ' ';
    }
    return end;
  }

  bool Has(size_t at, std::string_view start) const {
    return at < view_.size() && view_.substr(at).starts_with(start);
  }

  size_t Past(std::string_view mark, size_t from) const {
    const size_t found = view_.find(mark, from);
    return found == kNowhere ? kNowhere : found + mark.size();
  }

  size_t PastSpace(size_t from) const { return view_.find_first_not_of(" \t\r\n", from); }

  std::string_view NameAt(size_t at) const {
    const std::string_view rest = view_.substr(std::min(at, view_.size()));
    return {rest.begin(), std::ranges::find_if_not(rest, IsNameByte)};
  }

  // The end of the comment or the CDATA section at `at`, if there is one.
  std::optional<size_t> PastVerbatim(size_t at) const {
    if (Has(at, "<!--")) return Past("-->", at + 2);
    if (Has(at, "<![CDATA[")) return Past("]]>", at);
    return std::nullopt;
  }

  // `at` is past the tag's name.
  StartTag ReadStartTag(size_t at) const {
    StartTag tag;
    for (at = PastSpace(at); !Has(at, ">") && !Has(at, "/>"); at = PastSpace(at)) {
      const std::string_view key = NameAt(at);
      const size_t equals = key.empty() ? kNowhere : PastSpace(at + key.size());
      const size_t value = Has(equals, "=") ? PastSpace(equals + 1) : kNowhere;
      if (value == kNowhere) return tag;
      const size_t quotes = Has(value, "\"") || Has(value, "'") ? 1 : 0;
      const size_t end =
          quotes > 0 ? Past(view_.substr(value, 1), value + 1) : value + NameAt(value).size();
      if (end == kNowhere) return tag;
      tag.attributes.push_back(
          {key, view_.substr(value + quotes, end - value - 2 * quotes), at, end});
      at = end;
    }
    tag.has_content = Has(at, ">");
    tag.end = Past(">", at);
    return tag;
  }

  // Where the end tag starts, of an element called `name` whose content starts at `at`.
  size_t FindEndTag(std::string_view name, size_t at) const {
    for (int depth = 1; (at = view_.find('<', at)) != kNowhere;) {
      if (const std::optional<size_t> end = PastVerbatim(at)) {
        at = *end;
      } else if (NameAt(at + 1) == name) {
        at = Past(">", at);
        if (at != kNowhere && view_[at - 2] != '/') ++depth;
      } else if (Has(at, "</") && NameAt(at + 2) == name && --depth == 0) {
        return at;
      } else {
        ++at;
      }
    }
    return kNowhere;
  }

  size_t PassMarkup(size_t at) {
    if (const std::optional<size_t> end = PastVerbatim(at)) return Blank(at, *end);
    if (Has(at, "<?")) {
      for (const Attribute& attribute :
           ReadStartTag(Has(at, "<?xml") ? at + 5 : kNowhere).attributes) {
        if (attribute.key == "encoding" && !started_) encoding_ = attribute.value;
      }
      return Blank(at, Past("?>", at));
    }
    if (Has(at, "<!")) {
      // A DOCTYPE's declarations could change what is read.
      const size_t end = view_.find_first_of("[>", at);
      return Has(end, ">") ? Blank(at, end + 1) : kNowhere;
    }
    if (Has(at, "</")) return PassEndTag(at);
    const std::string_view name = NameAt(at + 1);
    if (!name.empty()) return PassElement(name, at);
    return started_ && at + 1 < view_.size() ? Blank(at, at + 1) : kNowhere;
  }

  size_t PassEndTag(size_t at) {
    const std::string_view name = NameAt(at + 2);
    if (!open_.empty() && name == open_.back()) {
      open_.pop_back();
      return Past(">", at);
    }
    // These would mean that some of what is read lies outside its element.
    const bool matters = !started_ || name == "joint" || (name == "robot" && !open_.empty());
    return matters ? kNowhere : Blank(at, Past(">", at));
  }

  size_t PassElement(std::string_view name, size_t at) {
    if (started_ && open_.empty()) return kNowhere;
    const std::string_view parent = started_ ? open_.back() : "";
    const auto read = std::ranges::find_if(kReadElements, [&](const ReadElement& element) {
      return element.parent == parent && element.name == name;
    });
    // The importer names what it cannot read: another kind of XML, or a macro.
    if (read == kReadElements.end() && !started_) return kNowhere;
    const bool is_kept = read != kReadElements.end() || name.starts_with("xacro:");
    started_ = true;

    const StartTag tag = ReadStartTag(at + 1 + name.size());
    if (tag.end == kNowhere) return kNowhere;
    for (const Attribute& attribute : tag.attributes) {
      if (read != kReadElements.end() && std::ranges::count(read->attributes, attribute.key) == 0) {
        Blank(attribute.begin, attribute.end);
      }
    }
    if (!tag.has_content) return is_kept ? tag.end : Blank(at, tag.end);
    if (is_kept && std::ranges::count(kReadElements, name, &ReadElement::parent) > 0) {
      open_.push_back(name);
      return tag.end;
    }
    const size_t end_tag = FindEndTag(name, tag.end);
    return is_kept ? Past(">", Blank(tag.end, end_tag)) : Blank(at, Past(">", end_tag));
  }

  std::string& text_;
  const std::string_view view_;
  std::vector<std::string_view> open_;  // The elements that it is in, whose children are read.
  bool started_ = false;                // It is past the top element's start.
  std::string encoding_;
};

}  // namespace

std::string BlankUnreadParts(std::string& urdf) { return Blanker(urdf).Run(); }

}  // namespace sinew
