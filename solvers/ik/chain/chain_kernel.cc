// What the methods share: where a search starts and ends, `bend_toward`, and the tip's rotation.
#include "solvers/ik/chain/chain_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/chain/chain_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/chain/continuity-inl.h"
#include "solvers/ik/chain/motors-inl.h"
#include "solvers/ik/least_squares/least_squares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// Lengths here are in units of the chain's reach.
constexpr float kFinestThreshold = 1e-6F;  // What floats can tell apart.
constexpr float kFarthestTarget = 64;      // Farther, and floats cannot tell which pose is nearer.
// Least squares follows a target from its last solution, unless it leaps or turns this far.
constexpr float kLeapAngle = kPi / 4;
// Its joints then keep to a pace: so many radians in a tick, and more as the target moves faster.
constexpr float kPaceAngle = kPi / 18;
constexpr float kPacePerStep = 4;

// Rolls the chain about the line from its first ball joint to its end, until its middle has gone
// `part` of the way round to `point`. Returns the lanes that it moved.
SINEW_OUTLINE Mask RollToward(Links links, const Vec3& point, const Float& part, Mask lanes) {
  size_t first = 0;
  while (first < links.size() && links[first].joint->hinged) ++first;
  if (first + 2 > links.size()) return NoLanes();
  Link& pivot = links[first];
  const Vec3 line = Place(links).position - pivot.position;
  const Vec3 axis = NormalizedOr(line, Origin().position);
  const size_t twice_middle = first + links.size();
  const Vec3 middle =
      Reject((links[twice_middle / 2].position + links[(twice_middle + 1) / 2].position) * 0.5F -
                 pivot.position,
             axis);

  // As the point nears the line, its side is noise, and its say fades.
  const Vec3 toward = NormalizedOr(point - pivot.position, axis);
  const Float say = Clamp((Length(Cross(axis, toward)) - 0.01F) * (1 / 0.09F), 0.0F, 1.0F);
  const Float angle = AngleAbout(axis, middle, toward) * part * say;
  lanes = lanes & (Length(line) > 1e-4F) & (Length(middle) > 1e-5F) & (Abs(angle) > 1e-6F);
  TurnBy(pivot, AboutAxis(axis, angle), lanes);
  return lanes;
}

// The part of the way that `bend_toward` goes in this tick.
SINEW_INLINE Float BendPart(const ChainSettings& settings, const ChainGoal& goal, Slice slice) {
  if (goal.memory == nullptr || settings.bend_strength == 1) return settings.bend_strength;
  return 1.0F - Halved(Load(goal.dt, slice) * settings.bend_halvings_per_second);
}

// Tolerances are in world units.
SINEW_INLINE Float Threshold(const LinksShape& shape, const ChainSettings& settings,
                             const ChainGoal& goal, const Pose& pose) {
  const Vec3 scale = ScaleOutOf(pose, shape.above, Load(goal.root_scale, pose.slice));
  // The margin leaves room for rounding when the distance is measured again.
  return 0.9F * settings.tolerance / Max(Max(Abs(scale.x), Abs(scale.y)), Abs(scale.z));
}

// Starts from the last solution where there is one, and returns those lanes.
SINEW_INLINE Mask Recall(Links links, const ChainMemory& memory, Slice slice) {
  const Mask valid = Load(memory.valid, slice) > 0.0F;
  for (size_t i = 0; i < links.size(); ++i) {
    Link& link = links[i];
    link.now.turn = Select(valid, ToTurn(link, Load(memory.rotations[i], slice)), link.now.turn);
  }
  return valid;
}

// A chain that did not move keeps the very bits that it had, so that rounding cannot make it drift.
SINEW_INLINE void Remember(Links links, const LinksShape& shape, const ChainMemory& memory,
                           const Vec3& target, const Mask& lanes, const Mask& moved, Slice slice) {
  for (size_t i = 0; i < shape.motors.size(); ++i) {
    const Float solved = links[shape.motors[i].first_link].now.coordinate;
    Store(Select(lanes & moved, solved, Load(memory.motors[i], slice)), memory.motors[i], slice);
  }
  for (size_t i = 0; i < links.size(); ++i) {
    const Quat solved = Normalized(ToLocal(links[i], links[i].now.turn));
    Store(Select(lanes & moved, solved, Load(memory.rotations[i], slice)), memory.rotations[i],
          slice);
  }
  Store(Select(lanes, target, Load(memory.target, slice)), memory.target, slice);
  Store(Select(lanes, 1.0F, Load(memory.valid, slice)), memory.valid, slice);
}

// The last link's frame that gives the end the target's rotation.
SINEW_INLINE Quat FrameToMatch(const LinksShape& shape, Links links, const ChainGoal& goal,
                               const Pose& pose) {
  const Quat wanted = RotationInto(pose, shape.above, Load(goal.target.rotation, pose.slice));
  const BoneSpan to_end = shape.links.back().to_next;
  if (to_end.empty()) return wanted;
  return wanted * Inverse(Mirror(EndRotation(pose, to_end), EndScale(links, pose)));
}

// The frame nearest to the last link's own that points `axis` as `frame` does.
SINEW_OUTLINE Quat WithOwnRoll(Links links, const Quat& frame, const Vec3& axis) {
  const Quat own = Place(links).frame;
  return Normalized(ShortestArc(Rotate(own, axis), Rotate(frame, axis)) * own);
}

// Gives the last link that frame, as far as its joint allows.
SINEW_OUTLINE void MatchRotation(Links links, const Quat& frame, const Mask& lanes, Slice slice,
                                 SweepReport& report) {
  if (!Any(lanes)) return;
  Link& last = links.back();
  Place(links);
  SetTurn(last, Inverse(last.outer) * frame, lanes);
  report.clamped |=
      ToLanes(lanes & (Length((Inverse(After(last).frame) * frame).v) > 1e-4F), slice);
}

// A target that creeps must be followed smoothly, and not in steps of the tolerance.
SINEW_INLINE Float Tightened(const Float& threshold, const Float& step) {
  return Select(step > 0.0F, Min(threshold, 0.1F * step), threshold);
}

// Scales the links to a reach of 1.
SINEW_OUTLINE Search BeginSearch(const LinksShape& shape, const ChainSettings& settings,
                                 const ChainGoal& goal, const Pose& pose, Links links,
                                 const Vec3& target, const Mask& recalled) {
  Float reach = 1e-15F;
  for (Link& link : links) reach = reach + Length(FixedOffset(link));
  const Float distance = Length(target);
  if (!shape.motors.empty()) reach = reach + ReachOfSlides(links, reach + distance);
  const Float per_reach = 1.0F / reach;
  for (Link& link : links) link.offset = link.offset * per_reach;
  ScaleMotors(links, shape, per_reach);

  Float step = 0.0F;
  if (goal.memory != nullptr) {
    step = Select(recalled, Length(target - Load(goal.memory->target, pose.slice)), 0.0F);
  }
  const Float threshold = Tightened(Threshold(shape, settings, goal, pose), step);
  return {.target = target * Min(kFarthestTarget / distance, per_reach),
          .threshold = Max(threshold * per_reach, kFinestThreshold),
          .sweeps = 0.0F,
          .miss = 1.0F,
          .stalled = NoLanes(),
          .step = step * per_reach,
          .reach = reach,
          .distance = distance};
}

// A free chain needs no search for a target out of reach. Returns the lanes that so are done.
SINEW_INLINE Mask StraightenBeyondReach(const LinksShape& shape, Links links, const Vec3& target,
                                        Search& search, const Mask& lanes) {
  const Mask beyond = shape.free ? lanes & (search.distance >= search.reach) : NoLanes();
  if (Any(beyond)) {
    Straighten(links, target * (1.0F / search.distance), beyond);
    search.sweeps = Select(beyond, 1.0F, 0.0F);
    search.stalled = beyond;
  }
  return beyond;
}

// Applies `bend_toward`, and returns the lanes that it moved.
SINEW_INLINE Mask BendToward(const LinksShape& shape, const ChainSettings& settings,
                             const ChainGoal& goal, const Pose& pose, Links links,
                             const Search& search, const Mask& lanes) {
  if (goal.bend_toward == nullptr || goal.bend_toward->is.filled.none()) return NoLanes();
  const Vec3 point = PointInLinks(shape, pose, Load(goal.bend_toward->position, pose.slice));
  return RollToward(links, point * (1.0F / search.reach), BendPart(settings, goal, pose.slice),
                    lanes & Load(goal.bend_toward->is.filled, pose.slice));
}

SINEW_OUTLINE ContinuityGoal ContinuityOf(const LinksShape& shape, const ChainGoal& goal,
                                          const Pose& pose, const Mask& lanes, const Mask& beyond) {
  Vec3 pole = NoVector();
  if (goal.bend_toward != nullptr && goal.bend_toward->is.filled.any()) {
    const Vec3 point = PointInLinks(shape, pose, Load(goal.bend_toward->position, pose.slice));
    pole = Select(Load(goal.bend_toward->is.filled, pose.slice), NormalizedOr(point, pole), pole);
  }
  return {.shape = shape,
          .rows = *goal.continuity,
          .slice = pose.slice,
          .dt = Load(goal.dt, pose.slice),
          .pole = pole,
          .lanes = lanes,
          .beyond = beyond,
          .may_lag = !shape.free};
}

// Forgets how the search ended in `lanes`.
SINEW_INLINE void ClearEnding(LaneMask lanes, SweepReport& report) {
  report.clamped -= lanes;
  report.stalled -= lanes;
  report.out_of_sweeps -= lanes;
}

// How the search for the fresh solution ended says nothing of a chain that lags or has arrived.
SINEW_OUTLINE void ReportHeldBack(const HeldBack& held, const Search& search, Slice slice,
                                  SweepReport& report) {
  ClearEnding(ToLanes(held.lagging | (held.lanes & (held.miss <= search.threshold)), slice),
              report);
  report.paced |= ToLanes(held.lagging, slice);
}

// This and the next bring `lanes` of the links to their targets, and return a witness for
// StoreLinks.
Float SolveBySweeps(const LinksShape& shape, const ChainSettings& settings, const ChainGoal& goal,
                    const Pose& pose, Links links, const Mask& lanes, const Mask& recalled,
                    SweepReport& report) {
  const Slice slice = pose.slice;

  // To match a rotation, the other joints bring the last one to where it must stand.
  Vec3 target = PointInLinks(shape, pose, Load(goal.target.position, slice));
  const Mask matches =
      settings.match_rotation ? lanes & Load(goal.target.is.has_rotation, slice) : NoLanes();
  Quat last_frame = NoRotation();
  if (Any(matches)) {
    last_frame = FrameToMatch(shape, links, goal, pose);
    if (settings.match_axis) {
      last_frame =
          WithOwnRoll(links, last_frame, EndDirection(shape, links, pose, *settings.match_axis));
    }
    Vec3& lever = FixedOffset(links.back());
    target = Select(matches, target - Rotate(last_frame, lever), target);
    lever = Select(matches, Origin().position, lever);
  }

  Search search = BeginSearch(shape, settings, goal, pose, links, target, recalled);
  const Mask beyond = StraightenBeyondReach(shape, links, target, search, lanes);
  const Mask afresh = lanes & !(recalled & (search.step < kLeap));
  LiftWideStops(links, shape, afresh);
  Converge(links, shape, settings, search, lanes & !beyond);
  Mask moved = (!recalled) | matches | (search.sweeps > 0.0F);

  const Mask rolled = BendToward(shape, settings, goal, pose, links, search, lanes & !beyond);
  moved = moved | rolled;
  // A limit on the pivot can pull the end off the target.
  if (!shape.free && Any(rolled)) Converge(links, shape, settings, search, rolled);

  const Mask short_of_it = lanes & (search.miss > search.threshold);
  Store(search.sweeps, report.sweeps, slice);
  report.clamped |= ToLanes(short_of_it & AnyPressed(links), slice);
  report.stalled |= ToLanes(short_of_it & search.stalled, slice);
  report.out_of_sweeps |= ToLanes(short_of_it & !search.stalled, slice);

  // The search goes on from its own last solution, even while the chain is held back from that.
  if (goal.memory != nullptr) {
    MatchRotation(links, last_frame, matches, slice, report);
    RestoreWideStops(links, shape, afresh);
    Remember(links, shape, *goal.memory, target, lanes, moved, slice);
    // No incoming pose carries it along.
    for (Link& link : links) link.start = NoRotation();
    for (const Motor& motor : shape.motors) links[motor.first_link].drive.start = 0.0F;
  }
  if (goal.continuity != nullptr) {
    const HeldBack held =
        KeepContinuous(links, search, ContinuityOf(shape, goal, pose, lanes, beyond));
    ReportHeldBack(held, search, slice, report);
    MatchRotation(links, last_frame, goal.memory != nullptr ? matches & held.lanes : matches, slice,
                  report);
  }
  return search.distance + search.reach;
}

// How far the target has turned from `last` to `frame`, as a chord. With an `axis`, its roll does
// not count.
SINEW_INLINE Float TurnSince(const Quat& last, const Quat& frame, const Vec3* axis) {
  if (axis != nullptr) return Length(Rotate(frame, *axis) - Rotate(last, *axis));
  const Quat change = frame + NearestSign(last, frame) * -1.0F;
  return 2.0F * Sqrt(Dot(change, change));
}

Float SolveByLeastSquares(const LinksShape& shape, const ChainSettings& settings,
                          const ChainGoal& goal, const Pose& pose, Links links, const Mask& lanes,
                          const Mask& recalled, SweepReport& report) {
  const Slice slice = pose.slice;
  const Vec3 target = PointInLinks(shape, pose, Load(goal.target.position, slice));
  const Mask matches =
      settings.match_rotation ? lanes & Load(goal.target.is.has_rotation, slice) : NoLanes();
  const Quat frame =
      Any(matches) ? Normalized(FrameToMatch(shape, links, goal, pose)) : NoRotation();
  Rows<Quatf>* const last_frame = goal.memory != nullptr ? goal.memory->frame : nullptr;
  const Vec3 axis =
      settings.match_axis ? EndDirection(shape, links, pose, *settings.match_axis) : NoVector();
  Float turn = 0.0F;
  if (last_frame != nullptr) {
    turn = TurnSince(Load(*last_frame, slice), frame, settings.match_axis ? &axis : nullptr);
    turn = Select(recalled & matches, turn, 0.0F);
  }
  Search search = BeginSearch(shape, settings, goal, pose, links, target, recalled);
  const Mask beyond = StraightenBeyondReach(shape, links, target, search, lanes & !matches);
  Store(search.sweeps, report.sweeps, slice);

  const LeastSquaresSettings& own = *settings.least_squares;
  const Float near_chord = 2.0F * SinCos(0.9F * own.tolerance_degrees * (kPi / 360)).sine;
  const SliceGoal wanted = {.position = search.target,
                            .frame = frame,
                            .axis = axis,
                            .has_frame = matches,
                            .near_distance = search.threshold,
                            .near_angle = Tightened(near_chord, turn),
                            .following = recalled & (search.step < kLeap) & (turn < kLeapAngle),
                            .pace = kPaceAngle + kPacePerStep * (search.step + turn)};
  const LeastSquaresEffort effort = {settings.iterations, own.restarts, own.seed};
  const Mask afresh = lanes & !wanted.following;
  LiftWideStops(links, shape, afresh);
  const Mask stepped =
      SolveSliceByLeastSquares(links, wanted, effort, lanes & !beyond, slice, report);

  const Mask rolled = BendToward(shape, settings, goal, pose, links, search, lanes & !beyond);
  // The roll turns the end too, and a limit on the pivot can pull it off the target.
  SolveSliceByLeastSquares(links, wanted, {.sweeps = effort.sweeps},
                           shape.free ? rolled & matches : rolled, slice, report);
  RestoreWideStops(links, shape, afresh);
  report.stalled |= ToLanes(beyond, slice);
  if (goal.continuity != nullptr) {
    // A robot's arm must arrive. For a full pose it takes each fresh solution, and on hinges it
    // never lags.
    Rows<float>& seconds_short = goal.continuity->seconds_short;
    Store(Select(matches, kNoLastPose, Load(seconds_short, slice)), seconds_short, slice);
    if (Any(lanes & !matches)) {
      ContinuityGoal continuity = ContinuityOf(shape, goal, pose, lanes & !matches, beyond);
      if (shape.hinged) continuity.may_lag = false;
      ReportHeldBack(KeepContinuous(links, search, continuity), search, slice, report);
    }
  }

  if (goal.memory != nullptr) {
    Remember(links, shape, *goal.memory, target, lanes, (!recalled) | beyond | stepped | rolled,
             slice);
  }
  if (last_frame != nullptr) {
    const Quat taken = Select(matches, frame, Normalized(Place(links).frame));
    Store(Select(lanes, taken, Load(*last_frame, slice)), *last_frame, slice);
  }
  return search.distance + search.reach;
}

// A part weight blends from the incoming pose, so that must be legal even if the rest pose is not.
SINEW_INLINE void LeaveIllegalRest(Links links, const Pose& pose, const Mask& lanes) {
  for (const Link& link : links) {
    const Joint& joint = *link.joint;
    if (link.driven() || !joint.limited || !Any(Abs(WrapAngle(joint.centre)) > joint.half_range)) {
      continue;
    }
    const Quat incoming = Rotation(pose, joint.bone);
    const Constrained legal = Constrain(joint, incoming);
    SetRotation(pose, joint.bone, Select(lanes & legal.clamped, legal.rotation, incoming));
  }
}

void SolveSlice(const LinksShape& shape, const ChainSettings& settings, const ChainGoal& goal,
                const Pose& pose, const Float& weight, SweepReport& report) {
  const Slice slice = pose.slice;
  const Mask lanes = weight > 0.0F;
  const Links links = LoadLinks(shape, pose);
  const Mask recalled = goal.memory != nullptr ? Recall(links, *goal.memory, slice) : NoLanes();
  StartMotors(links, shape, goal, recalled, slice);
  MakeLegal(links);

  const Mask seeking = lanes & Load(goal.target.is.filled, slice);
  const auto solve = settings.least_squares ? SolveByLeastSquares : SolveBySweeps;
  Float witness = 0.0F;
  if (Any(seeking)) {
    witness =
        Select(seeking, solve(shape, settings, goal, pose, links, seeking, recalled, report), 0.0F);
  }
  if (goal.speed != nullptr) {
    const LaneMask paced = ToLanes(LimitSpeed(links, shape, goal, pose, lanes, seeking), slice);
    ClearEnding(paced, report);
    report.paced |= paced;
  }
  if (goal.memory != nullptr) LeaveIllegalRest(links, pose, lanes);
  StoreLinks(links, pose, weight, witness);
  StoreMotors(links, shape, goal, weight, witness, slice);
}

void SolveChainLanes(const LinksShape& shape, const ChainSettings& settings, const ChainGoal& goal,
                     const PoseView& view, SweepReport& report) {
  report = {};
  const LaneMask acting = goal.speed != nullptr ? LaneMask::All() : goal.target.is.filled;
  for (const Slice slice : kSlices) {
    const Float weight = Select(Load(acting, slice), Load(goal.weight, slice), 0.0F);
    if (Any(weight > 0.0F)) SolveSlice(shape, settings, goal, {view, slice}, weight, report);
  }
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {

SINEW_EXPORT_KERNEL(SolveChain, 5);

}  // namespace sinew
#endif
