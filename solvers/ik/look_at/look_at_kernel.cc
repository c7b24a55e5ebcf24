#include "solvers/ik/look_at/look_at_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/look_at/look_at_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// The incoming pose's gaze, which turns are measured from.
struct Gaze {
  // The head's own side. Few lanes need it.
  HWY_NOINLINE Vec3 Side() const {
    return Rotate(frame, EndDirection(shape, links, pose, settings.side));
  }

  const LinksShape& shape;
  const LookAtSettings& settings;
  const Pose& pose;
  Links links;
  Quat frame;  // The head's.
  Vec3 forward;
};

SINEW_OUTLINE Vec3 SteepSide(const Gaze& gaze, const Vec3& forward, const Float& steepness) {
  const Vec3 side =
      Cross(Splat(gaze.settings.up), forward) + Reject(gaze.Side(), forward) * steepness;
  return NormalizedOr(Reject(side, forward), AnyPerpendicular(forward));
}

// `forward`, with the side that keeps the head level. Straight up or down nothing is level, and
// there the incoming side takes over.
SINEW_INLINE Basis Level(const Gaze& gaze, const Vec3& forward) {
  const Vec3 up = Splat(gaze.settings.up);
  const Vec3 across = Cross(up, forward);
  Vec3 side = across * (1.0F / Length(across));
  const Float past = Abs(Dot(up, forward)) - 0.95F;
  if (Any(past > 0.0F)) [[unlikely]] {
    side = Select(past > 0.0F, SteepSide(gaze, Vec3(forward), past * 9.0F), side);
  }
  return {forward, side};
}

// A direction, as a turn of the gaze.
struct Turn {
  Vec3 way;  // That the gaze moves: perpendicular to it, and of length 1.
  Float sine;
  Float cosine;
};

SINEW_OUTLINE Turn TurnTo(const Gaze& gaze, const Basis& level, const Vec3& toward) {
  const Vec3 direction = NormalizedOr(toward, gaze.forward);
  const Float cosine = Dot(direction, gaze.forward);
  const Vec3 across = direction - gaze.forward * cosine;
  const Float sine = Length(across);
  const Vec3 way = across * (1.0F / sine);
  // Dead behind, every way round is as short.
  const Mask any_way = sine < Select(cosine < 0.0F, Float(1e-4F), 1e-15F);
  return {Select(any_way, level.second, way), sine, cosine};
}

// The angle by which a turn passes the clamp, while that is small. Otherwise only its sign is
// right.
SINEW_INLINE Float Excess(const Turn& turn, const SineCosine& clamp) {
  const Float gap = clamp.cosine - turn.cosine;
  return Select(Abs(gap) > 0.5F, gap, turn.sine * clamp.cosine - turn.cosine * clamp.sine);
}

// With a half-life, turns are vectors: `way` times the angle. Those within the clamp form a disc,
// and a straight line between two of them stays inside it. So smoothing takes a head round the
// front, never round the back.
SINEW_INLINE Vec3 Clamped(const Vec3& turn, float most) {
  const Float angle = Length(turn);
  return turn * Select(angle > most, most / angle, 1.0F);
}

SINEW_OUTLINE Vec3 AsVector(const Turn& turn, float most) {
  return turn.way * Min(Atan2(turn.sine, turn.cosine), most);
}

SINEW_OUTLINE Vec3 DirectionAfter(const Gaze& gaze, const Vec3& turn) {
  const SineCosine angle = SinCos(Length(turn));
  return gaze.forward * angle.cosine + NormalizedOr(turn, turn) * angle.sine;
}

// How far the smoothed gaze is from `turn`.
SINEW_OUTLINE Vec3 Lag(const Gaze& gaze, const Basis& level, const LookAtGoal& goal,
                       const Turn& turn, const Mask& lanes) {
  const LookAtSettings& settings = gaze.settings;
  const Slice slice = gaze.pose.slice;
  const GazeMemory& memory = *goal.memory;
  const Float mode = Load(memory.mode, slice);
  const Vec3 direction = Load(memory.direction, slice);
  const Vec3 wanted = AsVector(turn, settings.clamp);
  const Vec3 last =
      Select(mode == kGazeTracking, AsVector(TurnTo(gaze, level, direction), settings.clamp),
             Select(mode == kGazeIdle, Origin().position, wanted));
  const Vec3 lag = (last - wanted) * Halved(Load(goal.dt, slice) / settings.half_life_seconds);
  Store(Select(lanes, DirectionAfter(gaze, wanted + lag), direction), memory.direction, slice);
  Store(Select(lanes, kGazeTracking, mode), memory.mode, slice);
  return lag;
}

// What holds a gaze back.
struct Restraint {
  SineCosine clamp;
  const Vec3* lag;  // Null without a half-life.
};

// From the `level` incoming gaze to where `turn` is allowed to take it.
SINEW_OUTLINE Quat RotationOf(const Gaze& gaze, const Basis& level, const Turn& turn,
                              const Restraint& restraint) {
  Vec3 direction;
  if (restraint.lag != nullptr) {
    const float most = gaze.settings.clamp;
    direction = DirectionAfter(gaze, Clamped(AsVector(turn, most) + *restraint.lag, most));
  } else {
    const Mask over = Excess(turn, restraint.clamp) > 0.0F;
    direction = gaze.forward * Select(over, restraint.clamp.cosine, turn.cosine) +
                turn.way * Select(over, restraint.clamp.sine, turn.sine);
  }
  return RotationBetween(level, Level(gaze, direction));
}

// StoreLinks normalises, and leaves out the lanes that do not act, so a free joint needs no more.
SINEW_INLINE void Point(Link& link, const Quat& turn, const Mask& lanes) {
  if (link.joint->free()) {
    link.now.turn = turn;
  } else {
    SetTurn(link, Quat(turn), lanes);
  }
}

// Turns each link under the head by `each`, in the links' space, and places the head.
SINEW_INLINE void TurnBody(Links links, const Quat& each, const Mask& lanes) {
  Link& first = links.front();
  Point(first, each * first.now.turn, lanes);
  End end = {Rotate(first.now.turn, first.offset), first.now.turn};
  for (Link& link : links.subspan(1, links.size() - 2)) {
    PlaceAt(link, end);
    Point(link, Quat{Unrotate(end.frame, each.v), each.w} * link.now.turn, lanes);
    end = After(link);
  }
  PlaceAt(links.back(), end);
}

// Once the body has moved the head, it looks again. If the target has slipped across the line
// behind it, it goes on round the way that the body went, which is past any clamp.
SINEW_INLINE Mask GoOnRound(const Turn& first, Turn& again) {
  constexpr float kCosineOf135Degrees = -0.70710678F;
  const Mask behind = Max(first.cosine, again.cosine) < kCosineOf135Degrees;
  if (!Any(behind)) return behind;
  const Mask crossed = behind & (Dot(first.way, again.way) < 0.0F);
  again = {Select(crossed, -again.way, again.way), Select(crossed, 0.0F, again.sine),
           Select(crossed, -1.0F, again.cosine)};
  return crossed;
}

Mask SolveSlice(const LinksShape& shape, const LookAtSettings& settings, const LookAtGoal& goal,
                const Pose& pose, const Float& weight) {
  const Mask lanes = weight > 0.0F;
  const Links links = LoadLinks(shape, pose);
  const Vec3 target = PointInLinks(shape, pose, Load(goal.target.position, pose.slice));
  const Vec3 axis = EndDirection(shape, links, pose, settings.axis);
  const End incoming = Place(links);
  const Gaze gaze = {shape, settings, pose, links, incoming.frame, Rotate(incoming.frame, axis)};
  const Basis level = Level(gaze, gaze.forward);

  Turn turn = TurnTo(gaze, level, target - incoming.position);
  Restraint restraint = {SinCos(settings.clamp), nullptr};
  Vec3 lag;
  if (goal.memory != nullptr) {
    lag = Lag(gaze, level, goal, turn, lanes);
    restraint.lag = &lag;
  }

  Link& head = links.back();
  Mask clamped = NoLanes();
  if (links.size() > 1) {
    const float share = settings.body_weight / static_cast<float>(links.size() - 1);
    TurnBody(links, PartOf(RotationOf(gaze, level, turn, restraint), share), lanes);
    const Turn first = turn;
    turn = TurnTo(gaze, level, target - head.position);
    clamped = GoOnRound(first, turn);
  }
  const Quat frame = RotationOf(gaze, level, turn, restraint) * gaze.frame;
  Point(head, Inverse(head.outer) * frame, lanes);
  StoreLinks(links, pose, weight, Dot(target, target));

  if (!head.joint->free()) {
    clamped = clamped | (Length(Rotate(frame, axis) - Rotate(After(head).frame, axis)) > 1e-4F);
  }
  return lanes & (clamped | (Excess(turn, restraint.clamp) > 1e-5F));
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

SINEW_EXPORT_KERNEL(SolveLookAt, 4);

}  // namespace sinew
#endif
