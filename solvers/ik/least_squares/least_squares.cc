#include "solvers/ik/least_squares/least_squares.h"

#include <algorithm>

#include "solvers/ik/least_squares/linkage.h"

namespace sinew {
namespace {

struct DescentSettings {
  uint32_t patience;        // It gives up after this many sweeps without progress.
  double damping_decrease;  // Multiplies the damping after a good step.
  bool uses_momentum;
};

// What is found from the given pose is near it, and so is worth more patience than a restart.
constexpr DescentSettings kFromGivenPose = {
    .patience = 6, .damping_decrease = 0.4, .uses_momentum = false};
constexpr DescentSettings kFromAnyPose = {
    .patience = 3, .damping_decrease = 0.4, .uses_momentum = false};
// The best compromise tends to lie at the end of a long and shallow slope.
constexpr DescentSettings kRefinement = {
    .patience = UINT32_MAX, .damping_decrease = 0.9, .uses_momentum = true};

constexpr double kDampingIncrease = 6;  // Multiplies the damping after a poor step.
constexpr double kLeastDampingFactor = 0.02;
// For a goal out of reach, a restart can do no more than come round the other side of a limit.
constexpr uint32_t kRestartsOutOfReach = 4;

// How far a chain's end is from its goal.
struct Residual {
  SpatialVector vector;
  double cost;  // About the square of the vector's length.
  bool arrived;
};

// One character's search. It keeps its memory from one character to the next.
class LevenbergMarquardt {
 public:
  // Whether it moved the links.
  bool Solve(std::span<LinkRows> links, const LeastSquaresGoal& goal, LeastSquaresEffort effort,
             size_t lane, SweepReport& report);

 private:
  enum class StopReason : uint8_t { kArrived, kStalled, kOutOfSweeps };

  Residual Measure(const Posture& posture);
  double PlanStep(double damping_factor, double momentum);
  StopReason Descend(uint32_t last_sweep, const DescentSettings& settings);
  StopReason EscapeLocalMinimum(const LeastSquaresEffort& effort);
  void Perturb();
  void Report(StopReason stop, size_t lane, SweepReport& report) const;
  double LongestTravel() const;
  // The part of the residual that some posture might remove.
  double Shortfall() const { return std::sqrt(residual_.cost) - beyond_; }

  Linkage linkage_;
  Linkage::End goal_;
  Match match_;
  double near_distance_ = 0;
  double near_angle_ = 0;
  double beyond_ = 0;  // How far the goal is out of reach.
  double max_travel_ = 0;

  Posture now_;
  Posture trial_;
  Posture best_;
  Residual residual_ = {};  // Of `now_`.
  uint32_t sweeps_ = 0;
  uint32_t restarts_ = 0;
};

Residual LevenbergMarquardt::Measure(const Posture& posture) {
  const Linkage::End end = linkage_.ForwardKinematics(posture);
  const Vec3d along = goal_.position - end.position;
  const Quatd turn = TurnToMatch(match_, end.frame, goal_.frame);
  const Vec3d chord = Vec3d{turn.x, turn.y, turn.z} * (turn.w < 0 ? -2 : 2);
  const Vec3d about = chord * kReachPerRadian;
  // The last factor makes the vector the cost's gradient at any angle, so that steps and costs
  // agree on where the best compromise lies.
  const double cost = Dot(along, along) + Dot(about, about) * (2 / (1 + std::abs(turn.w)));
  return {{along.x, along.y, along.z, about.x, about.y, about.z},
          cost,
          Length(along) <= near_distance_ && Length(chord) <= near_angle_};
}

// The damping is `damping_factor` times the cost. However singular the chain, a step is then at
// most 1 / (2 sqrt(damping_factor)) radians. The step keeps `momentum` of the step before. Returns
// the predicted fall in the cost.
double LevenbergMarquardt::PlanStep(double damping_factor, double momentum) {
  constexpr double kLeastDamping = 1e-11;  // Above the rounding in a singular matrix.
  for (DegreeOfFreedom& dof : linkage_.dofs()) {
    dof.preferred_step = momentum > 0 ? momentum * dof.step : 0;
  }
  return ChooseSteps(linkage_.dofs(), residual_.vector,
                     damping_factor * residual_.cost + kLeastDamping);
}

// A step is taken only if it lowers the cost. The damping follows the gain ratio: the fall in the
// cost, over the fall that was predicted.
LevenbergMarquardt::StopReason LevenbergMarquardt::Descend(uint32_t last_sweep,
                                                           const DescentSettings& settings) {
  residual_ = Measure(now_);
  linkage_.Linearise(now_, max_travel_, match_);
  double damping_factor = 0.5;
  double gains_in_a_row = 0;
  double progress_from = Shortfall();
  for (uint32_t idle_sweeps = 0; !residual_.arrived; ++idle_sweeps) {
    if (Shortfall() < 0.85 * progress_from) {
      progress_from = Shortfall();
      idle_sweeps = 0;
    }
    if (sweeps_ >= last_sweep) return StopReason::kOutOfSweeps;
    if (idle_sweeps >= settings.patience) return StopReason::kStalled;
    ++sweeps_;

    const double momentum =
        settings.uses_momentum ? (gains_in_a_row - 1) / (gains_in_a_row + 2) : 0;
    const double predicted_gain = PlanStep(damping_factor, momentum);
    const double negligible = 1e-8 * (residual_.cost - beyond_ * beyond_) + 1e-13 * residual_.cost;
    if (!(std::abs(predicted_gain) > negligible)) return StopReason::kStalled;  // Or it is NaN.

    linkage_.Move(now_, trial_);
    const Residual after = Measure(trial_);
    const double gain = residual_.cost - after.cost;
    if (!(gain > 0)) {
      if (momentum <= 0) damping_factor *= kDampingIncrease;
      gains_in_a_row = 0;
      continue;
    }
    if (gain < 0.25 * predicted_gain) damping_factor *= kDampingIncrease;
    if (gain > 0.6 * predicted_gain)
      damping_factor = std::max(settings.damping_decrease * damping_factor, kLeastDampingFactor);
    ++gains_in_a_row;
    now_.swap(trial_);
    residual_ = after;
    if (!residual_.arrived) linkage_.Linearise(now_, max_travel_, match_);
  }
  return StopReason::kArrived;
}

// A chain that lies along the line to its goal has no gradient to descend.
void LevenbergMarquardt::Perturb() {
  linkage_.ForwardKinematics(now_);
  linkage_.Linearise(now_, max_travel_, match_);
  linkage_.PlanPerturbation();
  linkage_.Move(now_, trial_);
  now_.swap(trial_);
}

// After a first descent that did not arrive: a perturbation, and then the restarts. If none
// arrives, the best posture is refined, with the eighth of the sweeps that was kept for that.
LevenbergMarquardt::StopReason LevenbergMarquardt::EscapeLocalMinimum(
    const LeastSquaresEffort& effort) {
  const uint32_t last_sweep = effort.sweeps - effort.sweeps / 8;
  double least_shortfall = Shortfall();
  best_ = now_;
  const auto arrives = [&](const DescentSettings& settings, double margin) {
    if (Descend(last_sweep, settings) == StopReason::kArrived) return true;
    if (Shortfall() < margin * least_shortfall) {
      least_shortfall = Shortfall();
      best_ = now_;
    }
    return false;
  };

  // A posture that is only a little better would make the chain flicker between the two. A small
  // gain is all that a perturbation can bring while travel is limited.
  Perturb();
  if (arrives(kFromGivenPose, max_travel_ < kUnboundedAngle ? 0.99 : 0.8))
    return StopReason::kArrived;
  uint64_t random = effort.seed;
  while (restarts_ < effort.restarts && sweeps_ < last_sweep) {
    ++restarts_;
    linkage_.Randomise(random, now_);
    if (arrives(kFromAnyPose, 0.5)) return StopReason::kArrived;
  }
  now_.swap(best_);
  return Descend(effort.sweeps, kRefinement);
}

double LevenbergMarquardt::LongestTravel() const {
  double longest = 0;
  for (const JointPosture& joint : now_) {
    for (const double travel : joint.travel) longest = std::max(longest, std::abs(travel));
  }
  return longest;
}

void LevenbergMarquardt::Report(StopReason stop, size_t lane, SweepReport& report) const {
  report.sweeps.Set(lane, static_cast<float>(sweeps_));
  report.restarts.Set(lane, report.restarts.Get(lane) + static_cast<float>(restarts_));
  const LaneMask own = LaneMask::Only(lane);
  for (LaneMask* ending :
       {&report.clamped, &report.stalled, &report.out_of_sweeps, &report.paced}) {
    *ending -= own;
  }
  if (stop == StopReason::kArrived) return;
  if (LongestTravel() > 0.999 * max_travel_) {
    report.paced |= own;
  } else if (stop == StopReason::kOutOfSweeps) {
    report.out_of_sweeps |= own;
  } else {
    (linkage_.IsAgainstALimit(now_) ? report.clamped : report.stalled) |= own;
  }
}

bool LevenbergMarquardt::Solve(std::span<LinkRows> links, const LeastSquaresGoal& goal,
                               LeastSquaresEffort effort, size_t lane, SweepReport& report) {
  linkage_.Load(links, lane, now_);
  // Their first use may come long after the first tick.
  trial_.reserve(now_.size());
  best_.reserve(now_.size());
  goal_ = {goal.position.Get(lane).As<double>(), goal.frame.Get(lane).As<double>()};
  match_ = {goal.has_frame.Has(lane), std::nullopt};
  if (const Vec3d axis = goal.axis.Get(lane).As<double>(); Dot(axis, axis) > 0) {
    match_.axis = Normalized(axis);
  }
  near_distance_ = goal.near_distance.Get(lane);
  near_angle_ = goal.near_angle.Get(lane);
  beyond_ = std::max(Length(goal_.position) - linkage_.reach(), 0.0);
  max_travel_ = kUnboundedAngle;
  const auto sweeps_before = static_cast<uint32_t>(report.sweeps.Get(lane));
  sweeps_ = sweeps_before;
  restarts_ = 0;

  const bool following = goal.following.Has(lane);
  if (following) {
    effort.restarts = 0;
    // Near a singularity, a tiny miss would take a wide turn to close. It is left to grow instead.
    max_travel_ = std::min<double>(goal.pace.Get(lane), 0.01 + 30 * std::sqrt(Measure(now_).cost));
  } else if (beyond_ > 0) {
    effort.restarts = std::min(effort.restarts, kRestartsOutOfReach);
  }
  StopReason stop = Descend(effort.sweeps, kFromGivenPose);
  if (stop == StopReason::kStalled) stop = EscapeLocalMinimum(effort);

  Report(stop, lane, report);

  // A chain that has settled short of its goal must not tremble.
  const bool settled = following && stop == StopReason::kStalled && LongestTravel() < 1e-4;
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
  thread_local LevenbergMarquardt solver;
  LaneMask moved;
  for (const size_t lane : lanes) {
    if (solver.Solve(links, goal, effort, lane, report)) moved |= LaneMask::Only(lane);
  }
  return moved;
}

}  // namespace sinew
