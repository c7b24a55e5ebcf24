#include "solvers/ik/aim/aim.h"

#include "solvers/ik/aim/aim_kernel.h"
#include "solvers/ik/read_links.h"
#include "solvers/ik/report.h"
#include "solvers/ik/role_forms.h"

namespace sinew {
namespace {

class Aim final : public Solver {
 public:
  Aim(LinksShape shape, const AimSettings& settings, Scratch<TargetRows> target,
      SolverReport report, Compiler& compiler)
      : shape_(std::move(shape)),
        settings_(settings),
        target_(target),
        side_(compiler.AddColumn("aim.side", ColumnKind::kState, Vec3f{})),
        sweeps_(compiler.AddScratch<SweepReport>()),
        report_(std::move(report)) {}

  void Solve(BatchView& batch, LaneMask, const Rows<float>& weight) const override {
    SolveAim(shape_, settings_, {batch[target_], weight, batch.dt, batch[side_]}, batch.pose,
             batch[sweeps_]);
  }

  bool NoticesIdling() const override { return shape_.free; }

  void Idle(BatchView& batch, LaneMask lanes) const override {
    for (const size_t lane : lanes) batch[side_].Set(lane, {});
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = report_.Acted(batch, lane, out);
    report_.Ray(batch, lane, acted ? Ending::Of(batch[sweeps_], lane) : Ending{}, settings_.axis,
                out);
  }

 private:
  LinksShape shape_;
  AimSettings settings_;
  Scratch<TargetRows> target_;
  Column<Vec3f> side_;
  Scratch<SweepReport> sweeps_;
  SolverReport report_;
};

AimSettings ReadAimSettings(const v1::Aim& aim, const Path& path, const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const Vec3d axis =
      aim.has_axis() ? ReadDirection(aim.axis(), path.Field("axis"), problems) : Vec3d{0, 0, 1};
  AimSettings settings = {.axis = axis.As<float>(),
                          .up = compiler.up.As<float>(),
                          .iterations = ReadIterations(aim, path, compiler)};
  if (!aim.has_up_axis()) return settings;
  const uint64_t errors = problems.error_count();
  const Vec3d up_axis = ReadDirection(aim.up_axis(), path.Field("up_axis"), problems);
  if (Length(Cross(axis, up_axis)) < 1e-3 && problems.error_count() == errors) {
    problems.Error(code::kConflict, path.Field("up_axis"),
                   "it lies along `axis`; give one across it");
  }
  settings.up_axis = up_axis.As<float>();
  return settings;
}

}  // namespace

std::unique_ptr<Solver> CompileAim(const v1::Solver& message, const Path& path,
                                   Compiler& compiler) {
  const std::optional<v1::Aim> named = WithBonesNamed(message.aim(), path, compiler);
  if (!named) return nullptr;
  const v1::Aim& aim = *named;
  const AimSettings settings = ReadAimSettings(aim, path, compiler);
  const std::vector<Joint> joints = ReadJointsDownTo(aim.root(), aim.tip(), path, compiler);
  const Scratch<TargetRows> target = compiler.Target(aim.target(), path.Field("target"));
  std::optional<BoneIndex> end;
  if (!aim.socket().empty()) end = compiler.BoneOrSocket(aim.socket(), path.Field("socket"));
  if (joints.empty()) return nullptr;
  const BoneIndex tip = joints.back().bone;
  if (aim.socket().empty()) end = tip;
  if (!end || (*end != tip && !compiler.RequireBelow(*end, tip, path.Field("socket"))))
    return nullptr;
  std::optional<LinksShape> shape = ReadLinks(joints, *end, settings.iterations, path, compiler);
  if (!shape) return nullptr;

  NoteFacing(*end, path, compiler);
  return std::make_unique<Aim>(
      *std::move(shape), settings, target,
      SolverReport(joints, *end, SlotInWords(aim.target()), target, compiler), compiler);
}

}  // namespace sinew
