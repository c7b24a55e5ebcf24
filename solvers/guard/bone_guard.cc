// Checks each bone of a streamed pose alone: its translation and scale against boxes, its rotation
// against a swing-twist range, and its angular speed.

#include "solvers/guard/guard_stages.h"
#include "solvers/guard/time_budget.h"

namespace sinew {
namespace {

// The nearest legal rotation leaps from one stop to the other when a bone is sent right round. So
// while a session's joints are being corrected, a corrected bone turns at no more than this.
constexpr float kEasedRadiansPerSecond = 600 * kRadiansPerDegree;

class BoneGuard final : public GuardStage {
 public:
  BoneGuard(const GuardSettings& settings, Compiler& compiler)
      : GuardStage(settings.rules),
        tolerance_radians_(static_cast<float>(rules().tolerance_degrees * kRadiansPerDegree)),
        time_budget_("pose.", rules(), compiler),
        was_limited_(compiler.AddColumn("pose.limited", ColumnKind::kState, 0U, kUnitRange)) {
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
    const LaneMask checked = rules().Streaming(batch);
    Turns turns = {time_budget_.Begin(batch, checked), LanesWithBits(batch[was_limited_], 1)};
    if (checked.any()) {
      for (const size_t lane : turns.were_limited) {
        turns.eased_radians.Set(lane, kEasedRadiansPerSecond * batch.dt.Get(lane));
      }
      // Most clients send only rotations, and the rest pose is inside every box.
      const LaneMask shifted = checked & LanesWithBits(batch[rules().posed], kTranslations);
      const LaneMask rescaled = checked & LanesWithBits(batch[rules().posed], kScales);
      for (const GuardedBone& bone : bones_) {
        CheckTranslationAndScale(bone.limits, shifted, rescaled, batch);
        CheckRotation(bone, checked, turns, batch);
      }
    }
    time_budget_.End(batch, checked, turns.interval);
    for (const size_t lane : turns.were_limited | turns.limited) {
      batch[was_limited_].Set(lane, turns.limited.Has(lane) ? 1 : 0);
    }
  }

 private:
  struct GuardedBone {
    BoneLimits limits;
    std::optional<Column<Quatf>> last;  // See SpeedLimit::from.
  };

  // What the checks of one batch's rotations share.
  struct Turns {
    TimeBudget::Interval interval;
    LaneMask were_limited;  // A joint was corrected on their last update.
    LaneMask limited;       // And on this one.
    Rows<float> eased_radians;
  };

  // Returns the lanes that it corrects. Only a bone that some lane has got wrong enters the draft.
  template <typename Value>
  LaneMask ReportAndCorrect(GuardRule rule, BoneIndex bone, const RuleResult<Value>& result,
                            Rows<Value>& (Draft::*part)(BoneIndex), const BatchView& batch) const {
    for (const size_t lane : result.violated) {
      rules().Report(rule, SubjectBone(bone), lane, result.amount.Get(lane), batch);
    }
    if (result.violated.none() || !rules().Corrects(rule)) return {};
    (batch.draft.*part)(bone).CopyLanes(result.legal, result.violated);
    return result.violated;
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

  void CheckRotation(const GuardedBone& guarded, LaneMask checked, Turns& turns,
                     const BatchView& batch) const {
    const BoneLimits& limits = guarded.limits;
    const BoneIndex bone = limits.bone;
    RuleResult<Quatf> result;
    LaneMask limited;
    if (limits.rotation) {
      CheckJointRange(*limits.rotation, tolerance_radians_, batch.pose.rotation(bone), checked,
                      result);
      limited = ReportAndCorrect(GuardRule::kJoint, bone, result, &Draft::Turn, batch);
      turns.limited |= limited;
    }
    if (!guarded.last) return;

    Rows<Quatf>& last = batch[*guarded.last];
    TimeBudget::Interval& interval = turns.interval;
    const bool in_range = limits.rotation && rules().Corrects(GuardRule::kJoint);
    const bool slows = rules().Corrects(GuardRule::kTurnSpeed);
    const LaneMask eased = slows ? limited & turns.were_limited : LaneMask();
    CheckTurnSpeed(
        {last, interval.seconds, interval.spent, limits.radians_per_second, tolerance_radians_},
        {eased, turns.eased_radians}, in_range ? &*limits.rotation : nullptr,
        batch.pose.rotation(bone), interval.timed, result);
    ReportAndCorrect(GuardRule::kTurnSpeed, bone, result, &Draft::Turn, batch);
    if (eased.any()) batch.draft.Turn(bone).CopyLanes(result.legal, eased & result.lagging);
    last.CopyLanes(batch.pose.rotation(bone), checked);
    last.CopyLanes(result.legal, result.lagging - result.violated);
  }

  float tolerance_radians_;
  TimeBudget time_budget_;
  Column<uint32_t> was_limited_;  // 0 or 1.
  std::vector<GuardedBone> bones_;
};

}  // namespace

std::unique_ptr<Stage> CompileBoneGuard(const GuardSettings& settings, Compiler& compiler) {
  return std::make_unique<BoneGuard>(settings, compiler);
}

}  // namespace sinew
