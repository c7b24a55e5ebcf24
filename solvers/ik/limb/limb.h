// The limb solver: two bones, in closed form. The law of cosines bends the middle joint until the
// bones span the distance to the target, and the root then turns them onto it. The limb keeps the
// bend plane that it came in, unless a pole gives another.
#pragma once

#include <memory>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"
#include "solvers/ik/limb/limb_kernel.h"
#include "solvers/ik/report.h"

namespace sinew {

struct LimbTargets {
  std::string goal;  // See SolverReport.
  Scratch<TargetRows> target;
  std::optional<Scratch<TargetRows>> pole;
};

// The slots of `limb`. Its `shape` is null after an error.
LimbTargets ReadLimbTargets(const v1::Limb& limb, const LimbShape* shape, const Path& path,
                            Compiler& compiler);

// Runs `kSolve`, which is SolveLimb or its like, as a solver of a set.
template <typename Shape, LaneMask (*kSolve)(const Shape&, const LimbGoal&, const PoseView&)>
class LimbSolver final : public Solver {
 public:
  // Diagnostics describe `limb`.
  LimbSolver(const Shape& shape, const LimbShape& limb, const LimbTargets& targets, float tolerance,
             Compiler& compiler)
      : shape_(shape),
        target_(targets.target),
        pole_(targets.pole),
        tolerance_(tolerance),
        clamped_(compiler.AddScratch<LaneMask>()),
        report_({limb.root, limb.mid, limb.tip}, limb.tip.bone, targets.goal, target_, compiler) {}

  void Solve(BatchView& batch, LaneMask, const Rows<float>& weight) const override {
    const TargetRows* pole = pole_ ? &batch[*pole_] : nullptr;
    batch[clamped_] = kSolve(shape_, {batch[target_], pole, weight}, batch.pose);
  }

  void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const override {
    const bool acted = report_.Acted(batch, lane, out);
    report_.Reach(batch, lane, acted ? Ending{1, batch[clamped_].Has(lane)} : Ending{}, tolerance_,
                  out);
    out.set_has_pole(pole_ && batch[*pole_].is.filled.Has(lane));
  }

 private:
  Shape shape_;
  Scratch<TargetRows> target_;
  std::optional<Scratch<TargetRows>> pole_;
  float tolerance_;
  Scratch<LaneMask> clamped_;
  SolverReport report_;
};

// `tolerance` only decides what diagnostics call arrived.
std::unique_ptr<Solver> MakeLimb(LimbShape shape, const LimbTargets& targets, float tolerance,
                                 Compiler& compiler);

std::unique_ptr<Solver> CompileLimb(const v1::Solver& message, const Path& path,
                                    Compiler& compiler);

}  // namespace sinew
