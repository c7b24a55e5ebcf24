#include "tools/importers/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>
#include <utility>

#include "tools/importers/refusal.h"

namespace sinew {
namespace {

struct Converted {
  std::string text;
  size_t bytes_read = 0;
  int error = 0;  // An errno.
};

// The text may become `growth` times as long.
Converted Convert(std::string_view bytes, const char* from, const char* to, size_t growth = 2) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<intptr_t>(converter) == -1) return {.error = ENOTSUP};
  Converted result{.text = std::string(growth * bytes.size(), '\0')};
  char* in = const_cast<char*>(bytes.data());
  char* out = result.text.data();
  size_t in_left = bytes.size();
  size_t out_left = result.text.size();
  if (iconv(converter, &in, &in_left, &out, &out_left) == SIZE_MAX) result.error = errno;
  iconv_close(converter);
  result.text.resize(result.text.size() - out_left);
  result.bytes_read = bytes.size() - in_left;
  return result;
}

// Lines may end in LF, CRLF or CR.
int LastLineOf(std::string_view text) {
  return 1 +
         static_cast<int>(std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')));
}

}  // namespace

bool HasUtf16Mark(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

absl::StatusOr<File> DecodeText(const File& file) {
  const std::string_view bytes = file.bytes;
  const bool utf16 = HasUtf16Mark(bytes);
  // UTF-8 is converted only to check it, and to UTF-16 since that has no room for a bad code point.
  Converted converted = utf16
                            ? Convert(bytes, bytes[0] == '\xFF' ? "UTF-16LE" : "UTF-16BE", "UTF-8")
                            : Convert(bytes, "UTF-8", "UTF-16LE");
  if (converted.error == EINVAL) {
    return Refusal(code::kCutOff, PlaceInFile(file.name),
                   "it ends inside a character; copy or export it again");
  }
  if (utf16) {
    if (converted.error == 0 && converted.text.find('\0') == std::string::npos) {
      return File{file.name, std::move(converted.text)};
    }
    return Refusal(code::kWrongFormat, PlaceInFile(file.name),
                   "it starts as UTF-16 text does, but is not; save it as UTF-8");
  }
  if (converted.error == 0) return file;
  return Refusal(code::kWrongFormat,
                 PlaceInFile(file.name, LastLineOf(bytes.substr(0, converted.bytes_read))),
                 "this line is not UTF-8; convert the file with `iconv -f ENCODING -t UTF-8 FILE > "
                 "NEW_FILE`, where ENCODING is the one that it was saved in, such as CP932 for "
                 "Shift-JIS or LATIN1");
}

std::optional<std::string> ConvertToUtf8(std::string_view bytes, const std::string& encoding) {
  if (encoding.find('/') != std::string::npos) return std::nullopt;  // It would give iconv options.
  Converted converted = Convert(bytes, encoding.c_str(), "UTF-8", 3);
  if (converted.error != 0) return std::nullopt;
  return std::move(converted.text);
}

std::string_view SkipLeadingSpace(std::string_view text) {
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

}  // namespace sinew
