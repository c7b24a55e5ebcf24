#include "server/monitoring/log.h"

#include <google/protobuf/stubs/common.h>
#include <grpc/support/log.h>
#include <grpcpp/version_info.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"

// Each library once had a hook of its own. Both have since moved to Abseil's log, protobuf first.
#define SINEW_GRPC_HAS_A_LOG_HOOK (GRPC_CPP_VERSION_MAJOR == 1 && GRPC_CPP_VERSION_MINOR < 65)
#define SINEW_PROTOBUF_HAS_A_LOG_HOOK (GOOGLE_PROTOBUF_VERSION < 4022000)
#if SINEW_PROTOBUF_HAS_A_LOG_HOOK
#include <google/protobuf/stubs/logging.h>
#else
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink_registry.h"
#endif

namespace sinew {
namespace {

std::atomic<uint64_t> suppressed_lines = 0;

// A token bucket.
class RateLimiter {
 public:
  // How many were refused since the last that was not. Nothing if this one is refused too.
  std::optional<uint64_t> Take() {
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> waited = now - std::exchange(counted_at_, now);
    lines_ = std::min(kBurst, lines_ + waited.count());
    if (lines_ < 1) {
      ++refused_;
      return std::nullopt;
    }
    --lines_;
    return std::exchange(refused_, 0);
  }

 private:
  static constexpr double kBurst = 10;

  double lines_ = kBurst;
  std::chrono::steady_clock::time_point counted_at_ = std::chrono::steady_clock::now();
  uint64_t refused_ = 0;
};

std::optional<uint64_t> AdmitLine(std::string_view event) {
  static std::mutex mutex;
  // Never destroyed: gRPC's threads may log while the process exits.
  static auto& limiters = *new std::map<std::string_view, RateLimiter>;
  const std::lock_guard lock(mutex);
  return limiters[event].Take();
}

void LogFromLibrary(const std::string& text) {
  const std::string lower = absl::AsciiStrToLower(text);
  const bool may_hold_token =
      lower.find("authorization") != lower.npos || lower.find("bearer") != lower.npos;
  Log(LogLevel::kWarning, "library", {{"text", may_hold_token ? "(withheld)" : text}});
}

}  // namespace

void Log(LogLevel level, std::string_view event, std::initializer_list<LogField> fields) {
  constexpr std::array kLevels = {"info", "warning", "error", "error"};
  constexpr size_t kMostValueBytes = 1024;
  const std::optional<uint64_t> suppressed = level == LogLevel::kLoss ? 0 : AdmitLine(event);
  if (!suppressed) {
    ++suppressed_lines;
    return;
  }

  nlohmann::ordered_json line;
  line["time"] = absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  line["level"] = kLevels[static_cast<size_t>(level)];
  line["event"] = event;
  for (const auto& [key, value] : fields) line[key] = value.substr(0, kMostValueBytes);
  if (*suppressed > 0) line["suppressed"] = *suppressed;
  const std::string text =
      line.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
  std::fputs((text + '\n').c_str(), stderr);
}

uint64_t SuppressedLogLines() { return suppressed_lines; }

void CaptureLibraryLogs() {
#if SINEW_GRPC_HAS_A_LOG_HOOK
  gpr_set_log_function([](gpr_log_func_args* line) {
    if (line->severity == GPR_LOG_SEVERITY_ERROR) LogFromLibrary(line->message);
  });
#endif
#if SINEW_PROTOBUF_HAS_A_LOG_HOOK
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel, const char*, int,
                                     const std::string& text) { LogFromLibrary(text); });
#else
  struct Sink : absl::LogSink {
    void Send(const absl::LogEntry& line) override {
      if (line.log_severity() < absl::LogSeverity::kError) return;
      LogFromLibrary(std::string(line.text_message()));
    }
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(new Sink);
#endif
}

}  // namespace sinew
