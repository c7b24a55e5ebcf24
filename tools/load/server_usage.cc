#include "tools/load/server_usage.h"

#include <array>
#include <chrono>
#include <utility>

#include "tools/load/metrics_page.h"

namespace sinew::load {
namespace {

constexpr auto kSeries = std::to_array<std::pair<const char*, double ServerUsage::*>>({
    {"sinew_ticks_total", &ServerUsage::ticks},
    {"sinew_characters_solved_total", &ServerUsage::characters},
    {"sinew_queue_seconds_sum", &ServerUsage::queue_seconds},
    {"sinew_decode_seconds_sum", &ServerUsage::decode_seconds},
    {"sinew_solve_seconds_sum", &ServerUsage::solve_seconds},
    {"sinew_encode_seconds_sum", &ServerUsage::encode_seconds},
    {"process_cpu_seconds_total", &ServerUsage::cpu_seconds},
});

}  // namespace

absl::StatusOr<ServerUsage> ServerUsage::Read(const std::string& metrics_address) {
  const absl::StatusOr<MetricsPage> page = MetricsPage::Fetch(metrics_address);
  if (!page.ok()) return page.status();
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  ServerUsage usage = {.wall_seconds = now.count()};
  for (const auto& [name, member] : kSeries) {
    const absl::StatusOr<double> value = page->Value(name);
    if (!value.ok()) return value.status();
    usage.*member = *value;
  }
  return usage;
}

ServerUsage ServerUsage::Since(const ServerUsage& before) const {
  ServerUsage change = {.wall_seconds = wall_seconds - before.wall_seconds};
  for (const auto& [name, member] : kSeries) change.*member = this->*member - before.*member;
  return change;
}

}  // namespace sinew::load
