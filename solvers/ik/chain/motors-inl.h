// A chain's motors, and its joints' top speeds, on lanes.
#if defined(SINEW_IK_CHAIN_MOTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_CHAIN_MOTORS_INL_H_
#undef SINEW_IK_CHAIN_MOTORS_INL_H_
#else
#define SINEW_IK_CHAIN_MOTORS_INL_H_
#endif

#include "solvers/ik/chain/chain_kernel.h"
#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Sets each motor to its coordinate in the last solution where that is `recalled`, and otherwise in
// the incoming pose.
void StartMotors(Links links, const LinksShape& shape, const ChainGoal& goal, const Mask& recalled,
                 Slice slice);

// What the slides add to the chain's reach. A rail can be endless, so each counts for no more than
// `enough` beyond where it stands.
Float ReachOfSlides(Links links, const Float& enough);

// Scales the slides, as the links' offsets have been, and sets each motor's `unit`.
void ScaleMotors(Links links, const LinksShape& shape, const Float& factor);

// A chain that is not following its target may choose any turn of a wide hinge. So it searches as
// if the hinge had no stops, and then takes the legal turn that is nearest to where it started.
void LiftWideStops(Links links, const LinksShape& shape, const Mask& lanes);
void RestoreWideStops(Links links, const LinksShape& shape, const Mask& lanes);

// The links come in with this tick's solution. In the lanes that are `seeking`, they go out as far
// toward it from where they last stood as the slowest joint gets in `dt`, so all arrive together.
// In the rest of `lanes` they stand still. Returns the lanes that have not got there.
Mask LimitSpeed(Links links, const LinksShape& shape, const ChainGoal& goal, const Pose& pose,
                const Mask& lanes, const Mask& seeking);

// Blends the motors' coordinates into the goal's, as StoreLinks does the other links into a pose.
void StoreMotors(Links links, const LinksShape& shape, const ChainGoal& goal, const Float& weight,
                 const Float& witness, Slice slice);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
