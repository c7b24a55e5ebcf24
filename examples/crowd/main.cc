// Streams a crowd through a server at 60 Hz, and checks every hand of every frame.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "examples/arguments.h"
#include "examples/crowd/crowd.h"
#include "sinew/client/client.h"
#include "tools/load/metrics_page.h"

namespace sinew::demo {
namespace {

using Clock = std::chrono::steady_clock;

// 0.01% of the mannequin's arm, in metres.
constexpr double kTolerance = 0.55e-4;

struct Totals {
  Hands hands;
  std::vector<double> latencies_ms;
};

absl::StatusOr<Totals> StreamCrowd(const Client& client, const std::string& scene,
                                   const Crowd& crowd, int ticks) {
  TickStream stream = client.OpenStream();
  Totals totals;
  const Clock::time_point start = Clock::now();
  for (int number = 1; number <= ticks; ++number) {
    v1::Tick tick = crowd.MakeTick(number);
    tick.set_scene(scene);
    std::this_thread::sleep_until(start +
                                  Clock::duration(std::chrono::seconds(number)) / kTicksPerSecond);

    const Clock::time_point sent = Clock::now();
    const absl::StatusOr<v1::Frame> frame = stream.Step(tick);
    const std::chrono::duration<double, std::milli> latency = Clock::now() - sent;
    if (!frame.ok()) return frame.status();
    totals.latencies_ms.push_back(latency.count());

    const absl::StatusOr<Hands> hands = crowd.Measure(*frame);
    if (!hands.ok()) return hands.status();
    totals.hands.reaching += hands->reaching;
    totals.hands.fading += hands->fading;
    totals.hands.worst_error = std::max(totals.hands.worst_error, hands->worst_error);
  }
  if (absl::Status closed = stream.Close(); !closed.ok()) return closed;
  return totals;
}

absl::Status Report(Totals totals) {
  std::vector<double>& latencies = totals.latencies_ms;
  std::ranges::sort(latencies);
  absl::PrintF("hands:       %d at full weight and %d in mid-fade, over %d ticks\n",
               totals.hands.reaching, totals.hands.fading, latencies.size());
  absl::PrintF("reach error: %.5f mm at worst (limit %.3f mm)\n", 1000 * totals.hands.worst_error,
               1000 * kTolerance);
  absl::PrintF("latency:     p50 %.2f ms, p99 %.2f ms, from sending a tick to having its frame\n",
               latencies[latencies.size() / 2], latencies[latencies.size() * 99 / 100]);
  if (totals.hands.worst_error > kTolerance) return absl::InternalError("a hand missed its target");
  if (totals.hands.fading == 0) return absl::InternalError("the weight never faded");
  return absl::OkStatus();
}

absl::Status PrintMetrics(const std::string& address) {
  if (address.empty()) return absl::OkStatus();
  const absl::StatusOr<MetricsPage> page = MetricsPage::Fetch(address);
  if (!page.ok()) return page.status();
  absl::PrintF("metrics:\n");
  for (const char* name : {"sinew_ticks_total", "sinew_characters_solved_total",
                           "sinew_sets_skipped_total", "sinew_sessions"}) {
    const absl::StatusOr<double> value = page->Value(name);
    if (!value.ok()) return value.status();
    absl::PrintF("  %s %.0f\n", name, *value);
  }
  return absl::OkStatus();
}

absl::Status RunDemo(const ServerAccess& server, const std::string& metrics, int characters,
                     int seconds) {
  const absl::StatusOr<Client> client = Client::Connect(server.address, server.access);
  if (!client.ok()) return client.status();
  const absl::StatusOr<v1::GetServerInfoResponse> info = client->GetServerInfo();
  if (!info.ok()) return info.status();
  absl::PrintF("Streaming %d mannequins at %d Hz for %d s to sinewd %s (%s, threads: %d)\n",
               characters, kTicksPerSecond, seconds, info->version(), info->simd_target(),
               info->threads());
  std::fflush(stdout);

  const std::string scene = absl::StrCat("demo-", getpid());
  const absl::StatusOr<Totals> totals =
      StreamCrowd(*client, scene, Crowd(characters), seconds * kTicksPerSecond);
  absl::Status status = totals.ok() ? Report(*totals) : totals.status();
  status.Update(PrintMetrics(metrics));
  status.Update(client->DeleteScene(scene));
  return status;
}

}  // namespace
}  // namespace sinew::demo

int main(int argc, char** argv) {
  namespace demo = sinew::demo;
  std::string metrics;
  int characters = 1000;
  int seconds = 4;
  const auto flags = std::to_array<demo::Flag>({
      {"--metrics", "The server's metrics address. Without it, none are printed", &metrics},
      {"--characters", "How many mannequins", demo::Count{&characters, 100'000}},
      {"--seconds", "How long to run", demo::Count{&seconds, 3600}},
  });
  const demo::ServerAccess server =
      demo::ReadArguments(argc, argv, "Streams a crowd of mannequins through a server.", flags);
  return demo::Finish(demo::RunDemo(server, metrics, characters, seconds));
}
