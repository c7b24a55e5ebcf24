#include "tools/importers/json/json.h"

#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>
#include <ranges>
#include <streambuf>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "solvers/format/quote.h"
#include "tools/importers/encoding.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

// The parser's input, which knows how far the parser has read.
class LineTracker : public std::streambuf {
 public:
  explicit LineTracker(std::string_view text) : counted_(text.data()) {
    char* begin = const_cast<char*>(text.data());  // Nothing writes through it.
    setg(begin, begin, begin + text.size());
  }

  // The line of the last token. The last byte read is left out, since it takes one byte more to
  // see that a number has ended.
  int Line() {
    for (; counted_ + 1 < gptr(); ++counted_) line_ += *counted_ == '\n' ? 1 : 0;
    return line_;
  }

 private:
  const char* counted_;
  int line_ = 1;
};

// The parser's own message, less its numbering and its raw copy of the input, and with a mend.
std::string SyntaxMessage(std::string what, const std::string& token) {
  what = absl::StrReplaceAll(what, {{absl::StrCat("; last read: '", token, "'"), ""}});
  if (const size_t dash = what.find(" - "); dash != std::string::npos) what.erase(0, dash + 3);

  const char* mend = "";
  if (absl::StrContains(what, "unexpected '}'; expected string") ||
      absl::StrContains(what, "unexpected ']'; expected '['")) {
    mend = "; remove the comma before it";
  } else if (absl::StrContains(what, "expected '}'") || absl::StrContains(what, "expected ']'")) {
    mend = "; is a comma or a closing bracket missing?";
  } else if (absl::StrContains(what, "UTF-8")) {
    mend = "; export it again, with its names in UTF-8";
  } else if (absl::StrContains(what, "control character U+000")) {
    mend = "; is a closing quote missing?";
  } else if (absl::StrContains(what, "after backslash")) {
    mend = "; write a backslash twice, and paths with /";
  }
  if (absl::StrContains(what, "invalid literal")) {
    mend = token.ends_with('/') ? "; JSON has no comments"
                                : "; put names, text, \"NaN\" and \"Infinity\" in double quotes";
  }
  constexpr size_t kContext = 24;
  const std::string near =
      absl::StrReplaceAll(token.substr(token.size() - std::min(token.size(), kContext)),
                          {{"<U+000A>", " "}, {"<U+000D>", ""}, {"<U+0009>", " "}});
  return absl::StrFormat("not JSON at %s: %s%s", Quoted(near), what, mend);
}

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  using Kind = JsonValue::Kind;

  TreeBuilder(std::string_view text, std::string_view file, const JsonLimits& limits)
      : input_(text), file_(file), limits_(limits) {}

  absl::StatusOr<JsonValue> Build() && {
    std::istream stream(&input_);
    if (!nlohmann::json::sax_parse(stream, this)) return status_;
    return std::move(root_);
  }

  bool null() override { return Add(Kind::kNull, "null"); }
  bool boolean(bool value) override { return Add(Kind::kBool, value ? "true" : "false"); }
  // Only numbers with a minus sign come here, so a zero was -0.
  bool number_integer(int64_t value) override {
    return Add(Kind::kNumber, value == 0 ? "-0" : absl::StrCat(value));
  }
  bool number_unsigned(uint64_t value) override { return Add(Kind::kNumber, absl::StrCat(value)); }
  // JSON has one kind of number, so 1.0 is the index 1.
  bool number_float(double, const std::string& text) override {
    const size_t last = text.find_last_not_of('0');
    return Add(Kind::kNumber,
               last != std::string::npos && text[last] == '.' ? text.substr(0, last) : text);
  }
  bool string(std::string& text) override { return Add(Kind::kString, std::move(text)); }
  bool binary(binary_t&) override { return false; }
  bool start_array(size_t) override { return Add(Kind::kArray, ""); }
  bool start_object(size_t) override { return Add(Kind::kObject, ""); }
  bool end_array() override { return Close(); }
  bool end_object() override { return Close(); }

  bool key(std::string& name) override {
    open_.back()->items.push_back({.line = input_.Line(), .key = std::move(name)});
    return true;
  }

  bool parse_error(size_t, const std::string& token,
                   const nlohmann::json::exception& error) override {
    constexpr int kNumberOverflow = 406;
    if (error.id == kNumberOverflow) {
      return Fail(code::kOutOfRange, Quoted(token) + " is too large for any number; use less");
    }
    if (!open_.empty() && absl::StrContains(error.what(), "unexpected end of input")) {
      return Fail(code::kCutOff,
                  absl::StrFormat("the text ends inside the %s that starts on line %d; close it",
                                  open_.back()->kind == Kind::kArray ? "array" : "object",
                                  open_.back()->line));
    }
    return Fail(code::kMalformed, SyntaxMessage(error.what(), token));
  }

 private:
  bool Add(Kind kind, std::string text) {
    if (++values_ > limits_.values) {
      return Fail(code::kLimitExceeded,
                  absl::StrFormat("more than %d JSON values; use a .pb file", limits_.values));
    }
    JsonValue& value = NextValue();
    value.kind = kind;
    value.text = std::move(text);
    if (value.line == 0) value.line = input_.Line();
    if (kind != Kind::kArray && kind != Kind::kObject) return true;

    open_.push_back(&value);
    return open_.size() <= limits_.depth ||
           Fail(code::kLimitExceeded,
                absl::StrFormat("nested more than %d deep; check the brackets", limits_.depth));
  }

  JsonValue& NextValue() {
    if (open_.empty()) return root_;
    JsonValue& parent = *open_.back();
    return parent.kind == Kind::kObject ? parent.items.back() : parent.items.emplace_back();
  }

  bool Close() {
    open_.pop_back();
    return true;
  }

  bool Fail(ProblemCode code, std::string message) {
    status_ = Refusal(code, PlaceInFile(file_, input_.Line()), std::move(message));
    return false;
  }

  LineTracker input_;
  std::string_view file_;
  JsonLimits limits_;
  JsonValue root_;
  std::vector<JsonValue*> open_;  // Only the innermost grows, so the others stay where they are.
  size_t values_ = 0;
  absl::Status status_ = absl::UnknownError("the JSON parser gave no reason");
};

}  // namespace

const JsonValue* JsonValue::Find(std::string_view name) const {
  if (kind != Kind::kObject) return nullptr;
  const auto member = std::ranges::find(items.rbegin(), items.rend(), name, &JsonValue::key);
  return member == items.rend() ? nullptr : &*member;
}

std::string JsonValue::Describe() const {
  constexpr size_t kMaxDigits = 32;
  if (kind == Kind::kArray) return "an array";
  if (kind == Kind::kObject) return "an object";
  if (kind == Kind::kString) return "the string " + Quoted(text);
  return text.size() > kMaxDigits ? text.substr(0, kMaxDigits) + "..." : text;
}

std::string JsonValue::ToText() const {
  if (kind == Kind::kString) return JsonString(text);
  if (kind != Kind::kArray && kind != Kind::kObject) return text;

  const bool object = kind == Kind::kObject;
  std::string out = object ? "{" : "[";
  for (const JsonValue& item : items) {
    if (&item != items.data()) out += ',';
    if (object) absl::StrAppend(&out, JsonString(item.key), ":");
    out += item.ToText();
  }
  out += object ? '}' : ']';
  return out;
}

absl::StatusOr<JsonValue> ParseJsonTree(std::string_view text, std::string_view file,
                                        const JsonLimits& limits) {
  // The parser would take a zero byte for the end.
  if (text.find('\0') != std::string_view::npos) {
    return Refusal(code::kWrongFormat, PlaceInFile(file),
                   "it has zero bytes, as UTF-16 and binary files do; save JSON as UTF-8");
  }
  return TreeBuilder(text, file, limits).Build();
}

absl::StatusOr<JsonValue> ParseJsonFile(const File& file) {
  const absl::StatusOr<File> utf8 = DecodeText(file);
  return utf8.ok() ? ParseJsonTree(utf8->bytes, file.name) : utf8.status();
}

}  // namespace sinew
