#include "examples/crowd/metrics_page.h"

#include <httplib.h>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace sinew::demo {

absl::StatusOr<std::string> FetchMetricsPage(const std::string& address) {
  constexpr int kOk = 200;
  const httplib::Result result = httplib::Client("http://" + address).Get("/metrics");
  if (!result || result->status != kOk) return absl::UnavailableError("no metrics at " + address);
  return result->body;
}

absl::StatusOr<std::string> MetricLine(const std::string& page, const std::string& name) {
  for (const absl::string_view line : absl::StrSplit(page, '\n')) {
    if (absl::StartsWith(line, name + " ")) return std::string(line);
  }
  return absl::NotFoundError("the server has no metric " + name);
}

}  // namespace sinew::demo
