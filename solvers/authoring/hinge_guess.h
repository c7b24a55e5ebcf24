// Guesses which way the joints of a chain bend, from its rest pose. A bent joint's axis is the
// cross product of its two bones. A straight joint borrows the axis of the nearest bent one.
#pragma once

#include <optional>
#include <vector>

#include "sinew/engine/chain_authoring.h"
#include "solvers/skeleton/skeleton.h"

namespace sinew {

struct HingeGuess {
  Vec3d axis;  // Of length 1, in the bone's own space.
  SuggestedHinge::Basis basis;
};

// One for each of `joints`, which are ancestors of `tip`, base first. There is none for a joint
// that cannot move the tip. `forward` and `up` are the character's.
std::vector<std::optional<HingeGuess>> GuessHinges(const Skeleton& skeleton, BoneSpan joints,
                                                   BoneIndex tip, const Vec3d& forward,
                                                   const Vec3d& up);

}  // namespace sinew
