#include "solvers/locomotion/stride_update.h"

#include <tuple>
#include <utility>

#include "solvers/locomotion/traits.h"

namespace sinew {
namespace {

// Lengths are in legs' lengths, times in seconds and angles in radians.

// A long update is taken in parts, each too short for a foot to both lift and land.
constexpr float kLongestPart = 0.051F;
constexpr float kMostParts = 80;

// A foot this far from home is worth a step, and one that is this many times as far starts the
// clock. Its home is looked for this far ahead.
constexpr float kUnrestDistance = 0.05F;
constexpr float kUnrestAngle = 0.17F;
constexpr float kStartingUnrest = 2.2F;
constexpr float kForesight = 0.35F;

// A planted foot leaves at once when it is this part of the span from its home, and is dragged at
// the second figure.
constexpr float kStrainShare = 0.72F;
constexpr float kDragShare = 0.95F;
// It pivots on its toe once it is turned this far in or out. Past the third figure in one move, the
// feet go round with the body.
constexpr float kMostToedIn = 0.55F;
constexpr float kMostToedOut = 0.55F;
constexpr float kDragAngle = 1.25F;
// The clock hurries up to this many times the fastest cadence of a walk.
constexpr float kMostHurry = 1.05F;
constexpr float kHurryLag = 0.04F;
// The clock gives or takes up to this part of its rate to land a foot on a tread.
constexpr float kTreadHurry = 0.3F;

// In cycles.
constexpr float kShortestSwing = 0.2F;
// How hard a foot is drawn to its place in the cycle, and the clock to a hint.
constexpr float kCoupling = 1.5F;
// Sessions' tempos differ by this much either way, and each works off what it owes by this much.
constexpr float kTempoVariety = 0.06F;
constexpr float kRepayment = 0.18F;

// A course that is given is a guess, and wavers more than a root does.
constexpr float kAimingLag = 0.015F;
constexpr float kGuessedAimingLag = 0.03F;
constexpr float kWeightLag = 0.07F;
constexpr float kTwistLag = 0.15F;
constexpr float kLeanLag = 0.13F;
constexpr float kGravity = 11.7F;  // For legs of 0.84 m.
constexpr Planar kMostLean = {0.26F, 0.1F};
// The feet go out from under a lean by this much, and the hips go with it by the rest.
constexpr float kFeetPerLean = 0.8F;
constexpr float kSwayShare = 0.22F;

// Sets a session's state, and returns the sum of its numbers' sizes, which NaN makes NaN.
template <typename State>
float Keep(const State& state, Column<State> column, Lane session) {
  const auto numbers = std::bit_cast<typename Rows<State>::Components>(state);
  std::array<float, 2> sums = {};
#pragma GCC unroll 32
  for (size_t i = 0; i < numbers.size(); ++i) {
    column.In(session.memory).row[i][session.index] = numbers[i];
    sums[i % 2] += std::abs(numbers[i]);
  }
  return sums[0] + sums[1];
}

}  // namespace

StrideUpdate::StrideUpdate(const FootstepPlanner& planner, const PlanRequest& request, Lane session)
    : planner_(planner),
      request_(request),
      session_(session),
      motion_(session.Get(planner.motion_)),
      stride_(session.Get(planner.stride_)) {
  for (size_t i = 0; i < planner.legs_.size(); ++i)
    steps_.push_back(session.Get(planner.steps_[i]));
  stride_.running = std::clamp(stride_.running, 0.0F, 1.0F);  // A saved state can hold anything.
}

bool StrideUpdate::Save() const {
  float size =
      Keep(motion_, planner_.motion_, session_) + Keep(stride_, planner_.stride_, session_);
  for (size_t i = 0; i < leg_count(); ++i) size += Keep(steps_[i], planner_.steps_[i], session_);
  return size <= kRange.max;
}

// ---- The body

FootstepPlan StrideUpdate::Plan() {
  FootstepPlan plan;
  plan.is_new = steps_[0].mode == StepState::kUnplaced;
  if (request_.dt > 0) {
    ElapseInParts(motion_.Believe(request_.move, request_.dt, planner_.top_speed_), request_.dt);
  } else {
    BlendGaits(0);
    PlaceNewFeet();
  }

  const float phase = stride_.phase + stride_.clip_lag;
  plan.phase = std::min(phase - std::floor(phase), 1.0F);
  plan.advanced = advanced_;
  plan.rate = stride_.stepping != 0 ? rate_ : 0;
  plan.twist = stride_.twist;
  plan.lean = stride_.lean;
  plan.sway = stride_.lean * (1 - kFeetPerLean);
  for (size_t i = 0; i < leg_count(); ++i) {
    plan.feet[i] = Describe(i);
    if (request_.dt > 0) Report(i, !plan.feet[i].swings);
    if (leg_count() != 2 || !plan.feet[i].swings) continue;
    const Planar to_other = blend_.leg(1 - i).standing_home - blend_.leg(i).standing_home;
    plan.sway.left += to_other.left * (kSwayShare / 2) * blend_.standing() *
                      Parabola(steps_[i].progress) * Parabola(steps_[i].progress);
  }
  return plan;
}

float StrideUpdate::Coast() {
  if (const float dt = request_.dt; dt > 0) {
    const BodyMove move = motion_.Believe(request_.move, dt, planner_.top_speed_);
    motion_.Follow(move, Toward(move.turn), dt);
  }
  stride_ = {.stepping = Length(motion_.steady_velocity) > kGaitSpeed ? 1.0F : 0.0F};
  BlendGaits(1);
  std::ranges::fill(steps_, StepState{});
  return blend_.rate() * stride_.stepping;
}

// Of a very long update, only the end is walked.
void StrideUpdate::ElapseInParts(const BodyMove& move, float dt) {
  if (dt <= kLongestPart) [[likely]]
    return Elapse(move, dt);
  const float parts = std::min(std::ceil(dt / kLongestPart), kMostParts);
  const float seconds = std::min(dt / parts, kLongestPart);
  const float share = seconds / dt;
  elapsed_ = std::max(dt - seconds * parts, 0.0F);
  for (auto left = static_cast<int>(parts); left > 0; --left) {
    const float turned = move.turn * (1 - share * static_cast<float>(left));
    Elapse({SeenFrom(move.shift * share, Toward(turned)), move.turn * share, move.climb * share},
           seconds);
  }
}

void StrideUpdate::Elapse(const BodyMove& move, float dt) {
  elapsed_ += dt;
  const Planar facing = Toward(move.turn);
  motion_.Follow(move, facing, dt);
  if (request_.course) motion_.Adopt(*request_.course);
  Carry(move, facing);
  BlendGaits(Closed(dt, kWeightLag));
  FollowBody(dt);
  PlaceNewFeet();
  StartOrStop();
  if (stride_.stepping != 0) AdvanceClock(dt);
}

// Brings the prints into the body's new frame. Feet pivot with a turn that would wring the legs.
void StrideUpdate::Carry(const BodyMove& move, Planar facing) {
  float turn = move.turn;
  for (size_t i = 0; turn != 0 && i < leg_count(); ++i) {
    const float wrung = (steps_[i].mode == StepState::kPlanted ? steps_[i].yaw - stride_.twist : 0);
    turn = std::clamp(turn, std::min(wrung - kDragAngle, 0.0F), std::max(wrung + kDragAngle, 0.0F));
  }
  if (turn != move.turn) facing = Toward(turn);
  for (StepState& step : steps_) {
    step.print = SeenFrom(step.print - move.shift, facing);
    step.yaw -= turn;
    if (step.mode != StepState::kSwinging) continue;
    step.from = SeenFrom(step.from - move.shift, facing);
    step.from_yaw -= turn;
    step.surveyed = SeenFrom(step.surveyed - move.shift, facing);
    step.to_tread = SeenFrom(step.to_tread, facing);
    step.bow = SeenFrom(step.bow, facing);
  }
}

void StrideUpdate::BlendGaits(float closed) {
  const bool is_new = steps_[0].mode == StepState::kUnplaced;
  if (is_new && Length(motion_.steady_velocity) > kGaitSpeed) stride_.stepping = 1;
  const GaitBlend::Going going = {motion_,       stride_.astray,        stride_.running,
                                  stride_.twist, stride_.stepping != 0, is_new ? 1 : closed};
  blend_.Clear();
  for (size_t i = 0; i < planner_.sets_.size(); ++i) {
    const float share = request_.shares.empty() ? (i == 0 ? 1 : 0) : request_.shares[i];
    blend_.Add(planner_.sets_[i], share, going, session_);
  }
  const float tempo =
      kTempoVariety * request_.settings.variety * (2 * TraitOf(request_.seed, Trait::kTempo) - 1);
  blend_.Finish(planner_.legs_, going, {1 + tempo, request_.reach});
  stride_.astray = blend_.astray();
  stride_.running = blend_.running();
  rate_ = blend_.rate();
}

// The hips turn toward a brisk sideways travel, and the body leans into its acceleration.
void StrideUpdate::FollowBody(float dt) {
  const PlannerSettings& settings = request_.settings;
  const auto follow = [&](float from, float to, float lag) {
    return std::abs(to - from) < 1e-5F ? to : Between(from, to, Closed(dt, lag));
  };
  const float brisk = Ramp(Length(motion_.steady_velocity), 0.6F, 1.2F) * stride_.stepping;
  const float twist = std::clamp(0.75F * stride_.astray, -settings.max_twist, settings.max_twist);
  stride_.twist = follow(stride_.twist, twist * brisk, kTwistLag);

  const Planar push = motion_.Acceleration() * (settings.lean * stride_.stepping / kGravity);
  // A long body does not pitch to speed up.
  const float most_forward = leg_count() == 2 ? kMostLean.forward : 0;
  stride_.push = {
      follow(stride_.push.left, std::clamp(push.left, -kMostLean.left, kMostLean.left), kLeanLag),
      follow(stride_.push.forward, std::clamp(0.5F * push.forward, -most_forward, most_forward),
             kLeanLag)};
  stride_.lean = {follow(stride_.lean.left, stride_.push.left, kLeanLag),
                  follow(stride_.lean.forward, stride_.push.forward, kLeanLag)};
}

void StrideUpdate::PlaceNewFeet() {
  for (size_t i = 0; i < leg_count(); ++i) {
    StepState& step = steps_[i];
    if (step.mode != StepState::kUnplaced) continue;
    const GaitBlend::Leg& leg = blend_.leg(i);
    const Footprint home = HomeAfter(i, 0);
    step = {.mode = StepState::kPlanted, .progress = 0.4F, .print = home.place, .yaw = home.yaw};
    if (stride_.stepping != 0) {
      const float since_landing = stride_.phase - leg.mid_stance + leg.duty / 2;
      step.cycle = since_landing - std::floor(since_landing) - leg.duty / 2;
      step.progress = step.cycle / leg.duty + 0.5F;
      step.print = home.place - motion_.velocity * (step.cycle / rate_);
    }
    if (step.progress > 1) {
      step.mode = StepState::kSwinging;
      step.progress = (step.cycle - leg.duty / 2) / (1 - leg.duty);
      step.from = std::exchange(step.print, step.print + motion_.velocity * (1 / rate_));
      step.from_yaw = step.yaw;
      step.surveyed = kUnsurveyed;
    }
    step.pitch = blend_.Mixed(
        i, step.mode == StepState::kSwinging ? &LegStyle::swing_pitch : &LegStyle::stance_pitch,
        step.progress);
  }
}

// ---- Starting and stopping

StrideUpdate::Footprint StrideUpdate::HomeAfter(size_t leg, float seconds) const {
  const GaitBlend::Leg& own = blend_.leg(leg);
  const float going =
      stride_.stepping *
      Ramp(motion_.SpeedAfter(seconds) + 0.2F * std::abs(motion_.turn_rate), 0, kGaitSpeed);
  const float turn = stride_.twist + motion_.TurnAfter(seconds);
  const Planar home = Between(own.standing_home, own.home - stride_.lean * kFeetPerLean, going);
  return {motion_.ShiftAfter(seconds) + TurnedTo(home, Toward(turn)),
          Between(own.standing_yaw, own.yaw, going) + turn};
}

float StrideUpdate::Unrest(size_t leg) const {
  const GaitBlend::Leg& own = blend_.leg(leg);
  const StepState& step = steps_[leg];
  const Planar off =
      own.standing_home + step.excuse + motion_.steady_velocity * kForesight - step.print;
  const float turned = own.standing_yaw + motion_.steady_turn_rate * kForesight - step.yaw;
  return std::max(Length(off) / kUnrestDistance, std::abs(turned) / kUnrestAngle);
}

bool StrideUpdate::IsStrained(size_t leg) const {
  const Planar home = blend_.leg(leg).home;
  const Planar off =
      steps_[leg].print - (stride_.twist == 0 ? home : TurnedTo(home, Toward(stride_.twist)));
  const float room = kStrainShare * blend_.span();
  return Dot(off, off) > room * room && Dot(off, motion_.velocity) <= 0;
}

// The foot that is farthest from home. Of a pair that are about as far, it is the one on the side
// that the body goes or turns to, so that the feet open before they close.
std::optional<size_t> StrideUpdate::FootToStartWith(float least_unrest) const {
  const float aside = motion_.velocity.left + 0.3F * motion_.turn_rate;
  const float favoured = request_.phase_pull > 0
                             ? (Centred(request_.phase_hint) > 0 ? 1 : -1)
                             : (TraitOf(request_.seed, Trait::kFirstFoot) < 0.5F ? 1 : -1);
  const float side = std::abs(aside) > 0.3F * std::abs(motion_.velocity.forward) + 0.02F
                         ? aside
                         : favoured * planner_.legs_[0].side;
  std::optional<size_t> chosen;
  float best = 0;
  bool is_due = false;
  for (size_t i = 0; i < leg_count(); ++i) {
    const float unrest = Unrest(i);
    is_due = is_due || unrest > least_unrest;
    const float claim = unrest * (planner_.legs_[i].side * side > 0 ? 1.5F : 1);
    if (unrest > 1 && claim > best) std::tie(chosen, best) = std::pair(i, claim);
  }
  return is_due ? chosen : std::nullopt;
}

void StrideUpdate::StartOrStop() {
  if (stride_.stepping == 0) {
    const std::optional<size_t> leg = FootToStartWith(kStartingUnrest);
    if (!leg) return;
    stride_.stepping = 1;
    stride_.owed =
        request_.settings.variety > 0 ? (TraitOf(request_.seed, Trait::kPhase) - 0.5F) / 2 : 0;
    StartWith(*leg);
    return;
  }
  bool skips = false;
  for (size_t i = 0; i < leg_count(); ++i) {
    if (steps_[i].mode == StepState::kSwinging) return;
    skips = skips || (steps_[i].cycle >= blend_.leg(i).duty / 2 && Unrest(i) <= 1);
  }
  if (!skips) return;
  if (const std::optional<size_t> leg = FootToStartWith(1)) {
    StartWith(*leg);
  } else {
    stride_.stepping = 0;
    stride_.hurry = 1;
  }
}

// Sets the clock to the moment at which `leg` lifts.
void StrideUpdate::StartWith(size_t leg) {
  const float phase = blend_.leg(leg).mid_stance + blend_.leg(leg).duty / 2;
  stride_.clip_lag = blend_.standing() < 1 ? Centred(stride_.phase + stride_.clip_lag - phase) : 0;
  stride_.phase = phase;
  for (size_t i = 0; i < leg_count(); ++i) {
    // A foot that would be in the air by then has only just landed.
    const float half = blend_.leg(i).duty / 2;
    const float cycle = Centred(phase - blend_.leg(i).mid_stance);
    steps_[i].cycle = i == leg ? half : cycle >= half ? cycle - 1 : cycle;
  }
}

// ---- The clock

// The factor of the gaits' rate that has each planted foot leave in time.
float StrideUpdate::WantedHurry(float dt) {
  const float speed = Length(motion_.velocity);
  const float cycles = blend_.rate() * dt;
  const float paid =
      speed > kGaitSpeed ? std::clamp(stride_.owed, -kRepayment * cycles, kRepayment * cycles) : 0;
  const float unhurried =
      (1 + paid / cycles) *
      (1 + kCoupling * request_.phase_pull * Centred(request_.phase_hint - stride_.phase));
  float hurry = unhurried;
  for (size_t i = 0; i < leg_count(); ++i) {
    const StepState& step = steps_[i];
    const GaitBlend::Leg& leg = blend_.leg(i);
    const float cycles_left = leg.duty / 2 - step.cycle;
    if (step.mode != StepState::kPlanted || cycles_left <= 0) continue;
    // A leg that is far from the root is carried round by a turn.
    const Planar velocity =
        motion_.velocity + Planar{leg.home.forward, -leg.home.left} * motion_.turn_rate;
    const float pace = Length(velocity);
    const float room = kTrailShare * blend_.span() * pace + Dot(step.print - leg.home, velocity);
    const float pressure = pace * pace / std::max(room, 0.02F * pace + 1e-6F);
    hurry = std::max(hurry, cycles_left * pressure / blend_.rate());
  }
  if (hurry == unhurried) stride_.owed -= paid;
  return std::min(hurry, kMostHurry * std::max(blend_.top_rate() / blend_.rate(), 1.0F));
}

void StrideUpdate::AdvanceClock(float dt) {
  stride_.hurry = Between(stride_.hurry, WantedHurry(dt), Closed(dt, kHurryLag));
  rate_ = blend_.rate() * std::max(stride_.hurry, 0.2F);

  // A foot that a tread has moved lands when the body is as far from it as usual.
  float stretch = 0;
  for (size_t i = 0; i < leg_count(); ++i) {
    if (steps_[i].delay != 0) stretch += steps_[i].delay / (SecondsToLand(i) + 0.05F);
  }
  const float cycles = rate_ * dt / (1 + std::clamp(stretch, -kTreadHurry, kTreadHurry));

  const float caught_up = std::clamp(stride_.clip_lag, -cycles, cycles);
  stride_.clip_lag -= caught_up;
  advanced_ += cycles - caught_up;
  for (size_t i = 0; i < leg_count(); ++i) {
    const float behind = Centred(stride_.phase - blend_.leg(i).mid_stance - steps_[i].cycle);
    const float own = cycles * (1 + kCoupling * behind);
    steps_[i].mode == StepState::kSwinging ? Swing(i, own, dt) : Stand(i, own);
  }
  stride_.phase = Centred(stride_.phase + cycles);
}

// ---- The feet

// Keeps a planted foot within what its leg can do.
void StrideUpdate::GiveWay(size_t leg) {
  StepState& step = steps_[leg];
  const SteppingLeg& shape = planner_.legs_[leg];
  const GaitBlend::Leg& own = blend_.leg(leg);
  const float toed_out =
      shape.side *
      (step.yaw - Between(own.yaw, own.standing_yaw, blend_.standing()) - stride_.twist);
  if (const float excess = toed_out - std::clamp(toed_out, -kMostToedIn, kMostToedOut);
      excess != 0) {
    const Planar toe = step.print + Toward(step.yaw) * shape.sole;
    step.yaw -= shape.side * excess;
    step.print = toe - Toward(step.yaw) * shape.sole;
  }
  const Planar off = step.print - own.home;
  if (const Planar held = AtMost(off, kDragShare * blend_.span()); held != off)
    step.print = own.home + held;
}

void StrideUpdate::Stand(size_t leg, float cycles) {
  StepState& step = steps_[leg];
  const float duty = blend_.leg(leg).duty;
  const float left = duty / 2 - step.cycle;
  step.progress += (1 - step.progress) * cycles / std::max(left, cycles);
  step.cycle += cycles;
  GiveWay(leg);

  // A walker waits for its other foot.
  const bool waits =
      duty >= 0.5F && steps_[planner_.legs_[leg].partner].mode == StepState::kSwinging;
  const bool is_due = cycles >= left;
  if ((is_due && !waits && Unrest(leg) > 1) || IsStrained(leg)) {
    // It has been in the air for the part of this update that was left.
    const float early = is_due && left > 0 ? (cycles - left) / (1 - duty) : 0;
    step = {.mode = StepState::kSwinging,
            .cycle = step.cycle,
            .progress = std::min(early, 0.3F),
            .pitch = step.pitch,
            .from = step.print,
            .from_yaw = step.yaw,
            .print = step.print,
            .yaw = step.yaw,
            .surveyed = kUnsurveyed};
    Report(leg, false);
    ForeseeClimb(leg);
    Aim(leg, 1);
  } else if (step.cycle > 1 - duty / 2) {
    step.cycle -= 1;
  }
}

void StrideUpdate::Swing(size_t leg, float cycles, float dt) {
  StepState& step = steps_[leg];
  const float to_go = 1 - step.progress;
  const float left = std::max(1 - blend_.leg(leg).duty / 2 - step.cycle, kShortestSwing * to_go);
  step.cycle += cycles;
  if (cycles >= left) {
    step = {.mode = StepState::kPlanted,
            .cycle = std::min(step.cycle - 1, 0.0F),
            .progress = std::min((cycles - left) / blend_.leg(leg).duty, 0.5F),
            .pitch = step.pitch,
            .print = step.print,
            .yaw = step.yaw,
            .surveyed = kUnsurveyed};
    if (motion_.SpeedAfter(kForesight) < kGaitSpeed) step.excuse = ExcuseFor(leg);
    Report(leg, true);
    return;
  }
  step.progress += to_go * cycles / left;
  Aim(leg, Closed(dt, request_.course ? kGuessedAimingLag : kAimingLag));
}

void StrideUpdate::Report(size_t leg, bool lands) const {
  const uint32_t own = 1U << leg;
  const uint32_t lifted = session_.Get(planner_.lifted_);
  lands = lands && (request_.elsewhere & own) == 0;
  if (!request_.on_footstep || lands == ((lifted & own) == 0)) return;
  session_.Set(planner_.lifted_, lifted ^ own);
  const StepState& step = steps_[leg];
  const Planar middle = step.print + Toward(step.yaw) * (planner_.legs_[leg].sole / 2);
  // As the body will see it at the end of the update.
  const float left = std::max(1 - elapsed_ / request_.dt, 0.0F);
  const Planar to_go =
      SeenFrom(request_.move.shift * left, Toward(request_.move.turn * (1 - left)));
  const Planar seen = motion_.disbelieved != 0
                          ? middle
                          : SeenFrom(middle - to_go, Toward(request_.move.turn * left));
  (*request_.on_footstep)(leg, lands, seen, std::min(elapsed_, request_.dt));
}

}  // namespace sinew
