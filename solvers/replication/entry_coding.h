// The layout of a pose within a packet, for a RangeWriter and a RangeReader alike.
//
// Each number is coded as its difference from the baseline's: first how many bits wide that is, and
// then the bits. A bone that moved fast tends to go on doing so, and so the width is coded against
// the widths that led up to the baseline.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "solvers/replication/packet.h"

namespace sinew::replication {

inline constexpr int kMostWidth = 62;

inline int WholeBits(uint8_t quarters) { return (quarters + 2) / 4; }

template <typename Coder>
int64_t CodeDifference(Coder& coder, PacketOdds::Width& odds, int expected, int64_t difference) {
  const int given = WidthOf(Magnitude(difference));
  int width = expected;
  if (coder.Bit(odds.differs, given != expected)) {
    const bool wider =
        expected == 0 || (expected < kMostWidth && coder.Bit(odds.is_wider, given > expected));
    const int room = wider ? kMostWidth - expected : expected;
    const int distance =
        1 + CodeCount(coder, odds.distance[wider], room - 1, std::abs(given - expected) - 1);
    width += wider ? distance : -distance;
  }
  const auto magnitude = static_cast<int64_t>(CodeOfWidth(coder, width, Magnitude(difference)));
  return magnitude != 0 && coder.EvenBit(difference < 0) ? -magnitude : magnitude;
}

// Returns the channel, and moves `widths` on. `differed` is of the channel before, and then of
// this.
template <typename Coder>
Channel CodeChannel(Coder& coder, PacketOdds& odds, const Channel& guess, const Channel& given,
                    std::array<uint8_t, 3>& widths, bool& differed) {
  const int widest = WholeBits(std::ranges::max(widths));
  differed = coder.Bit(odds.channel_differs[differed][std::min(widest, 3)], given != guess);
  Channel coded = guess;
  for (size_t i = 0; i < coded.size(); ++i) {
    const int expected = WholeBits(widths[i]);
    const int64_t difference = differed ? CodeDifference(coder, odds.widths[std::min(expected, 3)],
                                                         expected, given[i] - guess[i])
                                        : 0;
    coded[i] = std::clamp(guess[i] + difference, -kMostSteps, kMostSteps);
    const int quarters = 4 * WidthOf(Magnitude(difference));
    widths[i] = static_cast<uint8_t>(widest == 0 ? quarters : (widths[i] + quarters) / 2);
  }
  return coded;
}

inline Vec3d AsVector(const Channel& channel) {
  return Vector3<int64_t>{channel[0], channel[1], channel[2]}.As<double>();
}

// Codes `entry.pose`, and fills in what follows from it. `entry.tick` is known by now. False if
// what was read is no pose of this skeleton.
template <typename Coder>
bool CodePose(Coder& coder, PacketOdds& odds, const Quantizer& quantizer, const Entry* baseline,
              Entry& entry) {
  const QuantizedPose rest;
  const QuantizedPose& base = baseline != nullptr ? *baseline->pose : rest;
  const QuantizedPose& given = Coder::kReads ? rest : *entry.pose;
  entry.widths.clear();
  entry.root_steps_per_tick = {};
  if (baseline != nullptr && !coder.Bit(odds.has_changed, given != base)) {
    entry.pose = baseline->pose;
    return true;
  }

  const auto level = static_cast<int64_t>(CodeNear(coder, odds.level, base.level, given.level));
  const uint64_t count =
      CodeNear(coder, odds.channels, base.channels.size(), given.channels.size());
  if (level < -kMostLevel || level > kMostLevel || count > quantizer.channel_count()) return false;
  QuantizedPose coded = {static_cast<int>(level), std::vector<Channel>(count)};

  const size_t root = quantizer.root_translation();
  const double ticks = baseline != nullptr
                           ? static_cast<double>(entry.tick) - static_cast<double>(baseline->tick)
                           : 0;
  if (baseline != nullptr) entry.widths = baseline->widths;
  entry.widths.resize(count);
  bool differed = true;
  for (size_t i = 0; i < count; ++i) {
    Channel guess = quantizer.AtLevel(base, i, coded.level);
    if (i == root && baseline != nullptr) {
      const Vec3d ahead = AsVector(guess) + baseline->root_steps_per_tick * ticks;
      guess = {WholeSteps(ahead.x), WholeSteps(ahead.y), WholeSteps(ahead.z)};
    }
    coded.channels[i] =
        CodeChannel(coder, odds, guess, given.channel(i), entry.widths[i], differed);
  }

  // A difference from rest says nothing of how a bone moves.
  if (baseline == nullptr) entry.widths.clear();
  if (ticks > 0) {
    entry.root_steps_per_tick =
        (AsVector(coded.channel(root)) - AsVector(base.channel(root))) * (1 / ticks);
  }
  if constexpr (Coder::kReads) entry.pose = std::make_shared<QuantizedPose>(std::move(coded));
  return true;
}

}  // namespace sinew::replication
