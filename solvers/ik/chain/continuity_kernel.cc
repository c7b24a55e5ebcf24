// No rule that looks only at the target can bend a chain smoothly all round its base: somewhere the
// bend must change sides. So the fresh solution is approached at a limited speed, by a predictor
// and a corrector: the joints go from the last pose toward it, and least-squares steps put the end
// back on the target. The chain always heads for the fresh solution, so nothing accumulates.
#include "solvers/ik/chain/chain_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/chain/continuity_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/chain/continuity-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// A joint may go so many times as far as the target has, and so many reaches a second besides.
constexpr float kTravelPerStep = 1.5F;
constexpr float kTravelPerSecond = 1;
constexpr float kLeastTravel = 1e-4F;  // Above rounding.
// A link's turn of one radian counts as this much travel, so that a twist is limited too.
constexpr float kTravelPerRadian = 0.25F;
// A chain that limits have held off its target for this long lets go of it, and swings across to
// the fresh solution at a higher speed. Ball joints first get the time to swivel round.
constexpr float kHingePatienceSeconds = 0.05F;
constexpr float kBallPatienceSeconds = 0.75F;
constexpr float kSwingPerSecond = 3.5F;
constexpr float kRecoveryShare = 0.5F;  // Of its travel, that a chain may take off a standing miss.

// The rotation vector, in the frame before it, that takes a link with no motor to `best`.
SINEW_INLINE Vec3 TurnToBest(const Link& link) {
  Quat change = link.best.turn * Inverse(link.now.turn);
  Float sign = change.w;
  if (link.joint->limited || link.joint->coned) {
    // The legal way is past the middle of the range, even if it is the longer.
    const Quat middle = ToTurn(link, HingeRotation(*link.joint, link.joint->centre));
    sign = Dot(link.best.turn, middle) * Dot(link.now.turn, middle);
  }
  change = change * FlipSign(1.0F, sign);
  const Float sine = Length(change.v);
  return change.v * (2.0F * Atan2(sine, change.w) / Max(sine, 1e-20F));
}

// Sets each link's `goal` to the rotation vector, in the frame before it, that takes it to `best`.
// Returns how far those would take the fastest link, if joints acted linearly.
SINEW_OUTLINE Float PlanTravel(Links links) {
  Vec3 spin = NoVector();
  Vec3 move = NoVector();
  Float most = 0.0F;
  for (Link& link : links) {
    if (link.driven()) {
      const Float change = (link.best.coordinate - link.now.coordinate) * link.joint->gearing.ratio;
      link.goal = link.slides() ? NoVector() : link.axis * change;
      if (link.slides()) move = move + PlacedStroke(link) * change;
    } else {
      link.goal = TurnToBest(link);
    }
    spin = spin + Rotate(link.outer, link.goal);
    move = move + Cross(spin, After(link).position - link.position);
    most = Max(most, Max(Dot(move, move), kTravelPerRadian * kTravelPerRadian * Dot(spin, spin)));
  }
  return Sqrt(most);
}

SINEW_OUTLINE void Travel(Links links, const Float& part, const Mask& lanes) {
  for (Link& link : links) {
    if (link.driven()) {
      SetCoordinate(link, Lerp(link.now.coordinate, link.best.coordinate, part), lanes);
      continue;
    }
    const Quat turn = AboutAxis(NormalizedOr(link.goal, link.goal), Length(link.goal) * part);
    SetTurn(link, turn * link.now.turn, lanes);
  }
}

// Between two bends on opposite sides of the line to the end, the joints' direct way is through a
// straight chain, which the corrector would undo. So a chain of ball joints swivels about that
// line, by the angle that best lays it on `best` (an orthogonal Procrustes fit). Returns the part
// of `travel` that it has used.
SINEW_OUTLINE Float Swivel(Links links, const Float& travel, const Mask& lanes) {
  const Vec3 line = NormalizedOr(Place(links).position, NoVector());
  End fresh = Origin();
  Float sine = 0.0F;
  Float cosine = 0.0F;
  Float own_squares = 1e-12F;
  Float fresh_squares = 1e-12F;
  Float widest = 1e-12F;
  for (const Link& link : links) {
    const Vec3 from = Reject(link.position, line);
    const Vec3 to = Reject(fresh.position, line);
    sine = sine + Dot(line, Cross(from, to));
    cosine = cosine + Dot(from, to);
    own_squares = own_squares + Dot(from, from);
    fresh_squares = fresh_squares + Dot(to, to);
    widest = Max(widest, Dot(from, from));
    fresh.frame = fresh.frame * link.best.turn;
    fresh.position = fresh.position + Rotate(fresh.frame, link.offset);
  }
  // At half a turn either way is as short, and rounding must not be what chooses.
  const Float angle = WrapAngle(Atan2(sine, cosine) - 0.02F) + 0.02F;
  const Float likeness = Sqrt((sine * sine + cosine * cosine) / (own_squares * fresh_squares));
  const Float share = 0.9F * Min(Abs(angle) * (3 / kPi), 1.0F) * likeness;
  const Float most = share * travel / Max(Sqrt(widest), kTravelPerRadian);
  const Quat swivel = AboutAxis(line, Clamp(angle, -most, most));
  for (Link& link : links) link.goal = Rotate(swivel, After(link).position);
  PointAtGoals(links, lanes);
  return share;
}

// Moves `lanes` from the last pose toward `best`, by no more than `travel`.
SINEW_INLINE void Predict(Links links, Float travel, const Mask& lanes, const Mask& swivelling) {
  if (Any(swivelling)) {
    travel = travel * Select(swivelling, 1.0F - Swivel(links, travel, swivelling), 1.0F);
  }
  Place(links);
  Travel(links, Min(travel / PlanTravel(links), 1.0F), lanes);
}

SINEW_INLINE Vec3 WithinReach(const Vec3& target) {
  return target * Min(1.0F / Length(target), 1.0F);
}

}  // namespace

HeldBack KeepContinuous(Links links, const Search& search, const ContinuityGoal& goal) {
  const ContinuityRows& rows = goal.rows;
  const Slice slice = goal.slice;
  const Vec3 target = WithinReach(search.target);
  Vec3 end = Place(links).position;
  const Float fresh_miss = Length(search.target - end);

  // The last pose, as the incoming one has carried it along.
  for (size_t i = 0; i < links.size(); ++i) {
    Link& link = links[i];
    link.best = link.now;
    link.now.turn = Load(rows.corrections[i], slice) * link.start;
  }
  for (size_t i = 0; i < goal.shape.motors.size(); ++i) {
    Link& link = links[goal.shape.motors[i].first_link];
    SetCoordinate(link, link.drive.start + Load(rows.motor_corrections[i], slice), !NoLanes());
  }
  const Vec3 last_gap = Load(rows.gap, slice);
  Float step = Length(target - Place(links).position - last_gap);
  if (rows.pole != nullptr) step = step + Length(goal.pole - Load(*rows.pole, slice));
  const Float waited = Load(rows.seconds_short, slice);
  const Mask swinging =
      waited >= (goal.shape.hinged ? kHingePatienceSeconds : kBallPatienceSeconds);
  const Float travel = Max(kLeastTravel + kTravelPerStep * step + kTravelPerSecond * goal.dt,
                           Select(swinging, kSwingPerSecond * goal.dt, 0.0F));
  HeldBack held = {goal.lanes & (waited >= 0.0F) & (step < kLeap) & (PlanTravel(links) > travel),
                   NoLanes(), fresh_miss};

  if (Any(held.lanes)) {
    const Mask pointing = held.lanes & goal.beyond;
    const Mask reaching = held.lanes & !(goal.beyond | swinging);
    Predict(links, travel, held.lanes, goal.shape.hinged ? NoLanes() : reaching);
    if (Any(pointing)) Straighten(links, target, pointing);
    const Mask arrives = fresh_miss <= search.threshold;
    // A chain that has lagged makes up its miss at a limited speed too.
    const Mask lagged = waited > 0.0F;
    const Float miss_kept = Max(1.0F - kRecoveryShare * travel / Length(last_gap), 0.0F);
    Refine(links, goal.shape, Select(lagged, target - last_gap * miss_kept, search.target),
           Select(arrives | lagged, 0.1F * search.threshold, fresh_miss), 2.0F * travel, reaching);
    held.miss = Length(search.target - Place(links).position);
    held.lagging = held.lanes & (!pointing) &
                   (held.miss > Select(arrives, 0.0F, fresh_miss) + search.threshold);
    if (!goal.may_lag) {
      held.lanes = held.lanes & !held.lagging;
      held.lagging = NoLanes();
    }
  }
  CopyStates(links, &Link::best, &Link::now, !held.lanes);
  if (Any(held.lanes)) end = Place(links).position;

  const auto keep = [&](const auto& value, auto& column) HWY_ATTR {
    Store(Select(goal.lanes, value, Load(column, slice)), column, slice);
  };
  for (size_t i = 0; i < links.size(); ++i) {
    keep(Normalized(links[i].now.turn * Inverse(links[i].start)), rows.corrections[i]);
  }
  for (size_t i = 0; i < goal.shape.motors.size(); ++i) {
    const Link& link = links[goal.shape.motors[i].first_link];
    keep(link.now.coordinate - link.drive.start, rows.motor_corrections[i]);
  }
  keep(target - end, rows.gap);
  if (rows.pole != nullptr) keep(goal.pole, *rows.pole);
  keep(Select(held.lagging, Min(waited + goal.dt, 1.0F), 0.0F), rows.seconds_short);
  return held;
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
