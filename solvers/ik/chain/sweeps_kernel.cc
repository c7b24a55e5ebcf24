// Cyclic coordinate descent and FABRIK, finished by damped least-squares steps.
#include "solvers/ik/chain/chain_kernel.h"

#define HWY_TARGET_INCLUDE "solvers/ik/chain/sweeps_kernel.cc"
#include <hwy/foreach_target.h>

#include "solvers/ik/chain/sweeps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// The method alone gives the chain its shape for this many sweeps, or up to 2 more with a spread.
// After them, each sweep is followed by steps of all the joints together.
constexpr float kShapingSweeps = 3;
constexpr int kStepsAfterSweep = 2;
constexpr int kRefiningSteps = 8;

// From 1 down to 0 as `to` comes opposite `from`, or close to the joint. There a small move of the
// target swings the turn right round, and the chain would pop.
SINEW_INLINE Float Steadiness(const Vec3& from, const Vec3& to) {
  const Float lengths = Length(from) * Length(to);
  return Clamp(1.0F + Dot(from, to) / lengths, 0.0F, 1.0F) *
         Clamp(lengths / Dot(from, from), 0.0F, 1.0F);
}

// Cyclic coordinate descent: from the tip end, each joint turns the end toward the target.
SINEW_OUTLINE void SweepCcd(Links links, const Vec3& target, float share, const Mask& lanes) {
  Vec3 goal = target;
  for (Link& link : links) {
    link.goal = goal;
    goal = Unrotate(link.now.turn, goal) - link.offset;
  }
  Vec3 end = Origin().position;
  for (size_t i = links.size(); i-- > 0;) {
    Link& link = links[i];
    const Vec3 arm = link.offset + end;
    const Vec3 from = Rotate(link.now.turn, arm);
    const bool wary = i > 0 && !link.joint->hinged;
    TurnToward(link, from, link.goal, wary ? share * Steadiness(from, link.goal) : Float(share),
               lanes);
    end = Rotate(link.now.turn, arm);
  }
}

// Forward and backward reaching: the end is put on the target and drags the joints after it, and
// then the chain is laid along them from its base.
SINEW_OUTLINE void SweepFabrik(Links links, const Vec3& target, const Mask& lanes) {
  Vec3 next = Place(links).position;
  Vec3 goal = target;
  for (size_t i = links.size(); i-- > 0;) {
    Link& link = links[i];
    link.goal = goal;
    const Vec3 as_it_lies = link.position - next;
    const Vec3 back = link.position - goal;
    const Float square = Dot(back, back);
    goal = goal +
           Select(square > 1e-12F, back * Sqrt(Dot(as_it_lies, as_it_lies) / square), as_it_lies);
    next = link.position;
  }
  PointAtGoals(links, lanes);
}

// Bends every joint after the first a little, and turns the first to bring the end back onto the
// line to the target. A chain that lies along that line gives sweeps nothing to work with.
SINEW_OUTLINE void BendOffTheLine(Links links, const Vec3& target, const Mask& lanes) {
  const float bend = 1.5F / static_cast<float>(links.size());
  const Vec3 line = NormalizedOr(Place(links).position, {1.0F, 0.0F, 0.0F});
  const Quat curl = AboutAxis(AnyPerpendicular(line), bend);
  for (Link& link : links.subspan(1)) {
    if (link.follows()) continue;
    if (link.has_motor()) {
      const Float to_middle = 0.5F * (link.drive.low + link.drive.high) - link.now.coordinate;
      SetCoordinate(link, link.now.coordinate + FlipSign(bend * link.drive.unit, to_middle), lanes);
    } else if (link.joint->hinged) {
      SetCoordinate(link,
                    link.now.coordinate + FlipSign(bend, link.joint->centre - link.now.coordinate),
                    lanes);
    } else {
      TurnBy(link, curl, lanes);
    }
  }
  TurnToward(links.front(), Place(links).position, target, 1.0F, lanes);
}

// A symmetric matrix, by rows.
struct SymmetricRows {
  Vec3 x, y, z;
};

SINEW_INLINE void AddOuterProduct(const Vec3& v, const Float& factor, SymmetricRows& m) {
  const Vec3 scaled = v * factor;
  m = {m.x + scaled * v.x, m.y + scaled * v.y, m.z + scaled * v.z};
}

SINEW_INLINE void AddToDiagonal(const Float& value, SymmetricRows& m) {
  m.x.x = m.x.x + value;
  m.y.y = m.y.y + value;
  m.z.z = m.z.z + value;
}

// The v for which m v = b, by Cramer's rule.
SINEW_INLINE Vec3 Divided(const Vec3& b, const SymmetricRows& m) {
  const Vec3 yz = Cross(m.y, m.z);
  return (yz * b.x + Cross(m.z, m.x) * b.y + Cross(m.x, m.y) * b.z) * (1.0F / Dot(m.x, yz));
}

// The axis about which a limit keeps a ball joint from turning as `wish` would have it, or 0.
SINEW_OUTLINE Vec3 BlockedAxis(const Link& link, const Vec3& wish) {
  const Vec3 axis = NormalizedOr(Unrotate(link.outer, wish), NoVector());
  const Quat probe = Normalized(Quat{axis * 0.01F, 1.0F} * link.now.turn);
  const Constrained legal = Constrain(*link.joint, ToLocal(link, probe));
  const Vec3 lost = (probe * Inverse(ToTurn(link, legal.rotation))).v;
  return Select(link.now.pressed & legal.clamped,
                NormalizedOr(Rotate(link.outer, lost), NoVector()), NoVector());
}

// How one `unit` of the motor of `first` moves the end, or 0 if a stop keeps it from closing `gap`.
SINEW_OUTLINE Vec3 MotorMotion(const Link& first, const Vec3& end, const Vec3& gap) {
  Vec3 motion = NoVector();
  for (const Link* link = &first; link != nullptr; link = link->drive.next) {
    const Vec3 own = link->slides() ? PlacedStroke(*link)
                                    : Cross(Rotate(link->outer, link->axis), end - link->position);
    motion = motion + own * (link->joint->gearing.ratio * first.drive.unit);
  }
  const Mask blocked = Select(Dot(motion, gap) > 0.0F, first.now.coordinate >= first.drive.high,
                              first.now.coordinate <= first.drive.low);
  return Select(blocked, NoVector(), motion);
}

// Moves all the joints at once, by the least that would close the gap if they acted linearly.
// Sweeps crawl when a chain is nearly straight, and this does not. `caution` shortens the step.
SINEW_OUTLINE void StepTogether(Links links, const Vec3& target, const Float& caution,
                                const Mask& lanes) {
  const Vec3 end = Place(links).position;
  const Vec3 gap = target - end;
  const Vec3 none = Origin().position;
  SymmetricRows ease = {none, none, none};  // How freely the end moves each way.
  for (Link& link : links) {
    const Vec3 arm = end - link.position;
    if (link.follows()) continue;
    if (link.has_motor()) {
      link.goal = MotorMotion(link, end, gap);
      AddOuterProduct(link.goal, 1.0F, ease);
    } else if (link.joint->hinged) {
      const Vec3 motion = Cross(Rotate(link.outer, link.axis), arm);
      const Mask blocked = link.now.pressed &
                           (Dot(motion, gap) * (link.now.coordinate - link.joint->centre) >= 0.0F);
      link.goal = Select(blocked, none, motion);
      AddOuterProduct(link.goal, 1.0F, ease);
    } else {
      AddToDiagonal(Dot(arm, arm), ease);
      AddOuterProduct(arm, -1.0F, ease);
      if (link.joint->free()) continue;
      link.goal = Any(link.now.pressed) ? BlockedAxis(link, Cross(arm, gap)) : none;
      AddOuterProduct(Cross(link.goal, arm), -1.0F, ease);
    }
  }
  // The second term keeps rounding from making the matrix singular.
  AddToDiagonal(caution * Dot(gap, gap) + 1e-6F * (1.0F + ease.x.x + ease.y.y + ease.z.z), ease);
  const Vec3 pull = Divided(gap, ease);

  for (Link& link : links) {
    if (link.follows()) continue;
    if (link.joint->hinged) {
      const Float step = Clamp(Dot(link.goal, pull), -1.0F, 1.0F);
      SetCoordinate(link, link.now.coordinate + (link.driven() ? step * link.drive.unit : step),
                    lanes);
    } else {
      const Vec3 turn = Cross(end - link.position, pull);
      TurnBy(link, {(link.joint->free() ? turn : Reject(turn, link.goal)) * 0.5F, 1.0F}, lanes);
    }
  }
}

SINEW_INLINE Float Miss(Links links, const Vec3& target) {
  return Length(target - Place(links).position);
}

// Takes the step only where it helps, and adjusts `caution` for the next. Returns the new miss.
SINEW_OUTLINE Float TryStepTogether(Links links, const Vec3& target, const Float& miss,
                                    Float& caution, const Mask& lanes) {
  CopyStates(links, &Link::now, &Link::saved, lanes);
  StepTogether(links, target, caution, lanes);
  const Float after = Miss(links, target);
  const Mask helped = lanes & (after < miss);
  CopyStates(links, &Link::saved, &Link::now, lanes & !helped);
  caution = Select(lanes, Clamp(caution * Select(helped, 0.5F, 8.0F), 0.05F, 1e6F), caution);
  return Select(helped, after, miss);
}

}  // namespace

void Converge(Links links, const LinksShape& shape, const ChainSettings& settings, Search& search,
              const Mask& lanes) {
  const float share = settings.fabrik ? 1 : 1 - settings.spread;
  const Mask maybe_reachable = Length(search.target) < 1.0F;
  Float miss = Miss(links, search.target);
  Float to_beat = miss;
  Float caution = 0.5F;
  Float idle_sweeps = 0.0F;
  Mask unstuck = NoLanes();
  search.miss = Select(lanes, miss, search.miss);
  CopyStates(links, &Link::now, &Link::best, lanes);

  Mask going = lanes;
  for (uint32_t sweep = 0;; ++sweep) {
    going = going & (search.miss > search.threshold) & (idle_sweeps < 4.0F) &
            (search.sweeps < static_cast<float>(settings.iterations));
    if (!Any(going)) break;
    search.sweeps = search.sweeps + Select(going, 1.0F, 0.0F);
    const Float before = miss;

    // FABRIK finishes a chain that CCD has coiled far sooner. But it would bend a spread arc into a
    // hook, and against limits it can undo what the steps gain.
    const bool shaping = static_cast<float>(sweep) < kShapingSweeps + 2 * (1 - share);
    if (shaping ? settings.fabrik : shape.free && share == 1) {
      SweepFabrik(links, search.target, going);
    } else {
      SweepCcd(links, search.target, share, going);
    }
    miss = Miss(links, search.target);
    Mask short_of_it = going & (miss > search.threshold);
    const bool steps = !shaping || shape.coupled;  // Only steps move links that share a motor.
    for (int step = 0; steps && step < kStepsAfterSweep && Any(short_of_it); ++step) {
      miss = TryStepTogether(links, search.target, miss, caution, short_of_it);
      short_of_it = going & (miss > search.threshold);
    }

    const Mask better = going & ((miss < to_beat) | (miss <= search.threshold));
    CopyStates(links, &Link::now, &Link::best, better);
    search.miss = Select(better, miss, search.miss);
    to_beat = Select(better, miss, to_beat);

    const Float change = Abs(before - miss);
    idle_sweeps = Select(going, Select(change < 1e-7F, idle_sweeps + 1.0F, 0.0F), idle_sweeps);
    const Mask stuck = short_of_it & maybe_reachable & (!unstuck) & (change < 1e-4F * share * miss);
    if (Any(stuck)) {
      BendOffTheLine(links, search.target, stuck);
      miss = Miss(links, search.target);
      // Another pose that is only as good would make the chain flicker between the two.
      to_beat = Select(stuck, to_beat * 0.95F, to_beat);
      unstuck = unstuck | stuck;
    }
  }
  CopyStates(links, &Link::best, &Link::now, lanes);
  search.stalled = search.stalled | (lanes & (idle_sweeps >= 4.0F));
}

void Refine(Links links, const LinksShape& shape, const Vec3& target, const Float& near,
            const Float& stride, const Mask& lanes) {
  // A step is at most 1 / (2 sqrt(caution)) radians.
  const Float least_caution = Min(0.25F / (stride * stride), 1e4F);
  Float caution = least_caution;
  Float miss = Miss(links, target);
  // Steps are slow to uncoil a long chain, so a free one that is still short gets FABRIK's help.
  for (int step = 0; step < (shape.free ? 2 : 1) * kRefiningSteps; ++step) {
    const Mask going = lanes & (miss > near);
    if (!Any(going)) break;
    if (step >= kRefiningSteps) {
      SweepFabrik(links, target, going);
      miss = Miss(links, target);
    }
    miss = TryStepTogether(links, target, miss, caution, going);
    caution = Max(caution, least_caution);
  }
}

void PointAtGoals(Links links, const Mask& lanes) {
  End end = Origin();
  for (Link& link : links) {
    PlaceAt(link, end);
    TurnToward(link, Rotate(link.now.turn, link.offset),
               Unrotate(link.outer, link.goal - link.position), 1.0F, lanes);
    end = After(link);
  }
}

void Straighten(Links links, const Vec3& direction, const Mask& lanes) {
  for (Link& link : links) link.goal = direction * 2.0F;
  PointAtGoals(links, lanes);
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
