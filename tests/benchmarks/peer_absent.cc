#include "tests/benchmarks/peer.h"

namespace sinew::bench {

std::optional<Peer> OzzLimbs(const std::vector<LoneLimb>&) { return std::nullopt; }

std::optional<Peer> OzzHumanoids(const Body&, const std::vector<Character>&, const Rotations&) {
  return std::nullopt;
}

std::optional<Peer> OzzCrowd(const Body&, const std::vector<Character>&,
                             const std::vector<Clocks>&) {
  return std::nullopt;
}

}  // namespace sinew::bench
