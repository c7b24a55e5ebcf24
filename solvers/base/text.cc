#include "solvers/base/text.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace sinew {
namespace {

constexpr size_t kMostQuotedBytes = 80;

// The length of the printable UTF-8 character that starts `text`, or 0.
size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (length > text.size()) return 0;

  uint32_t point = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    point = point << 6 | static_cast<uint32_t>(next & 0x3F);
  }
  constexpr uint32_t kLeast[] = {0, 0, 0xA0, 0x800, 0x10000};  // 0x80 to 0x9F are controls.
  const bool encodable =
      point >= kLeast[length] && point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF);
  const bool breaks_or_reorders =
      (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return encodable && !breaks_or_reorders ? length : 0;
}

}  // namespace

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  size_t at = 0;
  while (at < std::min(text.size(), kMostQuotedBytes)) {
    const size_t length = PrintableLength(text.substr(at));
    if (length == 0) {
      absl::StrAppendFormat(&quoted, "\\x%02x", static_cast<uint8_t>(text[at++]));
      continue;
    }
    if (text[at] == '"' || text[at] == '\\') quoted += '\\';
    quoted += text.substr(at, length);
    at += length;
  }
  return quoted + (at < text.size() ? "...\"" : "\"");
}

std::string ToLine(const v1::Problem& problem) {
  return absl::StrCat(problem.code(), ": ", problem.path(), problem.path().empty() ? "" : ": ",
                      problem.message());
}

}  // namespace sinew
