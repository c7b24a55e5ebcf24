// Checks the distance and the speed of targets, in character space, and interpolates them.
//
// A hand or a foot is measured from its limb's root, as that is before IK. But a target for the
// head takes the whole body along, so it is judged first, against the room about the root, and the
// limbs are then measured from it.

#include "solvers/guard/arrival.h"
#include "solvers/guard/guard_stages.h"
#include "solvers/guard/time_budget.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

constexpr Quatf kNoShownRotation = {0, 0, 0, 0};

Vec3d NearestInRoom(const TargetRoom& room, const Vec3d& point) {
  const double height = Dot(point, room.up);
  const Vec3d level = point - room.up * height;
  const double distance = Length(level);
  return level * (distance > room.radius ? room.radius / distance : 1) +
         room.up * std::clamp(height, room.low, room.high);
}

class TargetGuard final : public GuardStage {
 public:
  TargetGuard(const GuardSettings& settings, Compiler& compiler)
      : GuardStage(settings.rules), calibration_(compiler.schema().calibration) {
    const Schema& schema = compiler.schema();
    for (const SlotColumns& slot : schema.slots) corrections_.push_back(slot.correction.value());
    for (const TargetLimits& limits : settings.targets) {
      GuardedTarget& target =
          targets_.emplace_back(GuardedTarget{limits, schema.slots[limits.slot]});
      const std::string slot = ColumnKey("slot", schema.slot_names[limits.slot]);
      if (limits.speed > 0) {
        // A new rig that measures from another bone must not compare with the old offset.
        const std::string key =
            slot + ColumnKey("from", limits.from.empty()
                                         ? ""
                                         : schema.point_names[Number(limits.from.back())]);
        target.speed = Speed{TimeBudget(key, rules(), compiler),
                             compiler.AddColumn(key + "last", ColumnKind::kState, Vec3f{})};
      }
      if (settings.interpolation_seconds > 0) {
        target.shown = Shown{
            Arrival(slot, settings.interpolation_seconds, compiler),
            compiler.AddColumn(slot + "shown.position", ColumnKind::kState, Vec3f{}),
            compiler.AddColumn(slot + "shown.rotation", ColumnKind::kState, kNoShownRotation)};
      }
    }
  }

  void Run(BatchView& batch) const override {
    for (const Scratch<SlotCorrection> correction : corrections_) {
      batch[correction].moved = batch[correction].turned = {};
    }
    const LaneMask guarded = rules().Guarded(batch);
    Head head;
    for (const GuardedTarget& target : targets_) {
      Measured measured;
      Measure(target, guarded, head, batch, measured);
      if (measured.lanes.any()) CheckDistance(target.limits, head, batch, measured);
      if (target.speed) CheckSpeed(target.limits, *target.speed, batch, measured);
      if (target.shown) Interpolate(target, batch, measured);
      if (!target.limits.is_head) continue;
      for (const size_t lane : measured.lanes) {
        head.position.Set(lane, measured.At(lane).As<float>());
      }
      head.lanes |= measured.lanes;
    }
  }

 private:
  struct Speed {
    TimeBudget time_budget;
    Column<Vec3f> last;  // An offset: see SpeedLimit::from.
  };

  // The target as solvers got it on the last update, in character space.
  struct Shown {
    Arrival arrival;
    Column<Vec3f> position;
    Column<Quatf> rotation;
  };

  struct GuardedTarget {
    TargetLimits limits;
    SlotColumns slot;
    std::optional<Speed> speed;
    std::optional<Shown> shown;
  };

  // Its legal target, in the lanes that have one.
  struct Head {
    LaneMask lanes;
    Rows<Vec3f> position;
  };

  // A target, as an offset from what it is measured from.
  struct Measured {
    Vec3d At(size_t lane) const {
      return origin.Get(lane).As<double>() + offset.Get(lane).As<double>();
    }

    LaneMask lanes;  // There is something to check in these.
    TargetRows given;
    Rows<Vec3f> origin;
    Rows<Vec3f> offset;
  };

  static void Measure(const GuardedTarget& target, LaneMask guarded, const Head& head,
                      const BatchView& batch, Measured& measured) {
    target.slot.Read(batch, measured.given);
    measured.lanes = measured.given.is.filled & guarded;
    if (measured.lanes.none()) return;
    ToCharacterSpace(batch.root, measured.given);
    if (target.limits.from.empty()) {
      measured.origin = {};
    } else {
      TransformRows from;
      Locate(batch.pose, target.limits.from, from);
      measured.origin = from.translation;
    }
    if (target.limits.distance_from_head) measured.origin.CopyLanes(head.position, head.lanes);
    measured.lanes &= MeasureOffset(measured.origin, measured.given.position, measured.offset);
  }

  // A calibrated body has a longer reach. Its size is not yet known on the update that calibrates.
  float SizeOf(const BatchView& batch, size_t lane) const {
    if (!calibration_) return 1;
    if (batch[calibration_->asked].Get(lane) != 0) return CalibrationColumns::kSizes.max;
    return batch[calibration_->size].Get(lane);
  }

  void CheckDistance(const TargetLimits& limits, const Head& head, const BatchView& batch,
                     Measured& measured) const {
    RuleResult<Vec3f> result;
    if (limits.distance > 0) {
      Rows<float> most;
      most.Fill(limits.distance);
      for (const size_t lane : limits.distance_from_head ? head.lanes : LaneMask()) {
        most.Set(lane, *limits.distance_from_head * SizeOf(batch, lane));
      }
      CheckTargetDistance(most, rules().tolerance, measured.offset, measured.lanes, result);
      ReportAndCorrect(GuardRule::kTargetDistance, limits.slot, result, batch, measured);
    }
    if (!limits.room) return;
    result.violated = {};
    for (const size_t lane : measured.lanes) {
      const Vec3d legal = NearestInRoom(*limits.room, measured.At(lane));
      const double past = Length(measured.At(lane) - legal);
      if (past <= rules().tolerance) continue;
      result.violated |= LaneMask::Only(lane);
      result.amount.Set(lane, static_cast<float>(past));
      result.legal.Set(lane, (legal - measured.origin.Get(lane).As<double>()).As<float>());
    }
    ReportAndCorrect(GuardRule::kTargetDistance, limits.slot, result, batch, measured);
  }

  void CheckSpeed(const TargetLimits& limits, const Speed& speed, const BatchView& batch,
                  Measured& measured) const {
    TimeBudget::Interval interval = speed.time_budget.Begin(batch, measured.lanes);
    if (measured.lanes.any()) {
      Rows<Vec3f>& last = batch[speed.last];
      RuleResult<Vec3f> result;
      CheckTargetSpeed({last, interval.seconds, interval.spent, limits.speed, rules().tolerance},
                       measured.offset, interval.timed, result);
      ReportAndCorrect(GuardRule::kTargetSpeed, limits.slot, result, batch, measured);
      last.CopyLanes(measured.offset, measured.lanes);
      last.CopyLanes(result.legal, result.lagging - result.violated);
    }
    speed.time_budget.End(batch, measured.lanes, interval);
  }

  void ReportAndCorrect(GuardRule rule, uint32_t slot, const RuleResult<Vec3f>& result,
                        const BatchView& batch, Measured& measured) const {
    for (const size_t lane : result.violated) {
      const Vec3d legal =
          measured.origin.Get(lane).As<double>() + result.legal.Get(lane).As<double>();
      rules().Report(rule, SubjectSlot(slot), lane, result.amount.Get(lane), batch).legal_position =
          Apply(batch.root.Get(lane), legal);
      if (!rules().Corrects(rule)) continue;
      measured.offset.Set(lane, result.legal.Get(lane));
      Replace(slot, lane, {legal}, false, measured, batch);
    }
  }

  // `target` is in character space.
  void Replace(uint32_t slot, size_t lane, Transformd target, bool turns, const Measured& measured,
               const BatchView& batch) const {
    if (measured.given.is.in_world.Has(lane)) target = Compose(batch.root.Get(lane), target);
    SlotCorrection& correction = batch[corrections_[slot]];
    correction.position.Set(lane, target.translation);
    correction.moved |= LaneMask::Only(lane);
    if (!turns) return;
    correction.rotation.Set(lane, target.rotation.As<float>());
    correction.turned |= LaneMask::Only(lane);
  }

  // In character space, so that a target keeps up with a root that moves on every tick. One that
  // follows an entity or a session is not held, and must not lag.
  void Interpolate(const GuardedTarget& target, const BatchView& batch,
                   const Measured& measured) const {
    const Shown& shown = *target.shown;
    const LaneMask lanes = measured.lanes - measured.given.is.anchored;
    Rows<uint32_t> hash = {};
    Arrival::AddToHash(batch[target.slot.position], hash);
    Rows<Quatf> given_rotation;
    given_rotation.Fill({});
    given_rotation.CopyLanes(batch[target.slot.rotation], measured.given.is.has_rotation);
    Arrival::AddToHash(given_rotation, hash);
    const Arrival::Step step = shown.arrival.Advance(batch, lanes, hash);
    if (lanes.none()) return;

    Rows<Vec3f> goal = {};
    Rows<Quatf> goal_rotation = {};
    Rows<Vec3f> position = batch[shown.position];
    Rows<Quatf> rotation = batch[shown.rotation];
    Rows<float> turn_share;
    turn_share.Fill(1);
    for (const size_t lane : lanes) goal.Set(lane, measured.At(lane).As<float>());
    const LaneMask rotated = lanes & measured.given.is.has_rotation;
    for (const size_t lane : rotated) {
      goal_rotation.Set(lane, measured.given.rotation.Get(lane));
      const Quatf was = rotation.Get(lane);
      if (was.x != 0 || was.y != 0 || was.z != 0 || was.w != 0) {
        turn_share.Set(lane, step.share.Get(lane));
      }
    }
    ShiftToward(goal, step.share, position);
    TurnToward(goal_rotation, turn_share, rotation);
    batch[shown.position].CopyLanes(position, lanes);
    batch[shown.rotation].CopyLanes(rotation, lanes);
    for (const size_t lane : step.under_way) {
      Replace(target.limits.slot, lane,
              {position.Get(lane).As<double>(), rotation.Get(lane).As<double>()}, rotated.Has(lane),
              measured, batch);
    }
  }

  std::optional<CalibrationColumns> calibration_;
  std::vector<Scratch<SlotCorrection>> corrections_;  // One for each slot.
  std::vector<GuardedTarget> targets_;
};

}  // namespace

std::unique_ptr<Stage> CompileTargetGuard(const GuardSettings& settings, Compiler& compiler) {
  return std::make_unique<TargetGuard>(settings, compiler);
}

}  // namespace sinew
