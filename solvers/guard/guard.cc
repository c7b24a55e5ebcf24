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

// How much time a pose or a target has had in which to move.
class Pace {
 public:
  struct Interval {
    LaneMask timed;  // They were judged on their last update too.
    Rows<float> seconds;
    Rows<float> spent;
  };

  Pace(const std::string& key, const GuardRules& rules, Compiler& compiler)
      : catch_up_seconds_(rules.catch_up_seconds),
        credit_(compiler.AddColumn(key + "credit", ColumnKind::kState, kForgotten)) {}

  Interval Begin(const BatchView& batch, LaneMask judged) const {
    Interval interval = {.seconds = batch.dt};
    for (const size_t lane : judged) {
      const float credit = batch[credit_].Get(lane);
      if (credit == kForgotten) continue;
      interval.timed |= LaneMask::Only(lane);
      interval.seconds.row[0][lane] += credit;
    }
    return interval;
  }

  void End(const BatchView& batch, LaneMask judged, const Interval& interval) const {
    for (const size_t lane : batch.live - judged) batch[credit_].Set(lane, kForgotten);
    for (const size_t lane : judged) {
      const float left = interval.seconds.Get(lane) - interval.spent.Get(lane);
      batch[credit_].Set(lane,
                         interval.timed.Has(lane) ? std::clamp(left, 0.0F, catch_up_seconds_) : 0);
    }
  }

 private:
  static constexpr float kForgotten = -1;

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
        pace_("pose.", rules_, compiler) {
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
    const LaneMask judged = Guarded(batch) & LanesWithBits(batch[posed_], kStreamed);
    Pace::Interval interval = pace_.Begin(batch, judged);
    if (judged.any()) {
      // Most clients send only rotations, and the rest pose is inside every box.
      const LaneMask shifted = judged & LanesWithBits(batch[posed_], kTranslations);
      const LaneMask rescaled = judged & LanesWithBits(batch[posed_], kScales);
      for (const GuardedBone& bone : bones_) {
        JudgeBoxes(bone.limits, shifted, rescaled, batch);
        JudgeRotation(bone, judged, interval, batch);
      }
    }
    pace_.End(batch, judged, interval);
  }

 private:
  struct GuardedBone {
    BoneLimits limits;
    std::optional<Column<Quatf>> last;  // The rotation that last got through.
  };

  // Only a bone that some lane has got wrong enters the draft.
  template <typename Value>
  void Sentence(GuardRule rule, BoneIndex bone, const Verdict<Value>& verdict,
                Rows<Value>& (Draft::*part)(BoneIndex), const BatchView& batch) const {
    if (verdict.broken.none()) return;
    for (const size_t lane : verdict.broken)
      Report(rule, Number(bone), lane, verdict.amount, batch);
    if (rules_.Corrects(rule)) (batch.draft.*part)(bone).CopyLanes(verdict.legal, verdict.broken);
  }

  void JudgeBoxes(const BoneLimits& limits, LaneMask shifted, LaneMask rescaled,
                  const BatchView& batch) const {
    Verdict<Vec3f> verdict;
    if (limits.translation && shifted.any()) {
      JudgeBox(*limits.translation, batch.pose.translation(limits.bone), shifted, verdict);
      Sentence(GuardRule::kStretch, limits.bone, verdict, &Draft::Shift, batch);
    }
    if (limits.scale && rescaled.any()) {
      JudgeBox(*limits.scale, batch.pose.scale(limits.bone), rescaled, verdict);
      Sentence(GuardRule::kScale, limits.bone, verdict, &Draft::Rescale, batch);
    }
  }

  void JudgeRotation(const GuardedBone& guarded, LaneMask judged, Pace::Interval& interval,
                     const BatchView& batch) const {
    const BoneLimits& limits = guarded.limits;
    const BoneIndex bone = limits.bone;
    Verdict<Quatf> verdict;
    if (limits.rotation) {
      JudgeJoint(*limits.rotation, rules_.tolerance_radians, batch.pose.rotation(bone), judged,
                 verdict);
      Sentence(GuardRule::kJoint, bone, verdict, &Draft::Turn, batch);
    }
    if (!guarded.last) return;

    Rows<Quatf>& last = batch[*guarded.last];
    const bool in_range = limits.rotation && rules_.Corrects(GuardRule::kJoint);
    JudgeTurn({last, interval.seconds, interval.spent, limits.radians_per_second,
               rules_.tolerance_radians},
              in_range ? &*limits.rotation : nullptr, batch.pose.rotation(bone), interval.timed,
              verdict);
    Sentence(GuardRule::kTurnSpeed, bone, verdict, &Draft::Turn, batch);
    last.CopyLanes(batch.pose.rotation(bone), judged);
  }

  Column<uint32_t> posed_;
  Pace pace_;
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
      target.track = Track{Pace(key, rules_, compiler),
                           compiler.AddColumn(key + "last", ColumnKind::kState, Vec3f{})};
    }
  }

  void Run(BatchView& batch) const override {
    for (const Scratch<SlotCorrection> correction : corrections_) batch[correction].lanes = {};
    const LaneMask guarded = Guarded(batch);
    for (const GuardedTarget& target : targets_) Judge(target, guarded, batch);
  }

 private:
  struct Track {
    Pace pace;
    Column<Vec3f> last;  // The offset that last got through.
  };

  struct GuardedTarget {
    TargetLimits limits;
    SlotColumns slot;
    std::optional<Track> track;  // If its speed is limited.
  };

  // A target, as an offset from the bone that it is measured from, in character space.
  struct Reach {
    TargetRows given;
    Rows<Vec3f> origin;
    Rows<Vec3f> offset;
  };

  // Returns the lanes that there is something to judge in.
  static LaneMask Measure(const GuardedTarget& target, LaneMask guarded, const BatchView& batch,
                          Reach& reach) {
    target.slot.Read(batch, reach.given);
    const LaneMask filled = reach.given.is.filled & guarded;
    if (filled.none()) return filled;
    ToCharacterSpace(batch.root, reach.given);
    if (target.limits.from.empty()) {
      reach.origin = {};
    } else {
      TransformRows from;
      Locate(batch.pose, target.limits.from, from);
      reach.origin = from.translation;
    }
    return filled & MeasureOffset(reach.origin, reach.given.position, reach.offset);
  }

  void Judge(const GuardedTarget& target, LaneMask guarded, const BatchView& batch) const {
    const TargetLimits& limits = target.limits;
    Reach reach;
    const LaneMask judged = Measure(target, guarded, batch, reach);
    Verdict<Vec3f> verdict;
    if (limits.distance > 0 && judged.any()) {
      JudgeDistance(limits.distance, rules_.tolerance, reach.offset, judged, verdict);
      Sentence(GuardRule::kTargetDistance, limits.slot, verdict, batch, reach);
    }
    if (!target.track) return;

    Pace::Interval interval = target.track->pace.Begin(batch, judged);
    if (judged.any()) {
      Rows<Vec3f>& last = batch[target.track->last];
      JudgeMove({last, interval.seconds, interval.spent, limits.speed, rules_.tolerance},
                reach.offset, interval.timed, verdict);
      Sentence(GuardRule::kTargetSpeed, limits.slot, verdict, batch, reach);
      last.CopyLanes(reach.offset, judged);
    }
    target.track->pace.End(batch, judged, interval);
  }

  void Sentence(GuardRule rule, uint32_t slot, const Verdict<Vec3f>& verdict,
                const BatchView& batch, Reach& reach) const {
    SlotCorrection& correction = batch[corrections_[slot]];
    for (const size_t lane : verdict.broken) {
      const Vec3d legal =
          reach.origin.Get(lane).As<double>() + verdict.legal.Get(lane).As<double>();
      const Vec3d in_world = Apply(batch.root.Get(lane), legal);
      Report(rule, slot, lane, verdict.amount, batch).legal_position = in_world;
      if (!rules_.Corrects(rule)) continue;
      reach.offset.Set(lane, verdict.legal.Get(lane));
      correction.position.Set(lane, reach.given.is.in_world.Has(lane) ? in_world : legal);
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
