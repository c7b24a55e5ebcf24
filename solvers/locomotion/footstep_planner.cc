#include "solvers/locomotion/footstep_planner.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/locomotion/stride_update.h"

namespace sinew {
namespace {

// In legs' lengths a second: the fastest that any body steps, unless its gaits are faster.
constexpr float kSprintSpeed = 12;

}  // namespace

FootstepPlanner::FootstepPlanner(std::vector<SteppingLeg> legs, std::vector<WeighedGaits> sets,
                                 const std::string& key, Layout& layout)
    : legs_(std::move(legs)),
      sets_(std::move(sets)),
      top_speed_(kSprintSpeed),
      motion_(
          layout.Add(key + "motion", ColumnKind::kValue, TrackedMotion{}, StrideUpdate::kRange)),
      stride_(layout.Add(key + "stride", ColumnKind::kValue, StrideState{}, StrideUpdate::kRange)) {
  layout.MarkHot(motion_, stride_);
  for (const WeighedGaits& gaits : sets_) {
    top_speed_ = std::max(top_speed_, 1.5F * gaits.set.top_speed());
  }
  for (size_t i = 0; i < legs_.size(); ++i) {
    const Column<StepState> step = layout.Add(absl::StrCat(key, "step.", i), ColumnKind::kState,
                                              StepState{}, StrideUpdate::kRange);
    if (i == 0) steps_ = step;
  }
  lifted_ = layout.Add(key + "lifted", ColumnKind::kState, 0U, Range{0, 1U << kMostWalkingLegs});
}

FootstepPlan FootstepPlanner::Plan(const PlanRequest& request, Lane session) const {
  StrideUpdate update(*this, request, session);
  const FootstepPlan plan = update.Plan();
  if (update.Save()) [[likely]]
    return plan;
  // Only a state that was made up can come to this.
  Reset(session);
  return StrideUpdate(*this, {.shares = request.shares}, session).Plan();
}

float FootstepPlanner::Coast(const PlanRequest& request, Lane session) const {
  StrideUpdate update(*this, request, session);
  const float rate = update.Coast();
  if (update.Save()) [[likely]]
    return rate;
  Reset(session);
  return 0;
}

void FootstepPlanner::SetVelocity(Planar velocity, Lane session) const {
  const Planar held = AtMost(velocity, top_speed_);
  session.Set(motion_, {.velocity = held, .steady_velocity = held, .last_velocity = held});
}

void FootstepPlanner::SetPhase(float phase, Lane session) const {
  StrideState stride = session.Get(stride_);
  stride.phase = phase;
  stride.clip_lag = 0;
  session.Set(stride_, stride);
}

void FootstepPlanner::Reset(Lane session) const {
  session.Set(motion_, {});
  session.Set(stride_, {});
  for (size_t i = 0; i < legs_.size(); ++i) session.Set(steps_[i], {});
  for (const WeighedGaits& gaits : sets_) {
    for (size_t style = 0; style < gaits.set.styles().size(); ++style) {
      session.Set(gaits.weights[style], style == 0 ? 1 : 0);
    }
  }
}

}  // namespace sinew
