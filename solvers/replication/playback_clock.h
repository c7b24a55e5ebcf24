// Which tick to draw, by the player's clock: a jitter buffer.
//
// Each packet shows how far the player's clock is ahead of the scene's. Playback aims to stay
// behind nine in ten of them by a delay, which bridges a lost packet. It gets there by running a
// little fast or slow. It never goes back and never passes the newest packet, so all that is drawn
// did happen.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "solvers/replication/packet.h"

namespace sinew::replication {

class PlaybackClock {
 public:
  // With no `delay`, it follows the time between packets.
  explicit PlaybackClock(std::optional<double> delay) : delay_(delay) {}

  // Whether later packets have later ticks and times, with this one among them.
  bool IsInOrder(const Header& header) const;
  void Observe(const Header& header, double now);

  // The tick to draw, with its fraction. 0 before the first packet.
  double Advance(double now);

  uint64_t newest_tick() const { return timeline_.empty() ? 0 : timeline_.rbegin()->second.tick; }
  // From which on poses must be kept.
  double OldestTickInUse() const;

 private:
  struct Arrival {
    double now;
    double offset;  // The player's time, less the scene's.
  };

  double TickAt(double seconds) const;
  double newest_seconds() const;

  std::optional<double> delay_;
  std::map<uint64_t, Header> timeline_;  // By sequence.
  std::deque<Arrival> arrivals_;
  double offset_ = 0;
  double interval_ = 0.05;  // Between packets, until two have come.

  std::optional<double> last_now_;
  double seconds_ = 0;
  double tick_ = 0;
};

}  // namespace sinew::replication
