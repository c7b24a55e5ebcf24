// Reads a server's Prometheus page.
#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace sinew {

class MetricsPage {
 public:
  // `address` is the HOST:PORT that sinewd's --metrics names. It gives up within a few seconds.
  static absl::StatusOr<MetricsPage> Fetch(const std::string& address);

  // The value of the series `name`, which has no labels.
  absl::StatusOr<double> Value(const std::string& name) const;

 private:
  explicit MetricsPage(std::string text) : text_(std::move(text)) {}

  std::string text_;
};

}  // namespace sinew
