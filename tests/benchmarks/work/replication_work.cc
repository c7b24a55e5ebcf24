// What poses cost to send to one viewer: at 20 Hz, with 100 ms of delay and 5% of loss each way.
#include <algorithm>
#include <stdexcept>

#include "tests/benchmarks/work.h"
#include "tests/support/replication/broadcast.h"
#include "tests/support/replication/games.h"

namespace sinew::bench {
namespace {

// For each character in a packet, with the headers and the first, whole poses.
void AddBytes(Summary& summary, const std::string& name, const std::optional<test::Game>& game) {
  std::optional<double> bytes;
  std::optional<double> error;
  if (game) {
    const int ticks = summary.characters == kCharacters ? 3600 : 120;
    test::Broadcast broadcast(game->scene);
    for (int i = 0; i < ticks; ++i) broadcast.Step(game->tick(i));
    if (broadcast.worst_error > 0.01) throw std::runtime_error(name + ": a joint is over 1 cm off");
    bytes = static_cast<double>(broadcast.bytes_sent) /
            static_cast<double>(broadcast.packets.size() * game->characters);
    error = 1000 * broadcast.worst_error;
  }
  summary.Add(name + "_bytes", bytes);
  summary.Add(name + "_worst_mm", error);
}

void AddSpread(Summary& summary, const std::string& key, std::vector<double> values) {
  std::ranges::sort(values);
  summary.Add(key, values.at(values.size() / 2));
  summary.Add(key + "_p99", values.at(values.size() * 99 / 100));
}

// Five packets in each twentieth of a second are 1 Mbit/s, with 28 bytes of IP and UDP for each.
void AddWalkers(Summary& summary, const v1::Rig& rig) {
  constexpr int kTicks = 600;
  const test::Game game = test::Walkers(rig, std::min(summary.characters, 1000));
  test::BroadcastOptions options = {.max_bytes = 1222, .most_packets = 5};
  for (int id = 1; id <= game.characters; id += 20) options.sample.push_back(id);
  test::Broadcast broadcast(game.scene, options);
  test::Must(broadcast.encoder.Place({0, 1.6, 0}, 1));

  const auto milliseconds = [](const replication::Moment& moment) {
    return (static_cast<double>(moment.tick) + moment.fraction) * 1000 / 60;
  };
  std::vector<double> lags;
  std::vector<double> near_lags;
  std::vector<double> errors;
  for (int i = 0; i < kTicks; ++i) {
    const replication::View& view = broadcast.Step(game.tick(i));
    if (i < kTicks / 2) continue;
    if (std::ssize(view.poses) != game.characters) throw std::runtime_error("a walker is missing");
    for (const replication::Pose& pose : view.poses) {
      lags.push_back(milliseconds(view.moment) - milliseconds(pose.moment));
      if (Length(pose.root.translation) < 10) near_lags.push_back(lags.back());
      if (pose.id % 20 == 1 && i % 10 == 0) errors.push_back(100 * broadcast.ErrorOf(pose));
    }
  }
  const size_t bytes = broadcast.bytes_sent + 28 * broadcast.packets.size();
  summary.Add("walkers_kbit_per_second", 8e-3 * static_cast<double>(bytes) / broadcast.now());
  AddSpread(summary, "walkers_lag_ms", lags);
  if (!near_lags.empty()) AddSpread(summary, "near_walkers_lag_ms", near_lags);
  AddSpread(summary, "walkers_error_cm", errors);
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
