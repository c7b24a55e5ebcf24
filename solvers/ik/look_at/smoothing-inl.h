// A gaze over time: a lag by a half-life, and then a turn at a limited speed and acceleration.
#if defined(SINEW_IK_LOOK_AT_SMOOTHING_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LOOK_AT_SMOOTHING_INL_H_
#undef SINEW_IK_LOOK_AT_SMOOTHING_INL_H_
#else
#define SINEW_IK_LOOK_AT_SMOOTHING_INL_H_
#endif

#include "solvers/ik/look_at/gaze-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// One slice's tick, for a look-at with a half-life or a top speed.
struct GazeTick {
  const LinksShape& shape;
  const LookAtGoal& goal;
  const Pose& pose;
  const Gaze& gaze;
  Vec3 target;
  Mask acting;
  Mask watching;  // The lanes of `acting` that have a target. The others are on their way back.
};

struct SmoothedTurn {
  YawPitch wanted;  // Toward the target, whatever the clamps.
  YawPitch turn;
  Mask turning;    // The top speed held it back.
  Float progress;  // The part of what was left of the turn that this tick has made.
  Mask fresh;
};

// Moves the gaze on by one tick.
SmoothedTurn SmoothTurn(const GazeTick& tick);

// The head's own turn, now that the body has taken its share of `body` and moved the head to
// `origin`. Adds to `clamped` where a clamp keeps it from the target.
YawPitch LookAgain(const GazeTick& tick, const SmoothedTurn& body, const Vec3& origin,
                   Mask& clamped);

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
