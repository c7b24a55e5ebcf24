// One direction of a network, in simulated time. It does the same on every machine.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace sinew::test {

struct Conditions {
  double delay_seconds = 0.1;
  double jitter_seconds = 0;  // Up to this much more, evenly, so packets overtake each other.
  double loss = 0.05;
  double doubling = 0;
};

// From 0 up to 1. The standard's distributions differ between libraries.
inline double Chance(std::mt19937& random) { return static_cast<double>(random()) * 0x1p-32; }

class LossyLink {
 public:
  LossyLink(const Conditions& start, uint32_t seed) : conditions(start), random_(seed) {}

  void Send(std::string_view bytes, double now) {
    for (int copies = Chance(random_) < conditions.doubling ? 2 : 1; copies > 0; --copies) {
      const double delay = conditions.delay_seconds + Chance(random_) * conditions.jitter_seconds;
      if (Chance(random_) >= conditions.loss) under_way_.emplace(now + delay, bytes);
    }
  }

  std::vector<std::string> TakeArrived(double now) {
    std::vector<std::string> arrived;
    while (!under_way_.empty() && under_way_.begin()->first <= now + 1e-9) {
      arrived.push_back(std::move(under_way_.extract(under_way_.begin()).mapped()));
    }
    return arrived;
  }

  Conditions conditions;

 private:
  std::mt19937 random_;
  std::multimap<double, std::string> under_way_;
};

}  // namespace sinew::test
