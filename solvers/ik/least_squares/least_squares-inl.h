// Carries links from lanes to the least-squares solver, which sees one character at a time, and
// back.
#if defined(SINEW_IK_LEAST_SQUARES_LEAST_SQUARES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_LEAST_SQUARES_LEAST_SQUARES_INL_H_
#undef SINEW_IK_LEAST_SQUARES_LEAST_SQUARES_INL_H_
#else
#define SINEW_IK_LEAST_SQUARES_LEAST_SQUARES_INL_H_
#endif

#include "solvers/ik/least_squares/least_squares.h"
#include "solvers/ik/links-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// LeastSquaresGoal, on lanes.
struct SliceGoal {
  Vec3 position;
  Quat frame;
  Vec3 axis;
  Mask has_frame;
  Float near_distance;
  Float near_angle;
  Mask following;
  Float pace;
};

// Leaves room for rounding the solution to floats, as far as floats can tell apart.
SINEW_INLINE Float LessRounding(const Float& threshold) { return Max(threshold - 1e-6F, 1e-6F); }

SINEW_INLINE void StoreGoal(const SliceGoal& wanted, Slice slice, LeastSquaresGoal& goal) {
  // From farther, the joints' effects are too far from linear for steps to settle.
  constexpr float kFarthest = 4;
  Store(wanted.position * Min(kFarthest / Length(wanted.position), 1.0F), goal.position, slice);
  Store(wanted.frame, goal.frame, slice);
  Store(wanted.axis, goal.axis, slice);
  Store(LessRounding(wanted.near_distance), goal.near_distance, slice);
  Store(LessRounding(wanted.near_angle), goal.near_angle, slice);
  Store(wanted.pace, goal.pace, slice);
  goal.has_frame = ToLanes(wanted.has_frame, slice);
  goal.following = ToLanes(wanted.following, slice);
}

SINEW_INLINE void StoreLink(const Link& link, Slice slice, LinkRows& rows) {
  const Joint& joint = *link.joint;
  const Quat zero = ToTurn(link, Splat(joint.rest));
  const Vec3 axis = MirrorAxis(Splat(joint.axis), link.scale);
  rows.joint = &joint;
  rows.motor = link.drive.motor;
  Store(link.slides() ? link.drive.home : link.offset, rows.offset, slice);
  Store(axis, rows.axis, slice);
  Store(zero, rows.zero, slice);
  Store(link.now.turn, rows.turn, slice);
  if (!link.driven()) {
    Store(NearRange(joint, TwistAngle(Inverse(zero) * link.now.turn, axis)), rows.coordinate,
          slice);
    return;
  }
  Store(link.now.coordinate, rows.coordinate, slice);
  Store(link.drive.stroke, rows.stroke, slice);
  if (link.follows()) return;
  Store(link.drive.low, rows.low, slice);
  Store(link.drive.high, rows.high, slice);
  Store(link.drive.unit, rows.unit, slice);
}

// Solves `lanes`, and returns those that moved. Of the states of links that no motor drives,
// it keeps only `turn` up to date.
SINEW_OUTLINE Mask SolveSliceByLeastSquares(Links links, const SliceGoal& wanted,
                                            const LeastSquaresEffort& effort, const Mask& lanes,
                                            Slice slice, SweepReport& report) {
  if (!Any(lanes)) return NoLanes();
  const std::span<LinkRows> rows = SpareLinkRows(links.size());
  for (size_t i = 0; i < links.size(); ++i) StoreLink(links[i], slice, rows[i]);
  LeastSquaresGoal goal;
  StoreGoal(wanted, slice, goal);
  const LaneMask moved = SolveLeastSquares(rows, goal, effort, ToLanes(lanes, slice), report);
  for (size_t i = 0; i < links.size(); ++i) {
    if (links[i].driven()) {
      SetCoordinate(links[i], Load(rows[i].coordinate, slice), Load(moved, slice));
    } else {
      links[i].now.turn = Load(rows[i].turn, slice);
    }
  }
  return Load(moved, slice);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
