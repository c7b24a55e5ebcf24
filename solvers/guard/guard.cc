#include "solvers/guard/guard.h"

#include <algorithm>

#include "solvers/guard/guard_settings.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

static_assert(kGuardRuleSlots == v1::Violation::Rule_ARRAYSIZE);

LaneMask LanesWithBits(const Rows<uint32_t>& words, uint32_t bits) {
  uint32_t lanes = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    lanes |= ((words.row[0][lane] & bits) != 0 ? 1U : 0U) << lane;
  }
  return LaneMask(lanes);
}

// The time that a pose or a target has had in which to move. It is a token bucket of seconds: time
// that one update did not use is kept for the next, up to `catch_up_seconds`.
class TimeBudget {
 public:
  struct Interval {
    LaneMask timed;  // They were checked on their last update too.
    Rows<float> seconds;
    Rows<float> spent;
  };

  TimeBudget(const std::string& key, const GuardRules& rules, Compiler& compiler)
      : catch_up_seconds_(rules.catch_up_seconds),
        credit_(compiler.AddColumn(key + "credit", ColumnKind::kState, kUntracked)) {}

  Interval Begin(const BatchView& batch, LaneMask checked) const {
    Interval interval = {.seconds = batch.dt};
    for (const size_t lane : checked) {
      const float credit = batch[credit_].Get(lane);
      if (credit == kUntracked) continue;
      interval.timed |= LaneMask::Only(lane);
      interval.seconds.row[0][lane] += credit;
    }
    return interval;
  }

  void End(const BatchView& batch, LaneMask checked, const Interval& interval) const {
    for (const size_t lane : batch.live - checked) batch[credit_].Set(lane, kUntracked);
    for (const size_t lane : checked) {
      const float left = interval.seconds.Get(lane) - interval.spent.Get(lane);
      batch[credit_].Set(lane,
                         interval.timed.Has(lane) ? std::clamp(left, 0.0F, catch_up_seconds_) : 0);
    }
  }

 private:
  static constexpr float kUntracked = -1;

  float catch_up_seconds_;
  Column<float> credit_;  // Seconds, on top of the next dt.
};

class GuardStage : public Stage {
 public:
  void Explain(const BatchView&, size_t, v1::SessionResult&) const override {}

 protected:
  GuardStage(const GuardRules& rules, const Schema& schema)
      : rules_(rules), guarded_(schema.guarded) {}

  LaneMask Guarded(const BatchView& batch) const {
    return LanesWithBits(batch[guarded_], 1) & batch.live;
  }

  Finding& Report(GuardRule rule, size_t subject, size_t lane, const Rows<float>& amount,
                  const BatchView& batch) const {
    return batch.findings.emplace_back(Finding{rule, rules_.Corrects(rule),
                                               static_cast<uint8_t>(lane),
                                               static_cast<uint32_t>(subject), amount.Get(lane)});
  }

  GuardRules rules_;

 private:
  Column<uint32_t> guarded_;
};

class PoseGuard final : public GuardStage {
 public:
  PoseGuard(const GuardSettings& settings, Compiler& compiler)
      : GuardStage(settings.rules, compiler.schema()),
        posed_(compiler.schema().posed),
        time_budget_("pose.", rules_, compiler) {
    for (const BoneLimits& limits : settings.bones) {
      GuardedBone& bone = bones_.emplace_back(GuardedBone{limits});
      if (limits.radians_per_second == 0) continue;
      // Zeros, so that a bone which a new rig adds does not start from a rotation it never had.
      bone.last = compiler.AddColumn(
          ColumnKey("bone", compiler.schema().bone_names[Number(limits.bone)]) + "last",
          ColumnKind::kState, Quatf{0, 0, 0, 0});
    }
  }

  void Run(BatchView& batch) const override {
    const LaneMask checked = Guarded(batch) & LanesWithBits(batch[posed_], kStreamed);
    TimeBudget::Interval interval = time_budget_.Begin(batch, checked);
    if (checked.any()) {
      // Most clients send only rotations, and the rest pose is inside every box.
      const LaneMask shifted = checked & LanesWithBits(batch[posed_], kTranslations);
      const LaneMask rescaled = checked & LanesWithBits(batch[posed_], kScales);
      for (const GuardedBone& bone : bones_) {
        CheckTranslationAndScale(bone.limits, shifted, rescaled, batch);
        CheckBoneRotation(bone, checked, interval, batch);
      }
    }
    time_budget_.End(batch, checked, interval);
  }

 private:
  struct GuardedBone {
    BoneLimits limits;
    std::optional<Column<Quatf>> last;  // The rotation that last got through.
  };

  // Only a bone that some lane has got wrong enters the draft.
  template <typename Value>
  void ReportAndCorrect(GuardRule rule, BoneIndex bone, const RuleResult<Value>& result,
                        Rows<Value>& (Draft::*part)(BoneIndex), const BatchView& batch) const {
    if (result.violated.none()) return;
    for (const size_t lane : result.violated)
      Report(rule, Number(bone), lane, result.amount, batch);
    if (rules_.Corrects(rule)) (batch.draft.*part)(bone).CopyLanes(result.legal, result.violated);
  }

  void CheckTranslationAndScale(const BoneLimits& limits, LaneMask shifted, LaneMask rescaled,
                                const BatchView& batch) const {
    RuleResult<Vec3f> result;
    if (limits.translation && shifted.any()) {
      CheckBoxRange(*limits.translation, batch.pose.translation(limits.bone), shifted, result);
      ReportAndCorrect(GuardRule::kStretch, limits.bone, result, &Draft::Shift, batch);
    }
    if (limits.scale && rescaled.any()) {
      CheckBoxRange(*limits.scale, batch.pose.scale(limits.bone), rescaled, result);
      ReportAndCorrect(GuardRule::kScale, limits.bone, result, &Draft::Rescale, batch);
    }
  }

  void CheckBoneRotation(const GuardedBone& guarded, LaneMask checked,
                         TimeBudget::Interval& interval, const BatchView& batch) const {
    const BoneLimits& limits = guarded.limits;
    const BoneIndex bone = limits.bone;
    RuleResult<Quatf> result;
    if (limits.rotation) {
      CheckJointRange(*limits.rotation, rules_.tolerance_radians, batch.pose.rotation(bone),
                      checked, result);
      ReportAndCorrect(GuardRule::kJoint, bone, result, &Draft::Turn, batch);
    }
    if (!guarded.last) return;

    Rows<Quatf>& last = batch[*guarded.last];
    const bool in_range = limits.rotation && rules_.Corrects(GuardRule::kJoint);
    CheckTurnSpeed({last, interval.seconds, interval.spent, limits.radians_per_second,
                    rules_.tolerance_radians},
                   in_range ? &*limits.rotation : nullptr, batch.pose.rotation(bone),
                   interval.timed, result);
    ReportAndCorrect(GuardRule::kTurnSpeed, bone, result, &Draft::Turn, batch);
    last.CopyLanes(batch.pose.rotation(bone), checked);
  }

  Column<uint32_t> posed_;
  TimeBudget time_budget_;
  std::vector<GuardedBone> bones_;
};

class TargetGuard final : public GuardStage {
 public:
  TargetGuard(const GuardSettings& settings, Compiler& compiler)
      : GuardStage(settings.rules, compiler.schema()) {
    const Schema& schema = compiler.schema();
    for (const SlotColumns& slot : schema.slots) corrections_.push_back(slot.correction.value());
    for (const TargetLimits& limits : settings.targets) {
      GuardedTarget& target =
          targets_.emplace_back(GuardedTarget{limits, schema.slots[limits.slot]});
      if (limits.speed == 0) continue;
      // A new rig that measures from another bone must not compare with the old offset.
      const std::string key =
          ColumnKey("slot", schema.slot_names[limits.slot]) +
          ColumnKey("from",
                    limits.from.empty() ? "" : schema.bone_names[Number(limits.from.back())]);
      target.speed_state =
          SpeedState{TimeBudget(key, rules_, compiler),
                     compiler.AddColumn(key + "last", ColumnKind::kState, Vec3f{})};
    }
  }

  void Run(BatchView& batch) const override {
    for (const Scratch<SlotCorrection> correction : corrections_) batch[correction].lanes = {};
    const LaneMask guarded = Guarded(batch);
    for (const GuardedTarget& target : targets_) CheckTarget(target, guarded, batch);
  }

 private:
  struct SpeedState {
    TimeBudget time_budget;
    Column<Vec3f> last;  // The offset that last got through.
  };

  struct GuardedTarget {
    TargetLimits limits;
    SlotColumns slot;
    std::optional<SpeedState> speed_state;  // If its speed is limited.
  };

  // A target, as an offset from the bone that it is measured from, in character space.
  struct TargetOffset {
    TargetRows given;
    Rows<Vec3f> origin;
    Rows<Vec3f> offset;
  };

  // Returns the lanes that there is something to check in.
  static LaneMask Measure(const GuardedTarget& target, LaneMask guarded, const BatchView& batch,
                          TargetOffset& measured) {
    target.slot.Read(batch, measured.given);
    const LaneMask filled = measured.given.is.filled & guarded;
    if (filled.none()) return filled;
    ToCharacterSpace(batch.root, measured.given);
    if (target.limits.from.empty()) {
      measured.origin = {};
    } else {
      TransformRows from;
      Locate(batch.pose, target.limits.from, from);
      measured.origin = from.translation;
    }
    return filled & MeasureOffset(measured.origin, measured.given.position, measured.offset);
  }

  void CheckTarget(const GuardedTarget& target, LaneMask guarded, const BatchView& batch) const {
    const TargetLimits& limits = target.limits;
    TargetOffset measured;
    const LaneMask checked = Measure(target, guarded, batch, measured);
    RuleResult<Vec3f> result;
    if (limits.distance > 0 && checked.any()) {
      CheckTargetDistance(limits.distance, rules_.tolerance, measured.offset, checked, result);
      ReportAndCorrect(GuardRule::kTargetDistance, limits.slot, result, batch, measured);
    }
    if (!target.speed_state) return;

    TimeBudget::Interval interval = target.speed_state->time_budget.Begin(batch, checked);
    if (checked.any()) {
      Rows<Vec3f>& last = batch[target.speed_state->last];
      CheckTargetSpeed({last, interval.seconds, interval.spent, limits.speed, rules_.tolerance},
                       measured.offset, interval.timed, result);
      ReportAndCorrect(GuardRule::kTargetSpeed, limits.slot, result, batch, measured);
      last.CopyLanes(measured.offset, checked);
    }
    target.speed_state->time_budget.End(batch, checked, interval);
  }

  void ReportAndCorrect(GuardRule rule, uint32_t slot, const RuleResult<Vec3f>& result,
                        const BatchView& batch, TargetOffset& measured) const {
    SlotCorrection& correction = batch[corrections_[slot]];
    for (const size_t lane : result.violated) {
      const Vec3d legal =
          measured.origin.Get(lane).As<double>() + result.legal.Get(lane).As<double>();
      const Vec3d in_world = Apply(batch.root.Get(lane), legal);
      Report(rule, slot, lane, result.amount, batch).legal_position = in_world;
      if (!rules_.Corrects(rule)) continue;
      measured.offset.Set(lane, result.legal.Get(lane));
      correction.position.Set(lane, measured.given.is.in_world.Has(lane) ? in_world : legal);
      correction.lanes |= LaneMask::Only(lane);
    }
  }

  std::vector<Scratch<SlotCorrection>> corrections_;  // One for each slot.
  std::vector<GuardedTarget> targets_;
};

}  // namespace

GuardStages CompileGuard(const v1::Guard& message, const Path& path, Compiler& compiler) {
  const GuardSettings settings = ReadGuard(message, path, compiler);
  compiler.scope = "guard.";
  compiler.schema().corrects_pose = std::ranges::any_of(
      std::array{GuardRule::kStretch, GuardRule::kScale, GuardRule::kJoint, GuardRule::kTurnSpeed},
      [&](GuardRule rule) { return settings.rules.Corrects(rule); });
  return {std::make_unique<PoseGuard>(settings, compiler),
          std::make_unique<TargetGuard>(settings, compiler)};
}

}  // namespace sinew
