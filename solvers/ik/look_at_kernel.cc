#include "solvers/ik/look_at_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/ik/look_at_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// The incoming pose's gaze, which turns are measured from.
//
// A turn is a vector perpendicular to that gaze: it points the way that the gaze moves, and its
// length is the angle. The turns within the clamp then form a disc, and a straight line between two
// of them stays inside it. So smoothing takes a head round the front, never round the back.
struct Gaze {
  Vec3 forward;
  Vec3 side;  // The head's own.
  Vec3 up;    // The body's.
};

// `forward`, with the side that keeps the head level. Straight up or down nothing is level, and
// there the incoming side takes over.
SINEW_INLINE Basis Level(const Gaze& gaze, const Vec3& forward) {
  const Float steepness = Max(Abs(Dot(gaze.up, forward)) - 0.95F, 0.0F) * 9.0F;
  const Vec3 side = Cross(gaze.up, forward) + Reject(gaze.side, forward) * steepness;
  return {forward, NormalizedOr(Reject(side, forward), AnyPerpendicular(forward))};
}

SINEW_OUTLINE Vec3 TurnTo(const Gaze& gaze, const Vec3& toward) {
  const Vec3 direction = NormalizedOr(toward, gaze.forward);
  const Vec3 across = Reject(direction, gaze.forward);
  const Float sine = Length(across);
  const Float cosine = Dot(direction, gaze.forward);
  // Dead behind, every way round is as short.
  const Mask behind = (sine < 1e-4F) & (cosine < 0.0F);
  const Vec3 way =
      Select(behind, Level(gaze, gaze.forward).second, NormalizedOr(across, gaze.side));
  return way * Atan2(sine, cosine);
}

SINEW_INLINE Vec3 Clamped(const Vec3& turn, float most) {
  const Float angle = Length(turn);
  return turn * Select(angle > most, most / angle, 1.0F);
}

SINEW_OUTLINE Vec3 DirectionAfter(const Gaze& gaze, const Vec3& turn) {
  const SineCosine angle = SinCos(Length(turn));
  return gaze.forward * angle.cosine + NormalizedOr(turn, gaze.side) * angle.sine;
}

SINEW_OUTLINE Quat RotationOf(const Gaze& gaze, const Vec3& turn) {
  return RotationBetween(Level(gaze, gaze.forward), Level(gaze, DirectionAfter(gaze, turn)));
}

// How far the smoothed gaze is from the turn `wanted`.
SINEW_INLINE Vec3 Lag(const Gaze& gaze, const LookAtSettings& settings, const LookAtGoal& goal,
                      const Vec3& wanted, const Mask& lanes, Slice slice) {
  const GazeMemory& memory = *goal.memory;
  const Float mode = Load(memory.mode, slice);
  const Vec3 direction = Load(memory.direction, slice);
  const Vec3 last = Select(mode == kGazeTracking, Clamped(TurnTo(gaze, direction), settings.clamp),
                           Select(mode == kGazeIdle, Origin().position, wanted));
  const Vec3 lag = (last - wanted) * Halved(Load(goal.dt, slice) / settings.half_life_seconds);
  Store(Select(lanes, DirectionAfter(gaze, wanted + lag), direction), memory.direction, slice);
  Store(Select(lanes, kGazeTracking, mode), memory.mode, slice);
  return lag;
}

Mask SolveSlice(const LinksShape& shape, const LookAtSettings& settings, const LookAtGoal& goal,
                const Pose& pose, const Float& weight) {
  const Mask lanes = weight > 0.0F;
  const Links links = LoadLinks(shape, pose);
  const Vec3 target = PointInLinks(shape, pose, Load(goal.target.position, pose.slice));
  const End incoming = Place(links);
  const Vec3 axis = EndDirection(shape, links, pose, settings.axis);
  const Gaze gaze = {Rotate(incoming.frame, axis),
                     Rotate(incoming.frame, EndDirection(shape, links, pose, settings.side)),
                     Splat(settings.up)};

  Vec3 turn = TurnTo(gaze, target - incoming.position);
  Vec3 lag = Origin().position;
  if (goal.memory != nullptr) {
    lag = Lag(gaze, settings, goal, Clamped(turn, settings.clamp), lanes, pose.slice);
  }

  Link& head = links.back();
  if (links.size() > 1) {
    const Links body = links.first(links.size() - 1);
    const Quat each = Slerp(NoRotation(), RotationOf(gaze, Clamped(turn, settings.clamp) + lag),
                            settings.body_weight / static_cast<float>(body.size()));
    End end = Origin();
    for (Link& link : body) {
      PlaceAt(link, end);
      TurnBy(link, each, lanes);
      end = After(link);
    }
    PlaceAt(head, end);

    // That moved the head, so it looks again. If the target has slipped across the line behind it,
    // it goes on round the way that the body went.
    const Vec3 again = TurnTo(gaze, target - head.position);
    const Float angle = Length(again);
    const Mask crossed = (Dot(again, turn) < 0.0F) & (Min(angle, Length(turn)) > 0.75F * kPi);
    turn = Select(crossed, again * (1.0F - 2 * kPi / angle), again);
  }
  const Quat frame =
      RotationOf(gaze, Clamped(Clamped(turn, settings.clamp) + lag, settings.clamp)) *
      incoming.frame;
  SetTurn(head, Inverse(head.outer) * frame, lanes);
  StoreLinks(links, pose, weight, Length(target));

  const Vec3 lost = Rotate(frame, axis) - Rotate(After(head).frame, axis);
  return lanes & ((Length(turn) > settings.clamp + 1e-5F) | (Length(lost) > 1e-4F));
}

LaneMask SolveLookAtLanes(const LinksShape& shape, const LookAtSettings& settings,
                          const LookAtGoal& goal, const PoseView& view) {
  LaneMask clamped;
  for (const Slice slice : kSlices) {
    const Float weight = Select(Load(goal.target.is.filled, slice), Load(goal.weight, slice), 0.0F);
    if (!Any(weight > 0.0F)) continue;
    clamped |= ToLanes(SolveSlice(shape, settings, goal, {view, slice}, weight), slice);
  }
  return clamped;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

HWY_EXPORT(SolveLookAtLanes);

LaneMask SolveLookAt(const LinksShape& shape, const LookAtSettings& settings,
                     const LookAtGoal& goal, const PoseView& pose) {
  return HWY_DYNAMIC_DISPATCH(SolveLookAtLanes)(shape, settings, goal, pose);
}

}  // namespace sinew
#endif
