// Text as editors and exporters save it.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tools/importers/file.h"

namespace sinew {

bool HasUtf16Mark(std::string_view bytes);

// `file`, which starts with UTF-16's byte order mark, in UTF-8 and without the mark.
absl::StatusOr<File> Utf16ToUtf8(const File& file);

// `text` as it is if it is UTF-8, and otherwise read as Latin-1.
std::string Utf8OrLatin1(std::string_view text);

}  // namespace sinew
