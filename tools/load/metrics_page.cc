#include "tools/load/metrics_page.h"

#include <httplib.h>

#include <chrono>
#include <cstdint>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "solvers/format/quote.h"

namespace sinew {

absl::StatusOr<MetricsPage> MetricsPage::Fetch(const std::string& address) {
  const std::string quoted = Quoted(address);
  const size_t colon = address.rfind(':');
  int port = 0;
  if (colon == address.npos || colon == 0 || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port < 1 || port > UINT16_MAX) {
    return absl::InvalidArgumentError("bad-address: --metrics: " + quoted + " is not HOST:PORT");
  }
  const bool bracketed = address.front() == '[' && address[colon - 1] == ']';
  httplib::Client client(bracketed ? address.substr(1, colon - 2) : address.substr(0, colon), port);
  constexpr std::chrono::seconds kPatience(2);
  client.set_connection_timeout(kPatience);
  client.set_read_timeout(kPatience);

  constexpr int kOk = 200;
  httplib::Result result = client.Get("/metrics");
  if (!result || result->status != kOk) {
    return absl::UnavailableError("unreachable: --metrics: no metrics at " + quoted +
                                  "; give the address that sinewd printed after `metrics on`");
  }
  return MetricsPage(std::move(result->body));
}

absl::StatusOr<double> MetricsPage::Value(const std::string& name) const {
  const std::string start = name + " ";
  for (absl::string_view line : absl::StrSplit(text_, '\n')) {
    double value = 0;
    if (absl::ConsumePrefix(&line, start) && absl::SimpleAtod(line, &value)) return value;
  }
  return absl::NotFoundError("unknown-metric: --metrics: the page has no " + name +
                             "; is it a sinewd's?");
}

}  // namespace sinew
