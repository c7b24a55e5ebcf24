#include "solvers/ik/least_squares/least_squares.h"

#include <algorithm>

#include "solvers/ik/least_squares/linkage.h"

namespace sinew {
namespace {

// How a descent goes about it.
struct Manner {
  uint32_t patience;  // It gives up after this many sweeps without headway.
  double easing;      // What its caution is multiplied by after a good step.
  bool coasts;        // Its steps gather momentum.
};

// What is found from the given pose is near it, and so is worth more patience than a restart.
constexpr Manner kFromGivenPose = {.patience = 6, .easing = 0.4, .coasts = false};
constexpr Manner kFromAnyPose = {.patience = 3, .easing = 0.4, .coasts = false};
// The best compromise tends to lie at the end of a long and shallow slope.
constexpr Manner kToTheEnd = {.patience = UINT32_MAX, .easing = 0.9, .coasts = true};

constexpr double kWariness = 6;  // What the caution is multiplied by after a poor step.
constexpr double kLeastCaution = 0.02;
// For a goal out of reach, a restart can do no more than come round the other side of a limit.
constexpr uint32_t kRestartsOutOfReach = 4;

// How far a chain's end is from its goal.
struct PoseGap {
  Shift shift;
  double cost;  // About the square of the shift's length.
  bool arrived;
};

// One character's search. It keeps its memory from one character to the next.
class Seeker {
 public:
  // Whether it moved the links.
  bool Solve(std::span<LinkRows> links, const LeastSquaresGoal& goal, LeastSquaresEffort effort,
             size_t lane, SweepReport& report);

 private:
  enum class Halt : uint8_t { kArrived, kStalled, kOutOfSweeps };

  PoseGap Measure(const Posture& posture);
  double PlanStep(double caution, double momentum);
  Halt Descend(uint32_t last_sweep, const Manner& manner);
  Halt TryElsewhere(const LeastSquaresEffort& effort);
  void Nudge();
  void Report(Halt halt, size_t lane, SweepReport& report) const;
  double LongestTravel() const;
  // The part of the gap that some posture might close.
  double Shortfall() const { return std::sqrt(gap_.cost) - beyond_; }

  Linkage linkage_;
  Linkage::End goal_;
  bool turning_ = false;
  double near_distance_ = 0;
  double near_angle_ = 0;
  double beyond_ = 0;  // How far the goal is out of reach.
  double pace_ = 0;

  Posture now_;
  Posture trial_;
  Posture best_;
  PoseGap gap_ = {};  // Of `now_`.
  uint32_t sweeps_ = 0;
  uint32_t restarts_ = 0;
};

PoseGap Seeker::Measure(const Posture& posture) {
  const Linkage::End end = linkage_.Place(posture);
  const Vec3d along = goal_.position - end.position;
  const Quatd turn = turning_ ? goal_.frame * Inverse(end.frame) : Quatd{};
  const Vec3d chord = Vec3d{turn.x, turn.y, turn.z} * (turn.w < 0 ? -2 : 2);
  const Vec3d about = chord * kReachPerRadian;
  // The last factor makes the shift the cost's slope at any angle, so that steps and costs agree on
  // where the best compromise lies.
  const double cost = Dot(along, along) + Dot(about, about) * (2 / (1 + std::abs(turn.w)));
  return {{along.x, along.y, along.z, about.x, about.y, about.z},
          cost,
          Length(along) <= near_distance_ && Length(chord) <= near_angle_};
}

// The damping is `caution` times the cost. However singular the chain, a step is then at most
// 1 / (2 sqrt(caution)) radians, and near the goal it is Newton's. It carries on `momentum` of the
// step before. Returns what it should gain.
double Seeker::PlanStep(double caution, double momentum) {
  constexpr double kLeastDamping = 1e-11;  // Above the rounding in a singular matrix.
  for (Freedom& freedom : linkage_.freedoms()) {
    freedom.drift = momentum > 0 ? momentum * freedom.step : 0;
  }
  return ChooseSteps(linkage_.freedoms(), gap_.shift, caution * gap_.cost + kLeastDamping);
}

// Levenberg-Marquardt: a step is taken only if it gains, and the caution follows how well the gain
// was foreseen.
Seeker::Halt Seeker::Descend(uint32_t last_sweep, const Manner& manner) {
  gap_ = Measure(now_);
  linkage_.ListFreedoms(now_, pace_, turning_);
  double caution = 0.5;
  double gains_in_a_row = 0;
  double headway_from = Shortfall();
  for (uint32_t idle_sweeps = 0; !gap_.arrived; ++idle_sweeps) {
    if (Shortfall() < 0.85 * headway_from) {
      headway_from = Shortfall();
      idle_sweeps = 0;
    }
    if (sweeps_ >= last_sweep) return Halt::kOutOfSweeps;
    if (idle_sweeps >= manner.patience) return Halt::kStalled;
    ++sweeps_;

    const double momentum = manner.coasts ? (gains_in_a_row - 1) / (gains_in_a_row + 2) : 0;
    const double hoped = PlanStep(caution, momentum);
    const double negligible = 1e-8 * (gap_.cost - beyond_ * beyond_) + 1e-13 * gap_.cost;
    if (!(std::abs(hoped) > negligible)) return Halt::kStalled;  // Or it is NaN.

    linkage_.Move(now_, trial_);
    const PoseGap after = Measure(trial_);
    const double gain = gap_.cost - after.cost;
    if (!(gain > 0)) {
      if (momentum <= 0) caution *= kWariness;
      gains_in_a_row = 0;
      continue;
    }
    if (gain < 0.25 * hoped) caution *= kWariness;
    if (gain > 0.6 * hoped) caution = std::max(manner.easing * caution, kLeastCaution);
    ++gains_in_a_row;
    now_.swap(trial_);
    gap_ = after;
    if (!gap_.arrived) linkage_.ListFreedoms(now_, pace_, turning_);
  }
  return Halt::kArrived;
}

// A chain that lies along the line to its goal has no slope to go down.
void Seeker::Nudge() {
  linkage_.Place(now_);
  linkage_.ListFreedoms(now_, pace_, turning_);
  linkage_.PlanCurl();
  linkage_.Move(now_, trial_);
  now_.swap(trial_);
}

// After a first descent that did not arrive: a nudge, and then the restarts. If none arrives, the
// best is taken to its end, with an eighth of the sweeps that was kept for that.
Seeker::Halt Seeker::TryElsewhere(const LeastSquaresEffort& effort) {
  const uint32_t last_sweep = effort.sweeps - effort.sweeps / 8;
  double least_shortfall = Shortfall();
  best_ = now_;
  const auto arrives = [&](const Manner& manner, double margin) {
    if (Descend(last_sweep, manner) == Halt::kArrived) return true;
    if (Shortfall() < margin * least_shortfall) {
      least_shortfall = Shortfall();
      best_ = now_;
    }
    return false;
  };

  // A posture that is only a little better would make the chain flicker between the two. A small
  // gain is all that a paced nudge can bring.
  Nudge();
  if (arrives(kFromGivenPose, pace_ < kUnboundedAngle ? 0.99 : 0.8)) return Halt::kArrived;
  uint64_t random = effort.seed;
  while (restarts_ < effort.restarts && sweeps_ < last_sweep) {
    ++restarts_;
    linkage_.Scatter(random, now_);
    if (arrives(kFromAnyPose, 0.5)) return Halt::kArrived;
  }
  now_.swap(best_);
  return Descend(effort.sweeps, kToTheEnd);
}

double Seeker::LongestTravel() const {
  double longest = 0;
  for (const JointPosture& joint : now_) {
    for (const double travel : joint.travel) longest = std::max(longest, std::abs(travel));
  }
  return longest;
}

void Seeker::Report(Halt halt, size_t lane, SweepReport& report) const {
  report.sweeps.Set(lane, static_cast<float>(sweeps_));
  report.restarts.Set(lane, report.restarts.Get(lane) + static_cast<float>(restarts_));
  const LaneMask own = LaneMask::Only(lane);
  for (LaneMask* ending :
       {&report.clamped, &report.stalled, &report.out_of_sweeps, &report.paced}) {
    *ending -= own;
  }
  if (halt == Halt::kArrived) return;
  if (LongestTravel() > 0.999 * pace_) {
    report.paced |= own;
  } else if (halt == Halt::kOutOfSweeps) {
    report.out_of_sweeps |= own;
  } else {
    (linkage_.IsAgainstALimit(now_) ? report.clamped : report.stalled) |= own;
  }
}

bool Seeker::Solve(std::span<LinkRows> links, const LeastSquaresGoal& goal,
                   LeastSquaresEffort effort, size_t lane, SweepReport& report) {
  linkage_.Load(links, lane, now_);
  // Their first use may come long after the first tick.
  trial_.reserve(now_.size());
  best_.reserve(now_.size());
  goal_ = {goal.position.Get(lane).As<double>(), goal.frame.Get(lane).As<double>()};
  turning_ = goal.has_frame.Has(lane);
  near_distance_ = goal.near_distance.Get(lane);
  near_angle_ = goal.near_angle.Get(lane);
  beyond_ = std::max(Length(goal_.position) - linkage_.reach(), 0.0);
  pace_ = kUnboundedAngle;
  const auto sweeps_before = static_cast<uint32_t>(report.sweeps.Get(lane));
  sweeps_ = sweeps_before;
  restarts_ = 0;

  const bool following = goal.following.Has(lane);
  if (following) {
    effort.restarts = 0;
    // Near a singularity, a tiny gap would take a wide turn to close. It is left to grow instead.
    pace_ = std::min<double>(goal.pace.Get(lane), 0.01 + 30 * std::sqrt(Measure(now_).cost));
  } else if (beyond_ > 0) {
    effort.restarts = std::min(effort.restarts, kRestartsOutOfReach);
  }
  Halt halt = Descend(effort.sweeps, kFromGivenPose);
  if (halt == Halt::kStalled) halt = TryElsewhere(effort);

  Report(halt, lane, report);

  // A chain that has settled short of its goal must not tremble.
  const bool settled = following && halt == Halt::kStalled && LongestTravel() < 1e-4;
  if (settled || sweeps_ == sweeps_before) return false;
  linkage_.Store(now_, lane, links);
  return true;
}

}  // namespace

std::span<LinkRows> SpareLinkRows(size_t count) {
  thread_local std::vector<LinkRows> rows;
  if (rows.size() < count) rows.resize(count);
  return {rows.data(), count};
}

LaneMask SolveLeastSquares(std::span<LinkRows> links, const LeastSquaresGoal& goal,
                           const LeastSquaresEffort& effort, LaneMask lanes, SweepReport& report) {
  thread_local Seeker seeker;
  LaneMask moved;
  for (const size_t lane : lanes) {
    if (seeker.Solve(links, goal, effort, lane, report)) moved |= LaneMask::Only(lane);
  }
  return moved;
}

}  // namespace sinew
