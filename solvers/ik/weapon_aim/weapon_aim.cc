#include "solvers/ik/weapon_aim/weapon_aim.h"

#include "solvers/ik/parts.h"
#include "solvers/ik/report.h"
#include "solvers/ik/weapon_aim/weapon_aim_shape.h"
#include "solvers/math/series.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

struct WeaponSlots {
  std::string goal;  // See SolverReport.
  Scratch<TargetRows> target;
  std::optional<Scratch<TargetRows>> holding_pole;
  std::optional<Scratch<TargetRows>> other_pole;
};

// They only decide what diagnostics call arrived.
struct WeaponTolerances {
  double degrees;
  double distance;
};

// In character space. The direction has length 1, or 0 if the weapon's scale is.
struct MuzzleRay {
  Vec3d origin;
  Vec3d direction;
};

class WeaponAim final : public Solver {
 public:
  WeaponAim(WeaponShape shape, WeaponSlots slots, const WeaponTolerances& tolerances,
            Compiler& compiler)
      : shape_(std::move(shape)),
        slots_(std::move(slots)),
        tolerances_(tolerances),
        behind_pitch_(compiler.AddColumn("weapon.behind_pitch", ColumnKind::kState, kNotBehind)),
        incoming_(compiler.AddScratch<Rows<Quatf>>(shape_.turned.size())),
        ending_(compiler.AddScratch<WeaponEnding>()),
        aim_report_(ReportOn(shape_.arm, compiler)) {
    if (shape_.grip) grip_report_ = ReportOn(shape_.grip->arm, compiler);
  }

  void Solve(BatchView& batch, LaneMask, const Rows<float>& weight) const override {
    const auto pole = [&](const auto& slot) { return slot ? &batch[*slot] : nullptr; };
    batch[ending_] =
        SolveWeaponAim(shape_,
                       {batch[slots_.target], pole(slots_.holding_pole), pole(slots_.other_pole),
                        weight, batch.dt, batch[behind_pitch_]},
                       batch.pose, {&batch[incoming_], shape_.turned.size()});
  }

  bool NoticesIdling() const override { return true; }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    for (const size_t lane : lanes) batch[behind_pitch_].Set(lane, kNotBehind);
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = aim_report_.Acted(batch, lane, out);
    const WeaponEnding ending = acted ? batch[ending_] : WeaponEnding{};
    const auto add_part = [&](const char* name, const auto& pole) -> v1::SolverDiagnostics& {
      v1::SolverDiagnostics& part = AddPart(name, 1, out);
      part.set_has_pole(pole && batch[*pole].is.filled.Has(lane));
      return part;
    };
    const Transformd root = batch.root.Get(lane);
    const MuzzleRay ray = FindRay(batch, lane);

    v1::SolverDiagnostics& aim = add_part("aim", slots_.holding_pole);
    aim_report_.Angle(batch, lane,
                      {.iterations = acted ? 1U : 0U,
                       .clamped = ending.aim_clamped.Has(lane),
                       .too_near = ending.too_near.Has(lane)},
                      DegreesOff(ray, Target(batch, lane)), tolerances_.degrees, aim);
    if (grip_report_) {
      const Vec3d foregrip = OnWeapon(batch, lane, shape_.grip->foregrip, {});
      grip_report_->ReachPoint(batch, lane, {acted ? 1U : 0U, ending.grip_clamped.Has(lane)},
                               Rotate(root.rotation, root.scale * foregrip), tolerances_.distance,
                               add_part("grip", slots_.other_pole));
    }
    SumUp(out);

    Write(Apply(root, ray.origin), *out.mutable_muzzle_position());
    Write(Normalized(Rotate(root.rotation, root.scale * ray.direction)),
          *out.mutable_muzzle_direction());
    const double pitch = DegreesBetween(shape_.forward.As<double>(), FromSide(ray.direction));
    out.set_pitch_degrees(
        static_cast<float>(Dot(ray.direction, shape_.up.As<double>()) < 0 ? -pitch : pitch));
  }

 private:
  SolverReport ReportOn(const LimbShape& arm, Compiler& compiler) const {
    return {{arm.root, arm.mid, arm.tip}, arm.tip.bone, slots_.goal, slots_.target, compiler};
  }

  Vec3d Target(const BatchView& batch, size_t lane) const {
    const TargetRows& target = batch[slots_.target];
    return target.is.filled.Has(lane) ? target.position.Get(lane).As<double>() : Vec3d{};
  }

  // A point in the space of the end of `path`, which hangs from the holding hand, in character
  // space.
  Vec3d OnWeapon(const BatchView& batch, size_t lane, BoneSpan path, Vec3d point) const {
    for (const BoneSpan bones : {path, BoneSpan(shape_.to_hand)}) {
      for (size_t i = bones.size(); i-- > 0;) {
        point = Apply(LocalTransform(batch.pose, bones[i], lane), point);
      }
    }
    return point;
  }

  MuzzleRay FindRay(const BatchView& batch, size_t lane) const {
    const Vec3d origin = OnWeapon(batch, lane, shape_.muzzle, {});
    return {origin, Normalized(OnWeapon(batch, lane, shape_.muzzle, {0, 0, 1}) - origin)};
  }

  Vec3d FromSide(const Vec3d& vector) const {
    const Vec3d left = shape_.left.As<double>();
    return vector - left * Dot(vector, left);
  }

  // Arms that may not yaw answer only for what shows from the side.
  double DegreesOff(const MuzzleRay& ray, const Vec3d& target) const {
    if (Length(ray.direction) == 0) return 180;
    const Vec3d way = target - ray.origin;
    return shape_.max_yaw > 0 ? DegreesBetween(ray.direction, way)
                              : DegreesBetween(FromSide(ray.direction), FromSide(way));
  }

  // Both measures show, whichever part fares worse. A status names a part only if one falls short.
  static void SumUp(v1::SolverDiagnostics& out) {
    SumUpParts(out);
    const v1::SolverDiagnostics& aim = out.parts(0);
    if (!out.ready() || out.arrived() || out.applied_weight() == 0) out.set_status(aim.status());
    if (!out.ready()) return;
    out.set_degrees_left(aim.degrees_left());
    out.set_target_distance(aim.target_distance());
    if (out.parts_size() > 1) out.set_distance_left(out.parts(1).distance_left());
  }

  WeaponShape shape_;
  WeaponSlots slots_;
  WeaponTolerances tolerances_;
  Column<float> behind_pitch_;
  Scratch<Rows<Quatf>> incoming_;
  Scratch<WeaponEnding> ending_;
  SolverReport aim_report_;
  std::optional<SolverReport> grip_report_;
};

std::optional<Scratch<TargetRows>> ReadElbowHint(const v1::Limb& arm, const Path& path,
                                                 Compiler& compiler) {
  if (arm.pole().empty()) return std::nullopt;
  return compiler.Target(arm.pole(), path.Field("pole"));
}

}  // namespace

std::unique_ptr<Solver> CompileWeaponAim(const v1::Solver& message, const Path& path,
                                         Compiler& compiler) {
  const v1::WeaponAim& weapon = message.weapon_aim();
  Problems& problems = compiler.problems();
  WeaponSlots slots = {SlotInWords(weapon.target()),
                       compiler.Target(weapon.target(), path.Field("target")),
                       ReadElbowHint(weapon.holding_arm(), path.Field("holding_arm"), compiler),
                       ReadElbowHint(weapon.other_arm(), path.Field("other_arm"), compiler)};
  const WeaponTolerances tolerances = {
      ReadNumber(weapon.has_tolerance_degrees() ? weapon.tolerance_degrees() : 0.1, {0, 180},
                 path.Field("tolerance_degrees"), problems),
      ReadNumber(weapon.has_tolerance() ? weapon.tolerance() : compiler.Metres(0.001),
                 {0, kPositionRange.max}, path.Field("tolerance"), problems)};
  std::optional<WeaponShape> shape = ReadWeaponShape(weapon, path, compiler);
  if (!shape) return nullptr;
  return std::make_unique<WeaponAim>(*std::move(shape), std::move(slots), tolerances, compiler);
}

}  // namespace sinew
