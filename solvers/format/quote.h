// Users' text in messages. It must stay text in a terminal, a log or a status, so one rule serves
// everywhere: JSON's escapes for quotes, backslashes, control characters and the characters that
// break or reorder a line, and \ufffd for each byte that is not UTF-8. Other scripts stay readable.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sinew {

// `text` as a JSON string. If it is over `most_bytes` long, it is cut there and ends with "...".
std::string JsonString(std::string_view text, size_t most_bytes = std::string_view::npos);

// A JsonString that is cut to 80 bytes: for a name or a value in a sentence.
std::string Quoted(std::string_view text);

// `text` as it is if nothing in it needs an escape, and otherwise its JsonString: for a path, or a
// name in a table.
std::string Printable(std::string_view text);

}  // namespace sinew
