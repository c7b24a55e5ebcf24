// Checks what the bones of a streamed pose add up to: the twist of the spine, where the hips and
// the head are, how far the trunk leans, and how fast the body moves and spins.
//
// Kernels measure a whole batch. The rules are then a few doubles and branches, and run one
// character at a time. A twist is corrected along the spine, and all else by moving the hips.

#include <algorithm>

#include "solvers/guard/guard_stages.h"
#include "solvers/guard/time_budget.h"
#include "solvers/math/series.h"
#include "solvers/skeleton/pose_kernel.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

// After a change of stance the old limits hold too, for long enough to get up or lie down.
constexpr float kStanceChangeSeconds = 1.5F;
// A body whose limits have shrunk is brought in at these rates.
constexpr double kEasedHeightsPerSecond = 1.2;
constexpr double kEasedDegreesPerSecond = 120;
// The nearest legal place can leap. So a body that is being confined moves no faster than it was
// sent, and so many times those rates.
constexpr double kMostEasings = 1.5;
// The time that easing takes is owed, up to so many seconds.
constexpr float kMostOwedSeconds = 1;
// A slowed body goes under the limit, since confining it again can move it too.
constexpr double kShareOfSpeedLimit = 0.75;

Vec3d AtMost(const Vec3d& way, double length) {
  const double whole = Length(way);
  return whole > length ? way * (length / whole) : way;
}

// How far a body goes: the farther of its hips and its head, and the turn of its hips.
struct Move {
  static Move Between(const Placement& from, const Placement& to) {
    return {std::max(Length(to.hips - from.hips), Length(to.head - from.head)),
            DegreesOf(from.rotation * Inverse(to.rotation))};
  }

  double length;
  double degrees;
};

// `goal`, but no farther from `last` than `most`.
Placement Follow(const Placement& last, const Placement& goal, const Move& most) {
  const auto [length, degrees] = most;
  Placement body = goal.Shifted(last.hips + AtMost(goal.hips - last.hips, length) - goal.hips);
  const Quatd back = last.rotation * Inverse(goal.rotation);
  if (const double past = DegreesOf(back) - degrees; past > 0) {
    const Vec3d axis = Normalized({back.x, back.y, back.z}) * (back.w < 0 ? -1 : 1);
    body = body.Turned(AboutAxis(axis, past * kRadiansPerDegree));
  }
  if (Length(body.head - last.head) <= length) return body;
  const Vec3d head = last.head + AtMost(body.head - last.head, length);
  return body.Turned(TurnBetween(body.trunk(), head - body.hips));
}

Quatf AsUnit(const Quatd& rotation) { return UnitRotation(rotation.As<float>()).value_or(Quatf{}); }

bool IsFinite(const Placement& body) {
  const Quatd& q = body.rotation;
  return kPositionRange.Holds(body.hips) && kPositionRange.Holds(body.head) &&
         std::abs(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-4;
}

class BodyGuard final : public GuardStage {
 public:
  BodyGuard(const GuardSettings& settings, Compiler& compiler)
      : GuardStage(settings.rules),
        body_(settings.body.value()),
        controller_(compiler.schema().controller),
        time_budget_("body.", rules(), compiler),
        last_(DeclarePlacement("", compiler)),
        last_sent_(DeclarePlacement("sent.", compiler)),
        brief_seconds_(State("brief_seconds", 0.0, compiler, Range{0, 2 * kSecondsRange.max})),
        stance_(State("stance", 0U, compiler)),
        old_stance_(State("old_stance", 0U, compiler)),
        change_seconds_(State("change_seconds", 0.0F, compiler, Range{0, kStanceChangeSeconds})),
        twists_(compiler.AddScratch<Rows<Vec3f>>(body_.spine.size())) {}

  void Run(BatchView& batch) const override {
    const LaneMask checked = rules().Streaming(batch);
    TimeBudget::Interval interval = time_budget_.Begin(batch, checked);
    for (const size_t lane : checked) FollowStance({batch.columns, lane}, interval, batch);
    if (checked.any()) {
      if (rules().Checks(GuardRule::kTwist)) CheckTwist(checked, batch);
      CheckPlacements(checked, interval, batch);
    }
    time_budget_.End(batch, checked, interval);
  }

 private:
  struct PlacementColumns {
    Placement Get(Lane session) const {
      return {session.Get(hips).As<double>(), session.Get(rotation).As<double>(),
              session.Get(head).As<double>()};
    }
    void Set(Lane session, const Placement& body) const {
      session.Set(hips, body.hips.As<float>());
      session.Set(rotation, AsUnit(body.rotation));
      session.Set(head, body.head.As<float>());
    }

    Column<Vec3f> hips;
    Column<Quatf> rotation;
    Column<Vec3f> head;
  };

  // One session's body, on its way through the rules.
  struct Trial {
    Lane session;
    const BodyLimits& limits;
    double dt;
    std::optional<Placement> last;
    Placement body;
    bool out_of_time = false;  // It has used up its time in the brief envelope.
    bool changed = false;
  };

  template <typename Value>
  static Column<Value> State(const std::string& name, const Value& initial, Compiler& compiler,
                             std::optional<Range> range = std::nullopt) {
    return compiler.AddColumn("body." + name, ColumnKind::kState, initial, range);
  }

  static PlacementColumns DeclarePlacement(const std::string& key, Compiler& compiler) {
    return {State(key + "hips", Vec3f{}, compiler), State(key + "rotation", Quatf{}, compiler),
            State(key + "head", Vec3f{}, compiler)};
  }

  BoneIndex hips() const { return body_.shape.to_hips.back(); }
  BoneIndex head() const { return body_.shape.to_head.back(); }

  // The number may come from a rig that had more stances.
  const BodyLimits& LimitsOf(Lane session, Column<uint32_t> stance) const {
    return body_.stances[std::min<size_t>(session.Get(stance), body_.stances.size() - 1)].limits;
  }

  void FollowStance(Lane session, const TimeBudget::Interval& interval,
                    const BatchView& batch) const {
    if (body_.stances.size() == 1) return;
    const auto stance = static_cast<uint32_t>(
        std::ranges::find_if(body_.stances,
                             [&](const Stance& each) { return each.Fits(controller_, session); }) -
        body_.stances.begin());
    float seconds = std::max(session.Get(change_seconds_) - batch.dt.Get(session.index), 0.0F);
    if (stance != session.Get(stance_)) {
      session.Set(old_stance_, session.Get(stance_));
      session.Set(stance_, stance);
      seconds = kStanceChangeSeconds;
    }
    session.Set(change_seconds_, interval.timed.Has(session.index) ? seconds : 0);
  }

  // Each bone gives up the same share of its twist. Its swing stays, so it remains in its range.
  void CheckTwist(LaneMask checked, const BatchView& batch) const {
    const std::vector<SpineBone>& spine = body_.spine;
    for (size_t i = 0; i < spine.size(); ++i) {
      MeasureParts(spine[i].range, batch.pose.rotation(spine[i].bone), batch[twists_[i]]);
    }
    for (const size_t lane : checked) {
      const auto spare = [&](size_t i) { return batch[twists_[i]].Get(lane).z - spine[i].least(); };
      double fixed = 0;
      double loose = 0;
      for (size_t i = 0; i < spine.size(); ++i) {
        fixed += spine[i].sign * spine[i].least();
        loose += spine[i].sign * spare(i);
      }
      const double past = std::abs(fixed + loose) / kRadiansPerDegree -
                          LimitsOf({batch.columns, lane}, stance_).max_twist_degrees;
      if (!(past > rules().tolerance_degrees)) continue;
      rules().Report(GuardRule::kTwist, SubjectBone(head()), lane, past, batch);
      if (!rules().Corrects(GuardRule::kTwist) || loose == 0) continue;
      const double share = std::min(past * kRadiansPerDegree / std::abs(loose), 1.0);
      for (size_t i = 0; i < spine.size(); ++i) {
        Rows<Quatf>& rotation = batch.draft.Turn(spine[i].bone);
        const Quatd back = AboutAxis(spine[i].range.twist_axis.As<double>(), -share * spare(i));
        rotation.Set(lane, AsUnit(rotation.Get(lane).As<double>() * back));
      }
    }
  }

  void CheckPlacements(LaneMask checked, TimeBudget::Interval& interval,
                       const BatchView& batch) const {
    TransformRows hips_frame;
    TransformRows head_frame;
    Locate(batch.pose, body_.shape.to_hips, hips_frame);
    Locate(batch.pose, body_.shape.to_head, head_frame);
    for (const size_t lane : checked) {
      const Lane session = {batch.columns, lane};
      const Transformd given = hips_frame.Get(lane);
      Trial trial = {session,
                     LimitsOf(session, stance_),
                     batch.dt.Get(lane),
                     std::nullopt,
                     {given.translation, given.rotation, head_frame.Get(lane).translation}};
      // Only translations and scales that the bone guard lets through can overflow.
      if (!IsFinite(trial.body)) continue;
      if (interval.timed.Has(lane)) trial.last = last_.Get(session);

      const Placement sent = trial.body;
      CheckEnvelope(trial, batch);
      const Move eased = trial.changed ? EasedMove(sent, trial) : Move{kNoLimit, kNoLimit};
      last_.Set(session, trial.last ? CheckSpeeds(trial, eased, interval, batch) : trial.body);
      last_sent_.Set(session, sent);
      if (trial.changed) MoveHips(trial.body, given.scale, lane, batch);
    }
  }

  // The lasting or the brief envelope of the session's stance.
  Envelope EnvelopeOf(const Trial& trial, EnvelopeLimits BodyLimits::* which) const {
    const Envelope own = (trial.limits.*which).View(body_.shape.up);
    if (trial.session.Get(change_seconds_) == 0) return own;
    return own.JoinedWith((LimitsOf(trial.session, old_stance_).*which).View(body_.shape.up));
  }

  // Without the limits that are only reported, or off.
  Envelope Enforced(Envelope envelope) const {
    if (!rules().Corrects(GuardRule::kLean)) envelope.max_lean_degrees = kNoLimit;
    if (!rules().Corrects(GuardRule::kPlace)) {
      envelope.hips = {envelope.hips.points};
      envelope.head = {envelope.head.points};
    }
    return envelope;
  }

  // Leaves out the rules that are off.
  Excess Measure(const Envelope& envelope, const Placement& body) const {
    Excess excess = envelope.Measure(body);
    if (!rules().Checks(GuardRule::kPlace)) excess.hips = excess.head = 0;
    if (!rules().Checks(GuardRule::kLean)) excess.lean = 0;
    return excess;
  }

  void CheckEnvelope(Trial& trial, const BatchView& batch) const {
    const double tolerance = rules().tolerance;
    const double tolerance_degrees = rules().tolerance_degrees;
    const Lane session = trial.session;
    const bool lasting = Measure(EnvelopeOf(trial, &BodyLimits::lasting), trial.body)
                             .IsWithin(tolerance, tolerance_degrees);
    // A first pose has had no time yet, however long the tick was.
    const double used =
        trial.last ? std::clamp(session.Get(brief_seconds_) + (lasting ? -trial.dt : trial.dt), 0.0,
                                trial.limits.brief_seconds + kMostOwedSeconds)
                   : 0;
    session.Set(brief_seconds_, used);
    trial.out_of_time = used >= trial.limits.brief_seconds;
    if (lasting) return;

    Excess excess = Measure(Eased(trial, &BodyLimits::brief), trial.body);
    if (trial.out_of_time) {
      const Excess more = Measure(Eased(trial, &BodyLimits::lasting), trial.body);
      excess = {std::max(excess.hips, more.hips), std::max(excess.head, more.head),
                std::max(excess.lean, more.lean)};
    }
    const auto report = [&](GuardRule rule, BoneIndex bone, double past, double allowed) {
      if (past <= allowed) return;
      rules().Report(rule, SubjectBone(bone), session.index, past, batch);
      trial.changed |= rules().Corrects(rule);
    };
    report(GuardRule::kPlace, hips(), excess.hips, tolerance);
    report(GuardRule::kPlace, head(), excess.head, tolerance);
    report(GuardRule::kLean, hips(), excess.lean, tolerance_degrees);
    if (trial.changed) trial.body = Confined(trial.body, trial);
  }

  Placement Confined(const Placement& body, const Trial& trial) const {
    const Envelope brief = Enforced(Eased(trial, &BodyLimits::brief));
    if (!trial.out_of_time) return brief.Confine(body, brief, rules().tolerance);
    return Enforced(Eased(trial, &BodyLimits::lasting)).Confine(body, brief, rules().tolerance);
  }

  // When time runs out or the stance changes, the limits close in on the body, and do not jump.
  Envelope Eased(const Trial& trial, EnvelopeLimits BodyLimits::* which) const {
    const Envelope envelope = EnvelopeOf(trial, which);
    if (!trial.last) return envelope;
    const double length = kEasedHeightsPerSecond * body_.shape.height * trial.dt;
    return envelope.WidenedToward(
        *trial.last, rules().Corrects(GuardRule::kPlace) ? length + rules().tolerance : kNoLimit,
        rules().Corrects(GuardRule::kLean)
            ? kEasedDegreesPerSecond * trial.dt + rules().tolerance_degrees
            : kNoLimit);
  }

  Move EasedMove(const Placement& sent, const Trial& trial) const {
    const Move move = Move::Between(last_sent_.Get(trial.session), sent);
    const double seconds = kMostEasings * trial.dt;
    return {move.length + kEasedHeightsPerSecond * body_.shape.height * seconds,
            move.degrees + kEasedDegreesPerSecond * seconds};
  }

  // Returns what the next update is measured from.
  Placement CheckSpeeds(Trial& trial, const Move& eased, TimeBudget::Interval& interval,
                        const BatchView& batch) const {
    const size_t lane = trial.session.index;
    const Placement& last = *trial.last;
    const Move move = Move::Between(last, trial.body);
    const double seconds = interval.seconds.Get(lane);
    double spent = 0;
    bool slowed = move.length > eased.length || move.degrees > eased.degrees;
    bool lags = slowed;
    Move most = eased;
    const auto check = [&](GuardRule rule, BoneIndex bone, double Move::* part, double rate,
                           double tolerance) {
      if (rate == 0 || !rules().Checks(rule)) return;
      spent = std::max(spent, std::min(std::min(move.*part, eased.*part) / rate, seconds));
      const double past = move.*part - rate * seconds;
      if (past > tolerance) rules().Report(rule, SubjectBone(bone), lane, past, batch);
      if (past <= 0 || !rules().Corrects(rule)) return;
      lags = true;
      slowed |= past > tolerance;
      most.*part = std::min(most.*part, rate * seconds * kShareOfSpeedLimit);
    };
    const bool by_head = move.length > Length(trial.body.hips - last.hips) + rules().tolerance;
    check(GuardRule::kBodySpeed, by_head ? head() : hips(), &Move::length, trial.limits.max_speed,
          rules().tolerance);
    check(GuardRule::kSpin, hips(), &Move::degrees, trial.limits.max_degrees_per_second,
          rules().tolerance_degrees);
    interval.spent.Set(lane, static_cast<float>(spent));
    if (!lags) return trial.body;

    const Placement followed = Follow(last, trial.body, most);
    if (!slowed) return followed;
    trial.body = Confined(followed, trial);
    trial.changed = true;
    return trial.body;
  }

  void MoveHips(const Placement& body, const Vec3d& scale, size_t lane,
                const BatchView& batch) const {
    Transformd local = {body.hips, body.rotation, scale};
    const BonePath& path = body_.shape.to_hips;
    for (const BoneIndex above : BoneSpan(path).first(path.size() - 1)) {
      local = Relative(LocalTransform(batch.pose, above, lane), local);
    }
    if (!kPositionRange.Holds(local.translation)) return;  // A bone above has a scale of 0.
    batch.draft.Shift(hips()).Set(lane, local.translation.As<float>());
    batch.draft.Turn(hips()).Set(lane, AsUnit(local.rotation));
  }

  BodySettings body_;
  ControllerColumns controller_;
  TimeBudget time_budget_;
  PlacementColumns last_;  // See SpeedLimit::from.
  PlacementColumns last_sent_;
  Column<double> brief_seconds_;  // Spent outside the lasting envelope, less those since inside.
  Column<uint32_t> stance_;
  Column<uint32_t> old_stance_;
  Column<float> change_seconds_;  // For which the old stance's limits still hold.
  Scratch<Rows<Vec3f>> twists_;   // The parts of each spine bone's rotation.
};

}  // namespace

std::unique_ptr<Stage> CompileBodyGuard(const GuardSettings& settings, Compiler& compiler) {
  return std::make_unique<BodyGuard>(settings, compiler);
}

}  // namespace sinew
