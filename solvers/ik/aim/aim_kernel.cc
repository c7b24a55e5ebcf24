#include "solvers/ik/aim/aim_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/aim/aim_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Misses are chords between unit vectors, which for small ones are radians.
constexpr float kAimedMiss = 2e-5F;
// For this many sweeps ball joints share the turn. After that, whichever is not at its limit takes
// it.
constexpr uint32_t kSharingSweeps = 3;
// In radians a second.
constexpr float kSwivelSpeed = 4;
// The side may be half a turn from the target's own while the target is this far behind, as a
// cosine.
constexpr float kFarBehind = 0.85F;

struct Ray {
  Vec3 origin;
  Vec3 direction;
};

SINEW_INLINE Ray PlaceRay(Links links, const Vec3& axis) {
  const End end = Place(links);
  return {end.position, Rotate(end.frame, axis)};
}

SINEW_OUTLINE Float AimMiss(Links links, const Vec3& axis, const Vec3& target) {
  const Ray ray = PlaceRay(links, axis);
  return Length(NormalizedOr(target - ray.origin, ray.direction) - ray.direction);
}

// The direction of the point on `ray` that is as far from the origin as `target` is. Turning that
// point onto the target puts the ray through it, however far off centre the barrel is mounted.
SINEW_INLINE Vec3 PointThatHits(const Ray& ray, const Vec3& target) {
  const Vec3 nearest = Reject(ray.origin, ray.direction);
  const Float beyond = Sqrt(Max(Dot(target, target) - Dot(nearest, nearest), 0.0F));
  return NormalizedOr(nearest + ray.direction * beyond, ray.direction);
}

// From the base, each joint turns the ray toward the target.
SINEW_OUTLINE void SweepAim(Links links, const Vec3& axis, const Vec3& target, bool sharing,
                            const Mask& lanes) {
  // Each link's ray in its own frame depends only on the joints after it, which turn later.
  Ray ray = {Origin().position, axis};
  size_t balls_left = 0;
  for (size_t i = links.size(); i-- > 0;) {
    Link& link = links[i];
    ray = {Rotate(link.now.turn, link.offset + ray.origin), Rotate(link.now.turn, ray.direction)};
    link.position = ray.origin;
    link.goal = ray.direction;
    balls_left += link.joint->hinged ? 0 : 1;
  }
  Vec3 goal = target;
  for (Link& link : links) {
    balls_left -= link.joint->hinged ? 0 : 1;
    const Vec3 point = PointThatHits({link.position, link.goal}, goal);
    TurnToward(link, point, NormalizedOr(goal, point),
               sharing ? 1 / static_cast<float>(balls_left + 1) : 1.0F, lanes);
    goal = Unrotate(link.now.turn, goal) - link.offset;
  }
}

// Where the target is behind the ray, turns the ray through a right angle, to the side that it is
// to go by. Returns that side.
SINEW_OUTLINE Vec3 TurnAside(Links links, const Vec3& axis, const Vec3& target, const Vec3& last,
                             const Float& dt, const Mask& lanes) {
  const Vec3 none = Origin().position;
  const Vec3 ahead = PointThatHits(PlaceRay(links, axis), target);
  const Float behind = -Dot(ahead, NormalizedOr(target, ahead));
  const Mask turns = lanes & (behind > 0.0F);
  if (!Any(turns)) return none;

  const Vec3 own = NormalizedOr(Cross(Cross(ahead, target), ahead), AnyPerpendicular(ahead));
  const Float apart =
      Select((dt > 0.0F) & (Dot(last, last) > 0.0F), AngleAbout(ahead, own, last), 0.0F);
  const Float left = Clamp(Abs(apart) - dt * kSwivelSpeed, 0.0F, behind * (kPi / kFarBehind));
  const Vec3 side = Rotate(AboutAxis(ahead, FlipSign(left, apart)), own);
  SweepAim(links, axis, side * Length(target), true, turns);
  return Select(turns, side, none);
}

// Rolls the last link about its line to the target, which keeps the ray on it. That line is not
// quite the ray, so the roll takes a few goes. Where a limit would cost the aim, it tries half as
// much.
SINEW_OUTLINE void RollUpright(Links links, const Vec3& axis, const Vec3& up_axis, const Vec3& up,
                               const Vec3& target, const Mask& lanes) {
  Link& last = links.back();
  const Float allowed_miss = AimMiss(links, axis, target) + kAimedMiss;
  Float part = 1.0F;
  for (int go = 0; go < (last.joint->free() ? 4 : 20); ++go) {
    const Quat frame = Place(links).frame;
    const Vec3 ray = Rotate(frame, axis);
    // With the ray along `up`, no roll is more upright than another.
    const Float angle =
        Select(Length(Cross(ray, up)) > 1e-3F, AngleAbout(ray, Rotate(frame, up_axis), up), 0.0F);
    const JointState before = last.now;
    TurnBy(last, AboutAxis(NormalizedOr(target - last.position, ray), angle * part), lanes);
    const Mask lost_aim = AimMiss(links, axis, target) > allowed_miss;
    last.now = Select(lost_aim, before, last.now);
    part = Select(lost_aim, part * 0.5F, part);
  }
}

void SolveSlice(const LinksShape& shape, const AimSettings& settings, const AimGoal& goal,
                const Pose& pose, const Float& weight, SweepReport& report) {
  const Mask lanes = weight > 0.0F;
  const Links links = LoadLinks(shape, pose);
  MakeLegal(links);
  const Vec3 target = PointInLinks(shape, pose, Load(goal.target.position, pose.slice));
  const Vec3 axis = EndDirection(shape, links, pose, settings.axis);
  if (shape.free) {
    Store(TurnAside(links, axis, target, Load(goal.side, pose.slice), Load(goal.dt, pose.slice),
                    lanes),
          goal.side, pose.slice);
  }

  Float miss = AimMiss(links, axis, target);
  Float best = miss;
  Float sweeps = 0.0F;
  Mask stalled = NoLanes();
  CopyStates(links, &Link::now, &Link::best, lanes);
  for (uint32_t sweep = 0; sweep < settings.iterations; ++sweep) {
    const Mask going = lanes & (best > kAimedMiss) & !stalled;
    if (!Any(going)) break;
    sweeps = sweeps + Select(going, 1.0F, 0.0F);
    SweepAim(links, axis, target, sweep < kSharingSweeps, going);
    const Float before = miss;
    miss = AimMiss(links, axis, target);
    stalled = stalled | (going & (Abs(before - miss) < 1e-7F));
    // A tie goes to the later pose: far off, a miss hardly shows a gain.
    const Mask better = going & (miss <= best + 1e-6F);
    CopyStates(links, &Link::now, &Link::best, better);
    best = Select(better, miss, best);
  }
  CopyStates(links, &Link::best, &Link::now, lanes);

  if (settings.up_axis) {
    const Vec3 up = NormalizedOr(VectorInto(pose, shape.above, Splat(settings.up)), axis);
    RollUpright(links, axis, EndDirection(shape, links, pose, *settings.up_axis), up, target,
                lanes);
  }
  StoreLinks(links, pose, weight, Length(target) + best);

  const Mask short_of_it = lanes & (best > kAimedMiss);
  Store(sweeps, report.sweeps, pose.slice);
  report.clamped |= ToLanes(short_of_it & AnyPressed(links), pose.slice);
  report.stalled |= ToLanes(short_of_it & stalled, pose.slice);
  report.out_of_sweeps |= ToLanes(short_of_it & !stalled, pose.slice);
}

void SolveAimLanes(const LinksShape& shape, const AimSettings& settings, const AimGoal& goal,
                   const PoseView& view, SweepReport& report) {
  report = {};
  for (const Slice slice : kSlices) {
    const Float weight = Select(Load(goal.target.is.filled, slice), Load(goal.weight, slice), 0.0F);
    if (Any(weight > 0.0F)) {
      SolveSlice(shape, settings, goal, {view, slice}, weight, report);
    } else {
      Store(Origin().position, goal.side, slice);
    }
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SolveAim, 5);

}  // namespace sinew
#endif
