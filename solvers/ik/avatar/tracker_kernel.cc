// Trackers that come and go. A lost one coasts to a stop, and its bone then relaxes to where the
// avatar would put it. One that returns is eased in, for a time that grows with its absence.
#include "solvers/ik/avatar/avatar_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/avatar/tracker_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/avatar/avatar-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace avatar {
namespace {

// In seconds.
constexpr float kForgetting = 0.1F;
constexpr float kReturning = 0.35F;
constexpr float kCoasting = 0.06F;
constexpr float kVelocityLag = 0.02F;
// In metres a second: a tracker that jumps as it is lost does not throw its bone.
constexpr float kFastestCoast = 3;
constexpr float kFarthest = 1e12F;

SINEW_OUTLINE Vec3 AtMost(const Vec3& v, float most) {
  return {Clamp(v.x, -most, most), Clamp(v.y, -most, most), Clamp(v.z, -most, most)};
}

SINEW_OUTLINE Placement Sight(const Body& body, size_t tracker, const Placement& otherwise) {
  const TargetRows& target = *body.tick.trackers[tracker];
  const Mask filled = body[target.is.filled];
  if (!Any(filled)) return otherwise;
  const Vec3 place = Select(filled, PlaceIn(body, body[target.position]), otherwise.place);
  const Mask turns = filled & body[target.is.has_rotation];
  if (tracker >= kPullingTrackers || !Any(turns)) return {place, otherwise.turn};
  return {place, Select(turns, TurnIn(body, body[target.rotation], body.shape.rests[tracker]),
                        otherwise.turn)};
}

}  // namespace

Placement FollowTracker(const Body& body, size_t tracker, const Estimate& estimate) {
  const TrackerState<RowsPointer>& memory = body.tick.memory[tracker];
  const SlotFlags& is = body.tick.trackers[tracker]->is;
  const Mask filled = body[is.filled];
  const Mask fresh = body[body.tick.rows.fresh];
  const Float seen = Select(filled, Select(body[is.has_rotation], kSeenTurned, kSeenAsPoint),
                            Select(fresh, kNeverSeen, body[*memory.seen]));
  body.Set(*memory.seen, seen);
  const Mask known = seen > kNeverSeen;
  if (!Any(known & body.lanes) && !Any(fresh)) return estimate.placement;

  const Float dt = body[body.tick.dt];
  const Float before = Select(fresh, Select(filled, 1.0F, 0.0F), body[*memory.presence]);
  const Float presence =
      Clamp(before + dt * Select(filled, 1 / kReturning, -1 / kForgetting), 0.0F, 1.0F);
  const Mask steady = filled & (before == 1.0F);
  // The part of what was left of the return that this tick makes.
  const Float left = Eased(before, 1.0F, 0.0F);
  const Float closed = Select(filled, 1.0F - Eased(presence, 1.0F, 0.0F) / Max(left, 1e-12F), 0.0F);

  const Vec3 last = Select(fresh, NoVector(), body[*memory.offset]);
  const Vec3 last_velocity = Select(fresh, NoVector(), body[*memory.velocity]);
  const Float relaxed = estimate.relaxation / (1.0F + estimate.relaxation * dt);
  const Vec3 coast = Mix(last_velocity, last * -relaxed, dt / (dt + kCoasting));
  const Quat last_turn = Share(Select(fresh, NoRotation(), body[*memory.turn]),
                               1.0F - relaxed * dt * (1.0F - presence));

  const Placement& guess = estimate.placement;
  const Placement sight = Sight(body, tracker, guess);
  const Vec3 offset =
      Mix(last + coast * dt, Turned(Inverse(estimate.frame), sight.place - guess.place), closed);
  const Quat turn = Normalized(Blend(last_turn, Product(Inverse(guess.turn), sight.turn), closed));
  const Vec3 measured = last_velocity * kVelocityLag + (offset - last);
  const Vec3 velocity = Select(steady, measured * (1.0F / (dt + kVelocityLag)), coast);

  body.Set(*memory.presence, presence);
  body.Set(*memory.offset, Select(known, AtMost(offset, kFarthest), NoVector()));
  body.Set(*memory.velocity, Select(known & !fresh, AtMost(velocity, kFastestCoast), NoVector()));
  body.Set(*memory.turn, Select(known & (Dot(turn, turn) > 0.5F), turn, NoRotation()));
  const Placement shown = {
      Select(steady, sight.place, guess.place + Turned(estimate.frame, offset)),
      Select(steady, sight.turn, Product(guess.turn, turn))};
  return {Select(known, shown.place, guess.place), Select(known, shown.turn, guess.turn)};
}

void SetGoal(const Body& body, size_t tracker, const Placement& goal, const Mask& filled,
             const Mask& turn) {
  TargetRows& target = body.tick.rows.goals[tracker];
  body.Set(target.position, PlaceOut(body, goal.place));
  const LaneMask lanes = ToLanes(body.lanes, body.pose.slice);
  target.is.filled = (target.is.filled - lanes) | ToLanes(body.lanes & filled, body.pose.slice);
  target.is.has_rotation =
      (target.is.has_rotation - lanes) | ToLanes(body.lanes & filled & turn, body.pose.slice);
  if (tracker >= kPullingTrackers) return;
  body.Set(target.rotation, TurnOut(body, goal.turn, body.shape.rests[tracker]));
}

}  // namespace avatar

namespace {

void SightTrackersLanes(const AvatarShape& shape, const AvatarTick& tick) {
  avatar::ForEachSlice(shape, tick, [](const avatar::Body& body) HWY_ATTR {
    const avatar::Placement nowhere = {NoVector(), NoRotation()};
    for (size_t i = 0; i < kPullingTrackers; ++i) {
      // A lost head stays where it was over the root.
      const avatar::Placement sighted = i == kHeadTracker
                                            ? FollowTracker(body, i, {nowhere, NoRotation(), 0.0F})
                                            : avatar::Sight(body, i, nowhere);
      Store(sighted.place, body.tick.rows.sighted[i].place, body.pose.slice);
      Store(sighted.turn, body.tick.rows.sighted[i].turn, body.pose.slice);
    }
  });
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SightTrackers, 2);

}  // namespace sinew
#endif
