// A closed form: spherical coordinates about the incoming gaze, each clamped by itself.
#include "solvers/ik/look_at/look_at_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/look_at/look_at_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/look_at/smoothing-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Yaw is about the character's up, so a head stays level on a body that leans. That means nothing
// to a head that is on its side or faces the sky, and from 60 to 84 degrees its own up takes over.
SINEW_INLINE Gaze IncomingGaze(const LinksShape& shape, const LookAtSettings& settings, Links links,
                               const Pose& pose, const End& head, const Vec3& axis) {
  const Vec3 forward = Rotate(head.frame, axis);
  const Vec3 side = Rotate(head.frame, EndDirection(shape, links, pose, settings.side));
  const Vec3 own_up = UnitCross(forward, side);
  Vec3 up = NormalizedOr(VectorInto(pose, shape.above, Splat(settings.up)), own_up);
  const Float tipped = Clamp((0.5F - Dot(own_up, up)) * (1 / 0.4F), 0.0F, 1.0F);
  if (Any(tipped > 0.0F)) [[unlikely]] {
    up = Select(tipped > 0.0F, NormalizedOr(up + (own_up - up) * tipped, own_up), up);
  }
  const Vec3 across = Cross(up, forward);
  const Vec3 left = across * (1.0F / Length(across));
  const Vec3 ahead = Cross(left, up);
  return {settings,
          head.position,
          forward,
          ahead,
          left,
          up,
          Atan2(Dot(forward, up), Dot(forward, ahead))};
}

SINEW_OUTLINE Vec3 SteepSide(const Gaze& gaze, const Vec3& forward, const Float& steepness) {
  const Vec3 side = Cross(gaze.up, forward) + gaze.left * steepness;
  return NormalizedOr(Reject(side, forward), AnyPerpendicular(forward));
}

// From the incoming gaze to `direction`, with no roll. Straight up or down nothing is level, and
// there the incoming side takes over.
SINEW_OUTLINE Quat RotationTo(const Gaze& gaze, const Vec3& direction) {
  const Vec3 across = Cross(gaze.up, direction);
  Vec3 side = across * (1.0F / Length(across));
  const Float past = Abs(Dot(gaze.up, direction)) - 0.95F;
  if (Any(past > 0.0F)) [[unlikely]] {
    side = Select(past > 0.0F, SteepSide(gaze, direction, past * 9.0F), side);
  }
  return RotationBetween({gaze.forward, gaze.left}, {direction, side});
}

// StoreLinks normalises, and leaves out the lanes that do not act, so a free joint needs no more.
SINEW_INLINE void Point(Link& link, const Quat& turn, const Mask& lanes) {
  if (link.joint->free()) {
    link.now.turn = turn;
  } else {
    SetTurn(link, Quat(turn), lanes);
  }
}

// Gives the links under the head their share of the turn to `direction`, and places the head.
SINEW_OUTLINE void TurnBody(Links links, const Gaze& gaze, const Vec3& direction,
                            const Mask& lanes) {
  const Quat each = PartOf(RotationTo(gaze, direction),
                           gaze.settings.body_weight / static_cast<float>(links.size() - 1));
  End end = Origin();
  for (Link& link : links.first(links.size() - 1)) {
    PlaceAt(link, end);
    Point(link, Quat{Unrotate(end.frame, each.v), each.w} * link.now.turn, lanes);
    end = After(link);
  }
  PlaceAt(links.back(), end);
}

// The direction within the clamps that stands in for `sight`. Behind the head it keeps to the side
// that `first_sight` is on. Most targets are well inside, which takes no trigonometry to see.
SINEW_OUTLINE Vec3 AllowedDirection(const Gaze& gaze, const Vec3& sight, const Vec3& first_sight,
                                    const Mask& lanes, Mask& clamped) {
  const LookAtSettings& settings = gaze.settings;
  const Vec3 direction = NormalizedOr(sight, gaze.forward);
  const Float ahead = Dot(direction, gaze.ahead);
  const Float left = Dot(direction, gaze.left);
  const Float level = Sqrt(ahead * ahead + left * left);
  const Float pitch_cosine =
      level * Dot(gaze.forward, gaze.ahead) + Dot(direction, gaze.up) * Dot(gaze.forward, gaze.up);
  const Mask inside = (ahead > level * (settings.yaw.cosine + 1e-6F)) &
                      (pitch_cosine > settings.pitch.cosine + 1e-6F);
  clamped = NoLanes();
  if (!Any(lanes & !inside)) return direction;

  const Float side = TurnTo(gaze, first_sight, 1.0F, kDeadBehind).yaw;
  const YawPitch wanted = TurnTo(gaze, direction, side, kPi / 4);
  clamped = (!inside) & IsPastClamp(settings, wanted);
  return Select(inside, direction, DirectionAfter(gaze, Allowed(gaze, wanted)));
}

// Each of these two turns the body, and returns the direction for the head.
SINEW_INLINE Vec3 LookAtOnce(Links links, const Gaze& gaze, const Vec3& target, const Mask& lanes,
                             Mask& clamped) {
  const Vec3 sight = target - gaze.origin;
  const Vec3 direction = AllowedDirection(gaze, sight, sight, lanes, clamped);
  if (links.size() == 1) return direction;
  TurnBody(links, gaze, direction, lanes);
  return AllowedDirection(gaze, target - links.back().position, sight, lanes, clamped);
}

SINEW_INLINE Vec3 LookSmoothly(Links links, const GazeTick& tick, Mask& clamped, Mask& turning,
                               Mask& returned) {
  const SmoothedTurn body = SmoothTurn(tick);
  if (links.size() > 1) {
    TurnBody(links, tick.gaze, DirectionAfter(tick.gaze, body.turn), tick.acting);
  }
  const YawPitch turn = LookAgain(tick, body, links.back().position, clamped);
  turning = body.turning;
  returned = (!tick.watching) & (!turning) & (Length(turn) == 0.0F);
  return DirectionAfter(tick.gaze, turn);
}

void SolveSlice(const LinksShape& shape, const LookAtSettings& settings, const LookAtGoal& goal,
                const Pose& pose, const Mask& acting, LookAtEnding& ending) {
  const Slice slice = pose.slice;
  const Mask watching = acting & Load(goal.target.is.filled, slice);
  const Links links = LoadLinks(shape, pose);
  const Vec3 target =
      PointInLinks(shape, pose, Select(watching, Load(goal.target.position, slice), NoVector()));
  const Vec3 axis = EndDirection(shape, links, pose, settings.axis);
  const End incoming = Place(links);
  const Gaze gaze = IncomingGaze(shape, settings, links, pose, incoming, axis);

  Mask clamped = NoLanes();
  Mask turning = NoLanes();
  Mask returned = NoLanes();
  const Vec3 direction =
      goal.lag == nullptr && goal.motion == nullptr
          ? LookAtOnce(links, gaze, target, acting, clamped)
          : LookSmoothly(links, {shape, goal, pose, gaze, target, acting, watching}, clamped,
                         turning, returned);
  Link& head = links.back();
  const Quat frame = RotationTo(gaze, direction) * incoming.frame;
  Point(head, Inverse(head.outer) * frame, acting);
  const Mask acted = acting & !returned;
  StoreLinks(links, pose, Select(acted, Load(goal.weight, slice), 0.0F), Dot(target, target));

  if (!head.joint->free()) {
    clamped = clamped | (Length(direction - Rotate(After(head).frame, axis)) > 1e-4F);
  }
  ending.acted |= ToLanes(acted, slice);
  ending.clamped |= ToLanes(watching & clamped, slice);
  ending.turning |= ToLanes(watching & turning, slice);
}

LookAtEnding SolveLookAtLanes(const LinksShape& shape, const LookAtSettings& settings,
                              const LookAtGoal& goal, const PoseView& view) {
  LookAtEnding ending;
  for (const Slice slice : kSlices) {
    Mask acting = Load(goal.target.is.filled, slice);
    if (goal.motion != nullptr) acting = acting | (Load(goal.motion->phase, slice) > kGazeIdle);
    acting = acting & (Load(goal.weight, slice) > 0.0F);
    if (Any(acting)) SolveSlice(shape, settings, goal, {view, slice}, acting, ending);
  }
  return ending;
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SolveLookAt, 4);

}  // namespace sinew
#endif
