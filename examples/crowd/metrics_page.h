// Reads a server's Prometheus page.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace sinew::demo {

// `address` is the HOST:PORT that sinewd's --metrics names.
absl::StatusOr<std::string> FetchMetricsPage(const std::string& address);

// The line of the series `name`, which has no labels.
absl::StatusOr<std::string> MetricLine(const std::string& page, const std::string& name);

}  // namespace sinew::demo
