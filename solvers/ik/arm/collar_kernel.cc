// The collar bone's share of a reach, on lanes. A person's shoulder rises with the arm, which
// anatomists call scapulohumeral rhythm, and goes after a hand that is nearly out of reach.
#include "solvers/ik/arm/arm_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/arm/collar_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/arm/collar-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// How far the shoulder has gone, in lengths of the collar bone.
struct Shrug {
  Float up;
  Float forward;
};

// It starts to rise as the hand passes the waist, and is 27 degrees up under a hand overhead. It
// goes forward with the hand, and more so when that crosses the chest.
SINEW_INLINE Shrug ShrugFor(const HandPlace& hand) {
  const Float raised = Max(hand.up + 0.6F, 0.0F) * (1 / 1.6F);
  return {0.5F * raised * raised, hand.forward * (0.15F + 0.6F * Max(-hand.outward, 0.0F))};
}

// One of a shrug's two parts, each from rest.
struct ShrugPart {
  Float animated;   // Where the animation has the shoulder,
  Float by_hand;    // where the animated hand would put it,
  Float by_target;  // and where the target does.
  float least;
  float most;
};

// How much farther the shoulder goes. The target's shrug replaces the animated hand's, so the rest
// of the animation's stays. Far from that hand, only as much is taken back as the animation really
// has.
SINEW_OUTLINE Float AddedShrug(const ShrugPart& part, const Float& style) {
  const Float shown = Clamp(part.animated, Min(part.by_hand, 0.0F), Max(part.by_hand, 0.0F));
  return Clamp(part.by_target - Lerp(shown, part.by_hand, style),
               Min(part.least - part.animated, 0.0F), Max(part.most - part.animated, 0.0F));
}

// Keeps `wanted` within a cone about the target, so that a shrug never takes the target out of
// reach. What it may lose is the square of the arm's slack, so the cone closes at a steady rate.
SINEW_OUTLINE Vec3 KeepInReach(const Vec3& wanted, const Vec3& shoulder, const Vec3& target,
                               const Float& length) {
  const Float distance = Length(target - shoulder);
  const Float slack = Max(length - distance, 0.0F);
  const Float loss = slack * slack / length;
  const Vec3 toward = DirectionOr(target, wanted);
  const Float cosine =
      (Dot(shoulder, toward) - loss * (distance + 0.5F * loss) / Length(target)) / Length(shoulder);
  const Mask outside = Dot(wanted, toward) < cosine;
  if (!Any(outside)) return wanted;
  const Float sine = Sqrt(Max(1.0F - cosine * cosine, 0.0F));
  return Select(outside, toward * cosine + DirectionOr(Reject(wanted, toward), NoVector()) * sine,
                wanted);
}

}  // namespace

Vec3 AimCollar(const ArmShape& shape, const Vec3& collar, const ArmJoints& animated,
               const Vec3& target, const Float& length, const Float& style) {
  // The shoulder makes up this part of the distance beyond a comfortable reach, and at most this
  // part of the collar bone's length.
  constexpr float kComfortableReach = 0.95F;
  constexpr float kStretchShare = 0.6F;
  constexpr float kMostStretch = 0.3F;

  const Vec3 to_hand = animated.wrist - animated.shoulder;
  const Vec3 to_target = target - animated.shoulder;
  const HandPlace place = PlaceOfHand(shape, to_target, length);
  const Shrug by_hand = ShrugFor(PlaceOfHand(shape, to_hand, length));
  const Shrug by_target = ShrugFor(place);
  const Float comfortable = length * kComfortableReach;
  const Float beyond =
      Length(to_target) - comfortable - Max(Length(to_hand) - comfortable, 0.0F) * style;
  const Float stretch =
      Clamp(beyond * kStretchShare / Length(animated.shoulder), 0.0F, kMostStretch);

  const Vec3 up = Splat(shape.up);
  const Vec3 forward = Splat(shape.forward);
  const Vec3 moved = collar - Splat(shape.collar_at_rest);
  const Float rise = AddedShrug(
      {Dot(moved, up), by_hand.up, by_target.up + stretch * place.up, -0.12F, 0.6F}, style);
  const Float advance = AddedShrug({Dot(moved, forward), by_hand.forward,
                                    by_target.forward + stretch * place.forward, -0.3F, 0.45F},
                                   style);
  return KeepInReach(DirectionOr(collar + up * rise + forward * advance, collar), animated.shoulder,
                     target, length);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
