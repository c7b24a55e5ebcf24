// What poses cost to send to one viewer: at 20 Hz, with 100 ms of delay and 5% of loss each way.
#include <algorithm>
#include <stdexcept>

#include "tests/benchmarks/work.h"
#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/matches.h"

namespace sinew::bench {
namespace {

// For each character in a packet, with the headers and the first, whole poses.
void AddBytes(Summary& summary, const std::string& name, const std::optional<test::Match>& match) {
  std::optional<double> bytes;
  std::optional<double> error;
  if (match) {
    const int ticks = summary.characters == kCharacters ? 3600 : 120;
    test::Broadcast broadcast(match->scene);
    for (int i = 0; i < ticks; ++i) broadcast.Step(match->tick(i));
    if (broadcast.worst_error > 0.01) throw std::runtime_error(name + ": a joint is over 1 cm off");
    bytes = static_cast<double>(broadcast.bytes_sent) /
            static_cast<double>(broadcast.packets.size() * match->characters);
    error = 1000 * broadcast.worst_error;
  }
  summary.Add(name + "_bytes", bytes);
  summary.Add(name + "_worst_mm", error);
}

// Five packets in each twentieth of a second are 1 Mbit/s, with 28 bytes of IP and UDP for each.
void AddWalkers(Summary& summary, const v1::Rig& rig) {
  const test::Match match = test::Walkers(rig, std::min(summary.characters, 1000));
  test::Broadcast broadcast(match.scene, {.max_bytes = 1222, .most_packets = 5, .judged = false});
  test::Must(broadcast.encoder.Place({0, 1.6, 0}, 10));
  constexpr int kTicks = 600;
  std::vector<double> lags;
  for (int i = 0; i < kTicks; ++i) {
    const replication::View& view = broadcast.Step(match.tick(i));
    if (i < kTicks / 2) continue;
    if (std::ssize(view.poses) != match.characters) throw std::runtime_error("a walker is missing");
    const auto seconds = [](const replication::Moment& moment) {
      return (static_cast<double>(moment.tick) + moment.fraction) * test::Broadcast::kTickSeconds;
    };
    for (const replication::Pose& pose : view.poses) {
      lags.push_back(seconds(view.moment) - seconds(pose.moment));
    }
  }
  std::ranges::sort(lags);
  const size_t bytes = broadcast.bytes_sent + 28 * broadcast.packets.size();
  summary.Add("walkers_kbit_per_second", 8e-3 * static_cast<double>(bytes) / broadcast.now());
  summary.Add("walkers_bytes", 3.0 * static_cast<double>(bytes) / kTicks / match.characters);
  summary.Add("walkers_median_lag_seconds", lags[lags.size() / 2]);
  summary.Add("walkers_worst_lag_seconds", lags.back());
}

void ConcludeReplication(Summary& summary) {
  const std::optional<v1::Rig> rig = test::QuaterniusShooter();
  AddBytes(summary, "replicated", rig ? std::optional(test::Shooters(*rig, 10)) : std::nullopt);
  AddBytes(summary, "captured", test::Captures());
  AddBytes(summary, "mannequin", test::Shooters(test::MannequinShooter(), 10));
  if (rig) AddWalkers(summary, *rig);
}

}  // namespace

const Suite kReplicationSuite = {"replication", nullptr, ConcludeReplication};

}  // namespace sinew::bench
