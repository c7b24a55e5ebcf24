// A foot's way over the ground, on lanes: when it is planted, how a lock or a step shifts it from
// its animation, and how long it swings.
#if defined(SINEW_IK_GROUNDING_STRIDE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_GROUNDING_STRIDE_INL_H_
#undef SINEW_IK_GROUNDING_STRIDE_INL_H_
#else
#define SINEW_IK_GROUNDING_STRIDE_INL_H_
#endif

#include "solvers/ik/grounding/grounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// Lengths are parts of a leg's length, and times are seconds.

// The fastest that a foot is taken to slide under its lock.
constexpr float kFastestSlip = 2;
// A foot swings while it goes the root's way at this part of the root's speed, or more.
constexpr float kSwingShare = 0.7F;
constexpr float kSlowestSwing = 0.3F;
// A foot speeds up hardest over this first part of its swing, so its spring starts at a part of its
// frequency.
constexpr float kTakeOff = 0.25F;
constexpr float kTakeOffShare = 0.5F;
// A critically damped spring is halfway home once its frequency times the time is this.
constexpr float kSpringHalfLife = 1.678F;

SINEW_OUTLINE Quat Yaw(const GroundedBody& body, const Float& angle) {
  return AboutAxis(Splat(body.up), angle);
}

// A sole as it is animated. Its vectors are level.
struct AnimatedSole {
  Vec3 heel;
  Vec3 to_toe;
  Vec3 heel_move;  // Over the ground, since the tick before.
  Vec3 toe_move;
  Float lift;
  Float on_toe;  // The toe's share of the weight.
};

// How a foot is displaced from its animation, over the ground. The yaw is about the heel.
struct Displacement {
  Vec3 shift;
  Float yaw;
};

SINEW_OUTLINE Mask IsPlanted(const ContactSettings& settings, const Rows<float>* contact,
                             const AnimatedSole& sole, const FootTick& tick, Slice slice) {
  if (contact != nullptr) return Load(*contact, slice) >= 0.5F;
  const Float dt = Load(tick.dt, slice);
  const Float mode = Load(*tick.memory.mode, slice);
  const Float fastest = Max(Load(tick.rows.pace, slice) * settings.pace_share, settings.max_speed);
  const Mask slow = Min(Length(sole.heel_move), Length(sole.toe_move)) <= fastest * dt;
  // While no time passes, speed says nothing.
  return Select((dt == 0.0F) & (mode > kFootFresh), mode >= kFootHeld,
                slow & (sole.lift <= settings.max_height));
}

// A lock takes back every move that the bearing point of the sole makes, and every turn. That point
// is the lower of heel and toe, so the foot still rolls from one to the other.
SINEW_OUTLINE Displacement Locked(const GroundedBody& body, const FootShape& foot,
                                  const AnimatedSole& sole, const Displacement& was,
                                  const FootTick& tick, Slice slice) {
  const Vec3 side = UnitOr(
      Level(body, VectorOutOf({tick.pose, slice}, foot.to_ankle, Splat(foot.side))), NoVector());
  const Float turn =
      AngleAbout(Splat(body.up), CarryVector(tick.rows, *tick.memory.side, slice), side);
  StoreIn(Load(tick.lanes, slice), side, *tick.memory.side, slice);

  const Float yaw = was.yaw - Select(Load(tick.rows.fresh, slice), 0.0F, turn);
  const Vec3 to_toe_was = sole.to_toe - sole.toe_move + sole.heel_move;
  const Vec3 roll = Turned(Yaw(body, yaw), sole.to_toe) - Turned(Yaw(body, was.yaw), to_toe_was);
  return {was.shift - sole.heel_move - roll * sole.on_toe, yaw};
}

// A planted foot keeps its displacement, or is locked. Any other foot goes to its foothold, on a
// critically damped spring.
SINEW_OUTLINE Displacement Displace(const GroundedBody& body, const FootShape& foot,
                                    const AnimatedSole& sole, const Mask& planted,
                                    const Displacement& was, const FootTick& tick, Slice slice) {
  const ContactSettings& settings = foot.contact;
  const FootMemory& memory = tick.memory;
  const Float dt = Load(tick.dt, slice);
  const Mask fresh = Load(tick.rows.fresh, slice);
  const Displacement held = settings.locks ? Locked(body, foot, sole, was, tick, slice) : was;
  const auto within = [&](const Displacement& displacement, float part) {
    return (Length(displacement.shift) <= settings.release_distance * part) &
           (Abs(displacement.yaw) <= settings.release_angle * part);
  };
  const Mask ready = (Load(*memory.mode, slice) < kFootReleased) | within(was, 0.05F);
  const Mask holds = planted & ready & within(held, 1);

  const Float swung = Load(*memory.swung, slice);
  const Mask takes_off =
      (!planted) & (swung >= 0.0F) & (Load(tick.rows.pace, slice) > kSlowestSwing * foot.length);
  const Float haste =
      Select(takes_off, Clamp(swung / (kTakeOff * foot.length), kTakeOffShare, 1.0F), 1.0F);
  const Float frequency = haste * (kSpringHalfLife / std::max(settings.half_life_seconds, 1e-6F));
  const Float left = settings.half_life_seconds > 0 ? Decay(dt * frequency) : Float(0.0F);
  const Vec3 goal = Select(fresh, NoVector(), Load(*memory.foothold, slice));
  const Vec3 velocity =
      Select(fresh, NoVector(), Level(body, CarryVector(tick.rows, *memory.shift_velocity, slice)));
  const Vec3 offset = was.shift - goal;
  const Vec3 push = (velocity + offset * frequency) * dt;
  const Float unsettled = Length(offset) + Length(push) + Abs(was.yaw) * foot.length;
  const Float kept = Select(unsettled < kNegligible * foot.length, 0.0F, left);
  const Float yaw_left = Select(kept > 0.0F, LeftAfter(dt, settings.half_life_seconds), 0.0F);
  const Displacement now = {Select(holds, held.shift, goal + (offset + push) * kept),
                            Select(holds, held.yaw, was.yaw * yaw_left)};

  const Mask lanes = Load(tick.lanes, slice);
  StoreIn(lanes, now.shift, *memory.shift, slice);
  // A lock lets go at the speed that it had, unless that was a root's sudden move.
  const Vec3 slip = (held.shift - was.shift) * RateOf(dt);
  const Vec3 held_velocity = Select(Length(slip) < kFastestSlip * foot.length, slip, NoVector());
  StoreIn(lanes, Select(holds, held_velocity, (velocity - push * frequency) * kept),
          *memory.shift_velocity, slice);
  if (settings.locks) StoreIn(lanes, now.yaw, *memory.yaw, slice);
  Store(Select(holds, kFootHeld, Select(planted, kFootReleased, kFootFree)), tick.rows.mode, slice);
  // The spring's mean speed stands for its own, which is 0 while a step blocks the foot.
  Store(Select(holds, NoVector(),
               sole.heel_move * RateOf(dt) - offset * Min(frequency * 0.25F, 10.0F)),
        tick.rows.velocity, slice);
  return now;
}

// A gait repeats, so the length of the last swing foretells where this one will end.
SINEW_OUTLINE void MeasureSwing(const FootShape& foot, const Vec3& root_move, const Vec3& move,
                                const FootTick& tick, Slice slice) {
  const FootMemory& memory = tick.memory;
  const Float dt = Load(tick.dt, slice);
  const Mask fresh = Load(tick.rows.fresh, slice);
  const Float forward = Dot(move, UnitOr(root_move, NoVector()));
  const Mask swings =
      forward > Max(Length(root_move) * kSwingShare, dt * (kSlowestSwing * foot.length));
  const Float swung = Select(fresh, -1.0F, Load(*memory.swung, slice));
  const Float stride = Select(fresh, 0.0F, Load(*memory.stride, slice));
  const Mask known = swung >= 0.0F;
  Store(Select(swings & known & (stride > 0.0F), stride - swung, -1.0F), tick.rows.swing_left,
        slice);

  const Mask lanes = Load(tick.lanes, slice) & (fresh | (dt > 0.0F));
  // A swing starts and ends within a tick, and those parts count, so that it is as long at any
  // rate.
  const Float part = Max(forward, 0.0F);
  const Mask lands = (!swings) & (swung > kSlowestSwing * foot.length);
  StoreIn(lanes, Select(fresh | (swings & !known), -1.0F, Select(swings, swung + forward, part)),
          *memory.swung, slice);
  StoreIn(lanes, Select(lands, swung + part, stride), *memory.stride, slice);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
