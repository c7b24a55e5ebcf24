// Keeps a chain from leaping between two solutions. Lengths are in units of the chain's reach.
#if defined(SINEW_IK_CHAIN_CONTINUITY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_CHAIN_CONTINUITY_INL_H_
#undef SINEW_IK_CHAIN_CONTINUITY_INL_H_
#else
#define SINEW_IK_CHAIN_CONTINUITY_INL_H_
#endif

#include "solvers/ik/chain/sweeps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// A target that moves this far in one tick has leapt, and the chain may leap with it.
inline constexpr float kLeap = 0.25F;

struct ContinuityGoal {
  const LinksShape& shape;
  const ContinuityRows& rows;
  Slice slice;
  Float dt;
  Vec3 pole;     // The direction of `bend_toward`, or 0.
  Mask lanes;    // That act.
  Mask beyond;   // They point straight at a target out of reach.
  bool may_lag;  // If not, a chain that can only reach its target by a leap leaps.
};

struct HeldBack {
  Mask lanes;    // They are not at their fresh solutions.
  Mask lagging;  // Those of them that are the farther from their targets for it.
  Float miss;
};

// The links come in with this tick's fresh solution. Where that is too far from the last tick's
// pose, they go out part of the way to it, with the end still on the target if it can be.
HeldBack KeepContinuous(Links links, const Search& search, const ContinuityGoal& goal);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
