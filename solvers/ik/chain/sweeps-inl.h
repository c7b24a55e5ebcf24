// CCD and FABRIK, which bring a chain's end nearer to a target. Lengths are in units of the chain's
// reach.
#if defined(SINEW_IK_CHAIN_SWEEPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_CHAIN_SWEEPS_INL_H_
#undef SINEW_IK_CHAIN_SWEEPS_INL_H_
#else
#define SINEW_IK_CHAIN_SWEEPS_INL_H_
#endif

#include "solvers/ik/chain/chain_kernel.h"
#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

struct Search {
  Vec3 target;
  Float threshold;
  Float sweeps;
  Float miss;  // From the end to the target.
  Mask stalled;
  Float step;  // How far the target has moved since the last solution.
  // These two are in the links' own units.
  Float reach;
  Float distance;
};

// Sweeps until each lane arrives, stalls or has used its sweeps, and leaves it in the best pose
// that it passed through: so more sweeps never leave the end farther off.
void Converge(Links links, const LinksShape& shape, const ChainSettings& settings, Search& search,
              const Mask& lanes);

// Takes a few least-squares steps, of about `stride` radians at most, until the end is within
// `near` of `target`.
void Refine(Links links, const LinksShape& shape, const Vec3& target, const Float& near,
            const Float& stride, const Mask& lanes);

// From the base, each link points at its `goal`, as far as its joint allows.
void PointAtGoals(Links links, const Mask& lanes);

// Points every link along a unit `direction`.
void Straighten(Links links, const Vec3& direction, const Mask& lanes);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
