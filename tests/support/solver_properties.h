// What holds for every solver, checked on random skeletons, scales, poses and targets.
#pragma once

#include <functional>
#include <random>
#include <string>

#include "tests/support/puppet.h"

namespace sinew::test {

// Bones j0 to j<bones> in a crooked line, with any rest rotations and uniform or mirrored scales.
// They hang from "top" and "hook", and "aside" branches off. With `shear`, the scale of "top" is
// non-uniform.
v1::Rig RandomSkeleton(std::mt19937& random, int bones, bool shear);

struct SolverCase {
  v1::Rig rig;  // A RandomSkeleton with one set, whose one solver has the slot "t".
  std::string tip;
};

// Checks one case: finite and unit output; lengths kept; other bones untouched;
// weight 0 bit for bit; no change when character and target move together; a true distance.
void ExpectWhatHoldsForAllSolvers(const SolverCase& solver, std::mt19937& random);

// Random poses, roots, weights and targets for "t", for ExpectSameBitsEverywhere.
v1::SessionUpdate RandomSolverUpdate(const v1::Rig& rig, std::mt19937& random);

// Runs `check` for `count` fixed seeds, or a quarter under the sanitizers, and names the first that
// fails. Returns how many there are.
int ForSeeds(uint32_t count, const std::function<void(std::mt19937&)>& check);

}  // namespace sinew::test
