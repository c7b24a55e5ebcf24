#include "solvers/format/quote.h"

#include <cstdint>
#include <cwchar>
#include <locale>

#include "absl/strings/str_format.h"

namespace sinew {
namespace {

// Appends the character that starts `text`, escaped if it must be, and returns its length.
size_t AppendCharacter(std::string_view text, std::string& out) {
  using Utf8 = std::codecvt<char32_t, char, std::mbstate_t>;
  static const Utf8& utf8 = std::use_facet<Utf8>(std::locale::classic());
  std::mbstate_t state{};
  char32_t point = 0;
  char32_t* decoded = nullptr;
  const char* next = nullptr;
  utf8.in(state, text.data(), text.data() + text.size(), next, &point, &point + 1, decoded);

  const auto within = [&](char32_t first, char32_t last) {
    return point >= first && point <= last;
  };
  // Some standard libraries decode surrogates, which UTF-8 forbids.
  if (decoded == &point || within(0xD800, 0xDFFF)) {
    out += "\\ufffd";
    return 1;
  }
  if (const size_t i = std::u32string_view(U"\"\\\b\f\n\r\t").find(point); i != std::string::npos) {
    out += {'\\', R"("\bfnrt)"[i]};
  } else if (point < 0x20 || within(0x7F, 0x9F) || within(0x2028, 0x202E) ||
             within(0x2066, 0x2069)) {
    absl::StrAppendFormat(&out, "\\u%04x", static_cast<uint32_t>(point));
  } else {
    out += text.substr(0, next - text.data());
  }
  return next - text.data();
}

}  // namespace

std::string JsonString(std::string_view text, size_t most_bytes) {
  std::string quoted = "\"";
  size_t at = 0;
  while (at < text.size() && at < most_bytes) at += AppendCharacter(text.substr(at), quoted);
  return quoted + (at < text.size() ? "...\"" : "\"");
}

std::string Quoted(std::string_view text) { return JsonString(text, 80); }

std::string Printable(std::string_view text) {
  const std::string quoted = JsonString(text);
  // Every escape is longer than what it stands for.
  return !text.empty() && quoted.size() == text.size() + 2 ? std::string(text) : quoted;
}

}  // namespace sinew
