#include "tools/importers/encoding.h"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "tools/importers/refusal.h"

namespace sinew {
namespace {

struct Converted {
  std::string text;
  int error = 0;  // An errno.
};

Converted Convert(std::string_view bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<intptr_t>(converter) == -1) return {.error = ENOTSUP};
  Converted result{.text = std::string(2 * bytes.size(), '\0')};
  char* in = const_cast<char*>(bytes.data());
  char* out = result.text.data();
  size_t in_left = bytes.size();
  size_t out_left = result.text.size();
  if (iconv(converter, &in, &in_left, &out, &out_left) == SIZE_MAX) result.error = errno;
  iconv_close(converter);
  result.text.resize(result.text.size() - out_left);
  return result;
}

}  // namespace

bool HasUtf16Mark(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

absl::StatusOr<File> Utf16ToUtf8(const File& file) {
  Converted utf8 = Convert(file.bytes, "UTF-16", "UTF-8");
  if (utf8.error == EINVAL) {
    return Refusal(code::kCutOff, PlaceInFile(file.name),
                   "it ends inside a UTF-16 character; copy or export it again");
  }
  if (utf8.error != 0 || utf8.text.find('\0') != std::string::npos) {
    return Refusal(code::kWrongFormat, PlaceInFile(file.name),
                   "it starts as UTF-16 text does, but is not; save it as UTF-8");
  }
  return File{.name = file.name, .bytes = std::move(utf8.text), .transcoded = true};
}

std::string Utf8OrLatin1(std::string_view text) {
  if (Convert(text, "UTF-8", "UTF-16LE").error == 0) return std::string(text);
  return Convert(text, "ISO-8859-1", "UTF-8").text;
}

}  // namespace sinew
