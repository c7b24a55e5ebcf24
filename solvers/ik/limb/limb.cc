#include "solvers/ik/limb/limb.h"

#include "solvers/ik/limb/limb_shape.h"
#include "solvers/ik/report.h"

namespace sinew {
namespace {

class Limb final : public Solver {
 public:
  Limb(LimbShape shape, const LimbTargets& targets, float tolerance, Compiler& compiler)
      : shape_(std::move(shape)),
        target_(targets.target),
        pole_(targets.pole),
        tolerance_(tolerance),
        clamped_(compiler.AddScratch<LaneMask>()),
        report_({shape_.root, shape_.mid, shape_.tip}, shape_.tip.bone, targets.goal, target_,
                compiler) {}

  void Solve(BatchView& batch, LaneMask, const Rows<float>& weight) const override {
    const TargetRows* pole = pole_ ? &batch[*pole_] : nullptr;
    batch[clamped_] = SolveLimb(shape_, {batch[target_], pole, weight}, batch.pose);
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = report_.Acted(batch, lane, out);
    report_.Reach(batch, lane, acted ? Ending{1, batch[clamped_].Has(lane)} : Ending{}, tolerance_,
                  out);
    out.set_has_pole(pole_ && batch[*pole_].is.filled.Has(lane));
  }

 private:
  LimbShape shape_;
  Scratch<TargetRows> target_;
  std::optional<Scratch<TargetRows>> pole_;
  float tolerance_;
  Scratch<LaneMask> clamped_;
  SolverReport report_;
};

}  // namespace

std::unique_ptr<Solver> MakeLimb(LimbShape shape, const LimbTargets& targets, float tolerance,
                                 Compiler& compiler) {
  return std::make_unique<Limb>(std::move(shape), targets, tolerance, compiler);
}

std::unique_ptr<Solver> CompileLimb(const v1::Solver& message, const Path& path,
                                    Compiler& compiler) {
  const v1::Limb& limb = message.limb();
  std::optional<LimbShape> shape = ReadLimbShape(limb, path, compiler);
  const std::optional<BoneIndex> tip = shape ? std::optional(shape->tip.bone) : std::nullopt;
  LimbTargets targets = {SlotInWords(limb.target()),
                         compiler.Target(limb.target(), path.Field("target"), tip)};
  if (!limb.pole().empty()) targets.pole = compiler.Target(limb.pole(), path.Field("pole"));
  return shape ? MakeLimb(*std::move(shape), targets, compiler.Metres(0.001), compiler) : nullptr;
}

}  // namespace sinew
