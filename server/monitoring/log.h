// The server's log: one JSON object on each line of standard error.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sinew {

// A loss is an error that is never left out.
enum class LogLevel : uint8_t { kInfo, kWarning, kError, kLoss };

struct LogField {
  const char* key;
  std::string value;  // Any bytes. A long one is cut.
};

// `event` is a literal. Each has 10 lines at once and then one a second; the next line that gets
// through says how many were `suppressed`.
void Log(LogLevel level, std::string_view event, std::initializer_list<LogField> fields = {});
uint64_t SuppressedLogLines();

// Puts gRPC's and protobuf's errors in this log, for the whole process, and drops their traces.
void CaptureLibraryLogs();

}  // namespace sinew
