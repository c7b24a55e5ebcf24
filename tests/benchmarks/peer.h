// The same work done by ozz-animation. Each function gives nothing in a build without ozz.
#pragma once

#include <functional>
#include <optional>

#include "tests/benchmarks/cast.h"

namespace sinew::bench {

struct Peer {
  std::function<void()> pass;
  std::function<Rotations()> rotations;  // As the last pass left them.
};

// Its rotations are each limb's root and middle joint.
std::optional<Peer> OzzLimbs(const std::vector<LoneLimb>& limbs);

// Four limbs and the look-at, on `poses`.
std::optional<Peer> OzzHumanoids(const Body& body, const std::vector<Character>& characters,
                                 const Rotations& poses);

// The same on the body's clips, which each pass advances by one tick.
std::optional<Peer> OzzCrowd(const Body& body, const std::vector<Character>& characters,
                             const std::vector<Clocks>& clocks);

}  // namespace sinew::bench
