// Bytes as text. Nothing is guessed, since a wrong guess garbles names in silence.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "sinew/importers/file.h"

namespace sinew {

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

bool HasUtf16Mark(std::string_view bytes);

// `file` in UTF-8, with a byte order mark if it had one. It must be UTF-8, or UTF-16 with a mark.
absl::StatusOr<File> DecodeText(const File& file);

// For a format that declares its `encoding`. Nothing if iconv does not know that, or if the bytes
// are not in it.
std::optional<std::string> ConvertToUtf8(std::string_view bytes, const std::string& encoding);

// What follows the byte order mark and the blank space at the start of UTF-8 text.
std::string_view SkipLeadingSpace(std::string_view text);

}  // namespace sinew
